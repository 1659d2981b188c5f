//! The cells of a table into the columns that keys describe. Training and adding nodes share this step.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;

use crate::data::key::Key;
use crate::decode::column::{Column, Remedy, folded, lists_tokens};
use crate::decode::number::{BadNumber, is_blank, is_blank_number};
use crate::decode::split::Row;
use crate::decode::table::Table;
use crate::error::Result;
use crate::guess::attributes::{Candidate, SEPARATORS, tags};
use crate::message::{counted, quoted_list};

/// The keys of one of the table's columns, each by its column in the attribute matrix.
#[derive(Default)]
struct Field<'a> {
    /// Where it is in this table, if it is there.
    column: Option<Column<'a>>,
    number: Option<(u32, f32)>,
    elements: Vec<u32>,
    tags: HashMap<&'a str, u32>,
}

#[derive(Default)]
pub struct RowEncoder<'a> {
    fields: IndexMap<&'a str, Field<'a>>,
    /// The table is the one that the keys were found from, so the user can still change how it is read.
    pub is_training: bool,
    blanks: usize,
    unknown_tags: BTreeSet<String>,
}

/// What one row holds, as columns of the attribute matrix.
#[derive(Default)]
pub struct Encoded {
    pub numbers: Vec<(u32, f32)>,
    pub tags: Vec<u32>,
}

impl<'a> RowEncoder<'a> {
    /// Finds each key's column: by name, or in order where no name matches and the counts agree.
    pub fn new(table: &Table, keys: &'a [Key], candidates: &[Candidate<'a>]) -> Result<Self> {
        let mut encoder = RowEncoder::default();
        let fields = &mut encoder.fields;
        for (index, key) in (0..).zip(keys) {
            let field = fields.entry(key.column()).or_default();
            match key {
                Key::Number(_, blank) => field.number = Some((index, *blank)),
                Key::Element(..) => field.elements.push(index),
                Key::Tag(_, tag) => drop(field.tags.insert(tag, index)),
            }
        }
        let by_name = candidates.iter().map(|own| (folded(&own.name), own.column));
        let (by_name, mut missing) = (HashMap::<_, _>::from_iter(by_name), Vec::new());
        for (&name, field) in fields.iter_mut() {
            field.column = by_name.get(&folded(name)).copied();
            missing.extend(field.column.is_none().then_some(name));
        }
        let names = quoted_list(&missing);
        if (1..fields.len()).contains(&missing.len()) {
            table.note(message!("it lacks {names}, which training had"));
        } else if !missing.is_empty() {
            require!(
                fields.len() == candidates.len(),
                "it has none of the columns that training had ({names})"; "give it the same header"
            );
            table.note(message!("took its columns in order for training's {names}"));
            (fields.values_mut().zip(candidates))
                .for_each(|(field, own)| field.column = Some(own.column));
        }
        Ok(encoder)
    }

    /// The table's columns that are read.
    pub fn columns(&self) -> impl Iterator<Item = Column<'a>> {
        self.fields.values().filter_map(|field| field.column)
    }

    pub fn encode(&mut self, row: &Row) -> Result<Encoded> {
        let mut encoded = Encoded::default();
        // A row of blanks describes nothing, so nothing stands in for them.
        if self.columns().all(|column| is_blank(column.cell(row))) {
            return Ok(encoded);
        }
        let remedy: Remedy = match self.is_training {
            true => |why| remedy(why).or((why == BadNumber::Text).then_some(OR_CATEGORIES)),
            false => remedy,
        };
        for (name, field) in &self.fields {
            let given = field.column.filter(|column| !is_blank(column.cell(row)));
            if let Some((index, blank)) = field.number {
                let filled = given.filter(|column| !is_blank_number(column.cell(row)));
                let value = filled.map(|column| column.number_in(column.cell(row), row, remedy));
                self.blanks +=
                    usize::from(value.is_none() && blank != 0.0 && field.column.is_some());
                encoded.numbers.push((index, value.unwrap_or(Ok(blank))?));
            }
            let Some(column) = given else { continue };
            if !field.elements.is_empty() {
                let values = column.vector(row, field.elements.len())?;
                let values = values.into_iter().map(|value| value as f32);
                (encoded.numbers).extend(field.elements.iter().copied().zip(values));
            } else if field.number.is_none() {
                let cell = column.text(row);
                let is_one_tag = field.tags.contains_key(cell.to_lowercase().as_str());
                let separates = |&mark: &char| !is_one_tag && cell.contains(mark);
                let marks = if lists_tokens(name) {
                    &[' '][..]
                } else {
                    &SEPARATORS
                };
                for tag in tags(&cell, marks.iter().copied().find(separates)) {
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

    pub fn finish(self, table: &Table) {
        if self.blanks > 0 {
            let blanks = counted(self.blanks, "blank number");
            table.note(message!(
                "filled {blanks} with the column's mean in the training data"
            ));
        }
        if !self.unknown_tags.is_empty() {
            let count = counted(self.unknown_tags.len(), "tag");
            let tags = quoted_list(self.unknown_tags);
            table.note(message!("ignored {count} that training never saw: {tags}"));
        }
    }
}

const OR_CATEGORIES: &str =
    "correct it, or name its column in <category_columns> if it holds categories";

fn remedy(why: BadNumber) -> Option<&'static str> {
    (why == BadNumber::NotFinite).then_some("correct it, or leave the cell empty")
}
