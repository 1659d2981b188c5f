//! Unpacked kernels against their definitions, and their sizes.

use core::f64::consts::SQRT_2;

use proptest::prelude::*;

use super::*;

/// The f of kernel `index` of `STORED`, given t and the cut √2 · s.
fn f(index: usize, t: f64, cut: f64) -> f64 {
    let beyond = t.abs() > cut;
    match index {
        1 | 5 if !beyond => 0.0,
        2..=4 if !beyond => {
            let steps = f64::from(1 << (index - 2));
            ((t * steps / cut).floor() + 0.5) / steps
        }
        5 => ((16.0 * t.abs()).round().clamp(1.0, 127.0) / 16.0).copysign(t),
        _ => t.signum(),
    }
}

fn kernel(index: usize, cut: Cut) -> Kernel {
    match index {
        0 => Kernel::sign(),
        1 => Kernel::binary(cut),
        2..=4 => Kernel::quantised(index as u8, cut),
        _ => Kernel::sparse(cut),
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn entries_follow_their_function(
        index in 0..6_usize, points in 3..90_usize, dims in 2..40_usize,
        threshold in 50..2600_u32, centre: bool, gain in prop::sample::select(&[1, 200][..]), seed: u32,
    ) {
        let values: Vec<i16> = blobs(points, dims, 3, 10.0, seed).iter().map(|&x| gain * i16::from(x)).collect();
        let settings = Settings::new(kernel(index, Cut::Threshold(threshold)), 2).centre(centre);
        let (unpacked, deviation, cut) = unpack(settings, &mut Points::new(&values, dims));
        let products = gram(&values, dims, centre);
        let deviation = if index == 0 { products[0][0] } else { deviation };
        let cut = cut / deviation;
        prop_assert!(index == 0 || (cut - SQRT_2 * f64::from(threshold) / 1000.0).abs() < 1e-3);
        // The mean is rounded, which moves a product a little.
        let slack = 0.2 * f64::from(gain).powi(2) * (dims as f64).sqrt() / deviation;
        for (i, j) in (0..points).flat_map(|i| (0..points).map(move |j| (i, j))) {
            let (entry, t) = (unpacked[i][j] * (dims as f64).sqrt(), products[i][j] / deviation);
            let allowed = if i == j { 0.0..=0.0 } else { f(index, t - slack, cut) - 1e-3..=f(index, t + slack, cut) + 1e-3 };
            prop_assert!(allowed.contains(&entry), "({i}, {j}) is {entry}, t = {t}");
            prop_assert_eq!(unpacked[i][j], unpacked[j][i]);
        }
    }

    #[test]
    fn the_linear_kernel_is_the_products(points in 3..60_usize, dims in 2..40_usize, seed: u32) {
        let values = blobs(points, dims, 3, 10.0, seed);
        let (unpacked, deviation, _) = unpack(Settings::new(Kernel::linear(), 2), &mut Points::new(&values, dims));
        let products = gram(&values, dims, true);
        for (i, j) in (0..points).flat_map(|i| (0..points).map(move |j| (i, j))) {
            let expected = if i == j { 0.0 } else { products[i][j] / deviation };
            prop_assert!((unpacked[i][j] * (dims as f64).sqrt() - expected).abs() < 0.01);
        }
    }

    #[test]
    fn the_graph_joins_the_nearest(points in 40..120_usize, dims in 2..24_usize, seed: u32) {
        let values = blobs(points, dims, 3, 10.0, seed);
        let (settings, source) = (Settings::new(Kernel::neighbours(), 2), &mut Points::new(&values, dims));
        let products = gram(&values, dims, true);
        let nearness = |i: usize, j: usize| {
            let squared_lengths = products[i][i] + products[j][j];
            let yardstick = if dims > 8 { squared_lengths } else { 1.0 };
            -((squared_lengths - 2.0 * products[i][j]).max(0.5) / yardstick).ln()
        };
        let lists: Vec<_> = finished(settings, source, |done, _| (0..points).map(|i| done.neighbours(i).to_vec()).collect());
        let mut links = vec![vec![0.0; points]; points];
        for (i, list) in lists.iter().enumerate() {
            let mut expected: Vec<f64> = (0..points).filter(|&j| j != i).map(|j| nearness(i, j)).collect();
            expected.sort_by(|a, b| b.total_cmp(a));
            prop_assert_eq!(list.len(), 10);
            for (j, expected) in list.iter().map(|&j| usize::from(j)).zip(expected) {
                prop_assert!(j != i && (nearness(i, j) - expected).abs() < 2e-3, "{i} lists {j} at {}, not {expected}", nearness(i, j));
                links[i][j] += 1.0;
                links[j][i] += 1.0;
            }
        }
        let degrees: Vec<f64> = links.iter().map(|row| row.iter().sum::<f64>() + 0.05 * 20.0).collect();
        let unpacked = unpack(settings, source).0;
        for (i, j) in (0..points).flat_map(|i| (0..points).map(move |j| (i, j))) {
            prop_assert!((unpacked[i][j] - links[i][j] / (degrees[i] * degrees[j]).sqrt()).abs() < 1e-4);
        }
        let joined = links.iter().flatten().filter(|&&link| link > 0.0).count();
        prop_assert_eq!(cluster(settings, source).1.nonzero_pairs, joined as u64 / 2);
    }
}

#[test]
fn ties_at_zero_break_evenly() {
    let unit = |index: usize| i8::from(index / 100 == index % 100);
    let orthogonal: Vec<i8> = (0..100 * 100).map(unit).collect();
    let settings = Settings::new(Kernel::sign(), 2).centre(false);
    let unpacked = unpack(settings, &mut Points::new(&orthogonal, 100)).0;
    let positive = unpacked
        .iter()
        .flatten()
        .filter(|&&entry| entry > 0.0)
        .count();
    assert!((4700..5200).contains(&positive), "{positive} of 9900");
}

#[test]
fn a_target_density_is_met_and_a_thinner_kernel_is_smaller() {
    let values = blobs(800, 32, 2, 3.0, 5);
    for make in [Kernel::binary, Kernel::sparse] {
        let mut last_bytes = usize::MAX;
        for density in [600_000, 200_000, 50_000, 10_000] {
            let kernel = make(Cut::Density(density));
            let summary = cluster(Settings::new(kernel, 2), &mut Points::new(&values, 32)).1;
            let reached = summary.nonzero_pairs as f64 / (800.0 * 799.0 / 2.0) * 1e6;
            assert!(
                (reached / f64::from(density) - 1.0).abs() < 0.2,
                "{reached}"
            );
            let expected = kernel.bytes_at_density(800, reached as u32) as f64;
            assert!(
                (summary.kernel_bytes as f64 / expected - 1.0).abs() < 0.1,
                "{summary:?}"
            );
            assert!(summary.kernel_bytes <= kernel.bytes(800) && summary.kernel_bytes < last_bytes);
            last_bytes = summary.kernel_bytes;
        }
    }
}

#[test]
fn workspaces_keep_their_budgets() {
    let bytes = |kernel, points| Settings::new(kernel, 2).workspace_bytes(points, 784);
    assert!(bytes(Kernel::sign(), 2048) <= 288 << 10);
    assert!(bytes(Kernel::quantised(2, Cut::Default), 2048) <= 544 << 10);
    assert!(bytes(Kernel::binary(Cut::Default), 2048) <= 544 << 10);
    assert!(bytes(Kernel::neighbours(), 2048) <= 96 << 10);
    assert!(bytes(Kernel::neighbours(), 32 * 2048) <= 32 * (96 << 10));
}

#[test]
fn the_largest_job_has_a_size_that_fits_32_bits() {
    for kernel in all_kernels() {
        let settings = Settings::new(kernel, Settings::MAX_CLUSTERS);
        let bytes = |points| settings.workspace_bytes(points, Settings::MAX_DIMS);
        assert!(bytes(kernel.max_points()) < u32::MAX as usize);
        assert_eq!(bytes(usize::MAX), u32::MAX as usize);
    }
}

#[test]
fn spare_workspace_changes_no_result() {
    let values = blobs(421, 6, 3, 10.0, 8);
    for kernel in [STORED[0], STORED[2]] {
        let (settings, source) = (Settings::new(kernel, 3), &mut Points::new(&values, 6));
        let [plain, spare] = [0, Settings::SPARE_BYTES].map(|spare| {
            let mut workspace = vec![0xA7; settings.workspace_bytes(421, 6) + spare];
            let mut clusterer = Clusterer::new(settings, source, &mut workspace).unwrap();
            let summary = clusterer.run(source).unwrap();
            let eigenvalues = Vec::from_iter(clusterer.eigenvalues());
            let results = (clusterer.labels().to_vec(), eigenvalues, summary);
            (
                results,
                workspace.iter().filter(|&&byte| byte != 0xA7).count(),
            )
        });
        assert_eq!(plain.0, spare.0);
        assert!(spare.1 > plain.1 + 1500, "the spare bytes were not used");
    }
}
