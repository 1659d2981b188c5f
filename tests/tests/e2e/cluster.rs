//! `sneq cluster`, on generated points and a trained model.

use std::fs;

use rand::prelude::*;
use serde_json::Value;
use sneq_tests::{real_data, refuses, sneq, succeeds};
use tempfile::TempDir;

const KERNELS: [&str; 7] = [
    "auto",
    "sign",
    "binary",
    "quantised",
    "sparse --density 0.5",
    "neighbours",
    "linear",
];

/// Point i is in blob i % `blobs`, which is 60 from the origin along its own axes, with noise of ±8.
fn blobs(count: usize, dims: usize, blobs: usize, seed: u64) -> Vec<Vec<f64>> {
    let random = &mut SmallRng::seed_from_u64(seed);
    let mut value = |point: usize, dim: usize| {
        f64::from(60 * i32::from(dim % blobs == point % blobs) + random.random_range(-8..=8))
    };
    (0..count)
        .map(|point| (0..dims).map(|dim| value(point, dim)).collect())
        .collect()
}

fn in_turn(count: usize, clusters: usize) -> Vec<usize> {
    (0..count).map(|point| point % clusters).collect()
}

struct Folder(TempDir);

/// What one run printed and reported.
struct Run {
    rows: Vec<Value>,
    labels: Vec<usize>,
    notes: String,
    report: Value,
}

impl Folder {
    fn new(points: &[Vec<f64>]) -> Self {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.write("points.csv", points);
        folder
    }

    fn write(&self, name: &str, points: &[Vec<f64>]) {
        let line = |point: &Vec<f64>| {
            let cells: Vec<String> = point.iter().map(f64::to_string).collect();
            cells.join(",") + "\n"
        };
        let text: String = points.iter().map(line).collect();
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn run(&self, flags: &str) -> Run {
        let line = format!("cluster points.csv --format json --report report.json {flags}");
        let run = sneq(self.0.path()).args(line.split(' ')).assert().success();
        let rows: Vec<Value> = serde_json::from_slice(&run.get_output().stdout).unwrap();
        let label = |row: &Value| row["cluster"].as_u64().unwrap() as usize;
        let report = fs::read(self.0.path().join("report.json")).unwrap();
        Run {
            labels: rows.iter().map(label).collect(),
            rows,
            notes: String::from_utf8_lossy(&run.get_output().stderr).into_owned(),
            report: serde_json::from_slice(&report).unwrap(),
        }
    }

    fn refuses(&self, flags: &str) -> String {
        refuses(self.0.path(), &format!("cluster points.csv {flags}"))
    }
}

#[test]
fn three_blobs_are_found_and_two_clusters_get_a_diagnosis() {
    let folder = Folder::new(&blobs(90, 12, 3, 1));
    for kernel in KERNELS {
        let run = folder.run(&format!("-k 3 --kernel {kernel}"));
        assert_eq!(run.labels, in_turn(90, 3), "{kernel}");
        assert!(!run.notes.contains("warning"), "{kernel}: {}", run.notes);
    }
    let run = folder.run("-k 2");
    assert_eq!(run.labels[3..], run.labels[..87]);
    assert!(run.notes.contains("3 separate groups"), "{}", run.notes);
}

#[test]
fn the_output_has_the_documented_form() {
    let folder = Folder::new(&blobs(60, 12, 3, 2));
    let csv = succeeds(
        folder.0.path(),
        "cluster points.csv --clusters 3 --format csv",
    );
    assert!(
        csv.starts_with("point,cluster\n0,0\n1,1\n2,2\n3,0\n"),
        "{csv}"
    );

    let report = folder.run("-k 3 --kernel sign").report;
    assert_eq!(
        (&report["kernel"], &report["density"]),
        (&"sign".into(), &1.0.into())
    );
    assert!(report["converged"] == true && report["stands_clear"] == true);
    assert!(report["kernel_bytes"].as_u64().unwrap() < report["workspace_bytes"].as_u64().unwrap());
    // Three blocks of 20 with +1 inside and −1 outside have the eigenvalue 2 · 20 − 1, twice.
    for value in &report["eigenvalues"].as_array().unwrap()[..2] {
        assert!(
            (value.as_f64().unwrap() * 12_f64.sqrt() - 39.0).abs() < 0.05,
            "{report}"
        );
    }
}

#[test]
fn truth_is_scored_and_drawn() {
    let folder = Folder::new(&blobs(60, 12, 3, 3));
    let class = |point: usize| ["oak\n", "<elm>\n", "ash\n"][if point < 6 { 0 } else { point % 3 }];
    fs::write(
        folder.0.path().join("truth.txt"),
        (0..60).map(class).collect::<String>(),
    )
    .unwrap();
    let printed = succeeds(
        folder.0.path(),
        "cluster points.csv -k 3 --truth truth.txt --plot plot.svg",
    );
    assert!(printed.contains("accuracy     93.33%, NMI"), "{printed}");
    let svg = fs::read_to_string(folder.0.path().join("plot.svg")).unwrap();
    for text in ["cluster 2", "&lt;elm&gt;", "Largest eigenvalues"] {
        assert!(svg.contains(text), "{text}");
    }
}

#[test]
fn a_point_with_an_empty_row_and_an_empty_kernel_are_survived() {
    let mut points = blobs(60, 12, 3, 4);
    let mean = |dim: usize| points.iter().map(|point| point[dim]).sum::<f64>() / 60.0;
    points.push((0..12).map(mean).collect());
    let folder = Folder::new(&points);
    assert_eq!(
        folder.run("-k 3 --kernel binary").labels[..60],
        in_turn(60, 3)
    );
    let empty = folder.run("-k 3 --kernel binary --threshold 9");
    assert!(
        empty.notes.contains("no inner product passes the cut"),
        "{}",
        empty.notes
    );
}

#[test]
fn two_points_get_two_labels() {
    let folder = Folder::new(&[vec![5.0, 1.0, 9.0], vec![-3.0, 7.0, 2.0]]);
    for kernel in KERNELS {
        assert_eq!(
            folder.run(&format!("-k 2 --kernel {kernel}")).labels,
            [0, 1],
            "{kernel}"
        );
    }
    assert!(
        folder
            .refuses("-k 3")
            .contains("3 clusters need at least as many points")
    );
}

#[test]
fn identical_points_are_one_cluster_and_it_says_so() {
    let folder = Folder::new(&vec![vec![0.25; 5]; 40]);
    for kernel in KERNELS {
        let run = folder.run(&format!("-k 3 --kernel {kernel}"));
        assert_eq!(run.labels, [0; 40], "{kernel}");
        assert!(
            run.notes.contains("found only 1 cluster of the 3"),
            "{}",
            run.notes
        );
    }
}

#[test]
fn units_change_no_label() {
    let points = blobs(90, 12, 3, 5);
    let moved = |change: &dyn Fn(usize, f64) -> f64| {
        let point = |point: &Vec<f64>| (0..12).map(|dim| change(dim, point[dim])).collect();
        Folder::new(&points.iter().map(point).collect::<Vec<_>>())
    };
    for (gain, offset) in [
        (1.0 / 76.0, 8.0 / 76.0),
        (1e-30, 0.0),
        (1e30, 0.0),
        (1.0, 1e6),
        (0.37, 4e9),
        (1.0, -1.7e15),
    ] {
        let folder = moved(&|_, value| gain * value + offset);
        assert_eq!(
            folder.run("-k 3").labels,
            in_turn(90, 3),
            "{gain}, {offset}"
        );
    }
    // The first column alone tells only one blob from the others, and the second is constant.
    let folder = moved(&|dim, value| value * [1e6, 0.0, 1e-6][dim.min(2)]);
    assert_ne!(folder.run("-k 3").labels, in_turn(90, 3));
    assert_eq!(folder.run("-k 3 --standardise").labels, in_turn(90, 3));
}

#[test]
fn new_points_are_labelled_and_an_outlier_is_doubted() {
    let folder = Folder::new(&blobs(90, 12, 3, 6));
    let mut new = blobs(9, 12, 3, 7);
    new.push((0..12).map(|dim| [-200.0, 150.0][dim / 6]).collect());
    folder.write("new.csv", &new);
    for flags in KERNELS.into_iter().chain(["sign --sketch 256"]) {
        let run = folder.run(&format!("-k 3 --assign new.csv --kernel {flags}"));
        assert_eq!(run.labels[..9], in_turn(9, 3), "{flags}");
        let confidence = |row: &Value| row["confidence"].as_f64().unwrap();
        assert!(
            run.rows[..9].iter().all(|row| confidence(row) > 0.3),
            "{flags}: {:?}",
            run.rows
        );
        assert!(confidence(&run.rows[9]) < 0.1, "{flags}");
    }
    folder.write("new.csv", &blobs(9, 11, 3, 7));
    assert!(
        folder
            .refuses("-k 3 --assign new.csv")
            .contains("11 values")
    );
}

#[test]
fn the_printed_ram_is_enough_and_a_byte_less_is_not() {
    let folder = Folder::new(&blobs(300, 12, 3, 8));
    for kernel in [
        "sign",
        "binary --threshold 0.9",
        "neighbours",
        "sign --sketch 64",
    ] {
        let flags = format!("-k 3 --kernel {kernel}");
        let needed = folder.run(&flags).report["workspace_bytes"]
            .as_u64()
            .unwrap();
        folder.run(&format!("{flags} --ram {needed}"));
        let refusal = folder.refuses(&format!("{flags} --ram {}", needed - 1));
        assert!(
            refusal.contains(&format!("needs {needed} bytes")),
            "{refusal}"
        );
    }
}

#[test]
fn less_ram_gets_a_smaller_kernel() {
    // Two blobs that noise all but hides from any ten neighbours.
    let random = &mut SmallRng::seed_from_u64(9);
    let mut value = |point: usize| (point % 2) as f64 * 0.15 + random.random::<f64>();
    let points: Vec<_> = (0..1024)
        .map(|point| (0..128).map(|_| value(point)).collect())
        .collect();
    let folder = Folder::new(&points);
    for (flags, kibibytes, kernel) in [
        ("auto", 200, "quantised"),
        ("auto", 96, "sign"),
        ("auto", 20, "linear"),
        ("binary", 64, "binary"),
    ] {
        let run = folder.run(&format!("-k 2 --kernel {flags} --ram {kibibytes}KiB"));
        assert_eq!(run.report["kernel"], kernel);
        assert!(run.report["workspace_bytes"].as_u64().unwrap() <= kibibytes << 10);
        assert!(run.notes.contains(kernel), "{}", run.notes);
        let wrong =
            (run.labels.iter().zip(in_turn(1024, 2))).filter(|(found, class)| *found != class);
        let wrong = wrong.count();
        assert!(wrong.min(1024 - wrong) < 30, "{kernel}: {wrong}");
    }
    assert!(folder.refuses("-k 2 --ram 1KiB").contains("no kernel fits"));
}

#[test]
fn threads_change_nothing() {
    let folder = Folder::new(&blobs(700, 12, 5, 10));
    for kernel in KERNELS {
        let [one, three] = [1, 3]
            .map(|threads| folder.run(&format!("-k 4 --kernel {kernel} --threads {threads}")));
        assert_eq!(
            (one.labels, one.report),
            (three.labels, three.report),
            "{kernel}"
        );
    }
}

#[test]
fn bad_points_and_flags_are_refused_and_nothing_is_overwritten() {
    let mut points = blobs(60, 12, 3, 11);
    let folder = Folder::new(&points);
    for flags in [
        "-k 1",
        "-k 2 --kernel sign --threshold 1",
        "-k 2 --density 2",
        "-k 2 --sketch 100",
    ] {
        let line = format!("cluster points.csv {flags}");
        sneq(folder.0.path()).args(line.split(' ')).assert().code(2);
    }
    assert!(
        folder
            .refuses("-k 2 --report points.csv")
            .contains("points.csv")
    );
    assert_eq!(folder.run("-k 3").labels, in_turn(60, 3));

    let report = || fs::read(folder.0.path().join("report.json")).unwrap();
    let before = report();
    points[36][4] = f64::NAN;
    folder.write("points.csv", &points);
    let refusal = folder.refuses("-k 3 --report report.json");
    assert!(
        ["points.csv", "line 37", "column 5"]
            .iter()
            .all(|part| refusal.contains(part)),
        "{refusal}"
    );
    assert_eq!(report(), before);
}

#[test]
fn codes_trained_without_labels_fall_into_the_topics() {
    let Some(graph) = real_data("graphs/cora_ml.npz") else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::copy(graph, folder.join("cora.npz")).unwrap();
    succeeds(folder, "train cora.npz -o cora.sneq --without labels");
    let all = succeeds(
        folder,
        "cluster cora.sneq -k 7 --truth cora.npz --report report.json --format csv",
    );
    assert_eq!(all.lines().count(), 1 + 2995);
    let report: Value =
        serde_json::from_slice(&fs::read(folder.join("report.json")).unwrap()).unwrap();
    assert!(report["accuracy"].as_f64().unwrap() >= 60.0, "{report}");

    let some: String = (0..300).rev().map(|node| format!("{node}\n")).collect();
    fs::write(folder.join("some.txt"), some).unwrap();
    fs::write(folder.join("new.txt"), "2000\n7\n").unwrap();
    let line = "cluster cora.sneq -k 3 --only some.txt --format csv";
    let subset = succeeds(folder, line);
    assert!(subset.starts_with("point,cluster\n299,0\n") && subset.lines().count() == 301);
    let new = succeeds(folder, &format!("{line} --assign new.txt"));
    assert!(
        new.starts_with("point,cluster,confidence\n2000,") && new.lines().count() == 3,
        "{new}"
    );
}

#[test]
fn a_table_shows_a_model_s_display_names() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("edges.csv"), "a,b\nb,c\nc,a\nx,y\ny,z\nz,x\n").unwrap();
    let items = "id,title,size\na,Ash,1\nb,Beech,1\nc,Cedar,1\nx,Xenon,9\ny,Yttrium,9\nz,Zinc,9\n";
    fs::write(folder.join("items.csv"), items).unwrap();
    succeeds(
        folder,
        "train edges.csv --features items.csv --name-column title --steps 30 -o model.sneq",
    );
    let table = succeeds(folder, "cluster model.sneq -k 2");
    let last: Vec<&str> = table.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(last, ["z", "1", "Zinc"]);
    let csv = succeeds(folder, "cluster model.sneq -k 2 --format csv");
    assert_eq!(csv, "point,cluster\na,0\nb,0\nc,0\nx,1\ny,1\nz,1\n");
}

#[test]
fn a_sentinel_value_and_lost_fractions_are_pointed_out() {
    let mut points = blobs(90, 6, 3, 0);
    let folder = Folder::new(&points);
    assert!(!folder.run("--clusters 3").notes.contains("farther out"));
    folder.write("new.csv", &[vec![0.45; 6]]);
    assert!(
        folder
            .run("--clusters 3 --assign new.csv")
            .notes
            .contains("are rounded")
    );
    points[37][2] = 999_999.0;
    assert!(
        Folder::new(&points)
            .run("--clusters 3")
            .notes
            .contains("point 37 lies")
    );
}

/// Two rings of 80 places, each written `times` times.
pub fn repeated_rings(times: usize) -> String {
    let row = |place: usize| {
        let (sin, cos) = (place as f64 * std::f64::consts::TAU / 80.0).sin_cos();
        let radius = [1.0, 3.0][place / 80];
        format!("{:.2},{:.2}\n", radius * cos, radius * sin).repeat(times)
    };
    (0..160).map(row).collect()
}

#[test]
fn repeated_rows_change_no_label() {
    let folder = Folder::new(&[]);
    for times in [1, 4, 12] {
        fs::write(folder.0.path().join("points.csv"), repeated_rings(times)).unwrap();
        for clusters in ["2", "auto"] {
            let run = folder.run(&format!("-k {clusters}"));
            assert!(
                run.labels == [vec![0; 80 * times], vec![1; 80 * times]].concat(),
                "{times}, {clusters}"
            );
            assert!(!run.notes.contains("warning"), "{}", run.notes);
        }
    }
}

#[test]
fn no_strange_point_is_assigned_with_confidence() {
    let run = |from: i32| (from..from + 20).map(f64::from);
    let two_runs = |from: i32| run(0).chain(run(from));
    let lone =
        |values: &mut dyn Iterator<Item = f64>| values.map(|value| vec![value]).collect::<Vec<_>>();
    let beside = |constant: f64| two_runs(1000).map(|value| vec![value, constant]).collect();
    // In each, the first new point is normal and the others are not.
    #[rustfmt::skip]
    let cases: [(Vec<_>, &str, &[&[f64]]); 7] = [
        (lone(&mut [0.0; 20].into_iter().chain(run(1000))), "", &[&[0.0], &[400.0], &[-900.0]]),
        (lone(&mut two_runs(1000).chain([5000.0])), "", &[&[1010.0], &[3500.0], &[8000.0]]),
        (beside(0.0), " --standardise", &[&[10.0, 0.0], &[10.0, 30_000.0]]),
        (beside(0.1), " --standardise", &[&[10.0, 0.1], &[10.0, 0.2]]),
        (lone(&mut two_runs(32_748)), "", &[&[32_760.0], &[40_000.0], &[1e9], &[-1e30]]),
        (vec![vec![0.25]; 20], "", &[&[0.25], &[0.6]]),
        (two_runs(100).map(|x| vec![x + 9.0, 130.0 - x]).collect(), " --sketch 256", &[&[19.0, 120.0], &[190.0, 1200.0]]),
    ];
    for (points, flags, new) in cases {
        let folder = Folder::new(&points);
        folder.write(
            "new.csv",
            &new.iter().map(|point| point.to_vec()).collect::<Vec<_>>(),
        );
        let rows = folder.run(&format!("-k 2 --assign new.csv{flags}")).rows;
        let confidences: Vec<f64> = rows
            .iter()
            .map(|row| row["confidence"].as_f64().unwrap())
            .collect();
        let is_doubted = confidences[1..].iter().all(|&confidence| confidence < 0.05);
        assert!(
            confidences[0] > 0.5 && is_doubted,
            "{new:?}: {confidences:?}"
        );
    }
}

#[test]
fn the_number_of_clusters_and_of_neighbours_can_be_left_open() {
    for count in [1, 2, 5] {
        let run = Folder::new(&blobs(400, 12, count, 12)).run("--clusters auto");
        assert_eq!(run.labels, in_turn(400, count));
        assert!(
            run.notes.contains("19 neighbours") && !run.notes.contains("warning"),
            "{}",
            run.notes
        );
    }
    let folder = Folder::new(&blobs(400, 12, 2, 12));
    assert_eq!(
        folder.run("-k 2 --neighbours 32").report["kernel_bytes"],
        400 * 32 * 2
    );
    for flags in [
        "-k auto --kernel sign",
        "-k 2 --kernel sign --neighbours 5",
        "-k 2 --neighbours 0",
    ] {
        let line = format!("cluster points.csv {flags}");
        sneq(folder.0.path()).args(line.split(' ')).assert().code(2);
    }
}
