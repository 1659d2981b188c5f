//! Nodes and pairs by name, in memory or in a file, and their indices.

use std::path::PathBuf;

use sneq_input::{Columns, InputFile, Notes, TableOptions, file_name, read_nodes, read_pairs};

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
    /// In a file of pairs, a line is a node and then all that it is paired with.
    pub has_lists: bool,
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

/// What a model has of a list's rows.
#[derive(Default)]
pub(super) struct Found {
    /// The nodes of the known rows, one row after the other.
    pub nodes: Vec<u32>,
    /// The number of other rows.
    pub unknown: usize,
    /// Only the first is explained, since the search for near names is slow.
    first_unknown: Option<Error>,
}

impl Found {
    fn add<const N: usize>(
        &mut self,
        directory: &Directory<'_>,
        row: [(Side, &str); N],
        line: Option<(&ListFile, usize)>,
    ) {
        let nodes = row.map(|(side, name)| directory.get(side, name));
        let Some(column) = nodes.iter().position(Option::is_none) else {
            return self.nodes.extend(nodes.into_iter().flatten());
        };
        self.unknown += 1;
        if self.unknown == 1
            && let Err(error) = directory.find(row[column].0, row[column].1)
        {
            let place = line.map(|(file, line)| format!("{}, line {line}", file_name(&file.path)));
            self.first_unknown = Some(place.iter().fold(error, Error::at));
        }
    }

    /// Every row's nodes, or an error for the first unknown name.
    pub fn all(self) -> Result<Vec<u32>> {
        self.first_unknown.map_or(Ok(self.nodes), Err)
    }

    /// Warns of unknown names, which are no error where a catalogue may be ahead of the model.
    pub fn warn(&self, progress: Progress<'_>) {
        if let Some(first) = &self.first_unknown {
            let others = format!(" (rows passed over for an unknown name: {})", self.unknown);
            progress.warn(first.message().followed_by(others));
        }
    }
}

/// [`read_nodes`] or [`read_pairs`].
type Reader<T> = fn(
    &InputFile,
    TableOptions,
    &Columns,
    &dyn Fn(&str) -> bool,
    &mut Notes,
) -> sneq_input::Result<T>;

impl ListFile {
    /// The file at `path`, whose form is found from its contents.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let (path, (table, columns)) = (path.into(), Default::default());
        ListFile {
            path,
            table,
            columns,
            has_lists: false,
        }
    }

    fn read<T>(
        &self,
        reader: Reader<T>,
        directory: &Directory<'_>,
        progress: Progress<'_>,
    ) -> Result<T> {
        self.read_knowing(reader, &|name| directory.knows(name), progress)
    }

    /// The notes are passed on even if reading fails, since they may explain why.
    fn read_knowing<T>(
        &self,
        reader: Reader<T>,
        knows: &dyn Fn(&str) -> bool,
        progress: Progress<'_>,
    ) -> Result<T> {
        let (source, mut notes) = (InputFile::open(&self.path)?, Notes::new());
        let rows = reader(&source, self.table, &self.columns, knows, &mut notes);
        notes.into_iter().for_each(|note| progress.note(note));
        Ok(rows?)
    }
}

impl NodeList {
    /// These names.
    pub fn of(names: impl IntoIterator<Item: Into<String>>) -> Self {
        NodeList::Names(names.into_iter().map(Into::into).collect())
    }

    /// The names, where no model is at hand. `None` stands for all.
    pub(crate) fn names(&self, progress: Progress<'_>) -> Result<Option<Vec<String>>> {
        Ok(match self {
            NodeList::All => None,
            NodeList::Names(names) => Some(names.clone()),
            NodeList::File(file) => {
                let rows = file.read_knowing(read_nodes, &|_| false, progress)?;
                Some(rows.into_iter().map(|row| row.name).collect())
            }
        })
    }

    pub(super) fn find(
        &self,
        directory: &Directory<'_>,
        side: Side,
        progress: Progress<'_>,
    ) -> Result<Found> {
        let mut found = Found::default();
        let mut add = |name: &str, line| found.add(directory, [(side, name)], line);
        match self {
            NodeList::All => found.nodes.extend(directory.nodes(side)),
            NodeList::Names(names) => names.iter().for_each(|name| add(name, None)),
            NodeList::File(file) => {
                for row in file.read(read_nodes, directory, progress)? {
                    add(&row.name, Some((file, row.line)));
                }
            }
        }
        Ok(found)
    }
}

impl PairList {
    pub(super) fn find(&self, directory: &Directory<'_>, progress: Progress<'_>) -> Result<Found> {
        let mut found = Found::default();
        let mut add = |a: &str, b: &str, line| {
            found.add(directory, [(Side::Source, a), (Side::Target, b)], line)
        };
        match self {
            PairList::Names(pairs) => pairs.iter().for_each(|[a, b]| add(a, b, None)),
            PairList::File(file) if file.has_lists => {
                let read: Reader<_> = |source, table, _, knows, notes| {
                    sneq_input::read_histories(source, table, knows, notes)
                };
                for list in file.read(read, directory, progress)? {
                    (list.items.iter())
                        .for_each(|item| add(&list.user, item, Some((file, list.line))));
                }
            }
            PairList::File(file) => {
                for row in file.read(read_pairs, directory, progress)? {
                    add(&row.source, &row.target, Some((file, row.line)));
                }
            }
        }
        Ok(found)
    }
}
