//! Sign sketches: each point is rotated at random, and one bit is kept of each new coordinate.

use bitvec::prelude::{BitArray, Lsb0};

use super::dot::Sample;
use super::interface::{Source, Strip};
use crate::cluster::arena::{aligned, take};
use crate::cluster::error::{Error, MAX_DIMS};
use crate::fixed::{Random, bits, row, row_mut, shift};

/// Rounds of random signs and a Hadamard transform. With fewer than three, points of few values
/// meet only a few distinct hyperplanes.
const ROUNDS: usize = 3;

/// Sign sketches of points, made as the points arrive, so that the points need not be kept.
///
/// As a [`Source`], a sketch is a point whose values are ±1. Sketches keep the angles between
/// points, as seen from the origin, and not their lengths. The rotation depends only on the number
/// of bits, so sketches from different `Sketches` can be compared.
pub struct Sketches<'a> {
    rotated: &'a mut [i32],
    words: &'a mut [u32],
    width: usize,
    count: usize,
    /// The number of values in the first point.
    point_dims: usize,
}

impl<'a> Sketches<'a> {
    /// The most bits in a sketch.
    pub const MAX_BITS: usize = 4096;

    /// The memory for `points` sketches of `bits` bits, at any alignment.
    pub const fn bytes(points: usize, bits: usize) -> usize {
        let bits = if bits > Self::MAX_BITS {
            Self::MAX_BITS
        } else {
            bits
        };
        let sketches = points.saturating_mul(bits / 8);
        sketches.saturating_add(7 + bits.next_power_of_two() * size_of::<i32>())
    }

    /// Room for as many sketches as `memory` holds. `bits` is a multiple of 32, at most
    /// [`MAX_BITS`](Self::MAX_BITS).
    pub fn new(bits: usize, memory: &'a mut [u8]) -> Result<Self, Error> {
        if bits == 0 || bits > Self::MAX_BITS || !bits.is_multiple_of(32) {
            return Err(Error::Setting);
        }
        let needed = Self::bytes(1, bits);
        if memory.len() < needed {
            return Err(Error::WorkspaceTooSmall { needed });
        }
        let words = (memory.len() - Self::bytes(0, bits)) / size_of::<u32>();
        let memory = &mut aligned(memory);
        Ok(Self {
            rotated: take(memory, bits.next_power_of_two()),
            words: take(memory, words),
            width: bits / 32,
            count: 0,
            point_dims: 0,
        })
    }

    /// Sketches one more point, which has as many values as the first.
    pub fn push<T: Sample>(&mut self, point: &[T]) -> Result<(), Error> {
        let value = |index: usize| point.get(index).map_or(0, |&value| value.into());
        self.push_values(point.len(), &value)
    }

    /// One copy serves every type of value.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    fn push_values(&mut self, dims: usize, value: &dyn Fn(usize) -> i16) -> Result<(), Error> {
        let expected = if self.count == 0 {
            dims
        } else {
            self.point_dims
        };
        if dims != expected || !(1..=MAX_DIMS).contains(&expected) {
            return Err(Error::Dims);
        }
        let needed = Self::bytes(self.count + 1, self.dims());
        let sketch = row_mut(self.words, self.count, self.width);
        if sketch.is_empty() {
            return Err(Error::WorkspaceTooSmall { needed });
        }
        rotate((0..dims).map(value), self.rotated);
        for (word, values) in sketch.iter_mut().zip(self.rotated.as_chunks::<32>().0) {
            let mut signs = BitArray::<u32, Lsb0>::ZERO;
            for (bit, &value) in values.iter().enumerate() {
                // `set` and `iter_mut` would link a panic.
                if let Some(sign) = signs.get_mut(bit) {
                    sign.commit(value < 0);
                }
            }
            *word = signs.into_inner();
        }
        self.point_dims = expected;
        self.count += 1;
        Ok(())
    }

    /// Forgets every sketch.
    pub fn clear(&mut self) {
        self.count = 0;
    }
}

/// Folds `point` into `rotated`, whose length is a power of two, and rotates it there.
fn rotate(point: impl Iterator<Item = i16>, rotated: &mut [i32]) {
    let mut random = Random(0);
    let mut flip = |value: i32| {
        if random.next() >> 31 == 0 {
            value
        } else {
            -value
        }
    };
    rotated.fill(0);
    let last = rotated.len().wrapping_sub(1);
    for (index, value) in point.enumerate() {
        if let Some(sum) = rotated.get_mut(index & last) {
            // At most 2¹⁶ / 32 values of 2¹⁵ meet here.
            *sum += flip(value.into());
        }
    }
    for _ in 0..ROUNDS {
        // The transform adds up all the values, so they leave room for that and take all the rest.
        let peak = rotated
            .iter()
            .fold(0, |peak, value| peak | value.unsigned_abs());
        let exponent = 30 - bits(last as i64) - bits(peak.into());
        for value in rotated.iter_mut() {
            *value = flip(shift((*value).into(), exponent) as i32);
        }
        hadamard(rotated);
    }
}

fn hadamard(values: &mut [i32]) {
    let mut half = 1;
    while half < values.len() {
        let mut rest = &mut *values;
        while let Some((low, after)) = rest.split_at_mut_checked(half)
            && let Some((high, after)) = after.split_at_mut_checked(half)
        {
            for (low, high) in low.iter_mut().zip(high) {
                (*low, *high) = (low.wrapping_add(*high), low.wrapping_sub(*high));
            }
            rest = after;
        }
        half *= 2;
    }
}

impl Source for Sketches<'_> {
    fn count(&self) -> usize {
        self.count
    }

    fn dims(&self) -> usize {
        self.width * 32
    }

    fn read(&mut self, index: usize, values: &mut [i16]) {
        let sketch = row(self.words, index, self.width);
        for (values, word) in values.as_chunks_mut::<32>().0.iter_mut().zip(sketch) {
            for (bit, value) in values.iter_mut().enumerate() {
                *value = 1 - 2 * (word >> bit & 1) as i16;
            }
        }
    }

    fn products(&mut self, strip: Strip, other: usize) -> [i64; Strip::POINTS] {
        let other = row(self.words, other, self.width);
        let mut products = [0; Strip::POINTS];
        for (index, product) in (strip.first..).zip(&mut products) {
            let words = row(self.words, index, self.width).iter().zip(other);
            let differing = words.fold(0_u32, |sum, (a, b)| sum.wrapping_add((a ^ b).count_ones()));
            *product = self.dims() as i64 - 2 * i64::from(differing);
        }
        products
    }
}
