//! Choosing the number of clusters from a graph's eigenvalues.
//!
//! An eigenvalue's distance below the first is about the share of a cluster's edges that leave
//! it: its leak. With k clusters, k leaks are small and the next is not.

use super::eigen::Solver;
use super::fit::Fit;
use crate::fixed::{at, mul_div, split};

/// The least growth from one leak to the next that is a gap, in 256ths. Points that are spread
/// evenly along a line, the worst case, reach 4/3.
const GAP: i64 = 360;

/// [`Solver::iterate`], which stops once the eigenvalues tell the number of clusters, and sets it.
pub(super) fn iterate(solver: &mut Solver, fit: &mut Fit) -> bool {
    let found_all = solver.iterate(fit);
    let values = split(fit.layout.spectrum(fit.memory.scratch).values, solver.index).0;
    let is_enough = found_all || is_leaky(values, values.len().saturating_sub(1));
    if is_enough {
        fit.layout.clusters = count_clusters(values);
        fit.layout.axes = fit.layout.clusters;
    }
    is_enough
}

/// Whether eigenvector `index` leaks over a quarter, too much to stand for a cluster.
fn is_leaky(values: &[i64], index: usize) -> bool {
    at(values, index) < at(values, 0) - at(values, 0) / 4
}

/// The number of `values` after which the leak grows most: at least one.
fn count_clusters(values: &[i64]) -> usize {
    let first = at(values, 0);
    let (mut at_gap, mut widest, mut sealed) = (None, GAP, 1);
    for next in (1..values.len()).take_while(|&next| !is_leaky(values, next - 1)) {
        let [leak, next_leak] = [next - 1, next].map(|index| first - at(values, index));
        // An eighth is added to each, or the ratio of two that are nearly zero would decide.
        let growth = mul_div(next_leak + first / 8, 256, leak + first / 8);
        if growth > widest {
            (at_gap, widest) = (Some(next), growth);
        }
        // Long, thin clusters leave no such gap, but next to nothing leaks between them.
        if next_leak > 8 * leak + first / 1024 {
            sealed = next;
        }
    }
    at_gap.unwrap_or(sealed)
}
