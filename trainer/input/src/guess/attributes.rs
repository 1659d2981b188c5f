//! What each column of a table of attributes holds: numbers, categories, tags, vectors or prose.

use std::borrow::Cow;

use indexmap::IndexSet;
use itertools::Itertools;

use super::words::{Role, names_a_key};
use crate::data::key::Key;
use crate::decode::column::{Column, lists_tokens, typed};
use crate::decode::json;
use crate::decode::number::{BadNumber, is_blank, is_blank_number, is_number, whole_with_point};
use crate::decode::table::Table;
use crate::error::{At, Result};
use crate::limits;
use crate::message::listed;

/// What may stand between the tags of a cell, in order of preference.
pub const SEPARATORS: [char; 3] = ['|', ';', ','];
/// With fewer rows than this, a different word in each does not show that a column is prose.
const FEWEST_DIFFERENT: usize = 4;
/// Nor, with fewer than this, does a different word in nearly each.
const FEWEST_ROWS_OF_PROSE: usize = 30;

/// A column that may hold attributes.
pub struct Candidate<'t> {
    pub column: Column<'t>,
    /// What its keys call it.
    pub name: String,
    /// The user asked for it by name, so it is never left out.
    pub is_wanted: bool,
    pub is_category: bool,
}

/// What passes over the rows find in a column.
#[derive(Default)]
struct Census {
    numbers: usize,
    words: usize,
    sum: f64,
    first: f32,
    varies: bool,
    /// A leading zero, as in a postcode, or a list.
    has_codes: bool,
    /// The cells that are not blank, and the different ones. They are gathered only if they are not numbers.
    filled: usize,
    distinct: IndexSet<String>,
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
                let is_padded = cell.len() > 1 && cell.starts_with('0');
                self.has_codes |= is_padded && cell.bytes().all(|byte| byte.is_ascii_digit());
            }
            Err(BadNumber::Text) if is_blank_number(cell) => {}
            Err(BadNumber::Text) => {
                self.words += 1;
                self.has_codes |= cell.starts_with('[') || cell.contains(['|', ';']);
            }
            Err(BadNumber::NotFinite | BadNumber::Ambiguous) => self.numbers += 1,
        }
    }

    fn is_numeric(&self, candidate: &Candidate) -> bool {
        let is_coded = match typed(candidate.column.name()).1 {
            "" => self.has_codes || names_a_key(&candidate.name),
            kind => kind != "float",
        };
        self.numbers >= self.words.max(1) && !candidate.is_category && !is_coded
    }

    /// What a blank stands for. In a column of marks, such as 1 or nothing, it is zero.
    fn blank(&self) -> f32 {
        let mean = (self.sum / self.numbers as f64) as f32;
        if self.varies { mean } else { 0.0 }
    }
}

/// The keys of the `candidates`, less those that hold nothing to learn from.
pub fn keys(table: &Table, candidates: &[Candidate]) -> Result<Vec<Key>> {
    let uncounted = |candidate| (candidate, Census::default());
    let mut all = candidates.iter().map(uncounted).collect_vec();
    for row in table.rows() {
        let row = row?;
        let present = all.partition_point(|(own, _)| own.column.index < row.cells.len());
        for (own, census) in &mut all[..present] {
            census.count(own.column.cell(&row), table);
        }
    }
    let worded = (all.iter_mut()).filter(|(own, census)| !census.is_numeric(own));
    let mut worded = worded.collect_vec();
    for row in table
        .rows()
        .take(if worded.is_empty() { 0 } else { usize::MAX })
    {
        let row = row?;
        let present = worded.partition_point(|(own, _)| own.column.index < row.cells.len());
        for (own, census) in &mut worded[..present] {
            let cell = own.column.attribute(&row);
            if !is_blank(&cell) {
                census.filled += 1;
                census.distinct.insert(cell.into_owned());
            }
        }
    }

    let (mut keys, mut prose, mut empty) = (Vec::new(), Vec::new(), Vec::new());
    for (own, census) in all {
        if census.is_numeric(own) {
            keys.push(Key::Number(own.name.clone(), census.blank()));
        } else if census.filled == 0 {
            empty.push(own.column);
        } else if let Some(found) = keys_of_words(own, &census) {
            keys.extend(found);
        } else {
            prose.push(own.column);
        }
        limits::check_columns(keys.len()).at(|| format!("with the values of {}", own.column))?;
    }
    if !prose.is_empty() {
        table.note(message!(
            "left out {}, where nearly every row differs", listed(prose);
            "<name_column> shows such a column in results, and <category_columns> trains on it"
        ));
    }
    if !empty.is_empty() {
        table.note(message!("left out {}, which has no values", listed(empty)));
    }
    Ok(keys)
}

/// The keys of a column that is not of numbers, or `None` for prose.
fn keys_of_words(own: &Candidate, census: &Census) -> Option<Vec<Key>> {
    let (name, cells) = (|| own.name.clone(), || census.distinct.iter());
    if let Some(length) =
        vector_length(&census.distinct).filter(|_| !own.is_category && !lists_tokens(&own.name))
    {
        return Some((0..length).map(|at| Key::Element(name(), at)).collect());
    }
    let split = |separator: Option<char>| {
        let mut uses = 0;
        let all = cells().flat_map(|cell| tags(cell, separator));
        let tags: IndexSet<String> = all.inspect(|_| uses += 1).collect();
        (tags, uses)
    };
    let may_be_prose = census.filled >= FEWEST_ROWS_OF_PROSE || Role::Text.is_suggested_by(&own.name)
        // Gephi's `Label` is a name to show.
        || own.name.eq_ignore_ascii_case("label");
    // Commas separate tags if the pieces recur, as they do not in `Matrix, The`.
    let recur = |(tags, uses): (IndexSet<String>, usize)| 3 * tags.len() <= 2 * uses;
    let is_separator = |&mark: &char| {
        cells().any(|cell| cell.contains(mark) && !cell.starts_with('['))
            && (mark == '|' || !may_be_prose || own.is_category || recur(split(Some(mark))))
    };
    let declared = lists_tokens(&own.name).then_some(' ');
    let (tags, uses) = split(declared.or_else(|| SEPARATORS.into_iter().find(is_separator)));
    let all_differ = uses >= FEWEST_DIFFERENT && [tags.len(), census.filled] == [uses; 2];
    let is_prose = all_differ || (may_be_prose && 10 * tags.len() > 9 * uses.max(census.filled));
    let keys = tags.into_iter().map(|tag| Key::Tag(name(), tag));
    (!is_prose || own.is_wanted || declared.is_some()).then(|| keys.collect())
}

/// The length of the lists in `cells`, if they are vectors and not sets of numbered tags.
fn vector_length(cells: &IndexSet<String>) -> Option<usize> {
    let (mut length, mut is_even, mut has_fraction, mut unlike_tags) = (None, true, false, false);
    for cell in cells {
        let items = json::list(cell)?;
        for item in items.iter().filter(|item| !is_blank_number(item)) {
            is_number(item).then_some(())?;
            has_fraction |= item.contains('.') && whole_with_point(item).is_none();
            unlike_tags |= item.parse::<u64>().is_err();
        }
        is_even &= items.is_empty() || *length.get_or_insert(items.len()) == items.len();
        unlike_tags = unlike_tags || !items.iter().all_unique();
    }
    // Fractions are no tags, so a list of another length is a fault for the encoder to report.
    length.filter(|_| has_fraction || (is_even && unlike_tags))
}

/// The tags in `cell`, in lower case: the items of a list, or what lies between `separator`s.
pub fn tags(cell: &str, separator: Option<char>) -> impl Iterator<Item = String> {
    let pieces = cell.split(|c| Some(c) == separator).map(Cow::from);
    let items = json::list(cell).unwrap_or_else(|| pieces.collect());
    let tag = |item: Cow<str>| match whole_with_point(item.trim()) {
        Some(whole) => whole.to_string(),
        None => item.trim().to_lowercase(),
    };
    items.into_iter().map(tag).filter(|tag| !is_blank(tag))
}
