//! Which two columns hold the ends of a pair, and tables whose first two would pass for them and do not.

use std::collections::HashSet;

use itertools::Itertools;

use super::words::{Role, names_ids, names_nodes};
use crate::decode::column::Column;
use crate::decode::number::is_number;
use crate::decode::split::Row;
use crate::decode::table::{Body, Table};
use crate::decode::time::is_time;
use crate::error::Result;
use crate::message::{listed, quoted};
use crate::settings::Columns;

/// In fewer rows than this, a column may have no repeat by chance.
const FEWEST_ROWS: usize = 20;
/// A list of edges seldom has so many columns of numbers, and nothing else.
const FEWEST_MATRIX_COLUMNS: usize = 6;

/// What to do with a matrix that is written as a table.
pub const RESHAPE: &str = "reshape it to one edge a line, as pandas' melt and a spreadsheet's unpivot do, or save it as .npy, .npz or .mtx";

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
        (is_measure && !names_ids(name)) || column.is_row_index() || is_empty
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
            quoted(table.sample.first().map_or("", |row| row.cell(0))); "check the file, or pass <delimiter>"
        ),
    }
}

/// Refuses or notes a table in which the `ends`, found with no setting, may be wrong.
pub fn check<'t>(table: &'t Table, ends: Ends<'t>, time: Option<Column<'t>>) -> Result<()> {
    let [source, target] = ends.map(Column::name);
    if (Role::Source.is_named_by(source) || Role::User.is_named_by(source))
        && (Role::Target.is_named_by(target) || Role::Item.is_named_by(target))
    {
        return Ok(());
    }
    require!(
        !is_matrix(table, ends),
        Ambiguous, "it looks like an adjacency matrix";
        "save it as .npy, .npz or .mtx, or as one edge a line, or pass <source_column> and <target_column>"
    );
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
        check_is_even(table)?;
        check_third_column(table)?;
    }
    if !others.is_empty() {
        let names_rows = names_ids(source) && !Role::User.is_named_by(source);
        require!(
            !(names_rows && table.sample.len() >= FEWEST_ROWS && ends[0].never_repeats()),
            Ambiguous, "{} differs in every row, so it may name the rows and not their nodes, which could be among {}",
            ends[0], listed(ends.iter().chain(&others)); "choose them with <source_column> and <target_column>"
        );
        table.note(message!("left out {}", listed(others); "<source_column> and <target_column> choose other ends"));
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

fn is_matrix(table: &Table, [source, target]: Ends) -> bool {
    let (rows, first) = (&table.sample, table.column(0));
    let is_square = rows.len() == table.width - usize::from(first.is_row_index()) && rows.len() > 3;
    let has_zeros = |row: &Row| {
        row.texts().skip(1).all(is_number) && row.texts().any(|cell| cell.parse() == Ok(0.0))
    };
    // A pivot table has a row a user and a column an item.
    let is_pivot = table.header.is_some()
        && table.width >= FEWEST_MATRIX_COLUMNS
        && !names_ids(target.name())
        && (first.never_repeats() || source.never_repeats())
        && (table.columns().skip(1)).all(|column| column.sampled().all(is_number));
    is_pivot || (is_square && rows.iter().all(has_zeros))
}

/// Only a last column of numbers may be left off some rows.
fn check_is_even(table: &Table) -> Result<()> {
    let extremes = table.sample.iter().minmax_by_key(|row| row.extent());
    let Some((shortest, longest)) = extremes.into_option() else {
        return Ok(());
    };
    let (fewest, most) = (shortest.extent(), longest.extent());
    require!(
        fewest < 2 || fewest == most || (most == fewest + 1 && table.column(fewest).is_numeric()),
        "{} has {fewest} cells and {} has {most}", table.line(shortest.line), table.line(longest.line);
        "give one edge a line, with quotes around an id that holds the delimiter"
    );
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
