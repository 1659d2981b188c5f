//! Why a clustering could not start or go on.

use core::fmt;

pub(super) const MAX_CLUSTERS: usize = 255;
pub(super) const MAX_DIMS: usize = 65_535;

/// Why a clustering could not start or go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// A buffer from the caller is too short.
    WorkspaceTooSmall {
        /// The size that is enough, in bytes.
        needed: usize,
    },
    /// The number of clusters is outside 2 to [`MAX_CLUSTERS`](super::Settings::MAX_CLUSTERS).
    Clusters,
    /// There are fewer points than clusters.
    TooFewPoints,
    /// There are more points than the kernel can index.
    TooManyPoints {
        /// The most that it can.
        limit: usize,
    },
    /// A point has no values, more than [`MAX_DIMS`](super::Settings::MAX_DIMS), or not as many as the others.
    Dims,
    /// A kernel's bits, threshold or density, or a sketch's bits, are out of range.
    Setting,
    /// The source is not the one that the clustering began with.
    SourceChanged,
    /// The source has no point of that index.
    NoSuchPoint,
    /// The clustering has steps left to run.
    Unfinished,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WorkspaceTooSmall { needed } => {
                write!(out, "the workspace is too small: {needed} bytes are needed")
            }
            Self::Clusters => write!(out, "ask for 2 to {MAX_CLUSTERS} clusters"),
            Self::TooFewPoints => out.write_str("there are fewer points than clusters"),
            Self::TooManyPoints { limit } => {
                write!(out, "this kernel takes at most {limit} points")
            }
            Self::Dims => write!(
                out,
                "every point must have the same number of values, from 1 to {MAX_DIMS}"
            ),
            Self::Setting => out.write_str("a kernel's or a sketch's setting is out of range"),
            Self::SourceChanged => out.write_str("the points changed during the clustering"),
            Self::NoSuchPoint => out.write_str("there is no point of that index"),
            Self::Unfinished => out.write_str("the clustering has not finished"),
        }
    }
}

impl core::error::Error for Error {}
