//! Labelling after the fit.

use super::*;

#[test]
fn new_points_join_their_blobs_and_outliers_are_doubted() {
    const DIMS: usize = 40;
    for clusters in [2, 4] {
        let values = blobs(280, DIMS, clusters, 20.0, 7);
        let (old, new) = values.split_at(240 * DIMS);
        let stretched = new[..DIMS].iter().map(|&x| 5 * i16::from(x));
        let from_elsewhere = blobs(1, DIMS, 1, 20.0, 99).into_iter().map(i16::from);
        let outliers: Vec<i16> = stretched
            .chain(from_elsewhere)
            .chain([i16::MAX; DIMS])
            .collect();
        let dense_enough =
            all_kernels().filter(|kernel| kernel.storage != storage::Storage::Thinned(8));
        for kernel in dense_enough.chain([Kernel::sparse(Cut::Threshold(200))]) {
            finished(
                Settings::new(kernel, clusters),
                &mut Points::new(old, DIMS),
                |done, source| {
                    for index in 0..40 {
                        let placed = done
                            .assign(source, &mut Points::new(new, DIMS), index)
                            .unwrap();
                        assert_eq!(usize::from(placed.cluster), index % clusters, "{kernel:?}");
                        assert!(placed.confidence > 30, "{kernel:?}: {placed:?}");
                    }
                    for index in 0..3 {
                        let placed = done.assign(source, &mut Points::new(&outliers, DIMS), index);
                        assert!(
                            placed.unwrap().confidence < 10,
                            "{kernel:?}: outlier {index}"
                        );
                    }
                    assert_eq!(done.labels(), blob_labels(240, clusters));
                },
            );
        }
    }
}

#[test]
fn a_point_that_cannot_be_labelled_is_refused() {
    let values = blobs(20, 4, 2, 30.0, 8);
    let (settings, source) = (
        Settings::new(Kernel::sign(), 2),
        &mut Points::new(&values, 4),
    );
    let mut workspace = workspace(settings, source);
    let mut clusterer = Clusterer::new(settings, source, &mut workspace).unwrap();
    let (new, narrower) = (&mut Points::new(&values, 4), &mut Points::new(&values, 2));
    assert_eq!(clusterer.assign(source, new, 0), Err(Error::Unfinished));
    assert_eq!(clusterer.step(narrower), Err(Error::SourceChanged));
    clusterer.run(source).unwrap();
    assert_eq!(clusterer.assign(source, narrower, 0), Err(Error::Dims));
    assert_eq!(clusterer.assign(source, new, 20), Err(Error::NoSuchPoint));
}

#[test]
fn neither_copies_nor_outliers_make_a_gap_look_normal() {
    let run = |from: i16, count: i16| (from..from + count).collect::<Vec<_>>();
    let cases: [(Vec<i16>, &[i16], &[i16]); 6] = [
        (
            [vec![0; 20], run(1000, 20)].concat(),
            &[0, 1010],
            &[400, -900],
        ),
        ([vec![0; 8], run(1000, 200)].concat(), &[1020], &[400, -900]),
        ([0, 1000, 2000].repeat(20), &[], &[400, -900, 2500]),
        (
            [run(0, 20), run(1000, 20), vec![5000]].concat(),
            &[7],
            &[3500, 8000],
        ),
        (
            [run(0, 20), run(1000, 20), vec![5000, 9000, 5500]].concat(),
            &[7],
            &[3500, 7000],
        ),
        (
            [run(0, 20), run(1000, 20)].concat().repeat(12),
            &[7, 21, 1021],
            &[400, 1100],
        ),
    ];
    for (old, normal, strange) in cases {
        for kernel in [Kernel::neighbours(), Kernel::sign(), Kernel::linear()] {
            finished(
                Settings::new(kernel, 2),
                &mut Points::new(&old, 1),
                |done, source| {
                    for &value in normal.iter().chain(strange) {
                        let placed = done
                            .assign(source, &mut Points::new(&[value], 1), 0)
                            .unwrap();
                        let is_graph = kernel.storage.is_graph();
                        match normal.contains(&value) {
                            true => {
                                assert!(placed.confidence > 50 || !is_graph, "{value} in {old:?}")
                            }
                            false => {
                                assert!(placed.confidence < 5, "{kernel:?}: {value} in {old:?}")
                            }
                        }
                    }
                },
            );
        }
    }
}
