//! Floors for the accuracy on real points, from the folder named by `SNEQ_DATA`.

use super::*;

fn read(name: &str) -> Option<PointSet> {
    let mut files = PointFiles::new(sneq_tests::real_data(&format!("points/{name}"))?);
    files.truth = Some(files.points.clone());
    Some(files.read(Progress::SILENT).unwrap().0)
}

#[test]
fn one_or_two_bits_an_entry_cost_at_most_a_point() {
    for (name, floor) in [("mnist-0-1.npz", 98.0), ("mnist-5-6.npz", 83.0)] {
        let Some(digits) = read(name) else { return };
        let (_, linear) = scored(&digits, &in_two(Family::Linear));
        assert!(linear >= floor, "{name}: {linear}");
        for family in [Family::Sign, Family::Binary, Family::Quantised] {
            let (_, found) = scored(&digits, &in_two(family));
            println!("{name}, {family}: {found:.2} ({linear:.2})");
            assert!(found >= linear - 1.0, "{name}, {family}: {found}");
        }
    }
}

#[test]
fn sketches_made_in_one_pass_do_not_mind_sorted_input() {
    let Some(mut digits) = read("mnist-0-1.npz") else {
        return;
    };
    let classes = digits.classes.take().unwrap().into_iter();
    let mut rows: Vec<_> = classes.zip(digits.values.chunks(digits.dims)).collect();
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    let (classes, sorted): (_, Vec<_>) = rows.into_iter().unzip();
    (digits.values, digits.classes) = (sorted.concat(), Some(classes));
    let named = [
        Family::Sign,
        Family::Binary,
        Family::Quantised,
        Family::Neighbours,
    ];
    for family in named.map(Some).into_iter().chain([None]) {
        let mut options = in_two(family);
        options.sketch = Some(256);
        let (_, found) = scored(&digits, &options);
        println!("{family:?}: {found:.2}");
        assert!(found >= 98.0, "{family:?}: {found}");
    }
}

/// Each floor is about a point below the figure in `docs/benchmarks.md`.
#[test]
fn the_automatic_kernel_keeps_its_accuracy() {
    for (name, clusters, floor) in [
        ("mnist-0-1.npz", 2, 99.5),
        ("mnist-5-6.npz", 2, 98.0),
        ("mnist-10.npz", 10, 71.8),
        ("isolet.npz", 26, 64.1),
        ("basic-motions.npz", 4, 84.9),
        ("gas-batch2.svm.gz", 6, 56.2),
    ] {
        let Some(points) = read(name) else { return };
        let mut options = ClusterOptions::new(clusters);
        options.standardise = name.starts_with("gas");
        let (_, found) = scored(&points, &options);
        println!("{name}: {found:.2}");
        assert!(found >= floor, "{name}: {found}");
    }
}
