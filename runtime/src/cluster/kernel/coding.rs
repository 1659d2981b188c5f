//! The entrywise functions f: from an inner product to a code, and from a code to its level.

use crate::cluster::scale::Scale;
use crate::fixed::{at, mul_div};

/// An odd function of the inner product. Oddness keeps spurious eigenvalues away.
pub(in crate::cluster) trait Coding: Sync {
    /// The bits in a code.
    const BITS: usize;
    /// Whether code 0 is level 0, and may be left out.
    const THINS: bool;
    /// The level at which f is 1.
    const ONE: i32;
    /// No level's magnitude is greater.
    const LARGEST: i32 = Self::ONE;
    /// The level of each code, where they are few.
    const LEVELS: &[i8];

    /// The code for a product of this `magnitude` and sign.
    fn code(magnitude: u32, positive: bool, scale: &Scale) -> u8;

    #[inline(always)]
    fn level(code: u8) -> i32 {
        at(Self::LEVELS, code.into()).into()
    }

    /// The code for the `product` of two points. A coin that depends on the pair gives 0 its sign.
    fn encode(product: i32, point: usize, other: usize, scale: &Scale) -> u8 {
        let coin = || {
            let pair = (point as u32 + 1).wrapping_mul(other as u32 + 1);
            pair.wrapping_mul(0x9E37_79B9) >> 31 == 0
        };
        let positive = product > 0 || (product == 0 && !Self::THINS && coin());
        Self::code(product.unsigned_abs(), positive, scale)
    }
}

pub(in crate::cluster) struct Sign;

impl Coding for Sign {
    const BITS: usize = 1;
    const THINS: bool = false;
    const ONE: i32 = 1;
    const LEVELS: &[i8] = &[-1, 1];

    fn code(_: u32, positive: bool, _: &Scale) -> u8 {
        positive.into()
    }
}

/// f₃.
pub(in crate::cluster) struct Binary;

impl Coding for Binary {
    const BITS: usize = 2;
    const THINS: bool = true;
    const ONE: i32 = 1;
    const LEVELS: &[i8] = &[0, 1, 0, -1];

    fn code(magnitude: u32, positive: bool, scale: &Scale) -> u8 {
        let sign = if positive { 0b01 } else { 0b11 };
        sign * u8::from(magnitude > scale.cut as u32)
    }
}

/// f₂ with M = `BITS`. A code is a step and a sign bit; steps within the cut have the odd levels.
pub(in crate::cluster) struct Quantised<const BITS: usize>;

impl<const BITS: usize> Coding for Quantised<BITS> {
    const BITS: usize = BITS;
    const THINS: bool = false;
    const ONE: i32 = 1 << (BITS - 1);
    const LEVELS: &[i8] = match BITS {
        2 => &[-1, 1, -2, 2],
        3 => &[-1, 1, -3, 3, -4, 4],
        _ => &[-1, 1, -3, 3, -5, 5, -7, 7, -8, 8],
    };

    fn code(magnitude: u32, positive: bool, scale: &Scale) -> u8 {
        let steps = Self::ONE as u64 / 2;
        let passes = |step| u64::from(magnitude) * steps > step * scale.cut as u64;
        let passed: u8 = (1..steps + 1).map(|step| u8::from(passes(step))).sum();
        passed << 1 | u8::from(positive)
    }
}

/// f₁. A code is t in sixteenths, as an `i8`, so it saturates near eight deviations.
pub(in crate::cluster) struct Sparse;

impl Coding for Sparse {
    const BITS: usize = 8;
    const THINS: bool = true;
    const ONE: i32 = 16;
    const LARGEST: i32 = 127;
    const LEVELS: &[i8] = &[];

    fn code(magnitude: u32, positive: bool, scale: &Scale) -> u8 {
        if magnitude <= scale.cut as u32 {
            return 0;
        }
        let halves = mul_div(
            magnitude.into(),
            (2 * Self::ONE).into(),
            scale.deviation.into(),
        );
        let level = ((halves + 1) / 2).clamp(1, Self::LARGEST as i64) as u8;
        if positive {
            level
        } else {
            level.wrapping_neg()
        }
    }

    #[inline(always)]
    fn level(code: u8) -> i32 {
        (code as i8).into()
    }
}
