//! How JSON holds a table: an object keyed by node, an array of records or of rows, a record a line, or a graph.

use serde_json::Value;

use super::words::{is_column_name, names_a_key};
use crate::data::names::check_name;
use crate::decode::json::{self, Document};
use crate::decode::split::is_comment;
use crate::decode::table::Table;
use crate::error::Result;

/// The columns of an object keyed by node.
pub const KEY_COLUMN: &str = "node";
const VALUE_COLUMN: &str = "value";

/// Whether `text` starts as JSON does and a table of ids such as `[a]` or `{1}` does not.
pub fn is_json(text: &str) -> bool {
    // JSON has no comments, and its parser is the one to say so.
    let lines = text.lines().filter(|line| !is_comment(line));
    let mut marks = lines.flat_map(str::chars).filter(|c| !c.is_whitespace());
    let inside = (text.trim().strip_prefix('[')).and_then(|rest| rest.strip_suffix(']'));
    match (marks.next(), marks.next()) {
        (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '[' | ']' | '"')) => true,
        _ => inside.is_some_and(|inside| inside.contains(',') && !inside.contains(']')),
    }
}

/// The table in `text`, whose rows should start with `ids` ids.
pub fn table(text: &str, ids: usize) -> Result<Table<'static>> {
    let entries = match <[Document; 1]>::try_from(json::documents(text)?) {
        Ok([Document::Array(entries)]) | Err(entries) => entries,
        Ok([Document::Object(mut fields)]) if !is_record(&fields, ids) => {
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
    json::table(entries, text.len())
}

/// Whether an object is one row, and not keyed by node.
fn is_record(fields: &[(String, Value)], ids: usize) -> bool {
    let is_flat = |value: &Value| !value.is_array() && !value.is_object();
    let is_cell = |(name, value): &(String, Value)| is_column_name(name) && is_flat(value);
    (ids == 2 && fields.len() > 1 && fields.iter().all(is_cell))
        || (fields.iter()).any(|(name, value)| is_flat(value) && names_a_key(name))
}

/// The edges or the nodes of a graph in node-link form, as NetworkX and D3 write it.
fn part_of_graph(fields: &mut [(String, Value)], ids: usize) -> Option<Vec<Document>> {
    let is_wanted = |name: &str| matches!((ids, name), (2, "links" | "edges") | (..2, "nodes"));
    let (_, part) = (fields.iter_mut())
        .find(|(name, part)| is_wanted(name) && (part[0].is_object() || part[0].is_array()))?;
    serde_json::from_value(part.take()).ok()
}

/// An edge from `node` to each that it lists, or maps to a weight or to the edge's own fields.
fn neighbours((node, others): (String, Value)) -> Vec<Document> {
    let edge = |target: Value, weight: Option<Value>| {
        let names = ["source", "target", "weight"].map(str::to_owned);
        let values = [node.as_str().into(), target].into_iter().chain(weight);
        Document::Object(names.into_iter().zip(values).collect())
    };
    let weighted = |(target, own): (String, Value)| match own {
        Value::Object(mut fields) => edge(target.into(), fields.remove("weight")),
        weight => edge(target.into(), Some(weight)),
    };
    match others {
        Value::Array(targets) => targets.into_iter().map(|end| edge(end, None)).collect(),
        Value::Object(targets) => targets.into_iter().map(weighted).collect(),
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
