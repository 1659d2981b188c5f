//! Attributes, from a table with a row for each node or from a matrix whose row i is node `i`.

use std::collections::HashSet;
use std::ops::Range;

use super::row_encoder::RowEncoder;
use crate::data::key::Key;
use crate::data::names::{NameSet, check_name};
use crate::decode::column::{Column, folded};
use crate::decode::json;
use crate::decode::matrix::FileMatrix;
use crate::decode::table::Table;
use crate::error::{At, Result};
use crate::guess::attributes::{self, Candidate};
use crate::guess::expected::Knows;
use crate::guess::nodes;
use crate::limits;
use crate::message::{listed, quoted};
use crate::settings::{Columns, Notation};

const BY_ROW: &str = "a matrix whose row i is node i";

/// The nodes of one file, and what it says of them.
#[derive(Default)]
pub struct Described {
    pub nodes: NameSet,
    pub keys: Vec<Key>,
    /// Place in `nodes`, place in `keys`, and value.
    pub entries: Vec<(u32, u32, f32)>,
    /// Place in `nodes`, and name.
    pub display_names: Vec<(u32, String)>,
    /// Where the attributes came from, for the summary.
    pub origin: String,
    pub notation: Notation,
}

/// `trained` has the keys of a training run, to read the matrix as that run read its own.
pub fn from_matrix(matrix: &FileMatrix, trained: Option<&[Key]>) -> Result<Described> {
    let (height, width) = matrix.shape();
    limits::check_rows(height, matrix.stored())?;
    limits::check_columns(width)?;
    require!(
        trained.is_some() || width <= limits::FREE_ATTRIBUTES || !limits::is_mostly_empty(width, matrix.stored()),
        TooLarge, "it claims {width} columns for only {} entries", matrix.stored(); "check its indices, or leave out the empty columns"
    );
    let keys = trained.map_or_else(|| (0..width).map(Key::of_matrix).collect(), Vec::from);
    // svmlight does not state its width, so a sparse matrix may end early.
    require!(
        width == keys.len() || (width < keys.len() && matches!(matrix, FileMatrix::Sparse(_))),
        "it has {width} columns where training had {}", keys.len(); "give the same attributes"
    );
    let mut entries = Vec::new();
    matrix.for_each(|row, column, value| entries.push((row as u32, column as u32, value)))?;
    let mut nodes = NameSet::default();
    if limits::is_mostly_empty(height, matrix.stored()) {
        for (row, ..) in &mut entries {
            *row = nodes.add(&row.to_string())?;
        }
    } else {
        nodes.0.extend((0..height).map(|row| row.to_string()));
    }
    Ok(Described {
        nodes,
        keys,
        entries,
        origin: BY_ROW.to_owned(),
        ..Described::default()
    })
}

/// `trained` is as for [`from_matrix`]. `labels` is the column of those, when they are in this file too.
pub fn from_table<'t>(
    table: &'t Table,
    columns: &Columns,
    knows: Knows,
    trained: Option<&[Key]>,
    labels: Option<Column<'t>>,
) -> Result<Described> {
    table.require_rows()?;
    let node = (columns.node.is_some() || !nodes::is_bare_matrix(table)).then(|| match trained {
        Some(keys) => nodes::of_new_nodes(table, columns, keys),
        None => nodes::find(table, columns, knows),
    });
    let shown = table.chosen(&columns.display_name, setting!("name_column"))?;
    let candidates = candidates(table, columns, [node, shown, labels])?;
    let keys = match trained {
        Some(keys) => as_vector(keys, &candidates).unwrap_or_else(|| keys.to_vec()),
        None => attributes::keys(table, &candidates)?,
    };
    if keys.is_empty() && shown.is_none() && trained.is_none() && labels.is_none() {
        require!(
            candidates.is_empty(),
            "it has no column to learn from: in {}, every row differs or none has a value", listed(candidates.iter().map(|own| own.column));
            "<category_columns> trains on such a column, and <name_column> shows it in results"
        );
        fail!("it has no column to learn from"; "check its delimiter, or name the columns with <feature_columns>");
    }
    let mut encoder = RowEncoder::new(table, &keys, &candidates)?;
    encoder.is_training = trained.is_none();
    let used: HashSet<usize> = encoder.columns().map(|column| column.index).collect();
    let unused = (candidates.iter()).filter(|own| !used.contains(&own.column.index));
    let unused = listed(unused.map(|own| own.column));
    if trained.is_some() && !unused.is_empty() {
        table.note(message!(
            "left out {unused}, which training did not use"; "<name_column> shows such a column in results"
        ));
    }

    let mut described = read_rows(table, node, shown, &mut encoder)?;
    let used = listed(encoder.columns());
    described.origin = node.map_or(BY_ROW.to_owned(), |node| format!("{used}, by {node}"));
    encoder.finish(table);
    Ok(Described { keys, ..described })
}

fn read_rows(
    table: &Table,
    node: Option<Column>,
    shown: Option<Column>,
    encoder: &mut RowEncoder,
) -> Result<Described> {
    let mut described = Described::default();
    let entries = &mut described.entries;
    let mut first_rows: Vec<(usize, Range<usize>)> = Vec::new();
    for (position, row) in table.rows().enumerate() {
        let row = row?;
        let line = || table.line(row.line);
        let id = node.map_or_else(|| Ok(position.to_string().into()), |node| node.id(&row))?;
        let index = described.nodes.add(&id).at(line)?;
        let encoded = encoder.encode(&row)?;
        let numbers = (encoded.numbers.iter()).map(|&(column, value)| (index, column, value));
        // A node may take several rows, to list its tags, and its numbers must then agree.
        if let Some((first, span)) = first_rows.get(index as usize).cloned() {
            require!(
                numbers.eq(entries[span].iter().copied()),
                "{} and {} give different numbers for {}", table.line(first), line(), quoted(&id);
                "keep one row, or pass <category_columns> if they are tags"
            );
        } else {
            first_rows.push((row.line, entries.len()..entries.len() + numbers.len()));
            entries.extend(numbers);
        }
        entries.extend(encoded.tags.iter().map(|&column| (index, column, 1.0)));
        let name = shown.map_or("", |column| column.cell(&row));
        if !name.is_empty() {
            check_name(name).at(line)?;
            described.display_names.push((index, name.to_owned()));
        }
    }
    Ok(described)
}

/// The keys for a table that gives each row of a trained matrix as one list.
fn as_vector(trained: &[Key], candidates: &[Candidate]) -> Option<Vec<Key>> {
    let [Candidate { column, name, .. }] = candidates else {
        return None;
    };
    json::list(column.sampled().next()?)?;
    let element = |(place, key): (usize, &Key)| {
        (*key == Key::of_matrix(place)).then(|| Key::Element(name.clone(), place))
    };
    trained.iter().enumerate().map(element).collect()
}

/// The columns that may hold attributes, in the table's order.
fn candidates<'t>(
    table: &'t Table,
    columns: &Columns,
    taken: [Option<Column<'t>>; 3],
) -> Result<Vec<Candidate<'t>>> {
    let only = table.all_chosen(&columns.only, setting!("feature_columns"))?;
    let ignored = table.all_chosen(&columns.ignored, setting!("ignore_columns"))?;
    let categories = table.all_chosen(&columns.categories, setting!("category_columns"))?;
    let (mut names, mut candidates) = (HashSet::new(), Vec::new());
    for column in table.columns() {
        let is_category = categories.contains(&column);
        let is_wanted = is_category || only.contains(&column);
        let is_spare = only.is_empty() && !taken.contains(&Some(column)) && !column.is_row_index();
        if (is_wanted || is_spare) && !ignored.contains(&column) {
            let mut name = column.name_or_number();
            while !names.insert(folded(&name)) {
                name = format!("{name} ({})", column.index + 1);
            }
            candidates.push(Candidate {
                column,
                name,
                is_wanted,
                is_category,
            });
        }
    }
    Ok(candidates)
}
