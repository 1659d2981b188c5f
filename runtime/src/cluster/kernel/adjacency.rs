//! A nearest-neighbour graph at one bit a pair: K = W A W, where A joins two points if either is
//! among the other's nearest by plain distance, and W = degree^−½.
//!
//! Beyond n / 32 neighbours this is smaller than lists, and it needs no table of distances to build.
//! Row i of the triangle has a bit for each point before i, in whole words.

use heapless::binary_heap::{BinaryHeap, Max};

use super::graph;
use super::operator::{Operator, Workers};
use crate::cluster::arena::{cast, take, view};
use crate::cluster::fit::Fit;
use crate::cluster::source::{Source, Strip};
use crate::cluster::storage::{MAX_ADJACENT, adjacency_words};
use crate::cluster::vector::DIRECTION_BITS;
use crate::cluster::workspace::Layout;
use crate::fixed::{at, divide, root};

pub(in crate::cluster) struct Adjacency;

/// Joins `point` to its nearest, of which the earliest count among equals, and to all within one
/// step of one value: else the readings of a still, coarse sensor would be as many clusters as levels.
fn join_nearest(fit: &mut Fit, source: &mut dyn Source, point: usize) {
    let (points, wanted) = (fit.layout.points, fit.layout.neighbours);
    let mut nearest = BinaryHeap::<(u32, u16), Max, MAX_ADJACENT>::new();
    let (mut limit, step) = (u32::MAX, fit.centring.scaled(1, 1));
    for index in 0..points.div_ceil(Strip::POINTS) {
        let strip = fit.centring.strip(index);
        let products = (fit.centring).products(source, fit.memory.per_point32, strip, point);
        for (other, product) in (strip.first..points).zip(products) {
            // A product is minus half the squared distance.
            let distance = product.min(0).unsigned_abs();
            if other == point {
                continue;
            } else if i64::from(distance) <= step {
                join(fit.memory.kernel, point, other);
            }
            if distance >= limit {
                continue;
            }
            if nearest.len() == wanted {
                nearest.pop();
            }
            // There is room, as `wanted` is within the capacity.
            let _ = nearest.push((distance, other as u16));
            if nearest.len() == wanted {
                limit = nearest.peek().map_or(0, |farthest| farthest.0);
            }
        }
    }
    for &(_, other) in &nearest {
        join(fit.memory.kernel, point, other.into());
    }
}

fn join(kernel: &mut [u8], one: usize, other: usize) {
    let (row, column) = (one.max(other), one.min(other));
    if let Some(word) = cast::<u8, u32>(kernel).get_mut(adjacency_words(row) + column / 32) {
        *word |= 1 << (column % 32);
    }
}

/// Adds A · `values` to `sums`.
#[inline(never)]
fn add_neighbours(words: &[u32], values: &[i16], sums: &mut [i32]) {
    let mut words = words.iter();
    for (point, &value) in values.iter().enumerate() {
        let mut gathered = 0_i32;
        for (index, &word) in words.by_ref().take(point.div_ceil(32)).enumerate() {
            let mut rest = word;
            while rest != 0 {
                let other = 32 * index + rest.trailing_zeros() as usize;
                rest &= rest - 1;
                gathered = gathered.wrapping_add(at(values, other).into());
                if let Some(sum) = sums.get_mut(other) {
                    *sum = sum.wrapping_add(value.into());
                }
            }
        }
        if let Some(sum) = sums.get_mut(point) {
            *sum = sum.wrapping_add(gathered);
        }
    }
}

/// Works out W, in Q15 of (neighbours)^−½. No degree is below the number of neighbours.
fn weigh(fit: &mut Fit) {
    let (layout, degrees) = (fit.layout, &mut *fit.memory.per_point32);
    let weights: &mut [i16] = take(&mut layout.spectrum(fit.memory.scratch).rest, layout.points);
    weights.fill(1);
    degrees.fill(0);
    add_neighbours(view(fit.memory.kernel), weights, degrees);
    for (weight, &degree) in weights.iter_mut().zip(&*degrees) {
        let squared = divide((layout.neighbours as i64) << 30, degree.into());
        *weight = root(squared).min(i16::MAX.into()) as i16;
    }
}

impl Operator for Adjacency {
    fn build(&self, fit: &mut Fit, source: &mut dyn Source) -> bool {
        let point = fit.cursor.outer;
        if point == 0 {
            fit.memory.kernel.fill(0);
        }
        if point == fit.layout.points {
            weigh(fit);
            fit.kernel_bytes = adjacency_words(point) * size_of::<u32>();
            return true;
        }
        join_nearest(fit, source, point);
        fit.cursor.outer += 1;
        false
    }

    fn multiply(&self, fit: &mut Fit, _: &mut dyn Source, _: Option<&mut dyn Workers>) -> bool {
        graph::multiply(fit, |_, kernel, values, sums| {
            add_neighbours(view(kernel), values, sums);
        });
        true
    }

    fn input_bits(&self, _: &Layout) -> i32 {
        DIRECTION_BITS
    }

    fn unit(&self, fit: &Fit) -> i64 {
        graph::unit(&fit.layout)
    }
}
