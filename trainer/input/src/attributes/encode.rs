//! The cells of a table into the columns that keys describe. Training and `sneq add` share this step.

use std::collections::{BTreeSet, HashMap};

use crate::error::{At, Result, fail, require};
use crate::message;

use super::Key;
use super::survey::{SEPARATORS, tags};
use crate::number::{Unreadable, is_blank, is_blank_number};
use crate::table::{Row, Table};
use crate::{Notes, counted, json, listed, quoted};

/// The keys of one of the table's columns, each by its column in the attribute matrix.
pub(super) struct Field<'k> {
    pub name: &'k str,
    /// Where it is in this table, if it is there.
    pub column: Option<usize>,
    number: Option<(u32, f32)>,
    elements: Vec<u32>,
    tags: HashMap<&'k str, u32>,
}

/// Groups `keys` by the column they came from. None has a place in a table yet.
pub(super) fn fields(keys: &[Key]) -> Vec<Field<'_>> {
    let mut fields = Vec::new();
    let mut places = HashMap::new();
    for (index, key) in (0..).zip(keys) {
        let name = key.column();
        let place = *places.entry(name).or_insert_with(|| {
            fields.push(Field {
                name,
                column: None,
                number: None,
                elements: Vec::new(),
                tags: HashMap::new(),
            });
            fields.len() - 1
        });
        let field = &mut fields[place];
        match key {
            Key::Number(_, blank) => field.number = Some((index, *blank)),
            Key::Element(..) => field.elements.push(index),
            Key::Tag(_, tag) => drop(field.tags.insert(tag, index)),
        }
    }
    fields
}

pub(super) struct Encoder<'a> {
    table: &'a Table<'a>,
    fields: Vec<Field<'a>>,
    /// The table is the one that the keys were found from, so the user can still change how it is read.
    is_training: bool,
    blanks: usize,
    unknown_tags: BTreeSet<String>,
}

/// What one row holds, as columns of the attribute matrix.
#[derive(Default)]
pub(super) struct Encoded {
    pub numbers: Vec<(u32, f32)>,
    pub tags: Vec<u32>,
}

impl<'a> Encoder<'a> {
    pub fn new(table: &'a Table<'a>, fields: Vec<Field<'a>>, is_training: bool) -> Self {
        Encoder {
            table,
            fields,
            is_training,
            blanks: 0,
            unknown_tags: BTreeSet::new(),
        }
    }

    pub fn encode(&mut self, row: &Row) -> Result<Encoded> {
        let mut encoded = Encoded::default();
        let is_given = |field: &Field| {
            field
                .column
                .is_some_and(|column| !is_blank(row.cell(column)))
        };
        // A row of blanks describes nothing, so nothing stands in for them.
        if !self.fields.iter().any(is_given) {
            return Ok(encoded);
        }
        for field in &self.fields {
            let given = field.column.filter(|&column| !is_blank(row.cell(column)));
            if let Some((index, blank)) = field.number {
                let value = match given.filter(|&column| !is_blank_number(row.cell(column))) {
                    Some(column) => self.number(row, column)?,
                    None => {
                        self.blanks += usize::from(blank != 0.0 && field.column.is_some());
                        blank
                    }
                };
                encoded.numbers.push((index, value));
            }
            let Some(column) = given else { continue };
            if !field.elements.is_empty() {
                let values = vector(self.table, row, column, field.elements.len())?;
                encoded
                    .numbers
                    .extend(field.elements.iter().copied().zip(values));
            } else if field.number.is_none() {
                let cell = self.table.text(row, column);
                let is_one_tag = field.tags.contains_key(cell.to_lowercase().as_str());
                let separator = SEPARATORS
                    .into_iter()
                    .find(|&separator| !is_one_tag && cell.contains(separator));
                for tag in tags(&cell, separator) {
                    match field.tags.get(tag.as_str()) {
                        Some(&index) => encoded.tags.push(index),
                        None => drop(self.unknown_tags.insert(tag)),
                    }
                }
            }
        }
        encoded.numbers.retain(|&(_, value)| value != 0.0);
        Ok(encoded)
    }

    fn number(&self, row: &Row, column: usize) -> Result<f32> {
        let remedy = |why| match why {
            Unreadable::Text if self.is_training => {
                Some("correct it, or name its column in <category_columns> if it holds categories")
            }
            Unreadable::NotFinite => Some("correct it, or leave the cell empty"),
            _ => None,
        };
        (self.table).number_in(row.cell(column), row.line, column, remedy)
    }

    pub fn finish(self, notes: &mut Notes) {
        if self.blanks > 0 {
            notes.push(message!(
                "filled {} with the column's mean in the training data",
                counted(self.blanks, "blank number")
            ));
        }
        if !self.unknown_tags.is_empty() {
            notes.push(message!(
                "ignored {} that training never saw: {}",
                counted(self.unknown_tags.len(), "tag"),
                listed(self.unknown_tags.iter().map(|tag| quoted(tag)))
            ));
        }
    }
}

fn vector(table: &Table, row: &Row, column: usize, length: usize) -> Result<Vec<f32>> {
    let place = || table.place(row.line, column);
    let Some(items) = json::list(row.cell(column)) else {
        fail!("{} is not a list, as it was in training", place(); "write it as [1, 2, 3]");
    };
    require!(
        items.len() == length || items.is_empty(),
        "{} has {} where {length} are needed", place(), counted(items.len(), "number");
        "correct it, or leave the cell empty"
    );
    // Inside a list a comma is never a decimal mark.
    let value = |item: &str| crate::number::parse(item, Some(crate::Decimal::Point));
    items
        .iter()
        .map(|item| value(item).map_err(|why| why.of(item)).at(place))
        .collect()
}
