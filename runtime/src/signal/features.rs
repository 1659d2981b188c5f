//! The features of one window. Their scales set how much each counts in a distance.

use sneq_formats::monitor::Framing;

use super::channel::Channel;
use super::spectrum::{BINS, add_power};
use crate::fixed::{divide, log2, mul_div, root, row_mut};

/// Added to a bin's power: four times that of rounding to whole samples, so that a channel that
/// is nearly still does not flicker.
const FLOOR: i64 = 64;
/// Subtracted from 4 log₂ of a band's power, which is from 24 to 184.
const BAND_ZERO: i32 = 68;

/// Writes the features of `window`, whose samples are interleaved, to `out`.
///
/// `None` unless they have the lengths that `framing` gives.
pub fn features(framing: Framing, window: &[i16], out: &mut [i8]) -> Option<()> {
    let (channels, rows) = (framing.channels(), framing.window());
    if window.len() != channels * rows || out.len() != framing.features() {
        return None;
    }
    if framing.is_points() {
        for (feature, &sample) in out.iter_mut().zip(window) {
            *feature = narrow(sample.into());
        }
        return Some(());
    }
    let mut before = Channel::new(window, channels - 1, channels, rows);
    let last = (before, Spread::of(before, rows));
    let mut spread_before = last.1;
    for index in 0..channels {
        let (channel, spread) = if index + 1 == channels {
            last
        } else {
            let channel = Channel::new(window, index, channels, rows);
            (channel, Spread::of(channel, rows))
        };
        let out = row_mut(out, index, framing.features_per_channel());
        let (bands, rest) = out.split_at_mut_checked(framing.band_edges().len() - 1)?;
        band_powers(channel, rows, framing.band_edges(), bands);
        if let [level, spikiness, coupling @ ..] = rest {
            *level = spread.level(channel.sum, rows as i64);
            *spikiness = spread.spikiness(rows as i64);
            if let [coupling] = coupling {
                let lengths = spread.length * spread_before.length;
                *coupling = narrow(divide(16 * channel.product(before), lengths) as i32);
            }
        }
        (before, spread_before) = (channel, spread);
    }
    Some(())
}

#[inline(never)]
fn band_powers(channel: Channel, rows: usize, edges: &[u8], bands: &mut [i8]) {
    let mut power = [0; BINS];
    let frames = add_power(channel, rows, &mut power);
    for (band, &[from, to]) in bands.iter_mut().zip(edges.array_windows()) {
        let bins = power.get(from.into()..to.into()).unwrap_or_default();
        let (total, terms) = (
            bins.iter().sum::<u64>() as i64,
            (frames * bins.len()) as i64,
        );
        *band = narrow(whole(4 * (log2(total + FLOOR * terms) - log2(terms))) - BAND_ZERO);
    }
}

/// The sums of a channel's deviations from its mean.
#[derive(Clone, Copy)]
struct Spread {
    /// Below 2³¹.
    absolute: i64,
    /// Below 2⁴⁷.
    squared: i64,
    /// The Euclidean length of the deviations, as if none were below 1.
    length: i64,
}

impl Spread {
    #[inline(never)]
    fn of(channel: Channel, rows: usize) -> Self {
        let (mut absolute, mut squared) = (0_u32, 0_u64);
        for size in channel.from(0).map(i32::unsigned_abs) {
            absolute = absolute.wrapping_add(size);
            squared = squared.wrapping_add(size.wrapping_mul(size).into());
        }
        Self {
            absolute: absolute.into(),
            squared: squared as i64,
            length: root(squared as i64 + rows as i64),
        }
    }

    /// With m the size of the mean and v the mean deviation plus 1: the share m / (m + v), which
    /// tells small offsets apart, and log₂ ((m + v) / v), which tells large ones apart.
    fn level(self, sum: i32, rows: i64) -> i8 {
        let (mean, variation) = (i64::from(sum).abs(), self.absolute + rows);
        let share = mul_div(mean, 64 << 8, mean + variation) as i32;
        narrow(whole(share + 8 * (log2(mean + variation) - log2(variation))) - 64)
    }

    /// 32 log₂ of the root mean square deviation over the mean deviation: 5 for a tone, 10 for noise.
    fn spikiness(self, rows: i64) -> i8 {
        let floor = rows * rows / 4;
        let ratio = log2(self.squared * rows + floor) - log2(self.absolute.pow(2) + floor);
        narrow(whole(16 * ratio))
    }
}

/// The nearest whole number to one in Q8.
fn whole(value: i32) -> i32 {
    (value + 128) >> 8
}

fn narrow(value: i32) -> i8 {
    value.clamp(i8::MIN as i32, i8::MAX as i32) as i8
}
