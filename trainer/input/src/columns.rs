//! Which columns of a table to read.

use std::collections::HashSet;

use crate::error::{Result, fail, setting};
use crate::message;

use super::table::{Role, Table, folded, names_ids};
use super::{Notes, quoted};

/// Columns chosen by name, or by number from 1. What is left unset is found from each file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Columns {
    /// An edge's first node, or its user.
    pub source: Option<String>,
    /// An edge's second node, or its item.
    pub target: Option<String>,
    /// An edge's weight.
    pub weight: Option<String>,
    /// The node, in tables of attributes and labels.
    pub node: Option<String>,
    /// The label.
    pub label: Option<String>,
    /// The name to show for a node, in the table of attributes.
    pub display_name: Option<String>,
    /// The only attributes to read.
    pub only: Vec<String>,
    /// Attributes to leave out.
    pub ignored: Vec<String>,
    /// Attributes that are categories or tags, though they look like numbers or prose.
    pub categories: Vec<String>,
}

impl Columns {
    /// The names to expect in the header of a table of pairs.
    pub(super) fn of_pairs(&self) -> impl Iterator<Item = &String> {
        [&self.source, &self.target, &self.weight]
            .into_iter()
            .flatten()
    }

    /// The names to expect in the header of a table of nodes or points.
    pub(super) fn of_nodes(&self) -> impl Iterator<Item = &String> {
        let single = [&self.node, &self.label, &self.display_name]
            .into_iter()
            .flatten();
        single
            .chain(&self.only)
            .chain(&self.ignored)
            .chain(&self.categories)
    }

    /// The columns of each pair's two ends.
    pub(super) fn ends(&self, table: &Table, notes: &mut Notes) -> Result<[usize; 2]> {
        let given = |name: &Option<String>, flag| {
            name.as_ref()
                .map(|name| table.column(name, flag))
                .transpose()
        };
        let given = [
            given(&self.source, setting!("source_column"))?,
            given(&self.target, setting!("target_column"))?,
        ];
        if given[0].is_some() && given[0] == given[1] {
            fail!("both ends are the same column"; "give <source_column> and <target_column> one each");
        }
        let is_free = |column: &usize| !given.contains(&Some(*column));
        let is_other = |column: usize| {
            let name = table.name(column);
            let is_measure = !names_ids(name)
                && (Role::Weight.is_suggested_by(name) || Role::Time.is_suggested_by(name));
            is_measure
                || table.is_index(column)
                || table.sample().iter().all(|row| row.cell(column).is_empty())
        };
        let mut free: Vec<usize> = (0..table.width()).filter(is_free).collect();
        free.sort_by_key(|&column| is_other(column));

        let named = |role: Role| {
            free.iter()
                .copied()
                .find(|&column| role.is_named_by(table.name(column)))
        };
        let [source, target] = [(Role::Source, Role::User), (Role::Target, Role::Item)]
            .map(|(end, side)| named(end).or(named(side)));
        let mut ends = match (given, source, target) {
            ([None, None], Some(source), Some(target)) if source != target => {
                [Some(source), Some(target)]
            }
            ([None, Some(_)], source, _) => [source, given[1]],
            ([Some(_), None], _, target) => [given[0], target],
            _ => given,
        };
        if given == [None, None]
            && ends == [Some(1), Some(0)]
            && Role::User.is_named_by(table.name(1))
        {
            // The user comes first in every file, whatever its header says.
            ends.reverse();
            notes.push(message!(
                "the first column, {}, is taken for the user, and not {}", table.title(0), table.title(1);
                "<source_column> chooses otherwise"
            ));
        }
        let mut unnamed = free
            .into_iter()
            .filter(|&column| !ends.contains(&Some(column)));
        match ends.map(|end| end.or_else(|| unnamed.next())) {
            [Some(source), Some(target)] => Ok([source, target]),
            _ => fail!(
                "it has one column, starting with {}, and a pair needs two",
                quoted(table.sample().first().map_or("", |row| row.cell(0))); "check the file, or pass <delimiter>"
            ),
        }
    }

    /// The column of each row's node: the first, unless another plainly holds the ids that `knows` knows.
    pub(super) fn node(
        &self,
        table: &Table,
        knows: &dyn Fn(&str) -> bool,
        notes: &mut Notes,
    ) -> usize {
        if let Some(name) = &self.node {
            if let Some(column) = table.find(name) {
                return column;
            }
            // One option serves the attributes and the labels, which may not call it the same.
            if table.name(0) != super::json::KEY_COLUMN {
                notes.push(message!(
                    "it has no column {}", quoted(name); "<node_column> was not used for it"
                ));
            }
        }
        let matches = |column: usize| {
            table
                .sample()
                .iter()
                .filter(|row| knows(&table.text(row, column)))
                .count()
        };
        let first = matches(0);
        let is_better = |column: usize| {
            if names_nodes(table.name(column)) {
                matches(column) > 2 * first || (table.is_index(0) && matches(column) >= first)
            } else {
                // Small numbers of any meaning would match ids by chance.
                !table.is_numeric(column)
                    && first == 0
                    && 2 * matches(column) > table.sample().len()
            }
        };
        (1..table.width())
            .rev()
            .filter(|&column| is_better(column))
            .max_by_key(|&column| matches(column))
            .unwrap_or(0)
    }

    /// The column of each row's node where the nodes are new, so that only the header can tell.
    pub(super) fn new_node(&self, table: &Table, attributes: &[&str], notes: &mut Notes) -> usize {
        if self.node.is_some() || !table.has_header() {
            return self.node(table, &|_| false, notes);
        }
        let attributes: HashSet<String> = attributes.iter().map(|name| folded(name)).collect();
        let shown = self.display_name.as_ref().and_then(|name| table.find(name));
        let free = (0..table.width()).filter(|&at| !attributes.contains(&folded(table.name(at))));
        let is_likely = |&column: &usize| {
            let name = table.name(column);
            let is_text = Role::Text.is_suggested_by(name) || shown == Some(column);
            !table.is_index(column) && (names_nodes(name) || (column == 0 && !is_text))
        };
        let likely = free.clone().find(is_likely);
        likely.or(free.min()).unwrap_or(0)
    }
}

fn names_nodes(name: &str) -> bool {
    names_ids(name) || Role::Item.is_named_by(name) || Role::User.is_named_by(name)
}
