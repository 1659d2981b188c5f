//! Rows of cells under an optional header, from text or from JSON.

use std::cell::RefCell;

use itertools::{Either, Itertools};

use super::number::{self, BadNumber};
use super::split::{self, Row, Splitter};
use crate::error::Result;
use crate::message::{Message, Notes};
use crate::settings::Decimal;

/// Rows of cells, which can be gone through more than once.
pub struct Table<'a> {
    pub header: Option<Vec<String>>,
    pub body: Body<'a>,
    /// The first rows of data.
    pub sample: Vec<Row<'a>>,
    pub width: usize,
    pub decimal: Option<Decimal>,
    /// For each column, whether it holds whole numbers that went through floating point.
    pub(super) has_points: Vec<bool>,
    /// What its readers skipped or had to choose.
    pub notes: RefCell<Notes>,
}

pub enum Body<'a> {
    Text {
        /// The whole file, with its titles and comments.
        text: &'a str,
        /// From the first row of data on.
        rows: Splitter<'a>,
        /// The line of a closing row of totals.
        totals: Option<usize>,
    },
    /// The entries of a JSON file.
    Entries(Vec<Row<'a>>),
}

impl<'a> Table<'a> {
    pub fn new(header: Option<Vec<String>>, body: Body<'a>, decimal: Option<Decimal>) -> Self {
        let sample = split::sample(body.rows(header.as_deref()));
        let mut width = sample.iter().map(Row::extent).max().unwrap_or(0);
        if let Some(names) = &header {
            let named = names.iter().rposition(|name| !name.is_empty());
            width = width.clamp(named.map_or(0, |last| last + 1), names.len());
        }
        let has_points = |column| {
            let mut cells = split::filled(&sample, column).peekable();
            cells.peek().is_some() && cells.all(|cell| number::whole_with_point(cell).is_some())
        };
        Table {
            has_points: (0..width).map(has_points).collect(),
            decimal: decimal.or_else(|| number::notation_of(sample.iter().flat_map(Row::texts))),
            header,
            body,
            sample,
            width,
            notes: RefCell::default(),
        }
    }

    pub fn note(&self, note: Message) {
        self.notes.borrow_mut().push(note);
    }

    /// The rows of data from the top, of any length.
    pub fn ragged_rows(&self) -> impl Iterator<Item = Result<Row<'a>>> {
        self.body.rows(self.header.as_deref())
    }

    /// The rows of data from the top, each past [`Table::check_width`].
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'a>>> {
        (self.ragged_rows()).map(|row| row.and_then(|row| self.check_width(&row).map(|()| row)))
    }

    /// Fails if `row` has more cells than the table has columns: its cells would be out of place.
    pub fn check_width(&self, row: &Row) -> Result<()> {
        let width = self.header.as_ref().map_or(self.width, Vec::len);
        require!(
            row.extent() <= width,
            "{} has {} cells where the table has {width}", self.line(row.line), row.extent();
            "put quotes around a cell that holds the delimiter, or pass <delimiter>"
        );
        Ok(())
    }

    /// Fails if there is no row of data.
    pub fn require_rows(&self) -> Result<()> {
        match (self.ragged_rows().next(), &self.header) {
            (Some(first), _) => first.map(drop),
            (_, Some(_)) => {
                fail!("it has a header and no rows"; "if that line is data, pass <no_header>")
            }
            _ => fail!("it is empty"; "check the step that wrote it"),
        }
    }

    /// Where the row on `line` is, for a message.
    pub fn line(&self, line: usize) -> String {
        match self.body {
            Body::Text { .. } => format!("line {line}"),
            Body::Entries(_) => format!("entry {line}"),
        }
    }

    pub fn parse_number(&self, text: &str) -> Result<f32, BadNumber> {
        number::parse(text, self.decimal)
    }

    pub fn parse_precise(&self, text: &str) -> Result<f64, BadNumber> {
        number::parse_precise(text, self.decimal)
    }
}

impl<'a> Body<'a> {
    fn rows(&self, header: Option<&[String]>) -> impl Iterator<Item = Result<Row<'a>>> {
        let (rows, totals) = match self {
            Body::Entries(entries) => return Either::Left(entries.iter().cloned().map(Ok)),
            Body::Text { rows, totals, .. } => (rows.clone(), *totals),
        };
        // Joined files repeat their header.
        let is_header = move |row: &Row| {
            header.is_some_and(|names| row.texts().eq(names)) && !number::is_number(row.cell(0))
        };
        Either::Right(rows.filter_ok(move |row| !is_header(row) && Some(row.line) != totals))
    }
}
