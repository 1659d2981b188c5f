//! The centres of the cells, in 16-bit fixed point.

use crate::wide::accelerated;

pub(super) const MOST_CELLS: usize = 1024;

/// The length to which the longest vector is scaled. It leaves room for rounding below 2¹⁵.
pub(super) const FULL_LENGTH: i64 = 32_000;

/// A value for each cell. Products are divided by 2¹⁶, so none is beyond 2¹⁴.
pub(super) type Scores = [i16; MOST_CELLS];

/// Shortens or lengthens vectors so that the longest has [`FULL_LENGTH`].
#[derive(Clone, Copy)]
pub(super) struct Rescaler(i64);

impl Rescaler {
    pub fn new(longest: u64) -> Self {
        let factor = ((FULL_LENGTH as u64) << 32).checked_div(longest);
        Rescaler(factor.unwrap_or(0) as i64)
    }

    /// `value` is no larger than the longest vector.
    #[inline(always)]
    pub fn of(self, value: i32) -> i16 {
        (i64::from(value).wrapping_mul(self.0) >> 32) as i16
    }
}

/// Value d of centre c is at d × cells + c, so that SIMD works on many centres at once.
pub(super) struct Centres<'a> {
    pub values: &'a mut [i16],
    /// What each cell scores beside its centre's product: at most 2¹⁴ in size.
    pub offsets: &'a mut [i16],
}

impl Centres<'_> {
    pub fn count(&self) -> usize {
        self.offsets.len()
    }

    /// Each centre's product with `vector`, plus its offset times `weight` / 2¹⁴.
    pub fn score<'s>(
        &self,
        vector: impl Iterator<Item = i16>,
        weight: i16,
        room: &'s mut Scores,
    ) -> &'s mut [i16] {
        let scores = room.get_mut(..self.count()).unwrap_or_default();
        accelerated(
            #[inline(always)]
            || {
                for (score, &offset) in scores.iter_mut().zip(&*self.offsets) {
                    *score = (i32::from(offset).wrapping_mul(weight.into()) >> 14) as i16;
                }
                let mut rest = &*self.values;
                for value in vector {
                    let row;
                    (row, rest) = rest.split_at_checked(scores.len()).unwrap_or_default();
                    for (score, &other) in scores.iter_mut().zip(row) {
                        *score = score.wrapping_add(product(value, other));
                    }
                }
            },
        );
        scores
    }

    /// Moves a centre one part in `parts` of the way to `vector`. Its offset becomes −½ |centre|²,
    /// so that the best cell for a vector is the nearest.
    pub fn pull(&mut self, cell: usize, vector: &[i16], parts: u32) {
        let (mut square, mut place) = (0_i64, cell);
        for &target in vector {
            if let Some(value) = self.values.get_mut(place) {
                let way = i32::from(target) - i32::from(*value);
                *value = (i32::from(*value) + way / parts.clamp(1, 1 << 16) as i32) as i16;
                square += i64::from(*value).pow(2);
            }
            place += self.count();
        }
        if let Some(offset) = self.offsets.get_mut(cell) {
            *offset = (-square >> 17) as i16;
        }
    }
}

#[inline(always)]
fn product(a: i16, b: i16) -> i16 {
    (i32::from(a).wrapping_mul(b.into()) >> 16) as i16
}

/// The cell that scores most. Each later call gives another, until all have been given.
pub(super) fn take_best(scores: &mut [i16]) -> Option<usize> {
    let key = accelerated(
        #[inline(always)]
        || {
            let keys = (scores.iter().enumerate())
                .map(|(cell, &score)| i32::from(score) << 16 | cell as i32);
            keys.fold(i32::MIN, i32::max)
        },
    );
    let cell = (key & 0xFFFF) as usize;
    let score = core::mem::replace(scores.get_mut(cell)?, i16::MIN);
    (score != i16::MIN).then_some(cell)
}
