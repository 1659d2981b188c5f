//! Watching a machine: which state it is in, and whether that is anything known.
//!
//! A [`Monitor`] is a file of at most 4 KiB. A [`Watcher`] reads it in place and turns samples into a
//! [`Verdict`] on each window. A [`Learner`] makes one from samples, and keeps it
//! up to date for as long as the device runs. All give the same bits on every target.
//!
//! ```
//! use sneq_runtime::monitor::{Description, Framing, Hold, Learner, Progress, Watcher};
//! use sneq_runtime::signal::Extractor;
//!
//! const FRAMING: Framing = Framing::windows(1, 128, 128).unwrap();
//! const DESCRIPTION: Description = Description::new(FRAMING);
//! let hum = |size: i16| (0..128 * 40).map(|t| size * (t % 9) + t % 7).collect::<Vec<i16>>();
//!
//! let mut memory = [0; Learner::memory_bytes(&DESCRIPTION, 64)];
//! let mut learner = Learner::new(DESCRIPTION, &mut memory)?;
//! let mut samples = &hum(100)[..];
//! while !samples.is_empty() {
//!     learner.push(&mut samples);
//! }
//! learner.finish_teaching()?;
//! while learner.step() == Progress::Working {
//!     // Feed the watchdog, or take the next window.
//! }
//!
//! let monitor = learner.monitor().unwrap(); // Its `as_bytes()` go to flash.
//! let mut buffer = [0; Extractor::buffer_len(FRAMING)];
//! let mut watcher = Watcher::new(monitor, Hold::new(1), &mut buffer)?;
//! assert!(!watcher.push(&mut &hum(100)[..128]).unwrap().alarm);
//! assert!(watcher.push(&mut &hum(300)[..128]).unwrap().alarm);
//! # Ok::<(), sneq_runtime::monitor::Error>(())
//! ```

mod distance;
mod error;
mod hold;
mod learn;
#[cfg(test)]
mod tests;
mod verdict;
mod watcher;

pub use error::Error;
pub use hold::Hold;
pub use learn::{Learner, Progress};
pub use sneq_formats::monitor::{Description, Feature, Framing, MAX_BYTES, Monitor};
pub use verdict::{Unusual, Verdict, judge};
pub use watcher::Watcher;
