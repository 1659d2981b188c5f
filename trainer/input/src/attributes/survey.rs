//! Finding what each column of a table of attributes holds.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::error::{At, Result};
use crate::message;

use super::Key;
use crate::draft::Names;
use crate::number::{Unreadable, is_blank, is_blank_number, is_number, whole_with_point};
use crate::table::{Role, Table, names_ids};
use crate::{Notes, json, limits};

/// What may stand between the tags of a cell, in order of preference.
pub(super) const SEPARATORS: [char; 3] = ['|', ';', ','];
/// With fewer rows than this, a different word in each does not show that a column is prose.
const FEWEST_ROWS_OF_PROSE: usize = 30;

/// One of the table's columns to read.
pub(super) struct Chosen {
    pub column: usize,
    /// What its keys call it.
    pub name: String,
    /// The user asked for it by name, so it is never left out.
    pub is_wanted: bool,
    pub is_category: bool,
}

/// What a first pass finds in a column.
#[derive(Default)]
struct Census {
    numbers: usize,
    words: usize,
    sum: f64,
    first: f32,
    varies: bool,
    /// A leading zero, as in a postcode, or a list.
    has_codes: bool,
}

impl Census {
    fn count(&mut self, cell: &str, table: &Table) {
        match table.parse_number(cell) {
            Ok(value) => {
                if self.numbers == 0 {
                    self.first = value;
                }
                self.numbers += 1;
                self.sum += f64::from(value);
                self.varies |= value != self.first;
                self.has_codes |= cell.len() > 1
                    && cell.starts_with('0')
                    && cell.bytes().all(|byte| byte.is_ascii_digit());
            }
            Err(Unreadable::Text) if is_blank_number(cell) => {}
            Err(Unreadable::Text) => {
                self.words += 1;
                self.has_codes |= cell.starts_with('[') || cell.contains(['|', ';']);
            }
            Err(Unreadable::NotFinite | Unreadable::Ambiguous) => self.numbers += 1,
        }
    }

    /// What a blank stands for. In a column of marks, such as 1 or nothing, it is zero.
    fn blank(&self) -> f32 {
        if self.varies {
            (self.sum / self.numbers as f64) as f32
        } else {
            0.0
        }
    }
}

/// The keys of the `chosen` columns, less those that hold nothing to learn from.
pub(super) fn keys(table: &Table, chosen: &[Chosen], notes: &mut Notes) -> Result<Vec<Key>> {
    let mut censuses: Vec<Census> = chosen.iter().map(|_| Census::default()).collect();
    for row in table.rows() {
        let row = row?;
        table.check_width(&row)?;
        for (chosen, census) in chosen
            .iter()
            .zip(&mut censuses)
            .take_while(|(chosen, _)| chosen.column < row.cells.len())
        {
            census.count(row.cell(chosen.column), table);
        }
    }
    let is_numeric = |(chosen, census): (&Chosen, &Census)| {
        let is_reference = names_ids(&chosen.name) && !chosen.name.ends_with(char::is_numeric);
        census.numbers >= census.words.max(1)
            && !(chosen.is_category || census.has_codes || is_reference)
    };
    let numeric: Vec<bool> = chosen.iter().zip(&censuses).map(is_numeric).collect();

    let mut cells = vec![(Names::default(), 0); chosen.len()];
    let worded: Vec<usize> = (0..chosen.len()).filter(|&at| !numeric[at]).collect();
    for row in table.rows().take_while(|_| !worded.is_empty()) {
        let row = row?;
        for &at in worded
            .iter()
            .take_while(|&&at| chosen[at].column < row.cells.len())
        {
            let cell = table.text(&row, chosen[at].column);
            if !is_blank(&cell) {
                cells[at].0.add_of_any_length(&cell)?;
                cells[at].1 += 1;
            }
        }
    }

    let mut keys = Vec::new();
    let (mut prose, mut empty) = (Vec::new(), Vec::new());
    for (at, (distinct, filled)) in cells.into_iter().enumerate() {
        let chosen = &chosen[at];
        if numeric[at] {
            keys.push(Key::Number(chosen.name.clone(), censuses[at].blank()));
        } else if filled == 0 {
            empty.push(chosen.column);
        } else if let Some(found) = keys_of_words(chosen, &distinct.into_list(), filled) {
            keys.extend(found);
        } else {
            prose.push(chosen.column);
        }
        limits::check_columns(keys.len())
            .at(|| format!("with the values of {}", table.title(chosen.column)))?;
    }
    if !prose.is_empty() {
        notes.push(message!(
            "left out {}, where nearly every row differs", table.titles(prose);
            "<name_column> shows such a column in results, and <category_columns> trains on it"
        ));
    }
    if !empty.is_empty() {
        notes.push(message!(
            "left out {}, which has no values",
            table.titles(empty)
        ));
    }
    Ok(keys)
}

/// The keys of a column whose `filled` rows hold the `distinct` cells, or `None` for prose.
fn keys_of_words(chosen: &Chosen, distinct: &[String], filled: usize) -> Option<Vec<Key>> {
    let name = || chosen.name.clone();
    if let Some(length) = vector_length(distinct).filter(|_| !chosen.is_category) {
        return Some(
            (0..length)
                .map(|place| Key::Element(name(), place))
                .collect(),
        );
    }
    let split = |separator: Option<char>| {
        let mut seen = HashSet::new();
        let mut uses = 0;
        let all = distinct
            .iter()
            .flat_map(|cell| tags(cell, separator))
            .inspect(|_| uses += 1);
        let tags: Vec<String> = all.filter(|tag| seen.insert(tag.clone())).collect();
        (tags, uses)
    };
    // Commas separate tags if the pieces recur, as they do not in `Matrix, The`.
    let is_separator = |&separator: &char| {
        distinct
            .iter()
            .any(|cell| cell.contains(separator) && !cell.starts_with('['))
            && {
                let (tags, uses) = split(Some(separator));
                let is_small =
                    filled < FEWEST_ROWS_OF_PROSE && !Role::Text.is_suggested_by(&chosen.name);
                separator == '|' || is_small || chosen.is_category || 3 * tags.len() <= 2 * uses
            }
    };
    let (tags, uses) = split(SEPARATORS.into_iter().find(is_separator));

    let nearly_all_differ = 10 * tags.len() > 9 * uses.max(filled);
    let is_prose = nearly_all_differ
        && (filled >= FEWEST_ROWS_OF_PROSE || Role::Text.is_suggested_by(&chosen.name));
    (!is_prose || chosen.is_wanted)
        .then(|| tags.into_iter().map(|tag| Key::Tag(name(), tag)).collect())
}

/// The length of the lists in `cells`, if they are vectors and not sets of numbered tags.
fn vector_length(cells: &[String]) -> Option<usize> {
    let (mut length, mut is_even, mut has_fraction, mut unlike_tags) = (None, true, false, false);
    for cell in cells {
        let items = json::list(cell)?;
        let values = items.iter().filter(|item| !is_blank_number(item));
        if !values.clone().all(|item| is_number(item)) {
            return None;
        }
        if !items.is_empty() {
            is_even &= *length.get_or_insert(items.len()) == items.len();
        }
        has_fraction |= values
            .clone()
            .any(|item| item.contains('.') && whole_with_point(item).is_none());
        unlike_tags = unlike_tags
            || values.clone().any(|item| item.parse::<u64>().is_err())
            || items.iter().collect::<HashSet<_>>().len() < items.len();
    }
    // Fractions are no tags, so a list of another length is a fault for the encoder to report.
    length.filter(|_| has_fraction || (is_even && unlike_tags))
}

/// The tags in `cell`, in lower case: the items of a list, or what lies between `separator`s.
pub(super) fn tags(cell: &str, separator: Option<char>) -> impl Iterator<Item = String> {
    let items = json::list(cell).unwrap_or_else(|| {
        cell.split(|c| Some(c) == separator)
            .map(Cow::from)
            .collect()
    });
    items
        .into_iter()
        .map(|item| {
            whole_with_point(item.trim())
                .map_or_else(|| item.trim().to_lowercase(), |whole| whole.to_string())
        })
        .filter(|tag| !is_blank(tag))
}
