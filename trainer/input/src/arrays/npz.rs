//! `.npz` archives: dense arrays by name, and sparse matrices stored as several arrays.

use std::io::Cursor;

use crate::error::{At, Result, fail, fault, require};
use zip::ZipArchive;

use super::dense::Array;
use super::{Matrix, finite};
use crate::source::read_bounded;
use crate::{limits, listed, quoted};

pub(super) const ZIP_MAGIC: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];
/// What may stand between a sparse matrix's name and `data`, `indices` and so on.
const JOINTS: [&str; 3] = ["_", ".", ""];

pub(crate) struct Npz<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    packed_bytes: u64,
    /// What has been unpacked so far: the limit on inflation is for the archive as a whole.
    unpacked_bytes: u64,
    files: Vec<String>,
}

fn damaged(error: zip::result::ZipError) -> crate::Error {
    fault!("it is a damaged or unsupported zip archive ({error})"; "fetch or save it again")
}

impl<'a> Npz<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let files = zip
            .file_names()
            .map(|name| name.map(String::from))
            .collect::<Result<_, _>>()
            .map_err(damaged)?;
        let archive = Npz {
            zip,
            packed_bytes: bytes.len() as u64,
            unpacked_bytes: 0,
            files,
        };
        require!(
            archive.names().next().is_some(),
            "it is a zip archive with no .npy array in it"; "save a spreadsheet as CSV, and unpack anything else"
        );
        Ok(archive)
    }

    /// The names of the arrays.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files
            .iter()
            .filter_map(|file| file.strip_suffix(".npy"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(&format!("{name}.npy")).is_some()
    }

    fn unpack(&mut self, file: &str) -> Result<Vec<u8>> {
        let entry = self.zip.by_name(file).map_err(damaged)?;
        limits::check_unpacked(
            self.unpacked_bytes.saturating_add(entry.size()),
            self.packed_bytes,
        )?;
        let bytes = read_bounded(entry, |_| self.packed_bytes)?;
        self.unpacked_bytes += bytes.len() as u64;
        Ok(bytes)
    }

    pub fn array(&mut self, name: &str) -> Result<Array<'static>> {
        require!(
            self.has(name),
            "it has no array {}; it has {}",
            quoted(name),
            listed(self.names().map(quoted))
        );
        let bytes = self.unpack(&format!("{name}.npy"));
        bytes
            .and_then(|bytes| Array::from_npy(bytes.into()))
            .at(|| format!("array {}", quoted(name)))
    }

    /// The matrix called `name`, dense or sparse. `scipy.sparse.save_npz` gives its matrix the empty name.
    pub fn matrix(&mut self, name: &str) -> Result<Option<Matrix<'static>>> {
        if self.has(name) {
            return Ok(Some(Matrix::Dense(self.array(name)?)));
        }
        let is_sparse = |prefix: &String| {
            self.has(&format!("{prefix}data")) && self.has(&format!("{prefix}shape"))
        };
        let prefix = JOINTS
            .iter()
            .map(|joint| format!("{name}{joint}"))
            .find(is_sparse);
        prefix.map(|prefix| self.sparse(&prefix)).transpose()
    }

    fn sparse(&mut self, prefix: &str) -> Result<Matrix<'static>> {
        let broken = || {
            fault!(
                "the arrays of the sparse matrix `{prefix}*` do not fit together";
                "save it again with scipy.sparse.save_npz"
            )
        };
        let has = |part: &str| self.has(&format!("{prefix}{part}"));
        let (has_format, has_row, has_coords) = (has("format"), has("row"), has("coords"));
        let mut part = |part: &str| self.array(&format!("{prefix}{part}"));

        let (shape, data) = (part("shape")?, part("data")?);
        let (height, width) = shape
            .index(0)
            .zip(shape.index(1))
            .filter(|_| shape.len() == 2)
            .ok_or_else(broken)?;
        let stored = data.len();
        limits::check_rows(height.max(width), stored)?;
        let format = match has_format.then(|| part("format")).transpose()? {
            Some(format) if format.len() == 1 => format.text(0),
            _ if has_row || has_coords => "coo".to_owned(),
            _ => "csr".to_owned(),
        };

        let mut entries = limits::room_for(stored)?;
        let mut push = |row: Option<usize>, column: Option<usize>, at: usize| -> Result<()> {
            let (row, column) = row
                .zip(column)
                .filter(|&(row, column)| row < height && column < width)
                .ok_or_else(broken)?;
            entries.push((
                row as u32,
                column as u32,
                finite(data.number(at), row, column)?,
            ));
            Ok(())
        };
        match format.as_str() {
            "coo" if has_coords => {
                let coords = part("coords")?;
                (0..stored)
                    .try_for_each(|at| push(coords.index(at), coords.index(stored + at), at))?;
            }
            "coo" => {
                let (rows, columns) = (part("row")?, part("col")?);
                (0..stored).try_for_each(|at| push(rows.index(at), columns.index(at), at))?;
            }
            "csr" | "csc" => {
                let (starts, indices) = (part("indptr")?, part("indices")?);
                let by_rows = format == "csr";
                let lanes = if by_rows { height } else { width };
                let is_whole = starts.len() == lanes + 1
                    && starts.index(0) == Some(0)
                    && starts.index(lanes) == Some(stored);
                if !is_whole || indices.len() != stored {
                    return Err(broken());
                }
                for lane in 0..lanes {
                    let span = starts.index(lane).zip(starts.index(lane + 1));
                    let (start, end) = span
                        .filter(|&(start, end)| start <= end && end <= stored)
                        .ok_or_else(broken)?;
                    for at in start..end {
                        let (lane, other) = (Some(lane), indices.index(at));
                        if by_rows {
                            push(lane, other, at)?
                        } else {
                            push(other, lane, at)?
                        }
                    }
                }
            }
            other => fail!(
                "its sparse format {} is not supported", quoted(other); "save it after .tocsr()"
            ),
        }
        Matrix::sparse(height, width, entries)
    }
}
