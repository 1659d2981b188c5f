//! What the stages of one clustering share.

use super::centring::Centring;
use super::cursor::Cursor;
use super::scale::Scale;
use super::workspace::{Layout, Memory};
use crate::fixed::Random;

pub(super) struct Fit<'w> {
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
