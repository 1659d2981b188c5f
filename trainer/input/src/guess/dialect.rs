//! A text's delimiter, and whether its `#` lines are comments.

use std::collections::HashSet;

use super::expected::Expected;
use super::words::is_column_name;
use crate::decode::number::is_number;
use crate::decode::split::Delimiter::{self, Char, DoubleColon, Nothing, Spaces};
use crate::decode::split::{self, LINE_ENDS, Row, Splitter};
use crate::message::{Notes, counted};

/// In order of preference.
const CANDIDATES: [Delimiter; 5] = [Char('\t'), Char(';'), Char(','), Char('|'), DoubleColon];

/// The rows of `text`, split as its first rows and the user's options say.
pub fn rows<'a>(text: &'a str, expected: &Expected, notes: &mut Notes) -> Splitter<'a> {
    let closing = closing(text, expected);
    let delimiter = delimiter(text, closing, expected);
    let marked_ids = has_marked_ids(text, delimiter, expected, notes);
    let mut rows = Splitter::new(text, delimiter, marked_ids);
    rows.closing = closing;
    rows
}

/// The mark that ends most rows and splits none, as `;` does in `1,2,3;`.
fn closing(text: &str, expected: &Expected) -> Option<char> {
    [';', ','].into_iter().find(|&mark| {
        let rows = split::sample(Splitter::new(text, Char(mark), true));
        // Among points, `1,5;` is one number.
        let is_closed =
            |row: &Row| row.cells.len() == 2 && !(expected.ids == 0 && is_number(row.cell(0)));
        are_most(&rows, is_closed) && rows.iter().all(|row| row.extent() == 1)
    })
}

fn count(rows: &[Row], test: impl Fn(&Row) -> bool) -> usize {
    rows.iter().filter(|row| test(row)).count()
}

fn are_most(rows: &[Row], test: impl Fn(&Row) -> bool) -> bool {
    2 * count(rows, test) >= rows.len().max(1)
}

fn delimiter(text: &str, closing: Option<char>, expected: &Expected) -> Delimiter {
    let sample = |delimiter| {
        let mut rows = Splitter::new(text, delimiter, true);
        rows.closing = closing;
        split::sample(rows)
    };
    let candidates = (CANDIDATES.into_iter()).filter(|&mark| Some(mark) != closing.map(Char));
    // Wide rows, cells of several lines and faults shorten a sample, so each is judged by its own length.
    let thousandths = |count: usize, rows: &[Row]| 1000 * count / rows.len().max(1);
    let is_split = |row: &Row| row.cells.len() > 1;
    let starts_known = |row: &Row| (expected.knows)(row.cell(0));
    let splits_off_id = |row: &Row| is_split(row) && (is_number(row.cell(0)) || starts_known(row));

    // The option is one for all the files of a run, and some may not hold that character.
    if let Some(mark) = expected.options.delimiter {
        let given = if mark == ' ' { Spaces } else { Char(mark) };
        if sample(given).iter().any(is_split) {
            return given;
        }
    }
    if expected.is_ragged {
        // Many lists may be one item long, and a title may hold a comma.
        let share = |&mark: &Delimiter| {
            let rows = sample(mark);
            let split = count(&rows, is_split);
            thousandths(split - usize::from(split == 1 && rows.len() > 4), &rows)
        };
        let best = candidates
            .filter(|&mark| mark != DoubleColon)
            .rev()
            .max_by_key(share);
        return best.filter(|best| share(best) >= 100).unwrap_or(Spaces);
    }
    if expected.is_list && are_most(&sample(Nothing), starts_known) {
        return Nothing;
    }

    // A header shows the delimiter, whatever the ids below it hold.
    let splits_header = |&mark: &Delimiter| {
        let rows = sample(mark);
        let is_header = |top: &Row| {
            let is_name = |cell: &str| {
                is_column_name(cell) && cell.chars().all(|c| c.is_alphabetic() || c == '_')
            };
            is_split(top)
                && top.texts().all(is_name)
                && rows.iter().all(|row| row.cells.len() == top.cells.len())
        };
        rows.first().is_some_and(is_header)
    };
    if let Some(mark) = candidates.clone().find(splits_header) {
        return mark;
    }

    // Spaces are common inside names, so they win only where every cell comes out whole.
    let spaced = sample(Spaces);
    let ends_in_dict = |row: &Row| row.cells.len() == 3 && row.cell(2).starts_with('{');
    let is_one = |cell: &str| is_number(cell) || (cell.starts_with('(') && cell.ends_with(')'));
    let is_whole = |row: &Row| is_split(row) && (row.texts().all(is_one) || ends_in_dict(row));
    let scored = candidates.clone().rev().filter_map(|candidate| {
        let rows = sample(candidate);
        let with_ids = count(&rows, splits_off_id);
        let score = thousandths(count(&rows, is_split) + with_ids, &rows);
        // `::` is common inside names too.
        let is_plausible = are_most(&rows, is_split) && (candidate != DoubleColon || with_ids > 0);
        is_plausible.then_some((candidate, score))
    });
    // Among points, `0,5 1,5` is two numbers; elsewhere `7,3 4` is a node and its tags.
    let has_decimal_commas = expected.ids == 0 && !spaced.is_empty() && spaced.iter().all(is_whole);
    if let Some((best, score)) = scored.max_by_key(|&(_, score)| score)
        && !(has_decimal_commas && best == Char(','))
        && score >= thousandths(2 * count(&spaced, is_whole), &spaced)
    {
        return best;
    }
    let may_be_one_name = expected.is_list || expected.rows.is_some();
    if !may_be_one_name && are_most(&spaced, is_split) {
        return Spaces;
    }
    let mut candidates = candidates;
    let last_resort = match expected.ids {
        // Rows that hold an id alone hide the delimiter of the others.
        1 => (candidates.chain([Spaces])).find(|&mark| sample(mark).iter().any(splits_off_id)),
        // A fault in the first row is then reported as what it is.
        _ => candidates.find(|&mark| sample(mark).is_empty()),
    };
    last_resort.unwrap_or(Nothing)
}

/// Whether lines such as `#rust,#go` are rows. They are if those ids turn up where no comment could.
fn has_marked_ids(text: &str, mark: Delimiter, expected: &Expected, notes: &mut Notes) -> bool {
    let rows_of = |text| Splitter::new(text, mark, true).map_while(Result::ok);
    let lines = text.split(LINE_ENDS).filter(|line| split::is_marked(line));
    let marked = (lines.flat_map(rows_of)).filter(|row| !row.texts().all(is_column_name));
    let ids: HashSet<_> = marked.clone().map(|row| row.cells[0].clone()).collect();
    if ids.is_empty() || expected.ids == 0 {
        return false;
    }
    let starts_with_number = |row: &Row| is_number(row.cell(0));
    let ends_marked = |row: Row| split::is_marked(row.cell(1)) && !starts_with_number(&row);
    if ids.iter().any(|id| (expected.knows)(id))
        || ((expected.ids == 2 || expected.is_ragged) && rows_of(text).any(ends_marked))
    {
        return true;
    }
    let width = rows_of(text).last().map_or(0, |row| row.cells.len());
    let like_rows = marked
        .filter(|row| expected.is_ragged || row.cells.len() == width)
        .count();
    let are_rows =
        2 * like_rows > rows_of(text).count() && !rows_of(text).any(|row| starts_with_number(&row));
    if like_rows > 0 && !are_rows {
        notes.push(message!(
            "skipped {} starting with # or % as comments", counted(like_rows, "line");
            "put such ids in quotes to keep them"
        ));
    }
    are_rows
}
