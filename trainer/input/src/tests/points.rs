use super::{assert_refused, file, floats, gzip, npy, rows, vector, zip};
use crate::{Columns, FilePoints, Notes, Result, read_points, read_truth};

pub fn read(bytes: impl AsRef<[u8]>) -> Result<FilePoints> {
    read_with(bytes, &Columns::default(), None)
}

fn read_with(
    bytes: impl AsRef<[u8]>,
    columns: &Columns,
    like: Option<&FilePoints>,
) -> Result<FilePoints> {
    let (options, mut notes) = Default::default();
    read_points(&file(bytes), options, columns, like, true, &mut notes)
}

pub fn truth(bytes: impl AsRef<[u8]>, names: &[String]) -> Result<Vec<Option<String>>> {
    let (options, columns, mut notes) = Default::default();
    read_truth(&file(bytes), options, &columns, names, &[], &mut notes)
}

/// The labels that a file of points carries, as `--truth` reads them from it.
pub fn own_labels(bytes: &[u8]) -> Result<Vec<String>> {
    Ok(labels_of_points(bytes, bytes, None)?.0)
}

/// The labels in `truth`, with `node` as the column of ids, and the notes on them.
fn labels_of_points(
    points: &[u8],
    truth: &[u8],
    node: Option<&str>,
) -> Result<(Vec<String>, String)> {
    let (options, mut columns, mut notes): (_, Columns, Notes) = Default::default();
    columns.node = node.map(String::from);
    let (points, truth) = (read_with(points, &columns, None)?, file(truth));
    let rows: Vec<String> = (0..points.count()).map(|row| row.to_string()).collect();
    let labels = read_truth(&truth, options, &columns, &rows, &points.ids, &mut notes)?;
    let notes = notes.iter().map(|note| note.fact()).collect();
    Ok((labels.into_iter().flatten().collect(), notes))
}

#[test]
fn every_format_gives_the_same_points() {
    let idx = b"\0\0\x09\x03\0\0\0\x02\0\0\0\x01\0\0\0\x03\x01\x00\xfe\x04\x05\x06";
    let halves = [0x3c00u16, 0, 0xc000, 0x4400, 0x4500, 0x4600].map(u16::to_le_bytes);
    let array = floats("(2, 3)", &[1.0, 0.0, -2.0, 4.0, 5.0, 6.0]);
    let saved = [
        "1,0,-2\n4,5,6\n".into(),
        "x y z\n1 0 -2\n4 5 6".into(),
        "1,0;0,0;-2,0\n4,0;5,0;6,0\n".into(),
        "1,0,(2.00)\n4,5,6\n".into(),
        "$1,$0,$-2\n4,5,6\n".into(),
        "1,0,2-\n4,5,6\n".into(),
        "0,1,2\n1,0,-2\n4,5,6\n".into(),
        ",0,1,2\n0,1,0,-2\n1,4,5,6\n".into(),
        "Sensor log\nid,timestamp,t0,t1,t2\n1,99,1,0,-2\n2,100,4,5,6\n".into(),
        "name,400,410,420\nleaf,1,0,-2\nbark,4,5,6\n".into(),
        "[[1, 0, -2], [4, 5, 6]]".into(),
        "%%MatrixMarket matrix array real general\n2 3\n1\n4\n0\n5\n-2\n6\n".into(),
        npy("<f2", "(2, 3)", halves.concat()),
        npy(">i2", "(2, 3)", [0, 1, 0, 0, 255, 254, 0, 4, 0, 5, 0, 6]),
        zip(&[("windows.npy", array.clone())]),
        array,
        idx.to_vec(),
        gzip(idx),
    ];
    for bytes in saved {
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        let points = read(&bytes).expect(&shown);
        assert_eq!(points.dims, 3, "{shown}");
        assert_eq!(points.values, [1.0, 0.0, -2.0, 4.0, 5.0, 6.0], "{shown}");
    }
}

#[test]
fn labels_are_carried_and_never_clustered_on() {
    let saved = [
        "a,label,b\n1,7,0\n0,7,2\n3,8,4\n".into(),
        "+7 1:1 # first\n7 qid:3 2:2\n8 1:3 2:4\n".into(),
        "7 0:1\n7 1:2\n8 0:3 1:4\n".into(),
        zip(&[
            ("labels.npy", vector(&[7, 7, 8])),
            ("X.npy", floats("(3, 2)", &[1.0, 0.0, 0.0, 2.0, 3.0, 4.0])),
        ]),
    ];
    for bytes in saved {
        assert_eq!(read(&bytes).unwrap().values, [1.0, 0.0, 0.0, 2.0, 3.0, 4.0]);
        assert_eq!(own_labels(&bytes).unwrap(), ["7", "7", "8"]);
    }
    let worded = own_labels(b"5.1,setosa\n4.9,setosa\n7,other\n").unwrap();
    assert_eq!(worded, ["setosa", "setosa", "other"]);
    assert_eq!(read("x,y\n1,2\n3,4\n").unwrap().dims, 2);
    let last = Columns {
        label: Some("3".into()),
        ..Columns::default()
    };
    let told = read_with("1,2,0\n3,4,1\n", &last, None).unwrap();
    assert_eq!(told.values, [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn true_classes_that_look_like_mistakes_get_a_note() {
    let points = b"id,a,b\np,1,0\nq,0,2\nr,3,4\ns,5,6\n";
    let read = |truth: &[u8]| labels_of_points(points, truth, None).unwrap();
    let (labels, notes) = read(b"id,label\ns,rest\nr,rest\nq,WALK\np,walk\n");
    assert_eq!(labels, ["walk", "WALK", "rest", "rest"]);
    assert_eq!(notes, "file: `WALK` and `walk` are two classes");
    let (_, notes) = read(b"id\ns\nr\nq\np\n");
    assert!(notes.contains("no two points share a class"), "{notes}");
    assert_eq!(read(b"id,label\ns,rest\nr,rest\nq,walk\np,walk\n").1, "");
}

#[test]
fn wide_rows_are_split_as_narrow_ones_are() {
    for (delimiter, half) in [(",", "0.5"), (";", "0,5"), (" ", "0,5")] {
        let row = format!("{half}{}\n", format!("{delimiter}0").repeat(499));
        let points = read(row.repeat(1000)).unwrap();
        assert_eq!((points.count(), points.dims), (1000, 500));
        assert_eq!(points.values[0], 0.5);
    }
}

#[test]
fn row_numbers_and_totals_are_no_points() {
    let rows = rows(1..=20, |row| format!("{row},5,6"));
    let numbered = read(format!("No.,a,b\n{rows}")).unwrap();
    assert_eq!(numbered.values, [5.0, 6.0].repeat(20));
    let totalled = read("site,a\nnorth,1\nsouth,2\nGrand Total,3\n").unwrap();
    assert_eq!(totalled.values, [1.0, 2.0]);
}

#[test]
fn later_points_take_the_columns_of_the_first() {
    let first = read("a,b,label\n1,2,x\n3,4,x\n").unwrap();
    let like = |text| read_with(text, &Columns::default(), Some(&first));
    for text in ["b,id,a\n0,9,5\n", "5,0\n", "5,0,x\n", "1 1:5\n"] {
        assert_eq!(like(text).unwrap().values, [5.0, 0.0], "{text}");
    }
    assert_refused(like("1,2,3,4\n"), &["4 values", "have 2"]);
    assert_refused(like("a,c\n1,2\n"), &["no column `b`"]);
}

#[test]
fn later_points_take_the_notation_of_the_first() {
    let like =
        |first: &str, later| read_with(later, &Columns::default(), Some(&read(first).unwrap()));
    let values = |first, later| like(first, later).unwrap().values;
    assert_eq!(values("0 0:1 2:3\n", "0 1:5\n"), [0.0, 5.0, 0.0]);
    assert_eq!(values("0 1:1 3:3\n", "0 1:5\n"), [5.0, 0.0, 0.0]);
    assert_refused(like("0 1:1 3:3\n", "0 0:5\n"), &["line 1", "count from 1"]);
    assert_eq!(values("0,5;7\n", "1.234;2\n"), [1234.0, 2.0]);
    assert_eq!(values("time,a,b\n1,2,3\n", "9,4,5\n"), [4.0, 5.0]);
    let numbered = rows(0..20, |row| format!("{row},5,6"));
    assert_eq!(values(&numbered, "20,7,8\n"), [7.0, 8.0]);
}

/// The first point, and the notes.
fn noted(text: &str) -> (Vec<f32>, String) {
    let (options, columns, mut notes) = Default::default();
    let points = read_points(&file(text), options, &columns, None, false, &mut notes).expect(text);
    (
        points.values[..points.dims].to_vec(),
        notes
            .iter()
            .map(|note| note.spelled(super::as_flag))
            .collect(),
    )
}

#[test]
fn a_clock_in_any_unit_is_no_dimension() {
    for name in [
        "Time (s)",
        "time_ms",
        "Timestamp [µs]",
        "t",
        "t (s)",
        "seconds_elapsed",
        "millis",
        "Zeit/s",
        "sensorTime",
    ] {
        let (first, notes) = noted(&format!("{name},x\n0.9,5\n10.1,6\n20.3,4\n"));
        assert!(
            first == [5.0] && notes.contains(&format!("left out `{name}`")),
            "{name}: {notes}"
        );
    }
    for name in ["T", "reaction time", "speed (m/s)"] {
        assert_eq!(noted(&format!("{name},x\n9,5\n3,6\n7,4\n")).0, [9.0, 5.0]);
    }
    let table = |name: &str, value: fn(u32) -> u32| {
        let body = rows(0..40, |row| format!("{}.5,{}.5", value(row), row % 3));
        noted(&format!("{name},x\n{body}"))
    };
    let (coarse, newest_first, restarted) = (|row| row / 4, |row| 90 - row, |row| row % 20);
    for value in [coarse, newest_first, restarted] {
        assert_eq!(table("seconds", value).0, [0.5]);
    }
    let (kept, notes) = table("seconds", |row| row * 7 % 11);
    assert!(kept.len() == 2 && notes.contains("named like a time"));
    for sorted in ["height_in", "min", "latency_ms"] {
        let (kept, notes) = table(sorted, |row| row);
        assert!(kept.len() == 2 && notes.contains("only rises"), "{sorted}");
    }
    let (_, notes) = noted(&rows(0..12, |row| format!("{}.5,{}.5", 10 * row, row % 3)));
    assert!(notes.contains("column 1, which only rises"), "{notes}");
}

#[test]
fn a_column_that_may_be_classes_gets_a_note() {
    let notes = |row: fn(u32) -> String| noted(&rows(0..12, row)).1;
    assert!(notes(|row| format!("{}\t0.{}", row % 2, row * 7 % 10)).ends_with("--label-column 1"));
    assert!(
        notes(|row| format!("0.{},1.5,{}", row * 7 % 10, row % 3)).ends_with("--label-column 3")
    );
    assert_eq!(notes(|row| format!("{},{}", row % 2, row % 3)), "");
}

#[test]
fn a_mark_that_closes_each_row_is_no_part_of_it() {
    for text in [
        "1.5,2,3;\n4,5,6;\n",
        "x,y,z\n1.5,2,3,;\n4,5,6\n7,8,9;\n",
        "1.5 2 3;\n4 5 6 ;\n",
        "1.5\t2\t3,\n4\t5\t6,\n",
    ] {
        assert_eq!(noted(text).0, [1.5, 2.0, 3.0], "{text}");
    }
    assert_eq!(noted("1,5;\n2,5;\n").0, [1.5]);
    super::graph("1,2;\n2,3;\n").has_edges("1-2 2-3");
}

#[test]
fn bad_points_name_the_place() {
    let rows = "1,2\n".repeat(36);
    for bad in ["NaN", "inf", "1e999", "n/a", "two", "#DIV/0!", ""] {
        let [first, second] = [format!("{rows}{bad},2\n"), format!("{rows}1,{bad}\n")].map(read);
        assert_refused(first, &["line 37, column 1", bad]);
        assert_refused(second, &["file", "line 37, column 2", bad]);
    }
    assert_refused(read(format!("{rows}1,2,3\n")), &["line 37", "3 cells"]);
    assert_refused(read(format!("1,two\n{rows}")), &["line 1, column 2"]);
    assert_refused(read("1 1:1\n1 2:nan\n"), &["line 2, column 2", "finite"]);
    let huge = read(floats("(1, 2)", &[1.0, 1e300]));
    assert_refused(huge, &["row 0, column 1", "finite"]);
    assert_refused(read(floats("(0, 2)", &[])), &["0 points"]);
    assert_refused(read("a,b\nc,d\n"), &["no column of numbers"]);
}

#[test]
fn truth_goes_by_row_or_by_name() {
    let rows = ["0", "1", "2"].map(String::from);
    let saved = [
        "1\n0\n0\n".into(),
        "kind\n1\n0\n0\n".into(),
        "point,cluster\n2,0\n0,1\n1,0\n".into(),
        "a,b,label\n0.5,1,1\n1,1,0\n2,1,0\n".into(),
        "id,a,label\n1,0.5,1\n2,1,0\n3,1,0\n".into(),
        "1,1\n2,0\n3,0\n".into(),
        "1 1:4\n0 1:5\n0 1:6\n".into(),
        b"\0\0\x08\x01\0\0\0\x03\x01\0\0".to_vec(),
        zip(&[
            ("X.npy", floats("(3, 1)", &[0.0; 3])),
            ("y.npy", vector(&[1, 0, 0])),
        ]),
    ];
    for bytes in saved {
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        let classes = ["1", "0", "0"].map(|label| Some(label.to_owned()));
        assert_eq!(truth(&bytes, &rows).expect(&shown), classes, "{shown}");
    }
    let worded = truth("cat\ndog\ndog\n", &rows).unwrap();
    assert_eq!(worded[0].as_deref(), Some("cat"));
    assert_refused(truth("1\n0\n", &rows), &["2 labels for 3 points"]);
    assert_refused(truth("1\n0\n0\n1\n", &rows), &["4 labels for 3 points"]);

    let names = ["git", "gimp"].map(String::from);
    let partial = truth("node,label\ngimp,graphics\ngdb,devel\n", &names);
    assert_eq!(partial.unwrap(), [None, Some("graphics".to_owned())]);
    let unrelated = truth("node,label\ngdb,devel\n", &names);
    assert_refused(unrelated, &["none of its rows"]);
}

#[test]
fn truth_in_any_order_follows_the_points_own_ids() {
    let named = "name,w,h\nann,1,2\nbob,3,4\ncy,5,7\n";
    let from_one = "id,w,h\n1,1,2\n2,3,4\n3,5,7\n";
    let shuffled = "id,w,h\n2,1,2\n0,3,4\n1,5,7\n";
    let bare = "w,h\n1,2\n3,4\n5,7\n";
    for (points, truth, key) in [
        (named, "name,label\ncy,c\nann,a\nbob,b\n", Some("name")),
        (named, "label,who,age\nc,cy,1\na,ann,2\nb,bob,3\n", None),
        (named, "cy,c\nann,a\nbob,b\n", None),
        (named, "a\nb\nc\n", None),
        (from_one, "id,label\n3,c\n1,a\n2,b\n", Some("id")),
        (from_one, "row,label\n2,c\n0,a\n1,b\n", None),
        (shuffled, "id,label\n0,b\n1,c\n2,a\n", Some("id")),
        (shuffled, "point,label\n0,a\n1,b\n2,c\n", None),
        (bare, "id,label\n1,a\n2,b\n3,c\n", Some("id")),
    ] {
        for node in [None, key] {
            let read = labels_of_points(points.as_bytes(), truth.as_bytes(), node);
            assert_eq!(read.expect(truth).0, ["a", "b", "c"], "{truth}");
        }
    }
    let unmatched = b"name,label\ncy,c\nann,a\nbob,b\n";
    let (_, notes) = labels_of_points(bare.as_bytes(), unmatched, None).unwrap();
    assert!(notes.contains("taken in order"), "{notes}");
}
