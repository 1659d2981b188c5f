//! One column of a table: its name, its first cells, and each row's cell as an id or a number.

use std::borrow::Cow;
use std::fmt;

use itertools::Itertools;
use serde::de::IgnoredAny;

use super::json;
use super::number::{self, BadNumber};
use super::split::{self, Row};
use super::table::{Body, Table};
use crate::error::{At, ColumnAdvice, Result};
use crate::message::{counted, listed, quoted};
use crate::settings::Decimal;

/// It displays as a message should name it.
#[derive(Clone, Copy)]
pub struct Column<'t> {
    table: &'t Table<'t>,
    pub index: usize,
}

/// `name` as columns are matched: `Movie ID`, `movie_id` and `movieId` are one.
pub fn folded(name: &str) -> String {
    let is_kept = |&c: &char| !c.is_whitespace() && c != '_' && c != '-';
    String::from_iter(
        typed(name)
            .0
            .chars()
            .filter(is_kept)
            .flat_map(char::to_lowercase),
    )
}

/// A name, and the type that RecBole's headers put after it, as in `genres:token_seq`.
pub fn typed(name: &str) -> (&str, &str) {
    let is_type = |kind| matches!(kind, "token" | "token_seq" | "float" | "float_seq");
    (name.rsplit_once(':').filter(|&(_, kind)| is_type(kind))).unwrap_or((name, ""))
}

/// Whether `name` says that its cells are tags between spaces.
pub fn lists_tokens(name: &str) -> bool {
    typed(name).1 == "token_seq"
}

impl Table<'_> {
    pub fn column(&self, index: usize) -> Column<'_> {
        Column { table: self, index }
    }

    pub fn columns(&self) -> impl DoubleEndedIterator<Item = Column<'_>> + Clone {
        (0..self.width).map(|index| self.column(index))
    }

    /// The column called `wanted`, or at that place from 1.
    pub fn find(&self, wanted: &str) -> Option<Column<'_>> {
        let loosely = folded(wanted);
        (self.columns().find(|column| column.name() == wanted))
            .or_else(|| (self.columns()).find(|column| folded(column.name()) == loosely))
            .or_else(|| (self.columns()).nth(wanted.parse::<usize>().ok()?.checked_sub(1)?))
    }

    /// The columns that the user named in a setting.
    pub fn all_chosen(&self, names: &[String], advice: ColumnAdvice) -> Result<Vec<Column<'_>>> {
        let missing = |name| match self.header {
            Some(_) => {
                fault!("it has no column {name}, only {}", listed(self.columns()); advice.by_name)
            }
            None => fault!(
                "it has no column {name}, and no header was found over its {}", counted(self.width, "column");
                advice.by_number
            ),
        };
        let find = |name: &String| self.find(name).ok_or_else(|| missing(quoted(name)));
        names.iter().map(find).collect()
    }

    /// The column that the user named in a setting, if they did.
    pub fn chosen(
        &self,
        name: &Option<String>,
        advice: ColumnAdvice,
    ) -> Result<Option<Column<'_>>> {
        Ok(self.all_chosen(name.as_slice(), advice)?.pop())
    }
}

impl<'t> Column<'t> {
    /// What the header calls it, empty if nothing.
    pub fn name(self) -> &'t str {
        let names = self.table.header.as_deref().unwrap_or_default();
        names.get(self.index).map_or("", |name| name)
    }

    /// How a setting would give it: by name, or else by number from 1.
    pub fn name_or_number(self) -> String {
        match self.name() {
            "" => (self.index + 1).to_string(),
            name => name.to_owned(),
        }
    }

    /// Whether it is the row index that pandas and R write first.
    pub fn is_row_index(self) -> bool {
        self.index == 0 && self.table.header.is_some() && matches!(self.name(), "" | "Unnamed: 0")
    }

    /// Its cells in the first rows, less the blank ones.
    pub fn sampled(self) -> impl Iterator<Item = &'t str> + Clone {
        split::filled(&self.table.sample, self.index)
    }

    /// The values of the [`Column::sampled`] cells that have one.
    pub fn sampled_numbers(self) -> impl Iterator<Item = f32> + Clone {
        (self.sampled()).flat_map(|cell| self.table.parse_number(cell))
    }

    /// The change from each of its first numbers to the next.
    fn steps(self) -> impl Iterator<Item = f64> {
        let values = (self.sampled()).flat_map(|cell| self.table.parse_precise(cell));
        values.tuple_windows().map(|(a, b)| b - a)
    }

    /// Whether its first numbers never fall and mostly rise.
    pub fn only_rises(self) -> bool {
        self.steps().all(|step| step >= 0.0) && 2 * self.distinct() > self.table.sample.len()
    }

    /// Whether they go one way, as a clock's do that may be coarse, start again, or be listed newest first.
    pub fn goes_one_way(self) -> bool {
        const FEWEST_TICKS: usize = 4;
        let [up, down] =
            [1.0, -1.0].map(|way| self.steps().filter(|step| step * way > 0.0).count());
        let fewest = FEWEST_TICKS.min(self.table.sample.len().saturating_sub(1));
        up.max(down) >= fewest.max(9 * up.min(down))
    }

    pub fn is_blank(self) -> bool {
        self.sampled().next().is_none()
    }

    /// How many different cells [`Column::sampled`] gives.
    pub fn distinct(self) -> usize {
        self.sampled().unique().count()
    }

    /// Whether each of the first rows has a cell of its own.
    pub fn never_repeats(self) -> bool {
        self.distinct() == self.table.sample.len()
    }

    /// Whether most of its first cells are numbers.
    pub fn is_numeric(self) -> bool {
        let numbers = self.sampled().filter(|cell| number::is_number(cell));
        2 * numbers.count() > self.sampled().count()
    }

    /// The length of the lists of numbers in its first cells, if that is what they hold.
    pub fn vector_length(self) -> Option<usize> {
        let length = |cell| {
            let items = json::list(cell)?;
            (items.iter().all(|item| number::is_number(item))).then_some(items.len())
        };
        let first = length(self.sampled().next()?).filter(|&first| first > 0);
        first.filter(|_| self.sampled().all(|cell| length(cell).is_some()))
    }

    /// The `length` numbers of the list in `row`, or none if that is empty.
    pub fn vector(self, row: &Row, length: usize) -> Result<Vec<f64>> {
        let place = || self.place(row);
        let cell = self.attribute(row);
        let Some(items) = json::list(&cell) else {
            fail!("{} is not a list of {}", place(), counted(length, "number"); "write it as [1, 2, 3]");
        };
        require!(
            items.len() == length || items.is_empty(),
            "{} has {} where {length} are needed", place(), counted(items.len(), "number"); "correct it"
        );
        // Inside a list a comma is never a decimal mark.
        let value =
            |item| number::parse_precise(item, Some(Decimal::Point)).map_err(|why| why.of(item));
        items.iter().map(|item| value(item).at(place)).collect()
    }

    /// Where its cell in `row` is, for a message.
    pub fn place(self, row: &Row) -> String {
        let place = format!("{}, column {}", self.table.line(row.line), self.index + 1);
        match self.name() {
            "" => place,
            name => format!("{place} ({})", quoted(name)),
        }
    }

    pub fn cell<'r>(self, row: &'r Row) -> &'r str {
        row.cell(self.index)
    }

    /// A cell as an id or a label: as typed, unless the whole column has `7.0` for `7`.
    pub fn text<'r>(self, row: &'r Row) -> Cow<'r, str> {
        let has_points = self.table.has_points.get(self.index) == Some(&true);
        match has_points.then(|| number::whole_with_point(self.cell(row))) {
            Some(Some(whole)) => whole.to_string().into(),
            _ => self.cell(row).into(),
        }
    }

    /// [`Column::text`], in brackets if the header says that it is a vector.
    pub fn attribute<'r>(self, row: &'r Row) -> Cow<'r, str> {
        match (typed(self.name()).1, self.cell(row)) {
            ("float_seq", cell) if !cell.starts_with('[') => format!("[{cell}]").into(),
            _ => self.text(row),
        }
    }

    /// [`Column::text`], which must not be empty.
    pub fn id<'r>(self, row: &'r Row) -> Result<Cow<'r, str>> {
        let cell = self.cell(row);
        require!(!cell.is_empty(), "{} has no id", self.place(row); "fill it in, or remove the row");
        let may_nest = || match self.table.body {
            Body::Text { .. } => false,
            Body::Entries(_) => true,
            Body::Columns(rows) => rows.source.holds_lists(rows.first + self.index),
        };
        let is_nested = cell.starts_with(['[', '{'])
            && may_nest()
            && serde_json::from_str::<IgnoredAny>(cell).is_ok();
        require!(
            !number::starts_with_error(cell) && !is_nested,
            "{}: {} is not an id", self.place(row), quoted(cell); "give one id, or remove the row"
        );
        Ok(self.text(row))
    }

    /// [`Column::id`], but `7.0` is `7` only where `knows` has no node `7.0`.
    pub fn known_id<'r>(self, row: &'r Row, knows: &dyn Fn(&str) -> bool) -> Result<Cow<'r, str>> {
        let (id, typed) = (self.id(row)?, self.cell(row));
        Ok(if id != typed && knows(typed) {
            typed.into()
        } else {
            id
        })
    }

    pub fn number(self, row: &Row) -> Result<f32> {
        self.number_in(self.cell(row), row, |_| None)
    }

    /// [`Column::number`], with all the digits of an `f64`.
    pub fn precise(self, row: &Row) -> Result<f64> {
        let refusal = |_| self.number(row).map(f64::from);
        self.table.parse_precise(self.cell(row)).or_else(refusal)
    }

    /// The number `text`, which is all or part of its cell in `row`. `remedy` may know better than to correct it.
    pub fn number_in(self, text: &str, row: &Row, remedy: Remedy) -> Result<f32> {
        require!(!text.is_empty(), "{} has no number", self.place(row); "fill it in, or remove the row");
        let refusal = |why: BadNumber| match remedy(why) {
            Some(remedy) => why.of(text).map(|message| message.advise(remedy)),
            None => why.of(text),
        };
        (self.table.parse_number(text).map_err(refusal)).at(|| self.place(row))
    }
}

pub type Remedy = fn(BadNumber) -> Option<&'static str>;

impl PartialEq for Column<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl fmt::Display for Column<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            "" => write!(out, "column {}", self.index + 1),
            name => out.write_str(&quoted(name)),
        }
    }
}
