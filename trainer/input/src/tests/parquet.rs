//! Parquet as the `parquet` crate writes it. The Python package's tests have the files of pandas, Polars and DuckDB.

use std::fs;
use std::ops::ControlFlow;
use std::sync::Arc;

use ::parquet::basic::Compression;
use ::parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::SerializedFileWriter;
use ::parquet::schema::parser::parse_message_type;
use proptest::prelude::*;

use super::*;
use crate::{Columns, Notes, Repeats, TableOptions, read_pairs};

type Rating = (i64, String, Option<f64>);

fn parquet(rows: &[Rating], group_rows: usize, codec: Compression) -> Vec<u8> {
    let schema = "message log { required int64 user; required binary item (STRING); optional double rating; }";
    let properties = WriterProperties::builder().set_compression(codec).build();
    let (schema, mut bytes) = (Arc::new(parse_message_type(schema).unwrap()), Vec::new());
    let mut writer = SerializedFileWriter::new(&mut bytes, schema, properties.into()).unwrap();
    for rows in rows.chunks(group_rows) {
        let mut group = writer.next_row_group().unwrap();
        macro_rules! column {
            ($kind:ty, $values:expr, $levels:expr) => {
                let mut column = group.next_column().unwrap().unwrap();
                (column
                    .typed::<$kind>()
                    .write_batch(&$values.collect_vec(), $levels, None))
                .unwrap();
                column.close().unwrap();
            };
        }
        let filled = rows
            .iter()
            .map(|row| i16::from(row.2.is_some()))
            .collect_vec();
        column!(Int64Type, rows.iter().map(|row| row.0), None);
        column!(
            ByteArrayType,
            rows.iter().map(|row| ByteArray::from(&*row.1)),
            None
        );
        column!(
            DoubleType,
            rows.iter().filter_map(|row| row.2),
            Some(&filled)
        );
        group.close().unwrap();
    }
    writer.close().unwrap();
    bytes
}

fn plain(rows: &[Rating]) -> Vec<u8> {
    parquet(rows, 1 << 20, Compression::UNCOMPRESSED)
}

fn csv(rows: &[Rating]) -> String {
    let line =
        |(user, item, rating): &Rating| format!("{user},{item},{}\n", rating.iter().format(""));
    format!("user,item,rating\n{}", rows.iter().map(line).format(""))
}

fn rated(rows: &[(i64, &str)]) -> Vec<Rating> {
    Vec::from_iter(
        rows.iter()
            .map(|&(user, item)| (user, item.into(), Some(1.0))),
    )
}

/// Reads a folder of these files as a bipartite graph.
fn folder(files: &[(&str, Vec<u8>)], change: impl FnOnce(&mut GraphFiles)) -> Result<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let mut options = GraphFiles::new(folder.path());
    options.bipartite = true;
    change(&mut options);
    Ok(edges_of(&options.load()?.0))
}

fn ratings() -> impl Strategy<Value = Vec<Rating>> {
    let rating = prop::option::weighted(0.9, (-2..9).prop_map(f64::from));
    let rows = prop::collection::vec((0..6_i64, "[0-7]", rating), 0..400);
    rows.prop_map(|rows| [rated(&[(8, "9")]), rows].concat())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn parquet_gives_the_graph_and_the_summary_of_its_csv(
        rows in ratings(), group_rows in 1..500_usize, codec in 0..4_usize, flags: [bool; 3],
    ) {
        use Compression::*;
        let codec = [SNAPPY, ZSTD(Default::default()), GZIP(Default::default()), LZ4_RAW][codec];
        let read = |bytes: Vec<u8>| {
            let (dataset, summary) = graph(bytes).with(|options| {
                (options.bipartite, options.ordered) = (flags[0], flags[1]);
                options.repeats = if flags[2] { Repeats::Sum } else { Repeats::Max };
            }).try_read().unwrap();
            (edges_of(&dataset), dataset.histories, summary.split("from line").next().unwrap().split("from row").next().unwrap().to_owned())
        };
        prop_assert_eq!(read(parquet(&rows, group_rows, codec)), read(csv(&rows).into()));
    }

    /// An order keeps every row, so it is what merging must agree with.
    #[test]
    fn merging_repeats_early_changes_no_edge(rows in ratings(), flags: [bool; 2]) {
        let read = |ordered| graph(plain(&rows)).with(|options| {
            (options.bipartite, options.ordered) = (flags[0], ordered);
            options.repeats = if flags[1] { Repeats::Sum } else { Repeats::Max };
        }).read().adjacency;
        let (merged, whole) = (read(false), read(true));
        prop_assert_eq!(merged.nnz(), whole.nnz());
        for (a, b) in merged.entries().zip(whole.entries()) {
            prop_assert!((a.0, a.1) == (b.0, b.1) && (a.2 - b.2).abs() < 1e-3, "{a:?} {b:?}");
        }
    }
}

#[test]
fn merged_rows_are_counted_as_repeats() {
    let rows = rated(&[(1, "tea"), (2, "milk")].repeat(500));
    graph(plain(&rows))
        .bipartite()
        .says("2 edges; dropped 998 repeats");
}

#[test]
fn text_stays_as_it_was_typed() {
    let rows = rated(&[(1, "7.0"), (1, "8.0")]);
    graph(plain(&rows))
        .bipartite()
        .has_names(&["1", "7.0", "8.0"]);
    let rows = rated(&[(1, "'=1+1"), (1, "# a, \"b\""), (1, "007"), (1, "[1]")]);
    graph(gzip(plain(&rows)))
        .bipartite()
        .has_names(&["1", "'=1+1", "# a, \"b\"", "007", "[1]"]);
    graph("PAR1,PAR2\n1,2\n2,3\n").has_edges("1-2 2-3");
}

#[test]
fn a_folder_is_its_parts_in_order_with_their_partitions() {
    let files = [
        ("shop=a%2Fb/part-10.parquet", plain(&rated(&[(1, "tea")]))),
        ("shop=a%2Fb/part-2.parquet", plain(&rated(&[(1, "milk")]))),
        ("shop=c/part-0.parquet", plain(&rated(&[(2, "tea")]))),
        ("shop=c/.part-0.parquet.crc", b"crc".into()),
        ("part-0.parquet", plain(&[])),
        ("_SUCCESS", Vec::new()),
    ];
    assert_eq!(folder(&files, |_| ()).unwrap(), "1-milk 1-tea 2-tea");
    let by_shop = folder(&files, |options| {
        options.columns.source = Some("shop".into())
    });
    assert_eq!(by_shop.unwrap(), "a/b-milk a/b-tea c-tea");
}

#[test]
fn a_folder_that_is_not_one_table_is_refused_with_the_cause() {
    let good = || plain(&rated(&[(1, "tea")]));
    for (name, bytes, words) in [
        ("notes.txt", b"1,2".into(), "notes.txt: it is not Parquet"),
        (
            "b.parquet",
            good()[..40].into(),
            "b.parquet: it is damaged or cut short",
        ),
        (
            "b.parquet",
            plain(&rated(&[(1, "tea"), (2, "")])),
            "b.parquet, row 2, column 2 (`item`) has no id",
        ),
        (
            "day=1/b.parquet",
            good(),
            "only one of a.parquet and day=1/b.parquet has the column `day`",
        ),
        ("_delta_log/0.json", Vec::new(), "a Delta table"),
        ("_temporary/0", Vec::new(), "has not finished"),
    ] {
        assert_refused(
            folder(&[("a.parquet", good()), (name, bytes)], |_| ()),
            &[words],
        );
    }
    assert_refused(
        folder(&[("_SUCCESS", Vec::new())], |_| ()),
        &["holds no Parquet"],
    );
    graph(plain(&[])).is_refused(&["it is empty"]);
}

#[test]
fn damage_to_any_byte_is_an_error_or_another_graph() {
    let good = parquet(
        &rated(&[(1, "tea"), (2, "milk"), (3, "tea")]),
        2,
        Compression::SNAPPY,
    );
    let is_refused = |&(at, flip): &(usize, u8)| {
        let mut damaged = good.clone();
        damaged[at] ^= flip;
        graph(damaged).bipartite().try_read().is_err()
    };
    let refused = (0..good.len())
        .cartesian_product([1, 0x80])
        .filter(is_refused);
    assert!(refused.count() > good.len() / 2);
}

#[test]
fn a_long_reading_reports_and_can_be_stopped() {
    let log = file(plain(&vec![(1, "tea".into(), None); 70_000])).reporting(|done, total| {
        assert_eq!((done, total), (65_536, Some(70_000)));
        ControlFlow::Break(())
    });
    let (options, columns) = (TableOptions::default(), Columns::default());
    let pairs = read_pairs(&log, options, &columns, &|_| false, &mut Notes::new());
    assert_refused(pairs.map(drop), &["stopped"]);
}
