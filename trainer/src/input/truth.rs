//! The true classes that a clustering is compared with.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};

use super::labels::{self, Labelled};
use super::source::{Content, Source};
use super::table::{Expected, Row, Table, names_ids};
use super::{Columns, Notes, TableOptions, counted, points};

/// The class of each of `names`, where `source` gives one: the first, where it gives several.
pub(crate) fn read_truth(
    source: &Source,
    options: TableOptions,
    columns: &Columns,
    names: &[String],
    notes: &mut Notes,
) -> Result<Vec<Option<String>>> {
    let places: HashMap<&str, usize> = names
        .iter()
        .enumerate()
        .map(|(place, name)| (&**name, place))
        .collect();
    let knows = |name: &str| places.contains_key(name);
    let expected = Expected::new(options, 1)
        .knowing(&knows)
        .naming(columns.of_nodes())
        .companion(true)
        .of_rows(names.len());
    source.read(&expected, notes, |content, notes| {
        let labelled = match content {
            Content::Arrays(mut arrays) => Labelled::by_position(arrays.labels_or_main(columns.label.as_deref())?),
            Content::Table(table) => match label_of_points(&table, columns, &knows, names.len(), notes)? {
                Some(column) => {
                    let labels = table.rows().map(|row| Ok(labels::in_cell(&table, &row?, column)));
                    Labelled::by_position(labels.collect::<Result<_>>()?)
                }
                None => labels::from_table(&table, columns, &knows, notes)?,
            },
        };
        let first = |labels: Vec<String>| labels.into_iter().next();
        if labelled.is_positional {
            ensure!(
                labelled.rows.len() == names.len(),
                "it has {} for {}; give one for each, or write point,label",
                counted(labelled.rows.len(), "label"),
                counted(names.len(), "point")
            );
            return Ok(labelled.rows.into_iter().map(|(_, labels)| first(labels)).collect());
        }
        let mut truth = vec![None; names.len()];
        let mut unmatched = 0;
        for (name, labels) in labelled.rows {
            match places.get(name.as_str()) {
                Some(&place) => truth[place] = truth[place].take().or(first(labels)),
                None => unmatched += 1,
            }
        }
        ensure!(
            truth.iter().any(Option::is_some),
            "none of its rows labels a clustered point; use the model's names or row numbers from 0, or pass --node-column"
        );
        if unmatched > 0 {
            notes.push(format!("{} matched nothing that was clustered", counted(unmatched, "row")));
        }
        Ok(truth)
    })
}

/// The column of labels, if `table` is points with their labels and no column that names them.
fn label_of_points(
    table: &Table,
    columns: &Columns,
    knows: &dyn Fn(&str) -> bool,
    count: usize,
    notes: &mut Notes,
) -> Result<Option<usize>> {
    if table.width() == 1 || columns.node.is_some() {
        return Ok(None);
    }
    let node = columns.node(table, knows, &mut Notes::new());
    let known: HashSet<_> = table
        .sample()
        .iter()
        .map(|row| table.text(row, node))
        .filter(|id| knows(id))
        .collect();
    let label = points::label_column(table, columns)?;
    let label = label.or((table.width() == 2).then_some(1 - node.min(1)));

    // Ids from 1 would match all but one row number, and shift every label.
    let numbered = |(row, number): (Result<Row>, usize)| {
        row.is_ok_and(|row| row.cell(node).parse() == Ok(number))
    };
    if label.is_some()
        && knows("0")
        && table.rows().count() == count
        && table.rows().zip(1..).all(numbered)
    {
        notes.push(format!(
            "{} counts from 1, so its rows were taken in order",
            table.title(node)
        ));
        return Ok(label);
    }
    let is_named = names_ids(table.name(node));
    let names_points = match table.width() {
        2 => label != Some(node) && (!known.is_empty() || !knows("0")),
        _ => (is_named && !known.is_empty()) || known.len() == table.sample().len(),
    };
    Ok(label.filter(|_| !names_points))
}
