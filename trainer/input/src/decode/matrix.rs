//! A matrix as a file holds it, dense or sparse.

use super::array::Array;
use crate::data::sparse::{Sparse, SparseRows};
use crate::error::Result;
use crate::limits;

pub enum FileMatrix<'a> {
    Dense(Array<'a>),
    Sparse(Sparse),
}

/// `value` as a finite `f32`, or an error that says where it is.
pub fn finite(value: f64, row: usize, column: usize) -> Result<f32> {
    require!(
        (value as f32).is_finite(),
        "row {row}, column {column} (counted from 0): {value:e} is not a finite number within ±3.4e38";
        "correct it"
    );
    Ok(value as f32)
}

impl FileMatrix<'_> {
    /// Repeated places add up, as they do in SciPy.
    pub fn sparse(height: usize, width: usize, entries: Vec<(u32, u32, f32)>) -> Result<Self> {
        let matrix = Sparse::from_entries(height, width, entries, |a, b| a + b);
        for (row, column, value) in matrix.entries() {
            finite(value.into(), row as usize, column as usize)?;
        }
        Ok(Self::Sparse(matrix))
    }

    /// The rows and the columns.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::Dense(array) => array.shape(),
            Self::Sparse(matrix) => matrix.shape(),
        }
    }

    /// The number of values that the file holds.
    pub fn stored(&self) -> usize {
        match self {
            Self::Dense(array) => array.len,
            Self::Sparse(matrix) => matrix.nnz(),
        }
    }

    /// Whether a square matrix equals its transpose.
    pub fn is_symmetric(&self) -> bool {
        match self {
            Self::Dense(array) => {
                let (side, _) = array.shape();
                let mirror = |at: usize| at % side * side + at / side;
                (0..array.len).all(|at| array.number(at) == array.number(mirror(at)))
            }
            Self::Sparse(matrix) => sprs::is_symmetric(matrix),
        }
    }

    /// Calls `visit` with the row, column and value of each entry that is not zero.
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize, f32)) -> Result<()> {
        self.for_each_precise(|row, column, value| {
            if value as f32 != 0.0 {
                visit(row, column, value as f32);
            }
        })
    }

    /// The same, with all the digits that a dense array holds.
    pub fn for_each_precise(&self, mut visit: impl FnMut(usize, usize, f64)) -> Result<()> {
        let mut visit = |row, column, value| (value != 0.0).then(|| visit(row, column, value));
        match self {
            Self::Dense(array) => {
                require!(!array.is_text, "it holds text where numbers are needed"; "save it after .astype(float)");
                let (height, width) = array.shape();
                limits::check_rows(height.max(width), array.len)?;
                let mut numbers = array.numbers();
                for row in 0..height {
                    for (column, value) in (0..width).zip(&mut numbers) {
                        finite(value, row, column)?;
                        visit(row, column, value);
                    }
                }
            }
            Self::Sparse(matrix) => {
                for (row, column, value) in matrix.entries() {
                    visit(row as usize, column as usize, value.into());
                }
            }
        }
        Ok(())
    }
}
