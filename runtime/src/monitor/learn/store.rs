//! A bounded sample of the normal windows, in which a rare state has as much room as a common one.
//!
//! Each window belongs to the cell of its nearest prototype. Once the store is full, a new window
//! takes the place of one in the most crowded cell, so what is kept comes to depend on where
//! windows fall, and not on how often.

use sneq_formats::monitor::MAX_STATES;

use super::draft::Members;
use super::plan::Plan;
use super::table::Table;
use crate::cluster::arena::take;
use crate::fixed::{Random, at, copy, divide, put, row_mut};
use crate::monitor::distance::distance_below;

/// A cell that has its share takes one in this many windows, so that the store spans a long time.
const RENEWAL: u32 = 8;
/// The bits after the point of a sum of shares.
const SHARE_BITS: u32 = 12;

pub(super) struct Store<'m> {
    windows: &'m mut [i8],
    features: usize,
    /// Each window's cell.
    pub cells: &'m mut [u8],
    /// The windows in each cell. The last is for strangers, which are near no prototype.
    sizes: &'m mut [u16],
    /// How many prototypes lie within each one's reach. They share the room of one.
    overlaps: &'m mut [u8],
    pub len: usize,
    /// The windows that have come in since this was last cleared.
    pub changes: usize,
}

impl<'m> Store<'m> {
    pub fn new(plan: &Plan, memory: &mut &'m mut [u8]) -> Self {
        let store = Self {
            windows: take(memory, plan.capacity * plan.features),
            features: plan.features,
            cells: take(memory, plan.capacity),
            sizes: take(memory, plan.rows + 1),
            overlaps: take(memory, plan.rows),
            len: 0,
            changes: 0,
        };
        store.sizes.fill(0);
        store
    }

    pub fn members(&self) -> Members<'_> {
        Members {
            windows: self
                .windows
                .get(..self.len * self.features)
                .unwrap_or_default(),
            owners: self.cells.get(..self.len).unwrap_or_default(),
            features: self.features,
        }
    }

    pub fn is_full(&self) -> bool {
        self.len == self.cells.len()
    }

    /// The cell of windows that are near no prototype.
    pub fn strangers(&self) -> usize {
        self.overlaps.len()
    }

    pub fn size(&self, cell: usize) -> usize {
        at(self.sizes, cell).into()
    }

    /// Takes stock, after the prototypes or the windows' cells have changed.
    pub fn survey(&mut self, table: &Table) {
        for (overlap, row) in self.overlaps.iter_mut().zip(table.rows()) {
            let is_near = |centre| distance_below(row.centre, centre, row.reach) < row.reach;
            *overlap = table.rows().filter(|other| is_near(other.centre)).count() as u8;
        }
        self.sizes.fill(0);
        for index in 0..self.len {
            self.count(at(self.cells, index).into(), 1);
        }
    }

    /// Keeps `window`, which belongs to `cell`, or not.
    pub fn offer(&mut self, window: &[i8], cell: usize, table: &Table, random: &mut Random) {
        if !self.is_full() {
            self.len += 1;
            return self.write(self.len - 1, window, cell);
        }
        let wanting = self.wanting_states(table);
        let is_wanted = cell == self.strangers() || at(&wanting, table.get(cell).state.into());
        let fullest = self.fullest(table, &wanting);
        let loser = match fullest {
            Some(fullest) if is_wanted || self.crowding(fullest, 0) > self.crowding(cell, 1) => {
                fullest
            }
            _ if random.next().is_multiple_of(RENEWAL) => cell,
            _ => return,
        };
        let drawn = random.below(self.size(loser) as i64) as usize;
        let place = self.members().of(loser).nth(drawn).map(|(place, _)| place);
        if let Some(place) = place {
            self.count(loser, -1);
            self.write(place, window, cell);
        }
    }

    /// Whether the store is full, and no cell has far more than its share. Until then, clustering
    /// would split the states that have been seen most, and merge the others.
    pub fn is_even(&self, table: &Table) -> bool {
        let overlaps = self.overlaps.iter().take(table.len);
        let shares = overlaps.map(|&overlap| divide(1 << SHARE_BITS, overlap.into()));
        let fair = divide((self.len as i64) << SHARE_BITS, shares.sum());
        let fullest = self.fullest(table, &self.wanting_states(table));
        self.is_full() && fullest.is_none_or(|cell| self.crowding(cell, -1) <= fair + fair / 2)
    }

    /// Which states have no more than half an equal share of the store. They lose no windows.
    fn wanting_states(&self, table: &Table) -> [bool; MAX_STATES] {
        let mut sizes = [0_u16; MAX_STATES];
        for (row, &size) in table.rows().zip(&*self.sizes) {
            let state = usize::from(row.state);
            let total = at(&sizes, state) + size;
            put(&mut sizes, state, total);
        }
        let halves = 2 * table.states().count_ones() as usize;
        sizes.map(|size| usize::from(size) * halves <= self.len)
    }

    /// The most crowded cell that can lose a window.
    fn fullest(&self, table: &Table, wanting: &[bool]) -> Option<usize> {
        let cells = table.rows().enumerate();
        let cells =
            cells.filter(|(cell, row)| self.size(*cell) > 1 && !at(wanting, row.state.into()));
        cells
            .map(|(cell, _)| cell)
            .max_by_key(|&cell| self.crowding(cell, 0))
    }

    /// About how many windows would lie within the reach of `cell` if it had `more`.
    fn crowding(&self, cell: usize, more: i32) -> i64 {
        ((self.size(cell) as i32 + more) * i32::from(at(self.overlaps, cell))).into()
    }

    fn write(&mut self, place: usize, window: &[i8], cell: usize) {
        copy(row_mut(self.windows, place, self.features), window);
        put(self.cells, place, cell as u8);
        self.count(cell, 1);
        self.changes = self.changes.saturating_add(1);
    }

    fn count(&mut self, cell: usize, more: i16) {
        if let Some(size) = self.sizes.get_mut(cell) {
            *size = size.wrapping_add_signed(more);
        }
    }
}
