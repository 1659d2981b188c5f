//! The choice of a decoder by what a file holds, never by its name.

use crate::decode::arrays::Arrays;
use crate::decode::columnar::{ColumnRows, Columnar};
use crate::decode::file::InputFile;
use crate::decode::foreign;
use crate::decode::table::Table;
use crate::error::{At, Result};
use crate::guess::expected::Expected;
use crate::guess::{frame, json};
use crate::message::Notes;
use crate::settings::Notation;

/// What a file turned out to hold.
pub enum Content<'a> {
    Table(&'a Table<'a>),
    /// With a place for notes, such as a table has.
    Arrays(&'a Arrays<'a>, &'a mut Notes),
}

impl Content<'_> {
    pub fn notation(&self) -> Notation {
        let (decimal, first_index) = match self {
            Content::Table(table) => (table.decimal, None),
            Content::Arrays(arrays, _) => (None, arrays.first_index()),
        };
        Notation {
            decimal,
            first_index,
        }
    }
}

impl InputFile {
    /// Hands the content to `reader`, and puts the file's name before its errors and notes.
    pub(crate) fn read<T>(
        &self,
        expected: &Expected,
        notes: &mut Notes,
        reader: impl FnOnce(Content) -> Result<T>,
    ) -> Result<T> {
        let mut own = Notes::new();
        let read = || {
            if let Some(columns) = &self.columns {
                let table = table_of_columns(&**columns, expected)?;
                return self.read_table(table, &mut own, reader);
            }
            if let Some(arrays) = Arrays::from_binary(self.bytes())? {
                return reader(Content::Arrays(&arrays, &mut own));
            }
            foreign::check(self.bytes())?;
            let like = expected.like.unwrap_or_default();
            let text = self.text(expected.options.encoding)?;
            let mut table = match Arrays::from_text(&text, expected.ids, like.first_index)? {
                Some(arrays) => {
                    if expected.like.is_some()
                        && like.first_index.is_none()
                        && arrays.first_index() == Some(1)
                    {
                        own.push(message!("took the index 1 for the first column"; "if they count from 0, put 0:0 on a line"));
                    }
                    return reader(Content::Arrays(&arrays, &mut own));
                }
                None if json::is_json(&text) => json::table(&text, expected.ids)?,
                None => frame::table(&text, expected, &mut own)?,
            };
            table.decimal = table.decimal.or(like.decimal);
            self.read_table(table, &mut own, reader)
        };
        let result = read().at(|| self.name());
        notes.extend(own.into_iter().map(|note| note.at(self.name())));
        result
    }

    fn read_table<'a, T>(
        &'a self,
        mut table: Table<'a>,
        notes: &mut Notes,
        reader: impl FnOnce(Content) -> Result<T>,
    ) -> Result<T> {
        table.report = self.report.as_deref();
        let result = reader(Content::Table(&table));
        notes.extend(table.notes.take());
        result
    }
}

fn table_of_columns<'a>(source: &'a dyn Columnar, expected: &Expected) -> Result<Table<'a>> {
    if !expected.is_streamed {
        source.check_held(None)?;
    }
    // Every cell of a list is read, and the index that pandas saves unasked is no user.
    let has_index =
        matches!(source.names(), [index, second, _, ..] if index.is_empty() && !second.is_empty());
    let first = usize::from(expected.is_ragged && has_index);
    Ok(Table::of_columns(ColumnRows { source, first }))
}
