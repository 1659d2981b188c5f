//! Choosing the number of clusters on a graph.
//!
//! An eigenvalue's distance below the first is about the share of a cluster's edges that leave
//! it: its leak. With k clusters, k leaks are small and the next is not. Points that are spread
//! evenly have such steps too, but leave no tight groups for k-means to find.

use super::eigen::Solver;
use super::embedding::{self, RADIUS};
use super::fit::Fit;
use super::kmeans::KMeans;
use crate::fixed::{at, mul_div, split};

/// The mean squared distance from a centre, on the embedding's sphere, beyond which groups are
/// slices of one body. The states of real machines stay under ⅔ of it, and slices reach 1.5 to 3 times.
const LOOSE: i64 = RADIUS * RADIUS / 16;

/// [`Solver::iterate`], which stops once the eigenvalues suggest a number of clusters, and sets it.
pub(super) fn iterate(solver: &mut Solver, fit: &mut Fit) -> bool {
    let found_all = solver.iterate(fit);
    let values = split(fit.layout.spectrum(fit.memory.scratch).values, solver.index).0;
    let is_enough = found_all || is_leaky(values, values.len().saturating_sub(1));
    if is_enough {
        fit.layout.clusters = before_widest_gap(values);
        fit.layout.axes = fit.layout.clusters;
    }
    is_enough
}

/// Whether the groups that `kmeans` has found stand. If they are loose, it starts again on the widest
/// gap among fewer. That ends at those parts between which next to nothing leaks: long, thin clusters, or one.
pub(super) fn confirm(kmeans: &mut KMeans, fit: &mut Fit) -> bool {
    let (layout, values) = (fit.layout, fit.layout.spectrum(fit.memory.scratch).values);
    let is_sealed =
        |&next: &usize| leak(values, next) > 8 * leak(values, next - 1) + at(values, 0) / 1024;
    let sealed = (2..layout.clusters + 1).rfind(is_sealed).unwrap_or(1);
    if sealed == layout.clusters || kmeans.best_cost <= LOOSE * layout.points as i64 {
        return true;
    }
    let fewer = before_widest_gap(split(values, layout.clusters).0).max(sealed);
    (fit.layout.clusters, fit.layout.axes) = (fewer, fewer);
    embedding::restore_distances(fit);
    embedding::normalise_points(fit);
    *kmeans = KMeans::default();
    false
}

fn leak(values: &[i64], index: usize) -> i64 {
    at(values, 0) - at(values, index)
}

/// Whether eigenvector `index` leaks over a quarter, too much to stand for a cluster.
fn is_leaky(values: &[i64], index: usize) -> bool {
    leak(values, index) > at(values, 0) / 4
}

/// The number of `values` after which the leak grows most: at least one.
fn before_widest_gap(values: &[i64]) -> usize {
    // An eighth is added to each, or the ratio of two that are nearly zero would decide.
    let padded = |index| leak(values, index) + at(values, 0) / 8;
    let (mut count, mut widest) = (1, 0);
    for next in (1..values.len()).take_while(|&next| !is_leaky(values, next - 1)) {
        let growth = mul_div(padded(next), 1 << 16, padded(next - 1));
        if growth > widest {
            (count, widest) = (next, growth);
        }
    }
    count
}
