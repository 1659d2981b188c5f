//! Tables whose first two columns would pass for edges, and are not.

use std::collections::HashSet;

use crate::error::{Result, fail, require};
use crate::message;

use super::Notes;
use super::number::is_number;
use super::table::{Role, Row, Table, names_ids};

/// In fewer rows than this, a column may have no repeat by chance.
const FEWEST_ROWS: usize = 20;
/// A list of edges seldom has so many columns of numbers, and nothing else.
const FEWEST_MATRIX_COLUMNS: usize = 6;

/// Refuses or notes a table in which the `ends`, found with no flag, may be wrong.
pub(super) fn check(table: &Table, ends: [usize; 2], notes: &mut Notes) -> Result<()> {
    let has_role =
        |end: usize, roles: [Role; 2]| (roles.iter()).any(|role| role.is_named_by(table.name(end)));
    if has_role(ends[0], [Role::Source, Role::User])
        && has_role(ends[1], [Role::Target, Role::Item])
    {
        return Ok(());
    }
    require!(
        !is_matrix(table, ends),
        Ambiguous, "it looks like an adjacency matrix";
        "save it as .npy, .npz or .mtx, or as one edge a line, or pass <source_column> and <target_column>"
    );
    if table.has_header() {
        check_named(table, ends, notes)
    } else {
        check_is_even(table)?;
        check_third_column(table)?;
        let is_text = |&column: &usize| {
            let is_word = |cell: &str| !is_number(cell) && !cell.starts_with('{');
            !ends.contains(&column)
                && !table.is_numeric(column)
                && table.sampled(column).any(is_word)
        };
        note_left_out(table, (0..table.width()).filter(is_text).collect(), notes);
        Ok(())
    }
}

fn is_matrix(table: &Table, [source, target]: [usize; 2]) -> bool {
    let rows = table.sample();
    let is_square = rows.len() == table.width() - usize::from(table.is_index(0)) && rows.len() > 3;
    let has_zeros = |row: &Row| {
        row.texts().skip(1).all(is_number) && row.texts().any(|cell| cell.parse() == Ok(0.0))
    };
    // A pivot table has a row a user and a column an item.
    let is_pivot = || {
        table.has_header()
            && table.width() >= FEWEST_MATRIX_COLUMNS
            && !names_ids(table.name(target))
            && (table.never_repeats(0) || table.never_repeats(source))
            && (1..table.width()).all(|column| table.sampled(column).all(is_number))
    };
    (is_square && rows.iter().all(has_zeros)) || is_pivot()
}

fn check_named(table: &Table, ends: [usize; 2], notes: &mut Notes) -> Result<()> {
    let may_hold_ids = |&column: &usize| {
        let name = table.name(column);
        let is_text = !table.is_numeric(column) && !Role::Time.is_suggested_by(name);
        let is_named =
            names_ids(name) || Role::Item.is_named_by(name) || Role::User.is_named_by(name);
        !ends.contains(&column)
            && !table.is_index(column)
            && (is_text || is_named)
            && table.sampled(column).next().is_some()
    };
    let others: Vec<usize> = (0..table.width()).filter(may_hold_ids).collect();
    if others.is_empty() {
        return Ok(());
    }
    let first = table.name(ends[0]);
    require!(
        !(names_ids(first)
            && !Role::User.is_named_by(first)
            && table.sample().len() >= FEWEST_ROWS
            && table.never_repeats(ends[0])),
        Ambiguous, "{} differs in every row, so it may name the rows and not their nodes, which could be among {}",
        table.title(ends[0]), table.titles(ends.into_iter().chain(others));
        "choose them with <source_column> and <target_column>"
    );
    note_left_out(table, others, notes);
    Ok(())
}

fn note_left_out(table: &Table, columns: Vec<usize>, notes: &mut Notes) {
    if !columns.is_empty() {
        notes.push(message!(
            "left out {}", table.titles(columns); "<source_column> and <target_column> choose other ends"
        ));
    }
}

/// Only a last column of numbers may be left off some rows.
fn check_is_even(table: &Table) -> Result<()> {
    let rows = || table.sample().iter();
    let by_extent = |row: &&Row| row.extent();
    let Some((short, long)) = rows()
        .min_by_key(by_extent)
        .zip(rows().max_by_key(by_extent))
    else {
        return Ok(());
    };
    let is_optional_number =
        long.extent() == short.extent() + 1 && table.is_numeric(short.extent());
    require!(
        short.extent() < 2 || short.extent() == long.extent() || is_optional_number,
        "{} has {} cells and {} has {}", table.line(short.line), short.extent(), table.line(long.line), long.extent();
        "give one edge a line, with quotes around an id that holds the delimiter"
    );
    Ok(())
}

/// In `a likes b` and `a -> b` the second end comes third.
fn check_third_column(table: &Table) -> Result<()> {
    let sources: HashSet<&str> = table.sampled(0).collect();
    let has_sources = |column| table.sampled(column).any(|cell| sources.contains(cell));
    let is_words = |column| !table.is_numeric(column);
    if has_sources(2) && !has_sources(1) && is_words(1) && is_words(2) {
        fail!(
            Ambiguous, "column 3 has the ids of column 1, and column 2 has none"; "pass <target_column> 3, or 2"
        );
    }
    Ok(())
}
