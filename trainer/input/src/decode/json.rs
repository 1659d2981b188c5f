//! JSON whose keys keep their order, its entries as a table, and lists inside a cell.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexSet;
use itertools::Itertools;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::split::Row;
use super::table::{Body, Table};
use crate::error::Result;
use crate::limits;
use crate::settings::Decimal;

/// Records become rows of full width, so their fields must mostly be the same.
const FREE_CELLS: usize = 1 << 22;

/// The top of a document. A [`Value`] would sort the keys.
pub enum Document {
    Object(Vec<(String, Value)>),
    Array(Vec<Document>),
    Scalar(Value),
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DocumentVisitor)
    }
}

struct DocumentVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $scalar:ty),*) => {$(
        fn $method<E>(self, scalar: $scalar) -> Result<Document, E> {
            Ok(Document::Scalar(scalar.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for DocumentVisitor {
    type Value = Document;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Document, E> {
        Ok(Document::Scalar(Value::Null))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Document, A::Error> {
        let fields = std::iter::from_fn(|| map.next_entry().transpose());
        fields.try_collect().map(Document::Object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Document, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.try_collect().map(Document::Array)
    }
}

/// The documents in `text`: one, or one a line.
pub fn documents(text: &str) -> Result<Vec<Document>> {
    let documents = serde_json::Deserializer::from_str(text).into_iter();
    documents.try_collect().map_err(|error: serde_json::Error| {
        let remedy = match text.contains("NaN") || text.contains("Infinity") {
            true => "JSON has no NaN or Infinity, so write null for no value",
            false => "correct it",
        };
        fault!("it is not valid JSON: {error}"; remedy)
    })
}

/// A table with a row for each of `entries`, which came from a text of `bytes` bytes.
pub fn table(entries: Vec<Document>, bytes: usize) -> Result<Table<'static>> {
    let (mut names, mut rows) = (IndexSet::new(), Vec::new());
    let mut room = FREE_CELLS.max(bytes);
    for (line, entry) in (1..).zip(entries) {
        let mut cells = Vec::new();
        match entry {
            Document::Object(fields) => {
                for (name, value) in fields {
                    let (column, _) = names.insert_full(name);
                    cells.resize(cells.len().max(column + 1), Cow::Borrowed(""));
                    cells[column] = cell(value);
                }
            }
            Document::Array(items) => {
                for item in items {
                    let Document::Scalar(value) = item else {
                        fail!("entry {line} nests too deeply"; "give each entry as a record or a flat list");
                    };
                    cells.push(cell(value));
                }
            }
            Document::Scalar(value) => cells.push(cell(value)),
        }
        limits::check_columns(cells.len())?;
        require!(
            cells.len() <= room,
            TooLarge, "its records have too many different fields"; "give each node a list of tags"
        );
        room -= cells.len();
        rows.push(Row { line, cells });
    }
    let (header, body) = (Vec::from_iter(names), Body::Entries(rows));
    let header = Some(header).filter(|names| !names.is_empty());
    Ok(Table::new(header, body, Some(Decimal::Point)))
}

fn cell(value: Value) -> Cow<'static, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.trim().to_owned().into(),
        other => other.to_string().into(),
    }
}

/// The items of a cell that holds a list, as JSON or as Python and NumPy print one.
pub fn list(cell: &str) -> Option<Vec<Cow<'_, str>>> {
    let inside = cell.strip_prefix('[')?.strip_suffix(']')?;
    if inside.contains('"')
        && let Ok(items) = serde_json::from_str::<Vec<Value>>(cell)
    {
        let items = items.into_iter().map(self::cell);
        return Some(items.filter(|item| !item.is_empty()).collect());
    }
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    let mut items = Vec::new();
    let mut rest = inside.trim_start_matches(is_separator);
    let has_commas = inside.contains(',');
    while let Some(first) = rest.chars().next() {
        let (item, after) = match first {
            '\'' | '"' => rest[1..].split_once(first)?,
            _ if has_commas => rest.split_once(',').unwrap_or((rest, "")),
            _ => rest.split_once(is_separator).unwrap_or((rest, "")),
        };
        items.push(item.trim().into());
        rest = after.trim_start_matches(is_separator);
    }
    Some(items)
}
