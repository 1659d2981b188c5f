//! The query's lookup table.

use sneq_formats::model::{BLOCK_NODES, Code, Shape};

use super::vector::QueryVector;

/// For each word, its *deficit*: how far it scores below the best word of its codebook.
///
/// A node scores the ceiling less the sum of its deficits. Deficits are never negative, so a node
/// can be left as soon as a partial sum, or a rounded-down one, passes the slack.
///
/// A heavy set's scores outgrow 32 bits. Its table is scaled down and then only filters.
#[derive(Clone, Copy)]
pub(super) struct QueryTable<'a> {
    /// M × K. A node's sum is at most twice the scaled bound, so below 2³².
    pub deficits: &'a [u32],
    words: usize,
    /// No node scores more, in units of 2^`shift`.
    ceiling: i64,
    shift: u32,
}

impl<'a> QueryTable<'a> {
    #[inline(always)]
    pub fn new(vector: &QueryVector<'_>, shape: Shape, deficits: &'a mut [u32]) -> Self {
        let shift = if vector.is_narrow() {
            0
        } else {
            (u64::BITS - 30).saturating_sub(vector.score_bound.leading_zeros())
        };
        let mut ceiling = 0;
        let mut rest = &mut *deficits;
        for codebook in 0..shape.codebooks() {
            let row;
            (row, rest) = rest.split_at_mut_checked(shape.words()).unwrap_or_default();
            let mut best = i32::MIN;
            for (word, entry) in row.iter_mut().enumerate() {
                let score = (vector.word_score(codebook, word as u8) >> shift) as i32;
                best = best.max(score);
                *entry = score.cast_unsigned();
            }
            for entry in row {
                *entry = best.abs_diff(entry.cast_signed());
            }
            // Scaling down rounds off less than one unit a codebook.
            ceiling += i64::from(best) + i64::from(shift > 0);
        }
        QueryTable {
            deficits,
            words: shape.words(),
            ceiling,
            shift,
        }
    }

    /// The largest deficit of a node that may still score `threshold`.
    #[inline]
    pub fn slack(&self, threshold: i64) -> u32 {
        self.ceiling
            .saturating_sub(threshold >> self.shift)
            .clamp(0, u32::MAX.into()) as u32
    }

    /// The deficit of a code, unless it is more than `slack`.
    #[inline]
    pub fn deficit(&self, code: Code<'_>, slack: u32) -> Option<u32> {
        let (mut sum, mut row) = (0, 0);
        for word in code {
            sum += self.deficits.get(row + usize::from(word))?;
            if sum > slack {
                return None;
            }
            row += self.words;
        }
        Some(sum)
    }

    /// The deficit of one node of a block of 4-bit codes, unless it has a word outside `planes`.
    #[inline]
    pub fn deficit_in(&self, planes: &[[u8; BLOCK_NODES]], lane: usize) -> Option<u32> {
        let (pairs, []) = self.deficits.as_chunks::<32>() else {
            return None;
        };
        let pair = |(plane, pair): (&[u8; BLOCK_NODES], &[u32; 32])| {
            let words = usize::from(plane[lane % BLOCK_NODES]);
            pair[words & 0x0F] + pair[16 + (words >> 4)]
        };
        Some(planes.iter().zip(pairs).map(pair).sum())
    }

    /// The score that goes with a deficit, if this table is exact.
    #[inline]
    pub fn exact_score(&self, deficit: u32) -> Option<i64> {
        (self.shift == 0).then(|| self.ceiling - i64::from(deficit))
    }
}
