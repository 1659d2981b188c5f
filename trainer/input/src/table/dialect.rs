//! Finding a text's delimiter, and whether its `#` lines are comments.

use std::collections::HashSet;

use super::split::{self, Delimiter, LINE_ENDS, Row, Rows};
use super::{Expected, words};
use crate::message;
use crate::number::is_number;
use crate::{Notes, counted};

/// In order of preference.
const CANDIDATES: [Delimiter; 5] = [
    Delimiter::Char('\t'),
    Delimiter::Char(';'),
    Delimiter::Char(','),
    Delimiter::Char('|'),
    Delimiter::DoubleColon,
];

/// The rows of `text`, split as its first rows and the user's options say.
pub(super) fn rows<'a>(text: &'a str, expected: &Expected, notes: &mut Notes) -> Rows<'a> {
    let delimiter = delimiter(text, expected);
    Rows::new(
        text,
        delimiter,
        has_marked_ids(text, delimiter, expected, notes),
    )
}

fn delimiter(text: &str, expected: &Expected) -> Delimiter {
    let sample = |delimiter| split::sample(Rows::new(text, delimiter, true));
    let lines = sample(Delimiter::Nothing);
    // Wide rows, cells of several lines and faults shorten a sample, so each is judged by its own length.
    let thousandths = |count: usize, rows: &[Row]| 1000 * count / rows.len().max(1);
    let are_most = |count: usize, rows: &[Row]| count > 0 && 2 * count >= rows.len();
    let count =
        |rows: &[Row], test: &dyn Fn(&Row) -> bool| rows.iter().filter(|row| test(row)).count();
    let is_split = |row: &Row| row.cells.len() > 1;
    let starts_with_id = |row: &Row| is_number(row.cell(0)) || (expected.knows)(row.cell(0));

    // The option is one for all the files of a run, and some may not hold that character.
    match expected.options.delimiter.map(|mark| {
        if mark == ' ' {
            Delimiter::Spaces
        } else {
            Delimiter::Char(mark)
        }
    }) {
        Some(given) if count(&sample(given), &is_split) > 0 => return given,
        _ => {}
    }
    let is_one_name = |row: &Row| !is_split(row) && (expected.knows)(row.cell(0));
    if expected.is_list && are_most(count(&lines, &is_one_name), &lines) {
        return Delimiter::Nothing;
    }

    let scored = CANDIDATES.into_iter().rev().filter_map(|candidate| {
        let rows = sample(candidate);
        let split = count(&rows, &is_split);
        let with_ids = count(&rows, &|row| is_split(row) && starts_with_id(row));
        // `::` and `|` are common inside names.
        let plausible = candidate != Delimiter::DoubleColon || with_ids > 0;
        (plausible && are_most(split, &rows))
            .then_some((candidate, thousandths(split + with_ids, &rows)))
    });
    let best = scored.max_by_key(|&(_, score)| score);

    // Spaces are common inside names too, so they win only where every cell comes out whole.
    let spaced = sample(Delimiter::Spaces);
    let is_whole = |row: &Row| {
        is_split(row)
            && (row.texts().all(is_number)
                || (row.cells.len() == 3 && row.cell(2).starts_with('{')))
    };
    let may_be_one_name = expected.is_list || expected.rows.is_some();
    // Among points, `0,5 1,5` is two numbers; elsewhere `7,3 4` is a node and its tags.
    let has_decimal_commas = expected.ids == 0 && !spaced.is_empty() && spaced.iter().all(is_whole);
    match best.filter(|&(delimiter, _)| !(has_decimal_commas && delimiter == Delimiter::Char(',')))
    {
        Some((delimiter, score))
            if score >= thousandths(2 * count(&spaced, &is_whole), &spaced) =>
        {
            delimiter
        }
        _ if !may_be_one_name && are_most(count(&spaced, &is_split), &spaced) => Delimiter::Spaces,
        // Rows that hold an id alone hide the delimiter of the others.
        _ if expected.ids == 1 => {
            let splits_off_an_id = |&candidate: &Delimiter| {
                count(&sample(candidate), &|row| {
                    is_split(row) && starts_with_id(row)
                }) > 0
            };
            CANDIDATES
                .into_iter()
                .chain([Delimiter::Spaces])
                .find(splits_off_an_id)
                .unwrap_or(Delimiter::Nothing)
        }
        // A fault in the first row is then reported as what it is.
        _ => (CANDIDATES.into_iter())
            .find(|&candidate| sample(candidate).is_empty())
            .unwrap_or(Delimiter::Nothing),
    }
}

/// Whether lines such as `#rust,#go` are rows. They are if those ids turn up where no comment could.
fn has_marked_ids(
    text: &str,
    delimiter: Delimiter,
    expected: &Expected,
    notes: &mut Notes,
) -> bool {
    let marked_rows = || {
        let lines = text.split(LINE_ENDS).filter(|line| split::is_marked(line));
        let rows = lines.filter_map(|line| Rows::new(line, delimiter, true).next()?.ok());
        rows.filter(|row| !row.texts().all(words::is_column_name))
    };
    let ids: HashSet<_> = marked_rows()
        .map(|mut row| row.cells.swap_remove(0))
        .collect();
    if ids.is_empty() || expected.ids == 0 {
        return false;
    }
    let all_rows = || Rows::new(text, delimiter, true).map_while(Result::ok);
    if ids.iter().any(|id| (expected.knows)(id)) {
        return true;
    }
    if expected.ids == 2
        && all_rows().any(|row| split::is_marked(row.cell(1)) && !is_number(row.cell(0)))
    {
        return true;
    }
    let width = all_rows().last().map_or(0, |row| row.cells.len());
    let like_rows = marked_rows().filter(|row| row.cells.len() == width).count();
    if 2 * like_rows > all_rows().count() && !all_rows().any(|row| is_number(row.cell(0))) {
        return true;
    }
    if like_rows > 0 {
        notes.push(message!(
            "skipped {} starting with # or % as comments", counted(like_rows, "line");
            "put such ids in quotes to keep them"
        ));
    }
    false
}
