//! Monitoring a machine on the host, by the runtime's own code: states and alarms from raw samples.
//!
//! Values become 16-bit samples once. From there on, a device that is given the same samples and
//! as much RAM learns the same file, and gives the same verdicts.
//!
//! ```
//! use sneq::Progress;
//! use sneq::monitor::{MonitorOptions, Recording, WatchOptions, fit};
//!
//! let hum = |size: u32| Recording::new("hum", 1, (0..6400).map(|t| f64::from(size * (t % 9) + t % 7)).collect());
//! let monitor = fit(&[hum(100)], &MonitorOptions::new(128), Progress::SILENT)?.monitor;
//! let mut watch = monitor.watch(&WatchOptions::default())?;
//! assert!(watch.run(&hum(100), Progress::SILENT)?.iter().all(|verdict| !verdict.alarm));
//! assert!(watch.run(&hum(300), Progress::SILENT)?.iter().all(|verdict| verdict.alarm));
//! # Ok::<(), sneq::Error>(())
//! ```

mod feed;
mod file;
mod fit;
mod naming;
mod options;
mod recordings;
mod scale;
mod watch;

pub(crate) use feed::Feed;
pub use file::MonitorFile;
pub(crate) use fit::Lesson;
pub use fit::{Fitted, features, fit};
pub use naming::{feature_name, in_words};
pub use options::{MonitorOptions, WatchOptions};
pub use recordings::RecordingFiles;
pub use sneq_input::Recording;
pub use sneq_runtime::monitor::{Feature, Framing, Unusual, Verdict};
pub use watch::{Accepted, Watch};
