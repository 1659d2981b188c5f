//! What a finished clustering says of itself.

use crate::fixed::{at, mul_div, root};

/// What a finished clustering says of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Summary {
    /// The clusters found: fewer than asked for if the kernel tells fewer groups of points apart.
    pub clusters: usize,
    /// How many eigenvectors the points were grouped by.
    pub axes: usize,
    /// Whether each of those converged.
    pub converged: bool,
    /// Whether their eigenvalues stand clear of the next. If not, the points hold no such number of
    /// groups, or the groups are lost in the noise.
    pub stands_clear: bool,
    /// The products of the kernel with a vector that the eigensolver took.
    pub products: u32,
    /// The bytes that the kernel takes.
    pub kernel_bytes: usize,
    /// The smallest workspace that gives this clustering, the kernel included.
    pub workspace_bytes: usize,
    /// The pairs of distinct points whose entry is not zero.
    pub nonzero_pairs: u64,
    /// The threshold s in thousandths, for a kernel that has a cut.
    pub threshold: Option<u32>,
}

/// Whether the gap after the first `axes` of `values` is wider than noise makes.
///
/// The largest eigenvalues of noise lie within about 2 / √n of each other, in proportion to their
/// distance from zero; in a graph, within twice that, in proportion to their distance from the first.
pub(super) fn stands_clear(values: &[i64], axes: usize, points: usize, is_graph: bool) -> bool {
    let [first, last, next] = [0, axes.wrapping_sub(1), axes].map(|index| at(values, index));
    let (spread, times) = if is_graph {
        (first - next, 4)
    } else {
        (next, 2)
    };
    let noise = mul_div(spread, times << 8, root((points as i64) << 16)).min(spread / 2);
    last > 0 && last - next > noise.max(first >> 10)
}
