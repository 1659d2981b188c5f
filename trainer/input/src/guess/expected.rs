//! What a reader knows of a table before it is opened.

use std::collections::HashSet;

use crate::decode::column::folded;
use crate::settings::{Columns, Notation, TableOptions};

/// Whether a node of this name is known.
pub type Knows<'a> = &'a dyn Fn(&str) -> bool;

pub struct Expected<'a> {
    pub options: TableOptions,
    /// The number of leading columns that hold ids: 2 for pairs, 1 for nodes, 0 for points.
    pub ids: usize,
    pub knows: Knows<'a>,
    /// Names that the header should have, [`folded`].
    pub names: HashSet<String>,
    /// The table goes with a run's main one, so the setting `header` may not be meant for it.
    pub is_companion: bool,
    /// That of an earlier file, whose columns this one must match.
    pub like: Option<Notation>,
    /// A row is usually one id, which may hold spaces.
    pub is_list: bool,
    /// A row is a list of items, of any length.
    pub is_ragged: bool,
    /// Its rows are not kept, so there may be more than memory holds.
    pub is_streamed: bool,
    /// The number of rows of data, if the table is one column with no ids.
    pub rows: Option<usize>,
}

impl<'a> Expected<'a> {
    /// A table whose rows start with `ids` ids, and whose header has the `columns` that are meant for such a table.
    pub fn new(ids: usize, options: TableOptions, columns: &Columns, knows: Knows<'a>) -> Self {
        let of_pairs = [
            &columns.source,
            &columns.target,
            &columns.weight,
            &columns.time,
        ];
        let of_nodes = [&columns.node, &columns.label, &columns.display_name];
        let lists = [&columns.only, &columns.ignored, &columns.categories];
        let single = if ids == 2 { &of_pairs[..] } else { &of_nodes };
        let several = lists.into_iter().flatten().filter(|_| ids != 2);
        let names = single.iter().copied().flatten().chain(several);
        Expected {
            options,
            ids,
            knows,
            names: names.map(|name| folded(name)).collect(),
            is_companion: false,
            like: None,
            is_list: false,
            is_ragged: false,
            is_streamed: false,
            rows: None,
        }
    }

    /// A table of the labels of `count` nodes or points.
    pub fn labels(
        count: usize,
        options: TableOptions,
        columns: &Columns,
        knows: Knows<'a>,
    ) -> Self {
        Expected {
            is_companion: true,
            rows: Some(count),
            ..Self::new(1, options, columns, knows)
        }
    }
}
