//! Labels, as `node,label` rows, as communities one a line, or one a row in the nodes' order.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::error::{Result, fail, setting};

use super::number::is_blank;
use super::table::{Role, Row, Table, names_ids};
use super::{Columns, Notes, json};

/// The labels of one file.
pub(super) struct Labelled {
    /// Each node with some of its labels. A node may come more than once.
    pub rows: Vec<(String, Vec<String>)>,
    /// The rows name no nodes, so row i was taken for node `i`.
    pub is_positional: bool,
    /// Where the labels came from, for the summary.
    pub origin: String,
}

impl Labelled {
    pub fn by_position(labels: Vec<Vec<String>>) -> Self {
        Labelled {
            rows: labels
                .into_iter()
                .enumerate()
                .map(|(row, labels)| (row.to_string(), labels))
                .collect(),
            is_positional: true,
            origin: "a list whose row i is node i".to_owned(),
        }
    }
}

/// The labels in a cell: one, several between `|` or in a list, or none.
pub(super) fn in_cell(table: &Table, row: &Row, column: usize) -> Vec<String> {
    let cell = table.text(row, column);
    let items = json::list(&cell).unwrap_or_else(|| cell.split('|').map(Cow::from).collect());
    let labels = items.iter().map(|item| item.trim());
    labels
        .filter(|label| !is_blank(label) && !label.eq_ignore_ascii_case("nan"))
        .map(str::to_owned)
        .collect()
}

/// The one column of `table` whose name says that it holds labels, if there is just one.
pub(super) fn named_column(table: &Table, node: Option<usize>) -> Option<usize> {
    let find = |test: &dyn Fn(&str) -> bool| {
        let mut found =
            (0..table.width()).filter(|&column| Some(column) != node && test(table.name(column)));
        found.next().filter(|_| found.next().is_none())
    };
    find(&|name| name.eq_ignore_ascii_case("label"))
        .or_else(|| find(&|name| Role::Label.is_named_by(name)))
}

/// Which cells of a row are its node's labels.
pub(super) enum Layout {
    Column(usize),
    /// All after the node.
    Rest,
    /// These columns are classes, and hold 1 for their members.
    Marks(Vec<usize>),
}

pub(super) fn layout(table: &Table, columns: &Columns, node: usize) -> Result<Layout> {
    if let Some(name) = &columns.label {
        return table
            .column(name, setting!("label_column"))
            .map(Layout::Column);
    }
    let mut others: Vec<usize> = (0..table.width())
        .filter(|&column| column != node && !table.is_index(column))
        .collect();
    if others.len() > 1 && table.has_header() {
        others.retain(|&column| {
            !names_ids(table.name(column)) && table.sampled(column).next().is_some()
        });
    }
    let is_marks = |&column: &usize| {
        table
            .sampled(column)
            .all(|cell| matches!(table.parse_number(cell), Ok(0.0 | 1.0)))
    };
    let is_ragged = table
        .sample()
        .iter()
        .any(|row| row.extent() != table.width());
    Ok(match (others.as_slice(), named_column(table, Some(node))) {
        (&[column], _) | (_, Some(column)) => Layout::Column(column),
        ([_, ..], _) if !is_ragged && others.iter().all(is_marks) => Layout::Marks(others),
        _ if is_ragged && !table.has_header() => Layout::Rest,
        _ => fail!(
            Ambiguous, "the label could be any of {}", table.titles(others); "pass <label_column>"
        ),
    })
}

pub(super) fn from_table(
    table: &Table,
    columns: &Columns,
    knows: &dyn Fn(&str) -> bool,
    notes: &mut Notes,
) -> Result<Labelled> {
    table.require_rows()?;
    if table.width() == 1 {
        let labels = table.rows().map(|row| {
            let row = row?;
            table.check_width(&row)?;
            Ok(in_cell(table, &row, 0))
        });
        return Ok(Labelled::by_position(labels.collect::<Result<_>>()?));
    }
    if columns.label.is_none() && columns.node.is_none() && lists_communities(table, knows) {
        return communities(table);
    }
    let node = columns.node(table, knows, notes);
    by_column(table, node, layout(table, columns, node)?)
}

/// The labels of each row, for the node that its cell in column `node` names.
pub(super) fn by_column(table: &Table, node: usize, layout: Layout) -> Result<Labelled> {
    let mut rows = Vec::new();
    for row in table.rows() {
        let row = row?;
        let labels = match &layout {
            Layout::Column(column) => {
                table.check_width(&row)?;
                in_cell(table, &row, *column)
            }
            Layout::Rest => (node + 1..row.cells.len())
                .flat_map(|column| in_cell(table, &row, column))
                .collect(),
            Layout::Marks(classes) => {
                let mut labels = Vec::new();
                for &class in classes {
                    if table.number(&row, class)? != 0.0 {
                        labels.push(table.name_or_number(class));
                    }
                }
                labels
            }
        };
        rows.push((table.id(&row, node)?.into_owned(), labels));
    }
    let from = match layout {
        Layout::Column(column) => table.title(column),
        Layout::Rest => "every later column".to_owned(),
        Layout::Marks(classes) => table.titles(classes),
    };
    Ok(Labelled {
        rows,
        is_positional: false,
        origin: format!("{from}, by {}", table.title(node)),
    })
}

/// Whether each row lists nodes. Numbered labels may match nodes too, but they are few and recur.
fn lists_communities(table: &Table, knows: &dyn Fn(&str) -> bool) -> bool {
    let later = || {
        table
            .sample()
            .iter()
            .flat_map(|row| row.texts().skip(1))
            .filter(|cell| !cell.is_empty())
    };
    !table.has_header()
        && table.width() > 2
        && later().collect::<HashSet<_>>().len() > table.sample().len()
        && 2 * later().filter(|cell| knows(cell)).count() > later().count()
}

/// Reads a table with the members of one community on each row. Communities are numbered from 0.
pub(super) fn communities(table: &Table) -> Result<Labelled> {
    table.require_rows()?;
    let mut rows = Vec::new();
    for (community, row) in table.rows().enumerate() {
        let row = row?;
        let members = row.texts().filter(|cell| !cell.is_empty());
        rows.extend(members.map(|member| (member.to_owned(), vec![community.to_string()])));
    }
    Ok(Labelled {
        rows,
        is_positional: false,
        origin: "one community a line".to_owned(),
    })
}
