//! Telling titles and a header from the first rows of data.

use itertools::Itertools;

use super::expected::Expected;
use super::words::{Role, is_column_name};
use crate::decode::column::folded;
use crate::decode::number::{is_blank_number, is_number, starts_with_error};
use crate::decode::split::Row;

/// Rows above a header that may be titles.
const MOST_TITLES: usize = 20;
/// Fewer rows than this may count from 1 by chance.
const FEWEST_NUMBERED: usize = 10;

/// What a table's first row is.
#[derive(Clone, Copy, PartialEq)]
pub enum FirstRow {
    Header,
    /// It differs from the rows below, though not by any word that heads columns.
    LikelyHeader,
    Unclear,
    LikelyData,
    Data,
}

/// The number of cells that most rows have. Titles are at the top, so the lower half decides.
pub fn usual_width(rows: &[Row]) -> usize {
    let widths = (rows[rows.len() / 2..].iter()).counts_by(|row| row.cells.len());
    let usual = widths
        .into_iter()
        .max_by_key(|&(width, rows)| (rows, width));
    usual.map_or(0, |(width, _)| width)
}

/// The number of rows at the top of `rows` that are neither the header nor data.
pub fn titles(rows: &[Row], expected: &Expected) -> usize {
    let width = usual_width(rows);
    if expected.ids == 0 && states_sizes(rows, width) {
        return 1;
    }
    let top = |at: usize| TopRow::new(&rows[at..], expected);
    let candidates = 0..rows.len().saturating_sub(1).min(MOST_TITLES);
    let above_data = candidates.take_while(|&at| !top(at).looks_like_data());
    let above_data = 0..above_data.count();

    // Of those, the header has the most names of columns, and then the most cells.
    let is_full = |at: usize| rows[at].extent() >= width;
    let headers = (above_data.clone().rev()).filter(|&at| top(at).judge() == FirstRow::Header);
    let header = headers.max_by_key(|&at| (is_full(at), top(at).column_names(), rows[at].extent()));
    if let Some(header) = header.filter(|&at| is_full(at) && top(at).column_names() > 0) {
        return header;
    }
    let is_title = |&at: &usize| {
        let (row, below, names) = (&rows[at], &rows[at + 1..], top(at).column_names());
        let heads_columns = row.extent() > 1 && names == row.extent();
        let is_padded = !is_full(at) && header > Some(at);
        let is_short = row.cells.len() < width || (row.extent() == 1 && width > 1);
        let is_long = row.extent() > width && (expected.ids != 1 || names == 0);
        let is_of_r = below.len() >= FEWEST_NUMBERED && are_numbered(below, row.extent());
        !heads_columns && !is_of_r && (is_padded || is_short || is_long)
    };
    above_data.take_while(is_title).count()
}

/// Whether the first row is a count and the number of values after each id, as word2vec writes them.
fn states_sizes(rows: &[Row], width: usize) -> bool {
    let size = |column| rows.first()?.cell(column).parse::<usize>().ok();
    let values = rows.get(1).map(|row| row.extent().saturating_sub(1));
    width > 2
        && rows[0].extent() == 2
        && size(0).is_some()
        && size(1).is_some()
        && size(1) == values
}

/// Whether each row has its number and then a cell for each of `names`, as R writes them.
pub fn are_numbered(rows: &[Row], names: usize) -> bool {
    let is_numbered = |(row, number): (&Row, usize)| {
        row.extent() == names + 1 && row.cell(0).parse() == Ok(number)
    };
    rows.len() > 1 && names > 1 && rows.iter().zip(1..).all(is_numbered)
}

/// A row near the top, beside the rows below it.
pub struct TopRow<'a> {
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

/// Whether there are `cells`, and all pass the `test`.
fn are_all<'a>(mut cells: impl Iterator<Item = &'a str>, test: fn(&str) -> bool) -> bool {
    cells.next().is_some_and(test) && cells.all(test)
}

impl<'a> TopRow<'a> {
    /// The first of `rows`, which must not be empty.
    pub fn new(rows: &'a [Row], expected: &'a Expected) -> Self {
        let (row, below) = (&rows[0], &rows[1..]);
        TopRow {
            row,
            below,
            expected,
        }
    }

    fn ids(&self) -> impl Iterator<Item = &str> {
        self.row.texts().take(self.expected.ids)
    }

    /// The rows below, less repeats of this one, which joining files makes of a header.
    fn others(&self) -> impl Iterator<Item = &Row<'_>> {
        (self.below.iter()).filter(|other| other.cells != self.row.cells)
    }

    fn cells_below(&self, column: usize) -> impl Iterator<Item = &str> {
        self.others().map(move |other| other.cell(column))
    }

    fn ids_below(&self) -> impl Iterator<Item = &str> {
        (self.others()).flat_map(|row| row.texts().take(self.expected.ids))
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
        // A title such as `Ratings 2024` has a number in it too.
        let is_name = |cell| is_column_name(cell) && !has_digit(cell);
        let is_above_names = (self.below.first()).is_some_and(|next| next.texts().all(is_name));
        let is_full = self.row.extent() >= usual_width(self.below) && !is_above_names;
        let is_id = |id| self.is_familiar(id) && (is_full || !is_number(id) || id == first);
        is_number(first) || self.ids().any(is_id)
    }

    fn is_asked_for(&self, cell: &str) -> bool {
        !is_number(cell) && self.expected.names.contains(&folded(cell))
    }

    fn column_names(&self) -> usize {
        let is_name = |cell: &&str| is_column_name(cell) || self.is_asked_for(cell);
        self.row.texts().filter(is_name).count()
    }

    /// Whether this row has a word where the rows below have numbers.
    fn heads_numbers(&self, column: usize) -> bool {
        let cell = self.row.cell(column);
        let filled = (self.cells_below(column)).filter(|cell| !is_blank_number(cell));
        !is_number(cell) && !is_blank_number(cell) && are_all(filled, is_number)
    }

    pub fn judge(&self) -> FirstRow {
        use FirstRow::{Data, Header, LikelyData, LikelyHeader, Unclear};
        let TopRow { row, expected, .. } = *self;
        let ids = self.ids().count();
        let familiar = self.ids().filter(|id| self.is_familiar(id)).count();
        let has_number = row.texts().any(is_number);
        let heads_values = (ids..row.cells.len()).any(|column| {
            (!has_number || is_column_name(row.cell(column))) && self.heads_numbers(column)
        });
        let is_asked_for = familiar == 0 && row.texts().any(|cell| self.is_asked_for(cell));
        let heads_index = row.cell(0).is_empty()
            && (1..row.extent()).all(|column| !row.cell(column).is_empty())
            && !self.cells_below(0).any(str::is_empty);
        // A pivot table is headed by `user` and then by its items, which may be numbers.
        let heads_users = row.extent() > 2
            && familiar < ids
            && Role::User.is_named_by(row.cell(0))
            && !has_digit(row.cell(0))
            && !self.is_familiar(row.cell(0));
        if heads_values
            || heads_users
            || is_asked_for
            || (heads_index && (!has_number || row.cell(1) == "0"))
        {
            return Header;
        }
        let first_id_repeats = self.below.iter().any(|other| other.cell(0) == row.cell(0));
        // pandas heads columns that have no names with their numbers.
        let counts_columns = (row.texts().enumerate()).all(|(at, cell)| cell.parse() == Ok(at));
        let needs_no_id = expected.ids == 0 || (expected.ids == 1 && first_id_repeats);
        if counts_columns && row.cells.len() > 2 && needs_no_id {
            return LikelyHeader;
        }
        if expected.ids == 0 {
            // Numbers may head columns too, as wavelengths do after `sample`.
            let starts_with_name = |row: &Row| is_column_name(row.cell(0));
            let stands_out = starts_with_name(row) && !self.below.iter().any(starts_with_name);
            let is_header = !has_number || stands_out;
            return if is_header { LikelyHeader } else { LikelyData };
        }
        let ids_have_digits = self.ids().any(has_digit);
        if self.ids().all(is_column_name) {
            return match familiar < ids || self.column_names() > familiar {
                true => Header,
                false if expected.ids == 2 && !ids_have_digits => Unclear,
                false => LikelyData,
            };
        }
        if familiar > 0 {
            let is_sure = self.ids().any(expected.knows) && !first_id_repeats;
            return if is_sure { Data } else { LikelyData };
        }
        let value_recurs = (row.texts().enumerate().skip(ids))
            .any(|(column, cell)| !cell.is_empty() && self.cells_below(column).contains(&cell));
        let is_unlike_below = are_all(self.ids_below(), is_number)
            || (are_all(self.ids_below(), has_digit) && !ids_have_digits);
        if value_recurs {
            LikelyData
        } else if !has_number && 2 * self.column_names() >= row.extent() {
            Header
        } else if is_unlike_below {
            LikelyHeader
        } else if has_number || ids_have_digits || self.below.is_empty() {
            LikelyData
        } else {
            Unclear
        }
    }
}
