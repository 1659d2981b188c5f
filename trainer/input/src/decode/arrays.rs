//! Files of matrices: `.npy`, `.npz`, IDX, Matrix Market and svmlight.

use std::rc::Rc;

use super::array::{Array, NPY_MAGIC};
use super::matrix::FileMatrix;
use super::npz::{Npz, ZIP_MAGIC};
use super::sparse_text;
use crate::error::Result;
use crate::message::{quoted, quoted_list};

/// The names under which an archive may hold each thing, in order of preference.
pub const ADJACENCY: &str = "adj adj_matrix adjacency A edge_index edges";
pub const ATTRIBUTES: &str =
    "attr attr_matrix node_attr attributes features node_features X x points images x_train";
pub const LABELS: &str = "labels label node_label node_labels y Y target targets y_train";

/// The matrices of one file.
pub enum Arrays<'a> {
    Archive(Npz<'a>),
    /// One matrix, with the labels that svmlight puts before each row, and its first index.
    Lone(Rc<FileMatrix<'a>>, Option<(Vec<String>, u32)>),
}

impl<'a> Arrays<'a> {
    /// The arrays in `file`, or `None` if it is in no binary format.
    pub fn from_binary(file: &'a [u8]) -> Result<Option<Self>> {
        if ZIP_MAGIC.iter().any(|magic| file.starts_with(magic)) {
            return Ok(Some(Arrays::Archive(Npz::open(file)?)));
        }
        let array = match file.starts_with(NPY_MAGIC) {
            true => Some(Array::from_npy(file.into())?),
            false => Array::from_idx(file)?,
        };
        Ok(array.map(|array| Arrays::Lone(FileMatrix::Dense(array).into(), None)))
    }

    /// The matrix in `text`, or `None` if it is a table, whose rows would start with `ids` ids.
    pub fn from_text(text: &str, ids: usize, first_index: Option<u32>) -> Result<Option<Self>> {
        Ok(if sparse_text::is_matrix_market(text) {
            Some(Arrays::Lone(sparse_text::matrix_market(text)?.into(), None))
        } else if ids < 2 && sparse_text::is_svmlight(text) {
            // Among pairs, `12:30` is an id.
            let (matrix, labels, first) = sparse_text::svmlight(text, first_index)?;
            Some(Arrays::Lone(matrix.into(), Some((labels, first))))
        } else {
            None
        })
    }

    /// What svmlight calls the first column.
    pub fn first_index(&self) -> Option<u32> {
        match self {
            Arrays::Lone(_, Some((_, first))) => Some(*first),
            _ => None,
        }
    }

    /// The archive's matrix under the first of `names` that it has.
    pub fn named(&self, names: &str) -> Result<Option<FileMatrix<'a>>> {
        let Arrays::Archive(archive) = self else {
            return Ok(None);
        };
        (names.split(' ').find_map(|name| archive.matrix(name))).transpose()
    }

    /// The file's main matrix: one of `names`, or else its only one.
    pub fn main(&self, names: &str) -> Result<Rc<FileMatrix<'a>>> {
        let archive = match self {
            Arrays::Lone(matrix, _) => return Ok(matrix.clone()),
            Arrays::Archive(archive) => archive,
        };
        let mut others: Vec<&str> = archive.names().collect();
        if others.len() > 1 {
            others.retain(|&name| LABELS.split(' ').all(|label| label != name));
        }
        let only = others.iter().copied().filter(|_| others.len() == 1);
        // `scipy.sparse.save_npz` gives its matrix the empty name.
        let fallbacks = [""].into_iter().chain(only).chain(["data", "arr_0"]);
        match (names.split(' ').chain(fallbacks)).find_map(|name| archive.matrix(name)) {
            Some(matrix) => Ok(matrix?.into()),
            None => fail!(
                "it has no array called {}, only {}",
                quoted_list(names.split(' ').take(1)), quoted_list(archive.names());
                "save the right one under that name"
            ),
        }
    }

    /// The archive's array `name`.
    pub fn array(&self, name: &str) -> Result<Array<'a>> {
        match self {
            Arrays::Archive(archive) => archive.array(name),
            Arrays::Lone(..) => fail!(
                "it is a bare matrix, with no column or array {}", quoted(name); "leave out that option"
            ),
        }
    }
}
