//! The true classes that a clustering is compared with.

use std::collections::{HashMap, HashSet};

use crate::error::{Result, require};
use crate::message;

use super::labels::{self, Labelled, Layout};
use super::source::{Content, Source};
use super::table::{Expected, Row, Table, names_ids};
use super::{Columns, Notes, TableOptions, counted, points, slips};

/// The class of each of `names`, where `source` gives one: the first, where it gives several.
/// Points, whose `names` are row numbers, may also have `ids` from their file.
pub fn read_truth(
    source: &Source,
    options: TableOptions,
    columns: &Columns,
    names: &[String],
    ids: &[String],
    notes: &mut Notes,
) -> Result<Vec<Option<String>>> {
    let (by_name, by_id) = (places(names), places(ids));
    let knows = |name: &str| by_name.contains_key(name);
    let knows_either = |name: &str| knows(name) || by_id.contains_key(name);
    let expected = Expected::new(options, 1)
        .knowing(&knows_either)
        .naming(columns.of_nodes())
        .companion(true)
        .of_rows(names.len());
    source.read(&expected, notes, |content, notes| {
        let mut places = &by_name;
        let labelled = match content {
            Content::Table(table)
                if let Some(labelled) = keyed_by_ids(&table, columns, &by_id, &by_name)? =>
            {
                places = &by_id;
                labelled
            }
            Content::Arrays(mut arrays) => {
                Labelled::by_position(arrays.labels_or_main(columns.label.as_deref())?)
            }
            Content::Table(table) => {
                match label_of_points(&table, columns, &knows, names.len(), notes)? {
                    Some(column) => {
                        let labels = table
                            .rows()
                            .map(|row| Ok(labels::in_cell(&table, &row?, column)));
                        Labelled::by_position(labels.collect::<Result<_>>()?)
                    }
                    None => labels::from_table(&table, columns, &knows, notes)?,
                }
            }
        };
        let truth = first_classes(labelled, places, names.len(), notes)?;
        notes.extend(slips::of_truth(&truth));
        Ok(truth)
    })
}

/// The first class that `labelled` gives each of `count` points.
fn first_classes(
    labelled: Labelled,
    places: &Places,
    count: usize,
    notes: &mut Notes,
) -> Result<Vec<Option<String>>> {
    let first = |labels: Vec<String>| labels.into_iter().next();
    if labelled.is_positional {
        require!(
            labelled.rows.len() == count,
            "it has {} for {}", counted(labelled.rows.len(), "label"), counted(count, "point");
            "give one for each, or write point,label"
        );
        return Ok(labelled
            .rows
            .into_iter()
            .map(|(_, labels)| first(labels))
            .collect());
    }
    let mut truth = vec![None; count];
    let mut unmatched = 0;
    for (name, labels) in labelled.rows {
        match places.get(name.as_str()) {
            Some(&place) => truth[place] = truth[place].take().or(first(labels)),
            None => unmatched += 1,
        }
    }
    require!(
        truth.iter().any(Option::is_some),
        "none of its rows labels a clustered point";
        "it needs a column of the model's names, the points' ids or row numbers from 0, which <node_column> can choose"
    );
    if unmatched > 0 {
        notes.push(message!(
            "{} matched nothing that was clustered",
            counted(unmatched, "row")
        ));
    }
    Ok(truth)
}

type Places<'a> = HashMap<&'a str, usize>;

fn places(names: &[String]) -> Places<'_> {
    names.iter().map(String::as_str).zip(0..).collect()
}

/// The labels of `table`, if it calls the points by their ids and not by their row numbers.
fn keyed_by_ids(
    table: &Table,
    columns: &Columns,
    by_id: &Places,
    by_row: &Places,
) -> Result<Option<Labelled>> {
    if by_id.is_empty() || table.width() == 1 {
        return Ok(None);
    }
    let label = points::label_column(table, columns)?;
    let sampled_ids = |&column: &usize| {
        let ids = table.sampled(column).filter(|id| by_id.contains_key(id));
        ids.collect::<HashSet<_>>().len()
    };
    let keys = (0..table.width()).filter(|&column| Some(column) != label);
    let Some(key) = keys.rev().max_by_key(sampled_ids) else {
        return Ok(None);
    };
    let label = label.or_else(|| (table.width() == 2).then(|| 1 - key));
    let Some(label) = label.filter(|_| 2 * sampled_ids(&key) > table.sample().len()) else {
        return Ok(None);
    };
    let labelled = labels::by_column(table, key, Layout::Column(label))?;
    let [as_ids, as_rows] = [by_id, by_row].map(|places| {
        (labelled.rows.iter())
            .filter(|(id, _)| places.contains_key(&**id))
            .count()
    });
    // `sneq cluster` prints row numbers under `point`.
    let is_by_id = as_ids > as_rows || (as_ids == as_rows && table.name(key) != "point");
    Ok(is_by_id.then_some(labelled))
}

/// The column of labels, if `table` is points with their labels and no column that names them.
fn label_of_points(
    table: &Table,
    columns: &Columns,
    knows: &dyn Fn(&str) -> bool,
    count: usize,
    notes: &mut Notes,
) -> Result<Option<usize>> {
    if table.width() == 1 {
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
        notes.push(message!(
            "{} counts from 1, so its rows were taken in order",
            table.title(node)
        ));
        return Ok(label);
    }
    if columns.node.is_some() {
        return Ok(None);
    }
    let is_named = names_ids(table.name(node));
    let names_points = match table.width() {
        2 => label != Some(node) && (!known.is_empty() || !knows("0")),
        _ => (is_named && !known.is_empty()) || known.len() == table.sample().len(),
    };
    let label = label.filter(|_| !names_points);
    if label.is_some_and(|label| label != node) && (is_named || !table.is_numeric(node)) {
        notes.push(message!(
            "{} does not name the clustered points, so its rows were taken in order",
            table.title(node)
        ));
    }
    Ok(label)
}
