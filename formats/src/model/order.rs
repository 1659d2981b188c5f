//! What an ordered model knows of time: how much each age counts, and where a history leads.

use super::shape::Shape;

/// The number of bands into which ages, and the lengths of histories, are grouped.
pub const BANDS: usize = 24;

/// The band of an age, which is 0 for a history's newest member. Bands start at 0, 1, 2, 3, 4, 6, 8,
/// 12, 16 and so on, two to each doubling, and the last has no end.
#[inline]
pub fn band(age: usize) -> usize {
    let doublings = (age | 2).ilog2() as usize - 1;
    (2 * doublings + (age >> doublings)).min(BANDS - 1)
}

/// A model's `order` section, read in place.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Order<'a> {
    /// How much a member of a history counts for the codes, by the [`band`] of its age.
    pub age_weights: &'a [u8; BANDS],
    /// The matrix that turns a history's mean vector towards what follows it: D rows of D values.
    pub turn: &'a [i8],
}

impl<'a> Order<'a> {
    /// The entry of [`turn`](Self::turn) that stands for 1.
    pub const ONE: i32 = 64;
    /// The longest vectors that an ordered model may have. A turned value then stays within 2²⁴.
    pub const MAX_DIMS: usize = 1024;

    #[inline]
    pub(super) fn read(shape: Shape, bytes: &'a [u8]) -> Option<Self> {
        let (age_weights, turn) = bytes.split_first_chunk()?;
        let dims = shape.dims();
        (dims <= Self::MAX_DIMS && turn.len() == dims * dims).then(|| Order {
            age_weights,
            turn: bytemuck::cast_slice(turn),
        })
    }
}

/// The owned form of an [`Order`].
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OrderParts {
    /// How much a member of a history counts for the codes, by the [`band`] of its age.
    pub age_weights: [u8; BANDS],
    /// D rows of D values, in which [`Order::ONE`] stands for 1.
    pub turn: alloc::vec::Vec<i8>,
}

#[cfg(feature = "alloc")]
impl OrderParts {
    pub(super) fn pack(&self) -> alloc::vec::Vec<u8> {
        [&self.age_weights, bytemuck::cast_slice(&self.turn)].concat()
    }
}

#[cfg(feature = "alloc")]
impl From<Order<'_>> for OrderParts {
    fn from(order: Order<'_>) -> Self {
        OrderParts {
            age_weights: *order.age_weights,
            turn: order.turn.to_vec(),
        }
    }
}
