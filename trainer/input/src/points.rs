//! Points to cluster, as dense floats.

use crate::SparseRows;
use crate::message;
use std::collections::HashSet;

use crate::error::{Result, fail, fault, require, setting};

use super::arrays::{ATTRIBUTES, Arrays, Matrix};
use super::source::{Content, Source};
use super::table::{Expected, Role, Table, folded, names_ids};
use super::{Columns, Notes, TableOptions, counted, labels, limits, listed, quoted};

/// Any sparse file may fill this many values; a larger one, [`VALUES_AN_ENTRY`] for each that it stores.
const FREE_VALUES: usize = 1 << 24;
const VALUES_AN_ENTRY: usize = 1000;

/// Points in the file's order.
#[derive(Clone, Debug)]
pub struct Points {
    /// At least 1.
    pub dims: usize,
    /// One point after another, all finite.
    pub values: Vec<f32>,
    /// What the file calls each point, if that was asked for and a column does; else empty.
    pub ids: Vec<String>,
    /// The header's name for each dimension, if it has one for all.
    names: Option<Vec<String>>,
}

impl Points {
    /// At least 1.
    pub fn count(&self) -> usize {
        self.values.len() / self.dims
    }
}

/// Reads the points in `source`. With `like`, they must have the dimensions of those points.
/// `with_ids` costs a table a second pass.
pub fn read_points(
    source: &Source,
    options: TableOptions,
    columns: &Columns,
    like: Option<&Points>,
    with_ids: bool,
    notes: &mut Notes,
) -> Result<Points> {
    let names = like
        .and_then(|like| like.names.as_ref())
        .into_iter()
        .flatten();
    let expected = Expected::new(options, 0)
        .naming(columns.of_nodes())
        .naming(names)
        .companion(like.is_some());
    source.read(&expected, notes, |content, notes| {
        let points = match content {
            Content::Table(table) => from_table(&table, columns, like, with_ids, notes)?,
            Content::Arrays(mut arrays) => from_arrays(&mut arrays, columns, like)?,
        };
        if let Some(like) = like {
            require!(
                points.dims == like.dims,
                "its points have {} and the clustered ones have {}", counted(points.dims, "value"), like.dims;
                "give the same columns"
            );
        }
        Ok(points)
    })
}

fn check_size(count: usize, dims: usize) -> Result<()> {
    require!(
        count > 0 && dims > 0,
        "it has {} of {}", counted(count, "point"), counted(dims, "value"); "check the step that wrote it"
    );
    require!(
        count.saturating_mul(dims) <= limits::POINT_VALUES,
        TooLarge, "its {count} points of {dims} values pass the limit of {} values in all", limits::POINT_VALUES;
        "use fewer of either"
    );
    Ok(())
}

fn from_arrays(arrays: &mut Arrays, columns: &Columns, like: Option<&Points>) -> Result<Points> {
    require!(
        columns.only.is_empty() && columns.ignored.is_empty(),
        "it is a matrix, whose columns cannot be chosen"; "leave out those options"
    );
    let matrix = arrays.main(ATTRIBUTES)?;
    let (mut count, mut dims) = matrix.shape();
    match (&matrix, like) {
        // svmlight does not state its width.
        (Matrix::Sparse(_), Some(like)) => dims = dims.max(like.dims),
        (Matrix::Dense(array), Some(like)) if array.axes() == 1 && count == like.dims => {
            (count, dims) = (1, count)
        }
        _ => {}
    }
    check_size(count, dims)?;
    if let Matrix::Sparse(sparse) = &matrix {
        require!(
            count * dims <= FREE_VALUES.max(sparse.stored().saturating_mul(VALUES_AN_ENTRY)),
            TooLarge, "it claims {count} points of {dims} values and stores only {}", sparse.stored();
            "check its indices, or leave out the empty columns"
        );
    }
    let mut values = limits::room_for(count * dims)?;
    values.resize(count * dims, 0.0);
    let stride = values.len() / matrix.shape().0;
    matrix.for_each(|row, column, value| values[row * stride + column] = value)?;

    Ok(Points {
        dims,
        values,
        ids: Vec::new(),
        names: None,
    })
}

/// The column of the points' labels: the one asked for, one named as such, or the only one of recurring words.
pub(super) fn label_column(table: &Table, columns: &Columns) -> Result<Option<usize>> {
    if let Some(name) = &columns.label {
        return table.column(name, setting!("label_column")).map(Some);
    }
    let is_whole = |column: usize| {
        table.sampled(column).all(|cell| {
            table
                .parse_number(cell)
                .map_or(true, |value| value.fract() == 0.0)
        })
    };
    // Beside `x`, `y` is a coordinate.
    let is_coordinate =
        |column: usize| table.name(column).eq_ignore_ascii_case("y") && table.find("x").is_some();
    let named = labels::named_column(table, None)
        .filter(|&column| is_whole(column) && !is_coordinate(column));
    let recurs = |column: usize| table.distinct(column) < table.sampled(column).count();
    let mut worded =
        (0..table.width()).filter(|&column| !table.is_numeric(column) && recurs(column));
    Ok(named.or_else(|| worded.next().filter(|_| worded.next().is_none())))
}

fn from_table(
    table: &Table,
    columns: &Columns,
    like: Option<&Points>,
    with_ids: bool,
    notes: &mut Notes,
) -> Result<Points> {
    table.require_rows()?;
    if let [first, rest @ ..] = table.sample()
        && !table.has_header()
        && let Some(long) = rest.iter().find(|row| row.extent() > first.cells.len())
    {
        fail!(
            "{} has {} cells and {} has {}",
            table.line(long.line), long.extent(), table.line(first.line), first.cells.len();
            "give every point the same columns"
        );
    }
    let used = match like
        .and_then(|like| like.names.as_ref())
        .filter(|_| table.has_header())
    {
        Some(names) => same_columns(table, names)?,
        None if like.is_some_and(|like| like.dims == table.width()) => (0..table.width()).collect(),
        None => dimensions(table, columns, label_column(table, columns)?, notes)?,
    };
    let mut values = Vec::new();
    for (before, row) in table.rows().enumerate() {
        let row = row?;
        table.check_width(&row)?;
        check_size(before + 1, used.len())?;
        for &column in &used {
            values.push(table.number(&row, column)?);
        }
    }
    let names = used
        .iter()
        .map(|&column| Some(table.name(column).to_owned()).filter(|name| !name.is_empty()))
        .collect();
    Ok(Points {
        dims: used.len(),
        values,
        ids: if with_ids {
            ids(table, columns, &used)?
        } else {
            Vec::new()
        },
        names,
    })
}

/// The first column that is no dimension and differs in every row.
fn ids(table: &Table, columns: &Columns, dimensions: &[usize]) -> Result<Vec<String>> {
    let asked = columns.node.as_ref().and_then(|name| table.find(name));
    let dimensions: HashSet<_> = dimensions.iter().collect();
    let others = (0..table.width())
        .filter(|column| !dimensions.contains(column) && !table.is_index(*column));
    (asked.into_iter().chain(others))
        .filter(|&column| table.never_repeats(column))
        .find_map(|column| cells_if_distinct(table, column).transpose())
        .unwrap_or(Ok(Vec::new()))
}

/// Stops at the first repeat, since a wide table may have many columns to try.
fn cells_if_distinct(table: &Table, column: usize) -> Result<Option<Vec<String>>> {
    let (mut cells, mut seen) = (Vec::new(), HashSet::new());
    for row in table.rows() {
        let cell = table.text(&row?, column).into_owned();
        if !seen.insert(cell.clone()) {
            return Ok(None);
        }
        cells.push(cell);
    }
    Ok(Some(cells))
}

fn same_columns(table: &Table, names: &[String]) -> Result<Vec<usize>> {
    let mut free: Vec<usize> = (0..table.width()).collect();
    let same = |name: &String| {
        let at = free
            .iter()
            .position(|&column| folded(table.name(column)) == folded(name));
        at.map(|at| free.remove(at)).ok_or_else(|| {
            fault!(
                "it has no column {}, as the clustered points do", quoted(name); "give it the same header"
            )
        })
    };
    names.iter().map(same).collect()
}

/// Whether the first of several columns numbers the rows, from 0 or from 1.
fn counts_rows(table: &Table) -> bool {
    const FEWEST_ROWS: usize = 20;
    let counts_from = |first: usize| {
        (table.sample().iter().zip(first..)).all(|(row, number)| row.cell(0).parse() == Ok(number))
    };
    table.sample().len() >= FEWEST_ROWS && table.width() > 2 && (counts_from(0) || counts_from(1))
}

/// The columns that are the points' dimensions.
fn dimensions(
    table: &Table,
    columns: &Columns,
    label: Option<usize>,
    notes: &mut Notes,
) -> Result<Vec<usize>> {
    let ignored = table.columns(&columns.ignored, setting!("ignore_columns"))?;
    let mut only = table.columns(&columns.only, setting!("columns"))?;
    if !only.is_empty() {
        only.retain(|column| !ignored.contains(column));
        return Ok(only);
    }
    let node = columns.node.as_ref().and_then(|name| table.find(name));
    let is_dimension = |&column: &usize| {
        let name = table.name(column);
        let is_id = table.is_index(column)
            || (column == 0 && counts_rows(table))
            || Some(column) == node
            || (names_ids(name) && !name.ends_with(char::is_numeric));
        let is_time = Role::Time.is_named_by(name) && !name.ends_with(char::is_numeric);
        table.is_numeric(column) && Some(column) != label && !is_id && !is_time
    };
    let (used, unused): (Vec<usize>, Vec<usize>) = (0..table.width())
        .filter(|column| !ignored.contains(column))
        .partition(is_dimension);
    if used.is_empty() {
        fail!(
            "it has no column of numbers (its first row is {})",
            listed(table.sample().iter().take(1).flat_map(|row| row.texts().map(quoted)));
            "check the file, or pass <delimiter> or <columns>"
        );
    }
    let unasked: Vec<usize> = unused
        .into_iter()
        .filter(|&column| columns.label.is_none() || Some(column) != label)
        .collect();
    if !unasked.is_empty() {
        notes.push(message!(
            "left out {} as labels, ids, times or text", table.titles(unasked); "<columns> chooses others"
        ));
    }
    Ok(used)
}
