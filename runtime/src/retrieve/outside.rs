//! A vector from outside the model, brought to where its nodes lie.

use sneq_formats::model::Model;

use super::error::Error;
use super::vector::square;
use crate::fixed;

/// A value is cut to this size, which is far beyond any node's.
const FARTHEST: i64 = 1 << 24;
/// The bits of the largest value while a length is taken.
const BITS: i32 = 20;

/// Fills `values` with `given`, at the length and from the centre that the model's nodes were packed at.
pub(super) fn place(model: &Model<'_>, given: &[i32], values: &mut [i32]) -> Result<(), Error> {
    if given.len() != values.len() {
        return Err(Error::VectorLength { dims: values.len() });
    }
    fixed::copy(values, given);
    let space = model.space();
    if let Some(length @ 1..) = space.map(|space| space.length) {
        stretch(values, length);
    }
    let mut centre = space.into_iter().flat_map(|space| space.centre());
    for value in values {
        let moved = i64::from(*value) - i64::from(centre.next().unwrap_or(0));
        *value = moved.clamp(-FARTHEST, FARTHEST) as i32;
    }
    Ok(())
}

/// Gives `values` this length, unless they are zeros.
fn stretch(values: &mut [i32], length: u32) {
    let peak = (values.iter()).fold(0, |peak, value| value.unsigned_abs().max(peak));
    let exponent = BITS - fixed::bits(peak.into());
    (values.iter_mut()).for_each(|value| *value = fixed::shift((*value).into(), exponent) as i32);
    let own = fixed::root(square(values) as i64).max(1);
    for value in values {
        *value = fixed::mul_div((*value).into(), length.into(), own) as i32;
    }
}
