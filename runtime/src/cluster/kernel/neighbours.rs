//! The nearest-neighbour graph: K = W (A + Aᵀ) W, where row i of A marks point i's nearest and
//! W = (degree + 5% of the mean degree)^−½. Only A is stored, as lists, nearest first.

use super::{Form, Workers};
use crate::cluster::assign::{Newcomer, Verdict};
use crate::cluster::centring::short_length;
use crate::cluster::fixed::{at, divide, logarithmic, root};
use crate::cluster::job::Job;
use crate::cluster::source::{Source, Strip};
use crate::cluster::vector::SHORT_BITS;
use crate::cluster::workspace::{Layout, cast, take, view};

/// The length of a list.
pub(in crate::cluster) const NEIGHBOURS: usize = 10;

type List = [u16; NEIGHBOURS];
/// How near each of a list is. Higher is nearer, and `i16::MIN` is an empty place.
type Scores = [i16; NEIGHBOURS];

/// The bits that the product keeps after the point. A hub's sum, weighted, is below
/// √(2¹⁶ · 10) · 2¹⁴, which leaves seven.
const OUTPUT_BITS: u32 = 7;

pub(in crate::cluster) struct Neighbours;

/// How much of each list is used: less where ten would reach beyond a cluster of half the mean size.
fn list_length(layout: &Layout) -> usize {
    let half_a_cluster = layout.points.checked_div(2 * layout.clusters);
    half_a_cluster.unwrap_or(0).clamp(1, NEIGHBOURS)
}

/// The used part of each point's list.
pub(in crate::cluster) fn lists<'j>(job: &'j Job) -> impl Fn(usize) -> &'j [u16] {
    let lists: &[List] = view(job.memory.kernel);
    let length = list_length(&job.layout);
    move |point| lists.get(point).map_or(&[], |list| &list[..length])
}

/// Puts `point` in its place in a list, after any that are as near.
fn offer(list: &mut List, scores: &mut Scores, mut point: u16, mut score: i16) {
    let mut is_placed = false;
    for (held, held_score) in list.iter_mut().zip(scores) {
        is_placed |= score > *held_score;
        if is_placed {
            core::mem::swap(held, &mut point);
            core::mem::swap(held_score, &mut score);
        }
    }
}

/// The cosine in Q15, given the product of two points and that of their lengths.
fn cosine(product: i64, lengths: i64) -> i16 {
    divide(product << 15, lengths).clamp(-(i16::MAX as i64), i16::MAX as i64) as i16
}

/// A score that falls as `half_squared_distance` grows, with 10 significant bits.
fn nearness(half_squared_distance: i64) -> i16 {
    -(logarithmic::<10>(half_squared_distance.clamp(0, u32::MAX as i64) as u32) as i16)
}

/// Compares the points of `strip` before `end` with `other`, and updates both sides' lists.
fn compare(job: &mut Job, source: &mut dyn Source, strip: Strip, end: usize, other: usize) {
    let memory = &mut job.memory;
    let products = job.centring.products(source, memory.wide, strip, other);
    let lists: &mut [List] = cast(memory.kernel);
    let scores: &mut [Scores] = take(&mut &mut *memory.scratch, lists.len());
    let floor = |scores: &[Scores], point| {
        scores
            .get(point)
            .map_or(0, |list: &Scores| list[NEIGHBOURS - 1])
    };
    let other_length = i32::from(at(memory.short, other));
    for (point, &product) in (strip.first..end).zip(&products) {
        if point <= other {
            continue;
        }
        let product = i64::from(product);
        let floor = floor(scores, point).min(floor(scores, other));
        let lengths = i64::from(other_length.wrapping_mul(at(memory.short, point).into()));
        let score = if job.centring.by_distance {
            nearness(-product)
        } else if product << 15 >= lengths.wrapping_mul(floor.into()) || floor == i16::MIN {
            cosine(product, lengths)
        } else {
            // Nearly every pair ends here, with no division.
            continue;
        };
        if score <= floor {
            continue;
        }
        for (owner, guest) in [(point, other), (other, point)] {
            if let (Some(list), Some(scores)) = (lists.get_mut(owner), scores.get_mut(owner)) {
                offer(list, scores, guest as u16, score);
            }
        }
    }
}

/// Works out W from the finished lists, in Q15 of (list length)^−½, which no weight reaches.
fn weigh(job: &mut Job) {
    let (layout, length) = (job.layout, list_length(&job.layout));
    let lists: &[List] = view(job.memory.kernel);
    let degrees = &mut *job.memory.wide;
    degrees.fill(length as i32);
    for (point, list) in lists.iter().enumerate() {
        for &other in &list[..length] {
            let other = usize::from(other);
            if let Some(degree) = degrees.get_mut(other) {
                *degree += 1;
            }
            let lists_point = |list: &List| list[..length].contains(&(point as u16));
            let is_counted = other < point && lists.get(other).is_some_and(lists_point);
            job.nonzero_pairs += u64::from(!is_counted);
        }
    }
    let weights: &mut [i16] = take(&mut layout.spectrum(job.memory.scratch).rest, layout.points);
    for (weight, &degree) in weights.iter_mut().zip(&*degrees) {
        // The mean degree is twice the length, so 5% of it is a tenth of the length.
        let tenths = 10 * i64::from(degree) + length as i64;
        *weight = root(divide((10 * length as i64) << 30, tenths)) as i16;
    }
}

impl Form for Neighbours {
    fn build(&self, job: &mut Job, source: &mut dyn Source) -> bool {
        let points = job.layout.points;
        let strip = job.centring.strip(job.cursor.outer);
        if strip.first >= points {
            weigh(job);
            job.kernel_bytes = points * size_of::<List>();
            return true;
        }
        if (job.cursor.outer, job.cursor.inner) == (0, 0) {
            take(&mut &mut *job.memory.scratch, points * NEIGHBOURS).fill(i16::MIN);
            job.memory.kernel.fill(0);
        }
        if job.cursor.inner == 0 {
            source.prepare(strip);
        }
        let end = points.min(strip.first + Strip::POINTS);
        for other in job.cursor.advance(end) {
            compare(job, source, strip, end, other);
        }
        false
    }

    fn multiply(&self, job: &mut Job, _: &mut dyn Source, _: Option<&mut dyn Workers>) -> bool {
        let (layout, length) = (job.layout, list_length(&job.layout));
        let mut rest = layout.spectrum(job.memory.scratch).rest;
        let weights: &[i16] = take(&mut rest, layout.points);
        let weighted: &mut [i16] = take(&mut rest, layout.points);
        for ((weighted, &weight), &x) in weighted.iter_mut().zip(weights).zip(&*job.memory.short) {
            let product = i32::from(weight).wrapping_mul(x.into());
            *weighted = (product.wrapping_add(1 << 14) >> 15) as i16;
        }
        let (lists, sums): (&[List], _) = (view(job.memory.kernel), &mut *job.memory.wide);
        let Some(weighted) = weighted.get(..sums.len()) else {
            return true;
        };
        for (point, (list, &x)) in lists.iter().zip(weighted).enumerate() {
            let mut gathered = 0_i32;
            for other in list[..length].iter().map(|&other| usize::from(other)) {
                if let (Some(&other_x), Some(sum)) = (weighted.get(other), sums.get_mut(other)) {
                    gathered = gathered.wrapping_add(other_x.into());
                    *sum = sum.wrapping_add(x.into());
                }
            }
            if let Some(sum) = sums.get_mut(point) {
                *sum = sum.wrapping_add(gathered);
            }
        }
        for (sum, &weight) in sums.iter_mut().zip(weights) {
            *sum = (i64::from(*sum).wrapping_mul(weight.into()) >> (15 - OUTPUT_BITS)) as i32;
        }
        true
    }

    fn input_bits(&self, _: &Layout) -> i32 {
        SHORT_BITS
    }

    fn unit(&self, job: &Job) -> i64 {
        (list_length(&job.layout) as i64) << (OUTPUT_BITS + 16)
    }

    /// A vote among the new point's own nearest.
    fn place(&self, job: &mut Job, newcomer: &mut Newcomer) -> Verdict {
        let (mut list, mut scores) = ([0; NEIGHBOURS], [i16::MIN; NEIGHBOURS]);
        let own_length = root(newcomer.squared_length);
        for other in 0..job.layout.points {
            let comparison = newcomer.compare(job, other);
            let score = if job.centring.by_distance {
                nearness(comparison.squared_distance / 2)
            } else {
                let length = short_length(at(job.memory.wide, other).into());
                cosine(comparison.product, own_length * i64::from(length))
            };
            offer(&mut list, &mut scores, other as u16, score);
        }
        let labels: &[u8] = view(job.memory.short);
        let votes = list.map(|other| at(labels, other.into()));
        let votes = &votes[..list_length(&job.layout)];
        let (mut cluster, mut most, mut second) = (0, 0, 0);
        for &candidate in votes {
            let count = votes.iter().filter(|&&vote| vote == candidate).count() as i64;
            if count > most {
                (cluster, most, second) = (candidate, count, most);
            } else if candidate != cluster {
                second = second.max(count);
            }
        }
        let margin = divide((most - second) * Verdict::CERTAIN, votes.len() as i64);
        Verdict { cluster, margin }
    }

    /// Identical points differ in who lists them, and an eigenvector can split them by that alone.
    fn possible_twin(&self, job: &Job, point: usize) -> Option<usize> {
        let squared_length = at(job.memory.wide, point);
        let nearest = lists(job)(point).iter().map(|&other| usize::from(other));
        nearest
            .filter(|&other| other < point)
            .find(|&other| at(job.memory.wide, other) == squared_length)
    }
}
