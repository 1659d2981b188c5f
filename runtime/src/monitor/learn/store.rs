//! A bounded sample of the normal windows, in which rare states are kept.
//!
//! Each window belongs to the cell of its nearest prototype, and each cell to a [region](regions).
//! While states come about equally often, the store is an even sample of all that it was offered.
//! Regions that come far more often than the others give up windows to them, until they have one
//! region's share in all.

use sneq_formats::monitor::Prototype;

use super::draft::Members;
use super::plan::Plan;
use super::regions::{self, FAR_MORE, Tallies};
use super::table::{Table, bit};
use crate::cluster::arena::take;
use crate::fixed::{Random, at, copy, put, row_mut};

/// A cell that has its share takes one in this many windows, so that the store spans a long time.
const RENEWAL: u32 = 8;
/// Fewer windows than these outside the common regions are strays, and no reason to set any aside.
const LEAST_RARE: usize = 48;
/// The windows of each common region that are never set aside, on average.
const LEAST_COMMON: usize = 10;

pub(super) struct Store<'m> {
    windows: &'m mut [i8],
    features: usize,
    /// Each window's cell.
    pub cells: &'m mut [u8],
    /// The windows in each cell. The last is for strangers, which are near no prototype.
    sizes: &'m mut [u16],
    /// Each cell's region.
    regions: &'m mut [u8],
    /// The windows that each region has lately been offered.
    offers: Tallies,
    /// The windows that have ever been offered.
    seen: u32,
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
            regions: take(memory, plan.rows),
            offers: Tallies::new(1),
            seen: 0,
            len: 0,
            changes: 0,
        };
        store.sizes.fill(0);
        store.regions.fill(0);
        store
    }

    /// The first `count` windows.
    pub fn first(&self, count: usize) -> &[i8] {
        self.windows
            .get(..count * self.features)
            .unwrap_or_default()
    }

    pub fn members(&self) -> Members<'_> {
        Members {
            windows: self.first(self.len),
            owners: self.cells.get(..self.len).unwrap_or_default(),
            features: self.features,
        }
    }

    pub fn is_full(&self) -> bool {
        self.len == self.cells.len()
    }

    /// The cell of windows that are near no prototype.
    pub fn strangers(&self) -> usize {
        self.regions.len()
    }

    pub fn size(&self, cell: usize) -> usize {
        at(self.sizes, cell).into()
    }

    /// Takes stock, after the prototypes or the windows' cells have changed.
    pub fn survey(&mut self, table: &Table) {
        self.sizes.fill(0);
        for index in 0..self.len {
            self.count(at(self.cells, index).into(), 1);
        }
        self.offers.regions = regions::divide(table, self.regions);
        self.offers = self.region_sizes();
        self.offers.fade(8);
    }

    /// Keeps `window`, which belongs to `cell`, or not.
    pub fn offer(&mut self, window: &[i8], cell: usize, random: &mut Random) {
        self.seen = self.seen.saturating_add(1);
        if let Some(&region) = self.regions.get(cell) {
            self.offers.add(region, 1);
            if self.offers.get(region) > 2 * self.cells.len() {
                self.offers.fade(2);
            }
        }
        if !self.is_full() {
            self.len += 1;
            return self.write(self.len - 1, window, cell);
        }
        let Some(loser) = self.loser(cell, random) else {
            return;
        };
        let drawn = random.below(self.size(loser) as i64) as usize;
        let place = self.members().of(loser).nth(drawn).map(|(place, _)| place);
        if let Some(place) = place {
            self.count(loser, -1);
            self.write(place, window, cell);
        }
    }

    /// The cell that gives up a window for a new one of `cell`, if any does.
    fn loser(&self, cell: usize, random: &mut Random) -> Option<usize> {
        let (sizes, common) = (self.region_sizes(), self.offers.common());
        let own = self.regions.get(cell).copied();
        let is_common = own.is_some_and(|own| common & bit(own) != 0);
        let of_common = sizes.total(common) * sizes.regions;
        let giver = if of_common > self.len && !is_common {
            sizes.largest(common)
        } else {
            let has_far_more = |&largest: &u8| {
                own.is_none_or(|own| sizes.get(largest) > FAR_MORE * (sizes.get(own) + 1))
            };
            sizes.largest(u32::MAX).filter(has_far_more)
        };
        let cells = (0..self.strangers())
            .filter(|&cell| Some(at(self.regions, cell)) == giver && self.size(cell) > 1);
        if let Some(fullest) = cells.max_by_key(|&cell| self.size(cell)) {
            return Some(fullest);
        }
        // Reservoir sampling, which spares small regions and the last window of a cell.
        let drawn = self.cells.get(random.below(self.seen.into()) as usize);
        let can_spare = |&other: &usize| {
            self.size(other) > 1
                && 2 * sizes.get(at(self.regions, other)) * sizes.regions > self.len
        };
        let may_grow = !is_common || of_common <= self.len;
        let drawn = drawn
            .map(|&other| other.into())
            .filter(|other| may_grow && can_spare(other));
        drawn.or_else(|| random.next().is_multiple_of(RENEWAL).then_some(cell))
    }

    /// How many windows the common regions have beyond those that a clustering should see, which would
    /// split them and merge the others; and the set of those regions.
    pub fn surplus(&self) -> (usize, u32) {
        let sizes = self.region_sizes();
        let (common, count) = (sizes.common(), sizes.common().count_ones() as usize);
        let (many, rare) = (sizes.total(common), sizes.total(!common));
        // Half as many again as a rare region has.
        let share = (3 * rare)
            .checked_div(2 * (sizes.regions - count))
            .unwrap_or(0);
        let is_skewed = rare >= LEAST_RARE && many >= 2 * rare;
        (
            many.saturating_sub(share.max(LEAST_COMMON * count)) * usize::from(is_skewed),
            common,
        )
    }

    /// Moves the [`surplus`](Self::surplus) to the end, and returns how many windows are before it.
    pub fn set_aside(&mut self, random: &mut Random) -> usize {
        let (mut surplus, common) = self.surplus();
        let (mut left, mut end) = (self.region_sizes().total(common), self.len);
        for index in (0..self.len).rev() {
            let region = self.regions.get(usize::from(at(self.cells, index)));
            if surplus > 0 && region.is_some_and(|&region| common & bit(region) != 0) {
                if random.below(left as i64) < surplus as i64 {
                    (surplus, end) = (surplus - 1, end - 1);
                    swap_rows(self.cells, [index, end], 1);
                    swap_rows(self.windows, [index, end], self.features);
                }
                left -= 1;
            }
        }
        end
    }

    /// Whether it is worth clustering again: the store is full, has seen nearly every prototype and has
    /// no region that is still giving up windows, and yet it is not as it was when they got their states.
    pub fn calls_for_regrouping(&self, table: &Table) -> bool {
        let (sizes, unseen) = (
            self.region_sizes(),
            (0..table.len).filter(|&cell| self.size(cell) == 0).count(),
        );
        let is_settled = 7 * sizes.total(self.offers.common()) * sizes.regions <= 8 * self.len;
        let weights: usize = table.rows().map(|row| usize::from(row.weight)).sum();
        let gap = |(cell, row): (usize, Prototype)| {
            (self.size(cell) * weights).abs_diff(usize::from(row.weight) * self.len)
        };
        // A fifth of the windows lie elsewhere, each of which is missing in one cell and extra in another.
        let has_shifted =
            5 * table.rows().enumerate().map(gap).sum::<usize>() > 2 * weights * self.len;
        self.is_full() && 8 * unseen <= table.len && is_settled && has_shifted
    }

    fn region_sizes(&self) -> Tallies {
        let mut sizes = Tallies::new(self.offers.regions);
        for (&region, &size) in self.regions.iter().zip(&*self.sizes) {
            sizes.add(region, size.into());
        }
        sizes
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

fn swap_rows<T: Copy + Default>(table: &mut [T], rows: [usize; 2], width: usize) {
    for column in 0..width {
        let [one, other] = rows.map(|row| row * width + column);
        let held = at(table, one);
        put(table, one, at(table, other));
        put(table, other, held);
    }
}
