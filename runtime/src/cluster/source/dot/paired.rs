//! A strip's products on a Cortex-M4 or M7, with half the multiplications.
//!
//! By Winograd's identity, a₀x₀ + a₁x₁ = (a₀ + x₁)(a₁ + x₀) − a₀a₁ − x₀x₁. The additions come free with unpacking
//! the bytes, and the last two terms belong to one point each, so a strip's are worked out once.
#![allow(unsafe_code)]

use core::arch::asm;

use crate::cluster::source::Strip;
use crate::fixed::row;

const LANES: usize = Strip::POINTS;
/// The values that one turn of the loop takes.
const TURN: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(in crate::cluster::source) struct PairedStrip {
    first: usize,
    /// Σ a₀a₁ of each point, modulo 2³².
    own: [i32; LANES],
}

impl PairedStrip {
    /// No strip starts at an odd point.
    pub const NONE: Self = PairedStrip {
        first: 1,
        own: [0; LANES],
    };

    /// Gets ready for `strip` of `points`, if it is whole and its products fit 32 bits.
    pub fn prepare(&mut self, points: &[i8], dims: usize, strip: Strip) -> Option<()> {
        let members = row(points, strip.first / LANES, dims.checked_mul(LANES)?);
        self.first = Self::NONE.first;
        for (lane, own) in self.own.iter_mut().enumerate() {
            *own = four_sums(members, row(members, lane, dims), false)?.1;
        }
        strip.narrow.then(|| self.first = strip.first)
    }

    /// The products of `other` with the points of `strip`, if that is the one prepared for.
    #[inline(always)]
    pub fn products(&self, points: &[i8], other: &[i8], strip: Strip) -> Option<[i64; LANES]> {
        let dims = other.len();
        let members = points.get(self.first.wrapping_mul(dims)..);
        let members = members.filter(|_| strip.first == self.first)?;
        let ([a, b, c, e], _) = four_sums(members, other, false)?;
        let ([h, g, f, d], own) = four_sums(members, other, true)?;
        let mut products = [0; LANES];
        let sums = [a, b, c, d, e, f, g, h];
        for ((product, sum), member) in products.iter_mut().zip(&sums).zip(&self.own) {
            *product = sum.wrapping_sub(own).wrapping_sub(*member).into();
        }
        let rest = other.as_chunks::<TURN>().1;
        for (place, &value) in (dims - rest.len()..).zip(rest) {
            let column = members.iter().skip(place).step_by(dims.max(1));
            for (product, &member) in products.iter_mut().zip(column) {
                *product = (*product as i32)
                    .wrapping_add(i32::from(member) * i32::from(value))
                    .into();
            }
        }
        Some(products)
    }
}

/// Σ (a₀ + x₁)(a₁ + x₀) for points 0, 1, 2 and 4 of `members`, or `backwards` 7, 6, 5 and 3, and Σ x₀x₁, where x is
/// `other`. Those are the points that one load can reach. It covers whole turns, and needs at least one.
#[inline(never)]
fn four_sums(members: &[i8], other: &[i8], backwards: bool) -> Option<([i32; 4], i32)> {
    let dims = other.len();
    let turns = other.as_chunks::<TURN>().0.as_ptr_range();
    if dims < TURN || members.len() / LANES < dims {
        return None;
    }
    let (start, stride) = match backwards {
        true => ((LANES - 1) * dims, dims.wrapping_neg()),
        false => (0, dims),
    };
    let (mut sums, mut own) = ([0; 4], 0);
    // SAFETY: the target has these instructions. The loads, which may be unaligned, stay within the first
    // `dims` values of `other` and of eight members. No register is left for the end, so it waits on the stack.
    unsafe {
        asm!(
            "str {even}, [sp, #-8]!",
            "2:",
            ".rept 4",
            "ldr {odd}, [{other}], #4",
            "sxtb16 {even}, {odd}",
            "sxtb16 {odd}, {odd}, ror #8",
            "smlad {own}, {even}, {odd}, {own}",
            "ldr {word}, [{member}, {stride}]",
            "sxtab16 {half}, {odd}, {word}",
            "sxtab16 {word}, {even}, {word}, ror #8",
            "smlad {b}, {half}, {word}, {b}",
            "ldr {word}, [{member}, {stride}, lsl #1]",
            "sxtab16 {half}, {odd}, {word}",
            "sxtab16 {word}, {even}, {word}, ror #8",
            "smlad {c}, {half}, {word}, {c}",
            "ldr {word}, [{member}, {stride}, lsl #2]",
            "sxtab16 {half}, {odd}, {word}",
            "sxtab16 {word}, {even}, {word}, ror #8",
            "smlad {d}, {half}, {word}, {d}",
            "ldr {word}, [{member}], #4",
            "sxtab16 {half}, {odd}, {word}",
            "sxtab16 {word}, {even}, {word}, ror #8",
            "smlad {a}, {half}, {word}, {a}",
            ".endr",
            "ldr {word}, [sp]",
            "cmp {other}, {word}",
            "bne 2b",
            "add sp, #8",
            a = inout(reg) sums[0],
            b = inout(reg) sums[1],
            c = inout(reg) sums[2],
            d = inout(reg) sums[3],
            own = inout(reg) own,
            other = inout(reg) turns.start => _,
            member = inout(reg) members.as_ptr().wrapping_add(start) => _,
            stride = in(reg) stride,
            even = inout(reg) turns.end => _,
            odd = out(reg) _,
            word = out(reg) _,
            half = out(reg) _,
            options(pure, readonly),
        );
    }
    Some((sums, own))
}
