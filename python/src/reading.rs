//! The arguments that say how to read a graph.

use pyo3::prelude::*;
use sneq::input::Additions;
use sneq::{Columns, Decimal, Encoding, GraphFiles, Layout, Repeats, TableOptions};

use crate::options::{Options, not_both};
use crate::source::Source;

pub fn table(options: &mut Options) -> PyResult<TableOptions> {
    let mut table = TableOptions::default();
    table.header = options.switch("header")?;
    let is_mark = |mark: &char| !matches!(mark, '"' | '\n' | '\r');
    let mark = |text: &str| text.parse().ok().filter(is_mark);
    table.delimiter = options.parsed("delimiter", "one character other than a quote", mark)?;
    table.decimal = options.choice(
        "decimal",
        &[("point", Decimal::Point), ("comma", Decimal::Comma)],
    )?;
    table.encoding = options.parsed("encoding", "a label such as 'latin1'", Encoding::for_label)?;
    Ok(table)
}

/// The columns of a pair's two ends.
pub fn ends(options: &mut Options) -> PyResult<Columns> {
    let mut either = |names: [&'static str; 2]| {
        let [one, other] = [options.column(names[0])?, options.column(names[1])?];
        not_both([(names[0], one.is_some()), (names[1], other.is_some())]).map(|()| one.or(other))
    };
    let mut columns = Columns::default();
    columns.source = either(["source_column", "user_column"])?;
    columns.target = either(["target_column", "item_column"])?;
    Ok(columns)
}

/// What training and adding have in common.
pub fn additions(options: &mut Options) -> PyResult<Additions<'static>> {
    let (lists, baskets) = (options.flag("lists")?, options.flag("baskets")?);
    not_both([("lists", lists), ("baskets", baskets)])?;
    let repeats = options.choice("repeats", &[("max", Repeats::Max), ("sum", Repeats::Sum)])?;
    let (mut columns, unweighted) = (ends(options)?, options.flag("unweighted")?);
    columns.weight = options.column("weight_column")?;
    not_both([
        ("weight_column", columns.weight.is_some()),
        ("unweighted", unweighted),
    ])?;
    let ordered = options.flag("ordered")?;
    columns.time = options.column("time_column")?;
    not_both([
        ("ordered", ordered),
        ("time_column", columns.time.is_some()),
    ])?;
    columns.node = options.column("node_column")?;
    columns.display_name = options.column("name_column")?;
    Ok(Additions {
        layout: match (lists, baskets) {
            (true, _) => Layout::Lists,
            (_, true) => Layout::Baskets,
            _ => Layout::Edges,
        },
        repeats: repeats.unwrap_or_default(),
        ordered,
        unweighted,
        table: table(options)?,
        columns,
        ..Additions::default()
    })
}

pub fn graph(
    options: &mut Options,
    data: &Source,
    features: Option<&Source>,
    labels: Option<&Source>,
) -> PyResult<GraphFiles> {
    let (mut files, common) = (GraphFiles::new(&data.path), additions(options)?);
    [files.features, files.labels] = [features, labels].map(|source| Some(source?.path.clone()));
    (files.layout, files.repeats, files.unweighted) =
        (common.layout, common.repeats, common.unweighted);
    (files.ordered, files.table, files.columns) = (common.ordered, common.table, common.columns);
    files.bipartite = options.flag("bipartite")?;
    files.directed = options.flag("directed")?;
    files.communities = options.flag("communities")?;
    files.columns.label = options.column("label_column")?;
    files.columns.only = options.columns("feature_columns")?;
    files.columns.ignored = options.columns("ignore_columns")?;
    files.columns.categories = options.columns("category_columns")?;
    Ok(files)
}
