//! A query's products with many rows of bytes: most of a query's fixed cost.
#![cfg_attr(arm_dsp, allow(unsafe_code))]

use crate::fixed::at;

/// The values that are multiplied together. A small core keeps them in its registers.
const RUN: usize = if cfg!(target_os = "none") { 8 } else { 16 };

/// Sets `products` to those of `values` with each of `rows`, modulo 2³². Returns false, with `products` spoilt, unless
/// there are at least eight values and all fit 16 bits.
#[inline(always)]
pub(super) fn multiply(values: &[i32], rows: &[i8], products: &mut [i32]) -> bool {
    match values.len() {
        ..RUN if RUN > 8 => in_runs::<8>(values, rows, products),
        _ => in_runs::<RUN>(values, rows, products),
    }
}

#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
fn in_runs<const N: usize>(values: &[i32], rows: &[i8], products: &mut [i32]) -> bool {
    let Some(last) = values.len().checked_sub(N) else {
        return false;
    };
    products.fill(0);
    let mut done = 0;
    while done < values.len() {
        // The last run overlaps the one before, and has zeros there.
        let (start, mut run) = (done.min(last), [0; N]);
        for (place, narrow) in (start..).zip(&mut run).filter(|(place, _)| *place >= done) {
            let Ok(value) = i16::try_from(at(values, place)) else {
                return false;
            };
            *narrow = value;
        }
        add_run(
            &run,
            rows.get(start..).unwrap_or_default(),
            values.len(),
            products,
        );
        done += N;
    }
    true
}

/// Adds the product of `run` with the first values of each row.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
fn add_run<const N: usize>(run: &[i16; N], rows: &[i8], width: usize, sums: &mut [i32]) {
    let (run, mut start) = (*run, 0);
    let Some(last) = rows.len().checked_sub(N) else {
        return;
    };
    for sum in sums {
        let row = rows.get(start..).filter(|_| start <= last);
        let Some(row) = row.and_then(<[i8]>::first_chunk) else {
            return;
        };
        *sum = add_product(*sum, &run, row);
        start = start.wrapping_add(width);
    }
}

#[cfg(not(arm_dsp))]
#[inline(always)]
fn add_product<const N: usize>(mut sum: i32, run: &[i16; N], row: &[i8; N]) -> i32 {
    let product = |at: usize| i32::from(run[at % N]).wrapping_mul(row[at % N].into());
    if cfg!(target_os = "none") {
        crate::fixed::unrolled!(at in [0 1 2 3 4 5 6 7] { sum = sum.wrapping_add(product(at)) });
        sum
    } else {
        (0..N).map(product).fold(sum, i32::wrapping_add)
    }
}

/// By the dual multiply-add, which the compiler never emits.
#[cfg(arm_dsp)]
#[inline(always)]
fn add_product<const N: usize>(mut sum: i32, run: &[i16; N], row: &[i8; N]) -> i32 {
    let pair =
        |at: usize| u32::from(run[at % N] as u16) | u32::from(run[(at + 2) % N] as u16) << 16;
    crate::fixed::unrolled!(at in [0 4] {
        let word = row[at..].first_chunk::<4>().map_or(0, |&four| bytemuck::cast::<_, u32>(four));
        // SAFETY: the target has these instructions, and they touch only the named registers and the flags.
        unsafe {
            core::arch::asm!(
                "sxtb16 {half}, {word}",
                "sxtb16 {word}, {word}, ror #8",
                "smlad {sum}, {half}, {even}, {sum}",
                "smlad {sum}, {word}, {odd}, {sum}",
                sum = inout(reg) sum,
                word = inout(reg) word => _,
                even = in(reg) pair(at),
                odd = in(reg) pair(at + 1),
                half = out(reg) _,
                options(pure, nomem, nostack),
            );
        }
    });
    sum
}
