//! Tables with a list of items on each line: their header, lists inside a cell, and tables that only look like them.

use std::collections::HashSet;

use itertools::Itertools;

use super::expected::{Expected, Knows};
use super::words::{Role, is_column_name, names_a_key};
use crate::decode::column::Column;
use crate::decode::number::{is_number, is_one_of};
use crate::decode::split::Row;
use crate::decode::table::Table;
use crate::error::Result;
use crate::message::{Notes, quoted, quoted_list};

/// What may stand between the items of one cell, in order of preference.
pub const SEPARATORS: [char; 4] = ['|', ';', ',', ' '];

/// What to do with a matrix that is written as a table.
pub const RESHAPE: &str = "reshape it to one edge a line, as pandas' melt and a spreadsheet's unpivot do, or save it as .npy, .npz or .mtx";

const LOG: &str =
    "put each user's items alone on one line; training also takes a log, with <bipartite>";

/// The number of title lines, and whether a header follows them.
///
/// A line of any length may be a list, so those are known only by having nothing in common with the rest.
pub fn top(rows: &[Row], expected: &Expected, notes: &mut Notes) -> (usize, bool) {
    const MOST_LINES: usize = 5;
    let filled = |row| Row::texts(row).filter(|cell| !cell.is_empty());
    let shape = |cell: &str| cell.replace(char::is_numeric, "");
    let is_apart = |&at: &usize| {
        let below = rows[at + 1..]
            .iter()
            .filter(|row| row.cells != rows[at].cells);
        let shapes: HashSet<_> = below.flat_map(filled).map(shape).collect();
        let is_familiar = |cell| (expected.knows)(cell) || shapes.contains(&shape(cell));
        // A title such as `Sales 2024` has a number in it too.
        let mut cells = filled(&rows[at]).enumerate();
        !cells.any(|(place, cell)| is_familiar(cell) && (place == 0 || !is_number(cell)))
    };
    let apart = (0..rows.len().saturating_sub(1).min(MOST_LINES))
        .take_while(is_apart)
        .count();
    let is_header = |row: &Row| {
        let first = row.cell(0);
        let names = row
            .texts()
            .filter(|&cell| is_column_name(cell) || cell == "Item(s)");
        2 * names.count() > row.texts().filter(|cell| !cell.is_empty()).count()
            || names_a_key(first)
            || Role::User.is_named_by(first)
    };
    // pandas heads columns that have no names with their numbers, and pads its rows.
    let is_of_pandas = rows.iter().any(|row| row.extent() < row.cells.len())
        && (rows[0].texts().enumerate()).all(|(at, cell)| cell.parse() == Ok(at))
        && rows.iter().map(|row| row.cells.len()).all_equal();
    let header = (rows[..apart].iter().rposition(is_header)).or(is_of_pandas.then_some(0));
    // A title is one cell over a blank line, and Excel writes `sep=;` first.
    let ends_title = |&at: &usize| {
        rows[..=at].iter().all(|row| row.extent() == 1)
            && (rows[at + 1].line > rows[at].line + 1 || rows[at].cell(0).starts_with("sep="))
    };
    let title = (0..apart).rfind(ends_title).map(|last| last + 1);
    match (expected.options.header, header) {
        (Some(false), _) => (0, false),
        (_, Some(titles)) => (titles, true),
        (Some(true), None) => (0, true),
        (None, None) if rows[apart..].iter().flat_map(filled).all(is_number) => (apart, false),
        (None, None) if title.is_some() => (title.unwrap_or(0), false),
        (None, None) => {
            notes.extend(rows[..apart].first().map(|row| message!(
                "took line {} ({}) for data, though nothing in it recurs", row.line, quoted_list(filled(row));
                "if it is a header or a title, pass <header> or remove it"
            )));
            (0, false)
        }
    }
}

/// What separates the items, if each row has them all in one cell, which comes after `users` others.
pub fn inner_separator(table: &Table, users: usize, knows: Knows) -> Option<char> {
    let cells =
        (table.column(users).sampled()).filter(|cell| !cell.starts_with('[') && !knows(cell));
    let separates = |&mark: &char| cells.clone().any(|cell| cell.contains(mark));
    // A user on many rows may have an item on each, whose name may hold anything.
    let is_log = users == 1 && 2 * table.column(0).distinct() <= table.sample.len();
    let mark = match is_log {
        true => recurring_separator(table.column(1), false),
        false => SEPARATORS.into_iter().find(separates),
    };
    mark.filter(|_| table.width == users + 1)
}

/// The mark at which the cells of `column` fall into pieces that recur, as items do.
///
/// So do the words of items' names, so spaces count only if that is asked for or the header is a plural.
pub fn recurring_separator(column: Column, with_spaces: bool) -> Option<char> {
    let with_spaces = with_spaces || column.name().ends_with('s');
    let cells = column.sampled().unique().collect_vec();
    SEPARATORS.into_iter().find(|&mark| {
        let pieces = cells.iter().flat_map(|cell| cell.split(mark));
        let pieces = pieces.map(|piece| piece.trim_matches([' ', '[', ']']));
        (mark != ' ' || with_spaces)
            && 3 * cells.iter().filter(|cell| cell.contains(mark)).count() > cells.len()
            && 3 * pieces.clone().unique().count() <= 2 * pieces.count()
    })
}

/// Refuses a table whose cells after the first `users` are not all items.
pub fn check(table: &Table, users: usize, knows: Knows) -> Result<()> {
    let (first, later) = (table.column(0), table.columns().skip(1));
    require!(
        users == 1 || !(names_a_key(first.name()) || Role::User.is_named_by(first.name()) || first.is_row_index()),
        Ambiguous, "{first} seems to hold no items"; "if it says whose they are, pass <lists>"
    );
    let is_measure = |name| Role::Weight.is_named_by(name) || Role::Time.is_named_by(name);
    if let Some(column) = later
        .clone()
        .skip(users)
        .find(|column| is_measure(column.name()))
    {
        fail!(Ambiguous, "{column} seems to hold no items"; LOG);
    }
    // Beside `Item 1` and `Item 2`, `Notes` holds something else.
    let stem = |column: Column| column.name().replace(char::is_numeric, "");
    let stems = table.columns().skip(users).counts_by(stem);
    let is_odd = |&column: &Column| {
        stems[&stem(column)] == 1 && !column.name().is_empty() && column.name() != "Item(s)"
    };
    let is_series = stems
        .iter()
        .any(|(stem, &count)| count > 1 && is_column_name(stem));
    if let Some(column) = table
        .columns()
        .skip(users)
        .find(is_odd)
        .filter(|_| is_series)
    {
        fail!(Ambiguous, "{column} seems to hold no items"; "remove that column");
    }
    let cells = later.clone().flat_map(|column| column.sampled());
    let is_headed_by_items = table.header.is_some()
        && later.clone().count() > 1
        && later.clone().all(|column| {
            column.name().contains(char::is_alphabetic) && !is_column_name(column.name())
        });
    let is_mark = |cell| {
        is_one_of(
            cell,
            &["0", "1", "true", "false", "t", "f", "x", "yes", "no"],
        )
    };
    require!(
        table.width < 3 || !(cells.clone().all(is_mark) || (is_headed_by_items && cells.clone().all(is_number))),
        Ambiguous, "it looks like a matrix, with a column for each item"; RESHAPE
    );
    // In `ann: tea, milk` the delimiter of the items does not set off the user.
    let items: HashSet<&str> = cells.collect();
    let holds_item = |cell: &&str| {
        (cell.split_once([' ', ':']))
            .is_some_and(|(_, rest)| items.contains(rest.trim()) || knows(rest.trim()))
    };
    let joined = first.sampled().filter(holds_item).collect_vec();
    require!(
        users == 0 || 2 * joined.len() <= table.sample.len(),
        Ambiguous, "{} seems to be a user and an item", quoted(joined[0]); "put the same delimiter after the user as between the items"
    );
    let is_even = table.sample.iter().map(Row::extent).all_equal();
    if users == 1 && table.width > 2 && is_even && 2 * first.distinct() <= table.sample.len() {
        table.note(message!(
            "took every later cell for an item, though users recur and all lines are as long";
            "if some are ratings or times, put each user's items alone on one line; training also takes a log, with <bipartite>"
        ));
    }
    Ok(())
}
