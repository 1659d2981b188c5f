//! What clustering needs of its points.

/// Points that can be read in any order, any number of times, and do not change meanwhile.
///
/// A source that can fail should give zeros, and keep the failure for its owner to check between steps.
pub trait Source {
    /// The number of points.
    fn count(&self) -> usize;

    /// The number of values in a point.
    fn dims(&self) -> usize;

    /// Writes point `index` to `values`, which holds [`dims`](Self::dims) of them.
    fn read(&mut self, index: usize, values: &mut [i16]);

    /// The exact inner products of point `other` with each point of `strip`, as
    /// [`read`](Self::read) gives them. Those for a strip's points past the last are ignored.
    fn products(&mut self, strip: Strip, other: usize) -> [i64; Strip::POINTS];

    /// Announces that `strip` is about to be compared with every point up to its own last, and
    /// later strips likewise, in case the source can work ahead.
    fn prepare(&mut self, _strip: Strip) {}

    /// The [`products`](Self::products) that were worked out ahead for `strip`, with point `other` and any number of
    /// the next. With them a 64-bit host passes quickly over the pairs that cannot be neighbours.
    fn prepared(&self, _strip: Strip, _other: usize) -> &[[i32; Strip::POINTS]] {
        &[]
    }

    /// In rising order, the points up to the last of `strip` that may be among a member's `nearest` by plain distance,
    /// or have a member among theirs, with room for rounding. With them a 64-bit host compares no other pairs.
    fn candidates(&mut self, _strip: Strip, _nearest: usize) -> Option<&[u32]> {
        None
    }
}

/// Eight consecutive points, which are compared with another together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Strip {
    /// The index of the first, a multiple of eight.
    pub first: usize,
    /// Whether every inner product of the source's points fits an `i32`.
    pub narrow: bool,
}

impl Strip {
    /// The points in a strip.
    pub const POINTS: usize = 8;
}
