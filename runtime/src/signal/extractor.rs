//! Cutting a stream into windows.

use sneq_formats::monitor::Framing;

use super::features::features;
use crate::fixed::{at, put, split};

/// Gathers samples into windows, and gives each window's features as it ends.
#[derive(Debug)]
pub struct Extractor<'w> {
    framing: Framing,
    window: &'w mut [i16],
    features: &'w mut [i8],
    /// The samples that the window has so far.
    filled: usize,
    /// The samples to pass over first, where the hop is longer than the window.
    skip: usize,
}

impl<'w> Extractor<'w> {
    /// The length of the buffer: a window and its features.
    pub const fn buffer_len(framing: Framing) -> usize {
        framing.window() * framing.channels() + framing.features().div_ceil(2)
    }

    /// `None` if `buffer` is shorter than [`buffer_len`](Self::buffer_len).
    pub fn new(framing: Framing, buffer: &'w mut [i16]) -> Option<Self> {
        let (window, rest) = buffer.split_at_mut_checked(framing.window() * framing.channels())?;
        let features = bytemuck::try_cast_slice_mut(rest).ok()?;
        Some(Self {
            framing,
            window,
            features: features.get_mut(..framing.features())?,
            filled: 0,
            skip: 0,
        })
    }

    /// Takes interleaved samples from the front of `samples` until a window ends, and returns its
    /// features. `None` once all are taken. They need not be whole rows.
    pub fn push(&mut self, samples: &mut &[i16]) -> Option<&[i8]> {
        self.skip -= take(samples, self.skip).len();
        let room = split(self.window, self.filled).1;
        let taken = take(samples, room.len());
        if let Some(room) = room.get_mut(..taken.len()) {
            room.copy_from_slice(taken);
        }
        self.filled += taken.len();
        if self.filled < self.window.len() {
            return None;
        }
        features(self.framing, self.window, self.features)?;
        let hop = self.framing.hop() * self.framing.channels();
        self.skip = hop.saturating_sub(self.filled);
        self.filled = self.filled.saturating_sub(hop);
        for place in 0..self.filled {
            put(self.window, place, at(self.window, place + hop));
        }
        Some(self.features)
    }

    /// Forgets the window under way, as after a gap in the stream.
    pub fn restart(&mut self) {
        (self.filled, self.skip) = (0, 0);
    }
}

/// Removes up to `count` from the front of `samples`.
fn take<'s>(samples: &mut &'s [i16], count: usize) -> &'s [i16] {
    let front;
    (front, *samples) = samples.split_at(count.min(samples.len()));
    front
}
