//! Features of a stream of samples, in integers.
//!
//! An [`Extractor`] cuts the stream into windows as a [`Framing`] says, and gives a few `i8`s for each
//! channel of each: its log power in bands, its level, its spikiness, and its coupling to the
//! channel before. Nothing is normalised, so a louder window has other features.
//!
//! ```
//! use sneq_runtime::signal::{Extractor, Framing};
//!
//! const FRAMING: Framing = Framing::windows(1, 256, 256).unwrap();
//! let mut buffer = [0; Extractor::buffer_len(FRAMING)];
//! let mut extractor = Extractor::new(FRAMING, &mut buffer).unwrap();
//!
//! let mut samples: &[i16] = &[0; 600]; // Any number, as they arrive.
//! let mut windows = 0;
//! while let Some(features) = extractor.push(&mut samples) {
//!     assert_eq!(features.len(), FRAMING.features());
//!     windows += 1;
//! }
//! assert_eq!(windows, 2);
//! ```

mod channel;
mod extractor;
mod features;
mod spectrum;
mod tables;
#[cfg(test)]
mod tests;

pub use extractor::Extractor;
pub use features::features;
pub use sneq_formats::monitor::{FRAME, Feature, Framing};
