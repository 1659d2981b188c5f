//! Writing files so that a failed run leaves the old one as it was.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sneq_input::message;
use tempfile::NamedTempFile;

use crate::error::{Error, Result, require};

/// Replaces the file at `path` with `bytes` in one step.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = &through_links(path);
    let mut draft = draft_beside(path)?;
    draft
        .write_all(bytes)
        .and_then(|()| draft.as_file().sync_all())
        .and_then(|()| draft.persist(path).map_err(|failure| failure.error))
        .map_err(|error| cannot_write(path, error, "check the disk's free space"))?;
    Ok(())
}

/// Fails now if [`replace`] would fail after minutes of work, or would destroy one of `inputs`.
pub(crate) fn check_output<'a>(
    path: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    if let Ok(existing) = path.canonicalize() {
        let is_input = |input: &Path| input.canonicalize().is_ok_and(|input| input == existing);
        require!(
            !inputs.into_iter().any(is_input),
            Output,
            "{} is an input of this run; choose another name for the output",
            path.display()
        );
    }
    draft_beside(&through_links(path)).map(drop)
}

/// Whether two paths, which need not exist yet, name one file.
pub(crate) fn is_same(a: &Path, b: &Path) -> bool {
    let place = |path: &Path| {
        let path = std::path::absolute(through_links(path)).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    place(a).is_some_and(|a| Some(a) == place(b))
}

/// The file that a link leads to, since renaming over the link would leave that file stale.
fn through_links(path: &Path) -> PathBuf {
    let target = path.canonicalize().ok().filter(|_| path.is_symlink());
    target.unwrap_or_else(|| path.to_owned())
}

fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    // Renaming over a folder, a pipe or a device would fail late or remove it.
    require!(
        path.metadata().map_or(true, |found| found.is_file()),
        Output,
        "{} is not a regular file; name a file to write",
        path.display()
    );
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty());
    // An ordinary `create_new` gives the user's usual permissions, where a temporary file is private.
    tempfile::Builder::new()
        .make_in(folder.unwrap_or(Path::new(".")), |draft| {
            std::fs::File::create_new(draft)
        })
        .map_err(|error| cannot_write(path, error, "check that its folder exists and is writable"))
}

fn cannot_write(path: &Path, error: io::Error, advice: &'static str) -> Error {
    Error::Output(message!("cannot write {}: {error}", path.display(); advice))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_written_through() -> anyhow::Result<()> {
        let folder = tempfile::tempdir()?;
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        replace(&file, b"old")?;
        std::os::unix::fs::symlink(&file, &link)?;
        replace(&link, b"new")?;
        assert!(link.is_symlink() && is_same(&link, &file));
        assert_eq!(std::fs::read(file)?, b"new");
        Ok(())
    }
}
