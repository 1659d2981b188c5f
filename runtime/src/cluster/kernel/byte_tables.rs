//! Tables for whole bytes of a strip's rows, which halve the look-ups of a product and take 2 KiB each.
#![cfg_attr(arm_dsp, allow(unsafe_code))]

use crate::cluster::arena::{ALIGNMENT, aligned, cast};
use crate::fixed::unrolled;

/// The smallest cores have neither the RAM for these tables nor the flash.
pub(in crate::cluster) const USES_SPARE: bool = cfg!(any(arm_dsp, target_pointer_width = "64"));
/// Room for the tables of a row of two bytes, at any alignment.
pub(in crate::cluster) const SPARE_BYTES: usize = 2 * size_of::<ByteTable>() + ALIGNMENT;
/// Fewer rows do not repay making the tables.
const LEAST_ROWS: usize = 160;

/// For each value of four bits of a row: what it gathers, and the sum of x over the rows that have it.
pub(super) type Table = [[i32; 2]; 16];
/// What each value of a byte gathers, and then the sums.
pub(super) type ByteTable = [[i32; 256]; 2];

/// As many tables as `spare` holds.
pub(super) fn in_spare(spare: &mut [u8]) -> &mut [ByteTable] {
    let spare = if USES_SPARE { aligned(spare) } else { &mut [] };
    let words = cast::<_, i32>(spare.as_chunks_mut::<4>().0.as_flattened_mut());
    words.as_chunks_mut().0.as_chunks_mut().0
}

/// Does what looking up `rows` in `tables` does, for a multiple of eight `sums`. Returns false, with nothing done, if
/// those are too few, or the `wide` tables are.
#[inline(never)]
pub(super) fn visit_rows<const BYTES: usize>(
    (tables, wide): (&mut [Table], &mut [ByteTable]),
    rows: &[u8],
    x: &[i16],
    sums: &mut [i32],
) -> bool {
    let Some(wide) = wide
        .first_chunk_mut::<BYTES>()
        .filter(|_| sums.len() >= LEAST_ROWS)
    else {
        return false;
    };
    let halves = tables.as_chunks_mut().0;
    (wide.iter_mut().zip(&*halves)).for_each(|(wide, halves)| spread(halves, wide));
    visit_bytes(wide, rows.as_chunks().0, x, sums);
    (wide.iter().zip(halves)).for_each(|([_, scattered], halves)| collect(scattered, halves));
    true
}

#[cfg(not(arm_dsp))]
fn visit_bytes<const BYTES: usize>(
    wide: &mut [ByteTable; BYTES],
    rows: &[[u8; BYTES]],
    x: &[i16],
    sums: &mut [i32],
) {
    for ((row, &x), sum) in rows.iter().zip(x).zip(sums) {
        for ([gathered, scattered], &byte) in wide.iter_mut().zip(row) {
            let byte = usize::from(byte);
            *sum = sum.wrapping_add(gathered[byte]);
            scattered[byte] = scattered[byte].wrapping_add(x.into());
        }
    }
}

/// The same, two rows at a time, for one or two bytes. The compiler's loop takes half as long again.
#[cfg(arm_dsp)]
#[inline(never)]
fn visit_bytes<const BYTES: usize>(
    wide: &mut [ByteTable; BYTES],
    rows: &[[u8; BYTES]],
    x: &[i16],
    sums: &mut [i32],
) {
    #[rustfmt::skip]
    macro_rules! look_up {
        ($sum:literal, $rotation:literal, $gathered:literal, $scattered:literal) => { concat!(
            "ldrb {byte}, [{rows}], #1\n",
            "ldr {entry}, [", $gathered, ", {byte}, lsl #2]\n",
            "add ", $sum, ", {entry}\n",
            "ldr {entry}, [", $scattered, ", {byte}, lsl #2]\n",
            "sxtah {entry}, {entry}, {pair}, ror #", $rotation, "\n",
            "str {entry}, [", $scattered, ", {byte}, lsl #2]",
        ) };
    }
    let count = sums.len().min(rows.len()).min(x.len()) / 8 * 8;
    if count == 0 {
        return;
    }
    let (halves, sums) = (wide.as_mut_ptr().cast::<[i32; 256]>(), sums.as_mut_ptr());
    // SAFETY: the target has these instructions. They reach `count` items of each slice, and `BYTES` tables by a
    // byte. No register is left for the end, so it waits on the stack.
    unsafe {
        core::arch::asm!(
            "str {entry}, [sp, #-8]!",
            "2:",
            ".rept 4",
            "ldrd {one}, {two}, [{sums}]",
            "ldr {pair}, [{x}], #4",
            look_up!("{one}", "0", "{low_gathered}", "{low_scattered}"),
            ".if {BYTES} == 2",
            look_up!("{one}", "0", "{high_gathered}", "{high_scattered}"),
            ".endif",
            look_up!("{two}", "16", "{low_gathered}", "{low_scattered}"),
            ".if {BYTES} == 2",
            look_up!("{two}", "16", "{high_gathered}", "{high_scattered}"),
            ".endif",
            "strd {one}, {two}, [{sums}], #8",
            ".endr",
            "ldr {entry}, [sp]",
            "cmp {sums}, {entry}",
            "bne 2b",
            "add sp, #8",
            BYTES = const BYTES,
            low_gathered = in(reg) halves,
            low_scattered = in(reg) halves.wrapping_add(1),
            high_gathered = in(reg) halves.wrapping_add(2),
            high_scattered = in(reg) halves.wrapping_add(3),
            rows = inout(reg) rows.as_ptr() => _,
            x = inout(reg) x.as_ptr() => _,
            sums = inout(reg) sums => _,
            entry = inout(reg) sums.wrapping_add(count) => _,
            one = out(reg) _,
            two = out(reg) _,
            pair = out(reg) _,
            byte = out(reg) _,
        );
    }
}

/// Makes a byte's table from those of its halves. Four of the low half's values at a time stay in registers.
#[inline(never)]
fn spread([low, high]: &[Table; 2], [gathered, scattered]: &mut ByteTable) {
    for (quarter, low) in low.as_chunks::<4>().0.iter().enumerate() {
        let lows = [low[0][0], low[1][0], low[2][0], low[3][0]];
        for (row, &[high, _]) in high.iter().enumerate() {
            let start = row % 16 * 16 + quarter % 4 * 4;
            unrolled!(value in [0 1 2 3] {
                gathered[start + value] = lows[value].wrapping_add(high);
                scattered[start + value] = 0;
            });
        }
    }
}

/// Adds what was `scattered` to a byte's table to those of its halves.
#[inline(never)]
fn collect(scattered: &[i32; 256], [low, high]: &mut [Table; 2]) {
    for (quarter, low) in low.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let mut lows = [0_i32; 4];
        for (row, [_, high]) in scattered.as_chunks::<16>().0.iter().zip(&mut *high) {
            let (four, mut sum) = (row.as_chunks::<4>().0[quarter % 4], *high);
            unrolled!(value in [0 1 2 3] {
                lows[value] = lows[value].wrapping_add(four[value]);
                sum = sum.wrapping_add(four[value]);
            });
            *high = sum;
        }
        unrolled!(value in [0 1 2 3] { low[value][1] = low[value][1].wrapping_add(lows[value]) });
    }
}
