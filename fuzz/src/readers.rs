//! One file through every reader. Whatever a reader accepts must keep the promises of its type.

use std::collections::HashSet;
use std::path::Path;

use sneq_input::{
    Additions, Attributes, Columns, Dataset, Decimal, GraphFiles, InputFile, Known, Layout, Notes,
    Repeats, SparseRows, TableOptions, read_histories, read_nodes, read_pairs, read_points,
    read_truth,
};

/// The graph that attributes, labels and lists refer to.
const GRAPH: &[u8] = b"0,1\n1,2\n2,a\n";
const NAMES: [&str; 4] = ["0", "1", "2", "a"];

/// Delimited text, JSON, and whatever else a file may be.
pub fn any(bytes: &[u8]) {
    after(b"", bytes);
}

/// What follows the banner of Matrix Market.
pub fn matrix_market(bytes: &[u8]) {
    after(b"%%MatrixMarket matrix ", bytes);
}

/// What follows a row of svmlight.
pub fn svmlight(bytes: &[u8]) {
    after(b"1 1:1\n", bytes);
}

/// What follows the zeros that start IDX.
pub fn idx(bytes: &[u8]) {
    after(b"\0\0", bytes);
}

/// Reads `start` and then `bytes` as one file. The last byte chooses the flags, and a newline none.
fn after(start: &[u8], bytes: &[u8]) {
    if let Some((last, bytes)) = bytes.split_last() {
        read(&[start, bytes].concat(), last ^ b'\n');
    }
}

pub(crate) fn read(file: &[u8], flags: u8) {
    let is_set = |bit: u8| flags >> bit & 1 == 1;
    let mut files = GraphFiles::new("file");
    files.bipartite = is_set(0);
    files.communities = is_set(1);
    files.table.header = is_set(2).then_some(is_set(3));
    files.table.delimiter = is_set(4).then_some(if is_set(3) { ' ' } else { 'é' });
    files.table.decimal = is_set(5).then_some(Decimal::Comma);
    let mut columns = Columns::default();
    columns.label = is_set(6).then(|| "2".to_owned());
    columns.display_name = is_set(7).then(|| "3".to_owned());
    let open = |path: &Path| {
        let bytes = if path == "file" { file } else { GRAPH };
        InputFile::from_reader("file".to_owned(), bytes)
    };

    graph(&files, &open);
    histories(files.clone(), &open);
    files.graph = "graph".into();
    files.labels = Some("file".into());
    files.columns.label = columns.label.clone();
    graph(&files, &open);
    files.features = Some("file".into());
    files.columns = columns.clone();
    if !is_set(6) {
        files.labels = None;
    }
    if let Some(attributes) = graph(&files, &open).and_then(|dataset| dataset.attributes) {
        add(&attributes, &files, &open);
    }
    if let Ok(file) = open("file".as_ref()) {
        points_and_lists(&file, files.table, &columns);
    }
}

type Open<'a> = &'a dyn Fn(&Path) -> sneq_input::Result<InputFile>;

fn graph(files: &GraphFiles, open: Open) -> Option<Dataset> {
    let (dataset, _) = files.read_with(open).ok()?;
    assert!(dataset.edge_count() > 0);
    check(&dataset);
    Some(dataset)
}

fn histories(mut files: GraphFiles, open: Open) {
    (files.ordered, files.repeats) = (true, Repeats::Sum);
    for layout in [Layout::Lists, Layout::Baskets, Layout::Edges] {
        files.layout = layout;
        graph(&files, open);
    }
    files.columns.time = Some("3".to_owned());
    graph(&files, open);
}

fn add(trained: &Attributes, files: &GraphFiles, open: Open) {
    let additions = Additions {
        features: Some("file".as_ref()),
        table: files.table,
        ..Additions::default()
    };
    let known = Known {
        columns: &trained.columns,
        notation: trained.notation,
        bipartite: files.bipartite,
        directed: false,
        knows: &|name| NAMES.contains(&name),
    };
    if let Ok((dataset, _)) = additions.read(&known, open) {
        check(&dataset);
    }
}

fn are_distinct(names: &[String]) -> bool {
    names.iter().collect::<HashSet<_>>().len() == names.len()
}

fn check(dataset: &Dataset) {
    let (users, items) = dataset.names.split_at(dataset.users.unwrap_or(0));
    assert!(are_distinct(users) && are_distinct(items));
    let count = dataset.node_count();
    assert_eq!(dataset.adjacency.rows(), count);
    for (a, b, weight) in dataset.adjacency.entries() {
        assert!(a != b && weight > 0.0 && weight.is_finite());
        assert!(dataset.adjacency.contains(b, a));
        let is_user = |node: u32| (node as usize) < users.len();
        assert!(dataset.users.is_none() || is_user(a) != is_user(b));
    }
    if let Some(histories) = &dataset.histories {
        for source in 0..count {
            let is_edge = |&target: &u32| dataset.adjacency.contains(source as u32, target);
            assert!(histories.targets(source).iter().all(is_edge));
            assert!(histories.ranks(source).is_none_or(<[u32]>::is_sorted));
        }
    }
    let attributes = dataset.attributes.iter();
    let labels = dataset.labels.iter();
    for (matrix, columns) in (attributes.map(|all| (&all.matrix, &all.columns)))
        .chain(labels.map(|all| (&all.membership, &all.classes)))
    {
        assert_eq!(matrix.shape(), (count, columns.len()));
        assert!(are_distinct(columns));
        for (_, column, value) in matrix.entries() {
            assert!((column as usize) < columns.len() && value.is_finite());
        }
    }
}

fn points_and_lists(file: &InputFile, table: TableOptions, columns: &Columns) {
    let notes = &mut Notes::new();
    if let Ok(points) = read_points(file, table, columns, None, true, notes) {
        assert!(points.count() > 0 && points.values.len() == points.count() * points.dims);
        assert!(points.values.iter().all(|value| value.is_finite()));
        let rows: Vec<_> = (0..points.count()).map(|row| row.to_string()).collect();
        if let Ok(truth) = read_truth(file, table, columns, &rows, &points.ids, notes) {
            assert_eq!(truth.len(), rows.len());
        }
        if let Ok(again) = read_points(file, table, columns, Some(&points), false, notes) {
            assert_eq!(again.dims, points.dims);
        }
    }
    if let Ok(truth) = read_truth(file, table, columns, &NAMES.map(String::from), &[], notes) {
        assert_eq!(truth.len(), NAMES.len());
    }
    let knows = |name: &str| NAMES.contains(&name);
    drop(read_nodes(file, table, columns, &knows, notes));
    drop(read_histories(file, table, &knows, notes));
    drop(read_pairs(file, table, columns, &knows, notes));
}
