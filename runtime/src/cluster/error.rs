//! Why a clustering could not start or go on.

pub(super) const MAX_CLUSTERS: usize = 255;
pub(super) const MANY_CLUSTERS: usize = 48;
pub(super) const MAX_DIMS: usize = 65_535;

/// Why a clustering could not start or go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// A buffer from the caller is too short.
    #[error("the workspace is too small: {needed} bytes are needed")]
    WorkspaceTooSmall {
        /// The size that is enough, in bytes.
        needed: usize,
    },
    /// The number of clusters is outside 2 to [`MAX_CLUSTERS`](super::Settings::MAX_CLUSTERS).
    #[error("ask for 2 to {MAX_CLUSTERS} clusters")]
    Clusters,
    /// There are fewer points than clusters.
    #[error("there are fewer points than clusters")]
    TooFewPoints,
    /// There are more points than the kernel can index.
    #[error("this kernel takes at most {limit} points")]
    TooManyPoints {
        /// The most that it can.
        limit: usize,
    },
    /// A point has no values, more than [`MAX_DIMS`](super::Settings::MAX_DIMS), or not as many as the others.
    #[error("every point must have the same number of values, from 1 to {MAX_DIMS}")]
    Dims,
    /// A kernel's bits, threshold or density, or a sketch's bits, are out of range.
    #[error("a kernel's or a sketch's setting is out of range")]
    Setting,
    /// The source is not the one that the clustering began with.
    #[error("the points changed during the clustering")]
    SourceChanged,
    /// The source has no point of that index.
    #[error("there is no point of that index")]
    NoSuchPoint,
    /// The clustering has steps left to run.
    #[error("the clustering has not finished")]
    Unfinished,
}
