//! `sneq pack`, queries by vector, and vectors that leave with their biases.

use std::fs;
use std::path::Path;

use sneq_formats::board::Board;
use sneq_tests::planted::{self, scrambled};
use sneq_tests::{Device, column, refuses, says, sneq, succeeds};
use tempfile::tempdir;

type Rows = Vec<Vec<f64>>;

fn made_up(count: u64, first: u64, offset: f64) -> Rows {
    let value = |key| (scrambled(key) % 2001) as f64 / 1000.0 - 1.0 + offset;
    (first..first + count)
        .map(|row| (0..6).map(|dim| value(6 * row + dim)).collect())
        .collect()
}

/// Writes a line for each row: what `start` gives for its number, and then its values.
fn write(path: &Path, top: &str, start: impl Fn(usize) -> String, gap: &str, rows: &Rows) {
    let line = |(row, values): (usize, &Vec<f64>)| {
        start(row) + &Vec::from_iter(values.iter().map(f64::to_string)).join(gap) + "\n"
    };
    fs::write(
        path,
        top.to_owned() + &String::from_iter(rows.iter().enumerate().map(line)),
    )
    .unwrap();
}

fn write_plain(path: &Path, rows: &Rows) {
    write(path, "", |_| String::new(), ",", rows);
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The share of each query's true top 10 among the ten that were `found` for it.
fn recall(found: &[String], queries: &Rows, rows: &Rows, metric: &str) -> f64 {
    let hits = |(query, found): (&Vec<f64>, &[String])| {
        let score = |row: &Vec<f64>| match metric {
            "dot" => dot(query, row),
            "cosine" => dot(query, row) / dot(row, row).sqrt(),
            _ => -query
                .iter()
                .zip(row)
                .map(|(a, b)| (a - b).powi(2))
                .sum::<f64>(),
        };
        let mut best = Vec::from_iter(rows.iter().map(score).zip(0..));
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        best[..10]
            .iter()
            .filter(|(_, row)| found.contains(&format!("{row}")))
            .count()
    };
    queries
        .iter()
        .zip(found.chunks(10))
        .map(hits)
        .sum::<usize>() as f64
        / (10 * queries.len()) as f64
}

fn exported(folder: &Path, words: &str, width: usize) -> Rows {
    let npy = sneq(folder)
        .args(format!("export m.sneq --as npy -o - {words}").split_whitespace())
        .unwrap()
        .stdout;
    let values = Vec::from_iter(
        npy[128..]
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f64::from(f32::from_le_bytes(bytes))),
    );
    values.chunks(width).map(<[f64]>::to_vec).collect()
}

#[test]
fn each_metric_finds_its_own_neighbours_on_the_host_and_on_a_device() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    Device::start(&folder.join("port"), Board::MICROBIT);
    for (metric, offset) in [
        ("dot", 0.3),
        ("cosine", 0.3),
        ("distance", 0.3),
        ("distance", 50_000.0),
    ] {
        let (rows, queries) = (made_up(500, 0, offset), made_up(20, 500, offset));
        write_plain(&folder.join("rows.csv"), &rows);
        write_plain(&folder.join("queries.csv"), &queries);
        succeeds(
            folder,
            &format!("pack rows.csv --metric {metric} --bits 48 -o m.sneq"),
        );
        let ask = "--vectors queries.csv";
        let found = column(folder, &format!("recommend m.sneq {ask}"), "node");
        let share = recall(&found, &queries, &rows, metric);
        assert!(share > 0.93, "{metric} at {offset}: {share}");
        succeeds(folder, "device --port port push m.sneq");
        assert_eq!(
            column(
                folder,
                &format!("device --port port recommend {ask} --names m.sneq"),
                "node"
            ),
            found
        );
        if metric != "cosine" {
            let back = exported(folder, "", 6);
            assert!(
                back.iter()
                    .flatten()
                    .zip(rows.iter().flatten())
                    .all(|(a, b)| (a - b).abs() < 0.1)
            );
        }
    }
}

#[test]
fn the_same_vectors_give_the_same_model_however_they_were_saved() {
    let folder = tempdir().unwrap();
    let (folder, rows) = (folder.path(), made_up(60, 0, 0.0));
    let id = |row: usize| (scrambled(row as u64) % 90_000).to_string();
    write_plain(&folder.join("plain"), &rows);
    fs::write(
        folder.join("ids.txt"),
        String::from_iter((0..60).map(|row| id(row) + "\n")),
    )
    .unwrap();
    write(
        &folder.join("headed"),
        "movieId,a,b,c,d,e,f\n",
        |row| id(row) + ",",
        ",",
        &rows,
    );
    write(
        &folder.join("pandas"),
        ",item_id,0,1,2,3,4,5\n",
        |row| format!("{row},{},", id(row)),
        ",",
        &rows,
    );
    write(&folder.join("bare"), "", |row| id(row) + "\t", "\t", &rows);
    write(
        &folder.join("word2vec"),
        "60 6\n",
        |row| id(row) + " ",
        " ",
        &rows,
    );
    write(
        &folder.join("indexed"),
        ",0,1,2,3,4,5\n",
        |row| id(row) + ",",
        ",",
        &rows,
    );
    let packed = |words: &str| {
        succeeds(folder, &format!("pack {words} --bits 16 -o m.sneq"));
        fs::read(folder.join("m.sneq")).unwrap()
    };
    let expected = packed("plain --ids ids.txt");
    for file in ["headed", "pandas", "indexed", "bare", "word2vec"] {
        assert!(packed(file) == expected, "{file}");
    }
    assert_eq!(
        column(folder, "recommend m.sneq --vectors headed -k 1", "node")[..5],
        [0, 1, 2, 3, 4].map(id)
    );

    write(
        &folder.join("titled"),
        "title,id,a,b,c,d,e,f\n",
        |row| format!("Film {row},{},", id(row)),
        ",",
        &rows,
    );
    let said = says(
        folder,
        "pack titled --name-column title --max-size 1500 -o m.sneq",
    );
    assert!(
        said.contains("titles take") && fs::metadata(folder.join("m.sneq")).unwrap().len() <= 1500,
        "{said}"
    );
    assert_eq!(
        column(
            folder,
            "recommend m.sneq --vectors plain -k 1 --titles",
            "name"
        )[7],
        "Film 7"
    );
}

#[test]
fn ids_and_values_are_told_apart_in_odd_files() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    for (name, text) in [
        (
            "dead.csv",
            "movie,a,b,c\n7106,0.5,0,0.1\n12,0.1,0,0.9\n950,-0.4,0,0.2\n",
        ),
        ("whole.csv", "7106,50,3,10\n12,10,-4,90\n950,-40,7,20\n"),
        ("one.csv", "0.0,0.1,0.8\n"),
        ("ids.txt", "name\n\"tea, green\"\n"),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
    for file in ["dead.csv", "whole.csv"] {
        succeeds(folder, &format!("pack {file} -o m.sneq"));
        assert_eq!(
            column(folder, "recommend m.sneq --vectors one.csv -k 1", "node"),
            ["12"]
        );
    }
    succeeds(folder, "pack one.csv --ids ids.txt -o m.sneq");
    assert_eq!(
        column(folder, "recommend m.sneq --vectors one.csv", "node"),
        ["tea, green"]
    );
}

#[test]
fn vectors_that_cannot_be_packed_or_asked_with_are_refused() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    for (name, text) in [
        ("twice.csv", "id,x,y\na,1,2\nb,2,1\na,3,3\n"),
        ("zero.csv", "x,y\n1,2\n0,0\n"),
        ("three.csv", "1,2,3\n"),
        ("one.txt", "a\n"),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
    succeeds(folder, "pack zero.csv --metric dot -o m.sneq");
    for (line, cause) in [
        (
            "pack twice.csv -o bad.sneq",
            "line 4, column 1 (`id`): `a` has a vector on line 2 too",
        ),
        (
            "pack zero.csv -o bad.sneq",
            "zero.csv: row 1, counted from 0, is all zeros",
        ),
        ("pack zero.csv --ids one.txt -o bad.sneq", "for 2 vectors"),
        (
            "pack three.csv --max-size 40 -o bad.sneq",
            "no model fits in 40 bytes",
        ),
        (
            "recommend m.sneq --vectors three.csv",
            "3 values, and those of m.sneq have 2",
        ),
        ("recommend m.sneq --popular", "does not say what is popular"),
    ] {
        let said = refuses(folder, line);
        assert!(said.contains(cause), "{said}");
    }
    assert!(!folder.join("bad.sneq").exists());
}

#[test]
fn exported_biases_make_dot_products_rank_as_the_model_does() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    planted::write(folder, 200);
    write_plain(&folder.join("rows.csv"), &made_up(200, 0, 2.0));
    for (line, dims) in [
        ("train edges.csv --steps 20", 16),
        ("pack rows.csv --metric distance", 6),
    ] {
        succeeds(folder, &format!("{line} -o m.sneq"));
        succeeds(folder, "export m.sneq --as bin --no-names -o m.bin");
        let rows = exported(folder, "--with-biases", dims + 1);
        let query = [&rows[3][..dims], &[1.0]].concat();
        let mut best = Vec::from_iter(0..200);
        best.sort_by(|&a, &b| dot(&query, &rows[b]).total_cmp(&dot(&query, &rows[a])));
        let listed = column(folder, "recommend m.bin 3 --allow-seen -k 20", "node");
        assert_eq!(
            listed,
            Vec::from_iter(best[..20].iter().map(usize::to_string))
        );
    }
}
