//! Which columns of a table are its points' values, and which names them.

use std::collections::HashSet;

use indexmap::IndexSet;
use itertools::Itertools;

use super::words::{Clock, names_a_clock, names_a_key};
use super::{labels, nodes};
use crate::decode::column::Column;
use crate::decode::table::Table;
use crate::error::Result;
use crate::message::{listed, quoted_list};
use crate::settings::Columns;

/// The columns that are the points' dimensions, of which none is `taken` for something else.
pub fn dimensions<'t>(
    table: &'t Table,
    columns: &Columns,
    taken: &[Column],
) -> Result<Vec<Column<'t>>> {
    let (label, node) = (
        labels::of_points(table, columns)?,
        nodes::given(table, columns),
    );
    let ignored = table.all_chosen(&columns.ignored, setting!("ignore_columns"))?;
    let is_kept = |column: &Column| !ignored.contains(column) && !taken.contains(column);
    let only = table.all_chosen(&columns.only, setting!("columns"))?;
    if !only.is_empty() {
        return Ok(only.into_iter().filter(is_kept).collect());
    }
    let is_dimension = |&column: &Column| {
        let name = column.name();
        let is_index = column.is_row_index() || (column.index == 0 && counts_rows(table));
        let clock = names_a_clock(name);
        let is_time = clock == Clock::Surely || (clock == Clock::Perhaps && column.goes_one_way());
        let is_taken = [label, node].contains(&Some(column));
        column.is_numeric() && !(is_taken || is_index || is_time || names_a_key(name))
    };
    let (mut used, mut unused): (Vec<_>, Vec<_>) =
        table.columns().filter(is_kept).partition(is_dimension);
    if used.is_empty() {
        used.extend(unused.extract_if(.., |column| column.vector_length().is_some()));
    }
    require!(
        !used.is_empty(),
        "it has no column of numbers (its first row is {})",
        quoted_list(table.sample.iter().take(1).flat_map(|row| row.texts()));
        "check the file, or pass <delimiter> or <columns>"
    );
    unused.retain(|&column| columns.label.is_none() || Some(column) != label);
    if !unused.is_empty() {
        table.note(message!("left out {} as labels, ids, times or text", listed(unused); "<columns> chooses others"));
    }
    note_suspects(table, &used, label.is_some() || !taken.is_empty());
    Ok(used)
}

/// Notes a dimension that looks like a clock or like classes, though no name says so.
fn note_suspects(table: &Table, used: &[Column], has_labels: bool) {
    const FEWEST_RISING: usize = 10;
    let &[first, .., last] = used else { return };
    let rows = table.sample.len();
    if let Some(clock) = used
        .iter()
        .find(|column| rows >= FEWEST_RISING && column.only_rises())
    {
        table.note(message!("kept {clock}, which only rises, as a clock does"; "<ignore_columns> leaves it out"));
    } else if let Some(clock) =
        (used.iter()).find(|column| names_a_clock(column.name()) == Clock::Perhaps)
    {
        table.note(message!("kept {clock}, which is named like a time"; "if it is a clock, <ignore_columns> leaves it out"));
    }
    let is_whole = |column: Column| column.sampled_numbers().all(|value| value.fract() == 0.0);
    let holds_classes = |&column: &Column| {
        let classes = column.distinct();
        let is_unlike = |other: &Column| !is_whole(*other) || other.distinct() > 3 * classes;
        is_whole(column) && (2..=rows / 2).contains(&classes) && used.iter().any(is_unlike)
    };
    if let Some(classes) = [first, last]
        .into_iter()
        .find(holds_classes)
        .filter(|_| !has_labels)
    {
        let note = message!("kept {classes}, whose few whole numbers may be classes"; "if so, pass <label_column> ");
        table.note(note.followed_by(classes.name_or_number()));
    }
}

/// Whether the first of several columns numbers the rows, from 0 or from 1.
fn counts_rows(table: &Table) -> bool {
    const FEWEST_ROWS: usize = 20;
    let counts_from = |first: usize| {
        (table.sample.iter().zip(first..)).all(|(row, number)| row.cell(0).parse() == Ok(number))
    };
    table.sample.len() >= FEWEST_ROWS && table.width > 2 && (counts_from(0) || counts_from(1))
}

/// The cells of the first column that is no dimension and differs in every row, or nothing.
pub fn ids(table: &Table, columns: &Columns, dimensions: &[Column]) -> Result<Vec<String>> {
    let used: HashSet<_> = dimensions.iter().map(|column| column.index).collect();
    let is_spare = |column: &Column| !used.contains(&column.index) && !column.is_row_index();
    let spare = table.columns().filter(is_spare);
    let candidates = nodes::given(table, columns).into_iter().chain(spare);
    for column in candidates.filter(|column| column.never_repeats()) {
        let mut ids = IndexSet::new();
        // This stops at the first repeat, since a wide table may have many columns to try.
        let is_new = |row| ids.insert(column.text(&row).into_owned());
        if table.rows().process_results(|mut rows| rows.all(is_new))? {
            return Ok(Vec::from_iter(ids));
        }
    }
    Ok(Vec::new())
}

/// The column that has each whole vector as a list, as Spark saves factors, unless the user chose columns.
pub fn vector_lists<'t>(table: &'t Table, columns: &Columns) -> Option<Column<'t>> {
    let holds_them = |column: &Column| {
        let is_ignored = (columns.ignored.iter()).any(|name| table.find(name) == Some(*column));
        // Whole numbers could be tags.
        !is_ignored
            && column.vector_length().is_some()
            && column.sampled().any(|cell| cell.contains('.'))
    };
    table
        .columns()
        .find(holds_them)
        .filter(|_| columns.only.is_empty())
}

/// The column that names a table's vectors: one headed like ids, else one of text, else distinct whole numbers
/// before columns of fractions or of smaller ones. A row index does if it is all that there is.
pub fn vector_ids<'t>(
    table: &'t Table,
    columns: &Columns,
    title: Option<Column>,
) -> Option<Column<'t>> {
    const FEWEST_KEYED: usize = 3;
    let is_chosen = |column: &Column| {
        (columns.only.iter().chain(&columns.ignored)).any(|name| table.find(name) == Some(*column))
    };
    let free = || (table.columns()).filter(|column| Some(*column) != title && !is_chosen(column));
    let is_whole = |column: Column| column.sampled_numbers().all(|value| value.fract() == 0.0);
    let leads = |&column: &Column| {
        // A few rows may be whole and distinct by chance.
        let is_key =
            table.sample.len() >= FEWEST_KEYED && column.never_repeats() && is_whole(column);
        let size = |column: Column| {
            column
                .sampled_numbers()
                .fold(0.0, |size: f32, value| size.max(value.abs()))
        };
        let others = || free().filter(|other| *other != column && other.is_numeric());
        let stands_out =
            || !others().all(is_whole) || others().all(|other| 2.0 * size(other) < size(column));
        column.index == 0
            && table.width > 1
            && (column.is_row_index() || counts_rows(table) || is_key && stands_out())
    };
    let is_text = |column: &Column| !column.is_numeric() && !column.is_blank();
    (free().find(|column| names_a_key(column.name())))
        .or_else(|| free().find(|column| column.index == 0 && is_text(column)))
        .or_else(|| free().find(|column| leads(column) && !column.is_row_index()))
        .or_else(|| free().find(|column| is_text(column) && column.never_repeats()))
        .or_else(|| free().find(leads))
}
