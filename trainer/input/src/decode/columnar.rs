//! Tables that are stored a column at a time, as in Parquet and data frames. Their values become the cells that a clean
//! CSV would have, so every reader takes them as it takes that.

use std::borrow::Cow;
use std::fmt::Write;

use itertools::Either;

use super::split::Row;
use crate::error::Result;
use crate::limits;

/// What one row has in one column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// Nothing, as an empty cell.
    Missing,
    /// A whole number.
    Integer(i64),
    /// A number. As an id, `7.0` is `7`; NaN is a missing value.
    Real(f64),
    /// The same, with the digits that an `f32` has.
    Single(f32),
    /// Text, or a date as ISO 8601 writes it.
    Text(Cow<'a, str>),
    /// Items, tags or a vector. Missing values are left out, and inner lists are joined.
    List(Vec<Value<'a>>),
}

/// The values of one column, for [`InputFile::from_columns`](crate::InputFile::from_columns).
#[derive(Clone, Debug, Default)]
pub struct Cells {
    text: String,
    ends: Vec<usize>,
    has_lists: bool,
}

impl Cells {
    /// Adds the value of the next row.
    pub fn push(&mut self, value: &Value) {
        let text = &mut self.text;
        // Writing to a string cannot fail.
        let _ = match value {
            value if value.is_missing() => Ok(()),
            Value::Integer(number) => write!(text, "{number}"),
            Value::Real(number) => write!(text, "{number}"),
            Value::Single(number) => write!(text, "{number}"),
            Value::Text(own) => text.write_str(own.trim()),
            list => {
                self.has_lists = true;
                text.push('[');
                list.write_items(text);
                text.write_str("]")
            }
        };
        self.ends.push(text.len());
    }

    pub(crate) fn rows(&self) -> usize {
        self.ends.len()
    }

    #[cfg(feature = "parquet")]
    pub(crate) fn bytes(&self) -> usize {
        self.text.len()
    }

    fn get(&self, row: usize) -> &str {
        let start = row.checked_sub(1).map_or(0, |above| self.ends[above]);
        &self.text[start..self.ends[row]]
    }
}

impl Value<'_> {
    fn is_missing(&self) -> bool {
        match self {
            Value::Real(number) => number.is_nan(),
            Value::Single(number) => number.is_nan(),
            other => matches!(other, Value::Missing),
        }
    }

    /// Appends to a list of JSON. Floats keep their point, which tells a vector from numbered tags.
    fn write_items(&self, list: &mut String) {
        let comma = if list.ends_with('[') { "" } else { ", " };
        let _ = match self {
            Value::List(items) => return items.iter().for_each(|item| item.write_items(list)),
            Value::Integer(number) => write!(list, "{comma}{number}"),
            Value::Real(number) if !number.is_nan() => write!(list, "{comma}{number:?}"),
            Value::Single(number) if !number.is_nan() => write!(list, "{comma}{number:?}"),
            Value::Text(text) => write!(list, "{comma}{}", serde_json::Value::from(&**text)),
            _ => Ok(()),
        };
    }
}

/// Some rows, in the columns that were asked for.
pub struct Batch<'a> {
    /// The number of its first row, from 1.
    pub first: usize,
    pub rows: usize,
    pub columns: Vec<Cow<'a, Cells>>,
}

pub type Batches<'a> = Box<dyn Iterator<Item = Result<Batch<'a>>> + 'a>;

/// A table whose rows can be gone through more than once, in any of its columns.
pub trait Columnar: Send + Sync {
    /// A name for each column, which may be empty.
    fn names(&self) -> &[String];

    fn rows(&self) -> usize;

    /// Whether a cell of this column that looks like a list is one, and not text.
    fn holds_lists(&self, column: usize) -> bool;

    fn batches(&self, wanted: Vec<usize>) -> Batches<'_>;

    /// Where the row of this number is, for a message.
    fn place(&self, row: usize) -> String;

    /// Fails if the values of so many of its columns, or of all, are too many to keep in memory.
    fn check_held(&self, _columns: Option<usize>) -> Result<()> {
        Ok(())
    }
}

/// The columns of a [`Columnar`] from `first` on.
#[derive(Clone, Copy)]
pub struct ColumnRows<'a> {
    pub source: &'a dyn Columnar,
    pub first: usize,
}

impl<'a> ColumnRows<'a> {
    pub fn names(self) -> &'a [String] {
        &self.source.names()[self.first..]
    }

    pub fn all(self) -> impl Iterator<Item = Result<Row<'a>>> {
        let wanted = (self.first..self.source.names().len()).collect();
        self.source.batches(wanted).flat_map(|batch| match batch {
            Err(error) => Either::Left([Err(error)].into_iter()),
            Ok(batch) => Either::Right((0..batch.rows).map(move |row| {
                let cell = |column: &Cow<Cells>| column.get(row).to_owned().into();
                let (line, cells) = (batch.first + row, batch.columns.iter().map(cell).collect());
                Ok(Row { line, cells })
            })),
        })
    }

    /// Calls `visit` with each row, in which only the `wanted` columns are filled. No other is decoded.
    pub fn visit(self, wanted: &[usize], mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let stored = wanted.iter().map(|index| self.first + index).collect();
        for batch in self.source.batches(stored) {
            let batch = batch?;
            let cells = vec![Cow::Borrowed(""); self.names().len()];
            let mut row = Row { line: 0, cells };
            for at in 0..batch.rows {
                row.line = batch.first + at;
                for (&index, column) in wanted.iter().zip(&batch.columns) {
                    row.cells[index] = column.get(at).into();
                }
                visit(&row)?;
            }
        }
        Ok(())
    }
}

/// Columns that the caller holds.
pub struct InMemory {
    names: Vec<String>,
    columns: Vec<Cells>,
}

impl InMemory {
    pub fn new(named: Vec<(String, Cells)>) -> Result<Self> {
        limits::check_columns(named.len())?;
        let (names, columns): (Vec<_>, Vec<_>) = named.into_iter().unzip();
        require!(!columns.is_empty(), "it is empty"; "check the step that made it");
        require!(
            columns.iter().all(|column| column.rows() == columns[0].rows()),
            "its columns differ in length"; "give each a value for every row"
        );
        Ok(InMemory { names, columns })
    }
}

impl Columnar for InMemory {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        self.columns[0].rows()
    }

    fn holds_lists(&self, column: usize) -> bool {
        self.columns[column].has_lists
    }

    fn batches(&self, wanted: Vec<usize>) -> Batches<'_> {
        let columns = wanted.iter().map(|&at| Cow::Borrowed(&self.columns[at]));
        Box::new(std::iter::once(Ok(Batch {
            first: 1,
            rows: self.rows(),
            columns: columns.collect(),
        })))
    }

    fn place(&self, row: usize) -> String {
        format!("row {} (from 0)", row - 1)
    }
}
