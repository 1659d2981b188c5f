//! All writing of files: targets are checked before the work starts, and replaced together or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf, is_separator};

use same_file::Handle;
use sneq_input::message;
use tempfile::NamedTempFile;

use crate::error::{Error, Result, fail, require};
use crate::progress::Progress;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The files that a job will write. Until it ends, any other job that claims one of them waits.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let [model, encoder, edges] = ["m", "e", "edges"].map(|name| folder.path().join(name));
/// let mut outputs = sneq::Outputs::claim(&[&model, &encoder], &[&edges], sneq::Progress::SILENT)?;
/// outputs.put(&model, "the work's")?;
/// outputs.put(&encoder, "results")?;
/// outputs.replace()?;
/// # assert_eq!(std::fs::read(encoder)?, b"results");
/// # anyhow::Ok(())
/// ```
#[derive(Debug)]
pub struct Outputs(Vec<Target>);

#[derive(Debug)]
struct Target {
    /// As the user wrote it.
    path: PathBuf,
    /// Where its links lead, since renaming over a link would leave that file stale.
    place: PathBuf,
    old: Option<File>,
    contents: Option<Vec<u8>>,
}

impl Outputs {
    /// Fails now if one of `paths` could not be written after minutes of work, or would destroy another, or one of
    /// `inputs`, of which `-` is standard input.
    pub fn claim(paths: &[&Path], inputs: &[&Path], progress: Progress<'_>) -> Result<Self> {
        let folders = inputs.iter().filter(|input| input.is_dir());
        let folders = Vec::from_iter(folders.flat_map(|folder| folder.canonicalize()));
        let inputs = Vec::from_iter(inputs.iter().filter_map(|input| match input.to_str() {
            Some("-") => Handle::stdin().ok(),
            _ => identity(input),
        }));
        let mut targets: Vec<Target> = Vec::new();
        for &path in paths {
            let target = Target::new(path)?;
            require!(identity(path).is_none_or(|file| !inputs.contains(&file)), Output,
                "{} is an input of this run", path.display(); "choose another name for the output");
            require!(!folders.iter().any(|folder| target.place.starts_with(folder)), Output,
                "{} is inside a folder that this run reads as one table", path.display(); "write it elsewhere");
            require!(!targets.iter().any(|other| other.is_same(&target)), Output,
                "{} is named for two outputs of this run", path.display(); "give each a name of its own");
            targets.push(target);
        }
        // Jobs that lock in one order cannot wait for each other.
        targets.sort_by(|a, b| a.place.cmp(&b.place));
        for target in &mut targets {
            target.old = (target.lock(progress))
                .map_err(|error| target.cannot(error, "check who may write to it"))?;
        }
        Ok(Outputs(targets))
    }

    /// Keeps `contents` for `path`, which was claimed. Nothing is written yet.
    pub fn put(&mut self, path: &Path, contents: impl Into<Vec<u8>>) -> Result<()> {
        let Some(target) = self.0.iter_mut().find(|target| target.path == path) else {
            fail!(Output, "{} was not claimed", path.display());
        };
        target.contents = Some(contents.into());
        Ok(())
    }

    /// Replaces every file that has contents. If one fails, all are as they were.
    pub fn replace(self) -> Result<()> {
        let mut drafts = Vec::new();
        for target in &self.0 {
            if let Some(contents) = &target.contents {
                let full = |error| target.cannot(error, "check the disk's free space");
                drafts.push((target, target.draft(&contents[..]).map_err(full)?));
            }
        }
        let mut replaced: Vec<&Target> = Vec::new();
        for (target, draft) in drafts {
            if let Err(failure) = draft.persist(&target.place) {
                for earlier in replaced {
                    let advice = "it is new, and the run's other files are not: run again";
                    (earlier.restore()).map_err(|error| earlier.cannot(error, advice))?;
                }
                return Err(target.cannot(failure.error, "no file was changed"));
            }
            replaced.push(target);
        }
        Ok(())
    }
}

impl Target {
    fn new(path: &Path) -> Result<Self> {
        let shown = path.display();
        let place = through_links(path);
        // `Path` takes `new/` and `new/.` for the file `new`.
        let is_named = !matches!(
            place.to_string_lossy().rsplit(is_separator).next(),
            Some("" | "." | "..")
        );
        require!(is_named && !path.is_dir(), Output, "{shown} names a folder"; "add the name of a file to write");
        let no_folder = |error| cannot(path, error, "check that its folder exists and is writable");
        match path.metadata() {
            Ok(found) => {
                // Renaming over a pipe or a device would remove it.
                require!(found.is_file(), Output, "{shown} is not a regular file"; "name a file to write");
                require!(!found.permissions().readonly(), Output, "{shown} is read-only";
                    "choose another name, or make it writable");
                require!(!has_pem(path, "PRIVATE KEY"), Output, "{shown} is a private key, which is never overwritten";
                    "choose another name");
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(no_folder(error)),
        }
        let folder = folder_of(&place).canonicalize().map_err(no_folder)?;
        tempfile::tempfile_in(&folder).map_err(no_folder)?;
        Ok(Target {
            path: path.to_owned(),
            place: folder.join(place.file_name().unwrap_or_default()),
            old: None,
            contents: None,
        })
    }

    fn is_same(&self, other: &Target) -> bool {
        let file = identity(&self.place);
        self.place == other.place || (file.is_some() && file == identity(&other.place))
    }

    /// The file that stands there now, once no other job holds it.
    fn lock(&self, progress: Progress<'_>) -> io::Result<Option<File>> {
        loop {
            let file = match File::options().read(true).write(true).open(&self.place) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                opened => opened?,
            };
            // Other systems' locks would keep this job from reading the file too. Some file systems have none.
            if cfg!(unix) && matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
                let path = self.path.display();
                progress.note(message!("waiting for another run that writes {path}"));
                file.lock()?;
            }
            // The job that held it may have put another file in its place.
            if identity(&self.place) == Some(Handle::from_file(file.try_clone()?)?) {
                return Ok(Some(file));
            }
        }
    }

    /// A hidden file beside the target, with `contents` and the old file's permissions. It goes when dropped.
    fn draft(&self, contents: impl Read) -> io::Result<NamedTempFile> {
        let folder = folder_of(&self.place);
        let draft = match &self.old {
            // A temporary file is private, where `create_new` gives the user's usual permissions.
            None => tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?,
            Some(old) => {
                let (draft, old) = (NamedTempFile::new_in(folder)?, old.metadata()?);
                #[cfg(unix)]
                {
                    use std::os::unix::fs::{MetadataExt, fchown};
                    // Only root may give a file away, and only a member may keep its group.
                    let _ = fchown(&draft, Some(old.uid()), None);
                    let _ = fchown(&draft, None, Some(old.gid()));
                }
                // FAT, as on a board's drive, has no permissions to set.
                let _ = draft.as_file().set_permissions(old.permissions());
                draft
            }
        };
        filled(draft, contents)
    }

    fn restore(&self) -> io::Result<()> {
        let Some(mut old) = self.old.as_ref() else {
            return fs::remove_file(&self.place);
        };
        old.rewind()?;
        self.draft(old)?.persist(&self.place)?;
        Ok(())
    }

    fn cannot(&self, error: io::Error, advice: &'static str) -> Error {
        cannot(&self.path, error, advice)
    }
}

fn cannot(path: &Path, error: io::Error, advice: &'static str) -> Error {
    Error::Output(message!("cannot write {}: {error}", path.display(); advice))
}

/// The start of a file, as text: many times a key's length, and little of a file of another kind.
pub(crate) fn front(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(4096).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Whether `path` is a regular file with a block of PEM near its start, whose label ends in `kind`.
pub(crate) fn has_pem(path: &Path, kind: &str) -> bool {
    let label = |line: &str| {
        Some(
            line.split_once("-----BEGIN ")?
                .1
                .split_once("-----")?
                .0
                .ends_with(kind),
        )
    };
    // A model may have any text among its names, but it has a zero in its header.
    let has_block =
        |text: String| !text.contains('\0') && text.lines().any(|line| label(line) == Some(true));
    path.is_file() && front(path).is_ok_and(has_block)
}

/// What tells a regular file from all others. Opening a pipe for this would block.
pub(crate) fn identity(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// Where `path` leads, even if nothing is there yet.
fn through_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MOST_LINKS).last().unwrap_or_default()
}

fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| *parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}

/// Replaces one file, with no work between the check and the writing.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let mut outputs = Outputs::claim(&[path], &[], Progress::SILENT)?;
    outputs.put(path, contents)?;
    outputs.replace()
}

/// Who may read a new file.
pub(crate) enum Readers {
    Owner,
    Usual,
}

/// Writes a file, whole or not at all, unless something has that name.
pub(crate) fn create(path: &Path, contents: &[u8], readers: Readers) -> Result<()> {
    let target = Target::new(path)?;
    let write = || {
        let draft = match readers {
            Readers::Usual => target.draft(contents)?,
            // A temporary file is private from its first moment.
            Readers::Owner => filled(NamedTempFile::new_in(folder_of(&target.place))?, contents)?,
        };
        draft.persist_noclobber(&target.place)?;
        Ok(())
    };
    write().map_err(|error| {
        target.cannot(
            error,
            "check the disk's free space, and that the name is new",
        )
    })
}

fn filled(mut draft: NamedTempFile, mut contents: impl Read) -> io::Result<NamedTempFile> {
    io::copy(&mut contents, draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .map_err(|error| cannot(folder, error, "name a folder that you can write to"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_failure_restores_the_files_that_were_replaced() -> anyhow::Result<()> {
        let folder = tempfile::tempdir()?;
        let [old, new, last] = ["a", "b", "c"].map(|name| folder.path().join(name));
        fs::write(&old, "old")?;
        let mut outputs = Outputs::claim(&[&old, &new, &last], &[], Progress::SILENT)?;
        for path in [&old, &new, &last] {
            outputs.put(path, "new")?;
        }
        fs::create_dir(&last)?;
        assert!(matches!(outputs.replace(), Err(Error::Output(_))));
        assert_eq!(fs::read(old)?, b"old");
        assert_eq!(fs::read_dir(&folder)?.count(), 2);
        Ok(())
    }
}
