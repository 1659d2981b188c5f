//! The fixed-point eigensolver against Jacobi's method in floats.

use super::*;

/// Eigenvalues and eigenvectors, descending.
fn jacobi(mut matrix: Matrix) -> Vec<(f64, Vec<f64>)> {
    let size = matrix.len();
    let unit = |i| (0..size).map(|j| f64::from(u8::from(i == j))).collect();
    let mut vectors: Matrix = (0..size).map(unit).collect();
    for _ in 0..7 {
        for (p, q) in (0..size).flat_map(|p| (0..p).map(move |q| (p, q))) {
            let angle = (2.0 * matrix[p][q] / (matrix[p][p] - matrix[q][q])).atan() / 2.0;
            if angle.is_nan() {
                continue;
            }
            let (sin, cos) = angle.sin_cos();
            let turn = |x: f64, y: f64| (cos * x + sin * y, cos * y - sin * x);
            for table in [&mut matrix, &mut vectors] {
                let [one, other] = table.get_disjoint_mut([p, q]).unwrap();
                for (x, y) in one.iter_mut().zip(other) {
                    (*x, *y) = turn(*x, *y);
                }
            }
            for row in &mut matrix {
                (row[p], row[q]) = turn(row[p], row[q]);
            }
        }
    }
    let mut pairs: Vec<_> = (0..size).map(|i| matrix[i][i]).zip(vectors).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs
}

#[test]
fn eigenvalues_and_their_span_match_a_float_solver() {
    for (clusters, spread, seed) in [(2, 2.5, 1), (4, 4.0, 2), (7, 6.0, 3)] {
        let values = blobs(126, 48, clusters, spread, seed);
        let source = &mut Points::new(&values, 48);
        for kernel in all_kernels() {
            let settings = Settings::new(kernel, clusters);
            let expected = jacobi(unpack(settings, source).0);
            finished(settings, source, |done, _| {
                let summary = done.summary().unwrap();
                assert!(summary.converged, "{kernel:?}");
                for (axis, value) in done.eigenvalues().enumerate() {
                    let error = (value as f64 / 65_536.0 / expected[axis].0 - 1.0).abs();
                    let allowed = if axis < summary.axes { 0.003 } else { 0.08 };
                    assert!(
                        error < allowed,
                        "{kernel:?}: eigenvalue {axis} is off by {error}"
                    );
                }
                for axis in 0..summary.axes {
                    let coordinate = |point| f64::from(done.coordinate(point, axis).unwrap());
                    let found: Vec<f64> = (0..126).map(coordinate).collect();
                    let parts = expected[..summary.axes]
                        .iter()
                        .map(|(_, v)| dot(v, &found).powi(2));
                    let inside = parts.sum::<f64>() / dot(&found, &found);
                    assert!(
                        inside > 0.995,
                        "{kernel:?}: {inside} of axis {axis} is in the span"
                    );
                }
            });
        }
    }
}

#[test]
fn forty_clusters_are_found() {
    let values = blobs(800, 96, 40, 30.0, 4);
    for kernel in [Kernel::quantised(2, Cut::Default), Kernel::neighbours()] {
        let (labels, summary) = cluster(Settings::new(kernel, 40), &mut Points::new(&values, 96));
        assert_eq!(labels, blob_labels(800, 40), "{kernel:?}");
        assert!(summary.converged);
    }
}

#[test]
fn noise_does_not_stand_clear() {
    for seed in 0..3 {
        let values = blobs(400, 100, 1, 0.0, seed);
        for kernel in all_kernels() {
            let summary = cluster(Settings::new(kernel, 2), &mut Points::new(&values, 100)).1;
            assert!(
                summary.converged && !summary.stands_clear,
                "{kernel:?}, seed {seed}"
            );
        }
    }
}

struct InTurns(usize);

impl Workers for InTurns {
    fn add_up(&mut self, sums: &mut [i32], part: &Part) {
        (0..self.0)
            .rev()
            .for_each(|index| part(index, self.0, sums));
    }
}

#[test]
fn workers_change_nothing() {
    let values = blobs(203, 20, 3, 3.0, 6);
    let source = &mut Points::new(&values, 20);
    for kernel in all_kernels() {
        let settings = Settings::new(kernel, 3);
        let mut workspace = workspace(settings, source);
        let mut shared = Clusterer::new(settings, source, &mut workspace).unwrap();
        while shared.step_with(source, &mut InTurns(3)).unwrap() != Stage::Done {}
        let shared = (shared.labels().to_vec(), shared.summary().unwrap());
        assert_eq!(shared, cluster(settings, source));
    }
}

#[test]
fn many_clusters_are_found_in_a_few_products_each() {
    let values = blobs(1200, 128, 100, 30.0, 5);
    for kernel in [Kernel::quantised(4, Cut::Default), Kernel::neighbours()] {
        let (labels, summary) = cluster(Settings::new(kernel, 100), &mut Points::new(&values, 128));
        assert_eq!(labels, blob_labels(1200, 100), "{kernel:?}");
        assert!(summary.converged && summary.products < 1500, "{summary:?}");
    }
}
