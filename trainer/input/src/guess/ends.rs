//! Which two columns hold the ends of a pair, and tables whose first two would pass for them and do not.

use std::collections::HashSet;

use itertools::Itertools;

use super::item_lists::{RESHAPE, SEPARATORS, recurring_separator};
use super::words::{Role, is_column_name, names_ids, names_nodes};
use crate::decode::column::Column;
use crate::decode::number::is_number;
use crate::decode::split::Row;
use crate::decode::table::{Body, Table};
use crate::decode::time::is_time;
use crate::error::{Error, Result};
use crate::message::{counted, listed, quoted};
use crate::settings::Columns;

/// In fewer rows than this, a column may have no repeat by chance.
const FEWEST_ROWS: usize = 20;
/// A list of edges seldom has so many columns of numbers, and nothing else.
const FEWEST_MATRIX_COLUMNS: usize = 6;

pub type Ends<'t> = [Column<'t>; 2];

/// The columns of each pair's two ends.
pub fn find<'t>(table: &'t Table, columns: &Columns) -> Result<Ends<'t>> {
    let given = [
        table.chosen(&columns.source, setting!("source_column"))?,
        table.chosen(&columns.target, setting!("target_column"))?,
    ];
    require!(
        given[0].is_none() || given[0] != given[1],
        "both ends are the same column"; "give <source_column> and <target_column> one each"
    );
    let is_unlikely = |column: &Column| {
        let name = column.name();
        let is_measure = Role::Weight.is_suggested_by(name) || Role::Time.is_suggested_by(name);
        let is_empty = table.sample.iter().all(|row| column.cell(row).is_empty());
        (is_measure && !names_ids(name)) || name == "rank" || column.is_row_index() || is_empty
    };
    let time = table.chosen(&columns.time, setting!("time_column"))?;
    let free =
        (table.columns()).filter(|&column| !given.contains(&Some(column)) && Some(column) != time);
    let free = free.sorted_by_cached_key(is_unlikely);

    let named = |role: Role| free.clone().find(|column| role.is_named_by(column.name()));
    let source = named(Role::Source).or(named(Role::User));
    let target = named(Role::Target).or(named(Role::Item));
    let ends = match (given, source.zip(target)) {
        ([None, None], Some((user, item)))
            if (user.index, item.index) == (1, 0) && Role::User.is_named_by(user.name()) =>
        {
            // The user comes first in every file, whatever its header says.
            table.note(message!(
                "the first column, {item}, is taken for the user, and not {user}"; "<source_column> chooses otherwise"
            ));
            [target, source]
        }
        ([None, None], Some(_)) if source != target => [source, target],
        ([None, None], _) => given,
        _ => [given[0].or(source), given[1].or(target)],
    };
    let mut unnamed = free.filter(|&column| !ends.contains(&Some(column)));
    match ends.map(|end| end.or_else(|| unnamed.next())) {
        [Some(source), Some(target)] => Ok([source, target]),
        _ => fail!(
            "it has one column, starting with {}, and a pair needs two",
            quoted(table.sample.first().map_or("", |row| row.cell(0))); "check the file, or pass <delimiter>; lines of any length need <lists>"
        ),
    }
}

/// Refuses or notes a table in which the `ends`, found with no setting, may be wrong.
pub fn check<'t>(table: &'t Table, ends: Ends<'t>, time: Option<Column<'t>>) -> Result<()> {
    let [source, target] = ends.map(Column::name);
    require!(
        !is_pivot(table, ends),
        Ambiguous, "it looks like a wide table or a matrix, with a column for each item"; RESHAPE
    );
    const LAYOUTS: &str = "for baskets pass <baskets>, and for an adjacency list of each user's items <lists>; \
                           else give one edge a line, with quotes around an id that holds the delimiter";
    check_is_no_list(table, ends, LAYOUTS)?;
    if (Role::Source.is_named_by(source) || Role::User.is_named_by(source))
        && (Role::Target.is_named_by(target) || Role::Item.is_named_by(target))
    {
        return Ok(());
    }
    require!(
        !is_matrix(table),
        Ambiguous, "it looks like an adjacency matrix";
        "save it as .npy, .npz or .mtx, or as one edge a line, or pass <source_column> and <target_column>"
    );
    if let Some(end) = ends
        .iter()
        .find(|end| Role::Weight.is_named_by(end.name()) && !names_ids(end.name()))
    {
        table.note(
            message!("took {end} for an end of each edge"; "if it is not, a column is missing"),
        );
    }
    let is_word = |cell: &str| !is_number(cell) && !cell.starts_with('{');
    let may_hold_ids = |column: &Column| {
        if table.header.is_none() {
            return !column.is_numeric()
                && column.sampled().any(|cell| is_word(cell) && !is_time(cell));
        }
        let is_text = !column.is_numeric() && !Role::Time.is_suggested_by(column.name());
        (is_text || names_nodes(column.name())) && !column.is_row_index() && !column.is_blank()
    };
    let others = table
        .columns()
        .filter(|&column| !ends.contains(&column) && Some(column) != time);
    let others = others.filter(may_hold_ids).collect_vec();
    if table.header.is_none() {
        check_third_column(table)?;
    }
    if !others.is_empty() {
        let names_rows = names_ids(source) && !Role::User.is_named_by(source);
        require!(
            !(names_rows && table.sample.len() >= FEWEST_ROWS && ends[0].never_repeats()),
            Ambiguous, "{} differs in every row, so it may name the rows and not their nodes, which could be among {}",
            ends[0], listed(ends.iter().chain(&others)); "choose them with <source_column> and <target_column>"
        );
        table.note(message!("left out {}", listed(others); "<source_column> and <target_column> choose other ends, and <lists> or <baskets> reads every cell"));
    }
    Ok(())
}

/// Refuses or notes a table that seems to join users to items, in a graph that is not bipartite.
pub fn check_is_one_id_space(table: &Table, [source, target]: Ends) -> Result<()> {
    require!(
        !matches!(table.body, Body::Text { text, .. } if text.starts_with("% bip ")),
        "its first line says that it is bipartite"; "pass <bipartite>"
    );
    if Role::User.is_named_by(source.name()) && Role::Item.is_named_by(target.name()) {
        table.note(message!(
            "{source} and {target} share one id space"; "pass <bipartite> to keep users and items apart"
        ));
    }
    Ok(())
}

fn is_matrix(table: &Table) -> bool {
    let (rows, first) = (&table.sample, table.column(0));
    let is_square = rows.len() == table.width - usize::from(first.is_row_index()) && rows.len() > 3;
    let has_zeros = |row: &Row| {
        row.texts().skip(1).all(is_number) && row.texts().any(|cell| cell.parse() == Ok(0.0))
    };
    is_square && rows.iter().all(has_zeros)
}

/// Whether the columns from `first` on are named like `item1` and `item2`.
fn is_series(table: &Table, first: usize) -> bool {
    let stems =
        (table.columns().skip(first)).map(|column| column.name().replace(char::is_numeric, ""));
    table.header.is_some() && table.width > first + 1 && stems.dedup().count() == 1
}

/// A pivot table has a row a user and a column an item.
fn is_pivot(table: &Table, [source, target]: Ends) -> bool {
    let (first, mut later) = (table.column(0), table.columns().skip(1));
    let is_headed_by_items =
        is_series(table, 1) || !later.clone().any(|column| is_column_name(column.name()));
    let has_gaps = target.sampled().count() < table.sample.len();
    let is_wide = table.width >= FEWEST_MATRIX_COLUMNS
        && !names_nodes(target.name())
        && !Role::Target.is_named_by(target.name());
    table.header.is_some()
        && table.width > 2
        && (is_wide || (is_headed_by_items && (has_gaps || Role::User.is_named_by(first.name()))))
        && (first.never_repeats() || source.never_repeats())
        && later.all(|column| column.sampled().all(is_number))
}

/// Refuses or notes a table whose lines may each hold several pairs. `advice` names the layouts to choose from.
pub fn check_is_no_list(table: &Table, ends: Ends, advice: &'static str) -> Result<()> {
    check_is_even(table, advice)?;
    // The nearest neighbours of each node make lines of one length.
    let may_list_ids = |column: Column| {
        let is_id = |cell: &str| cell.parse().is_ok_and(|id: u32| id < 1 << 24);
        column.sampled().all(is_id) && 4 * column.distinct() > table.sample.len()
    };
    if table.header.is_none()
        && table.width > 2
        && table.sample.len() > 2 * table.width
        && ends[0].never_repeats()
        && table.columns().skip(1).all(may_list_ids)
    {
        table.note(message!("no two lines start alike, so each may be a list of neighbours"; "if so, pass <lists>"));
    }
    check_is_one_item(table, ends)
}

/// Only a last column of numbers may be left off some rows, and a lone row that is too short is a fault of its own.
fn check_is_even(table: &Table, advice: &'static str) -> Result<()> {
    let rows = &table.sample;
    let are_lone_ids_usual =
        rows.iter().filter(|row| row.extent() == 1).count() > 1.max(rows.len() / 10);
    let judged = rows
        .iter()
        .filter(|row| row.extent() > 1 || are_lone_ids_usual);
    let Some((shortest, longest)) = judged.minmax_by_key(|row| row.extent()).into_option() else {
        return Ok(());
    };
    let (fewest, most) = (shortest.extent(), longest.extent());
    let lacks_weights = most == fewest + 1 && fewest > 1 && table.column(fewest).is_numeric();
    let has_own_columns = table.header.is_some()
        && !is_series(table, 1)
        && rows
            .iter()
            .filter(|row| table.check_width(row).is_err())
            .count()
            < 2;
    require!(
        fewest == most || lacks_weights || has_own_columns,
        Ambiguous, "{} has {} and {} has {most}, so it may hold lists and not edges",
        table.line(shortest.line), counted(fewest, "cell"), table.line(longest.line); advice
    );
    if lacks_weights && table.header.is_none() {
        table.note(
            message!("only some rows have a column {most}"; "if it holds items, pass <lists>"),
        );
    }
    Ok(())
}

/// Refuses or notes a table whose second end seems to be several items in one cell.
fn check_is_one_item(table: &Table, [source, target]: Ends) -> Result<()> {
    // With each user on one row, no two items have anything in common unless the cells are lists.
    let has_one_row_each = || {
        (table.ragged_rows().flatten())
            .map(|row| source.cell(&row).to_owned())
            .all_unique()
    };
    let has_one_row_each =
        target.sampled().any(|cell| cell.contains(SEPARATORS)) && has_one_row_each();
    // Names such as `Doe, J` are alike at both ends.
    let is_own = |&mark: &char| !source.sampled().any(|cell| cell.contains(mark));
    let mark = recurring_separator(target, has_one_row_each).filter(is_own);
    let list = mark.and_then(|mark| target.sampled().find(|cell| cell.contains(mark)));
    if let Some(list) = list {
        let doubt = message!(
            "the cells of {target} look like lists, such as {}", quoted(list);
            "pass <lists> to read them so, or <target_column> if each is one id"
        );
        // sneq heads its own files so.
        if has_one_row_each && !["target", "node"].contains(&target.name()) {
            return Err(Error::Ambiguous(doubt));
        }
        table.note(doubt);
    }
    Ok(())
}

/// In `a likes b` and `a -> b` the second end comes third.
fn check_third_column(table: &Table) -> Result<()> {
    let [first, second, third] = [0, 1, 2].map(|index| table.column(index));
    let sources: HashSet<&str> = first.sampled().collect();
    let has_sources = |column: Column| column.sampled().any(|cell| sources.contains(cell));
    require!(
        !has_sources(third) || has_sources(second) || second.is_numeric() || third.is_numeric(),
        Ambiguous, "column 3 has the ids of column 1, and column 2 has none"; "pass <target_column> 3, or 2"
    );
    Ok(())
}
