//! The nearest-neighbour graph: K = W (A + Aᵀ) W, where row i of A marks point i's nearest and
//! W = (degree + 5% of the mean degree)^−½. Only A is stored, as lists, nearest first.

use core::ops::Range;

use super::lists::{list, nearest, original, times_listed};
use super::nearness::{EMPTY, ON_HOST, compare_next, distance, offer, yardstick};
use super::operator::{Operator, Workers};
use super::{copies, graph, settle};
use crate::cluster::arena::{cast, take, view};
use crate::cluster::centring::PRODUCT_BITS;
use crate::cluster::cursor::Cursor;
use crate::cluster::fit::Fit;
use crate::cluster::newcomer::{Newcomer, Verdict, are_identical};
use crate::cluster::source::Source;
use crate::cluster::storage::NEIGHBOURS;
use crate::cluster::vector::DIRECTION_BITS;
use crate::cluster::workspace::Layout;
use crate::fixed::{at, bits, divide, mul_div, put, root, shift};

/// A product with fewer points' lists is over before a thread wakes.
const LEAST_SHARED: usize = 8192;

pub(in crate::cluster) struct Neighbours;

/// The used part of each point's list.
pub(in crate::cluster) fn lists<'f>(fit: &'f Fit) -> impl Fn(usize) -> &'f [u16] {
    let (lists, layout) = (view(fit.memory.kernel), fit.layout);
    move |point| list(lists, &layout, point)
}

/// Works out W from the finished lists, in Q15 of (list length)^−½, which no weight reaches.
fn weigh(fit: &mut Fit) {
    let (layout, length) = (&fit.layout, fit.layout.neighbours);
    let mut pairs = 0_u32;
    let lists = view(fit.memory.kernel);
    let degrees = &mut *fit.memory.per_point32;
    degrees.fill(length as i32);
    for point in 0..layout.points {
        if original(lists, layout, point) != point {
            put(degrees, point, 0);
            pairs += 1;
            continue;
        }
        for other in list(lists, layout, point)
            .iter()
            .map(|&other| usize::from(other))
        {
            if let Some(degree) = degrees.get_mut(other) {
                *degree += 1;
            }
            let is_counted = other <= point && times_listed(lists, layout, other, point) > 0;
            pairs += u32::from(!is_counted);
        }
    }
    fit.nonzero_pairs = pairs.into();
    let weights: &mut [i16] = take(&mut layout.spectrum(fit.memory.scratch).rest, layout.points);
    for (weight, &degree) in weights.iter_mut().zip(&*degrees) {
        // The mean degree is twice the length, so 5% of it is a tenth of the length.
        // A copy's weight is 0, as is any quotient by 0.
        let tenths = 10 * degree + length as i32 * i32::from(degree > 0);
        *weight = root(mul_div((10 * length as i32).into(), 1 << 30, tenths.into())) as i16;
    }
}

/// Adds what the lists of `points` give of (A + Aᵀ) · `values` to `sums`.
#[inline]
fn add_lists(
    lists: &[u16],
    layout: &Layout,
    points: Range<usize>,
    values: &[i16],
    sums: &mut [i32],
) {
    let Some(values) = values.get(..sums.len()) else {
        return;
    };
    for point in points {
        let (x, mut gathered) = (at(values, point), 0_i32);
        for other in list(lists, layout, point)
            .iter()
            .map(|&other| usize::from(other))
        {
            if let (Some(&other_x), Some(sum)) = (values.get(other), sums.get_mut(other)) {
                gathered = gathered.wrapping_add(other_x.into());
                *sum = sum.wrapping_add(x.into());
            }
        }
        if let Some(sum) = sums.get_mut(point) {
            *sum = sum.wrapping_add(gathered);
        }
    }
}

impl Operator for Neighbours {
    fn build(&self, fit: &mut Fit, source: &mut dyn Source) -> bool {
        let points = fit.layout.points;
        let strip = fit.centring.strip(fit.cursor.outer);
        if strip.first >= points {
            if let Some(places) = fit.cursor.places {
                copies::trim(fit, places);
            } else if let places @ Some(_) = copies::set_aside(fit, EMPTY) {
                fit.cursor = Cursor {
                    places,
                    ..Cursor::default()
                };
                return false;
            }
            weigh(fit);
            fit.kernel_bytes = points * fit.layout.list_places * size_of::<u16>();
            return true;
        }
        if (fit.cursor.outer, fit.cursor.inner, fit.cursor.places) == (0, 0, None) {
            take(
                &mut &mut *fit.memory.scratch,
                points * fit.layout.list_places,
            )
            .fill(EMPTY);
            fit.memory.kernel.fill(0);
        }
        compare_next(fit, source, strip);
        false
    }

    fn multiply(
        &self,
        fit: &mut Fit,
        _: &mut dyn Source,
        workers: Option<&mut dyn Workers>,
    ) -> bool {
        graph::multiply(fit, |layout, kernel, values, sums| {
            let (lists, points) = (view(kernel), layout.points);
            match workers.filter(|_| ON_HOST && points >= LEAST_SHARED) {
                Some(workers) => workers.add_up(sums, &|index, count, sums| {
                    let start = |index: usize| (index * points).checked_div(count).unwrap_or(0);
                    add_lists(lists, layout, start(index)..start(index + 1), values, sums);
                }),
                None => add_lists(lists, layout, 0..points, values, sums),
            }
        });
        true
    }

    fn input_bits(&self, _: &Layout) -> i32 {
        DIRECTION_BITS
    }

    fn unit(&self, fit: &Fit) -> i64 {
        graph::unit(&fit.layout)
    }

    fn complete_vectors(&self, fit: &mut Fit) {
        copies::share_coordinates(fit);
    }

    fn settle(&self, fit: &mut Fit, source: &mut dyn Source) -> bool {
        if (fit.cursor.outer, fit.cursor.inner) == (0, 0) {
            // k-means has used the weights' memory.
            weigh(fit);
        }
        settle::step(fit, &mut |fit| self.multiply(fit, source, None))
    }

    /// Identical points differ in who lists them, and an eigenvector can split them by that alone.
    fn join_twin(&self, fit: &mut Fit, source: &mut dyn Source, point: usize) {
        // Of the points at no distance, a list has the earliest first.
        let twin = nearest(view(fit.memory.kernel), &fit.layout, point);
        if twin < point && are_identical(fit, source, twin) {
            let labels: &mut [u8] = cast(fit.memory.per_point16);
            put(labels, point, at(labels, twin));
        }
    }
}

/// The cluster of most of a new point's own nearest, up to ten.
pub(in crate::cluster) fn vote(fit: &mut Fit, newcomer: &mut Newcomer) -> Verdict {
    let (mut list, mut distances) = ([0; NEIGHBOURS], [EMPTY; NEIGHBOURS]);
    // A new point may be far longer than the others, and its distances need fewer bits to fit.
    let exponent = (PRODUCT_BITS - bits(newcomer.squared_length)).min(0);
    for other in 0..fit.layout.points {
        let half_squared_distance = newcomer.compare(fit, other).squared_distance / 2;
        let squared_lengths =
            newcomer.squared_length + i64::from(at(fit.memory.per_point32, other));
        let distance = distance(
            shift(half_squared_distance, exponent).min(u32::MAX.into()),
            yardstick(&fit.layout, shift(squared_lengths, exponent)),
        );
        offer(&mut list, &mut distances, other as u16, distance);
    }
    let labels: &[u8] = view(fit.memory.per_point16);
    let votes = list.map(|other| at(labels, other.into()));
    let votes = &votes[..fit.layout.neighbours.min(NEIGHBOURS)];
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
