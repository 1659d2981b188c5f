//! `.npz` archives: dense arrays by name, and sparse matrices stored as several arrays.

use std::cell::Cell;
use std::io::Cursor;

use itertools::{Itertools, izip};
use sprs::IndPtr;
use zip::ZipArchive;

use super::array::Array;
use super::file::read_bounded;
use super::matrix::{FileMatrix, finite};
use crate::error::{At, Error, Result};
use crate::limits;
use crate::message::{quoted, quoted_list};

pub const ZIP_MAGIC: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];
/// What may stand between a sparse matrix's name and `data`, `indices` and so on.
const JOINTS: [&str; 3] = ["_", ".", ""];

pub struct Npz<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    packed_bytes: u64,
    /// What has been unpacked so far: the limit on inflation is for the archive as a whole.
    unpacked_bytes: Cell<u64>,
    files: Vec<String>,
}

fn damaged(error: zip::result::ZipError) -> Error {
    fault!("it is a damaged or unsupported zip archive ({error})"; "fetch or save it again")
}

impl<'a> Npz<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(file)).map_err(damaged)?;
        let files = zip.file_names().map_ok(String::from).try_collect();
        let archive = Npz {
            files: files.map_err(damaged)?,
            zip,
            packed_bytes: file.len() as u64,
            unpacked_bytes: Cell::new(0),
        };
        let is_of_sheet = |file: &String| file.starts_with("xl/") || file == "content.xml";
        require!(
            !archive.files.iter().any(is_of_sheet),
            "it is a spreadsheet (Excel's .xlsx, or .ods), which sneq does not read"; "save its sheet as CSV in UTF-8"
        );
        require!(
            archive.names().next().is_some(),
            "it is a zip archive with no .npy array in it"; "unpack it first"
        );
        Ok(archive)
    }

    /// The names of the arrays.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        (self.files.iter()).filter_map(|file| file.strip_suffix(".npy"))
    }

    fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(&format!("{name}.npy")).is_some()
    }

    pub fn array(&self, name: &str) -> Result<Array<'a>> {
        require!(
            self.has(name),
            "it has no array {}; it has {}",
            quoted(name),
            quoted_list(self.names())
        );
        let unpack = || {
            let (mut zip, before) = (self.zip.clone(), self.unpacked_bytes.get());
            let entry = zip.by_name(&format!("{name}.npy")).map_err(damaged)?;
            limits::check_unpacked(before.saturating_add(entry.size()), self.packed_bytes)?;
            let bytes = read_bounded(entry, |_| self.packed_bytes)?;
            self.unpacked_bytes.set(before + bytes.len() as u64);
            Array::from_npy(bytes.into())
        };
        unpack().at(|| format!("array {}", quoted(name)))
    }

    /// The matrix called `name`, dense or sparse, if there is one.
    pub fn matrix(&self, name: &str) -> Option<Result<FileMatrix<'a>>> {
        if self.has(name) {
            return Some(self.array(name).map(FileMatrix::Dense));
        }
        let has_parts = |prefix: &String| {
            self.has(&format!("{prefix}data")) && self.has(&format!("{prefix}shape"))
        };
        let mut prefixes = JOINTS.iter().map(|joint| format!("{name}{joint}"));
        prefixes.find(has_parts).map(|prefix| self.sparse(&prefix))
    }

    fn sparse(&self, prefix: &str) -> Result<FileMatrix<'a>> {
        let broken = || {
            fault!(
                "the arrays of the sparse matrix `{prefix}*` do not fit together";
                "save it again with scipy.sparse.save_npz"
            )
        };
        let has = |part: &str| self.has(&format!("{prefix}{part}"));
        let part = |part: &str| self.array(&format!("{prefix}{part}"));
        let indices = |name: &str| {
            let array = part(name)?;
            let mut indices = limits::room_for(array.len)?;
            indices.extend(array.indices().while_some());
            (indices.len() == array.len)
                .then_some(indices)
                .ok_or_else(broken)
        };
        let (shape, data) = (indices("shape")?, part("data")?);
        let (height, width) = shape.into_iter().collect_tuple().ok_or_else(broken)?;
        limits::check_rows(usize::max(height, width), data.len)?;
        // The row, or the column, of each entry of a compressed matrix.
        let lanes = |count: usize| match IndPtr::new_checked(indices("indptr")?) {
            Ok(at) if at.is_proper() && (at.outer_dims(), at.nnz()) == (count, data.len) => {
                Ok(at.iter_outer_nnz_inds().collect())
            }
            _ => Err(broken()),
        };
        let format = match has("format").then(|| part("format")).transpose()? {
            Some(format) if format.len == 1 => format.text(0),
            _ if has("row") || has("coords") => "coo".to_owned(),
            _ => "csr".to_owned(),
        };
        let (rows, columns) = match format.as_str() {
            "coo" if has("coords") => {
                let mut coords = indices("coords")?;
                let columns = coords.split_off(coords.len() / 2);
                (coords, columns)
            }
            "coo" => (indices("row")?, indices("col")?),
            "csr" => (lanes(height)?, indices("indices")?),
            "csc" => (indices("indices")?, lanes(width)?),
            other => {
                fail!("its sparse format {} is not supported", quoted(other); "save it after .tocsr()")
            }
        };
        let fits = |all: &[usize], size| all.len() == data.len && all.iter().all(|&at| at < size);
        if !(fits(&rows, height) && fits(&columns, width)) {
            return Err(broken());
        }
        let mut entries = limits::room_for(data.len)?;
        for (at, row, column) in izip!(0.., rows, columns) {
            let value = finite(data.number(at), row, column)?;
            entries.push((row as u32, column as u32, value));
        }
        FileMatrix::sparse(height, width, entries)
    }
}
