//! Graphs of any number of neighbours, and choosing the number of clusters on them.

use core::f64::consts::PI;

use proptest::prelude::*;

use super::*;

fn graphs(points: usize) -> [Kernel; 2] {
    let lists = Kernel::nearest(Kernel::suitable_neighbours(points));
    [lists, Kernel::adjacency(points)]
}

/// The `count` nearest of each point by sorting, the earliest first among equals.
fn nearest_by_sorting(values: &[i8], dims: usize, count: usize) -> Vec<Vec<usize>> {
    let gram = gram(values, dims, false);
    let list = |point: usize| {
        let mut others: Vec<usize> = (0..gram.len()).filter(|&other| other != point).collect();
        others.sort_by_key(|&other| (gram[other][other] - 2.0 * gram[point][other]) as i64);
        others[..count].to_vec()
    };
    (0..gram.len()).map(list).collect()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn bits_hold_the_normalised_graph(points in 32..260_usize, dims in 1..20_usize, seed: u32) {
        let values = blobs(points, dims, 3, 20.0, seed);
        let settings = Settings::new(Kernel::adjacency(points), 2);
        let (found, ..) = unpack(settings, &mut Points::new(&values, dims));
        let lists = nearest_by_sorting(&values, dims, Kernel::suitable_neighbours(points).into());
        let gram = gram(&values, dims, false);
        let is_a_step = |one: usize, other: usize| one != other && gram[one][one] + gram[other][other] - 2.0 * gram[one][other] <= 1.0;
        let joined = |one: usize, other: usize| lists[one].contains(&other) || lists[other].contains(&one) || is_a_step(one, other);
        let degrees: Vec<_> = (0..points).map(|one| (0..points).filter(|&other| joined(one, other)).count()).collect();
        for (one, other) in (0..points * points).map(|pair| (pair / points, pair % points)) {
            let expected = f64::from(u8::from(joined(one, other))) / ((degrees[one] * degrees[other]) as f64).sqrt();
            prop_assert!((found[one][other] - expected).abs() < 1e-4, "{one}, {other}");
        }
    }

    #[test]
    fn lists_of_any_length_hold_the_nearest(count in 1..30_u8, seed: u32) {
        // Squared distances this small are compared exactly. No point is repeated.
        let noise = blobs(160, 1, 1, 0.0, seed).into_iter().zip(0..=i8::MAX);
        let values: Vec<i8> = noise.flat_map(|(noise, point)| [point % 16 * 2, point / 16 * 2, noise / 4]).collect();
        let expected = nearest_by_sorting(&values, 3, count.into());
        let settings = Settings::new(Kernel::nearest(count), 2);
        finished(settings, &mut Points::new(&values, 3), |done, _| {
            for (point, expected) in expected.iter().enumerate() {
                assert!(done.neighbours(point).iter().map(|&other| usize::from(other)).eq(expected.iter().copied()));
            }
        });
    }

    #[test]
    fn the_number_of_blobs_is_found(count in 1..9_usize, dims in 10..40_usize, seed: u32) {
        let points = 50 * count + 100;
        let values = blobs(points, dims, count, 30.0, seed);
        for kernel in graphs(points) {
            let (labels, summary) = cluster(Settings::up_to(kernel, 20), &mut Points::new(&values, dims));
            prop_assert_eq!(summary.clusters, count);
            prop_assert_eq!(labels, blob_labels(points, count));
        }
    }
}

fn chosen(values: &[i8], dims: usize) -> [usize; 2] {
    graphs(values.len() / dims).map(|kernel| {
        let source = &mut Points::new(values, dims);
        cluster(Settings::up_to(kernel, 20), source).1.clusters
    })
}

#[test]
fn one_blob_of_few_values_and_identical_points_are_one_cluster() {
    for (points, dims) in [(500, 2), (200, 3), (1000, 4)] {
        assert_eq!(chosen(&blobs(points, dims, 1, 0.0, 5), dims), [1, 1]);
    }
    assert_eq!(chosen(&[7; 300], 3), [1, 1]);
}

#[test]
fn two_moons_are_two_clusters() {
    let random = &mut Random(2);
    let point = |index: usize| {
        let (sin, cos) = (PI * index as f64 / 400.0).sin_cos();
        let place = [[cos - 0.5, sin - 0.25], [0.5 - cos, 0.25 - sin]][index % 2];
        place.map(|value| (70.0 * value + 3.0 * gaussian(random)) as i8)
    };
    assert_eq!(
        chosen(&(0..400).flat_map(point).collect::<Vec<_>>(), 2),
        [2, 2]
    );
}

#[test]
fn a_ring_is_not_sliced() {
    for rings in [1, 2] {
        let point = |index: usize| {
            let (sin, cos) = (PI * index as f64 / 80.0).sin_cos();
            [sin, cos].map(|value| (value * [120.0, 40.0][index % rings]).round() as i8)
        };
        assert_eq!(
            chosen(&(0..160).flat_map(point).collect::<Vec<_>>(), 2),
            [rings; 2]
        );
    }
}

#[test]
fn only_a_graph_with_neighbours_can_choose() {
    assert_eq!(
        Settings::up_to(Kernel::sign(), 5).check(50, 2),
        Err(Error::Setting)
    );
    assert_eq!(
        Settings::new(Kernel::nearest(0), 2).check(50, 2),
        Err(Error::Setting)
    );
}

/// One round of settling in floats: the cluster whose mass reaches each point most after three steps.
fn settled(kernel: &Matrix, labels: &[u8], clusters: u8) -> Vec<u8> {
    let masses = Vec::from_iter((0..clusters).map(|cluster| {
        let size = labels.iter().filter(|&&label| label == cluster).count();
        let size = size.max(labels.len() / (2 * usize::from(clusters)));
        let start = labels
            .iter()
            .map(|&label| f64::from(label == cluster) / size as f64);
        (0..3).fold(Vec::from_iter(start), |mass, _| {
            kernel.iter().map(|row| dot(row, &mass)).collect()
        })
    }));
    let best = |point: usize| {
        (0..clusters).max_by(|&a, &b| {
            masses[usize::from(a)][point].total_cmp(&masses[usize::from(b)][point])
        })
    };
    (0..labels.len()).filter_map(best).collect()
}

#[test]
fn borders_settle_where_the_graph_has_them() {
    let mut moved = 0;
    for seed in 0..6 {
        let values = blobs(300, 6, 4, 5.0, seed);
        let (settings, source) = (
            Settings::new(Kernel::neighbours(), 4),
            &mut Points::new(&values, 6),
        );
        let (kernel, labels) = (unpack(settings, source).0, cluster(settings, source).0);
        let again = settled(&kernel, &labels, 4);
        moved += again
            .iter()
            .zip(&labels)
            .filter(|(one, other)| one != other)
            .count();
    }
    // Rounding decides for a few, and so does the limit on rounds.
    assert!(moved <= 9, "{moved} of 1,800 points would move");
}

#[test]
fn copies_do_not_move_a_border() {
    let random = &mut Random(4);
    let mut blob = |centre: f64| {
        let point = |_| [centre, 0.0].map(|mean| (mean + 1000.0 * gaussian(random)) as i16);
        Vec::from_iter((0..300).flat_map(point))
    };
    let (left, right) = (blob(0.0), blob(3500.0));
    for repeats in [1, 4, 10] {
        let values = [left.clone(), right.repeat(repeats)].concat();
        let labels = cluster(
            Settings::new(Kernel::neighbours(), 2),
            &mut Points::new(&values, 2),
        )
        .0;
        let agreeing = (0..600)
            .filter(|&point| usize::from(labels[point]) == point / 300)
            .count();
        assert!(
            agreeing.max(600 - agreeing) > 550,
            "{agreeing} of 600 with {repeats} repeats"
        );
    }
}
