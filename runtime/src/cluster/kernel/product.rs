//! One strip's share of the product K · x.
//!
//! Each stored entry serves twice: a row gathers from the strip's eight values of x, and scatters
//! its own value to the strip's eight sums. The strip's own rows hold both halves of their block,
//! so they only gather. `Operator::input_bits` bounds the totals; sums on the way may wrap.

use super::byte_tables::{self, ByteTable, Table, USES_SPARE};
use super::coding::Coding;
use crate::cluster::source::Strip;
use crate::fixed::{at, split, unrolled};

const LANES: usize = Strip::POINTS;
/// In an indexed strip, a token with code 0 skips this many zeros for each one in its gap.
pub(super) const LONG_GAP: usize = 64;

/// The sums so far, and any room for tables.
pub(super) type Sums<'a> = (&'a mut [i32], &'a mut [ByteTable]);
/// For each lane of a field, its level at each of the field's values.
type FieldLevels = [[i8; 16]];
/// [`visit_rows`].
type VisitRows = fn(&mut [Table], &[u8], &[i16], &mut [i32]);
/// [`byte_tables::visit_rows`].
type VisitBytes = fn((&mut [Table], &mut [ByteTable]), &[u8], &[i16], &mut [i32]) -> bool;

/// For a strip in packed form. With `wide` tables it may be quicker.
pub(super) fn add_packed<C: Coding>(rows: &[u8], first: usize, x: &[i16], (sums, wide): Sums) {
    let levels = const { &field_levels::<C>() }.get(..(4 / C::BITS).max(1));
    let coding = (C::BITS, levels.unwrap_or_default());
    let by_bytes = match C::BITS {
        1 if USES_SPARE => Some((byte_tables::visit_rows::<1> as VisitBytes, wide)),
        2 if USES_SPARE => Some((byte_tables::visit_rows::<2> as VisitBytes, wide)),
        _ => None,
    };
    let add = |tables: &mut [Table], visit: VisitRows| {
        add_by_tables(coding, (tables, visit), by_bytes, rows, first, x, sums);
    };
    match C::BITS {
        1 => add(&mut [[[0; 2]; 16]; 2], visit_rows::<1, 2>),
        2 => add(&mut [[[0; 2]; 16]; 4], visit_rows::<2, 4>),
        3 => add(&mut [[[0; 2]; 16]; 8], visit_rows::<3, 8>),
        4 => add(&mut [[[0; 2]; 16]; 8], visit_rows::<4, 8>),
        _ => add_by_multiplying(rows, first, x, sums),
    }
}

const fn field_levels<C: Coding>() -> [[i8; 16]; 4] {
    let (mut levels, mut place) = ([[0; 16]; 4], 0);
    while place < 64 {
        let (lane, value) = (place / 16, place % 16);
        let code = value >> (lane * C::BITS) & ((1 << C::BITS) - 1);
        if code < C::LEVELS.len() {
            levels[lane][value] = C::LEVELS[code];
        }
        place += 1;
    }
    levels
}

/// Splits each row into a field of at most four bits for each of the cleared `tables`, and looks those up.
#[cfg_attr(target_pointer_width = "64", inline(always))]
fn add_by_tables(
    (bits, levels): (usize, &FieldLevels),
    (tables, visit_rows): (&mut [Table], VisitRows),
    by_bytes: Option<(VisitBytes, &mut [ByteTable])>,
    rows: &[u8],
    first: usize,
    x: &[i16],
    sums: &mut [i32],
) {
    let own_x = x.get(first..).unwrap_or_default();
    let mut lanes = own_x.iter();
    for table in &mut *tables {
        for (levels, &x) in levels.iter().zip(&mut lanes) {
            add_lane(table, levels, x.into());
        }
    }
    let (earlier, own) = split(sums, first);
    let by_bytes = by_bytes.filter(|_| USES_SPARE);
    // The earlier rows are whole strips' worth, so either all of them are visited or none.
    if by_bytes.is_none_or(|(visit, wide)| !visit((tables, wide), rows, x, earlier)) {
        visit_rows(tables, rows, x, earlier);
    }
    let mut lanes = own.iter_mut();
    for table in &*tables {
        for (levels, sum) in levels.iter().zip(&mut lanes) {
            *sum = sum.wrapping_add(scattered_to_lane(table, levels));
        }
    }
    let own_rows = rows.get(first * bits..).unwrap_or_default();
    visit_rows(tables, own_rows, own_x, own);
    // The diagonal is stored as code 0, whatever its level, and counts as zero.
    let diagonal = levels.first().map_or(0, |levels| i32::from(levels[0]));
    for (sum, &x) in own.iter_mut().zip(own_x).take(LANES) {
        *sum = sum.wrapping_sub(diagonal * i32::from(x));
    }
}

/// Unpacks by hand: one look-up serves up to four entries, and this runs for every row of every product.
#[inline(never)]
fn visit_rows<const BYTES: usize, const FIELDS: usize>(
    tables: &mut [Table],
    rows: &[u8],
    x: &[i16],
    sums: &mut [i32],
) {
    let Some(tables) = tables.first_chunk_mut::<FIELDS>() else {
        return;
    };
    let rows = rows.as_chunks::<BYTES>().0;
    let width = 8 * BYTES / FIELDS;
    for ((row, &x), sum) in rows.iter().zip(x).zip(sums) {
        let mut total = *sum;
        let mut word = 0;
        unrolled!(byte in [0 1 2 3] { word |= u32::from(at(row, byte)) << (8 * byte) });
        let mut visit = |field: usize, table: &mut Table| {
            let value = word.wrapping_shr((field * width) as u32) & ((1 << width) - 1);
            let [gathered, scattered] = &mut table[value as usize & 15];
            total = total.wrapping_add(*gathered);
            *scattered = scattered.wrapping_add(x.into());
        };
        // Eight fields are left to the optimiser, which writes them out only where there is flash for it.
        if FIELDS == 8 {
            (tables.iter_mut().enumerate()).for_each(|(field, table)| visit(field, table));
        } else {
            unrolled!(field in [0 1 2 3] {
                if let Some(table) = tables.get_mut(field) {
                    visit(field, table);
                }
            });
        }
        *sum = total;
    }
}

/// Adds a lane whose value is `x` to what `table` gathers.
#[inline(always)]
fn add_lane(table: &mut Table, levels: &[i8; 16], x: i32) {
    for (entries, levels) in
        (table.as_chunks_mut::<4>().0.iter_mut()).zip(levels.as_chunks::<4>().0)
    {
        unrolled!(value in [0 1 2 3] { entries[value][0] += i32::from(levels[value]) * x });
    }
}

#[inline(always)]
fn scattered_to_lane(table: &Table, levels: &[i8; 16]) -> i32 {
    let mut total = 0_i32;
    for (entries, levels) in table
        .as_chunks::<4>()
        .0
        .iter()
        .zip(levels.as_chunks::<4>().0)
    {
        unrolled!(value in [0 1 2 3] {
            total = total.wrapping_add(entries[value][1].wrapping_mul(levels[value].into()));
        });
    }
    total
}

/// For rows of eight `i8` levels.
fn add_by_multiplying(rows: &[u8], first: usize, x: &[i16], sums: &mut [i32]) {
    let own_x: [i16; LANES] = core::array::from_fn(|lane| at(x, first + lane));
    let mut scattered = [0_i32; LANES];
    let rows = rows.as_chunks::<LANES>().0.iter().zip(x).zip(&mut *sums);
    for (index, ((row, &x), sum)) in rows.enumerate() {
        let x = if index < first { x.into() } else { 0 };
        for ((&level, &own_x), scattered) in row.iter().zip(&own_x).zip(&mut scattered) {
            let level = i32::from(level as i8);
            *sum = sum.wrapping_add(level.wrapping_mul(own_x.into()));
            *scattered = scattered.wrapping_add(level.wrapping_mul(x));
        }
    }
    for (sum, scattered) in split(sums, first).1.iter_mut().zip(scattered) {
        *sum = sum.wrapping_add(scattered);
    }
}

/// For a strip in indexed form, which has each pair once. A token is two bytes if a code is one.
#[inline(never)]
pub(super) fn add_indexed<C: Coding>(mut tokens: &[u8], first: usize, x: &[i16], sums: &mut [i32]) {
    let mut own: [[i32; 2]; LANES] = core::array::from_fn(|lane| [at(x, first + lane).into(), 0]);
    let Some(x) = x.get(..sums.len()) else { return };
    let mut next = 0_usize;
    loop {
        let (code, gap);
        (code, gap, tokens) = match *tokens {
            [code, gap, ref rest @ ..] if C::BITS == 8 => (code, gap, rest),
            [token, ref rest @ ..] if C::BITS < 8 => {
                let gap = token.wrapping_shr(C::BITS as u32);
                (token ^ gap.wrapping_shl(C::BITS as u32), gap, rest)
            }
            _ => break,
        };
        if code == 0 {
            next = next.wrapping_add(usize::from(gap) * LONG_GAP);
            continue;
        }
        let place = next.wrapping_add(gap.into());
        next = place.wrapping_add(1);
        if let (Some(&x), Some(sum)) = (x.get(place / LANES), sums.get_mut(place / LANES)) {
            let ([own_x, scattered], level) = (&mut own[place % LANES], C::level(code));
            *sum = sum.wrapping_add(level.wrapping_mul(*own_x));
            *scattered = scattered.wrapping_add(level.wrapping_mul(x.into()));
        }
    }
    for (sum, [_, scattered]) in split(sums, first).1.iter_mut().zip(&own) {
        *sum = sum.wrapping_add(*scattered);
    }
}
