//! The query's lookup table.

use sneq_formats::model::{BLOCK_NODES, Code, Model};

use super::vector::QueryVector;

/// For each word, its *deficit*: how far it scores below the best word of its codebook.
///
/// A node scores the ceiling less the sum of its deficits. Deficits are never negative, so a node
/// can be left as soon as a partial sum, or a rounded-down one, passes the slack.
///
/// Where scores outgrow the entries, the table is scaled down and then only filters. That goes for
/// a heavy set, and for the 16-bit entries of [`Scan::Small`](super::Scan::Small).
#[derive(Clone, Copy)]
pub(super) struct QueryTable<'a> {
    /// M × K entries, or as many halves. A node's sum is at most twice the scaled bound, so below 2³².
    pub deficits: &'a [u32],
    is_halved: bool,
    words: u16,
    /// No node scores more, in units of 2^`shift`.
    ceiling: i64,
    shift: u32,
}

impl<'a> QueryTable<'a> {
    /// Entries take 16 bits if `room` is too short for 32.
    #[inline(always)]
    pub fn new(model: &Model<'_>, vector: &QueryVector<'_>, room: &'a mut [u32]) -> Self {
        let shape = model.shape();
        let is_halved = room.len() < shape.total_words();
        // Rounding down takes one more from a negative score.
        let bits = if is_halved {
            14
        } else {
            30 + u32::from(vector.scores_fit_i32())
        };
        let shift = (u64::BITS - bits).saturating_sub(vector.score_bound.leading_zeros());
        let mut ceiling = 0;
        for codebook in 0..shape.codebooks() {
            let first = codebook * shape.words();
            let mut best = i32::MIN;
            for word in 0..shape.words() {
                let score = (vector.word_score(codebook, word as u8) >> shift) as i32;
                best = best.max(score);
                update(room, is_halved, first + word, |_| score.cast_unsigned());
            }
            for entry in first..first + shape.words() {
                update(room, is_halved, entry, |score| {
                    best.cast_unsigned().wrapping_sub(score)
                });
            }
            // Scaling down rounds off less than one unit a codebook.
            ceiling += i64::from(best) + i64::from(shift > 0);
        }
        QueryTable {
            deficits: room,
            is_halved,
            words: shape.words() as u16,
            ceiling,
            shift,
        }
    }

    /// The table that [`fill_nibbles`] has made.
    #[inline(always)]
    pub fn of_nibbles(deficits: &'a [u32], ceiling: i32) -> Self {
        QueryTable {
            deficits,
            is_halved: false,
            words: 16,
            ceiling: ceiling.into(),
            shift: 0,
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
            let entry = row + usize::from(word);
            sum += if self.is_halved {
                (*self.halves().get(entry)?).into()
            } else {
                *self.deficits.get(entry)?
            };
            if sum > slack {
                return None;
            }
            row += usize::from(self.words);
        }
        Some(sum)
    }

    /// The deficit of one node of a block of 4-bit codes, unless it has a word outside `planes`.
    #[inline]
    pub fn deficit_in(&self, planes: &[[u8; BLOCK_NODES]], lane: usize) -> Option<u32> {
        (self.deficits.len() == 32 * planes.len()).then(|| pairs(self.deficits, planes, lane).sum())
    }

    /// A bit for each node of a block that may be within `slack`. It looks only into 4-bit codes,
    /// and only with halved entries, since whole ones come with a faster scan.
    #[inline(never)]
    pub fn survivors(&self, planes: &[[u8; BLOCK_NODES]], slack: u32) -> u32 {
        if self.words != 16 || !self.is_halved {
            return u32::MAX;
        }
        let is_within = |lane| {
            pairs(self.halves(), planes, lane)
                .try_fold(slack, u32::checked_sub)
                .is_some()
        };
        (0..BLOCK_NODES).fold(0, |lanes, lane| lanes | u32::from(is_within(lane)) << lane)
    }

    /// The score that goes with a deficit, if this table is exact.
    #[inline]
    pub fn exact_score(&self, deficit: u32) -> Option<i64> {
        (self.shift == 0).then(|| self.ceiling - i64::from(deficit))
    }

    #[inline(always)]
    fn halves(&self) -> &'a [u16] {
        bytemuck::cast_slice(self.deficits)
    }
}

/// Fills `room` with whole entries for codebooks of 16 words, and returns the ceiling. This is quicker than
/// [`QueryTable::new`], but declines a heavy query.
#[inline(always)]
pub(super) fn fill_nibbles(
    model: &Model<'_>,
    vector: &QueryVector<'_>,
    room: &mut [u32],
) -> Option<i32> {
    let scores = bytemuck::cast_slice_mut::<_, i32>(room);
    if !vector.score_rows(model.packed_words(), model.packed_biases(), scores) {
        return None;
    }
    let mut ceiling = 0_i32;
    for scores in scores.as_chunks_mut::<16>().0 {
        let best = scores.iter().fold(i32::MIN, |best, &score| best.max(score));
        (scores.iter_mut()).for_each(|score| *score = best.wrapping_sub(*score));
        ceiling += best;
    }
    Some(ceiling)
}

/// Changes one entry, modulo its width.
#[inline(always)]
fn update(room: &mut [u32], is_halved: bool, entry: usize, change: impl Fn(u32) -> u32) {
    if is_halved {
        if let Some(half) = bytemuck::cast_slice_mut::<_, u16>(room).get_mut(entry) {
            *half = change((*half).into()) as u16;
        }
    } else if let Some(whole) = room.get_mut(entry) {
        *whole = change(*whole);
    }
}

/// The deficit of a node's two 4-bit words in each plane.
#[inline(always)]
fn pairs<T: Copy + Into<u32>>(
    deficits: &[T],
    planes: &[[u8; BLOCK_NODES]],
    lane: usize,
) -> impl Iterator<Item = u32> {
    (planes.iter().zip(deficits.as_chunks::<32>().0)).map(move |(plane, pair)| {
        let words = usize::from(plane[lane % BLOCK_NODES]);
        pair[words & 0x0F].into() + pair[16 + (words >> 4)].into()
    })
}
