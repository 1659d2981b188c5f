//! Where a stage stopped, so that the next step goes on from there.

use core::ops::Range;

/// The most points that one step reads, or compares with a strip.
const POINTS_A_STEP: usize = 32;

/// How far the stage under way has come: in two nested loops, and in the kernel's bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    pub outer: usize,
    pub inner: usize,
    pub byte: usize,
    /// The distinct points, once a graph has set their copies aside.
    pub places: Option<usize>,
}

impl Cursor {
    /// The next few turns of an inner loop of `length` turns. After the last, the outer loop moves on.
    pub fn advance(&mut self, length: usize) -> Range<usize> {
        self.advance_at_least(0, length)
    }

    /// The same where `cheap` turns are worth no more than a few.
    pub fn advance_at_least(&mut self, cheap: usize, length: usize) -> Range<usize> {
        let turns = self.inner..length.min(self.inner + POINTS_A_STEP.max(cheap));
        self.inner = turns.end;
        if self.inner == length {
            self.inner = 0;
            self.outer += 1;
        }
        turns
    }
}
