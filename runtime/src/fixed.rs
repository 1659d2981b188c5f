//! Integer arithmetic and slicing that cannot panic. "Qn" means n bits after the binary point.
//!
//! A 32-bit core needs up to a hundred bytes of code for some of these, so there they are calls.

/// `value · numerator / denominator` with a 128-bit intermediate, or 0 for a zero denominator.
#[inline(never)]
pub(crate) fn mul_div(value: i64, numerator: i64, denominator: i64) -> i64 {
    let product = u128::from(value.unsigned_abs()) * u128::from(numerator.unsigned_abs());
    let size = quotient(product, denominator.unsigned_abs());
    if (value ^ numerator ^ denominator) < 0 {
        -size
    } else {
        size
    }
}

/// `value / denominator`, or 0 for a zero denominator.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn divide(value: i64, denominator: i64) -> i64 {
    mul_div(value, 1, denominator)
}

/// `dividend / divisor`, at most `i64::MAX`, or 0 for a zero divisor. The divisor is at most 2⁶³.
pub(crate) fn quotient(dividend: u128, divisor: u64) -> i64 {
    if cfg!(target_pointer_width = "64") {
        native_quotient(dividend, divisor)
    } else {
        long_quotient(dividend, divisor)
    }
}

fn native_quotient(dividend: u128, divisor: u64) -> i64 {
    let quotient = dividend.checked_div(divisor.into());
    i64::try_from(quotient.unwrap_or(0)).unwrap_or(i64::MAX)
}

/// A bit at a time. The compiler's own division takes 2 KiB of flash.
#[inline(never)]
fn long_quotient(dividend: u128, divisor: u64) -> i64 {
    // The quotient's bits enter `low` as the dividend's leave it.
    let (mut rest, mut low, mut turns) = ((dividend >> 64) as u64, dividend as u64, 64);
    if rest >= divisor {
        return if divisor == 0 { 0 } else { i64::MAX };
    }
    if rest >> 32 == 0 && rest << 32 | low >> 32 < divisor {
        (rest, low, turns) = (rest << 32 | low >> 32, low << 32, 32);
    }
    for _ in 0..turns {
        (rest, low) = (rest << 1 | low >> 63, low << 1);
        if rest >= divisor {
            (rest, low) = (rest - divisor, low | 1);
        }
    }
    i64::try_from(low).unwrap_or(i64::MAX)
}

/// ⌊√`value`⌋, or 0 for a negative one. `core`'s would link a table and three functions.
#[inline(never)]
pub(crate) fn root(value: i64) -> i64 {
    let (mut rest, mut root) = (value, 0);
    let mut bit = 1_i64 << 62;
    while bit != 0 {
        let trial = root + bit;
        root >>= 1;
        if rest >= trial {
            rest -= trial;
            root += bit;
        }
        bit >>= 2;
    }
    root
}

/// The number of bits in the magnitude of `value`.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn bits(value: i64) -> i32 {
    let mut rest = value.unsigned_abs();
    if cfg!(any(target_pointer_width = "64", arm_dsp)) {
        return 64 - rest.leading_zeros() as i32;
    }
    // The smallest cores cannot count leading zeros.
    let mut bits = 0;
    while rest != 0 {
        (rest, bits) = (rest >> 1, bits + 1);
    }
    bits
}

/// ⌊`value` · 2^`exponent`⌋, modulo 2⁶⁴.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn shift(value: i64, exponent: i32) -> i64 {
    if exponent >= 0 {
        value.wrapping_shl(exponent as u32)
    } else {
        value >> exponent.unsigned_abs().min(63)
    }
}

/// log₂ `value` in Q8, too low by under 1 / 200. It is 0 for a `value` below 2.
#[inline(never)]
pub(crate) fn log2(value: i64) -> i32 {
    let value = value.max(1);
    let mut log = bits(value) - 1;
    // From 1 to 2, in Q15. Squaring it doubles its logarithm, and so shows the next bit.
    let mut mantissa = shift(value, 15 - log) as u32;
    for _ in 0..8 {
        mantissa = mantissa.wrapping_mul(mantissa) >> 15;
        let bit = mantissa >> 16;
        (log, mantissa) = (2 * log + bit as i32, mantissa >> bit);
    }
    log
}

/// An order-preserving code for `value`: its exponent, then `MANTISSA` bits after its leading one.
pub(crate) fn logarithmic<const MANTISSA: u32>(value: u32) -> u32 {
    let exponent = (bits(value.into()) as u32).saturating_sub(MANTISSA + 1);
    (exponent << MANTISSA) + (value >> exponent)
}

/// The least value whose [`logarithmic`] code is `code`.
pub(crate) fn from_logarithmic<const MANTISSA: u32>(code: u32) -> i64 {
    let exponent = (code >> MANTISSA).saturating_sub(1);
    i64::from(code - (exponent << MANTISSA)) << exponent
}

/// Row `index` of a table that is `width` wide, or nothing if there is no such row.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn row<T>(table: &[T], index: usize, width: usize) -> &[T] {
    let rest = table.get(index.saturating_mul(width)..);
    rest.and_then(|rest| rest.get(..width)).unwrap_or_default()
}

/// [`row`], to write to.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn row_mut<T>(table: &mut [T], index: usize, width: usize) -> &mut [T] {
    let rest = table.get_mut(index.saturating_mul(width)..);
    rest.and_then(|rest| rest.get_mut(..width))
        .unwrap_or_default()
}

/// Element `index`, or zero if there is none.
pub(crate) fn at<T: Copy + Default>(values: &[T], index: usize) -> T {
    values.get(index).copied().unwrap_or_default()
}

/// Sets element `index`, if there is one.
pub(crate) fn put<T>(values: &mut [T], index: usize, value: T) {
    if let Some(slot) = values.get_mut(index) {
        *slot = value;
    }
}

/// Copies as many elements as both slices have.
pub(crate) fn copy<T: Copy>(to: &mut [T], from: &[T]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = *from;
    }
}

/// Splits `values` after `count` elements, or at its end.
pub(crate) fn split<T>(values: &mut [T], count: usize) -> (&mut [T], &mut [T]) {
    values.split_at_mut(count.min(values.len()))
}

/// A loop that is written out, since firmware is compiled for size and would keep it.
macro_rules! unrolled {
    ($index:ident in [$($value:literal)*] $body:block) => {$({
        let $index: usize = $value;
        $body
    })*};
}
pub(crate) use unrolled;

/// Repeatable random numbers: a Weyl sequence through MurmurHash3's finaliser.
#[derive(Clone, Copy)]
pub(crate) struct Random(pub u32);

impl Random {
    #[inline(never)]
    pub fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9);
        let mixed = (self.0 ^ (self.0 >> 16)).wrapping_mul(0x85EB_CA6B);
        let mixed = (mixed ^ (mixed >> 13)).wrapping_mul(0xC2B2_AE35);
        mixed ^ (mixed >> 16)
    }

    /// A number from 0 to `limit` − 1.
    pub fn below(&mut self, limit: i64) -> i64 {
        mul_div(limit, self.next().into(), 1 << 32)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn root_is_the_integer_square_root(value in 0..i64::MAX, down in 0..63_u32) {
            prop_assert_eq!(root(value >> down), (value >> down).isqrt());
        }

        #[test]
        fn log2_is_just_below_the_logarithm(value in 1..i64::MAX, down in 0..63_u32) {
            let value = (value >> down).max(1);
            let error = (value as f64).log2() - f64::from(log2(value)) / 256.0;
            prop_assert!((-1e-9..0.005).contains(&error), "{error}");
        }

        #[test]
        fn long_division_is_division(dividend: u128, divisor in 0..=1_u64 << 63, down in 0..128_u32, less in 0..64_u32) {
            let (dividend, divisor) = (dividend >> down, divisor >> less);
            for divisor in [divisor, 0, 1, 1 << 63] {
                prop_assert_eq!(long_quotient(dividend, divisor), native_quotient(dividend, divisor));
            }
        }

        #[test]
        fn a_logarithmic_code_brackets_its_value(value: u32, down in 0..32_u32) {
            let value = value >> down;
            let code = logarithmic::<3>(value);
            prop_assert!(code < 256);
            prop_assert!((from_logarithmic::<3>(code)..from_logarithmic::<3>(code + 1)).contains(&value.into()));
        }
    }
}
