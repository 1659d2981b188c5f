//! Floors for the accuracy on real points, from the folder named by `SNEQ_DATA`.

use std::io::Write;
use std::path::Path;

use super::*;
use sneq_input::{Columns, InputFile, Notes, TableOptions, read_points, read_truth};

fn read(name: &str) -> Option<Sample> {
    let Some(folder) = std::env::var_os("SNEQ_DATA") else {
        // The test harness would swallow `eprintln!`.
        let notice = format!("skipped: set SNEQ_DATA to a folder that holds points/{name}\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
        return None;
    };
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let source = InputFile::open(&workspace.join(folder).join("points").join(name)).unwrap();
    let (options, columns) = (TableOptions::default(), Columns::default());
    let points = read_points(&source, options, &columns, None, false, &mut Notes::new()).unwrap();
    let rows: Vec<String> = (0..points.count()).map(|row| row.to_string()).collect();
    Some(Sample {
        values: points.values,
        dims: points.dims,
        classes: read_truth(&source, options, &columns, &rows, &[], &mut Notes::new()).unwrap(),
    })
}

fn accuracy(sample: &Sample, request: Request) -> f64 {
    let data = Data::of_points(&sample.values, sample.dims, &request).unwrap();
    100.0 * (1.0 - sample.error(&cluster(&data, &request, &[]).unwrap()))
}

#[test]
fn one_or_two_bits_an_entry_cost_at_most_a_point() {
    for (name, floor) in [("mnist-0-1.npz", 98.0), ("mnist-5-6.npz", 83.0)] {
        let Some(digits) = read(name) else { return };
        let with = |family| accuracy(&digits, request(Some(Recipe::of(family))));
        let linear = with(Family::Linear);
        assert!(linear >= floor, "{name}: {linear}");
        for family in [Family::Sign, Family::Binary, Family::Quantised(2)] {
            let found = with(family);
            println!("{name}, {family:?}: {found:.2} ({linear:.2})");
            assert!(found >= linear - 1.0, "{name}, {family:?}: {found}");
        }
    }
}

#[test]
fn sketches_made_in_one_pass_do_not_mind_sorted_input() {
    let Some(digits) = read("mnist-0-1.npz") else {
        return;
    };
    let mut rows: Vec<_> = digits
        .classes
        .iter()
        .zip(digits.values.chunks(digits.dims))
        .collect();
    rows.sort_by_key(|&(class, _)| class);
    let sorted = Sample {
        values: rows.iter().flat_map(|&(_, point)| point).copied().collect(),
        dims: digits.dims,
        classes: rows.iter().map(|&(class, _)| class.clone()).collect(),
    };
    let named = [
        Family::Sign,
        Family::Binary,
        Family::Quantised(2),
        Family::Neighbours,
    ];
    for recipe in named
        .map(|family| Some(Recipe::of(family)))
        .into_iter()
        .chain([None])
    {
        let sketch = Some(256);
        let found = accuracy(
            &sorted,
            Request {
                sketch,
                ..request(recipe)
            },
        );
        println!("{recipe:?}: {found:.2}");
        assert!(found >= 98.0, "{recipe:?}: {found}");
    }
}

#[test]
fn with_no_flags_it_passes_scikit_learn() {
    /// Of `SpectralClustering(affinity="nearest_neighbors")`: `cargo xtask bench cluster-accuracy`.
    const PEER_MEAN: f64 = 68.3;
    let sets = [
        ("mnist-0-1.npz", 2, 99.5),
        ("mnist-5-6.npz", 2, 98.0),
        ("mnist-10.npz", 10, 65.0),
        ("isolet.npz", 26, 60.0),
        ("basic-motions.npz", 4, 70.0),
        ("gas-batch2.svm.gz", 6, 50.0),
    ];
    let mut mean = 0.0;
    for (name, clusters, floor) in sets {
        let Some(sample) = read(name) else { return };
        let standardise = name.starts_with("gas");
        let found = accuracy(
            &sample,
            Request {
                clusters,
                standardise,
                ..request(None)
            },
        );
        println!("{name}: {found:.2}");
        assert!(found >= floor, "{name}: {found}");
        mean += found / sets.len() as f64;
    }
    assert!(mean > PEER_MEAN, "{mean}");
}
