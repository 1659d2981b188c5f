//! Tables as people save them: any delimiter, with or without titles, comments and a header.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::error::{At, Result, Setting, fail, fault, require};
use serde::de::IgnoredAny;

pub(super) use self::expected::Expected;
pub use self::expected::TableOptions;
use self::frame::Frame;
use self::split::{LINE_ENDS, Rows};
pub(super) use self::split::{Row, is_comment};
pub(super) use self::words::{Role, folded, is_column_name, names_ids};
use super::number::{self, Decimal};
use super::{Notes, counted, listed, quoted};

mod dialect;
mod expected;
mod frame;
mod heading;
mod split;
mod words;

/// Rows of cells, which can be gone through more than once.
pub(super) struct Table<'a> {
    header: Option<Vec<String>>,
    body: Body<'a>,
    sample: Vec<Row<'a>>,
    width: usize,
    decimal: Option<Decimal>,
    /// For each column, whether it holds whole numbers that went through floating point.
    has_points: Vec<bool>,
}

enum Body<'a> {
    Text {
        text: &'a str,
        rows: Rows<'a>,
        totals: Option<usize>,
    },
    /// The entries of a JSON file.
    Entries(Vec<Row<'a>>),
}

impl<'a> Table<'a> {
    pub fn parse(text: &'a str, expected: &Expected, notes: &mut Notes) -> Result<Self> {
        let Frame {
            header,
            rows,
            totals,
        } = frame::find(text, expected, notes)?;
        Ok(Self::new(
            header,
            Body::Text { text, rows, totals },
            expected.options.decimal,
        ))
    }

    pub fn from_entries(header: Option<Vec<String>>, entries: Vec<Row<'a>>) -> Self {
        Self::new(header, Body::Entries(entries), Some(Decimal::Point))
    }

    fn new(header: Option<Vec<String>>, body: Body<'a>, decimal: Option<Decimal>) -> Self {
        let mut table = Table {
            header,
            body,
            sample: Vec::new(),
            width: 0,
            decimal,
            has_points: Vec::new(),
        };
        let sample = split::sample(table.rows());
        table.width = match &table.header {
            Some(names) => {
                let named = names
                    .iter()
                    .rposition(|name| !name.is_empty())
                    .map_or(0, |last| last + 1);
                sample
                    .iter()
                    .map(Row::extent)
                    .fold(named, usize::max)
                    .min(names.len())
            }
            None => sample.iter().map(Row::extent).max().unwrap_or(0),
        };
        table.decimal = decimal.or_else(|| number::notation_of(sample.iter().flat_map(Row::texts)));
        table.sample = sample;
        table.has_points = (0..table.width)
            .map(|column| {
                let mut cells = table.sampled(column).peekable();
                cells.peek().is_some() && cells.all(|cell| number::whole_with_point(cell).is_some())
            })
            .collect();
        table
    }

    /// The rows of data, from the top.
    pub fn rows(&self) -> Box<dyn Iterator<Item = Result<Row<'a>>> + '_> {
        let (rows, totals) = match &self.body {
            Body::Entries(entries) => return Box::new(entries.iter().cloned().map(Ok)),
            Body::Text { rows, totals, .. } => (rows.clone(), *totals),
        };
        // Joined files repeat their header.
        let is_header = |row: &Row| {
            !number::is_number(row.cell(0))
                && self
                    .header
                    .as_ref()
                    .is_some_and(|names| row.texts().eq(names))
        };
        Box::new(rows.filter(move |row| {
            !row.as_ref()
                .is_ok_and(|row| is_header(row) || Some(row.line) == totals)
        }))
    }

    /// The first rows of data.
    pub fn sample(&self) -> &[Row<'a>] {
        &self.sample
    }

    /// The cells of `column` in the first rows, less the blank ones.
    pub fn sampled(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.sample
            .iter()
            .map(move |row| row.cell(column))
            .filter(|cell| !number::is_blank_number(cell))
    }

    /// How many different cells [`Self::sampled`] gives.
    pub fn distinct(&self, column: usize) -> usize {
        self.sampled(column).collect::<HashSet<_>>().len()
    }

    /// Whether each of the first rows has a cell of its own in `column`.
    pub fn never_repeats(&self, column: usize) -> bool {
        self.distinct(column) == self.sample.len()
    }

    /// Whether most of the first cells of `column` are numbers.
    pub fn is_numeric(&self, column: usize) -> bool {
        2 * self
            .sampled(column)
            .filter(|cell| number::is_number(cell))
            .count()
            > self.sampled(column).count()
    }

    /// Fails if there is no row of data.
    pub fn require_rows(&self) -> Result<()> {
        match self.rows().next() {
            Some(first) => first.map(drop),
            None if self.has_header() => {
                fail!("it has a header and no rows"; "if that line is data, pass <no_header>")
            }
            None => fail!("it is empty"; "check the step that wrote it"),
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn has_header(&self) -> bool {
        self.header.is_some()
    }

    /// The file's first line, where some collections state the kind of graph.
    pub fn first_line(&self) -> &str {
        match self.body {
            Body::Text { text, .. } => text.split(LINE_ENDS).next().unwrap_or_default(),
            Body::Entries(_) => "",
        }
    }

    /// What the header calls `column`, empty if nothing.
    pub fn name(&self, column: usize) -> &str {
        self.header
            .as_ref()
            .and_then(|names| names.get(column))
            .map_or("", |name| name)
    }

    /// `column` as a flag would give it: by name, or else by number from 1.
    pub fn name_or_number(&self, column: usize) -> String {
        match self.name(column) {
            "" => (column + 1).to_string(),
            name => name.to_owned(),
        }
    }

    /// `column` for a message.
    pub fn title(&self, column: usize) -> String {
        match self.name(column) {
            "" => format!("column {}", column + 1),
            name => quoted(name),
        }
    }

    pub fn titles(&self, columns: impl IntoIterator<Item = usize>) -> String {
        listed(columns.into_iter().map(|column| self.title(column)))
    }

    /// Whether `column` is the row index that pandas and R write first.
    pub fn is_index(&self, column: usize) -> bool {
        column == 0 && self.has_header() && matches!(self.name(0), "" | "Unnamed: 0")
    }

    /// The column called `wanted`, or at that place from 1.
    pub fn find(&self, wanted: &str) -> Option<usize> {
        let columns = || 0..self.width;
        (columns().find(|&column| self.name(column) == wanted))
            .or_else(|| columns().find(|&column| folded(self.name(column)) == folded(wanted)))
            .or_else(|| {
                wanted
                    .parse::<usize>()
                    .ok()?
                    .checked_sub(1)
                    .filter(|&column| column < self.width)
            })
    }

    /// [`Table::find`], for a column that the user named in `setting`.
    pub fn column(&self, wanted: &str, setting: Setting) -> Result<usize> {
        let (name, all) = (quoted(wanted), 0..self.width);
        self.find(wanted).ok_or_else(|| match self.header {
            Some(_) => fault!("it has no column {name}, only {}", self.titles(all); setting.by_name),
            None => fault!("it has no column {name}, and no header was found over its {}", counted(self.width, "column"); setting.by_number),
        })
    }

    pub fn columns(&self, wanted: &[String], setting: Setting) -> Result<Vec<usize>> {
        wanted
            .iter()
            .map(|name| self.column(name, setting))
            .collect()
    }

    /// Where the row on `line` is, for a message.
    pub fn line(&self, line: usize) -> String {
        match self.body {
            Body::Text { .. } => format!("line {line}"),
            Body::Entries(_) => format!("entry {line}"),
        }
    }

    /// Where a cell is, for a message.
    pub fn place(&self, line: usize, column: usize) -> String {
        let place = format!("{}, column {}", self.line(line), column + 1);
        match self.name(column) {
            "" => place,
            name => format!("{place} ({})", quoted(name)),
        }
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

    /// A cell as an id or a label: as typed, unless its whole column has `7.0` for `7`.
    pub fn text<'r>(&self, row: &'r Row, column: usize) -> Cow<'r, str> {
        let cell = row.cell(column);
        let whole =
            (self.has_points.get(column) == Some(&true)).then(|| number::whole_with_point(cell));
        whole
            .flatten()
            .map_or(cell.into(), |whole| whole.to_string().into())
    }

    /// [`Table::text`], which must not be empty.
    pub fn id<'r>(&self, row: &'r Row, column: usize) -> Result<Cow<'r, str>> {
        require!(
            !row.cell(column).is_empty(),
            "{} has no id", self.place(row.line, column); "fill it in, or remove the row"
        );
        let cell = row.cell(column);
        let is_nested =
            || cell.starts_with(['[', '{']) && serde_json::from_str::<IgnoredAny>(cell).is_ok();
        require!(
            !(number::starts_with_error(cell)
                || matches!(self.body, Body::Entries(_)) && is_nested()),
            "{}: {} is not an id", self.place(row.line, column), quoted(cell); "give one id, or remove the row"
        );
        Ok(self.text(row, column))
    }

    pub fn parse_number(&self, text: &str) -> Result<f32, number::Unreadable> {
        number::parse(text, self.decimal)
    }

    pub fn number(&self, row: &Row, column: usize) -> Result<f32> {
        self.number_in(row.cell(column), row.line, column, |_| None)
    }

    /// The number `text`, which is all or part of the cell at `line` and `column`.
    /// `remedy` may have better advice than to correct it.
    pub fn number_in(
        &self,
        text: &str,
        line: usize,
        column: usize,
        remedy: impl FnOnce(number::Unreadable) -> Option<&'static str>,
    ) -> Result<f32> {
        let place = || self.place(line, column);
        require!(!text.is_empty(), "{} has no number", place(); "fill it in, or remove the row");
        let refusal = |why: number::Unreadable| match remedy(why) {
            Some(remedy) => why.of(text).map(|message| message.advise(remedy)),
            None => why.of(text),
        };
        self.parse_number(text).map_err(refusal).at(place)
    }
}
