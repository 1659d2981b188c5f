//! Which cells of a table are labels, and whose.

use std::collections::HashMap;

use itertools::Itertools;

use super::expected::Knows;
use super::nodes;
use super::words::{Role, names_ids};
use crate::decode::column::Column;
use crate::decode::split::Row;
use crate::decode::table::Table;
use crate::error::Result;
use crate::message::listed;
use crate::settings::Columns;

/// Which cells of a row are its node's labels.
pub enum LabelCells<'t> {
    Column(Column<'t>),
    /// All after the node.
    Rest,
    /// These columns are classes, and hold 1 for their members.
    Marks(Vec<Column<'t>>),
}

/// The one of `columns` whose name says that it holds labels, if there is just one.
fn named<'t>(columns: impl Iterator<Item = Column<'t>> + Clone) -> Option<Column<'t>> {
    let only = |fits: fn(&str) -> bool| {
        let fitting = columns.clone().filter(|column| fits(column.name()));
        fitting.exactly_one().ok()
    };
    only(|name| name.eq_ignore_ascii_case("label")).or(only(|name| Role::Label.is_named_by(name)))
}

pub fn of_nodes<'t>(
    table: &'t Table,
    columns: &Columns,
    node: Column<'t>,
) -> Result<LabelCells<'t>> {
    let others = table.columns().filter(|&column| column != node);
    let given = table.chosen(&columns.label, setting!("label_column"))?;
    let mut candidates = (others.clone().filter(|column| !column.is_row_index())).collect_vec();
    if candidates.len() > 1 && table.header.is_some() {
        candidates.retain(|column| !names_ids(column.name()) && !column.is_blank());
    }
    // Gephi's `Label` is a name to show.
    let is_name = |column: &Column| {
        table.width > 2 && table.sample.len() > 3 && !column.is_numeric() && column.never_repeats()
    };
    let others = others.filter(|column| !is_name(column));
    if candidates.iter().any(|column| !is_name(column)) {
        candidates.retain(|column| !is_name(column));
    }
    let only = candidates.iter().copied().exactly_one().ok();
    if let Some(column) = given.or(only).or_else(|| named(others)) {
        return Ok(LabelCells::Column(column));
    }
    let is_mark = |cell| matches!(table.parse_number(cell), Ok(0.0 | 1.0));
    let are_marks = (candidates.iter()).all(|column| column.sampled().all(is_mark));
    match table.sample.iter().all(|row| row.extent() == table.width) {
        true if are_marks && !candidates.is_empty() => Ok(LabelCells::Marks(candidates)),
        false if table.header.is_none() => Ok(LabelCells::Rest),
        _ => {
            fail!(Ambiguous, "the label could be any of {}", listed(candidates); "pass <label_column>")
        }
    }
}

/// Whether each row lists nodes. Numbered labels may match nodes too, but they are few and recur.
pub fn lists_communities(table: &Table, knows: Knows) -> bool {
    let later = table.sample.iter().flat_map(|row| row.texts().skip(1));
    let later = later.filter(|cell| !cell.is_empty());
    table.header.is_none()
        && table.width > 2
        && later.clone().unique().count() > table.sample.len()
        && 2 * later.clone().filter(|cell| knows(cell)).count() > later.count()
}

/// The column of points' labels: the one given, one named as such, or the only one of recurring words.
pub fn of_points<'t>(table: &'t Table, columns: &Columns) -> Result<Option<Column<'t>>> {
    let given = table.chosen(&columns.label, setting!("label_column"))?;
    let is_whole = |column: &Column| column.sampled_numbers().all(|value| value.fract() == 0.0);
    // Beside `x`, `y` is a coordinate.
    let is_coordinate =
        |column: &Column| column.name().eq_ignore_ascii_case("y") && table.find("x").is_some();
    let named = named(table.columns()).filter(|column| is_whole(column) && !is_coordinate(column));
    let recurs = |column: &Column| !column.is_numeric() && !column.sampled().all_unique();
    let worded = || table.columns().filter(recurs).exactly_one().ok();
    Ok(given.or(named).or_else(worded))
}

/// The place of each point, by one kind of name for it.
pub type Places<'a> = HashMap<&'a str, usize>;

/// The columns of ids and of labels, if `table` calls the points by their ids and not by their row numbers.
pub fn keyed_by_ids<'t>(
    table: &'t Table,
    columns: &Columns,
    [by_row, by_id]: &[Places; 2],
) -> Result<Option<[Column<'t>; 2]>> {
    if by_id.is_empty() || table.width == 1 {
        return Ok(None);
    }
    let label = of_points(table, columns)?;
    let is_id = |id: &&str| by_id.contains_key(id);
    let sampled_ids = |column: &Column| column.sampled().filter(is_id).unique().count();
    let keys = table.columns().filter(|&column| Some(column) != label);
    let key = keys.rev().max_by_key(sampled_ids);
    let key = key.filter(|key| 2 * sampled_ids(key) > table.sample.len());
    let Some((key, label)) = key.and_then(|key| Some((key, label.or(other_of_two(table, key))?)))
    else {
        return Ok(None);
    };
    let ids: Vec<String> = table
        .rows()
        .map(|row| Ok(key.id(&row?)?.into()))
        .collect::<Result<_>>()?;
    let matches = |places: &Places| ids.iter().filter(|id| places.contains_key(&***id)).count();
    // `sneq cluster` prints row numbers under `point`.
    let is_by_id = matches(by_id) + usize::from(key.name() != "point") > matches(by_row);
    Ok(is_by_id.then_some([key, label]))
}

fn other_of_two<'t>(table: &'t Table, column: Column) -> Option<Column<'t>> {
    (table.width == 2).then(|| table.column(1 - column.index))
}

/// The column of labels, if `table` has a row for each of `count` points in turn, and no column that names them.
pub fn in_order<'t>(
    table: &'t Table,
    columns: &Columns,
    knows: Knows,
    count: usize,
) -> Result<Option<Column<'t>>> {
    if table.width == 1 {
        return Ok(None);
    }
    let node = nodes::likeliest(table, columns, knows);
    let Some(label) = of_points(table, columns)?.or(other_of_two(table, node)) else {
        return Ok(None);
    };
    // Ids from 1 would match all but one row number, and shift every label.
    let is_numbered = |(row, number): (Result<Row>, usize)| {
        row.is_ok_and(|row| node.cell(&row).parse() == Ok(number))
    };
    let rows = || table.ragged_rows();
    if knows("0") && rows().count() == count && rows().zip(1..).all(is_numbered) {
        table.note(message!(
            "{node} counts from 1, so its rows were taken in order"
        ));
        return Ok(Some(label));
    }
    let ids = table.sample.iter().map(|row| node.text(row));
    let known = ids.filter(|id| knows(id)).unique().count();
    let is_named = names_ids(node.name());
    let names_points = match table.width {
        2 => label != node && (known > 0 || !knows("0")),
        _ => (is_named && known > 0) || known == table.sample.len(),
    };
    if columns.node.is_some() || names_points {
        return Ok(None);
    }
    if label != node && (is_named || !node.is_numeric()) {
        table.note(message!(
            "{node} does not name the clustered points, so its rows were taken in order"
        ));
    }
    Ok(Some(label))
}
