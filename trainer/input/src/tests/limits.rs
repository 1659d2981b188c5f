use std::io::Read;

use super::{assert_refused, graph, gzip, npy, points, vector, zip};
use crate::InputFile;

#[test]
fn a_header_that_claims_a_billion_rows_is_refused() {
    let market =
        |sizes: &str| format!("%%MatrixMarket matrix coordinate pattern general\n{sizes}\n1 2\n");
    graph(market("1000000000 1000000000 1")).is_refused(&["claims 1000000000", "limit"]);
    graph(market("16000000 16000000 1")).is_refused(&["claims 16000000", "only 1"]);
    graph(market("2 2 1000000000")).is_refused(&["claims 1000000000 entries"]);
    graph("%%MatrixMarket matrix array real general\n1000000 1000000\n1\n").is_refused(&["claims"]);

    for shape in [
        "(1000000000, 128)",
        "(1000000000, 0)",
        "(0, 16000000)",
        "(0, 4294967296, 4294967296)",
        "(4294967296, 4294967296)",
    ] {
        graph(npy("<f4", shape, [])).is_refused(&["claims the shape"]);
    }
    graph(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{").is_refused(&["header is damaged"]);
    let sparse = [
        ("data.npy", vector(&[1])),
        ("shape.npy", vector(&[1_000_000_000; 2])),
        ("row.npy", vector(&[0])),
    ];
    graph(zip(&sparse)).is_refused(&["claims 1000000000"]);

    let idx = points::read(b"\0\0\x08\x02\x3b\x9a\xca\x00\0\0\0\x01x");
    assert_refused(idx, &["claims the shape [1000000000, 1]"]);
    assert_refused(points::read("1 1000000000:1\n"), &["line 1", "limit"]);
    let nearly_empty = |rows| points::read("1 1000000:1\n".repeat(rows));
    assert_refused(nearly_empty(200), &["stores only 200"]);
    assert_refused(nearly_empty(2000), &["limit"]);
}

#[test]
fn an_archive_that_inflates_without_end_is_refused() {
    /// One gzip member after another, for ever.
    struct Endless(std::iter::Cycle<std::vec::IntoIter<u8>>);
    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            buffer.fill_with(|| self.0.next().unwrap());
            Ok(buffer.len())
        }
    }
    let endless = Endless(gzip("1 2\n".repeat(1 << 18)).into_iter().cycle());
    let bomb = InputFile::from_reader("bomb".into(), endless).map(drop);
    assert_refused(bomb, &["bomb", "inflates", "uncompressed"]);

    let mut archive = zip(&[("adj.npy", vector(&[1]))]);
    let is_directory = |magic| magic == b"PK\x01\x02";
    let directory = archive.windows(4).position(is_directory).unwrap();
    archive[directory + 24..][..4].copy_from_slice(&1_000_000_000u32.to_le_bytes());
    graph(archive).is_refused(&["inflates"]);
}

#[test]
fn long_names_and_wide_rows_are_refused() {
    graph(format!("a,b\nb,{}\n", "x".repeat(5000))).is_refused(&["line 2", "4096 bytes"]);
    graph(format!("1,2{}\n", ",".repeat(1 << 20))).is_refused(&["line 1", "1048576 columns"]);
    graph("[".repeat(100_000)).is_refused(&["recursion limit"]);
}

#[test]
fn the_empty_rows_of_a_nearly_empty_matrix_cost_nothing() {
    let market = |sizes| {
        format!("%%MatrixMarket matrix coordinate pattern general\n{sizes} 2\n1 2\n900 3\n")
    };
    let claimed = graph(market("1048576 1048576"));
    claimed.has_edges("0-1 2-899").says("Read 4 nodes");
    claimed.bipartite().says("(2 users, 2 items)");
    graph(market("1000 1000")).says("Read 1000 nodes");
    let described = |sizes| graph("0,1\n").features(market(sizes));
    described("1048576 3")
        .has_attributes(&["0: [1]=1", "899: [2]=1"])
        .says("Read 3 nodes");
    described("900 1048576").is_refused(&["claims 1048576 columns for only 2"]);
}
