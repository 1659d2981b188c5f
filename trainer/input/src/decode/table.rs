//! Rows of cells under an optional header, from text, from JSON or from columns.

use std::cell::RefCell;

use itertools::{Either, Itertools};

use super::column::Column;
use super::columnar::ColumnRows;
use super::file::Report;
use super::number::{self, BadNumber};
use super::split::{self, Row, Splitter};
use crate::error::Result;
use crate::message::{Message, Notes};
use crate::settings::Decimal;

const ROWS_A_REPORT: usize = 1 << 16;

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
    pub report: Option<&'a Report>,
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
    Columns(ColumnRows<'a>),
}

impl<'a> Table<'a> {
    pub fn new(header: Option<Vec<String>>, body: Body<'a>, decimal: Option<Decimal>) -> Self {
        let sample = split::sample(body.rows(header.as_deref()));
        let mut width = sample.iter().map(Row::extent).max().unwrap_or(0);
        if let Some(names) = &header {
            let named = names.iter().rposition(|name| !name.is_empty());
            width = width.clamp(named.map_or(0, |last| last + 1), names.len());
        }
        // A column that has a type is text only if it was meant to be.
        let is_typed = matches!(body, Body::Columns(_));
        let has_points = |column| {
            let mut cells = split::filled(&sample, column).peekable();
            !is_typed
                && cells.peek().is_some()
                && cells.all(|cell| number::whole_with_point(cell).is_some())
        };
        Table {
            has_points: (0..width).map(has_points).collect(),
            decimal: decimal.or_else(|| number::notation_of(sample.iter().flat_map(Row::texts))),
            header,
            body,
            sample,
            width,
            notes: RefCell::default(),
            report: None,
        }
    }

    pub fn of_columns(rows: ColumnRows<'a>) -> Self {
        let names = Some(rows.names()).filter(|names| names.iter().any(|name| !name.is_empty()));
        Self::new(
            names.map(Vec::from),
            Body::Columns(rows),
            Some(Decimal::Point),
        )
    }

    pub fn note(&self, note: Message) {
        self.notes.borrow_mut().push(note);
    }

    /// The rows of data from the top, of any length.
    pub fn ragged_rows(&self) -> impl Iterator<Item = Result<Row<'a>>> {
        let rows = (1..).zip(self.body.rows(self.header.as_deref()));
        rows.map(|(count, row)| self.report(count).and(row))
    }

    /// Calls `visit` with each of [`Table::rows`], in which only the `wanted` columns need be filled.
    pub fn visit(
        &self,
        wanted: &[Column],
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let Body::Columns(rows) = self.body else {
            return self.rows().try_for_each(|row| visit(&row?));
        };
        let wanted = wanted.iter().map(|column| column.index).collect_vec();
        rows.visit(&wanted, |row| {
            self.report(row.line).and_then(|()| visit(row))
        })
    }

    fn report(&self, rows: usize) -> Result<()> {
        if let Some(report) = self.report.filter(|_| rows.is_multiple_of(ROWS_A_REPORT)) {
            let total = match self.body {
                Body::Columns(all) => Some(all.source.rows()),
                _ => None,
            };
            require!(
                report(rows, total).is_continue(),
                Unreadable,
                "reading was stopped"
            );
        }
        Ok(())
    }

    /// Fails if the values of so many columns, or of all, are too many to keep. Any other table is in memory already.
    pub fn check_held(&self, columns: Option<usize>) -> Result<()> {
        match self.body {
            Body::Columns(rows) => rows.source.check_held(columns),
            _ => Ok(()),
        }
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
            (_, Some(_)) if !matches!(self.body, Body::Columns(_)) => {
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
            Body::Columns(rows) => rows.source.place(line),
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
            Body::Entries(entries) => {
                return Either::Left(Either::Left(entries.iter().cloned().map(Ok)));
            }
            Body::Columns(rows) => return Either::Left(Either::Right(rows.all())),
            Body::Text { rows, totals, .. } => (rows.clone(), *totals),
        };
        // Joined files repeat their header.
        let is_header = move |row: &Row| {
            header.is_some_and(|names| row.texts().eq(names)) && !number::is_number(row.cell(0))
        };
        Either::Right(rows.filter_ok(move |row| !is_header(row) && Some(row.line) != totals))
    }
}
