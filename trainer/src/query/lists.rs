//! Nodes and pairs by name, in memory or in a file, and their indices.

use std::path::PathBuf;

use sneq_input::{Columns, Notes, Source, TableOptions, file_name, read_nodes, read_pairs};

use crate::error::{Error, Result};
use crate::names::{Directory, Side};
use crate::progress::Progress;

/// A file of nodes, one a line, or an edge list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ListFile {
    /// Its path, or `-` for standard input.
    pub path: PathBuf,
    /// How it is written.
    pub table: TableOptions,
    /// Which of its columns to read.
    pub columns: Columns,
}

/// Some nodes, in order.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant)]
pub enum NodeList {
    /// Every node; in a model with users, every user or every item, as suits the call.
    All,
    /// These names.
    Names(Vec<String>),
    /// The names in a file.
    File(ListFile),
}

/// Some pairs, in order. In a model with users, each is a user and an item.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant)]
pub enum PairList {
    /// These names.
    Names(Vec<[String; 2]>),
    /// The edges in a file.
    File(ListFile),
}

/// The indices of each row of a list, or why it has none.
pub(super) type Rows<'a, T> = Box<dyn Iterator<Item = Result<T, Unknown>> + 'a>;

/// A name that the model lacks. The search for near names is slow, so it waits until one is reported.
pub(super) struct Unknown {
    side: Side,
    name: String,
    place: Option<String>,
}

impl Unknown {
    pub fn explain(&self, directory: &Directory<'_>) -> Error {
        let error = directory.unknown(self.side, &self.name);
        self.place.iter().fold(error, Error::at)
    }
}

/// Every row's indices, or an error for the first unknown name.
pub(super) fn every<T>(rows: Rows<'_, T>, directory: &Directory<'_>) -> Result<Vec<T>> {
    (rows.collect::<Result<_, _>>()).map_err(|unknown| unknown.explain(directory))
}

fn index(
    directory: &Directory<'_>,
    side: Side,
    name: &str,
    line: Option<(&ListFile, usize)>,
) -> Result<u32, Unknown> {
    directory.get(side, name).ok_or_else(|| Unknown {
        side,
        name: name.to_owned(),
        place: line.map(|(file, line)| format!("{}, line {line}", file_name(&file.path))),
    })
}

/// [`read_nodes`] or [`read_pairs`].
type Reader<T> =
    fn(&Source, TableOptions, &Columns, &dyn Fn(&str) -> bool, &mut Notes) -> sneq_input::Result<T>;

impl ListFile {
    /// The file at `path`, whose form is found from its contents.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let (path, (table, columns)) = (path.into(), Default::default());
        ListFile {
            path,
            table,
            columns,
        }
    }

    /// The notes are passed on even if reading fails, since they may explain why.
    fn read<T>(
        &self,
        reader: Reader<T>,
        directory: &Directory<'_>,
        progress: Progress<'_>,
    ) -> Result<T> {
        let (source, mut notes) = (Source::open(&self.path)?, Notes::new());
        let knows = |name: &str| directory.knows(name);
        let rows = reader(&source, self.table, &self.columns, &knows, &mut notes);
        notes.into_iter().for_each(|note| progress.note(note));
        Ok(rows?)
    }
}

impl NodeList {
    /// These names.
    pub fn of(names: impl IntoIterator<Item: Into<String>>) -> Self {
        NodeList::Names(names.into_iter().map(Into::into).collect())
    }

    pub(super) fn rows<'a>(
        &'a self,
        directory: &'a Directory<'_>,
        side: Side,
        progress: Progress<'_>,
    ) -> Result<Rows<'a, u32>> {
        let node = move |name: &str, line| index(directory, side, name, line);
        Ok(match self {
            NodeList::All => Box::new(directory.nodes(side).map(Ok)),
            NodeList::Names(names) => Box::new(names.iter().map(move |name| node(name, None))),
            NodeList::File(file) => {
                let rows = file.read(read_nodes, directory, progress)?.into_iter();
                Box::new(rows.map(move |row| node(&row.name, Some((file, row.line)))))
            }
        })
    }
}

impl PairList {
    pub(super) fn rows<'a>(
        &'a self,
        directory: &'a Directory<'_>,
        progress: Progress<'_>,
    ) -> Result<Rows<'a, [u32; 2]>> {
        let pair = move |source: &str, target: &str, line| {
            let source = index(directory, Side::Source, source, line)?;
            Ok([source, index(directory, Side::Target, target, line)?])
        };
        Ok(match self {
            PairList::Names(pairs) => Box::new(pairs.iter().map(move |[a, b]| pair(a, b, None))),
            PairList::File(file) => {
                let rows = file.read(read_pairs, directory, progress)?.into_iter();
                Box::new(
                    rows.map(move |row| pair(&row.source, &row.target, Some((file, row.line)))),
                )
            }
        })
    }
}
