//! Files of matrices: `.npy`, `.npz`, IDX, Matrix Market and svmlight.

use crate::error::{At, Result, fail, fault, require};

pub(super) use self::dense::Array;
use self::npz::Npz;
use super::{limits, listed, quoted};
use crate::sparse::{Sparse, SparseRows};

mod dense;
mod npz;
mod text;

/// The names under which an archive may hold each thing, in order of preference.
pub(super) const ADJACENCY: &[&str] =
    &["adj", "adj_matrix", "adjacency", "A", "edge_index", "edges"];
pub(super) const ATTRIBUTES: &[&str] = &[
    "attr",
    "attr_matrix",
    "node_attr",
    "attributes",
    "features",
    "node_features",
    "X",
    "x",
    "points",
    "images",
    "x_train",
];
const LABELS: &[&str] = &[
    "labels",
    "label",
    "node_label",
    "node_labels",
    "y",
    "Y",
    "target",
    "targets",
    "y_train",
];

/// The matrices of one file. Each can be taken once.
pub(super) enum Arrays<'a> {
    Archive(Npz<'a>),
    Lone {
        matrix: Option<Matrix<'a>>,
        /// Those that svmlight puts before each row.
        labels: Option<Vec<String>>,
    },
}

pub(super) enum Matrix<'a> {
    Dense(Array<'a>),
    Sparse(Sparse),
}

impl<'a> Arrays<'a> {
    fn lone(matrix: Matrix<'a>, labels: Option<Vec<String>>) -> Self {
        Arrays::Lone {
            matrix: Some(matrix),
            labels,
        }
    }

    /// The arrays in `bytes`, or `None` if they are in no binary format.
    pub fn from_binary(bytes: &'a [u8]) -> Result<Option<Self>> {
        if npz::ZIP_MAGIC.iter().any(|magic| bytes.starts_with(magic)) {
            return Ok(Some(Arrays::Archive(Npz::open(bytes)?)));
        }
        let array = match bytes.starts_with(dense::NPY_MAGIC) {
            true => Some(Array::from_npy(bytes.into())?),
            false => Array::from_idx(bytes)?,
        };
        Ok(array.map(|array| Self::lone(Matrix::Dense(array), None)))
    }

    /// The matrix in `text`, or `None` if it is a table, whose rows would start with `ids` ids.
    pub fn from_text(text: &str, ids: usize) -> Result<Option<Self>> {
        if text::is_matrix_market(text) {
            return Ok(Some(Self::lone(text::matrix_market(text)?, None)));
        }
        // Among pairs, `12:30` is an id.
        if ids < 2 && text::is_svmlight(text) {
            let (matrix, labels) = text::svmlight(text)?;
            return Ok(Some(Self::lone(matrix, Some(labels))));
        }
        Ok(None)
    }

    /// The archive's matrix under the first of `names` that it has.
    pub fn named(&mut self, names: &[&str]) -> Result<Option<Matrix<'a>>> {
        let Arrays::Archive(archive) = self else {
            return Ok(None);
        };
        names
            .iter()
            .find_map(|name| archive.matrix(name).transpose())
            .transpose()
    }

    /// The file's main matrix: one of `names`, or else its only one.
    pub fn main(&mut self, names: &[&str]) -> Result<Matrix<'a>> {
        if let Some(matrix) = self.named(names)? {
            return Ok(matrix);
        }
        let archive = match self {
            Arrays::Lone { matrix, .. } => {
                return matrix
                    .take()
                    .ok_or_else(|| fault!("it holds only one matrix"));
            }
            Arrays::Archive(archive) => archive,
        };
        if let Some(matrix) = archive.matrix("")? {
            return Ok(matrix);
        }
        let mut others: Vec<&str> = archive.names().collect();
        if others.len() > 1 {
            others.retain(|name| !LABELS.contains(name));
        }
        let name = match others.as_slice() {
            [only] => only.to_string(),
            _ if archive.has("data") => "data".to_owned(),
            _ if archive.has("arr_0") => "arr_0".to_owned(),
            _ => fail!(
                "it has no array called {}, only {}", quoted(names[0]), listed(archive.names().map(quoted));
                "save the right one under that name"
            ),
        };
        archive.array(&name).map(Matrix::Dense)
    }

    /// The archive's array `name`, as text.
    pub fn texts(&mut self, name: &str) -> Result<Vec<String>> {
        let Arrays::Archive(archive) = self else {
            fail!(
                "it is a bare matrix, with no column or array {}", quoted(name); "leave out that option"
            );
        };
        let array = archive.array(name)?;
        limits::check_rows(array.len(), array.len())?;
        Ok((0..array.len()).map(|index| array.text(index)).collect())
    }

    /// The labels of each row that come with the main matrix, from the array `name` if one is given.
    pub fn labels(&mut self, name: Option<&str>) -> Result<Option<Vec<Vec<String>>>> {
        if let Arrays::Lone { labels, .. } = self {
            let split = |label: &String| label.split_terminator(',').map(str::to_owned).collect();
            return Ok(labels
                .take()
                .map(|labels| labels.iter().map(split).collect()));
        }
        let matrix = match (name, &mut *self) {
            (Some(name), Arrays::Archive(archive)) => Some(Matrix::Dense(archive.array(name)?)),
            _ => self.named(LABELS)?,
        };
        matrix
            .map(|matrix| matrix.labels().at(|| "its labels"))
            .transpose()
    }

    /// The labels of each row, in a file that is given for its labels.
    pub fn labels_or_main(&mut self, name: Option<&str>) -> Result<Vec<Vec<String>>> {
        self.labels(name)?
            .map_or_else(|| self.main(LABELS)?.labels(), Ok)
    }
}

/// `value` as a finite `f32`, or an error that says where it is.
fn finite(value: f64, row: usize, column: usize) -> Result<f32> {
    require!(
        (value as f32).is_finite(),
        "row {row}, column {column} (counted from 0): {value:e} is not a finite number within ±3.4e38";
        "correct it"
    );
    Ok(value as f32)
}

impl Matrix<'_> {
    /// Repeated places add up, as they do in SciPy.
    fn sparse(height: usize, width: usize, entries: Vec<(u32, u32, f32)>) -> Result<Self> {
        let matrix = Sparse::from_entries(height, width, entries, |a, b| a + b);
        for (row, column, value) in matrix.entries() {
            finite(value.into(), row as usize, column as usize)?;
        }
        Ok(Matrix::Sparse(matrix))
    }

    /// The rows and the columns.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Matrix::Dense(array) => (array.height(), array.width()),
            Matrix::Sparse(matrix) => (matrix.height(), matrix.width()),
        }
    }

    /// The number of values that the file holds.
    pub fn stored(&self) -> usize {
        match self {
            Matrix::Dense(array) => array.len(),
            Matrix::Sparse(matrix) => matrix.stored(),
        }
    }

    /// Whether a square matrix equals its transpose.
    pub fn is_symmetric(&self) -> bool {
        match self {
            Matrix::Dense(array) => {
                let side = array.width();
                let mirror = |at: usize| at % side * side + at / side;
                (0..array.len()).all(|at| array.number(at) == array.number(mirror(at)))
            }
            Matrix::Sparse(matrix) => matrix.entries().all(|(row, column, value)| {
                let place = matrix.columns(column as usize).binary_search(&row);
                place.is_ok_and(|at| matrix.values(column as usize)[at] == value)
            }),
        }
    }

    /// Calls `visit` with the row, column and value of each entry that is not zero.
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize, f32)) -> Result<()> {
        match self {
            Matrix::Dense(array) => {
                require!(
                    !array.is_text(),
                    "it holds text where numbers are needed"; "save it after .astype(float)"
                );
                let (height, width) = self.shape();
                limits::check_rows(height.max(width), array.len())?;
                for (row, column) in
                    (0..height).flat_map(|row| (0..width).map(move |column| (row, column)))
                {
                    let value = finite(array.number(row * width + column), row, column)?;
                    if value != 0.0 {
                        visit(row, column, value);
                    }
                }
            }
            Matrix::Sparse(matrix) => {
                for (row, column, value) in matrix.entries().filter(|entry| entry.2 != 0.0) {
                    visit(row as usize, column as usize, value);
                }
            }
        }
        Ok(())
    }

    /// The labels of each row: a vector has one a row, and a matrix of 0 and 1 has a column a class.
    fn labels(&self) -> Result<Vec<Vec<String>>> {
        if let Matrix::Dense(array) = self
            && (array.width() == 1 || array.height() == 1)
        {
            limits::check_rows(array.len(), array.len())?;
            let mut labels: Vec<String> = (0..array.len()).map(|index| array.text(index)).collect();
            // -1 means no label, except as one of the two classes -1 and 1.
            let is_signs = labels.iter().all(|label| label == "1" || label == "-1");
            let is_label =
                |label: &String| !label.is_empty() && label != "NaN" && (is_signs || label != "-1");
            return Ok(labels
                .drain(..)
                .map(|label| Some(label).into_iter().filter(is_label).collect())
                .collect());
        }
        let (height, width) = self.shape();
        limits::check_rows(height, self.stored())?;
        let mut labels = vec![Vec::new(); height];
        let mut is_binary = true;
        self.for_each(|row, column, value| {
            is_binary &= value == 1.0;
            if is_binary {
                labels[row].push(column.to_string());
            }
        })?;
        require!(
            is_binary,
            "a {height} × {width} matrix of labels may hold only 0 and 1";
            "give one label a row, or a column a class"
        );
        Ok(labels)
    }
}
