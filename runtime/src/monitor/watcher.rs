//! Samples in, verdicts out.

use sneq_formats::monitor::Monitor;

use super::error::Error;
use super::hold::Hold;
use super::verdict::{Verdict, judge};
use crate::signal::Extractor;

/// Watches a stream of samples with a monitor that does not change.
#[derive(Debug)]
pub struct Watcher<'a> {
    monitor: Monitor<'a>,
    extractor: Extractor<'a>,
    hold: Hold,
}

impl<'a> Watcher<'a> {
    /// `buffer` has the length that [`Extractor::buffer_len`] gives for the monitor's framing, or more.
    pub fn new(monitor: Monitor<'a>, hold: Hold, buffer: &'a mut [i16]) -> Result<Self, Error> {
        let needed = Extractor::buffer_len(monitor.framing()) * size_of::<i16>();
        let extractor = Extractor::new(monitor.framing(), buffer);
        Ok(Self {
            monitor,
            extractor: extractor.ok_or(Error::MemoryTooSmall { needed })?,
            hold,
        })
    }

    /// Takes interleaved samples from the front of `samples` until a window ends, and returns the
    /// verdict on it. `None` once all are taken.
    pub fn push(&mut self, samples: &mut &[i16]) -> Option<Verdict> {
        let verdict = judge(&self.monitor, self.extractor.push(samples)?)?;
        Some(self.hold.apply(verdict))
    }

    /// Forgets the window under way, as after a gap in the stream.
    pub fn restart(&mut self) {
        self.extractor.restart();
    }
}
