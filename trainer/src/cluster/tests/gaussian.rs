//! The integer runtime against the theory, on the theory's own model. `--nocapture` shows the figures.

use super::Family::{Binary, Quantised, Sign, Sparse};
use super::*;
use crate::theory::{KernelFunction, Spectrum};

const POINTS: usize = 2048;
const DIMS: usize = 512;
const SEEDS: u64 = 10;
const STORED: [Family; 4] = [Sign, Binary, Quantised, Sparse];

/// Each kernel at its default threshold, and each that has one at s = 1.5.
fn kernels() -> Vec<(ClusterOptions, KernelFunction)> {
    let mut all = STORED.map(in_two).to_vec();
    all.extend_from_within(1..);
    (all[4..].iter_mut()).for_each(|options| options.threshold = Some(1.5));
    let function = |options: ClusterOptions| options.named_kernel().unwrap()?.function();
    (all.into_iter()
        .map(|options| (options, function(options).unwrap())))
    .collect()
}

/// For each of `all`, the mean error, top eigenvalue and density, and the share of runs that stand clear.
fn means(all: &[ClusterOptions], snr: f64, minority: usize, seeds: u64) -> Vec<[f64; 4]> {
    let mut means = vec![[0.0; 4]; all.len()];
    for seed in 0..seeds {
        let points = gaussian(POINTS, DIMS, snr, minority, seed);
        for (options, means) in all.iter().zip(&mut means) {
            let (found, accuracy) = scored(&points, options);
            assert!(found.summary.converged, "{options:?}, seed {seed}");
            let figures = [
                1.0 - accuracy / 100.0,
                found.eigenvalues()[0],
                found.density(),
                u8::from(found.summary.stands_clear).into(),
            ];
            for (mean, figure) in means.iter_mut().zip(figures) {
                *mean += figure / seeds as f64;
            }
        }
    }
    means
}

fn assert_follows_the_theory(snr: f64, seeds: u64, allowed_error: f64, share_clear: f64) {
    let (all, functions): (Vec<_>, Vec<_>) = kernels().into_iter().unzip();
    let measured = means(&all, snr, POINTS / 2, seeds);
    for (function, measured) in functions.into_iter().zip(measured) {
        let [error, eigenvalue, density, clear] = measured;
        let theory = Spectrum::new(function, POINTS, DIMS).unwrap();
        let line = format!(
            "ρ = {snr}, {function:.3?}: error {error:.4} ({:.4}), eigenvalue {eigenvalue:.3} ({:.3}), \
             density {density:.4} ({:.4}), clear {clear:.1}",
            theory.error_rate(snr),
            theory.top_eigenvalue(snr),
            function.density(),
        );
        println!("{line}");
        let is_near = |one: f64, other: f64| (one / other - 1.0).abs() < 0.05;
        assert!(
            (error - theory.error_rate(snr)).abs() < allowed_error
                && is_near(eigenvalue, theory.top_eigenvalue(snr))
                && is_near(density, function.density())
                && (clear - share_clear).abs() < 0.01,
            "{line}"
        );
    }
}

#[test]
fn a_weak_signal_follows_the_theory() {
    // At s = 1.5 the mean of ten seeds still varies by about 0.003.
    assert_follows_the_theory(2.0, 2 * SEEDS, 0.01, 1.0);
}

#[test]
fn a_strong_signal_follows_the_theory() {
    assert_follows_the_theory(4.0, SEEDS, 0.01, 1.0);
}

#[test]
fn below_the_phase_transition_labels_are_chance_and_say_so() {
    assert_follows_the_theory(0.2, SEEDS, 0.04, 0.0);
}

#[test]
fn the_automatic_kernel_is_nearly_as_good_as_no_compression() {
    let theory = Spectrum::new(KernelFunction::LINEAR, POINTS, DIMS).unwrap();
    for snr in [2.0, 4.0] {
        let [error, ..] = means(&[in_two(None)], snr, POINTS / 2, SEEDS)[0];
        let expected = theory.error_rate(snr);
        println!("ρ = {snr}, automatic: error {error:.4} ({expected:.4})");
        assert!((error - expected).abs() < 0.02, "{error} at ρ = {snr}");
    }
}

#[test]
fn a_class_of_a_tenth_is_found() {
    let all = [&STORED.map(in_two)[..], &[in_two(None)]].concat();
    for (options, [error, ..]) in all.iter().zip(means(&all, 9.0, POINTS / 10, 3)) {
        println!("10 : 90, {:?}: error {error:.4}", options.kernel);
        assert!(error <= 0.03, "{options:?}: {error}");
    }
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(x, y)| x * y).sum()
}

/// The float kernel is built from its definition, and shares no code with the runtime.
#[test]
fn the_eigenvector_is_the_float_kernel_s() {
    const COUNT: usize = 600;
    let sample = gaussian(COUNT, DIMS / 4, 4.0, COUNT / 2, 0);
    let mut centred: Vec<f64> = sample.values.iter().map(|&value| value.into()).collect();
    for dim in 0..sample.dims {
        let mean = centred[dim..].iter().step_by(sample.dims).sum::<f64>() / COUNT as f64;
        (centred[dim..].iter_mut().step_by(sample.dims)).for_each(|value| *value -= mean);
    }
    let points = || centred.chunks(sample.dims);
    let mut products: Vec<f64> = points().flat_map(|x| points().map(|y| dot(x, y))).collect();
    products
        .iter_mut()
        .step_by(COUNT + 1)
        .for_each(|own| *own = 0.0);
    let deviation = (dot(&products, &products) / (COUNT * (COUNT - 1)) as f64).sqrt();

    for (options, function) in kernels() {
        let entry = |product: &f64| function.apply(product / deviation);
        let mut kernel: Vec<f64> = products.iter().map(entry).collect();
        kernel
            .iter_mut()
            .step_by(COUNT + 1)
            .for_each(|own| *own = 0.0);
        let mut vector: Vec<f64> = (0..COUNT).map(|point| point as f64).collect();
        for _ in 0..50 {
            let length = dot(&vector, &vector).sqrt();
            vector = kernel
                .chunks(COUNT)
                .map(|row| dot(row, &vector) / length)
                .collect();
        }
        let length = dot(&vector, &vector).sqrt();

        let (found, _) = scored(&sample, &options);
        let axis = &found.axis(0);
        let cosine = dot(axis, &vector).abs() / dot(axis, axis).sqrt() / length;
        let ratio = found.eigenvalues()[0] * (sample.dims as f64).sqrt() / length;
        println!("{function:.3?}: cosine {cosine:.5}, ratio of the eigenvalues {ratio:.4}");
        assert!(
            cosine > 0.995 && (ratio - 1.0).abs() < 0.05,
            "{function:.3?}: {cosine}, {ratio}"
        );
    }
}
