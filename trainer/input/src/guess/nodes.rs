//! Which column names each row's node, in a table of attributes, labels or nodes.

use std::collections::HashSet;

use super::expected::Knows;
use super::json::KEY_COLUMN;
use super::words::{Role, names_ids, names_nodes};
use crate::data::key::Key;
use crate::decode::column::{Column, folded};
use crate::decode::number::is_number;
use crate::decode::table::Table;
use crate::message::quoted;
use crate::settings::Columns;

/// The column that the user gave for the node, if this table has it.
pub fn given<'t>(table: &'t Table, columns: &Columns) -> Option<Column<'t>> {
    table.find(columns.node.as_ref()?)
}

/// [`likeliest`], with a note if that is not the column that the user gave.
pub fn find<'t>(table: &'t Table, columns: &Columns, knows: Knows) -> Column<'t> {
    // One setting serves the attributes and the labels, which may not call it the same.
    if let (Some(name), None) = (&columns.node, given(table, columns))
        && table.column(0).name() != KEY_COLUMN
    {
        table.note(
            message!("it has no column {}", quoted(name); "<node_column> was not used for it"),
        );
    }
    likeliest(table, columns, knows)
}

/// The column given, or else the first, unless another plainly holds the ids that `knows` knows.
pub fn likeliest<'t>(table: &'t Table, columns: &Columns, knows: Knows) -> Column<'t> {
    let (rows, first) = (&table.sample, table.column(0));
    let matches = |column: &Column| rows.iter().filter(|row| knows(&column.text(row))).count();
    let in_first = matches(&first);
    let is_better = |column: &Column| match names_nodes(column.name()) {
        true if first.is_row_index() || first.name() == "index" => matches(column) >= in_first,
        true => matches(column) > 2 * in_first,
        // Small numbers of any meaning would match ids by chance.
        false => in_first == 0 && !column.is_numeric() && 2 * matches(column) > rows.len(),
    };
    let others = table.columns().rev().filter(|column| column.index > 0);
    let better = || others.filter(is_better).max_by_key(matches);
    given(table, columns).or_else(better).unwrap_or(first)
}

/// The column of nodes that are new, so that only the header can tell. The `trained` attributes are not it.
pub fn of_new_nodes<'t>(table: &'t Table, columns: &Columns, trained: &[Key]) -> Column<'t> {
    if columns.node.is_some() || table.header.is_none() {
        return find(table, columns, &|_| false);
    }
    let trained: HashSet<String> = trained.iter().map(|key| folded(key.column())).collect();
    let shown = (columns.display_name.as_ref()).and_then(|name| table.find(name));
    let mut free = (table.columns()).filter(|column| !trained.contains(&folded(column.name())));
    let likely = free.clone().find(|&column| {
        let is_text = Role::Text.is_suggested_by(column.name()) || shown == Some(column);
        !column.is_row_index() && (names_nodes(column.name()) || (column.index == 0 && !is_text))
    });
    likely.or(free.next()).unwrap_or(table.column(0))
}

/// Whether the table is all numbers, with a first column that cannot be its nodes.
pub fn is_bare_matrix(table: &Table) -> bool {
    const FEWEST_COLUMNS: usize = 4;
    let first = table.column(0);
    let is_unnamed = table.header.is_none() || first.name() == "0";
    let has_fractions = first.sampled_numbers().any(|value| value.fract() != 0.0);
    let mostly_repeats = 2 * first.distinct() <= table.sample.len();
    ((has_fractions && !names_ids(first.name()))
        || (is_unnamed && mostly_repeats && table.width >= FEWEST_COLUMNS))
        && table.sample.iter().all(|row| row.texts().all(is_number))
}
