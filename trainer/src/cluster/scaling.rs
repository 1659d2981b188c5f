//! From floats to the 16-bit integers that the runtime takes.

use rayon::prelude::*;

use super::options::ClusterOptions;
use super::points::PointSet;

/// The largest magnitude among scaled values. It leaves room for new points four times as far out.
const PEAK: f64 = 8191.0;
/// The longest scaled point. Its products fit 31 bits, which the fast paths need.
const LONGEST: f64 = 46_000.0;

/// Each column's `(value − origin) · gain`.
pub(super) struct Scaling {
    origins: Vec<f64>,
    gains: Vec<f64>,
    /// Each column's least and greatest value, among the fitted points.
    ranges: Vec<[f64; 2]>,
}

impl Scaling {
    /// Values that are 16-bit integers already stay as they are, as on a device.
    pub fn fit(points: &PointSet, options: &ClusterOptions) -> Self {
        let mut scaling = Scaling {
            origins: vec![0.0; points.dims],
            gains: vec![1.0; points.dims],
            ranges: points.ranges(),
        };
        if !options.standardise && points.are_integers() {
            return scaling;
        }
        let means = column_means(points, |_, value| value);
        if options.standardise {
            let variances = column_means(points, |column, value| (value - means[column]).powi(2));
            let columns = variances.into_iter().zip(&scaling.ranges);
            for (gain, (variance, [least, most])) in scaling.gains.iter_mut().zip(columns) {
                *gain = if least < most {
                    variance.sqrt().recip()
                } else {
                    0.0
                };
            }
        }
        // The runtime centres anyway, but a mean far from zero would use up the 16 bits first.
        // Sketches are of the raw points, as a device must make them.
        if !options.no_centre && (options.standardise || options.sketch.is_none()) {
            scaling.origins = means;
        }
        let (mut peak, mut longest) = (0.0_f64, 0.0_f64);
        for point in points.rows() {
            let point = scaling.apply_to(point);
            peak = point.clone().map(f64::abs).fold(peak, f64::max);
            longest = longest.max(point.map(|value| value * value).sum());
        }
        if peak > 0.0 {
            let gain = (PEAK / peak).min(LONGEST / longest.sqrt());
            scaling.gains.iter_mut().for_each(|each| *each *= gain);
        }
        scaling
    }

    /// Whether `new` points have fractions that are lost because the fitted ones were all integers.
    pub fn rounds(&self, new: &PointSet) -> bool {
        self.gains.iter().all(|&gain| gain == 1.0)
            && new.rows().flatten().any(|value| value.fract() != 0.0)
    }

    /// For each of `new`, whether it is stranger than its integers or their sketch can show: it is
    /// clipped, it differs in a column that never did, or it lies past a column's range by more than the widest is wide.
    pub fn out_of_range(&self, new: &PointSet) -> Vec<bool> {
        let columns = self.ranges.iter().zip(&self.gains);
        let widths = columns
            .clone()
            .map(|([least, most], gain)| (most - least) * gain);
        let widest = widths.fold(0.0, f64::max);
        let is_far = |(value, ([least, most], &gain)): (f64, (&[f64; 2], &f64))| {
            let past = (least - value).max(value - most);
            past > 0.0 && (gain == 0.0 || past * gain > widest)
        };
        let is_clipped =
            |value: f64| !(f64::from(i16::MIN)..=f64::from(i16::MAX)).contains(&value.round());
        new.rows()
            .map(|point| {
                point.clone().zip(columns.clone()).any(is_far)
                    || self.apply_to(point).any(is_clipped)
            })
            .collect()
    }

    /// Values beyond the 16 bits saturate.
    pub fn apply(&self, points: &PointSet) -> Vec<i16> {
        let mut integers = vec![0; points.values.len()];
        (integers.par_chunks_mut(points.dims).enumerate()).for_each(|(index, integers)| {
            for (integer, value) in integers.iter_mut().zip(self.apply_to(points.row(index))) {
                *integer = (value + 0.5_f64.copysign(value)) as i16;
            }
        });
        integers
    }

    fn apply_to(
        &self,
        point: impl Iterator<Item = f64> + Clone,
    ) -> impl Iterator<Item = f64> + Clone {
        let columns = point.zip(&self.origins).zip(&self.gains);
        columns.map(|((value, origin), gain)| (value - origin) * gain)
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

fn column_means(points: &PointSet, term: impl Fn(usize, f64) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; points.dims];
    for point in points.rows() {
        for (column, (sum, value)) in sums.iter_mut().zip(point).enumerate() {
            *sum += term(column, value);
        }
    }
    let count = points.count() as f64;
    sums.into_iter().map(|sum| sum / count).collect()
}
