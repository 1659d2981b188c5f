//! Points to cluster, as dense floats.

use super::content::Content;
use crate::decode::arrays::{ATTRIBUTES, Arrays};
use crate::decode::column::{Column, folded};
use crate::decode::file::InputFile;
use crate::decode::matrix::FileMatrix;
use crate::decode::table::Table;
use crate::error::Result;
use crate::guess::expected::Expected;
use crate::guess::points::{dimensions, ids};
use crate::limits;
use crate::message::{Notes, counted, quoted};
use crate::settings::{Columns, Notation, TableOptions};

/// Points in the file's order.
#[derive(Clone, Debug)]
pub struct FilePoints {
    /// At least 1.
    pub dims: usize,
    /// One point after another, all finite.
    pub values: Vec<f32>,
    /// The same with all their digits, if any has more than an `f32` holds; else empty.
    pub precise: Vec<f64>,
    /// What the file calls each point, if that was asked for and a column does; else empty.
    pub ids: Vec<String>,
    /// The header's name for each dimension, if it has one for all; else empty.
    names: Vec<String>,
    /// The width of their table, and the column of each dimension.
    places: (usize, Vec<usize>),
    notation: Notation,
}

impl FilePoints {
    fn unnamed(dims: usize, values: Vec<f32>) -> Self {
        let (ids, names) = (Vec::new(), Vec::new());
        FilePoints {
            dims,
            values,
            precise: Vec::new(),
            ids,
            names,
            places: Default::default(),
            notation: Notation::default(),
        }
    }

    /// Sets value `index`, which is at most one past the last.
    fn set(&mut self, index: usize, value: f64) {
        self.values.resize(self.values.len().max(index + 1), 0.0);
        self.values[index] = value as f32;
        if self.precise.is_empty() && f64::from(value as f32) == value {
            return;
        }
        let rest = &self.values[self.precise.len()..];
        self.precise.extend(rest.iter().copied().map(f64::from));
        self.precise[index] = value;
    }

    /// At least 1.
    pub fn count(&self) -> usize {
        self.values.len() / self.dims
    }
}

/// Reads the points in `file`. With `like`, they must have the dimensions of those points.
/// `with_ids` costs a table a second pass.
pub fn read_points(
    file: &InputFile,
    options: TableOptions,
    columns: &Columns,
    like: Option<&FilePoints>,
    with_ids: bool,
    notes: &mut Notes,
) -> Result<FilePoints> {
    let mut expected = Expected::new(0, options, columns, &|_| false);
    expected.is_companion = like.is_some();
    expected.like = like.map(|like| like.notation);
    let names = like.iter().flat_map(|like| &like.names);
    expected.names.extend(names.map(|name| folded(name)));
    file.read(&expected, notes, |content| {
        let notation = content.notation();
        let points = match content {
            Content::Table(table) => from_table(table, columns, like, with_ids, &[])?,
            Content::Arrays(arrays, _) => from_arrays(arrays, columns, like)?,
        };
        let wanted = like.unwrap_or(&points).dims;
        require!(
            points.dims == wanted,
            "its points have {} and the clustered ones have {wanted}", counted(points.dims, "value");
            "give the same columns"
        );
        Ok(FilePoints { notation, ..points })
    })
}

pub(super) fn from_arrays(
    arrays: &Arrays,
    columns: &Columns,
    like: Option<&FilePoints>,
) -> Result<FilePoints> {
    require!(
        columns.only.is_empty() && columns.ignored.is_empty(),
        "it is a matrix, whose columns cannot be chosen"; "leave out those options"
    );
    let matrix = arrays.main(ATTRIBUTES)?;
    let (height, width) = matrix.shape();
    let (count, dims) = match (&*matrix, like.map(|like| like.dims)) {
        // svmlight does not state its width.
        (FileMatrix::Sparse(_), Some(dims)) => (height, width.max(dims)),
        (FileMatrix::Dense(array), Some(dims)) if array.axes() == 1 && height == dims => (1, dims),
        _ => (height, width),
    };
    limits::check_points(count, dims)?;
    limits::check_filling(count, dims, matrix.stored())?;
    let mut values = limits::room_for(count * dims)?;
    values.resize(count * dims, 0.0);
    let stride = values.len() / height;
    let mut points = FilePoints::unnamed(dims, values);
    matrix.for_each_precise(|row, column, value| points.set(row * stride + column, value))?;
    Ok(points)
}

pub(super) fn from_table(
    table: &Table,
    columns: &Columns,
    like: Option<&FilePoints>,
    with_ids: bool,
    taken: &[Column],
) -> Result<FilePoints> {
    table.require_rows()?;
    if let ([first, rest @ ..], None) = (&*table.sample, &table.header)
        && let Some(longer) = rest.iter().find(|row| row.extent() > first.cells.len())
    {
        fail!(
            "{} has {} cells and {} has {}",
            table.line(longer.line), longer.extent(), table.line(first.line), first.cells.len();
            "give every point the same columns"
        );
    }
    let used = match like {
        Some(like) if table.header.is_some() && !like.names.is_empty() => {
            same_columns(table, like)?
        }
        Some(FilePoints {
            places: (width, used),
            ..
        }) if *width == table.width => {
            Vec::from_iter(used.iter().map(|&index| table.column(index)))
        }
        Some(like) if like.dims == table.width => table.columns().collect(),
        _ => dimensions(table, columns, taken)?,
    };
    let lengths = Vec::from_iter(used.iter().map(|column| column.vector_length()));
    let dims = lengths.iter().map(|length| length.unwrap_or(1)).sum();
    let mut points = FilePoints::unnamed(dims, Vec::new());
    for (count, row) in (1..).zip(table.rows()) {
        let row = row?;
        limits::check_points(count, dims)?;
        for (column, &length) in used.iter().zip(&lengths) {
            let Some(length) = length else {
                points.set(points.values.len(), column.precise(&row)?);
                continue;
            };
            let vector = column.vector(&row, length)?;
            require!(!vector.is_empty(), "{} has no number", column.place(&row); "fill it in, or remove the row");
            (vector.into_iter()).for_each(|value| points.set(points.values.len(), value));
        }
    }
    if used.iter().all(|column| !column.name().is_empty()) {
        points.names = used.iter().map(|column| column.name().into()).collect();
    }
    points.places = (
        table.width,
        used.iter().map(|column| column.index).collect(),
    );
    if with_ids {
        points.ids = ids(table, columns, &used)?;
    }
    Ok(points)
}

fn same_columns<'t>(table: &'t Table, like: &FilePoints) -> Result<Vec<Column<'t>>> {
    let mut free: Vec<Column> = table.columns().collect();
    let same = |name: &String| match free
        .iter()
        .position(|own| folded(own.name()) == folded(name))
    {
        Some(at) => Ok(free.remove(at)),
        None => {
            fail!("it has no column {}, as the clustered points do", quoted(name); "give it the same header")
        }
    };
    like.names.iter().map(same).collect()
}
