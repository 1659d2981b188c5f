//! From floats to the 16-bit integers that the runtime takes.

use rayon::prelude::*;

use super::options::ClusterOptions;

/// The largest magnitude among scaled values. It leaves room for new points four times as far out.
const PEAK: f64 = 8191.0;
/// The longest scaled point. Its products fit 31 bits, which the fast paths need.
const LONGEST: f64 = 46_000.0;

/// Each column's `(value − origin) · gain`.
pub(super) struct Scaling {
    origins: Vec<f64>,
    gains: Vec<f64>,
}

impl Scaling {
    /// Values that are 16-bit integers already stay as they are, as on a device.
    pub fn fit(values: &[f32], dims: usize, options: &ClusterOptions) -> Self {
        let mut scaling = Scaling {
            origins: vec![0.0; dims],
            gains: vec![1.0; dims],
        };
        let is_integer = |&value: &f32| f32::from(value as i16) == value;
        if !options.standardise && values.iter().all(is_integer) {
            return scaling;
        }
        let means = column_means(values, dims, |_, value| value);
        if options.standardise {
            let variances = column_means(values, dims, |column, value| {
                (value - means[column]).powi(2)
            });
            for ((gain, variance), mean) in scaling.gains.iter_mut().zip(variances).zip(&means) {
                let varies = variance.sqrt() > mean.abs() * 1e-9;
                *gain = if varies { variance.sqrt().recip() } else { 0.0 };
            }
        }
        // The runtime centres anyway, but a mean far from zero would use up the 16 bits first.
        // Sketches are of the raw points, as a device must make them.
        if !options.no_centre && (options.standardise || options.sketch.is_none()) {
            scaling.origins = means;
        }
        let (mut peak, mut longest) = (0.0_f64, 0.0_f64);
        for point in values.chunks(dims) {
            peak = scaling.apply_to(point).map(f64::abs).fold(peak, f64::max);
            longest = longest.max(scaling.apply_to(point).map(|value| value * value).sum());
        }
        if peak > 0.0 {
            let gain = (PEAK / peak).min(LONGEST / longest.sqrt());
            scaling.gains.iter_mut().for_each(|each| *each *= gain);
        }
        scaling
    }

    /// Whether new `values` have fractions that are lost because the fitted ones were all integers.
    pub fn rounds(&self, values: &[f32]) -> bool {
        self.gains.iter().all(|&gain| gain == 1.0)
            && values.iter().any(|value| value.fract() != 0.0)
    }

    /// Values beyond the 16 bits saturate.
    pub fn apply(&self, values: &[f32]) -> Vec<i16> {
        let dims = self.gains.len();
        let mut integers = vec![0; values.len()];
        (integers.par_chunks_mut(dims).zip(values.par_chunks(dims))).for_each(
            |(integers, point)| {
                for (integer, value) in integers.iter_mut().zip(self.apply_to(point)) {
                    *integer = (value + 0.5_f64.copysign(value)) as i16;
                }
            },
        );
        integers
    }

    fn apply_to<'a>(&'a self, point: &'a [f32]) -> impl Iterator<Item = f64> + 'a {
        let columns = point.iter().zip(&self.origins).zip(&self.gains);
        columns.map(|((&value, origin), gain)| (f64::from(value) - origin) * gain)
    }
}

/// The farthest point, if it lies so far out that the others share only a few of the 16 bits.
pub(super) fn outlier(values: &[f32], dims: usize) -> Option<usize> {
    const SAMPLE: usize = 101;
    const TIMES_THE_MEDIAN: f32 = 300.0;
    let median = |mut values: Vec<f32>| {
        let middle = values.len() / 2;
        *values.select_nth_unstable_by(middle, f32::total_cmp).1
    };
    let points = values.chunks(dims);
    let sample = points.clone().step_by(points.len().div_ceil(SAMPLE).max(1));
    let centre: Vec<f32> = (0..dims)
        .map(|dim| median(sample.clone().map(|point| point[dim]).collect()))
        .collect();
    let reach = |point: &[f32]| {
        point
            .iter()
            .zip(&centre)
            .map(|(value, centre)| (value - centre).abs())
            .fold(0.0, f32::max)
    };
    let usual = median(sample.map(reach).collect());
    let (farthest, distance) = values
        .par_chunks(dims)
        .map(reach)
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(&b.1))?;
    (usual > 0.0 && distance > TIMES_THE_MEDIAN * usual).then_some(farthest)
}

fn column_means(values: &[f32], dims: usize, term: impl Fn(usize, f64) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; dims];
    for point in values.chunks(dims) {
        for (column, (sum, &value)) in sums.iter_mut().zip(point).enumerate() {
            *sum += term(column, value.into());
        }
    }
    let count = (values.len() / dims) as f64;
    sums.into_iter().map(|sum| sum / count).collect()
}
