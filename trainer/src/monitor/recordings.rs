//! The files and folders that hold recordings.

use std::collections::HashSet;
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use sneq_input::{
    Columns, InputFile, Notes, Recording, RecordingStream, TableOptions, file_name,
    in_natural_order, listed, message, read_recording,
};

use crate::error::{Error, Result, require};
use crate::progress::Progress;

/// Of a folder's files, only these are taken.
const EXTENSIONS: [&str; 9] = [
    "wav", "csv", "tsv", "txt", "dat", "npy", "npz", "gz", "parquet",
];

/// Recordings, and how to read them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RecordingFiles {
    /// WAV, tables, `.npy`, or folders of them. `-` is standard input.
    pub paths: Vec<PathBuf>,
    /// How the tables are written.
    pub table: TableOptions,
    /// Which of their columns are channels.
    pub columns: Columns,
}

impl RecordingFiles {
    /// These files and folders.
    pub fn new(paths: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        let paths = paths.into_iter().map(Into::into).collect();
        RecordingFiles {
            paths,
            ..Self::default()
        }
    }

    /// The same with each folder's recordings in its place, at any depth, with `run2` before `run10`.
    pub fn listed(self, progress: Progress<'_>) -> Result<Self> {
        let mut paths = Vec::new();
        for path in self.paths {
            if !path.is_dir() || is_one_table(&path) {
                paths.push(path);
                continue;
            }
            let (name, mut files) = (path.display(), Vec::new());
            list(&path, &mut files)
                .map_err(|why| Error::Settings(message!("cannot list {name}: {why}")))?;
            files.sort_by_cached_key(|file| in_natural_order(file));
            let (taken, others): (Vec<_>, Vec<_>) =
                files.into_iter().partition(|file| is_recording(file));
            require!(!taken.is_empty(), Settings, "{name} holds no recording: no file ends in .{}", EXTENSIONS.join(", ."); "name the files themselves");
            if !others.is_empty() {
                progress.note(message!(
                    "passed over {}",
                    listed(others.iter().map(|file| file.display()))
                ));
            }
            paths.extend(taken);
        }
        Ok(RecordingFiles { paths, ..self })
    }

    /// Reads them all, with named channels in the order of the first. A note that several files share is given once.
    pub fn read(&self, progress: Progress<'_>) -> Result<Vec<Recording>> {
        let (paths, mut said) = (self.clone().listed(progress)?.paths, HashSet::new());
        let read = |(index, path): (usize, &PathBuf)| {
            let (file, mut notes) = (InputFile::open(path)?, Notes::new());
            let recording = read_recording(&file, self.table, &self.columns, &mut notes);
            for note in notes {
                if said.insert(note.fact().replacen(file.name(), "", 1)) {
                    progress.note(note);
                }
            }
            progress.step("reading", index + 1, paths.len())?;
            Ok(recording?)
        };
        let mut recordings: Vec<Recording> =
            paths.iter().enumerate().map(read).collect::<Result<_>>()?;
        if let [first, rest @ ..] = &mut *recordings {
            rest.iter_mut().for_each(|each| each.order_like(first));
        }
        Ok(recordings)
    }

    /// Standard input, to be read as it arrives, if it is the only recording.
    pub fn stream(&self) -> Result<Option<RecordingStream<impl BufRead + use<>>>> {
        let path = Path::new("-");
        let open = || {
            RecordingStream::open(
                file_name(path),
                io::stdin().lock(),
                self.table,
                self.columns.clone(),
            )
        };
        Ok((self.paths == [path]).then(open).transpose()?)
    }
}

/// Adds the files under `folder` that are not hidden. Links to folders are not followed, as they can form a circle.
fn list(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if entry.file_type()?.is_dir() && !is_one_table(&entry.path()) {
            list(&entry.path(), files)?;
        } else {
            files.push(entry.path());
        }
    }
    Ok(())
}

fn is_recording(path: &Path) -> bool {
    let has = |ending: &&str| {
        path.extension()
            .is_some_and(|own| own.eq_ignore_ascii_case(ending))
    };
    (path.is_file() && EXTENSIONS.iter().any(has)) || is_one_table(path)
}

/// Whether `folder` holds only the numbered parts that Spark, Dask, DuckDB and Polars cut one table of Parquet into.
fn is_one_table(folder: &Path) -> bool {
    let is_part = |name: &String| {
        let number = ["part-", "part.", "data_", "0000"]
            .iter()
            .find_map(|start| name.strip_prefix(start));
        number.is_some_and(|number| number.starts_with(char::is_numeric))
            && name.ends_with(".parquet")
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let shown = Vec::from_iter(names.filter(|name| !name.starts_with(['.', '_'])));
    !shown.is_empty() && shown.iter().all(is_part)
}
