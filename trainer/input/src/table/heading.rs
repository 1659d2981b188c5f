//! Telling titles and a header from the first rows of data.

use super::Expected;
use super::split::Row;
use super::words::{folded, is_column_name};
use crate::number::{is_blank_number, is_number, starts_with_error};

/// Rows above a header that may be titles.
const MOST_TITLES: usize = 20;

/// Fewer rows than this may count from 1 by chance.
const FEWEST_NUMBERED: usize = 10;

/// What a table's first row is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Header,
    /// It differs from the rows below, though not by any word that heads columns.
    LikelyHeader,
    Unclear,
    LikelyData,
    Data,
}

/// The number of cells that most rows have. Titles are at the top, so the lower half decides.
pub(super) fn usual_width(rows: &[Row]) -> usize {
    let mut widths: Vec<usize> = rows[rows.len() / 2..]
        .iter()
        .map(|row| row.cells.len())
        .collect();
    widths.sort_unstable();
    widths
        .chunk_by(|a, b| a == b)
        .max_by_key(|same| same.len())
        .map_or(0, |same| same[0])
}

/// The number of rows at the top of `rows` that are neither the header nor data.
pub(super) fn titles(rows: &[Row], expected: &Expected) -> usize {
    let width = usual_width(rows);
    let top = |at: usize| Top {
        row: &rows[at],
        below: &rows[at + 1..],
        expected,
    };
    let strangers = (0..rows.len().saturating_sub(1).min(MOST_TITLES))
        .take_while(|&at| !top(at).looks_like_data())
        .count();

    // The header is the stranger that has the most names of columns, and then the most cells.
    let rank = |at: usize| {
        (
            rows[at].extent() >= width,
            top(at).column_names(),
            rows[at].extent(),
        )
    };
    let header = (0..strangers)
        .rev()
        .filter(|&at| top(at).verdict() == Verdict::Header)
        .max_by_key(|&at| rank(at));
    if let Some(header) = header.filter(|&at| rank(at).0 && rank(at).1 > 0) {
        return header;
    }
    let is_title = |&at: &usize| {
        let row = &rows[at];
        let heads_columns = row.extent() > 1 && top(at).column_names() == row.extent();
        let is_padded = row.extent() < width && header.is_some_and(|header| header > at);
        let is_short = row.cells.len() < width || (row.extent() == 1 && width > 1);
        let is_long = row.extent() > width && (expected.ids != 1 || top(at).column_names() == 0);
        let below = &rows[at + 1..];
        let is_of_r = below.len() >= FEWEST_NUMBERED && are_numbered(below, row.extent());
        !heads_columns && !is_of_r && (is_padded || is_short || is_long)
    };
    (0..strangers).take_while(is_title).count()
}

/// Whether each row has its number and then a cell for each of `names`, as R writes them.
pub(super) fn are_numbered(rows: &[Row], names: usize) -> bool {
    let is_numbered = |(row, number): (&Row, usize)| {
        row.extent() == names + 1 && row.cell(0).parse() == Ok(number)
    };
    rows.len() > 1 && names > 1 && rows.iter().zip(1..).all(is_numbered)
}

/// What the first of `rows` is.
pub(super) fn verdict(rows: &[Row], expected: &Expected) -> Verdict {
    match rows.split_first() {
        Some((row, below)) => Top {
            row,
            below,
            expected,
        }
        .verdict(),
        None => Verdict::Data,
    }
}

/// A row near the top, beside the rows below it.
struct Top<'a> {
    row: &'a Row<'a>,
    below: &'a [Row<'a>],
    expected: &'a Expected<'a>,
}

fn has_digit(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
}

fn letters(cell: &str) -> impl Iterator<Item = u8> {
    cell.bytes().filter(|byte| !byte.is_ascii_digit())
}

impl Top<'_> {
    fn ids(&self) -> impl Iterator<Item = &str> + Clone {
        self.row.texts().take(self.expected.ids)
    }

    /// The rows below, less repeats of this one, which joining files makes of a header.
    fn others(&self) -> impl Iterator<Item = &Row<'_>> + Clone {
        self.below
            .iter()
            .filter(|other| other.cells != self.row.cells)
    }

    fn ids_below(&self) -> impl Iterator<Item = &str> {
        self.others()
            .flat_map(|row| row.texts().take(self.expected.ids))
    }

    /// Whether `id` is a number, a known node, or like an id below but for its digits.
    fn is_familiar(&self, id: &str) -> bool {
        is_number(id)
            || starts_with_error(id)
            || (self.expected.knows)(id)
            || (!id.is_empty() && self.ids_below().any(|other| letters(other).eq(letters(id))))
    }

    fn looks_like_data(&self) -> bool {
        let first = self.row.cell(0);
        let is_full = self.row.extent() >= usual_width(self.below);
        // A title such as `Ratings 2024` has a number in it too.
        let is_above_names = self.below.first().is_some_and(|next| {
            next.texts()
                .all(|cell| is_column_name(cell) && !has_digit(cell))
        });
        let is_full = is_full && !is_above_names;
        is_number(first)
            || self
                .ids()
                .any(|id| self.is_familiar(id) && (is_full || !is_number(id) || id == first))
    }

    fn is_asked_for(&self, cell: &str) -> bool {
        !is_number(cell) && self.expected.names.contains(&folded(cell))
    }

    fn column_names(&self) -> usize {
        self.row
            .texts()
            .filter(|cell| is_column_name(cell) || self.is_asked_for(cell))
            .count()
    }

    /// Whether this row has a word where the rows below have numbers.
    fn heads_numbers(&self, column: usize) -> bool {
        let cell = self.row.cell(column);
        let mut filled = self
            .others()
            .map(|row| row.cell(column))
            .filter(|cell| !is_blank_number(cell));
        !is_number(cell)
            && !is_blank_number(cell)
            && filled.next().is_some_and(is_number)
            && filled.all(is_number)
    }

    /// Whether the cells count from 0, as pandas heads columns that have no names.
    fn counts_columns(&self) -> bool {
        self.row
            .texts()
            .enumerate()
            .all(|(column, cell)| cell.parse() == Ok(column))
    }

    fn verdict(&self) -> Verdict {
        let Top { row, expected, .. } = *self;
        let familiar = self.ids().filter(|id| self.is_familiar(id)).count();
        let values = self.ids().count()..row.cells.len();
        let has_number = row.texts().any(is_number);
        let heads_values = values.clone().any(|column| {
            (!has_number || is_column_name(row.cell(column))) && self.heads_numbers(column)
        });
        let has_index = row.cell(0).is_empty()
            && row
                .texts()
                .take(row.extent())
                .skip(1)
                .all(|cell| !cell.is_empty())
            && self.others().all(|other| !other.cell(0).is_empty());
        let first_id_repeats = self.below.iter().any(|other| other.cell(0) == row.cell(0));

        if heads_values
            || row
                .texts()
                .any(|cell| self.is_asked_for(cell) && familiar == 0)
        {
            return Verdict::Header;
        }
        if has_index && (!has_number || row.cell(1) == "0") {
            return Verdict::Header;
        }
        if self.counts_columns()
            && row.cells.len() > 2
            && (expected.ids == 0 || (expected.ids == 1 && first_id_repeats))
        {
            return Verdict::LikelyHeader;
        }
        if expected.ids == 0 {
            // Numbers may head columns too, as wavelengths do after `sample`.
            let starts_with_name = |row: &Row| is_column_name(row.cell(0));
            return if has_number
                && (!starts_with_name(row) || self.below.iter().any(starts_with_name))
            {
                Verdict::LikelyData
            } else {
                Verdict::LikelyHeader
            };
        }
        if self.ids().all(is_column_name) {
            return match familiar == self.ids().count() {
                false => Verdict::Header,
                true if self.column_names() > familiar => Verdict::Header,
                true if expected.ids == 2 && !self.ids().any(has_digit) => Verdict::Unclear,
                true => Verdict::LikelyData,
            };
        }
        if familiar > 0 {
            let is_sure = self.ids().any(|id| (expected.knows)(id)) && !first_id_repeats;
            return if is_sure {
                Verdict::Data
            } else {
                Verdict::LikelyData
            };
        }
        let value_recurs = values.clone().any(|column| {
            !row.cell(column).is_empty()
                && self
                    .others()
                    .any(|other| other.cell(column) == row.cell(column))
        });
        if !has_number && !value_recurs && 2 * self.column_names() >= row.extent() {
            return Verdict::Header;
        }
        let all_below = |test: fn(&str) -> bool| {
            self.ids_below().next().is_some() && self.ids_below().all(test)
        };
        let unlike_below =
            all_below(is_number) || (all_below(has_digit) && !self.ids().any(has_digit));
        match (
            unlike_below,
            has_number || value_recurs || self.ids().any(has_digit),
        ) {
            (true, _) if !value_recurs => Verdict::LikelyHeader,
            (false, false) if !self.below.is_empty() => Verdict::Unclear,
            _ => Verdict::LikelyData,
        }
    }
}
