//! Spectral clustering on bit-packed kernels.
//!
//! A [`Clusterer`] compares every pair of points in a [`Source`], stores each comparison in a few
//! bits or not at all (the [`Kernel`]), finds the leading eigenvectors of that matrix and groups
//! the points by k-means on them. It works in the caller's buffer, in short steps, and gives the
//! same labels on every target.
//!
//! ```
//! use sneq_runtime::cluster::{Clusterer, Kernel, Points, Settings, Stage};
//!
//! const SETTINGS: Settings = Settings::new(Kernel::sign(), 2);
//! static READINGS: [i8; 12] = [90, 3, 85, -4, 88, 1, -70, 2, -75, 6, -72, -5];
//!
//! let mut points = Points::new(&READINGS, 2);
//! let mut workspace = [0; SETTINGS.workspace_bytes(6, 2)];
//! let mut clusterer = Clusterer::new(SETTINGS, &points, &mut workspace)?;
//! while clusterer.step(&mut points)? != Stage::Done {
//!     // Feed the watchdog, or sleep.
//! }
//! assert_eq!(clusterer.labels(), [0, 0, 0, 1, 1, 1]);
//!
//! let new = clusterer.assign(&mut points, &mut Points::new(&[-73_i8, 0], 2), 0)?;
//! assert_eq!(new.cluster, 1);
//! # Ok::<(), sneq_runtime::cluster::Error>(())
//! ```

pub(crate) mod arena;
mod assign;
mod centring;
mod clusterer;
mod count;
mod cursor;
mod eigen;
mod embedding;
mod error;
mod fit;
mod kernel;
mod kmeans;
mod newcomer;
mod reach;
mod sampling;
mod scale;
mod settings;
mod source;
mod storage;
mod summary;
#[cfg(test)]
mod tests;
mod vector;
mod workspace;

pub use assign::Assignment;
pub use clusterer::{Clusterer, Stage};
pub use error::Error;
pub use kernel::{Part, Workers};
pub use settings::{Cut, Kernel, Settings};
pub use source::{Codes, Points, Reader, Sample, Sketches, Source, Strip};
pub use summary::Summary;
