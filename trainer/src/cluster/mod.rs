//! Clustering on the host: the runtime's own code, fed by threads and SIMD.
//!
//! Floats become integers once. From there on every sum is exact, so a device that is given the
//! same integers, kernel and seed finds the same labels.
//!
//! ```
//! use sneq::Progress;
//! use sneq::cluster::{ClusterOptions, PointSet, cluster};
//!
//! let points = PointSet::new(vec![0.1, 0.2, 0.3, 9.1, 9.2, 9.3], 1)?;
//! let mut found = cluster(&points, &ClusterOptions::new(2), Progress::SILENT)?;
//! assert_eq!(found.labels(), [0, 0, 0, 1, 1, 1]);
//! let new = found.assign(&PointSet::new(vec![9.25], 1)?, Progress::SILENT)?;
//! assert_eq!(new[0].cluster, 1);
//! # Ok::<(), sneq::Error>(())
//! ```

mod agreement;
mod choice;
mod clustering;
mod fast;
mod graph;
mod kernels;
mod options;
mod points;
mod run;
mod scaled;
mod scaling;
#[cfg(test)]
mod tests;

pub use agreement::Agreement;
pub use choice::cluster;
pub use clustering::Clustering;
pub use kernels::{Family, KernelChoice};
pub use options::ClusterOptions;
pub use points::{PointFiles, PointSet};
pub use sneq_runtime::cluster::Assignment;
pub(crate) use {choice::cluster_scaled, points::ranges, scaled::Scaled};
