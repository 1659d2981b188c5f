//! Attributes, from a table with a row for each node or from a matrix whose row i is node `i`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::error::{At, Result, require, setting};
use crate::message;

use self::encode::{Encoder, Field};
pub(super) use self::key::Key;
use self::survey::Chosen;
use super::arrays::Matrix;
use super::draft::{Names, check_name};
use super::number::is_number;
use super::table::{Table, folded};
use super::{Columns, Notes, json, limits, listed, quoted};

mod encode;
mod key;
mod survey;

/// The nodes of one file, and what it says of them.
#[derive(Default)]
pub(super) struct Described {
    pub nodes: Vec<String>,
    pub keys: Vec<Key>,
    /// Place in `nodes`, place in `keys`, and value.
    pub entries: Vec<(u32, u32, f32)>,
    /// Place in `nodes`, and name.
    pub display_names: Vec<(u32, String)>,
    /// Where the attributes came from, for the summary.
    pub origin: String,
}

/// How to read a table of attributes.
pub(super) struct Request<'a> {
    pub columns: &'a Columns,
    pub knows: &'a dyn Fn(&str) -> bool,
    /// The keys of a training run, to read the table as that run read its own.
    pub trained: Option<&'a [Key]>,
    /// The column that the labels come from, when they are in this file too.
    pub labels: Option<usize>,
}

pub(super) fn from_matrix(matrix: &Matrix, trained: Option<&[Key]>) -> Result<Described> {
    let (height, width) = matrix.shape();
    limits::check_rows(height, matrix.stored())?;
    limits::check_columns(width)?;
    if let Some(keys) = trained {
        // svmlight does not state its width, so a sparse matrix may end early.
        let fits =
            width == keys.len() || (width < keys.len() && matches!(matrix, Matrix::Sparse(_)));
        require!(
            fits,
            "it has {width} columns where training had {}", keys.len(); "give the same attributes"
        );
    }
    let mut entries = Vec::new();
    matrix.for_each(|row, column, value| entries.push((row as u32, column as u32, value)))?;
    Ok(Described {
        nodes: (0..height).map(|row| row.to_string()).collect(),
        keys: trained.map_or_else(|| (0..width).map(Key::of_matrix).collect(), <[Key]>::to_vec),
        entries,
        display_names: Vec::new(),
        origin: "a matrix whose row i is node i".to_owned(),
    })
}

pub(super) fn from_table(table: &Table, request: &Request, notes: &mut Notes) -> Result<Described> {
    table.require_rows()?;
    let columns = request.columns;
    let node = (columns.node.is_some() || !is_bare_matrix(table)).then(|| match request.trained {
        Some(keys) => columns.new_node(table, &Vec::from_iter(keys.iter().map(Key::column)), notes),
        None => columns.node(table, request.knows, notes),
    });
    let display_name = columns
        .display_name
        .as_ref()
        .map(|name| table.column(name, setting!("name_column")))
        .transpose()?;
    let chosen = choose(table, columns, &[node, display_name, request.labels])?;
    let keys = match request.trained {
        Some(keys) => as_vector(keys, table, &chosen).unwrap_or_else(|| keys.to_vec()),
        None => survey::keys(table, &chosen, notes)?,
    };
    require!(
        !keys.is_empty()
            || display_name.is_some()
            || request.trained.is_some()
            || request.labels.is_some(),
        "it has no column to learn from"; "check its delimiter, or name the columns with <feature_columns>"
    );
    let mut fields = encode::fields(&keys);
    place(&mut fields, &chosen, notes)?;
    if request.trained.is_some() {
        let used: HashSet<usize> = fields.iter().filter_map(|field| field.column).collect();
        let unused = chosen
            .iter()
            .map(|chosen| chosen.column)
            .filter(|column| !used.contains(column));
        let unused = table.titles(unused);
        notes.extend((!unused.is_empty()).then(|| message!(
            "left out {unused}, which training did not use"; "<name_column> shows such a column in results"
        )));
    }
    let used = table.titles(fields.iter().filter_map(|field| field.column));
    let origin = match node {
        Some(node) => format!("{used}, by {}", table.title(node)),
        None => "a matrix whose row i is node i".to_owned(),
    };

    let mut encoder = Encoder::new(table, fields, request.trained.is_none());
    let mut nodes = Names::default();
    let mut first_rows: Vec<(usize, Range<usize>)> = Vec::new();
    let (mut entries, mut display_names) = (Vec::<(u32, u32, f32)>::new(), Vec::new());
    for (position, row) in table.rows().enumerate() {
        let row = row?;
        table.check_width(&row)?;
        let id = node.map_or_else(
            || Ok(position.to_string().into()),
            |node| table.id(&row, node),
        )?;
        let index = nodes.add(&id).at(|| table.line(row.line))?;
        let encoded = encoder.encode(&row)?;
        let numbers = encoded
            .numbers
            .iter()
            .map(|&(column, value)| (index, column, value));
        // A node may take several rows, to list its tags, and its numbers must then agree.
        if let Some((line, span)) = first_rows.get(index as usize).cloned() {
            require!(
                numbers.eq(entries[span].iter().copied()),
                "{} and {} give different numbers for {}", table.line(line), table.line(row.line), quoted(&id);
                "keep one row, or pass <category_columns> if they are tags"
            );
        } else {
            first_rows.push((row.line, entries.len()..entries.len() + numbers.len()));
            entries.extend(numbers);
        }
        entries.extend(encoded.tags.iter().map(|&column| (index, column, 1.0)));
        if let Some(name) = display_name
            .map(|column| row.cell(column))
            .filter(|name| !name.is_empty())
        {
            check_name(name).at(|| table.line(row.line))?;
            display_names.push((index, name.to_owned()));
        }
    }
    encoder.finish(notes);
    Ok(Described {
        nodes: nodes.into_list(),
        keys,
        entries,
        display_names,
        origin,
    })
}

/// The keys for a table that gives each row of a trained matrix as one list.
fn as_vector(trained: &[Key], table: &Table, chosen: &[Chosen]) -> Option<Vec<Key>> {
    let [Chosen { column, name, .. }] = chosen else {
        return None;
    };
    json::list(table.sampled(*column).next()?)?;
    let element = |(place, key): (usize, &Key)| {
        (*key == Key::of_matrix(place)).then(|| Key::Element(name.clone(), place))
    };
    trained.iter().enumerate().map(element).collect()
}

/// Whether the table is all numbers, with a first column that cannot be its nodes.
fn is_bare_matrix(table: &Table) -> bool {
    const FEWEST_COLUMNS: usize = 4;
    let is_unnamed = !table.has_header() || table.name(0) == "0";
    let has_fractions = table.sampled(0).any(|cell| {
        table
            .parse_number(cell)
            .is_ok_and(|value| value.fract() != 0.0)
    });
    let mostly_repeats = 2 * table.distinct(0) <= table.sample().len();
    ((has_fractions && !super::table::names_ids(table.name(0)))
        || (is_unnamed && mostly_repeats && table.width() >= FEWEST_COLUMNS))
        && table.sample().iter().all(|row| row.texts().all(is_number))
}

/// The columns that may hold attributes, in the table's order.
fn choose(table: &Table, columns: &Columns, taken: &[Option<usize>]) -> Result<Vec<Chosen>> {
    let only = table.columns(&columns.only, setting!("feature_columns"))?;
    let ignored = table.columns(&columns.ignored, setting!("ignore_columns"))?;
    let categories = table.columns(&columns.categories, setting!("category_columns"))?;
    let mut names = HashSet::new();
    let mut chosen = Vec::new();
    for column in 0..table.width() {
        let is_category = categories.contains(&column);
        let is_wanted = is_category || only.contains(&column);
        let is_spare = only.is_empty() && !taken.contains(&Some(column)) && !table.is_index(column);
        if (is_wanted || is_spare) && !ignored.contains(&column) {
            let mut name = table.name_or_number(column);
            while !names.insert(folded(&name)) {
                name = format!("{name} ({})", column + 1);
            }
            chosen.push(Chosen {
                column,
                name,
                is_wanted,
                is_category,
            });
        }
    }
    Ok(chosen)
}

/// Finds each field's column: by name, or in order where no name matches and the counts agree.
fn place(fields: &mut [Field], chosen: &[Chosen], notes: &mut Notes) -> Result<()> {
    let by_name: HashMap<String, usize> = chosen
        .iter()
        .map(|chosen| (folded(&chosen.name), chosen.column))
        .collect();
    for field in fields.iter_mut() {
        field.column = by_name.get(&folded(field.name)).copied();
    }
    let missing = listed(
        fields
            .iter()
            .filter(|field| field.column.is_none())
            .map(|field| quoted(field.name)),
    );
    if missing.is_empty() {
        return Ok(());
    }
    if fields.iter().any(|field| field.column.is_some()) {
        notes.push(message!("it lacks {missing}, which training had"));
        return Ok(());
    }
    require!(
        fields.len() == chosen.len(),
        "it has none of the columns that training had ({missing})"; "give it the same header"
    );
    notes.push(message!(
        "took its columns in order for training's {missing}"
    ));
    for (field, chosen) in fields.iter_mut().zip(chosen) {
        field.column = Some(chosen.column);
    }
    Ok(())
}
