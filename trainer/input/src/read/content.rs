//! The choice of a decoder by what a file holds, never by its name.

use crate::decode::arrays::Arrays;
use crate::decode::file::InputFile;
use crate::decode::table::Table;
use crate::error::{At, Result};
use crate::guess::expected::Expected;
use crate::guess::{frame, json};
use crate::message::Notes;

/// What a file turned out to hold.
pub enum Content<'a> {
    Table(&'a Table<'a>),
    /// With a place for notes, such as a table has.
    Arrays(&'a Arrays<'a>, &'a mut Notes),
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
            if let Some(arrays) = Arrays::from_binary(self.bytes())? {
                return reader(Content::Arrays(&arrays, &mut own));
            }
            let text = self.text(expected.options.encoding)?;
            let table = match Arrays::from_text(&text, expected.ids)? {
                Some(arrays) => return reader(Content::Arrays(&arrays, &mut own)),
                None if json::is_json(&text) => json::table(&text, expected.ids)?,
                None => frame::table(&text, expected, &mut own)?,
            };
            let result = reader(Content::Table(&table));
            own.extend(table.notes.take());
            result
        };
        let result = read().at(|| self.name());
        notes.extend(own.into_iter().map(|note| note.at(self.name())));
        result
    }
}
