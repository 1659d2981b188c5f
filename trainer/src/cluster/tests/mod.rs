//! The whole path from floats to labels.

mod gaussian;
mod real;

use std::ops::ControlFlow;

use rand::prelude::*;
use rand_distr::StandardNormal;

use super::*;
use crate::error::Error;
use crate::progress::{Event, Progress};

/// Two classes N(±μ, I) with |μ|² = `snr`. The first `minority` points are one class.
fn gaussian(count: usize, dims: usize, snr: f64, minority: usize, seed: u64) -> PointSet {
    let random = &mut SmallRng::seed_from_u64(seed);
    let size = (snr / dims as f64).sqrt() as f32;
    let mean: Vec<f32> = (0..dims)
        .map(|_| if random.random() { size } else { -size })
        .collect();
    let mut values = Vec::with_capacity(count * dims);
    for point in 0..count {
        let side = if point < minority { -1.0 } else { 1.0 };
        let noisy = |mean| side * mean + random.sample::<f32, _>(StandardNormal);
        values.extend(mean.iter().map(noisy));
    }
    let mut points = PointSet::new(values, dims).unwrap();
    let class = |point| Some((point < minority).to_string());
    points.classes = Some((0..count).map(class).collect());
    points
}

/// Two clusters, by the kernel of `family` or the automatic one.
fn in_two(family: impl Into<Option<Family>>) -> ClusterOptions {
    let mut options = ClusterOptions::new(2);
    options.kernel = family.into();
    options
}

/// The clustering, and the percentage of points that it puts with their class.
fn scored(points: &PointSet, options: &ClusterOptions) -> (Clustering, f64) {
    let found = cluster(points, options, Progress::SILENT).unwrap();
    let agreement = Agreement::new(found.labels(), points.classes.as_ref().unwrap());
    (found, agreement.unwrap().accuracy)
}

#[test]
fn each_stage_can_be_cancelled_and_bad_values_are_refused() {
    let points = gaussian(100, 4, 9.0, 50, 0);
    for last in ["kernel", "eigenvectors", "new points"] {
        let stop = |event: Event<'_>| match event {
            Event::Step { stage, .. } if stage == last => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        let found = cluster(&points, &in_two(None), Progress::new(&stop));
        let assigned = found.and_then(|mut found| found.assign(&points, Progress::new(&stop)));
        assert_eq!(assigned, Err(Error::Cancelled));
    }
    for (values, dims) in [(vec![1.0, f32::NAN], 1), (vec![1.0; 3], 2), (vec![], 0)] {
        assert!(matches!(
            PointSet::new(values, dims),
            Err(Error::Settings(_))
        ));
    }
}

#[test]
fn digits_behind_a_huge_offset_are_kept() {
    let value = |index: u32| 4e9 + f64::from(index / 2 % 2 * 20) + f64::from(index * 7 % 11) / 10.0;
    let points = PointSet::precise((0..120).map(value).collect(), 2).unwrap();
    for standardise in [false, true] {
        let options = ClusterOptions {
            standardise,
            ..in_two(None)
        };
        let mut found = cluster(&points, &options, Progress::SILENT).unwrap();
        assert_eq!(found.labels(), [0, 1].repeat(30));
        let new = PointSet::precise(vec![4e9 + 20.5, 4e9 + 20.5, 0.0, 0.0], 2).unwrap();
        let new = found.assign(&new, Progress::SILENT).unwrap()[0];
        assert!(new.cluster == 1 && new.confidence > 50, "{new:?}");
    }
}
