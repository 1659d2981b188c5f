//! Moving the borders between k-means' clusters to where the graph has them.
//!
//! The eigenvectors are smooth, and k-means cuts them by planes. Here each cluster spreads a unit of mass along the
//! graph for a few steps, and every point joins the cluster from which it gets most. A cluster counts as at least
//! half the mean size, or a small one would eat into its neighbours.

use super::graph;
use super::lists::original;
use crate::cluster::arena::{cast, view};
use crate::cluster::embedding::{RADIUS, restore_distances};
use crate::cluster::fit::Fit;
use crate::cluster::vector::DIRECTION_BITS;
use crate::fixed::{at, put, row_mut};

const STEPS: usize = 3;
const MOST_ROUNDS: usize = 8;
/// What a cluster's own points start with. It leaves room for a hub to gather more.
const FULL: i16 = 1 << (DIRECTION_BITS - 1);

/// The label of a copy that was set aside. It has no weight in the graph, so it must not count in a cluster's size.
const COPY: u8 = u8::MAX;

/// A point's label in the last round, and its best so far in this one.
type Labels = [u8; 2];

/// The labels take the place of the eigenvector after the axes, and their best masses that of the residual.
#[inline(never)]
fn arrays<'f>(fit: &'f mut Fit) -> (&'f mut [Labels], &'f mut [i16], &'f mut [i16]) {
    let (layout, spectrum) = (&fit.layout, fit.layout.spectrum(fit.memory.scratch));
    let spare = cast::<_, u8>(row_mut(spectrum.vectors, layout.axes, layout.points));
    (
        spare.as_chunks_mut().0,
        spectrum.residual,
        fit.memory.per_point16,
    )
}

#[inline(never)]
fn size(labels: &[Labels], which: usize, cluster: usize) -> usize {
    let members = labels
        .iter()
        .filter(|labels| usize::from(labels[which % 2]) == cluster);
    members.count()
}

/// Takes one product by `multiply`. The cursor counts rounds, and within one each cluster's steps.
pub(super) fn step(fit: &mut Fit, multiply: &mut dyn FnMut(&mut Fit) -> bool) -> bool {
    let (points, clusters) = (fit.layout.points, fit.layout.clusters);
    if fit.layout.axes == fit.layout.vectors || fit.layout.has_many_clusters() {
        return true;
    }
    let (round, turn) = (fit.cursor.outer, fit.cursor.inner);
    if (round, turn) == (0, 0) {
        restore_distances(fit);
        for point in 0..points {
            let is_copy = original(view(fit.memory.kernel), &fit.layout, point) != point;
            let (labels, _, found) = arrays(fit);
            let label = if is_copy {
                COPY
            } else {
                at(view(found), point)
            };
            put(labels, point, [label; 2]);
        }
    }
    let (cluster, step) = (turn / STEPS, turn % STEPS);
    let (labels, best, masses) = arrays(fit);
    if turn == 0 {
        best.fill(0);
    }
    if step == 0 {
        for (mass, labels) in masses.iter_mut().zip(&*labels) {
            *mass = FULL * i16::from(usize::from(labels[0]) == cluster);
        }
    }
    fit.memory.per_point32.fill(0);
    multiply(fit);
    let unit = (graph::unit(&fit.layout) >> 16) as u32;
    for (mass, &sum) in fit
        .memory
        .per_point16
        .iter_mut()
        .zip(&*fit.memory.per_point32)
    {
        *mass = (sum as u32)
            .checked_div(unit)
            .unwrap_or(0)
            .min(2 * FULL as u32) as i16;
    }
    fit.cursor.inner += 1;
    if step + 1 < STEPS {
        return false;
    }

    let (labels, best, masses) = arrays(fit);
    let originals = points - size(labels, 0, COPY.into());
    let least = originals.checked_div(2 * clusters).unwrap_or(0).max(1);
    // In Q15, and at most 1.
    let share = (least << 15)
        .checked_div(size(labels, 0, cluster).max(least))
        .unwrap_or(0);
    for ((labels, best), &mass) in labels.iter_mut().zip(best).zip(&*masses) {
        let mass = ((mass as usize).wrapping_mul(share) >> 15) as i16;
        if mass > *best {
            (labels[1], *best) = (cluster as u8, mass);
        }
    }
    cluster + 1 == clusters && end_round(fit)
}

/// Returns whether it was the last round, in which case the labels are back where k-means left them.
fn end_round(fit: &mut Fit) -> bool {
    (fit.cursor.outer, fit.cursor.inner) = (fit.cursor.outer + 1, 0);
    let (is_last, clusters) = (fit.cursor.outer == MOST_ROUNDS, fit.layout.clusters);
    let (labels, distances, _) = arrays(fit);
    let mut has_moved = false;
    if (0..clusters).all(|cluster| size(labels, 1, cluster) > 0 || size(labels, 0, cluster) == 0) {
        for [old, new] in labels {
            has_moved |= core::mem::replace(old, *new) != *new;
        }
    }
    if has_moved && !is_last {
        return false;
    }
    distances.fill(RADIUS as i16);
    for point in 0..fit.layout.points {
        let original = original(view(fit.memory.kernel), &fit.layout, point);
        let (labels, _, found) = arrays(fit);
        put(cast::<_, u8>(found), point, at(labels, original)[0]);
    }
    true
}
