//! One file of Parquet.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{FileReader, Length, SerializedFileReader};

use super::leaf::{self, LeafReader};
use super::schema::{self, Origin};
use crate::decode::columnar::{Cells, Value};
use crate::decode::file::starts_with;
use crate::error::{At, Result};
use crate::message::quoted;

/// About as many values as are decoded at once.
const BATCH_VALUES: u64 = 1 << 15;

pub enum Store {
    /// Opened again for each pass, since a table may have more parts than a process may hold open.
    File(PathBuf),
    Memory(Bytes),
}

pub struct Part {
    store: Store,
    /// Its path within a folder.
    pub name: Option<String>,
    pub columns: Vec<(String, Origin)>,
    pub rows: usize,
    /// In all its columns, with each item of a list as one.
    pub values: u64,
    pub bytes: u64,
}

/// The result of a call to `parquet`, which panics on some damage.
pub fn decoded<T>(call: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let why = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(ParquetError::NYI(what))) => {
            fail!("it uses a part of Parquet that sneq does not read ({what})"; "save it with the writer's defaults")
        }
        Ok(Err(error)) => format!(" ({error})"),
        Err(_) => String::new(),
    };
    fail!("it is damaged or cut short{why}"; "fetch or save it again")
}

impl Store {
    /// The reader, and the file's size.
    fn open(&self) -> Result<(Box<dyn FileReader>, u64)> {
        match self {
            Store::Memory(bytes) => {
                let reader = decoded(|| SerializedFileReader::new(bytes.clone()))?;
                Ok((Box::new(reader), bytes.len() as u64))
            }
            Store::File(path) => {
                require!(
                    starts_with(path, super::MAGIC).map_err(|why| fault!(Unreadable, "{why}"))?,
                    "it is not Parquet, as every part of a folder must be"; "move it out, or name one file"
                );
                let file = File::open(path).map_err(|why| fault!(Unreadable, "{why}"))?;
                let bytes = Length::len(&file);
                Ok((
                    Box::new(decoded(|| SerializedFileReader::new(file))?),
                    bytes,
                ))
            }
        }
    }
}

/// The rows and the values of a file, if its codecs can be read.
fn measure(about: &ParquetMetaData) -> Result<(usize, u64)> {
    let (mut rows, mut values) = (0_usize, 0_u64);
    for group in about.row_groups() {
        rows = rows.saturating_add(group.num_rows().max(0) as usize);
        for chunk in group.columns() {
            values = values.saturating_add(chunk.num_values().max(0) as u64);
            let codec = match chunk.compression() {
                Compression::BROTLI(_) => "Brotli",
                Compression::LZO => "LZO",
                _ => continue,
            };
            fail!("it is compressed by {codec}, which sneq does not read"; "save it with snappy, zstd, gzip or lz4");
        }
    }
    Ok((rows, values))
}

impl Part {
    /// Reads the footer alone.
    pub fn open(
        store: Store,
        name: Option<String>,
        partitions: &[(String, String)],
    ) -> Result<Self> {
        let (reader, bytes) = store.open()?;
        let (rows, values) = measure(reader.metadata())?;
        let columns = schema::columns(reader.metadata().file_metadata(), partitions);
        Ok(Part {
            store,
            name,
            columns,
            rows,
            values,
            bytes,
        })
    }

    /// Puts its columns in the order of `names`, or gives a name that only one of the two has.
    pub fn order_like(&mut self, names: &[String]) -> Result<(), String> {
        for (at, name) in names.iter().enumerate() {
            let found = self.columns[at..].iter().position(|own| own.0 == *name);
            self.columns.swap(at, at + found.ok_or(name)?);
        }
        (self.columns.get(names.len())).map_or(Ok(()), |(extra, _)| Err(extra.clone()))
    }

    /// Each batch's number of rows, and its cells in the `wanted` columns. An error ends them.
    pub fn batches(
        &self,
        wanted: Vec<usize>,
    ) -> Result<impl Iterator<Item = Result<(usize, Vec<Cells>)>>> {
        let mut pass = Some(Pass {
            part: self,
            file: self.named(self.store.open())?.0,
            wanted,
            readers: Vec::new(),
            groups_begun: 0,
            rows_done: 0,
            rows_left: 0,
        });
        Ok(std::iter::from_fn(move || {
            let batch = self.named(pass.as_mut()?.next_batch());
            pass.take_if(|_| batch.is_err());
            batch.transpose()
        }))
    }

    fn named<T>(&self, result: Result<T>) -> Result<T> {
        match &self.name {
            Some(name) => result.at(|| name),
            None => result,
        }
    }
}

/// One pass over a part, a group of rows after the other.
struct Pass<'a> {
    part: &'a Part,
    file: Box<dyn FileReader>,
    wanted: Vec<usize>,
    /// For each wanted column, in the current group.
    readers: Vec<LeafReader<'a>>,
    groups_begun: usize,
    rows_done: usize,
    /// In the current group.
    rows_left: usize,
}

impl<'a> Pass<'a> {
    fn next_batch(&mut self) -> Result<Option<(usize, Vec<Cells>)>> {
        while self.rows_left == 0 {
            if self.groups_begun == self.file.num_row_groups() {
                require!(self.rows_done == self.part.rows, "it changed while it was read"; "try again");
                return Ok(None);
            }
            self.begin_group()?;
        }
        let width = (self.part.values / self.part.rows.max(1) as u64).max(1);
        let rows = self.rows_left.min(BATCH_VALUES.div_ceil(width) as usize);
        (self.rows_left, self.rows_done) = (self.rows_left - rows, self.rows_done + rows);
        let name = |index: usize| format!("column {}", quoted(&self.part.columns[index].0));
        let readers = self.readers.iter_mut().zip(&self.wanted);
        let columns = readers.map(|(read, &index)| read(rows).at(|| name(index)));
        Ok(Some((rows, columns.collect::<Result<_>>()?)))
    }

    fn begin_group(&mut self) -> Result<()> {
        let group = decoded(|| self.file.get_row_group(self.groups_begun))?;
        let reader =
            |&index: &usize| -> Result<LeafReader<'a>> {
                Ok(match self.part.columns[index].1 {
                    Origin::Leaf { index: leaf, .. } => decoded(|| {
                        let about = group.metadata().column(leaf).column_descr_ptr();
                        Ok(leaf::reader(group.get_column_reader(leaf)?, &about))
                    })?,
                    Origin::Partition(ref value) => {
                        listing(std::iter::repeat(Value::Text(value.into())))
                    }
                    Origin::Range(start, step) => {
                        let rows = self.rows_done as i64..;
                        listing(rows.map(move |row| {
                            Value::Integer(start.wrapping_add(row.wrapping_mul(step)))
                        }))
                    }
                })
            };
        self.readers = self.wanted.iter().map(reader).collect::<Result<_>>()?;
        self.rows_left = group.metadata().num_rows().max(0) as usize;
        self.groups_begun += 1;
        Ok(())
    }
}

/// The reader of a column that the file does not store.
fn listing<'a>(mut values: impl Iterator<Item = Value<'a>> + 'a) -> LeafReader<'a> {
    Box::new(move |rows| {
        let mut cells = Cells::default();
        (values.by_ref().take(rows)).for_each(|value| cells.push(&value));
        Ok(cells)
    })
}
