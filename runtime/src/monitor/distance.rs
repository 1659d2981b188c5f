//! Squared distances between windows. With at most 256 features they are below 2²⁴.

use sneq_formats::monitor::{Prototype, Prototypes};

/// The squared distance between `one` and `other`, or any number from `limit` up if it is no less.
#[inline(never)]
pub(super) fn distance_below(one: &[i8], other: &[i8], limit: u32) -> u32 {
    let square = |x: i8, y: i8| {
        let gap = i32::from(x).wrapping_sub(y.into());
        gap.wrapping_mul(gap) as u32
    };
    let ((blocks, rest), (other_blocks, other_rest)) =
        (one.as_chunks::<8>(), other.as_chunks::<8>());
    let mut sum = 0_u32;
    for (x, y) in blocks.iter().zip(other_blocks) {
        // Written out, because firmware is compiled for size and would keep a loop.
        macro_rules! add {
            ($($at:literal)*) => {$( sum = sum.wrapping_add(square(x[$at], y[$at])); )*};
        }
        add!(0 1 2 3 4 5 6 7);
        if sum >= limit {
            return sum;
        }
    }
    let terms = rest.iter().zip(other_rest).map(|(&x, &y)| square(x, y));
    terms.fold(sum, u32::wrapping_add)
}

pub(super) fn distance(one: &[i8], other: &[i8]) -> u32 {
    distance_below(one, other, u32::MAX)
}

/// The prototype that is nearest to a window.
#[derive(Clone, Copy)]
pub(super) struct Nearest<'a> {
    pub index: usize,
    pub prototype: Prototype<'a>,
    pub distance: u32,
}

/// The first of the nearest to `features`, among the prototypes that are `eligible` by their index and state.
#[inline(always)]
pub(super) fn nearest<'a>(
    mut prototypes: Prototypes<'a>,
    features: &[i8],
    eligible: impl Fn(usize, u8) -> bool,
) -> Option<Nearest<'a>> {
    let (mut best, mut least) = (usize::MAX, u32::MAX);
    for (index, prototype) in prototypes.clone().enumerate() {
        if eligible(index, prototype.state) {
            let distance = distance_below(features, prototype.centre, least);
            if distance < least {
                (best, least) = (index, distance);
            }
        }
    }
    Some(Nearest {
        index: best,
        prototype: prototypes.nth(best)?,
        distance: least,
    })
}
