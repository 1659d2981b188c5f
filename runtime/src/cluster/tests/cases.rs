//! Inputs on which clustering tools are known to fail.

use proptest::prelude::*;

use super::*;

/// The default cut would leave the sparse kernel of three equal blobs empty.
fn kernels() -> impl Iterator<Item = Kernel> {
    let is_sparse = |kernel: &Kernel| kernel.storage == storage::Storage::Thinned(8);
    let dense_enough = Kernel::sparse(Cut::Density(500_000));
    all_kernels().map(move |kernel| {
        if is_sparse(&kernel) {
            dense_enough
        } else {
            kernel
        }
    })
}

#[test]
fn three_blobs_are_found_and_two_keep_them_whole() {
    for points in [15, 90] {
        let values = blobs(points, 32, 3, 30.0, 1);
        let source = &mut Points::new(&values, 32);
        for kernel in kernels() {
            let (labels, summary) = cluster(Settings::new(kernel, 3), source);
            assert_eq!(labels, blob_labels(points, 3), "{kernel:?}");
            assert!(summary.stands_clear && summary.converged, "{kernel:?}");

            // Five points are too few to hold together on an axis that is not theirs.
            if points == 15 {
                continue;
            }
            let (labels, summary) = cluster(Settings::new(kernel, 2), source);
            assert_eq!(summary.clusters, 2);
            let strays = |blob: usize| {
                let ones = labels[blob..]
                    .iter()
                    .step_by(3)
                    .filter(|&&label| label == 1)
                    .count();
                ones.min(points / 3 - ones)
            };
            let strays: usize = (0..3).map(strays).sum();
            if kernel.storage.is_graph() {
                assert!(strays == 0 && !summary.stands_clear);
            }
            // A signed kernel has one axis, on which the third blob may lie close to the boundary.
            assert!(strays <= 2, "{kernel:?}: {strays}");
        }
    }
}

#[test]
fn a_graph_tells_rings_about_the_mean_apart_among_any_number_of_values() {
    for dims in [2, 50] {
        let value = |index: usize| {
            let (point, dim) = (index / dims, index % dims);
            let turn = point as f64 / 400.0 + dim as f64 / 4.0;
            ([4000.0, 8000.0][point % 2] * (turn * core::f64::consts::TAU).cos()) as i16
        };
        let values: Vec<i16> = (0..400 * dims).map(value).collect();
        let settings = Settings::new(Kernel::neighbours(), 2);
        let labels = cluster(settings, &mut Points::new(&values, dims)).0;
        assert_eq!(labels, blob_labels(400, 2), "{dims} values");
    }
}

#[test]
fn a_point_with_an_empty_row_spoils_nothing() {
    let mut values = blobs(60, 32, 3, 30.0, 2);
    let mean = |dim| {
        values
            .iter()
            .skip(dim)
            .step_by(32)
            .map(|&x| i32::from(x))
            .sum::<i32>()
            / 60
    };
    let mean: Vec<i8> = (0..32).map(|dim| mean(dim) as i8).collect();
    values.extend(mean);
    let settings = Settings::new(Kernel::binary(Cut::Default), 3);
    let source = &mut Points::new(&values, 32);
    assert!(
        unpack(settings, source).0[60]
            .iter()
            .all(|&entry| entry == 0.0)
    );
    assert_eq!(cluster(settings, source).0[..60], blob_labels(60, 3));
}

#[test]
fn an_empty_kernel_finds_one_cluster() {
    let values = blobs(40, 8, 2, 30.0, 3);
    let settings = Settings::new(Kernel::binary(Cut::Threshold(50_000)), 2);
    let summary = cluster(settings, &mut Points::new(&values, 8)).1;
    assert_eq!(
        (
            summary.nonzero_pairs,
            summary.clusters,
            summary.stands_clear
        ),
        (0, 1, false)
    );
}

#[test]
fn two_points_get_two_labels() {
    for kernel in all_kernels() {
        let source = &mut Points::new(&[5_i8, 1, 9, -3, 7, 2], 3);
        assert_eq!(
            cluster(Settings::new(kernel, 2), source).0,
            [0, 1],
            "{kernel:?}"
        );
    }
}

#[test]
fn identical_points_share_a_cluster() {
    for (kernel, dims) in kernels().flat_map(|kernel| [(kernel, 3), (kernel, 12)]) {
        let settings = Settings::new(kernel, 3);
        for settings in [settings, settings.centre(false)] {
            let (labels, summary) =
                cluster(settings, &mut Points::new(&vec![7_i8; 50 * dims], dims));
            assert_eq!((labels, summary.clusters), (vec![0; 50], 1), "{settings:?}");
        }
        let two_places = blobs(2, dims, 2, 30.0, 4).repeat(30);
        let (labels, summary) = cluster(settings, &mut Points::new(&two_places, dims));
        assert_eq!(
            (labels, summary.clusters),
            (blob_labels(60, 2), 2),
            "{kernel:?}"
        );
    }
}

#[test]
fn impossible_jobs_are_refused() {
    let refusal = |kernel, clusters, dims| {
        let points = Points::new(&[1_i8; 6], dims);
        Clusterer::new(Settings::new(kernel, clusters), &points, &mut [0; 4096]).err()
    };
    assert_eq!(refusal(Kernel::sign(), 4, 2), Some(Error::TooFewPoints));
    assert_eq!(refusal(Kernel::sign(), 1, 2), Some(Error::Clusters));
    assert_eq!(refusal(Kernel::sign(), 2, 0), Some(Error::Dims));
    assert_eq!(
        refusal(Kernel::quantised(5, Cut::Default), 2, 2),
        Some(Error::Setting)
    );
    assert_eq!(
        refusal(Kernel::binary(Cut::Density(0)), 2, 2),
        Some(Error::Setting)
    );
}

#[test]
fn the_reported_workspace_is_enough_at_any_alignment_and_a_byte_less_is_not() {
    let values = blobs(203, 20, 3, 6.0, 5);
    let source = &mut Points::new(&values, 20);
    for kernel in all_kernels().chain([Kernel::binary(Cut::Threshold(1500))]) {
        let settings = Settings::new(kernel, 3);
        let (labels, summary) = cluster(settings, source);
        let needed = summary.workspace_bytes;
        let mut buffer = vec![0x5C; needed + 8];
        for offset in 0..8 {
            let mut run = |length| {
                let mut clusterer =
                    Clusterer::new(settings, source, &mut buffer[offset..][..length])?;
                clusterer.run(source).map(|_| clusterer.labels().to_vec())
            };
            assert_eq!(run(needed).as_ref(), Ok(&labels));
            assert_eq!(run(needed - 1), Err(Error::WorkspaceTooSmall { needed }));
        }
    }
}

#[test]
fn a_large_offset_or_gain_changes_no_label() {
    let values = blobs(90, 32, 3, 30.0, 6);
    for (gain, offset) in [(1, 30_000), (1, -30_000), (255, 0)] {
        let moved: Vec<i16> = values
            .iter()
            .map(|&x| i16::from(x) * gain + offset)
            .collect();
        for kernel in kernels() {
            let labels = cluster(Settings::new(kernel, 3), &mut Points::new(&moved, 32)).0;
            assert_eq!(labels, blob_labels(90, 3), "{kernel:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    /// Tests run with overflow checks.
    #[test]
    fn extreme_values_overflow_nothing(
        palette in prop::collection::vec(prop::sample::select(&[i16::MIN, i16::MAX, -1, 0, 0, 1, 2, 255][..]), 1..4),
        picks in prop::collection::vec(0..12_usize, 24..400),
        new in prop::collection::vec(prop::sample::select(&[i16::MIN, i16::MAX, 0][..]), 12),
        dims in 1..=12_usize, clusters in 2..9_usize, kernel in 0..8_usize, centre: bool,
    ) {
        let values: Vec<i16> = picks.iter().map(|pick| palette[pick % palette.len()]).collect();
        let clusters = clusters.min(values.len() / dims);
        let settings = Settings::new(all_kernels().nth(kernel).unwrap(), clusters).centre(centre);
        finished(settings, &mut Points::new(&values, dims), |done, source| {
            let found = done.summary().unwrap().clusters;
            assert_eq!(done.labels().iter().max().map(|&last| usize::from(last) + 1), Some(found));
            let assignment = done.assign(source, &mut Points::new(&new, dims), 0).unwrap();
            assert!(usize::from(assignment.cluster) < found && assignment.confidence <= 100);
        });
    }
}

/// Two rings of 80 places, one after the other, with place i repeated `times(i)` times, in turns.
fn repeated_rings(dims: usize, times: impl Fn(usize) -> usize) -> (Vec<i16>, Vec<u8>) {
    let turns = (0..300).flat_map(|turn| (0..160).map(move |place| (turn, place)));
    let places: Vec<_> = turns.filter(|&(turn, place)| turn < times(place)).collect();
    let value = |place: usize, dim: usize| {
        let turn = place as f64 / 80.0 + dim as f64 / 4.0;
        ([1000.0, 3000.0][place / 80] * (turn * core::f64::consts::TAU).cos()).round() as i16
    };
    let point = |&(_, place): &(usize, usize)| (0..dims).map(move |dim| value(place, dim));
    let labels = places.iter().map(|(_, place)| (place / 80) as u8);
    (places.iter().flat_map(point).collect(), labels.collect())
}

#[test]
fn repeating_points_changes_no_label() {
    let patterns: [fn(usize) -> usize; 5] = [
        |_| 3,
        |_| 12,
        |place| 1 + place * 7 % 23,
        |place| if place < 80 { 15 } else { 1 },
        |place| if place % 50 == 7 { 200 } else { 1 },
    ];
    for (index, times) in patterns.into_iter().enumerate() {
        for dims in [2, 12] {
            let (values, rings) = repeated_rings(dims, times);
            let settings = Settings::new(Kernel::neighbours(), 2);
            let (labels, summary) = cluster(settings, &mut Points::new(&values, dims));
            assert!(labels == rings, "pattern {index}, {dims} values");
            assert!(summary.converged && summary.stands_clear);
        }
    }
}

#[test]
fn an_idle_reading_is_a_cluster_and_a_few_levels_are_grouped() {
    let busy = blobs(200, 12, 1, 12.0, 9);
    let values = [vec![0; 12 * 30], busy].concat();
    let settings = Settings::new(Kernel::neighbours(), 2);
    let labels = cluster(settings, &mut Points::new(&values, 12)).0;
    assert_eq!(labels, [vec![0; 30], vec![1; 200]].concat());

    for levels in [&[0_i8, 100, 1][..], &[0, 100, 1, 101, 2, 102, 3, 103]] {
        let labels = cluster(settings, &mut Points::new(&levels.repeat(40), 1)).0;
        assert_eq!(labels, blob_labels(levels.len(), 2).repeat(40));
    }
}
