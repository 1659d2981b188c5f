//! Prototypes that can be changed, in the rows that a file has.

use sneq_formats::monitor::{Prototype, Prototypes};

use crate::cluster::arena::cast;
use crate::fixed::{at, copy, put, row_mut, split};
use crate::monitor::distance::nearest;

/// What stands in for a row beyond the table.
pub(super) const BLANK: Prototype = Prototype {
    state: 0,
    accepted: false,
    weight: 0,
    leeway: 0,
    reach: 1,
    centre: &[],
};

pub(super) struct Table<'m> {
    bytes: &'m mut [u8],
    features: usize,
    pub len: usize,
}

impl<'m> Table<'m> {
    /// A table of the first `len` rows in `bytes`, which can grow to fill them.
    pub fn new(bytes: &'m mut [u8], features: usize, len: usize) -> Self {
        Self {
            bytes,
            features,
            len,
        }
    }

    fn width(&self) -> usize {
        Prototype::HEAD_BYTES + self.features
    }

    pub fn rows(&self) -> Prototypes<'_> {
        let used = self.bytes.get(..self.len * self.width());
        Prototypes::new(used.unwrap_or_default(), self.features)
    }

    #[inline(never)]
    pub fn get(&self, index: usize) -> Prototype<'_> {
        self.rows().nth(index).unwrap_or(BLANK)
    }

    /// The states that have prototypes, a bit each.
    pub fn states(&self) -> u32 {
        self.rows().fold(0, |states, row| states | bit(row.state))
    }

    /// Changes anything but the centre of row `index`.
    pub fn edit(&mut self, index: usize, change: impl FnOnce(&mut Prototype)) {
        let mut prototype = self.get(index);
        change(&mut prototype);
        let head = prototype.head();
        copy(self.row_mut(index), &head);
    }

    pub fn centre_mut(&mut self, index: usize) -> &mut [i8] {
        cast(split(self.row_mut(index), Prototype::HEAD_BYTES).1)
    }

    fn row_mut(&mut self, index: usize) -> &mut [u8] {
        let width = self.width();
        row_mut(self.bytes, index, width)
    }

    /// The caller has made sure of the room.
    #[inline(never)]
    pub fn push(&mut self, prototype: Prototype) {
        copy(self.row_mut(self.len), &prototype.head());
        copy(self.centre_mut(self.len), prototype.centre);
        self.len += 1;
    }

    /// Moves the last row into the place of row `index`.
    pub fn swap_remove(&mut self, index: usize) {
        let width = self.width();
        self.len = self.len.saturating_sub(1);
        for byte in 0..width {
            let moved = at(self.bytes, self.len * width + byte);
            put(self.bytes, index * width + byte, moved);
        }
    }

    /// The row that is nearest to another of its state, and that other.
    pub fn most_redundant(&self) -> Option<(usize, usize)> {
        let pairs = self.rows().enumerate().filter_map(|(index, row)| {
            let is_peer = |other, state| other != index && state == row.state;
            let peer = nearest(self.rows(), row.centre, is_peer)?;
            Some((peer.distance, row.weight, index, peer.index))
        });
        pairs.min().map(|(.., index, peer)| (index, peer))
    }
}

/// The place of `state` in a set of states.
pub(super) fn bit(state: u8) -> u32 {
    1_u32.wrapping_shl(state.into())
}
