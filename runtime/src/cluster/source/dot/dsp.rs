//! Products of int8 points by the Cortex-M4's and M7's dual multiply-add, which the compiler never emits.
#![allow(unsafe_code)]

use core::arch::asm;

use super::{BLOCK, Multiply};

impl Multiply for i8 {
    fn signed_bytes(values: &[i8]) -> Option<&[i8]> {
        Some(values)
    }

    #[inline(never)]
    fn two_products(one: &[i8], two: &[i8], other: &[i8]) -> [i32; 2] {
        let [one, two, other] = [one, two, other].map(|point| point.as_chunks::<BLOCK>().0);
        let mut sums = [0; 2];
        for ((&x, &a), &b) in other.iter().zip(one).zip(two) {
            let [x, a, b]: [[u32; 2]; 3] = bytemuck::cast([x, a, b]);
            sums = add_four(sums, x[0], a[0], b[0]);
            sums = add_four(sums, x[1], a[1], b[1]);
        }
        sums
    }
}

/// Adds x·a and x·b to `sums`, where each word holds four values.
#[inline(always)]
fn add_four([mut one, mut two]: [i32; 2], x: u32, a: u32, b: u32) -> [i32; 2] {
    // SAFETY: the target has these instructions, and they touch only the named registers and the flags.
    unsafe {
        asm!(
            "sxtb16 {odd}, {x}, ror #8",
            "sxtb16 {x}, {x}",
            "sxtb16 {even}, {a}",
            "sxtb16 {a}, {a}, ror #8",
            "smlad {one}, {even}, {x}, {one}",
            "smlad {one}, {a}, {odd}, {one}",
            "sxtb16 {even}, {b}",
            "sxtb16 {b}, {b}, ror #8",
            "smlad {two}, {even}, {x}, {two}",
            "smlad {two}, {b}, {odd}, {two}",
            one = inout(reg) one,
            two = inout(reg) two,
            x = inout(reg) x => _,
            a = inout(reg) a => _,
            b = inout(reg) b => _,
            odd = out(reg) _,
            even = out(reg) _,
            options(pure, nomem, nostack),
        );
    }
    [one, two]
}
