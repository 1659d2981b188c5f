//! Welch's power spectrum. A real frame is transformed as half as many complex numbers.

use sneq_formats::monitor::FRAME;

use super::channel::Channel;
use super::tables::{HANN, TURNS};

/// The bins below half the sample rate.
pub(super) const BINS: usize = FRAME / 2;

/// A real and an imaginary part. Each stage halves, so no magnitude grows, or passes 2³⁰.
type Complex = [i32; 2];

/// Each index of a frame's pairs, with its bits reversed.
static REVERSED: [u8; BINS] = {
    let (mut table, mut index) = ([0; BINS], 0);
    while index < BINS {
        table[index] = (index as u8).reverse_bits() >> (8 - BINS.ilog2());
        index += 1;
    }
    table
};

/// Adds 4 |DFT|² of each frame of `channel` to `power`, and returns the number of frames.
///
/// The frames overlap by about half, and reach both ends of the `rows` rows. One frame's powers
/// total at most 2⁴⁷, and there are under 2⁹ frames.
pub(super) fn add_power(channel: Channel, rows: usize, power: &mut [u64; BINS]) -> usize {
    let slack = rows.saturating_sub(FRAME);
    let hops = hops(slack);
    let mut pairs = [[0; 2]; BINS];
    for hop in 0..hops + 1 {
        let start = (slack * hop).checked_div(hops).unwrap_or(0);
        if rows < FRAME {
            load_short(channel, rows, &mut pairs);
        } else {
            load(channel, start, &mut pairs);
        }
        transform(&mut pairs);
        unpack(&pairs, power);
    }
    hops + 1
}

/// A last hop of up to 16 rows is shared among the others, which saves its frame.
fn hops(slack: usize) -> usize {
    (slack.saturating_sub(16).div_ceil(FRAME / 2)).max((slack > 0).into())
}

/// Tapers a frame from row `start`. It goes into `pairs` two by two, in Q13 and in the order that
/// [`transform`] needs.
#[inline(never)]
fn load(channel: Channel, start: usize, pairs: &mut [Complex; BINS]) {
    let Some(samples) = channel.pairs_from(start) else {
        return;
    };
    for (([x, y], &[for_x, for_y]), &index) in samples.zip(HANN.as_chunks().0).zip(&REVERSED) {
        pairs[usize::from(index) % BINS] = [
            x.wrapping_mul(for_x.into()) >> 2,
            y.wrapping_mul(for_y.into()) >> 2,
        ];
    }
}

/// [`load`] for a window of only `length` rows. The taper is squeezed, and zeros follow.
#[inline(never)]
fn load_short(channel: Channel, length: usize, pairs: &mut [Complex; BINS]) {
    // The place in the taper, in Q16.
    let step = (FRAME << 16).checked_div(length).unwrap_or(0);
    let (mut phase, mut samples) = (step / 2, channel.from(0));
    for &index in &REVERSED {
        let mut tapered = || {
            let weight = i32::from(HANN[(phase >> 16) % FRAME]);
            phase = phase.wrapping_add(step);
            samples.next().unwrap_or(0).wrapping_mul(weight) >> 2
        };
        pairs[usize::from(index) % BINS] = [tapered(), tapered()];
    }
}

/// Half of `value`, turned clockwise by the angle of a cosine and sine in Q31.
#[inline(always)]
fn half_turned([re, im]: Complex, [cos, sin]: [i32; 2]) -> Complex {
    let times = |x: i32, y: i32| i64::from(x).wrapping_mul(y.into());
    [
        (times(re, cos).wrapping_add(times(im, sin)) >> 32) as i32,
        (times(im, cos).wrapping_add(times(re, sin.wrapping_neg())) >> 32) as i32,
    ]
}

/// Half of `one` plus `half_other`, and minus it.
#[inline(always)]
fn butterfly(one: Complex, half_other: Complex) -> (Complex, Complex) {
    let ([re, im], [x, y]) = ([one[0] >> 1, one[1] >> 1], half_other);
    (
        [re.wrapping_add(x), im.wrapping_add(y)],
        [re.wrapping_sub(x), im.wrapping_sub(y)],
    )
}

/// The DFT over [`BINS`], in place, of values in bit-reversed order.
#[inline(never)]
fn transform(values: &mut [Complex; BINS]) {
    // The first two stages turn only by right angles.
    for [a, b, c, d] in values.as_chunks_mut().0 {
        let (sum, gap) = butterfly(*a, [b[0] >> 1, b[1] >> 1]);
        let (next_sum, next_gap) = butterfly(*c, [d[0] >> 1, d[1] >> 1]);
        (*a, *c) = butterfly(sum, [next_sum[0] >> 1, next_sum[1] >> 1]);
        (*b, *d) = butterfly(gap, [next_gap[1] >> 1, (next_gap[0] >> 1).wrapping_neg()]);
    }
    stage::<4>(values);
    stage::<8>(values);
    stage::<16>(values);
    stage::<32>(values);
}

/// Joins each two transforms of `LENGTH` into one.
#[inline(always)]
fn stage<const LENGTH: usize>(values: &mut [Complex; BINS]) {
    for [evens, odds] in values.as_chunks_mut::<LENGTH>().0.as_chunks_mut().0 {
        for place in 0..LENGTH {
            let odd = half_turned(odds[place], TURNS[place * (BINS / LENGTH)]);
            (evens[place], odds[place]) = butterfly(evens[place], odd);
        }
    }
}

/// Separates the transforms of the even and the odd samples, joins them into the frame's, and adds
/// its powers. Bins k and [`BINS`] − k come from the same two values.
#[inline(never)]
fn unpack(values: &[Complex; BINS], power: &mut [u64; BINS]) {
    // The values are 2⁷ times the DFT.
    let squared = |[re, im]: Complex| {
        let [re, im] = [i64::from(re >> 6), i64::from(im >> 6)];
        re.wrapping_mul(re).wrapping_add(im.wrapping_mul(im)) as u64
    };
    for bin in 1..BINS / 2 {
        let (low, high) = separate(values, bin, BINS - bin);
        power[bin] = power[bin].wrapping_add(squared(low));
        power[BINS - bin] = power[BINS - bin].wrapping_add(squared(high));
    }
    power[0] = power[0].wrapping_add(squared(separate(values, 0, 0).0));
    power[BINS / 2] = power[BINS / 2].wrapping_add(squared(separate(values, BINS / 2, BINS / 2).0));
}

/// Bin `bin` of the frame's transform, and the bin that mirrors it.
#[inline(always)]
fn separate(values: &[Complex; BINS], bin: usize, mirror: usize) -> (Complex, Complex) {
    let ([a, b], [c, d]) = (values[bin], values[mirror]);
    let even = [a.wrapping_add(c), b.wrapping_sub(d)];
    let odd = [b.wrapping_add(d), c.wrapping_sub(a)];
    butterfly(even, half_turned(odd, TURNS[bin]))
}
