//! A clustering, as it is asked for and as it is reported.

use serde::{Deserialize, Serialize};

/// The points of a clustering, and its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// The number of points.
    pub points: u32,
    /// The values in a point.
    pub dims: u16,
    /// The type of each value.
    pub sample: Sample,
    /// How many clusters to look for, or 0 to choose their number on a graph.
    pub clusters: u8,
    /// How to compare and store each pair.
    pub kernel: Kernel,
    /// Whether to subtract the mean point first.
    pub centre: bool,
    /// The seed of the random starts.
    pub seed: u32,
}

impl Job {
    /// The bytes of one point.
    pub const fn point_bytes(&self) -> usize {
        match self.sample {
            Sample::I8 | Sample::U8 => self.dims as usize,
            Sample::I16 => 2 * self.dims as usize,
        }
    }
}

/// The type of a point's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sample {
    /// Signed bytes.
    I8,
    /// Unsigned bytes.
    U8,
    /// Little-endian pairs of bytes.
    I16,
}

/// The runtime's kernel of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kernel {
    /// 1 bit an entry.
    Sign,
    /// −1, 0 or 1.
    Binary(Cut),
    /// So many bits an entry.
    Quantised(u8, Cut),
    /// 8 bits beyond the cut.
    Sparse(Cut),
    /// A graph of nearest points.
    Neighbours,
    /// Uncompressed, and not stored.
    Linear,
    /// A graph of so many nearest points.
    Nearest(u8),
}

/// Where a kernel cuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Cut {
    /// Where it suits the kernel.
    Default,
    /// At this threshold, in thousandths.
    Threshold(u32),
    /// At this density, in millionths.
    Density(u32),
}

/// What a finished clustering says of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Outcome {
    /// The clusters found.
    pub clusters: u8,
    /// Whether the eigenvectors converged.
    pub converged: bool,
    /// Whether their eigenvalues stand clear of the noise.
    pub stands_clear: bool,
    /// The bytes that the kernel took.
    pub kernel_bytes: u32,
    /// The least workspace that would do, the kernel and any sketches included.
    pub workspace_bytes: u32,
}
