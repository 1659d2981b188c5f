//! How a kernel is kept, and the bytes that this takes.

use super::source::Strip;

const LANES: usize = Strip::POINTS;
/// The usual length of a point's list in a graph.
pub(super) const NEIGHBOURS: usize = 10;
/// The most nearest points that a point is joined to, at one bit a pair.
pub(super) const MAX_ADJACENT: usize = 48;
/// The bytes that give the length of a thinned strip.
pub(super) const HEADER: usize = size_of::<u32>();

/// What a kernel's size depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    /// This many bits for every entry of a triangle.
    Packed(u8),
    /// As `Packed`, or less where most entries are zero.
    Thinned(u8),
    /// A list of this many neighbours for each point.
    Neighbours(u8),
    /// A bit for every pair, which joins each point to this many.
    Adjacency(u8),
    Nothing,
}

impl Storage {
    pub const fn is_graph(self) -> bool {
        matches!(self, Self::Neighbours(_) | Self::Adjacency(_))
    }
}

/// The words in the first `rows` rows of a triangle of bits, where row i has ⌈i / 32⌉.
pub(super) const fn adjacency_words(rows: usize) -> usize {
    let last = rows.saturating_sub(1);
    (last / 32 + 1) * (last / 32 * 16 + last % 32)
}

/// The rows of all the packed strips for `points` points.
pub(super) const fn strip_rows(points: usize) -> usize {
    let whole = points / LANES;
    let last = if points.is_multiple_of(LANES) {
        0
    } else {
        points
    };
    whole * (whole + 1) * (LANES / 2) + last
}

pub(super) const fn header_bytes(points: usize) -> usize {
    points.div_ceil(LANES) * HEADER
}

/// The expected size of an indexed kernel with `density` millionths of its entries, at random.
pub(super) const fn indexed_bytes(points: usize, code_bits: u8, density: u32) -> u64 {
    const ALL: u64 = 1_000_000;
    let token = token_bytes(code_bits as usize);
    let density = if density as u64 > ALL {
        ALL
    } else {
        density as u64
    };
    // The chance of a gap that needs a token of its own, in Q30.
    let mut long = ((ALL - density) << 30) / ALL;
    let mut squarings = 8 * token - code_bits as usize;
    while squarings > 0 {
        long = (long * long) >> 30;
        squarings -= 1;
    }
    let entries = points as u64 * points.saturating_sub(1) as u64 / 2 * density / ALL;
    (entries + ((entries * long) >> 30)) * token as u64 + header_bytes(points) as u64
}

pub(super) const fn token_bytes(code_bits: usize) -> usize {
    code_bits / 8 + 1
}
