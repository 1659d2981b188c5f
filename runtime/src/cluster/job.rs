//! What the stages of one clustering share.

use core::ops::Range;

use super::centring::Centring;
use super::scale::Scale;
use super::workspace::{Layout, Memory};
use crate::fixed::Random;

/// The most points that one step reads, or compares with a strip.
const POINTS_A_STEP: usize = 32;

pub(super) struct Job<'w> {
    pub layout: Layout,
    pub memory: Memory<'w>,
    pub centring: Centring,
    pub scale: Scale,
    pub cursor: Cursor,
    pub random: Random,
    /// The kernel's bytes so far, counted on past the end of its memory.
    pub kernel_bytes: usize,
    /// The pairs of points whose entry is not zero.
    pub nonzero_pairs: u64,
}

/// How far the stage under way has come: in two nested loops, and in the kernel's bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    pub outer: usize,
    pub inner: usize,
    pub byte: usize,
}

impl Cursor {
    /// The next few turns of an inner loop of `length` turns. After the last, the outer loop moves on.
    pub fn advance(&mut self, length: usize) -> Range<usize> {
        let turns = self.inner..length.min(self.inner + POINTS_A_STEP);
        self.inner = turns.end;
        if self.inner == length {
            self.inner = 0;
            self.outer += 1;
        }
        turns
    }
}
