//! Parquet, as one file or a folder of parts, read a few rows at a time.

mod folder;
mod leaf;
mod part;
mod schema;

use std::borrow::Cow;
use std::path::Path;

use itertools::Either;

use self::part::{Part, Store};
use self::schema::Origin;
use super::columnar::{Batch, Batches, Columnar};
use crate::error::{At, Result};
use crate::limits;
use crate::message::quoted;

/// With the first byte of what follows it, so that a CSV may have a column `PAR1`.
pub const MAGIC: &[u8; 5] = b"PAR1\x15";

/// One table, in parts that have the same columns.
pub struct Parquet {
    names: Vec<String>,
    parts: Vec<Part>,
}

impl Parquet {
    pub fn of_file(path: &Path) -> Result<Self> {
        Self::new(vec![Part::open(Store::File(path.into()), None, &[])?])
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::new(vec![Part::open(Store::Memory(bytes.into()), None, &[])?])
    }

    pub fn of_folder(path: &Path) -> Result<Self> {
        let open = |inner: std::path::PathBuf| {
            let (store, name) = (Store::File(path.join(&inner)), inner.display().to_string());
            Part::open(store, Some(name.clone()), &folder::partitions(&inner)).at(|| name)
        };
        let parts = folder::parts(path)?.into_iter().map(open);
        Self::new(parts.collect::<Result<_>>()?)
    }

    fn new(mut parts: Vec<Part>) -> Result<Self> {
        // Spark writes a part with no rows outside the partitions, and so without their columns.
        if parts.iter().any(|part| part.rows > 0) {
            parts.retain(|part| part.rows > 0);
        }
        let Some((first, others)) = parts.split_first_mut() else {
            fail!("it is a folder, and holds no Parquet"; "name a file");
        };
        let names = Vec::from_iter(first.columns.iter().map(|(name, _)| name.clone()));
        limits::check_columns(names.len())?;
        for part in others {
            let [own, other] = [&*part, first].map(|part| part.name.clone().unwrap_or_default());
            if let Err(odd) = part.order_like(&names) {
                fail!(
                    "only one of {other} and {own} has the column {}", quoted(&odd);
                    "give every part the same columns, or name one file"
                );
            }
        }
        let table = Parquet { names, parts };
        limits::check_streamed(table.rows())?;
        Ok(table)
    }

    fn total(&self, count: fn(&Part) -> u64) -> u64 {
        self.parts.iter().map(count).fold(0, u64::saturating_add)
    }
}

impl Columnar for Parquet {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn rows(&self) -> usize {
        usize::try_from(self.total(|part| part.rows as u64)).unwrap_or(usize::MAX)
    }

    fn holds_lists(&self, column: usize) -> bool {
        matches!(
            self.parts[0].columns[column].1,
            Origin::Leaf { is_list: true, .. }
        )
    }

    fn batches(&self, wanted: Vec<usize>) -> Batches<'_> {
        let of_part = move |part| match Part::batches(part, wanted.clone()) {
            Ok(batches) => Either::Left(batches),
            Err(error) => Either::Right([Err(error)].into_iter()),
        };
        let mut next = 1;
        Box::new(self.parts.iter().flat_map(of_part).map(move |batch| {
            let (rows, columns) = batch?;
            let columns = columns.into_iter().map(Cow::Owned).collect();
            next += rows;
            Ok(Batch {
                first: next - rows,
                rows,
                columns,
            })
        }))
    }

    fn place(&self, mut row: usize) -> String {
        for part in &self.parts {
            match &part.name {
                _ if row > part.rows => row -= part.rows,
                Some(name) => return format!("{name}, row {row}"),
                None => break,
            }
        }
        format!("row {row}")
    }

    fn check_held(&self, columns: Option<usize>) -> Result<()> {
        let values = match columns {
            Some(columns) => (self.rows() * columns) as u64,
            None => self.total(|part| part.values),
        };
        limits::check_held(values, self.total(|part| part.bytes))
    }
}
