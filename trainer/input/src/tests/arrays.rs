use super::{attributes_of, edges_of, floats, graph, integers, labels_of, npy, vector, zip};

fn scipy(format: &str, first: (&str, &[i64]), second: (&str, &[i64])) -> Vec<u8> {
    zip(&[
        (first.0, vector(first.1)),
        (second.0, vector(second.1)),
        ("format.npy", npy("|S3", "()", format)),
        ("shape.npy", vector(&[2, 3])),
        ("data.npy", vector(&[5, 6, 7])),
    ])
}

#[test]
fn every_form_of_one_matrix_gives_one_graph() {
    let saved = [
        scipy(
            "csr",
            ("indptr.npy", &[0, 2, 3]),
            ("indices.npy", &[0, 1, 2]),
        ),
        scipy(
            "csc",
            ("indptr.npy", &[0, 1, 2, 3]),
            ("indices.npy", &[0, 0, 1]),
        ),
        scipy("coo", ("row.npy", &[0, 0, 1]), ("col.npy", &[0, 1, 2])),
        "%%MatrixMarket matrix coordinate integer general\n% c\n2 3 3\n1 1 5\n1 2 6\n2 3 7\n"
            .into(),
        "%%MatrixMarket matrix array real general\r\n2 3\r\n5\r\n0\r\n6\r\n0\r\n0\r\n7\r\n".into(),
    ];
    for bytes in saved {
        assert_eq!(
            edges_of(&graph(&bytes).bipartite().read()),
            "0-0:5 0-1:6 1-2:7"
        );
        graph(&bytes).is_refused(&["2 × 3", "--bipartite"]);
    }
}

#[test]
fn a_symmetric_matrix_stores_one_triangle() {
    let saved = [
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 4\n3 2 5\n",
        "%%MatrixMarket matrix array real symmetric\n3 3\n0\n4\n0\n0\n5\n0\n",
        "%%MatrixMarket matrix array real skew-symmetric\n3 3\n4\n0\n5\n",
    ];
    for text in saved {
        assert_eq!(edges_of(&graph(text).read()), "0-1:4 1-2:5", "{text}");
    }
}

#[test]
fn an_archive_brings_attributes_labels_and_names() {
    let archive = zip(&[
        ("x.npy", floats("(4, 1)", &[1.0, 2.0, 3.0, 4.0])),
        ("edge_index.npy", integers("(2, 3)", &[0, 1, 2, 1, 2, 0])),
        ("y.npy", vector(&[1, 1, 0, 0])),
        ("title.npy", npy("|S2", "(4,)", "a\0bbccdd")),
        ("metadata.npy", npy("|O", "()", "a pickle")),
    ]);
    let dataset = graph(archive)
        .with(|files| files.columns.display_name = Some("title".into()))
        .read();
    assert_eq!(edges_of(&dataset), "0-1 0-2 1-2");
    assert_eq!(attributes_of(&dataset)[3], "3: [0]=4");
    assert_eq!(labels_of(&dataset), ["0: 1", "1: 1", "2: 0", "3: 0"]);
    assert_eq!(dataset.display_names.unwrap(), ["a", "bb", "cc", "dd"]);
}

#[test]
fn an_array_is_pairs_or_a_dense_matrix() {
    assert_eq!(
        edges_of(&graph(integers("(3, 2)", &[5, 7, 7, 9, 9, 5])).read()),
        "5-7 5-9 7-9"
    );
    assert_eq!(
        edges_of(&graph(npy("|b1", "(3, 3)", [0, 1, 0, 0, 0, 1, 0, 0, 0])).read()),
        "0-1 1-2"
    );
    let two_pairs = zip(&[("edge_index.npy", integers("(2, 2)", &[4, 5, 6, 7]))]);
    graph(two_pairs).is_refused(&["pairs or a matrix"]);
}

#[test]
fn broken_matrices_are_refused() {
    let market =
        |rest: &str| format!("%%MatrixMarket matrix coordinate real general\n{rest}").into_bytes();
    let cases: [(Vec<u8>, &[&str]); 11] = [
        (
            scipy(
                "csr",
                ("indptr.npy", &[0, 4, 3]),
                ("indices.npy", &[0, 1, 2]),
            ),
            &["do not fit together"],
        ),
        (
            scipy(
                "csr",
                ("indptr.npy", &[0, 2, 3]),
                ("indices.npy", &[0, 1, 3]),
            ),
            &["do not fit together"],
        ),
        (
            scipy("coo", ("row.npy", &[0, -1, 1]), ("col.npy", &[0, 1, 2])),
            &["do not fit together"],
        ),
        (
            scipy("dia", ("offsets.npy", &[0]), ("other.npy", &[0])),
            &["`dia`", ".tocsr()"],
        ),
        (
            zip(&[("a.npy", vector(&[1])), ("b.npy", vector(&[1]))]),
            &["`adj`", "`a`, `b`"],
        ),
        (npy("|O", "()", "a pickle"), &["pickle", "save_npz"]),
        (npy("<c8", "(1,)", [0; 8]), &["`<c8`", "astype"]),
        (
            market("2 2 2\n1 2 1\n"),
            &["claims 2 entries, and 1 follow"],
        ),
        (market("2 2 1\n0 1 1\n"), &["line 3", "from 1 to 2"]),
        (market("2 2 1\n1 2 nan\n"), &["line 3, column 3", "finite"]),
        (market("2 2 2\n1 2 3e38\n1 2 3e38\n"), &["finite"]),
    ];
    for (bytes, words) in cases {
        graph(bytes).bipartite().is_refused(words);
    }
}
