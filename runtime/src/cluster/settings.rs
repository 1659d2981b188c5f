//! What to cluster with, and how much memory that takes.

use sneq_formats::message;

use super::count;
use super::eigen::Solver;
use super::error::{Error, MANY_CLUSTERS, MAX_CLUSTERS, MAX_DIMS};
use super::fit::Fit;
use super::kernel::{self, Operator};
use super::kmeans::KMeans;
use super::sampling::{self, Sampler};
use super::storage::{self, Storage};
use super::workspace::Layout;

/// Where a kernel cuts the standardised inner products t.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Cut {
    /// At the threshold that suits the kernel: see its constructor.
    Default,
    /// At |t| = √2 · s, with s in thousandths, at most 100,000.
    Threshold(u32),
    /// So that about this many millionths of the entries lie beyond the cut, at least one.
    Density(u32),
}

/// How each pair of points is compared and stored.
///
/// Firmware links only the kernels whose constructors it calls.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub(super) storage: Storage,
    pub(super) cut: Option<Cut>,
    /// How the cut is found, and its number.
    pub(super) sampling: Option<(Sampler, u32)>,
    /// `None` for a number of bits that no kernel has.
    pub(super) operator: Option<&'static dyn Operator>,
}

impl Kernel {
    /// The sign of each inner product, at 1 bit an entry.
    #[inline]
    pub const fn sign() -> Self {
        Self::new(Storage::Packed(1), None, &kernel::SIGN)
    }

    /// f₃: the sign beyond the cut and zero within it, at 2 bits an entry or less. By default s = 0.433.
    #[inline(always)]
    pub const fn binary(cut: Cut) -> Self {
        Self::new(Storage::Thinned(2), cut.or(433), &kernel::BINARY)
    }

    /// f₂: even steps within the cut and ±1 beyond it, at 2, 3 or 4 `bits` an entry.
    /// By default s = 0.691, 1.128 and 1.497.
    #[inline(always)]
    pub const fn quantised(bits: u8, cut: Cut) -> Self {
        let storage = Storage::Packed(bits);
        match bits {
            2 => Self::new(storage, cut.or(691), &kernel::QUANTISED_2),
            3 => Self::new(storage, cut.or(1128), &kernel::QUANTISED_3),
            4 => Self::new(storage, cut.or(1497), &kernel::QUANTISED_4),
            _ => Self {
                storage: Storage::Nothing,
                cut: None,
                sampling: None,
                operator: None,
            },
        }
    }

    /// f₁: t in 8 bits beyond the cut and zero within it. By default s = 1.163, which keeps a
    /// tenth of Gaussian products.
    #[inline(always)]
    pub const fn sparse(cut: Cut) -> Self {
        Self::new(Storage::Thinned(8), cut.or(1163), &kernel::SPARSE)
    }

    /// A graph that joins each point to its ten nearest, at 20 bytes a point.
    ///
    /// Nearest means the least |x − y|² / (|x|² + |y|²), which for points of one length is the largest
    /// cosine. For points of at most 8 values it means the least distance.
    #[inline]
    pub const fn neighbours() -> Self {
        Self::nearest(storage::NEIGHBOURS as u8)
    }

    /// [`neighbours`](Self::neighbours) with `count` nearest, one or more, at 2 bytes each.
    #[inline]
    pub const fn nearest(count: u8) -> Self {
        Self::new(Storage::Neighbours(count), None, &kernel::Neighbours)
    }

    /// A number of [`nearest`](Self::nearest) that suits `points` points in an unknown number of
    /// clusters: a 21st of them, from 8 to 48. Groups of fewer points join the cluster nearest to them.
    pub const fn suitable_neighbours(points: usize) -> u8 {
        match points / 21 {
            ..8 => 8,
            storage::MAX_ADJACENT.. => storage::MAX_ADJACENT as u8,
            count => count as u8,
        }
    }

    /// A graph of a suitable number of nearest by plain distance, at one bit a pair of `points` points.
    /// It labels no new points.
    #[inline]
    pub(crate) const fn adjacency(points: usize) -> Self {
        let storage = Storage::Adjacency(Self::suitable_neighbours(points));
        Self::new(storage, None, &kernel::Adjacency)
    }

    /// t itself. Nothing is stored: every product with the kernel reads all points twice.
    #[inline]
    pub const fn linear() -> Self {
        Self::new(Storage::Nothing, Cut::Default.or(0), &kernel::Linear)
    }

    #[inline(always)]
    const fn new(storage: Storage, cut: Option<Cut>, operator: &'static dyn Operator) -> Self {
        let sampling = match cut {
            Some(Cut::Threshold(threshold)) => Some((sampling::by_threshold as Sampler, threshold)),
            Some(Cut::Density(share)) => Some((sampling::by_density as Sampler, share)),
            _ => None,
        };
        let operator = Some(operator);
        Self {
            storage,
            cut,
            sampling,
            operator,
        }
    }

    /// The most points that this kernel takes.
    pub const fn max_points(self) -> usize {
        match self.storage {
            Storage::Nothing => 1 << 20,
            _ => 1 << 16,
        }
    }

    /// The bytes that this kernel takes for `points` points.
    ///
    /// For [`binary`](Self::binary) and [`sparse`](Self::sparse), the most that it can take.
    pub const fn bytes(self, points: usize) -> usize {
        if points > self.max_points() {
            return Settings::TOO_LARGE;
        }
        match self.storage {
            Storage::Packed(bits) => storage::strip_rows(points) * bits as usize,
            Storage::Thinned(bits) => {
                storage::strip_rows(points) * bits as usize + storage::header_bytes(points)
            }
            Storage::Neighbours(count) => points * count as usize * 2,
            Storage::Adjacency(_) => storage::adjacency_words(points) * size_of::<u32>(),
            Storage::Nothing => 0,
        }
    }

    /// About the bytes that this kernel takes when `density` millionths of its entries are not zero.
    pub const fn bytes_at_density(self, points: usize, density: u32) -> usize {
        let most = self.bytes(points);
        let Storage::Thinned(bits) = self.storage else {
            return most;
        };
        if points > self.max_points() {
            return most;
        }
        let indexed = storage::indexed_bytes(points, bits, density);
        if indexed < most as u64 {
            indexed as usize
        } else {
            most
        }
    }
}

/// From a kernel as plain data. This links every kernel.
impl TryFrom<message::Kernel> for Kernel {
    type Error = Error;

    #[inline]
    fn try_from(kernel: message::Kernel) -> Result<Self, Error> {
        let cut = |cut| match cut {
            message::Cut::Threshold(threshold) => Cut::Threshold(threshold),
            message::Cut::Density(density) => Cut::Density(density),
            _ => Cut::Default,
        };
        Ok(match kernel {
            message::Kernel::Sign => Self::sign(),
            message::Kernel::Binary(at) => Self::binary(cut(at)),
            message::Kernel::Quantised(bits, at) => Self::quantised(bits, cut(at)),
            message::Kernel::Sparse(at) => Self::sparse(cut(at)),
            message::Kernel::Neighbours => Self::neighbours(),
            message::Kernel::Nearest(count) => Self::nearest(count),
            message::Kernel::Linear => Self::linear(),
            _ => return Err(Error::Setting),
        })
    }
}

impl core::fmt::Debug for Kernel {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.debug_struct("Kernel")
            .field("storage", &self.storage)
            .field("cut", &self.cut)
            .finish()
    }
}

impl Cut {
    const fn or(self, threshold: u32) -> Option<Self> {
        Some(match self {
            Self::Default => Self::Threshold(threshold),
            chosen => chosen,
        })
    }
}

/// A kernel, a number of clusters, and two options.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub(super) kernel: Kernel,
    pub(super) clusters: usize,
    /// Where `clusters` is only the most, whether the groups that k-means found are to stand.
    pub(super) confirm: Option<fn(&mut KMeans, &mut Fit) -> bool>,
    /// One iteration of the eigensolver, which says whether it was the last. Through this, only
    /// firmware that chooses the number of clusters links the code for it.
    pub(super) iterate: fn(&mut Solver, &mut Fit) -> bool,
    pub(super) centre: bool,
    pub(super) seed: u32,
}

impl Settings {
    /// The most clusters: a label is one byte.
    pub const MAX_CLUSTERS: usize = MAX_CLUSTERS;
    /// Beyond this many clusters, the eigenvectors are rougher and k-means has fewer starts.
    pub const MANY_CLUSTERS: usize = MANY_CLUSTERS;
    /// The most values in a point.
    pub const MAX_DIMS: usize = MAX_DIMS;
    /// With so many bytes more than it needs, a workspace makes products with a kernel of 1 or 2 bits over half again as
    /// fast on a Cortex-M4 or M7. The labels are the same.
    pub const SPARE_BYTES: usize = kernel::SPARE_BYTES;
    /// The size given for a job that is beyond the limits, alike on 32 and 64 bits.
    const TOO_LARGE: usize = u32::MAX as usize;

    /// Settings that centre the points, with seed 0.
    pub const fn new(kernel: Kernel, clusters: usize) -> Self {
        Self {
            kernel,
            clusters,
            confirm: None,
            iterate: Solver::iterate,
            centre: true,
            seed: 0,
        }
    }

    /// Settings that choose the number of clusters, from one to `most`, by the eigenvalues of a
    /// graph. No other kernel can.
    pub const fn up_to(kernel: Kernel, most: usize) -> Self {
        Self {
            confirm: Some(count::confirm),
            iterate: count::iterate,
            ..Self::new(kernel, most)
        }
    }

    /// [`new`](Self::new), or for 0 `clusters` [`up_to`](Self::up_to) a quarter of the `points`, at most 32.
    pub const fn asked(kernel: Kernel, clusters: usize, points: usize) -> Self {
        match (clusters, points / 4) {
            (1.., _) => Self::new(kernel, clusters),
            (0, ..2) => Self::up_to(kernel, 2),
            (0, 32..) => Self::up_to(kernel, 32),
            (0, most) => Self::up_to(kernel, most),
        }
    }

    /// Whether to subtract the mean point first.
    pub const fn centre(self, centre: bool) -> Self {
        Self { centre, ..self }
    }

    /// The seed of the eigensolver's and k-means' random starts.
    pub const fn seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// The workspace, kernel included, that is enough for any `points` points of `dims` values.
    ///
    /// It holds at any alignment, and on 32 and 64 bits alike. Beyond the limits it is `u32::MAX`.
    pub const fn workspace_bytes(self, points: usize, dims: usize) -> usize {
        self.workspace_bytes_with(points, dims, self.kernel.bytes(points))
    }

    /// The workspace that leaves `capacity` bytes to a [`binary`](Kernel::binary) or
    /// [`sparse`](Kernel::sparse) kernel, whose size depends on the data.
    ///
    /// Other kernels, whose size does not, ignore `capacity`.
    pub const fn workspace_bytes_with(self, points: usize, dims: usize, capacity: usize) -> usize {
        if self.check_limits(points, dims).is_err() {
            return Self::TOO_LARGE;
        }
        let most = self.kernel.bytes(points);
        let kernel = match self.kernel.storage {
            Storage::Thinned(_) if capacity < most => capacity,
            _ => most,
        };
        self.layout(points, dims).bytes_beside_kernel() + kernel
    }

    /// Whether these settings can cluster `points` points of `dims` values, given the memory.
    pub const fn check(self, points: usize, dims: usize) -> Result<(), Error> {
        let cut_is_valid = match self.kernel.cut {
            Some(Cut::Threshold(threshold)) => threshold <= 100_000,
            Some(Cut::Density(density)) => density >= 1 && density <= 1_000_000,
            _ => true,
        };
        let graph_is_valid = match self.kernel.storage {
            Storage::Neighbours(count) | Storage::Adjacency(count) => count > 0,
            _ => self.confirm.is_none(),
        };
        if self.kernel.operator.is_none() || !cut_is_valid || !graph_is_valid {
            Err(Error::Setting)
        } else if let Err(error) = self.check_limits(points, dims) {
            Err(error)
        } else if points < self.clusters {
            Err(Error::TooFewPoints)
        } else {
            Ok(())
        }
    }

    pub(super) const fn layout(self, points: usize, dims: usize) -> Layout {
        let has_histogram = matches!(self.kernel.cut, Some(Cut::Density(_)));
        Layout::new(
            self.kernel.storage,
            has_histogram,
            (
                if self.confirm.is_some() {
                    1
                } else {
                    self.clusters
                },
                self.clusters,
            ),
            points,
            dims,
        )
    }

    /// Within these limits no size or sum overflows 32 bits.
    const fn check_limits(self, points: usize, dims: usize) -> Result<(), Error> {
        let limit = self.kernel.max_points();
        if self.clusters < 2 || self.clusters > Self::MAX_CLUSTERS {
            Err(Error::Clusters)
        } else if dims == 0 || dims > Self::MAX_DIMS {
            Err(Error::Dims)
        } else if points > limit {
            Err(Error::TooManyPoints { limit })
        } else {
            Ok(())
        }
    }
}
