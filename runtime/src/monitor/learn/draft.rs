//! Prototypes in the making, with the windows that they are made from.

use sneq_formats::monitor::Prototype;

use super::table::Table;
use crate::cluster::arena::{ALIGNMENT, aligned, span, take};
use crate::fixed::{mul_div, put, root, row, split};
use crate::monitor::distance::distance;

/// Fewer windows than these share one prototype.
const LEAST_TO_SPLIT: i64 = 4;

/// Windows, one after another, and the row of a table that each belongs to.
#[derive(Clone, Copy)]
pub(super) struct Members<'a> {
    pub windows: &'a [i8],
    pub owners: &'a [u8],
    pub features: usize,
}

impl<'a> Members<'a> {
    /// The index and the features of each window of row `owner`.
    pub fn of(self, owner: usize) -> impl Iterator<Item = (usize, &'a [i8])> {
        let owned =
            (self.owners.iter().enumerate()).filter(move |(_, of)| usize::from(**of) == owner);
        owned.map(move |(index, _)| (index, row(self.windows, index, self.features)))
    }

    /// Writes the mean of the windows of `owner` to `centre`, if it has any, and returns their number.
    #[inline(never)]
    pub fn mean(self, owner: usize, sums: &mut [i32], centre: &mut [i8]) -> i64 {
        let mut count = 0_u32;
        sums.fill(0);
        for (_, window) in self.of(owner) {
            count += 1;
            for (sum, &value) in sums.iter_mut().zip(window) {
                // Lifted above zero, where division rounds one way.
                *sum = sum.wrapping_add(i32::from(value) + 128);
            }
        }
        for (value, &sum) in centre.iter_mut().zip(&*sums) {
            if let Some(lifted) = (sum as u32 + count / 2).checked_div(count) {
                *value = (lifted as i32 - 128) as i8;
            }
        }
        count.into()
    }
}

/// A view of the workspace, made anew for each step.
pub(super) struct Draft<'a> {
    windows: &'a [i8],
    pub features: usize,
    /// Each window's row.
    pub owners: &'a mut [u8],
    /// Each window's squared distance from its row's centre. Calibration puts other measures here.
    pub distances: &'a mut [u32],
    /// For each row, how much it would gain by a split. Calibration puts its spread here.
    pub scores: &'a mut [u32],
    pub sums: &'a mut [i32],
    pub table: Table<'a>,
}

impl<'a> Draft<'a> {
    pub const fn bytes(windows: usize, rows: usize, features: usize) -> usize {
        ALIGNMENT - 1
            + span::<u32>(windows)
            + span::<u32>(rows)
            + span::<i32>(features)
            + span::<u8>(rows * (Prototype::HEAD_BYTES + features))
    }

    /// A draft that has `len` of at most `rows` rows so far.
    pub fn new(
        (windows, features): (&'a [i8], usize),
        owners: &'a mut [u8],
        (len, rows): (usize, usize),
        workspace: &'a mut [u8],
    ) -> Self {
        let owners = split(owners, windows.len().checked_div(features).unwrap_or(0)).0;
        let bytes = &mut aligned(workspace);
        Self {
            windows,
            features,
            distances: take(bytes, owners.len()),
            owners,
            scores: take(bytes, rows),
            sums: take(bytes, features),
            table: Table::new(
                take(bytes, rows * (Prototype::HEAD_BYTES + features)),
                features,
                len,
            ),
        }
    }

    pub fn window(&self, index: usize) -> &'a [i8] {
        row(self.windows, index, self.features)
    }

    /// Moves row `owner` to the mean of its windows, and brings its weight, its score and their
    /// distances up to date.
    #[inline(never)]
    pub fn recentre(&mut self, owner: usize) {
        let members = Members {
            windows: self.windows,
            owners: self.owners,
            features: self.features,
        };
        let centre = self.table.centre_mut(owner);
        let count = members.mean(owner, self.sums, centre);
        let mut total = 0;
        for (index, window) in members.of(owner) {
            let distance = distance(window, centre);
            put(self.distances, index, distance);
            total += i64::from(distance);
        }
        // By the total alone, prototypes would crowd where windows are many, not where they vary.
        let score = mul_div(total, 16, root(count << 8)) * i64::from(count >= LEAST_TO_SPLIT);
        put(self.scores, owner, score as u32);
        (self.table).edit(owner, |row| row.weight = count.min(u8::MAX.into()) as u8);
    }

    /// Removes the rows that have no windows.
    pub fn drop_empty_rows(&mut self) {
        for index in (0..self.table.len).rev() {
            if self.table.get(index).weight == 0 {
                self.table.swap_remove(index);
                rename(self.owners, self.table.len, index);
            }
        }
    }
}

/// Gives the windows of row `from` to row `to`.
#[inline(never)]
pub(super) fn rename(owners: &mut [u8], from: usize, to: usize) {
    for owner in owners
        .iter_mut()
        .filter(|owner| usize::from(**owner) == from)
    {
        *owner = to as u8;
    }
}
