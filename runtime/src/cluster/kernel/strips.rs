//! One triangle of a kernel, stored as strips of eight columns.
//!
//! A packed strip has a row for every point up to its own last: eight codes, lowest bits first.
//! In a kernel that thins, a strip follows its length, a little-endian `u32`, and is indexed if that
//! is shorter than packed. An indexed strip is a list of tokens, each a gap above a code. The gap
//! counts the zeros before the entry, row by row; with code 0 it counts [`LONG_GAP`] times as many.
//!
//! Codes are shifted in and out by hand, once for every entry. With `bitvec`'s loads in `index` alone,
//! a binary kernel of 1,024 × 16 values takes 31% more instructions to build.
//!
//! Firmware with several codings shares all but their innermost loops. With one, or on a host, the shared functions
//! are inlined, and their `bits` are constants.

use core::marker::PhantomData;
use core::ops::Range;

use super::byte_tables::in_spare;
use super::coding::{Binary, Coding, Quantised, Sign, Sparse};
use super::operator::{Operator, Workers};
use super::product::{LONG_GAP, Sums, add_indexed, add_packed};
use crate::cluster::cursor::Cursor;
use crate::cluster::fit::Fit;
use crate::cluster::scale::Scale;
use crate::cluster::source::{Source, Strip};
use crate::cluster::storage::{HEADER, token_bytes};
use crate::cluster::workspace::Layout;
use crate::fixed::{at, bits, copy, put, root, row, row_mut, split};

const LANES: usize = Strip::POINTS;
/// One step multiplies whole strips until it has passed this many bytes.
const BYTES_A_STEP: usize = 8192;

pub(in crate::cluster) const SIGN: Strips<Sign> = Strips(PhantomData);
pub(in crate::cluster) const BINARY: Strips<Binary> = Strips(PhantomData);
pub(in crate::cluster) const QUANTISED_2: Strips<Quantised<2>> = Strips(PhantomData);
pub(in crate::cluster) const QUANTISED_3: Strips<Quantised<3>> = Strips(PhantomData);
pub(in crate::cluster) const QUANTISED_4: Strips<Quantised<4>> = Strips(PhantomData);
pub(in crate::cluster) const SPARSE: Strips<Sparse> = Strips(PhantomData);

pub(in crate::cluster) struct Strips<C>(PhantomData<C>);

/// [`Coding::encode`].
type Encode = fn(i32, usize, usize, &Scale) -> u8;
/// [`Strips::encode_row`].
type EncodeRow = fn(&[i32; LANES], Range<usize>, usize, &Scale) -> (u64, u32);
/// [`store`], which only a kernel that thins links.
type Store = fn(&[u8], usize, usize, &mut [u8]) -> usize;

fn rows(strip: usize, points: usize) -> usize {
    points.min((strip + 1) * LANES)
}

/// Passes each token of the indexed form of `packed`, whose codes have `bits` bits, to `emit`.
#[cfg_attr(target_pointer_width = "64", inline(always))]
fn index(packed: &[u8], first: usize, bits: usize, emit: &mut dyn FnMut(usize)) {
    let max_gap = (1 << (8 * token_bytes(bits) - bits)) - 1;
    let mut gap = 0;
    for other in 0..packed.len().checked_div(bits).unwrap_or(0) {
        let bytes = row(packed, other, bits).iter().rev();
        let mut word = bytes.fold(0, |word, &byte| word << 8 | u64::from(byte));
        if word == 0 {
            gap += LANES;
            continue;
        }
        for point in first..first + LANES {
            let code = word as usize & ((1 << bits) - 1);
            word >>= bits;
            if code == 0 || other > point {
                gap += 1;
                continue;
            }
            while gap > max_gap {
                let long = (gap / LONG_GAP).min(max_gap);
                emit(long << bits);
                gap -= long * LONG_GAP;
            }
            emit(gap << bits | code);
            gap = 0;
        }
    }
}

/// Appends the shorter form of `packed` to the kernel, as far as that has room, and returns its size.
#[cfg_attr(target_pointer_width = "64", inline(always))]
fn store(packed: &[u8], first: usize, bits: usize, room: &mut [u8]) -> usize {
    let (header, room) = split(room, HEADER);
    let mut length = 0;
    index(packed, first, bits, &mut |token| {
        for byte in token.to_le_bytes().into_iter().take(token_bytes(bits)) {
            put(room, length, byte);
            length += 1;
        }
    });
    if length >= packed.len() {
        length = packed.len();
        copy(room, packed);
    }
    copy(header, &(length as u32).to_le_bytes());
    HEADER + length
}

/// [`Operator::build`], for codes of `bits` bits.
#[cfg_attr(target_pointer_width = "64", inline(always))]
fn build(
    fit: &mut Fit,
    source: &mut dyn Source,
    bits: usize,
    encode_row: EncodeRow,
    store: Option<Store>,
) -> bool {
    let (points, memory) = (fit.layout.points, &mut fit.memory);
    let strip = fit.centring.strip(fit.cursor.outer);
    let rows = rows(fit.cursor.outer, points);
    if fit.cursor.inner == 0 {
        source.prepare(strip);
    }
    let room = split(memory.kernel, fit.kernel_bytes).1;
    let draft = match store {
        Some(_) => &mut *memory.scratch,
        None => &mut *room,
    };
    let packed = split(draft, rows * bits).0;
    for other in fit.cursor.advance(rows) {
        let products = fit
            .centring
            .products(source, memory.per_point32, strip, other);
        let (word, nonzero) = encode_row(&products, strip.first..rows, other, &fit.scale);
        fit.nonzero_pairs += u64::from(nonzero);
        copy(row_mut(packed, other, bits), &word.to_le_bytes());
    }
    if fit.cursor.inner != 0 {
        return false;
    }
    fit.kernel_bytes += match store {
        Some(store) => store(row(memory.scratch, 0, rows * bits), strip.first, bits, room),
        None => rows * bits,
    };
    rows == points
}

/// The codes of the `products` of `points` with `other`, and how many new pairs among them are not zero.
#[cfg_attr(any(arm_dsp, target_pointer_width = "64"), inline(always))]
fn encode_row(
    (bits, thins, encode): (usize, bool, Encode),
    products: &[i32; LANES],
    points: Range<usize>,
    other: usize,
    scale: &Scale,
) -> (u64, u32) {
    let (mut word, mut nonzero) = (0_u64, 0_u32);
    for (lane, point) in points.enumerate() {
        if point != other {
            let code = encode(at(products, lane), point, other, scale);
            word |= u64::from(code).wrapping_shl((lane * bits) as u32);
            nonzero += u32::from(other < point && (code != 0 || !thins));
        }
    }
    (word, nonzero)
}

impl<C: Coding> Strips<C> {
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    fn encode_row(
        products: &[i32; LANES],
        points: Range<usize>,
        other: usize,
        scale: &Scale,
    ) -> (u64, u32) {
        encode_row(
            (C::BITS, C::THINS, C::encode),
            products,
            points,
            other,
            scale,
        )
    }

    /// Adds the share of K · `x` of the strip that starts at point `first` to `sums`.
    fn add_strip(stored: &[u8], is_packed: bool, first: usize, x: &[i16], sums: Sums) {
        if is_packed || !C::THINS {
            add_packed::<C>(stored, first, x, sums);
        } else {
            add_indexed::<C>(stored, first, x, sums.0);
        }
    }

    #[inline(never)]
    fn add_strips(factors: Factors, stretch: Stretch, share: (usize, usize), sums: Sums) {
        let (bits, thins) = (C::BITS, C::THINS);
        add_strips(bits, thins, Self::add_strip, factors, stretch, share, sums);
    }
}

/// The stored kernel, and x.
type Factors<'a> = (&'a [u8], &'a [i16]);
/// Where to go on from, and the byte after which to pause.
type Stretch<'a> = (&'a mut Cursor, usize);

/// Moves `cursor` on by whole strips until it passes the byte `pause`, and adds their share of
/// K · `x` to `sums`: that of one strip in every `count`, after the first `skipped`.
fn add_strips(
    bits: usize,
    thins: bool,
    add_strip: fn(&[u8], bool, usize, &[i16], Sums),
    (kernel, x): Factors,
    (cursor, pause): Stretch,
    (mut skipped, count): (usize, usize),
    (sums, wide): Sums,
) {
    while cursor.outer * LANES < x.len() && cursor.byte < pause {
        let packed = rows(cursor.outer, x.len()) * bits;
        let mut length = packed;
        if thins {
            let header = kernel.get(cursor.byte..).and_then(<[u8]>::first_chunk);
            length = header.map_or(0, |&header| u32::from_le_bytes(header)) as usize;
            cursor.byte += HEADER;
        }
        if skipped == 0 {
            let stored = row(kernel.get(cursor.byte..).unwrap_or_default(), 0, length);
            add_strip(
                stored,
                length == packed,
                cursor.outer * LANES,
                x,
                (sums, wide),
            );
            skipped = count;
        }
        skipped = skipped.wrapping_sub(1);
        cursor.outer += 1;
        cursor.byte += length;
    }
}

/// [`Operator::multiply`].
fn multiply(
    fit: &mut Fit,
    workers: Option<&mut dyn Workers>,
    add_strips: fn(Factors, Stretch, (usize, usize), Sums),
) -> bool {
    let (kernel, spare) = split(fit.memory.kernel, fit.kernel_bytes);
    let factors = (&*kernel, &*fit.memory.per_point16);
    if let Some(workers) = workers
        && fit.cursor.outer == 0
    {
        workers.add_up(fit.memory.per_point32, &|index, count, sums| {
            let all = (&mut Cursor::default(), usize::MAX);
            add_strips(factors, all, (index, count), (sums, &mut []));
        });
        return true;
    }
    let pause = fit.cursor.byte + BYTES_A_STEP;
    let (stretch, sums) = ((&mut fit.cursor, pause), &mut *fit.memory.per_point32);
    add_strips(factors, stretch, (0, 1), (sums, in_spare(spare)));
    fit.cursor.outer * LANES >= fit.layout.points
}

impl<C: Coding> Operator for Strips<C> {
    fn build(&self, fit: &mut Fit, source: &mut dyn Source) -> bool {
        let store = C::THINS.then_some(store as Store);
        build(fit, source, C::BITS, Self::encode_row, store)
    }

    fn multiply(
        &self,
        fit: &mut Fit,
        _: &mut dyn Source,
        workers: Option<&mut dyn Workers>,
    ) -> bool {
        multiply(fit, workers, Self::add_strips)
    }

    fn input_bits(&self, layout: &Layout) -> i32 {
        31 - bits((layout.points as i32 * C::LARGEST).into())
    }

    fn unit(&self, fit: &Fit) -> i64 {
        i64::from(C::ONE) * root((fit.layout.dims as i64) << 32)
    }

    fn new_entry(&self, fit: &Fit, product: i32, other: usize) -> i64 {
        let code = C::encode(product, fit.layout.points, other, &fit.scale);
        i64::from(C::level(code)) << 16
    }
}
