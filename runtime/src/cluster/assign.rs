//! Labelling a new point from a finished clustering.

use super::embedding::RADIUS;
use super::fit::Fit;
use super::kernel::{Operator, vote};
use super::newcomer::{Newcomer, Verdict};
use super::reach::reach;
use super::source::Source;
use crate::fixed::{at, divide, mul_div, put, root, row, shift};

/// The cluster that a new point belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Assignment {
    /// A label, as the clustered points have them.
    pub cluster: u8,
    /// From 0 to 100. It is low for a point between two clusters, and for an outlier: one that is
    /// farther from its nearest point than that is from its own neighbours. It is no probability.
    pub confidence: u8,
}

/// One step of keeping each point's squared length, for comparisons with new points, and of giving
/// identical points one label. Returns whether it was the last.
pub(super) fn prepare(fit: &mut Fit, source: &mut dyn Source, operator: &dyn Operator) -> bool {
    for point in fit.cursor.advance(fit.layout.points) {
        source.read(point, fit.memory.point);
        let squared_length = fit
            .centring
            .squared_length(fit.memory.point, fit.memory.mean);
        put(fit.memory.per_point32, point, squared_length as i32);
        operator.join_twin(fit, source, point);
    }
    fit.cursor.outer == 1
}

/// Labels point `index` of `new`, with one of `clusters` labels.
pub(super) fn assign(
    fit: &mut Fit,
    (operator, is_graph): (&dyn Operator, bool),
    clusters: usize,
    source: &mut dyn Source,
    (new, index): (&mut dyn Source, usize),
) -> Assignment {
    let point = fit.layout.groups_in(fit.memory.scratch).probe;
    new.read(index, point);
    let peak = point.iter().map(|value| value.unsigned_abs().into());
    let mut newcomer = Newcomer {
        source,
        squared_length: fit.centring.squared_length(point, fit.memory.mean),
        peak: peak.fold(fit.centring.peak, i32::max),
        nearest: (i64::MAX, 0),
        clusters,
    };
    let verdict = if clusters > 1 && is_graph {
        vote(fit, &mut newcomer)
    } else if clusters > 1 {
        extend_eigenvectors(fit, operator, &mut newcomer)
    } else {
        for other in 0..fit.layout.points {
            newcomer.compare(fit, other);
        }
        let (cluster, margin) = (0, Verdict::CERTAIN);
        Verdict { cluster, margin }
    };
    let (distance, nearest) = newcomer.nearest;
    let reach = reach(fit, source, nearest);
    // The fourth power of the ratio of the distances, because in many dimensions all are alike.
    let mut confidence = verdict.margin;
    if distance > reach {
        confidence = mul_div(mul_div(confidence, reach, distance), reach, distance);
    }
    Assignment {
        cluster: verdict.cluster,
        confidence: divide(100 * confidence + Verdict::CERTAIN / 2, Verdict::CERTAIN) as u8,
    }
}

/// Nyström's extension: the new point's kernel row, times the eigenvectors and over their
/// eigenvalues, is its place in the embedding.
fn extend_eigenvectors(fit: &mut Fit, operator: &dyn Operator, newcomer: &mut Newcomer) -> Verdict {
    let layout = fit.layout;
    layout.groups_in(fit.memory.scratch).sums.fill(0);
    let mut total_distance = 0;
    for other in 0..layout.points {
        let product = newcomer.compare(fit, other).product;
        let entry = operator.new_entry(
            fit,
            product.clamp(-(i32::MAX as i64), i32::MAX as i64) as i32,
            other,
        );
        let spectrum = layout.spectrum(fit.memory.scratch);
        let distance = i64::from(at(spectrum.residual, other));
        total_distance += distance;
        let sums = layout
            .groups(spectrum.rest)
            .sums
            .iter_mut()
            .take(layout.axes);
        for (axis, sum) in sums.enumerate() {
            let on_sphere = i64::from(at(spectrum.vectors, axis * layout.points + other));
            *sum += entry * (on_sphere * distance / RADIUS);
        }
    }
    let spectrum = layout.spectrum(fit.memory.scratch);
    let groups = layout.groups(spectrum.rest);
    let place = groups.sums.get_mut(..layout.axes).unwrap_or_default();
    for (coordinate, &value) in place.iter_mut().zip(&*spectrum.values) {
        *coordinate = divide(*coordinate, value).clamp(-(1 << 24), 1 << 24);
    }
    let mut strength = Verdict::CERTAIN;
    if layout.axes > 1 {
        let distance = root(place.iter().map(|coordinate| coordinate * coordinate).sum());
        for coordinate in place.iter_mut() {
            *coordinate = mul_div(*coordinate, RADIUS, distance);
        }
        // Nearer the origin than half the usual, its direction says little.
        let doubled = shift(distance * layout.points as i64, 1);
        strength = mul_div(strength, doubled.min(total_distance), total_distance);
    }
    let verdict = nearest_centre(place, groups.centres, newcomer.clusters);
    let margin = mul_div(verdict.margin, strength, Verdict::CERTAIN);
    Verdict { margin, ..verdict }
}

/// The margin is 0 halfway between the two nearest centres, and certain from the nearest's own place on.
fn nearest_centre(place: &[i64], centres: &[i16], clusters: usize) -> Verdict {
    let centre = |cluster| {
        row(centres, cluster, place.len())
            .iter()
            .map(|&value| i64::from(value))
    };
    let (mut nearest, mut next) = ((i64::MAX, 0), (i64::MAX, 0));
    for cluster in 0..clusters {
        let distance = centre(cluster)
            .zip(place)
            .map(|(x, y)| (x - y).pow(2))
            .sum();
        if distance < nearest.0 {
            (nearest, next) = ((distance, cluster), nearest);
        } else if distance < next.0 {
            next = (distance, cluster);
        }
    }
    let apart = centre(nearest.1)
        .zip(centre(next.1))
        .map(|(x, y)| (x - y).pow(2))
        .sum();
    Verdict {
        cluster: nearest.1 as u8,
        margin: mul_div(Verdict::CERTAIN, (next.0 - nearest.0).min(apart), apart),
    }
}
