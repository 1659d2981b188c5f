//! Tables for whole bytes of a strip's rows, which halve the look-ups of a product and take 2 KiB each.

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

/// Does what looking up `rows` in `tables` does, for a multiple of four `sums`. Returns false, with nothing done, if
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
    visit_fours(
        wide,
        rows.as_chunks().0.as_chunks().0,
        x.as_chunks().0,
        sums.as_chunks_mut().0,
    );
    (wide.iter().zip(halves)).for_each(|([_, scattered], halves)| collect(scattered, halves));
    true
}

#[inline(never)]
fn visit_fours<const BYTES: usize>(
    wide: &mut [ByteTable; BYTES],
    rows: &[[[u8; BYTES]; 4]],
    x: &[[i16; 4]],
    sums: &mut [[i32; 4]],
) {
    // Hidden from the optimiser, each array gets a register, and a look-up takes one instruction.
    let mut wide = core::hint::black_box(wide.each_mut().map(<[_; 2]>::each_mut));
    for ((rows, x), sums) in rows.iter().zip(x).zip(sums) {
        unrolled!(row in [0 1 2 3] {
            let (mut sum, x) = (sums[row], i32::from(x[row]));
            unrolled!(byte in [0 1] {
                if let Some([gathered, scattered]) = wide.get_mut(byte) {
                    let value = usize::from(rows[row][byte % BYTES]);
                    sum = sum.wrapping_add(gathered[value]);
                    scattered[value] = scattered[value].wrapping_add(x);
                }
            });
            sums[row] = sum;
        });
    }
}

/// Makes a byte's table from those of its halves.
#[inline(never)]
fn spread([low, high]: &[Table; 2], [gathered, scattered]: &mut ByteTable) {
    for (half, low) in low.as_chunks::<8>().0.iter().enumerate() {
        let mut lows = [0; 8];
        unrolled!(value in [0 1 2 3 4 5 6 7] { lows[value] = low[value][0] });
        for (row, &[high, _]) in gathered.as_chunks_mut::<16>().0.iter_mut().zip(high) {
            let row = &mut row[half % 2 * 8..];
            unrolled!(value in [0 1 2 3 4 5 6 7] { row[value] = lows[value].wrapping_add(high) });
        }
    }
    *scattered = [0; 256];
}

/// Adds what was `scattered` to a byte's table to those of its halves.
#[inline(never)]
fn collect(scattered: &[i32; 256], [low, high]: &mut [Table; 2]) {
    for (half, low) in low.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let mut lows = [0_i32; 8];
        for (row, [_, high]) in scattered.as_chunks::<16>().0.iter().zip(&mut *high) {
            let row = &row[half % 2 * 8..];
            unrolled!(value in [0 1 2 3 4 5 6 7] {
                lows[value] = lows[value].wrapping_add(row[value]);
                *high = high.wrapping_add(row[value]);
            });
        }
        unrolled!(value in [0 1 2 3 4 5 6 7] { low[value][1] = low[value][1].wrapping_add(lows[value]) });
    }
}
