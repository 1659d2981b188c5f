//! A coarse division of the prototypes, by where they lie and not by how many windows they have.
//!
//! States cannot say what is rare: while one takes most of the store, the clustering splits it and
//! merges the others. Regions are about as wide as states are far apart, however often each is seen.

use super::table::{Table, bit};
use crate::fixed::{at, put};
use crate::monitor::distance::distance;

const MAX_REGIONS: usize = 16;
/// Counts that differ by less than this factor may well be those of equally common states.
pub(super) const FAR_MORE: usize = 6;

/// Writes each row's region, and returns their number.
///
/// A peak is a row that has no heavier one near it. The heaviest founds the first region, and the peak
/// that is farthest from all founders the next, until none is beyond its reach from them.
pub(super) fn divide(table: &Table, regions: &mut [u8]) -> usize {
    let apart = |one: usize, other: usize| distance(table.get(one).centre, table.get(other).centre);
    let rank = |row: usize| (table.get(row).weight, row);
    let mut is_peak = [false; u8::MAX as usize];
    for (row, is_peak) in is_peak.iter_mut().enumerate().take(table.len) {
        let is_near = |other| 4 * apart(row, other) <= 3 * table.get(row).reach;
        *is_peak = !(0..table.len).any(|other| rank(other) > rank(row) && is_near(other));
    }
    let heaviest = (0..table.len).max_by_key(|&row| rank(row)).unwrap_or(0);
    let (mut founders, mut count) = ([heaviest as u8; MAX_REGIONS], 1);
    regions.fill(0);
    while count < MAX_REGIONS {
        let gap = |regions: &[u8], row| apart(row, at(&founders, at(regions, row).into()).into());
        let peaks = (0..table.len)
            .filter(|&row| at(&is_peak, row) && gap(regions, row) > table.get(row).reach);
        let Some(founder) = peaks.max_by_key(|&row| gap(regions, row)) else {
            break;
        };
        for row in 0..table.len {
            if apart(row, founder) < gap(regions, row) {
                put(regions, row, count as u8);
            }
        }
        put(&mut founders, count, founder as u8);
        count += 1;
    }
    count
}

/// A count of windows for each region. A set of regions has a bit for each.
#[derive(Clone, Copy)]
pub(super) struct Tallies {
    counts: [u16; MAX_REGIONS],
    pub regions: usize,
}

impl Tallies {
    pub fn new(regions: usize) -> Self {
        let counts = [0; MAX_REGIONS];
        Self { counts, regions }
    }

    pub fn get(&self, region: u8) -> usize {
        at(&self.counts, region.into()).into()
    }

    pub fn add(&mut self, region: u8, windows: usize) {
        let total = self.get(region) + windows;
        put(&mut self.counts, region.into(), total as u16);
    }

    /// Lets the counts so far weigh less than those to come.
    pub fn fade(&mut self, divisor: u16) {
        for count in &mut self.counts {
            *count = count.checked_div(divisor).unwrap_or(0);
        }
    }

    fn members(&self, set: u32) -> impl Iterator<Item = u8> {
        (0..self.regions as u8).filter(move |&region| set & bit(region) != 0)
    }

    pub fn total(&self, set: u32) -> usize {
        self.members(set).map(|region| self.get(region)).sum()
    }

    pub fn largest(&self, set: u32) -> Option<u8> {
        self.members(set).max_by_key(|&region| self.get(region))
    }

    /// The set of those that have far more than half of the regions have.
    pub fn common(&self) -> u32 {
        let is_common = |&own: &u8| {
            let is_rarer = |&other: &u8| self.get(own) > FAR_MORE * (self.get(other) + 1);
            2 * self.members(u32::MAX).filter(is_rarer).count() >= self.regions
        };
        (self.members(u32::MAX).filter(is_common)).fold(0, |set, region| set | bit(region))
    }
}
