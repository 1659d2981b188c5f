//! From eigenvectors to the coordinates that k-means groups, in place.

use super::fit::Fit;
use crate::fixed::{at, divide, mul_div, put, root, row, row_mut};

/// No point of the embedding is farther than this from the origin, so squared distances fit 29 bits.
pub(super) const RADIUS: i64 = 1 << 13;

/// Scales each axis to a length in proportion to √λ, or for a graph to the same length, so that
/// the farthest point is about at [`RADIUS`]. Where √λ has no meaning, the axis is flattened.
pub(super) fn scale_axes(fit: &mut Fit, is_graph: bool) {
    let layout = &fit.layout;
    let spectrum = layout.spectrum(fit.memory.scratch);
    let gains = layout.groups(spectrum.rest).gains;
    let first = at(spectrum.values, 0);
    for (axis, gain) in gains.iter_mut().enumerate() {
        let value = at(spectrum.values, axis);
        let weight = if is_graph && first > 0 {
            1 << 30
        } else if value > first.max(0) >> 12 {
            root(mul_div(value, 1 << 60, first))
        } else {
            0
        };
        // In Q40, for an axis of at most unit length.
        *gain = divide(weight << 10, at(spectrum.lengths, axis));
    }
    let mut farthest = 0;
    for point in 0..layout.points {
        let mut squared_distance = 0;
        for (axis, &gain) in gains.iter().enumerate() {
            let value = at(spectrum.vectors, axis * layout.points + point);
            // In Q30, and the axes are orthogonal, so neither this nor the sum passes 1.
            let coordinate = ((i64::from(value) * gain) >> 10) as i32;
            squared_distance += i64::from(coordinate).pow(2);
        }
        farthest = farthest.max(squared_distance);
    }
    let farthest = root(farthest);
    for (axis, gain) in gains.iter_mut().enumerate() {
        *gain = mul_div(*gain, RADIUS << 20, farthest);
        for value in row_mut(spectrum.vectors, axis, layout.points) {
            *value = ((i64::from(*value) * *gain + (1 << 29)) >> 30) as i16;
        }
    }
}

/// Moves every point to the sphere of [`RADIUS`], and keeps its old distance in the residual's place.
/// One axis is left as it is, since only its sign would remain, which fails on unequal clusters.
pub(super) fn normalise_points(fit: &mut Fit) {
    let layout = &fit.layout;
    let spectrum = layout.spectrum(fit.memory.scratch);
    if layout.axes == 1 {
        spectrum.residual.fill(RADIUS as i16);
        return;
    }
    let squared_distances = &mut *fit.memory.per_point32;
    squared_distances.fill(0);
    for axis in 0..layout.axes {
        let values = row(spectrum.vectors, axis, layout.points);
        for (sum, &value) in squared_distances.iter_mut().zip(values) {
            *sum += i32::from(value).pow(2);
        }
    }
    for (point, &squared_distance) in squared_distances.iter().enumerate() {
        // A point with an empty kernel row is at the origin but for rounding, and stays near it.
        let distance = (root(squared_distance.into()) + 1).max(8);
        put(spectrum.residual, point, distance as i16);
    }
    for axis in 0..layout.axes {
        let values = row_mut(spectrum.vectors, axis, layout.points);
        for (value, &distance) in values.iter_mut().zip(&*spectrum.residual) {
            let scaled = (i32::from(*value) * RADIUS as i32).checked_div(distance.into());
            *value = scaled.unwrap_or(0) as i16;
        }
    }
}

/// Undoes [`normalise_points`], but for the distances that it kept.
pub(super) fn restore_distances(fit: &mut Fit) {
    let (layout, spectrum) = (fit.layout, fit.layout.spectrum(fit.memory.scratch));
    for axis in 0..layout.axes {
        let values = row_mut(spectrum.vectors, axis, layout.points);
        for (value, &distance) in values.iter_mut().zip(&*spectrum.residual) {
            *value = (i32::from(*value) * i32::from(distance) / RADIUS as i32) as i16;
        }
    }
}
