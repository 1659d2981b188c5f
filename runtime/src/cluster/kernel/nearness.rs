//! Finding each point's nearest: how near two points are, and which pairs are worth a look.

use core::ops::Range;

use crate::cluster::arena::{cast, take, view};
use crate::cluster::fit::Fit;
use crate::cluster::source::{Source, Strip};
use crate::cluster::workspace::Layout;
use crate::fixed::{at, divide, from_logarithmic, logarithmic, row_mut};
use crate::wide::accelerated;

/// Firmware does not link the ways of skipping pairs and of sharing a graph among threads.
pub(super) const ON_HOST: bool = cfg!(target_pointer_width = "64");
/// With this many values or fewer, the nearest points are found by plain distance.
const FEW_DIMS: usize = 8;
/// The significant bits of a distance.
const MANTISSA: u32 = 11;
/// The distance of an empty place in a list: the code of 2³², which no pair reaches.
pub(super) const EMPTY: u16 = (33 - MANTISSA as u16) << MANTISSA;
/// The bits after the point of a relative distance.
const RATIO_BITS: u32 = 30;

/// Puts `point` in its place in a list, after any that are as near. `distances` are the list's.
pub(super) fn offer(list: &mut [u16], distances: &mut [u16], mut point: u16, mut distance: u16) {
    let mut is_placed = false;
    for (held, held_distance) in list.iter_mut().zip(distances) {
        is_placed |= distance < *held_distance;
        if is_placed {
            core::mem::swap(held, &mut point);
            core::mem::swap(held_distance, &mut distance);
        }
    }
}

/// What two points' squared distance is measured against: the sum of their `squared_lengths`.
///
/// Among many values, plain distance makes the points near the mean everyone's neighbours, and the
/// cosine cannot tell two rings about the mean apart. This ratio orders points of one length as
/// the cosine does, and close points as distance does.
pub(super) fn yardstick(layout: &Layout, squared_lengths: i64) -> i64 {
    if layout.dims <= FEW_DIMS {
        1 << RATIO_BITS
    } else {
        squared_lengths.max(1)
    }
}

/// An order-preserving code for `half_squared_distance` / `yardstick`. The first is below 2³².
pub(super) fn distance(half_squared_distance: i64, yardstick: i64) -> u16 {
    let ratio = divide(half_squared_distance << RATIO_BITS, yardstick);
    logarithmic::<MANTISSA>(ratio.clamp(0, u32::MAX as i64) as u32) as u16
}

/// Compares the points of `strip` before `end` with `other`, and updates both sides' lists.
fn compare(fit: &mut Fit, source: &mut dyn Source, strip: Strip, end: usize, other: usize) {
    let memory = &mut fit.memory;
    let (lists, places): (&mut [u16], _) = (cast(memory.kernel), fit.layout.list_places);
    let held: &mut [u16] = take(&mut &mut *memory.scratch, lists.len());
    let farthest = |held: &[u16], point: usize| at(held, point * places + places - 1);
    let skips_copies = fit.cursor.places.is_some();
    if skips_copies && farthest(held, other) == 0 {
        return;
    }
    let products = fit
        .centring
        .products(source, memory.per_point32, strip, other);
    let squared_length = |point| {
        let length = i32::from(at(memory.per_point16, point));
        i64::from(length.wrapping_mul(length))
    };
    let other_squared_length = squared_length(other);
    for (point, &product) in (strip.first..end).zip(&products) {
        let half_squared_distance = -i64::from(product);
        let yardstick = yardstick(&fit.layout, other_squared_length + squared_length(point));
        let limit = farthest(held, point).max(farthest(held, other));
        let limit = from_logarithmic::<MANTISSA>(limit.into()).wrapping_mul(yardstick);
        // Nearly every pair ends here, with no division.
        if half_squared_distance << RATIO_BITS >= limit || point <= other {
            continue;
        }
        if skips_copies && farthest(held, point) == 0 {
            continue;
        }
        let distance = distance(half_squared_distance, yardstick);
        for (owner, guest) in [(point, other), (other, point)] {
            let (list, held) = (row_mut(lists, owner, places), row_mut(held, owner, places));
            offer(list, held, guest as u16, distance);
        }
    }
}

/// One step of comparing the points of `strip` with every point up to its own last.
pub(super) fn compare_next(fit: &mut Fit, source: &mut dyn Source, strip: Strip) {
    let end = fit.layout.points.min(strip.first + Strip::POINTS);
    if ON_HOST && compare_candidates(fit, source, strip, end) {
        fit.cursor.outer += 1;
        return;
    }
    if fit.cursor.inner == 0 {
        source.prepare(strip);
    }
    let prepared = match ON_HOST {
        true => source.prepared(strip, fit.cursor.inner).len(),
        false => 0,
    };
    let mut others = fit.cursor.advance_at_least(prepared, end);
    loop {
        if prepared > 0 {
            others.start = first_near(fit, source, strip, others.clone());
        }
        let Some(other) = others.next() else { return };
        compare(fit, source, strip, end, other);
    }
}

/// Compares `strip` with its source's candidates alone, if it has any to give.
fn compare_candidates(fit: &mut Fit, source: &mut dyn Source, strip: Strip, end: usize) -> bool {
    // Once copies are set aside, a point's nearest lie farther than the source knows.
    if fit.layout.dims > FEW_DIMS || fit.cursor.places.is_some() {
        return false;
    }
    let mut done = 0;
    loop {
        match source
            .candidates(strip, fit.layout.list_places)
            .map(|all| all.get(done))
        {
            Some(Some(&other)) => compare(fit, source, strip, end, other as usize),
            none_left => return none_left.is_some(),
        }
        done += 1;
    }
}

/// The first of `others` for which [`compare`] might change a list, or that `source` has not prepared.
fn first_near(fit: &Fit, source: &dyn Source, strip: Strip, others: Range<usize>) -> usize {
    let (layout, memory) = (&fit.layout, &fit.memory);
    let held: &[u16] = view(memory.scratch);
    // The limit is a quarter of `compare`'s, rounded up, so that all three fit 32 bits.
    let describe = |point: usize| {
        let farthest = at(held, (point + 1) * layout.list_places - 1).min(EMPTY);
        let limit = (from_logarithmic::<MANTISSA>(farthest.into()) + 3) >> 2;
        let share = match layout.dims {
            ..=FEW_DIMS => 1 << (RATIO_BITS - 1),
            _ => i32::from(at(memory.per_point16, point)).pow(2),
        };
        [limit as i32, share, at(memory.per_point32, point)]
    };
    let members: [_; Strip::POINTS] = core::array::from_fn(|lane| describe(strip.first + lane));
    let [limits, shares, offsets] = [0, 1, 2].map(|field| members.map(|member| member[field]));
    let exponent = fit.centring.exponent;
    let (up, down) = (exponent.max(0) as u32, (-exponent).clamp(0, 31));
    let mut products = source
        .prepared(strip, others.start)
        .iter()
        .zip(others.clone());
    let count = products.len();
    let found = accelerated(
        #[inline(always)]
        || {
            products.position(
                #[inline(always)]
                |(products, other)| {
                    let [limit, share, offset] = describe(other);
                    let mut least = 0;
                    for lane in 0..Strip::POINTS {
                        let scaled = products[lane].unbounded_shl(up) >> down;
                        let half_square = offsets[lane].wrapping_add(offset).wrapping_sub(scaled);
                        let reach = i64::from(limits[lane].max(limit))
                            .wrapping_mul(shares[lane].wrapping_add(share).into());
                        least |= (i64::from(half_square) << (RATIO_BITS - 2)).wrapping_sub(reach);
                    }
                    least < 0
                },
            )
        },
    );
    others.start + found.unwrap_or(count)
}
