//! From a recording's values to the samples that the runtime takes.

use sneq_formats::monitor::{Description, Framing};
use sneq_input::Recording;

use crate::cluster::ranges;

/// The largest scaled sample of a signal. It leaves room for a fault that is four times as loud.
const SIGNAL_PEAK: f64 = 8191.0;
/// The same for a point's value, whose room is 8 bits.
const POINT_PEAK: f64 = 64.0;
/// A signal keeps its offset up to this many times its swing, so that its level means what it does on the sensor.
const MOST_OFFSET: f64 = 15.0;

/// A channel's offset and gain, as a file holds them.
pub(super) type Pair = [[u8; 4]; 2];

/// The size beyond which a sample is clipped.
pub(super) fn limit(framing: Framing) -> f64 {
    if framing.is_points() { 127.0 } else { 32_767.0 }
}

/// Nothing, for values that are samples already.
pub(super) fn fit(recordings: &[Recording], framing: Framing, standardise: bool) -> Vec<Pair> {
    let rows = || rows(recordings);
    let is_sample = |value: f64| {
        value.fract() == 0.0 && (-limit(framing) - 1.0..=limit(framing)).contains(&value)
    };
    if !standardise && rows().flatten().all(is_sample) {
        return Vec::new();
    }
    let ranges = ranges(rows(), framing.channels());
    let offset = |&[least, most]: &[f64; 2]| {
        let (middle, kept) = ((least + most) / 2.0, MOST_OFFSET * (most - least) / 2.0);
        let kept = if framing.is_points() { 0.0 } else { kept };
        f64::from((middle - middle.clamp(-kept, kept)) as f32)
    };
    let offsets: Vec<f64> = ranges.iter().map(offset).collect();
    // A constant channel has no units of its own, and any change in it should show.
    let peak = |(&[least, most], &offset): (&[f64; 2], &f64)| match least < most {
        true => (most - offset).max(offset - least),
        false => 1e-3 * least.abs().max(1e-3),
    };
    let peaks: Vec<f64> = ranges.iter().zip(&offsets).map(peak).collect();
    let units: Vec<f64> = match (framing.is_points(), standardise) {
        (true, false) => vec![1.0; peaks.len()],
        (true, true) => (deviations(rows, peaks.len())
            .into_iter()
            .zip(&peaks)
            .zip(&ranges))
        .map(|((deviation, &peak), [least, most])| if least < most { deviation } else { peak })
        .collect(),
        (false, _) => peaks.clone(),
    };
    let varying = (peaks.iter().zip(&units).zip(&ranges)).filter(|(_, [least, most])| least < most);
    let widest = varying
        .map(|((peak, unit), _)| peak / unit)
        .reduce(f64::max);
    let target = if framing.is_points() {
        POINT_PEAK
    } else {
        SIGNAL_PEAK
    };
    let pair = |(offset, unit): (&f64, &f64)| {
        let gain = target / widest.unwrap_or(peaks[0] / units[0]) / unit;
        [
            *offset as f32,
            (gain as f32).clamp(f32::MIN_POSITIVE, f32::MAX),
        ]
        .map(f32::to_le_bytes)
    };
    offsets.iter().zip(&units).map(pair).collect()
}

/// A column of points whose samples span under a sixteenth of another's, though not for being standardised.
pub(super) fn drowned(recordings: &[Recording], description: &Description<'_>) -> Option<usize> {
    let Description { framing, scale, .. } = *description;
    if !framing.is_points() || scale.iter().any(|[_, gain]| *gain != scale[0][1]) {
        return None;
    }
    let spans = ranges(rows(recordings), framing.channels());
    let mut spans = spans.iter().map(|[least, most]| most - least);
    let widest = spans.clone().fold(0.0, f64::max);
    spans.position(|span| 16.0 * span < widest)
}

fn rows(recordings: &[Recording]) -> impl Iterator<Item = impl Iterator<Item = f64>> {
    let rows = recordings
        .iter()
        .flat_map(|each| each.values.chunks_exact(each.channels));
    rows.map(|row| row.iter().copied())
}

fn deviations<R: Iterator<Item: Iterator<Item = f64>>>(
    rows: impl Fn() -> R,
    channels: usize,
) -> Vec<f64> {
    let mean = |term: &dyn Fn(usize, f64) -> f64| {
        let (mut sums, mut count) = (vec![0.0; channels], 0.0);
        for row in rows() {
            count += 1.0;
            row.enumerate()
                .for_each(|(channel, value)| sums[channel] += term(channel, value));
        }
        sums.into_iter().map(move |sum| sum / count)
    };
    let means: Vec<f64> = mean(&|_, value| value).collect();
    mean(&|channel, value| (value - means[channel]).powi(2))
        .map(f64::sqrt)
        .collect()
}

/// `value` of `channel` in samples, not yet rounded or clipped.
pub(super) fn apply(scale: &[Pair], channel: usize, value: f64) -> f64 {
    let [offset, gain] = scale
        .get(channel)
        .map_or([0.0, 1.0], |pair| pair.map(f32::from_le_bytes));
    (value - f64::from(offset)) * f64::from(gain)
}
