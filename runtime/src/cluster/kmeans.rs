//! k-means on the embedding: greedy k-means++ seeds, Lloyd's rounds, and the best of several starts.

use super::arena::cast;
use super::embedding::RADIUS;
use super::fit::Fit;
use super::workspace::Groups;
use crate::fixed::{Random, at, copy, divide, put, row, row_mut, split};

const FRESH_STARTS: u32 = 8;
/// The starts after those take the best centres so far and move one of the closest two. With many
/// clusters, nearly every fresh start splits one of them and merges two others.
const REPAIRS: u32 = 6;
const MAX_ROUNDS: u32 = 50;
/// The candidates drawn for each seed.
const CANDIDATES: u32 = 4;
/// Points this close to a seed differ from it only by the solver's tolerance, and need no other.
const SAME_PLACE: i32 = (RADIUS as i32 / 64).pow(2);
/// Points are measured this many at a time, an axis at a time, which vector units can share.
const BLOCK: usize = 32;

#[derive(Clone, Copy, Default)]
pub(super) struct KMeans {
    start: u32,
    /// `None` while seeding.
    round: Option<u32>,
    /// The centres of this start: fewer than the clusters wanted if the points have fewer places.
    centres: usize,
    last_cost: i64,
    pub best_cost: i64,
    pub best_centres: usize,
}

/// The points, one axis after another.
#[derive(Clone, Copy)]
struct Embedding<'a> {
    values: &'a [i16],
    points: usize,
    axes: usize,
}

impl Embedding<'_> {
    /// The squared distances to `centre` from a block of points.
    #[inline(never)]
    fn distances(&self, block: usize, centre: &[i16]) -> [i32; BLOCK] {
        let mut distances = [0_i32; BLOCK];
        for (axis, &centre) in centre.iter().enumerate() {
            let values = row(self.values, axis, self.points).get(block * BLOCK..);
            for (distance, value) in distances.iter_mut().zip(values.unwrap_or_default()) {
                let difference = i32::from(value.wrapping_sub(centre));
                *distance = distance.wrapping_add(difference.wrapping_mul(difference));
            }
        }
        distances
    }

    #[inline(never)]
    fn read(&self, point: usize, place: &mut [i16]) {
        for (axis, value) in place.iter_mut().enumerate() {
            *value = at(self.values, axis * self.points + point);
        }
    }

    /// The cost if `centre` joined the centres that are `nearest` now; if `keep`, it does.
    fn cost_with(&self, centre: &[i16], nearest: &mut [i32], keep: bool) -> i64 {
        let mut cost = 0_i64;
        for (block, nearest) in nearest.chunks_mut(BLOCK).enumerate() {
            for (nearest, &distance) in nearest.iter_mut().zip(&self.distances(block, centre)) {
                let least = distance.min(*nearest);
                cost = cost.wrapping_add(least.into());
                *nearest = if keep { least } else { *nearest };
            }
        }
        cost
    }

    /// Labels each point with the nearest of `count` centres, and returns the cost.
    fn label(&self, centres: &[i16], count: usize, labels: &mut [u8]) -> i64 {
        let mut cost = 0_i64;
        for (block, labels) in labels.chunks_mut(BLOCK).enumerate() {
            // A distance's lowest byte gives way to the label, so one minimum finds both.
            let mut nearest = [i32::MAX; BLOCK];
            for centre in 0..count {
                let distances = self.distances(block, row(centres, centre, self.axes));
                for (nearest, distance) in nearest.iter_mut().zip(&distances) {
                    *nearest = (distance & !0xFF | centre as i32).min(*nearest);
                }
            }
            for (label, &nearest) in labels.iter_mut().zip(&nearest) {
                *label = nearest as u8;
                cost = cost.wrapping_add(nearest.into());
            }
        }
        cost
    }

    /// Moves each centre to the mean of its points. One with no points stays.
    fn move_centres(&self, labels: &[u8], groups: &mut Groups) {
        groups.sums.fill(0);
        groups.sizes.fill(0);
        for (point, &label) in labels.iter().enumerate() {
            let label = usize::from(label);
            put(groups.sizes, label, at(groups.sizes, label) + 1);
            let mut place = point;
            for sum in row_mut(groups.sums, label, self.axes) {
                *sum = sum.wrapping_add(at(self.values, place).into());
                place = place.wrapping_add(self.points);
            }
        }
        let sizes = groups.sizes.iter().enumerate();
        for (centre, &size) in sizes.filter(|(_, size)| **size > 0) {
            let sums = row(groups.sums, centre, self.axes);
            let centre = row_mut(groups.centres, centre, self.axes);
            for (value, &sum) in centre.iter_mut().zip(sums) {
                *value = divide(sum, size.into()) as i16;
            }
        }
    }
}

impl KMeans {
    /// Picks one seed or runs one round. Returns whether the labels are final.
    pub fn step(&mut self, fit: &mut Fit) -> bool {
        let layout = &fit.layout;
        let spectrum = layout.spectrum(fit.memory.scratch);
        let mut groups = layout.groups(spectrum.rest);
        let labels = split(cast(fit.memory.per_point16), layout.points).0;
        let embedding = Embedding {
            values: spectrum.vectors,
            points: layout.points,
            axes: layout.axes,
        };
        // A start's cost grows with the square of the clusters.
        let fresh_starts = if layout.has_many_clusters() {
            1
        } else {
            FRESH_STARTS
        };
        if self.start == fresh_starts + REPAIRS {
            embedding.label(groups.best_centres, self.best_centres, labels);
            return true;
        }
        let Some(round) = self.round else {
            let nearest = &mut *fit.memory.per_point32;
            if self.centres == 0 {
                nearest.fill(i32::MAX);
                if self.start >= fresh_starts {
                    let spare = most_redundant(groups.best_centres, self.best_centres, layout.axes);
                    for kept in (0..self.best_centres).filter(|&centre| centre != spare) {
                        let centre = row(groups.best_centres, kept, layout.axes);
                        copy(row_mut(groups.centres, self.centres, layout.axes), centre);
                        embedding.cost_with(centre, nearest, true);
                        self.centres += 1;
                    }
                }
            }
            let seed = row_mut(groups.centres, self.centres, layout.axes);
            let tries_farthest = layout.has_many_clusters();
            pick_seed(embedding, nearest, &mut fit.random, seed, tries_farthest);
            self.centres += 1;
            if self.centres == layout.clusters || nearest.iter().all(|&far| far < SAME_PLACE) {
                (self.round, self.last_cost) = (Some(0), i64::MAX);
            }
            return false;
        };
        let cost = embedding.label(groups.centres, self.centres, labels);
        embedding.move_centres(labels, &mut groups);
        if round < MAX_ROUNDS && cost + (cost >> 14) < self.last_cost {
            (self.round, self.last_cost) = (Some(round + 1), cost);
            return false;
        }
        if self.start == 0 || cost < self.best_cost {
            (self.best_cost, self.best_centres) = (cost, self.centres);
            copy(groups.best_centres, groups.centres);
        }
        (self.start, self.round, self.centres) = (self.start + 1, None, 0);
        false
    }
}

/// One of the closest two of `count` centres.
fn most_redundant(centres: &[i16], count: usize, axes: usize) -> usize {
    let (mut spare, mut least) = (0, i32::MAX);
    for one in 0..count {
        for other in 0..one {
            let pairs = row(centres, one, axes)
                .iter()
                .zip(row(centres, other, axes));
            let distance = pairs.map(|(&x, &y)| i32::from(x - y).pow(2)).sum();
            if distance < least {
                (spare, least) = (one, distance);
            }
        }
    }
    spare
}

/// Draws points in proportion to their squared distance from the `nearest` seed so far, and makes
/// the one that lowers the cost most the next `seed`. Draws miss the last few of many clusters, which
/// the farthest point does not.
fn pick_seed(
    embedding: Embedding,
    nearest: &mut [i32],
    random: &mut Random,
    seed: &mut [i16],
    tries_farthest: bool,
) {
    let (mut total, mut farthest) = (0, 0);
    for &distance in &*nearest {
        (total, farthest) = (total + i64::from(distance), distance.max(farthest));
    }
    let is_first = at(nearest, 0) == i32::MAX;
    let (mut best, mut least) = (0, i64::MAX);
    for turn in 0..if is_first { 1 } else { CANDIDATES } {
        let mut ticket = random.below(total);
        let drawn = nearest.iter().position(|&distance| {
            ticket -= i64::from(distance);
            if tries_farthest && turn == 1 {
                distance == farthest
            } else {
                ticket < 0
            }
        });
        let candidate = drawn.unwrap_or(0);
        embedding.read(candidate, seed);
        let cost = embedding.cost_with(seed, nearest, false);
        if cost < least {
            (best, least) = (candidate, cost);
        }
    }
    embedding.read(best, seed);
    embedding.cost_with(seed, nearest, true);
}

/// Numbers the clusters in the order of their first points, leaves their centres in that order in
/// `centres`, and returns how many have any points.
pub(super) fn renumber(fit: &mut Fit) -> usize {
    let layout = &fit.layout;
    let groups = layout.groups_in(fit.memory.scratch);
    let names = groups.sizes;
    names.fill(u32::MAX);
    let mut found = 0;
    for label in split(cast::<_, u8>(fit.memory.per_point16), layout.points).0 {
        let old = usize::from(*label);
        if at(names, old) == u32::MAX {
            put(names, old, found as u32);
            let centre = row(groups.best_centres, old, layout.axes);
            copy(row_mut(groups.centres, found, layout.axes), centre);
            found += 1;
        }
        *label = at(names, old) as u8;
    }
    found
}
