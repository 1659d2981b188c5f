//! How the caller's bytes are divided. Stages that never run together share memory.

use super::arena::{ALIGNMENT, aligned, span, take, view};
use super::error::MANY_CLUSTERS;
use super::scale::HISTOGRAM_BINS;
use super::storage::Storage;
use crate::fixed::split;

/// The dimensions of one job.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub points: usize,
    pub dims: usize,
    pub clusters: usize,
    /// As `clusters`, or 1 if their number is to be chosen.
    pub fewest_clusters: usize,
    /// The eigenvectors that k-means sees.
    pub axes: usize,
    /// The axes, and one more eigenvector whose eigenvalue shows where the noise begins.
    pub vectors: usize,
    /// The places in each of a graph's lists.
    pub list_places: usize,
    /// How many nearest points a graph joins each to.
    pub neighbours: usize,
    scratch_bytes: usize,
}

/// The arrays that live as long as the job.
pub(super) struct Memory<'w> {
    /// The mean point, in the scale that `Centring` states.
    pub mean: &'w mut [i16],
    /// The point last read.
    pub point: &'w mut [i16],
    /// A number a point: its offset while building, a vector while solving, a distance in k-means,
    /// and at last its squared length.
    pub per_point32: &'w mut [i32],
    /// A number a point: its length while building, the search direction while solving, and then,
    /// as bytes, its label.
    pub per_point16: &'w mut [i16],
    /// A stage's own arrays. From the first eigenvector on, a [`Spectrum`].
    pub scratch: &'w mut [u8],
    pub kernel: &'w mut [u8],
}

/// The scratch memory once the kernel is built.
pub(super) struct Spectrum<'m> {
    /// Eigenvalues, descending, in Q16 of the kernel's own integers.
    pub values: &'m mut [i64],
    /// The Euclidean length of each eigenvector.
    pub lengths: &'m mut [i64],
    /// One eigenvector after another. k-means finds the embedding in their place.
    pub vectors: &'m mut [i16],
    /// The solver's residual. Later, each point's distance from the embedding's origin.
    pub residual: &'m mut [i16],
    /// The kernel's own arrays while solving, then [`Groups`].
    pub rest: &'m mut [u8],
}

/// What k-means and the labelling of new points keep. Tables have one row a cluster.
pub(super) struct Groups<'m> {
    pub sums: &'m mut [i64],
    pub sizes: &'m mut [u32],
    pub centres: &'m mut [i16],
    pub best_centres: &'m mut [i16],
    /// The factor that turned each eigenvector into an axis, in Q30.
    pub gains: &'m mut [i64],
    /// A second point, to compare the first with.
    pub probe: &'m mut [i16],
}

const fn larger(one: usize, other: usize) -> usize {
    if one > other { one } else { other }
}

impl Layout {
    pub const fn new(
        storage: Storage,
        has_histogram: bool,
        (fewest, clusters): (usize, usize),
        points: usize,
        dims: usize,
    ) -> Self {
        // Centring takes one degree of freedom from the clusters; a graph keeps them all.
        let axes = clusters - !storage.is_graph() as usize;
        let vectors = if axes < points { axes + 1 } else { points };
        let list_places = match storage {
            Storage::Neighbours(count) | Storage::Adjacency(count) => count as usize,
            _ => 0,
        };
        // Fewer, where they would reach beyond a cluster of half the mean size.
        let neighbours = match points.checked_div(2 * fewest) {
            Some(half_a_cluster) if half_a_cluster < list_places => larger(half_a_cluster, 1),
            _ => list_places,
        };

        let measuring = larger(
            span::<i64>(dims),
            span::<u32>(HISTOGRAM_BINS) * has_histogram as usize,
        );
        let (building, multiplying) = match storage {
            Storage::Packed(_) => (0, 0),
            Storage::Thinned(bits) => (span::<u8>(points * bits as usize), 0),
            Storage::Neighbours(_) => (span::<i16>(points * list_places), 2 * span::<i16>(points)),
            Storage::Adjacency(_) => (0, 2 * span::<i16>(points)),
            Storage::Nothing => (0, span::<i64>(dims)),
        };
        let groups = span::<i64>(clusters * axes)
            + span::<u32>(clusters)
            + 2 * span::<i16>(clusters * axes)
            + span::<i64>(axes)
            + span::<i16>(dims);
        let spectrum = 2 * span::<i64>(vectors)
            + span::<i16>(vectors * points)
            + span::<i16>(points)
            + larger(multiplying, groups);
        let scratch_bytes = larger(larger(measuring, building), spectrum);
        Self {
            points,
            dims,
            clusters,
            fewest_clusters: fewest,
            axes,
            vectors,
            list_places,
            neighbours,
            scratch_bytes,
        }
    }

    pub const fn has_many_clusters(&self) -> bool {
        self.clusters > MANY_CLUSTERS
    }

    pub const fn bytes_beside_kernel(&self) -> usize {
        ALIGNMENT - 1
            + 2 * span::<i16>(self.dims)
            + span::<i32>(self.points)
            + span::<i16>(self.points)
            + self.scratch_bytes
    }

    pub fn memory<'w>(&self, workspace: &'w mut [u8]) -> Memory<'w> {
        // The capacity must not depend on how much padding this buffer happens to need.
        let capacity = workspace.len().saturating_sub(self.bytes_beside_kernel());
        let bytes = &mut aligned(workspace);
        Memory {
            mean: take(bytes, self.dims),
            point: take(bytes, self.dims),
            per_point32: take(bytes, self.points),
            per_point16: take(bytes, self.points),
            scratch: take(bytes, self.scratch_bytes),
            kernel: split(core::mem::take(bytes), capacity).0,
        }
    }

    #[inline(never)]
    pub fn spectrum<'m>(&self, mut scratch: &'m mut [u8]) -> Spectrum<'m> {
        Spectrum {
            values: take(&mut scratch, self.vectors),
            lengths: take(&mut scratch, self.vectors),
            vectors: take(&mut scratch, self.vectors * self.points),
            residual: take(&mut scratch, self.points),
            rest: scratch,
        }
    }

    /// The eigenvalues, vectors and residual of [`spectrum`](Self::spectrum), to read only.
    pub fn results<'m>(&self, scratch: &'m [u8]) -> (&'m [i64], &'m [i16], &'m [i16]) {
        let vectors = 2 * span::<i64>(self.vectors);
        let residual = vectors + span::<i16>(self.vectors * self.points);
        let from = |start| view(scratch.get(start..).unwrap_or_default());
        let values = view(scratch).get(..self.vectors).unwrap_or_default();
        (values, from(vectors), from(residual))
    }

    /// [`groups`](Self::groups), where the spectrum before them is not needed.
    pub fn groups_in<'m>(&self, scratch: &'m mut [u8]) -> Groups<'m> {
        self.groups(self.spectrum(scratch).rest)
    }

    #[inline(never)]
    pub fn groups<'m>(&self, mut rest: &'m mut [u8]) -> Groups<'m> {
        let table = self.clusters * self.axes;
        Groups {
            sums: take(&mut rest, table),
            sizes: take(&mut rest, self.clusters),
            centres: take(&mut rest, table),
            best_centres: take(&mut rest, table),
            gains: take(&mut rest, self.axes),
            probe: take(&mut rest, self.dims),
        }
    }
}
