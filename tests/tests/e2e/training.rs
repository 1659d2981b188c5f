//! `sneq train` and `sneq eval` on small graphs.

use std::fs;
use std::path::Path;

use sneq_formats::model::Model;
use sneq_tests::{eval_row, planted, refuses, sneq, succeeds};
use tempfile::{TempDir, tempdir};

const ALL_FILES: &str = "edges.csv --features tags.csv --labels labels.csv";

fn planted(nodes: u64) -> TempDir {
    let folder = tempdir().unwrap();
    planted::write(folder.path(), nodes);
    folder
}

fn trained(folder: &Path, arguments: &str) -> Vec<u8> {
    succeeds(folder, &format!("train {arguments} -o model.sneq"));
    fs::read(folder.join("model.sneq")).unwrap()
}

#[test]
fn both_recipes_find_communities_with_and_without_attributes_and_labels() {
    let folder = planted(200);
    for recipe in ["", "--recipe paper --steps 150"] {
        for files in [
            "edges.csv",
            "edges.csv --features tags.csv",
            "edges.csv --labels labels.csv",
        ] {
            trained(folder.path(), &format!("{files} {recipe}"));
            let found = planted::communities(&succeeds(
                folder.path(),
                "recommend model.sneq n1 n5 n9 n13 --format csv",
            ));
            assert!(
                found.iter().filter(|&&community| community == 1).count() >= 32,
                "{files} {recipe}: {found:?}"
            );
        }
    }
}

#[test]
fn nodes_with_no_attributes_go_by_their_edges_in_both_recipes() {
    let folder = planted(200);
    fs::write(
        folder.path().join("few.csv"),
        "node,tags\nn0,a|b\nn4,a|c\nn2,b|c\n",
    )
    .unwrap();
    for recipe in ["", "--recipe paper --steps 150"] {
        let figure = eval_row(
            folder.path(),
            &format!("edges.csv --features few.csv --no-baselines {recipe}"),
            "codes",
        );
        assert!(figure("auc") > 68.0, "{recipe}: {}", figure("auc"));
    }
}

#[test]
fn nodes_with_no_edge_do_not_make_random_edges_look_learnable() {
    let folder = tempdir().unwrap();
    let edge = |at: u64| format!("{},{}\n", at % 150, 150 + planted::scrambled(at) % 150);
    let catalogue = (150..3000).map(|node| format!("{node},t{}\n", planted::scrambled(node) % 9));
    let catalogue = format!("node,tags\n{}", String::from_iter(catalogue));
    fs::write(folder.path().join("catalogue.csv"), catalogue).unwrap();
    let any_edge = |at: u64| format!("{},{}\n", at % 300, planted::scrambled(at) % 300);
    for (edges, kind) in [
        (String::from_iter((0..3000).map(edge)), "--bipartite"),
        (String::from_iter((0..3000).map(any_edge)), ""),
    ] {
        fs::write(folder.path().join("random.csv"), edges).unwrap();
        let line = format!("random.csv --features catalogue.csv --no-baselines --steps 30 {kind}");
        let auc = eval_row(folder.path(), &line, "codes")("auc");
        assert!((42.0..58.0).contains(&auc), "{kind}: {auc}");
    }
}

#[test]
fn labels_are_no_attributes_however_their_file_is_spelt() {
    let folder = planted(64);
    let rows: String = (0..64)
        .map(|node| format!("n{node},{},c{}\n", node % 7, node % 4))
        .collect();
    fs::write(
        folder.path().join("both.csv"),
        format!("node,size,label\n{rows}"),
    )
    .unwrap();
    let [plain, dotted] = ["", "./"].map(|start| {
        trained(
            folder.path(),
            &format!("edges.csv --steps 5 --features {start}both.csv --labels both.csv"),
        )
    });
    assert_eq!(plain, dotted);
}

#[test]
fn labels_shape_the_codes_in_both_recipes() {
    let folder = planted(200);
    for recipe in ["", "--recipe paper"] {
        let [plain, labelled] = ["", "--labels labels.csv"].map(|labels| {
            trained(
                folder.path(),
                &format!("edges.csv --steps 30 {labels} {recipe}"),
            )
        });
        assert_ne!(
            Model::open(&plain).unwrap().packed_codes(),
            Model::open(&labelled).unwrap().packed_codes()
        );
    }
}

#[test]
fn a_large_graph_gains_by_coding_likely_partners_alike() {
    // Two layers of cliques of five, so that every node has friends in two places.
    const NODES: u64 = 70_000;
    let clique = |first: u64| (0..5).flat_map(move |a| (0..a).map(move |b| [first + a, first + b]));
    let edges = (0..NODES).step_by(5).flat_map(clique);
    let row = |ends: [u64; 2]| {
        let [[a, b], [c, d]] = [ends, ends.map(|end| end * 7919 % NODES)];
        format!("{a},{b}\n{c},{d}\n")
    };
    let folder = tempdir().unwrap();
    fs::write(
        folder.path().join("cliques.csv"),
        String::from_iter(edges.map(row)),
    )
    .unwrap();
    let ndcg = |flags| {
        eval_row(
            folder.path(),
            &format!("cliques.csv --steps 12 --no-baselines {flags}"),
            "codes",
        )("ndcg")
    };
    let (together, apart) = (ndcg(""), ndcg("--without companions"));
    assert!(together > apart + 2.0, "{together} against {apart}");
}

#[test]
fn one_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let folder = planted(1200);
    for recipe in ["--steps 20 --with-edges", "--steps 20 --recipe paper"] {
        let run = |flags: &str| trained(folder.path(), &format!("{ALL_FILES} {recipe} {flags}"));
        let first = run("--threads 1");
        assert!(
            ["--threads 2", "--threads 5"]
                .iter()
                .all(|flags| run(flags) == first),
            "{recipe}"
        );
        assert_ne!(run("--seed 1"), first);
    }
}

#[test]
fn the_smallest_graphs_train() {
    let folder = tempdir().unwrap();
    let ring: String = (0..34)
        .map(|node| format!("{node} {}\n", (node + 1) % 34))
        .collect();
    for (edges, others) in [
        ("0 1\n", 1),
        ("0 1\n1 2\n", 2),
        ("0 1\n1 2\n0 2\n", 2),
        (&ring, 10),
    ] {
        fs::write(folder.path().join("edges.txt"), edges).unwrap();
        for flags in [
            "",
            "--steps 1",
            "--recipe paper --steps 5",
            "--bits 256",
            "--save-encoder e",
        ] {
            trained(folder.path(), &format!("edges.txt {flags}"));
            assert_eq!(
                succeeds(folder.path(), "recommend model.sneq 0 --format csv")
                    .lines()
                    .count(),
                1 + others
            );
        }
    }
    fs::write(folder.path().join("edges.txt"), "0 1\n1 2\n").unwrap();
    assert!(refuses(folder.path(), "eval edges.txt").contains("too small"));
}

#[test]
fn any_shape_of_code_trains_to_its_stated_bits() {
    let folder = planted(64);
    for (flags, shape) in [
        ("--recipe paper", (16, 8)),
        ("--recipe paper --codebooks 8 --words 16", (8, 16)),
        ("--words 256", (6, 256)),
        ("--codebooks 5 --words 2", (5, 2)),
        ("--bits 32", (8, 16)),
    ] {
        let file = trained(folder.path(), &format!("edges.csv --steps 5 {flags}"));
        let found = Model::open(&file).unwrap().shape();
        assert_eq!((found.codebooks(), found.words()), shape);
    }
    assert!(refuses(folder.path(), "train edges.csv -o m --words 12").contains("power of two"));
}

#[test]
fn max_size_takes_the_most_bits_that_fit() {
    let folder = planted(400);
    for flags in ["", "--with-edges"] {
        let file = trained(
            folder.path(),
            &format!("{ALL_FILES} --steps 5 --max-size 12KiB {flags}"),
        );
        let bits = Model::open(&file).unwrap().shape().code_bits();
        let larger = trained(
            folder.path(),
            &format!("{ALL_FILES} --steps 5 --bits {} {flags}", bits + 4),
        );
        assert!(
            file.len() <= 12 * 1024 && larger.len() > 12 * 1024,
            "{} and {}",
            file.len(),
            larger.len()
        );
    }
    assert!(
        refuses(folder.path(), "train edges.csv -o m --max-size 1KiB").contains("raise --max-size")
    );
}

#[test]
fn columns_on_wild_scales_train_as_well_as_scaled_ones() {
    let folder = planted(400);
    let auc = |units: [f64; 3]| {
        let noise = |key: u64| (planted::scrambled(key) % 100) as f64 / 200.0;
        let row = |node: u64| {
            let [high, low] = [node % 2, node / 2 % 2].map(|bit| bit as f64);
            format!(
                "n{node},{},{},{}\n",
                (high + noise(node) + 5.0) * units[0],
                (low + noise(node + 999)) * units[1],
                units[2]
            )
        };
        fs::write(
            folder.path().join("numbers.csv"),
            format!("node,a,b,c\n{}", (0..400).map(row).collect::<String>()),
        )
        .unwrap();
        eval_row(
            folder.path(),
            "edges.csv --features numbers.csv --no-baselines",
            "codes",
        )("auc")
    };
    let (scaled, wild) = (auc([1.0; 3]), auc([1e6, 1e-6, 7e20]));
    assert!(
        scaled > 75.0 && (scaled - wild).abs() < 1.0,
        "{scaled} and {wild}"
    );
}

#[test]
fn a_node_with_attributes_and_no_edge_is_coded_from_them() {
    let folder = planted(400);
    let tags = folder.path().join("tags.csv");
    fs::write(
        &tags,
        fs::read_to_string(&tags).unwrap() + "loner,t2a|t2b\n",
    )
    .unwrap();
    trained(folder.path(), "edges.csv --features tags.csv");
    assert_eq!(
        planted::communities(&succeeds(
            folder.path(),
            "recommend model.sneq loner --format csv"
        )),
        [2; 10]
    );
}

#[test]
fn a_failed_run_leaves_the_old_model_as_it_was() {
    let folder = planted(64);
    let old = trained(folder.path(), "edges.csv --steps 1");
    fs::write(folder.path().join("bad.csv"), "node,size\nn0,1\nn1,NaN\n").unwrap();
    for flags in [
        "--features bad.csv",
        "--max-size 100",
        "--save-encoder ./model.sneq",
        "--save-encoder nowhere/e",
    ] {
        refuses(
            folder.path(),
            &format!("train edges.csv -o model.sneq {flags}"),
        );
        assert_eq!(fs::read(folder.path().join("model.sneq")).unwrap(), old);
    }
    assert!(refuses(folder.path(), "train edges.csv -o edges.csv").contains("is an input"));
    sneq(folder.path())
        .args(["train", "edges.csv", "-o", "m", "--items-only"])
        .assert()
        .code(2);
}

#[test]
fn a_cpu_build_says_how_to_get_cuda() {
    let message = refuses(
        tempdir().unwrap().path(),
        "train edges.csv -o m --backend cuda",
    );
    assert!(message.contains("cargo xtask cuda build"), "{message}");
}

#[test]
fn a_saved_split_divides_the_edges_and_does_not_depend_on_the_recipe() {
    let folder = planted(400);
    let split = |flags: &str| {
        succeeds(
            folder.path(),
            &format!("eval {ALL_FILES} --steps 3 --save-split split {flags}"),
        );
        ["train", "validation", "test", "non-edges", "labelled"].map(|name| {
            let text = fs::read_to_string(folder.path().join(format!("split/{name}.csv"))).unwrap();
            text.lines()
                .skip(1)
                .map(str::to_owned)
                .collect::<std::collections::BTreeSet<_>>()
        })
    };
    let [train, validation, test, non_edges, labelled] = split("");
    let edges = (train.len() + validation.len() + test.len()) as f64;
    assert_eq!(
        [validation.len(), test.len(), labelled.len()],
        [
            (0.05 * edges).round() as usize,
            (0.1 * edges).round() as usize,
            40
        ]
    );
    assert!(
        train.is_disjoint(&test) && train.is_disjoint(&validation) && validation.is_disjoint(&test)
    );
    assert!(
        [&train, &validation, &test]
            .iter()
            .all(|edges| edges.is_disjoint(&non_edges))
    );
    assert_eq!(split("--recipe paper --bits 24")[2], test);
    assert!(
        split("--spare-test")[..3]
            .iter()
            .all(|pairs| pairs.is_disjoint(&test))
    );
}

#[test]
fn on_a_graph_with_no_structure_nothing_leaks_from_the_test_pairs() {
    let folder = tempdir().unwrap();
    // Every node has the same degree, so that not even popularity helps.
    let mut edges = String::new();
    for round in 0..5 {
        let mut order: Vec<u64> = (0..600).collect();
        order.sort_by_key(|node| planted::scrambled(1000 * round + node));
        edges.extend(
            (0..600).map(|place| format!("{},{}\n", order[place], order[(place + 1) % 600])),
        );
    }
    fs::write(folder.path().join("edges.csv"), edges).unwrap();
    let figure = eval_row(
        folder.path(),
        "edges.csv --no-baselines --with-edges",
        "codes+edges",
    );
    assert!(figure("ndcg") < 10.0, "{}", figure("ndcg"));
}
