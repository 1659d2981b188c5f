//! Many histories by name, in memory or in a file, and their indices.

use std::collections::HashSet;

use sneq_input::{InputFile, Notes, file_name, listed, message, quoted, read_histories};

use super::lists::ListFile;
use crate::error::{Result, require};
use crate::model_file::ModelFile;
use crate::names::Side;
use crate::progress::Progress;

/// Histories, each with a name of its own and its items, oldest first.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant)]
pub enum HistoryList {
    /// These names.
    Names(Vec<(String, Vec<String>)>),
    /// The lines of a file, each a name and then its items.
    File(ListFile),
}

impl HistoryList {
    /// Each history's name and the items that the model has. A log is often ahead of its model, so others are no error.
    pub(super) fn find(
        &self,
        model: &ModelFile,
        progress: Progress<'_>,
    ) -> Result<Vec<(String, Vec<u32>)>> {
        let directory = model.directory();
        let read;
        let (source, histories) = match self {
            HistoryList::Names(histories) => ("the histories".to_owned(), histories),
            HistoryList::File(file) => {
                let (source, mut notes) = (InputFile::open(&file.path)?, Notes::new());
                let lines = read_histories(
                    &source,
                    file.table,
                    &|name| directory.knows(name),
                    &mut notes,
                );
                notes.into_iter().for_each(|note| progress.note(note));
                read = Vec::from_iter(lines?.into_iter().map(|line| (line.user, line.items)));
                (file_name(&file.path), &read)
            }
        };
        let index = |name: &String| directory.get(Side::Target, name);
        let find = |(name, items): &(String, Vec<String>)| {
            (name.clone(), Vec::from_iter(items.iter().filter_map(index)))
        };
        let mut found = Vec::from_iter(histories.iter().map(find));
        let is_blank = |history: &(String, Vec<String>)| history.1.is_empty();
        require!(found.iter().any(|history| !history.1.is_empty()) || histories.iter().all(is_blank), UnknownName,
            "{source}: the model has none of the items"; "check that each line is a name and then the ids of its items");
        let names: HashSet<_> = found.iter().map(|history| &history.0).collect();
        require!(names.len() == found.len() || found.iter().any(|history| history.1.len() > 1), Settings,
            "{source}: it looks like a log, as names recur and each line has one item"; "put all of a user's items on one line, oldest first");

        let mut unknown = histories
            .iter()
            .flat_map(|history| &history.1)
            .filter(|name| index(name).is_none());
        if let Some(first) = unknown.next() {
            let count = 1 + unknown.count();
            progress.note(message!(
                "{source}: skipped unknown items ({count}), such as {}",
                quoted(first)
            ));
        }
        let empty = found.iter().filter(|history| history.1.is_empty());
        match (listed(empty.map(|history| quoted(&history.0))), model.view().popular()) {
            (names, _) if names.is_empty() => {}
            (names, Some(_)) => progress.note(message!(
                "{source}: the list is of popular items for {names}, with no item that the model has"
            )),
            (names, None) => {
                progress.warn(message!("{source}: there is no list for {names}, with no item that the model has"));
                found.retain(|history| !history.1.is_empty());
            }
        }
        Ok(found)
    }
}
