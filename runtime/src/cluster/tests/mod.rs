//! Data and float oracles that the tests share.

extern crate std;

mod cases;
mod graphs;
mod kernels;
mod new_points;
mod solver;
mod sources;

use std::vec;
use std::vec::Vec;

use super::cursor::Cursor;
use super::*;
use crate::fixed::Random;
use crate::testing::{gaussian, seeded};

type Matrix = Vec<Vec<f64>>;

const STORED: [Kernel; 7] = [
    Kernel::sign(),
    Kernel::binary(Cut::Default),
    Kernel::quantised(2, Cut::Default),
    Kernel::quantised(3, Cut::Default),
    Kernel::quantised(4, Cut::Default),
    Kernel::sparse(Cut::Default),
    Kernel::neighbours(),
];

fn all_kernels() -> impl Iterator<Item = Kernel> {
    STORED.into_iter().chain([Kernel::linear()])
}

/// Point i is in blob i % `blobs`. The centres have deviation `spread` and the noise 8.
fn blobs(points: usize, dims: usize, blobs: usize, spread: f64, seed: u32) -> Vec<i8> {
    let random = &mut Random(seed);
    let centres: Vec<f64> = (0..blobs * dims)
        .map(|_| spread * gaussian(random))
        .collect();
    let centres = centres.iter().cycle().take(points * dims);
    centres
        .map(|centre| (centre + 8.0 * gaussian(random)).round() as i8)
        .collect()
}

fn blob_labels(points: usize, blobs: usize) -> Vec<u8> {
    (0..points).map(|point| (point % blobs) as u8).collect()
}

/// A workspace full of rubbish.
fn workspace(settings: Settings, source: &dyn Source) -> Vec<u8> {
    vec![0xA7; settings.workspace_bytes(source.count(), source.dims())]
}

fn finished<R>(
    settings: Settings,
    source: &mut dyn Source,
    inspect: impl FnOnce(&mut Clusterer, &mut dyn Source) -> R,
) -> R {
    let mut workspace = workspace(settings, source);
    let mut clusterer = Clusterer::new(settings, source, &mut workspace).unwrap();
    clusterer.run(source).unwrap();
    inspect(&mut clusterer, source)
}

fn cluster(settings: Settings, source: &mut dyn Source) -> (Vec<u8>, Summary) {
    finished(settings, source, |done, _| {
        (done.labels().to_vec(), done.summary().unwrap())
    })
}

/// The kernel as its products see it, on the scale of K, and the σ and cut in the points' own units.
fn unpack(settings: Settings, source: &mut dyn Source) -> (Matrix, f64, f64) {
    let mut workspace = workspace(settings, source);
    let mut clusterer = Clusterer::new(settings, source, &mut workspace).unwrap();
    while clusterer.step(source).unwrap() != Stage::Solving {}
    let (fit, operator) = (&mut clusterer.fit, clusterer.operator);
    let unit = operator.unit(fit) as f64 / 65_536.0;
    let one = 1 << operator.input_bits(&fit.layout).min(14);
    let points = fit.layout.points;
    let column = |index: usize| {
        fit.cursor = Cursor::default();
        fit.memory.per_point32.fill(0);
        fit.memory.per_point16.fill(0);
        fit.memory.per_point16[index] = one;
        while !operator.multiply(fit, source, None) {}
        fit.memory
            .per_point32
            .iter()
            .map(|&sum| f64::from(sum) / f64::from(one) / unit)
            .collect()
    };
    let matrix = (0..points).map(column).collect();
    let scale = 2_f64.powi(-fit.centring.exponent);
    (
        matrix,
        f64::from(fit.scale.deviation) * scale,
        f64::from(fit.scale.cut) * scale,
    )
}

/// The inner products of all pairs of points.
fn gram<T: Sample>(values: &[T], dims: usize, centre: bool) -> Matrix {
    let value = |value: &T| f64::from((*value).into());
    let count = (values.len() / dims) as f64;
    let mean = |dim| {
        values
            .iter()
            .skip(dim)
            .step_by(dims)
            .map(value)
            .sum::<f64>()
            / count
    };
    let mean: Vec<f64> = (0..dims)
        .map(|dim| if centre { mean(dim) } else { 0.0 })
        .collect();
    let centred = |point: &[T]| {
        point
            .iter()
            .zip(&mean)
            .map(|(x, mean)| value(x) - mean)
            .collect()
    };
    let points: Matrix = values.chunks(dims).map(centred).collect();
    points
        .iter()
        .map(|x| points.iter().map(|y| dot(x, y)).collect())
        .collect()
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}
