//! JSON as a table: an object keyed by node, an array of records or of rows, a record a line, or a whole graph.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use crate::error::{Result, fail, fault, require};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::draft::check_name;
use super::limits;
use super::table::{Row, Table, is_column_name, is_comment};

/// The columns of an object keyed by node.
pub(super) const KEY_COLUMN: &str = "node";
const VALUE_COLUMN: &str = "value";
/// Records become rows of full width, so their fields must mostly be the same.
const FREE_CELLS: usize = 1 << 22;

/// Whether `text` starts as JSON does and a table of ids such as `[a]` or `{1}` does not.
pub(super) fn is_json(text: &str) -> bool {
    // JSON has no comments, and its parser is the one to say so.
    let lines = text.lines().filter(|line| !is_comment(line));
    let mut marks = lines.flat_map(str::chars).filter(|c| !c.is_whitespace());
    let is_one_list = || {
        let inside = text
            .trim()
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        inside.is_some_and(|inside| inside.contains(',') && !inside.contains(']'))
    };
    is_one_list()
        || matches!(
            (marks.next(), marks.next()),
            (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '[' | ']' | '"'))
        )
}

/// The top of a document, whose keys keep their order.
enum Document {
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
        std::iter::from_fn(|| map.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Document::Object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Document, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Document::Array)
    }
}

/// The table in `text`, whose rows should start with `ids` ids.
pub(super) fn table(text: &str, ids: usize) -> Result<Table<'static>> {
    let documents = serde_json::Deserializer::from_str(text)
        .into_iter()
        .collect::<Result<Vec<Document>, _>>();
    let documents = documents.map_err(|error| {
        let remedy = match text.contains("NaN") || text.contains("Infinity") {
            true => "JSON has no NaN or Infinity, so write null for no value",
            false => "correct it",
        };
        fault!("it is not valid JSON: {error}"; remedy)
    })?;
    let is_record = |fields: &[(String, Value)]| {
        let is_one_edge = ids == 2
            && fields.len() > 1
            && fields.iter().all(|(name, value)| {
                is_column_name(name) && !value.is_array() && !value.is_object()
            });
        is_one_edge
            || fields.iter().any(|(name, value)| {
                super::table::names_ids(name)
                    && !name.ends_with(char::is_numeric)
                    && !value.is_array()
                    && !value.is_object()
            })
    };
    let entries = match <[Document; 1]>::try_from(documents) {
        Ok([Document::Array(entries)]) | Err(entries) => entries,
        Ok([Document::Object(mut fields)]) if !is_record(&fields) => {
            match part_of_graph(&mut fields, ids) {
                Some(entries) => entries,
                None if ids == 2 => {
                    // Each edge repeats its node's id.
                    fields.iter().try_for_each(|(node, _)| check_name(node))?;
                    fields.into_iter().flat_map(neighbours).collect()
                }
                None => fields.into_iter().map(keyed_record).collect(),
            }
        }
        Ok(record) => record.into(),
    };

    let mut names = Vec::new();
    let mut columns = HashMap::new();
    let mut rows = Vec::new();
    let mut room = FREE_CELLS.max(text.len());
    for (line, entry) in (1..).zip(entries) {
        let mut cells = Vec::new();
        match entry {
            Document::Object(fields) => {
                for (name, value) in fields {
                    let column = *columns.entry(name).or_insert_with_key(|name: &String| {
                        names.push(name.clone());
                        names.len() - 1
                    });
                    cells.resize(cells.len().max(column + 1), Cow::Borrowed(""));
                    cells[column] = cell(value);
                }
            }
            Document::Array(items) => {
                for item in items {
                    let Document::Scalar(value) = item else {
                        fail!(
                            "entry {line} nests too deeply"; "give each entry as a record or a flat list"
                        );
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
    Ok(Table::from_entries(
        (!names.is_empty()).then_some(names),
        rows,
    ))
}

/// The edges or the nodes of a graph in node-link form, as NetworkX and D3 write it.
fn part_of_graph(fields: &mut [(String, Value)], ids: usize) -> Option<Vec<Document>> {
    let names: &[&str] = if ids == 2 {
        &["links", "edges"]
    } else {
        &["nodes"]
    };
    let is_part = |(name, part): &&mut (String, Value)| {
        names.contains(&name.as_str()) && (part[0].is_object() || part[0].is_array())
    };
    let (_, part) = fields.iter_mut().find(is_part)?;
    serde_json::from_value(part.take()).ok()
}

/// An edge from `node` to each that it lists, or maps to a weight or to the edge's own fields.
fn neighbours((node, others): (String, Value)) -> Vec<Document> {
    let edge = |target: Value, weight: Option<&Value>| {
        let ends = [("source", node.as_str().into()), ("target", target)];
        let fields = ends
            .into_iter()
            .chain(weight.map(|weight| ("weight", weight.clone())));
        Document::Object(
            fields
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
        )
    };
    match others {
        Value::Array(targets) => targets
            .into_iter()
            .map(|target| edge(target, None))
            .collect(),
        Value::Object(targets) => (targets.into_iter())
            .map(|(target, own)| {
                edge(
                    target.into(),
                    if own.is_object() {
                        own.get("weight")
                    } else {
                        Some(&own)
                    },
                )
            })
            .collect(),
        target => vec![edge(target, None)],
    }
}

fn keyed_record((node, value): (String, Value)) -> Document {
    let mut fields = vec![(KEY_COLUMN.to_owned(), node.into())];
    match value {
        Value::Object(own) => fields.extend(own.into_iter().filter(|(name, _)| name != KEY_COLUMN)),
        value => fields.push((VALUE_COLUMN.to_owned(), value)),
    }
    Document::Object(fields)
}

fn cell(value: Value) -> Cow<'static, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.trim().to_owned().into(),
        other => other.to_string().into(),
    }
}

/// The items of a cell that holds a list, as JSON or as Python and NumPy print one.
pub(super) fn list(cell: &str) -> Option<Vec<Cow<'_, str>>> {
    let inside = cell.strip_prefix('[')?.strip_suffix(']')?;
    if inside.contains('"')
        && let Ok(items) = serde_json::from_str::<Vec<Value>>(cell)
    {
        return Some(
            items
                .into_iter()
                .map(self::cell)
                .filter(|item| !item.is_empty())
                .collect(),
        );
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
