use super::{attributes_of, floats, graph, integers, npy, vector, zip};

/// A 2 × 3 matrix of three values, as SciPy saves it.
fn scipy(format: &str, first: &[i64], second: &[i64]) -> Vec<u8> {
    let names = match format {
        "coo" => ["row.npy", "col.npy"],
        _ => ["indptr.npy", "indices.npy"],
    };
    zip(&[
        (names[0], vector(first)),
        (names[1], vector(second)),
        ("format.npy", npy("|S3", "()", format.bytes())),
        ("shape.npy", vector(&[2, 3])),
        ("data.npy", vector(&[5, 6, 7])),
    ])
}

#[test]
fn every_form_of_one_matrix_gives_one_graph() {
    let saved = [
        scipy("csr", &[0, 2, 3], &[0, 1, 2]),
        scipy("csc", &[0, 1, 2, 3], &[0, 0, 1]),
        scipy("coo", &[0, 0, 1], &[0, 1, 2]),
        "%%MatrixMarket matrix coordinate integer general\n% c\n2 3 3\n1 1 5\n1 2 6\n2 3 7\n"
            .into(),
        "%%MatrixMarket matrix array real general\r\n2 3\r\n5\r\n0\r\n6\r\n0\r\n0\r\n7\r\n".into(),
    ];
    for bytes in saved {
        graph(&bytes).bipartite().has_edges("0-0:5 0-1:6 1-2:7");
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
        graph(text).has_edges("0-1:4 1-2:5");
    }
}

#[test]
fn an_archive_brings_attributes_labels_and_names() {
    let archive = zip(&[
        ("x.npy", floats("(4, 1)", &[1.0, 2.0, 3.0, 4.0])),
        ("edge_index.npy", integers("(2, 3)", &[0, 1, 2, 1, 2, 0])),
        ("y.npy", vector(&[1, 1, 0, 0])),
        ("title.npy", npy("|S2", "(4,)", *b"a\0bbccdd")),
        ("metadata.npy", npy("|O", "()", *b"a pickle")),
    ]);
    let titled = graph(archive).with(|files| files.columns.display_name = Some("title".into()));
    titled.has_labels(&["0: 1", "1: 1", "2: 0", "3: 0"]);
    let dataset = titled.has_edges("0-1 0-2 1-2").read();
    assert_eq!(attributes_of(&dataset)[3], "3: [0]=4");
    assert_eq!(dataset.display_names.unwrap(), ["a", "bb", "cc", "dd"]);
}

#[test]
fn an_array_is_pairs_or_a_dense_matrix() {
    graph(integers("(3, 2)", &[5, 7, 7, 9, 9, 5])).has_edges("5-7 5-9 7-9");
    graph(npy("|b1", "(3L, 3L)", [0, 1, 0, 0, 0, 1, 0, 0, 0])).has_edges("0-1 1-2");
    let two_pairs = zip(&[("edge_index.npy", integers("(2, 2)", &[4, 5, 6, 7]))]);
    graph(two_pairs).is_refused(&["pairs or a matrix"]);
}

#[test]
fn broken_matrices_are_refused() {
    let refused = |bytes: Vec<u8>, words| graph(bytes).bipartite().is_refused(words);
    let market = |rest| format!("%%MatrixMarket matrix coordinate real general\n{rest}").into();
    let unfit: &[&str] = &["do not fit together"];
    refused(scipy("csr", &[0, 4, 3], &[0, 1, 2]), unfit);
    refused(scipy("csr", &[0, 2, 3], &[0, 1, 3]), unfit);
    refused(scipy("coo", &[0, -1, 1], &[0, 1, 2]), unfit);
    refused(scipy("dia", &[0], &[0]), &["`dia`", ".tocsr()"]);
    let unnamed = zip(&[("a.npy", vector(&[1])), ("b.npy", vector(&[1]))]);
    refused(unnamed, &["`adj`", "`a`, `b`"]);
    refused(npy("|O", "()", *b"a pickle"), &["pickle", "save_npz"]);
    refused(npy("<c8", "(1,)", [0; 8]), &["`<c8`", "astype"]);
    refused(npy("<f4", &"(".repeat(5000), []), &["header is damaged"]);
    refused(market("2 2 2\n1 2 1\n"), &["claims 2 entries, and 1"]);
    refused(market("2 2 1\n0 1 1\n"), &["line 3", "from 1 to 2"]);
    refused(market("2 2 1\n1 2 nan\n"), &["line 3, column 3", "finite"]);
    refused(market("2 2 2\n1 2 3e38\n1 2 3e38\n"), &["finite"]);
}
