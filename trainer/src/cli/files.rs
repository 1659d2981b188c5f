//! The files that a command writes: the library's [`Outputs`], with `-` for standard output, and Ctrl-C held off.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Result, ensure};
use same_file::Handle;

use super::report;
use super::terminal::{progress, say};
use crate::output::{self, Outputs};

pub(super) struct Files {
    outputs: Outputs,
    piped: Option<Vec<u8>>,
}

pub(super) fn is_piped(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Files {
    /// Claims the `paths` of a command that prints no results, so one of them may be `-`.
    pub fn claim(
        paths: impl IntoIterator<Item: AsRef<Path>>,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<Self> {
        let (paths, inputs) = (Vec::from_iter(paths), Vec::from_iter(inputs));
        let (piped, named): (Vec<_>, Vec<_>) =
            (paths.iter().map(AsRef::as_ref)).partition(|path| is_piped(path));
        ensure!(
            piped.len() <= 1,
            "standard output is named for two outputs of this run; name a file for one"
        );
        if !piped.is_empty() {
            ensure!(
                !io::stdout().is_terminal(),
                "`-` is standard output, which is a terminal; pipe it, or name a file"
            );
            check_apart_from_stdout(&named)?;
        }
        let inputs = Vec::from_iter(inputs.iter().map(AsRef::as_ref));
        Ok(Files {
            outputs: Outputs::claim(&named, &inputs, progress())?,
            piped: None,
        })
    }

    /// Claims the `paths` of a command whose results take standard output.
    pub fn beside_results(
        paths: impl IntoIterator<Item: AsRef<Path>>,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<Self> {
        let paths = Vec::from_iter(paths);
        check_apart_from_stdout(&paths)?;
        Self::claim(paths, inputs)
    }

    pub fn put(&mut self, path: &Path, contents: impl Into<Vec<u8>>) -> Result<()> {
        match is_piped(path) {
            true => self.piped = Some(contents.into()),
            false => self.outputs.put(path, contents)?,
        }
        Ok(())
    }

    /// Writes them all. A pipe comes first, since it cannot be taken back.
    pub fn write(self) -> Result<()> {
        if let Some(contents) = self.piped {
            match report::to_stdout(|out| out.write_all(&contents)) {
                Err(error) if report::reader_left(&error) => {}
                written => written?,
            }
        }
        Ok(uninterrupted(|| self.outputs.replace())?)
    }
}

fn check_apart_from_stdout(paths: &[impl AsRef<Path>]) -> Result<()> {
    let stdout = Handle::stdout().ok();
    for path in paths.iter().map(AsRef::as_ref) {
        ensure!(
            !is_piped(path) && (stdout.is_none() || output::identity(path) != stdout),
            "{} is standard output, which takes this run's results; name another file",
            path.display()
        );
    }
    Ok(())
}

/// Says that `what` went to `path`.
pub(super) fn say_written(path: &Path, what: &str) {
    match is_piped(path) {
        true => say(&format!("wrote to standard output: {what}")),
        false => say(&format!("wrote {}: {what}", path.display())),
    }
}

/// A signal to stop takes effect after `write`, which would otherwise leave drafts, or only some files replaced.
#[cfg(unix)]
#[allow(unsafe_code)]
pub(super) fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
    use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

    static HELD: AtomicI32 = AtomicI32::new(0);
    extern "C" fn hold(signal: libc::c_int) {
        HELD.store(signal, SeqCst);
    }
    let hold = hold as extern "C" fn(libc::c_int) as libc::sighandler_t;
    // With SIGXFSZ ignored, passing `ulimit -f` is an error like a full disk.
    let during = [
        (libc::SIGINT, hold),
        (libc::SIGTERM, hold),
        (libc::SIGHUP, hold),
        (libc::SIGXFSZ, libc::SIG_IGN),
    ];
    // SAFETY: the only handler stores to an atomic, which any thread may do at any moment.
    let set = |(signal, action)| (signal, unsafe { libc::signal(signal, action) });
    let before = during.map(set);
    let written = write();
    let _ = before.map(set);
    if let signal @ 1.. = HELD.swap(0, SeqCst) {
        // SAFETY: this does what the signal would have done.
        unsafe { libc::raise(signal) };
    }
    written
}

#[cfg(not(unix))]
pub(super) fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
    write()
}
