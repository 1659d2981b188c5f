//! What is known of a table before it is opened.

use std::collections::HashSet;

use super::folded;
use crate::Decimal;

/// How tables are written. What is left `None` is found from each file.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TableOptions {
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// What separates cells. A space stands for any run of spaces and tabs.
    pub delimiter: Option<char>,
    /// The notation of numbers.
    pub decimal: Option<Decimal>,
}

/// What a reader knows of a table before it is opened.
pub(crate) struct Expected<'a> {
    pub options: TableOptions,
    /// The number of leading columns that hold ids: 2 for pairs, 1 for nodes, 0 for points.
    pub ids: usize,
    pub knows: &'a dyn Fn(&str) -> bool,
    /// Names that the header should have, [`folded`].
    pub names: HashSet<String>,
    /// The table goes with a run's main one, so `--header` or `--no-header` may not be meant for it.
    pub is_companion: bool,
    /// A row is usually one id, which may hold spaces.
    pub is_list: bool,
    /// The number of rows of data, if the table is one column with no ids.
    pub rows: Option<usize>,
}

impl<'a> Expected<'a> {
    pub fn new(options: TableOptions, ids: usize) -> Self {
        Expected {
            options,
            ids,
            knows: &|_| false,
            names: HashSet::new(),
            is_companion: false,
            is_list: false,
            rows: None,
        }
    }

    pub fn knowing(self, knows: &'a dyn Fn(&str) -> bool) -> Self {
        Expected { knows, ..self }
    }

    pub fn naming(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.names
            .extend(names.into_iter().map(|name| folded(name.as_ref())));
        self
    }

    pub fn of_rows(self, rows: usize) -> Self {
        Expected {
            rows: Some(rows),
            ..self
        }
    }

    pub fn companion(self, is_companion: bool) -> Self {
        Expected {
            is_companion,
            ..self
        }
    }
}
