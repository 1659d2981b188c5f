//! A monitor that owns its bytes.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use sneq_formats::model::Error as Fault;
use sneq_formats::monitor::{MAX_BYTES, Monitor};
use sneq_formats::signature::ADDED_BYTES;
use sneq_input::message;
use sneq_runtime::monitor::Learner;
use sneq_runtime::signal::Extractor;

use crate::error::{Error, Result};
use crate::output;

/// A monitor on the host.
#[derive(Clone)]
pub struct MonitorFile {
    path: Option<PathBuf>,
    bytes: Vec<u8>,
}

fn first_bytes(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take((MAX_BYTES + ADDED_BYTES) as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl MonitorFile {
    /// Reads and checks the file at `path`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let unreadable = |error| {
            Error::Model(message!(
                "cannot read the monitor {}: {error}",
                path.display()
            ))
        };
        Self::new(Some(path), first_bytes(path).map_err(unreadable)?)
    }

    /// Whether `path` is a plain file that starts as a monitor does, and a model does not.
    pub fn is_at(path: &Path) -> bool {
        path.is_file() && first_bytes(path).is_ok_and(|bytes| Monitor::is_monitor(&bytes))
    }

    /// The monitor in `bytes`.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::new(None, bytes)
    }

    fn new(path: Option<&Path>, mut bytes: Vec<u8>) -> Result<Self> {
        let length = Monitor::open(&bytes).map(|monitor| monitor.as_bytes().len());
        let length = length.map_err(|fault| {
            let path = path.map_or(String::new(), |path| format!(" {}", path.display()));
            Error::Model(match fault {
                Fault::Version { .. } | Fault::UnknownSection(_) => {
                    message!("cannot open the monitor{path}: {fault}"; "use a newer sneq")
                }
                _ if Monitor::is_monitor(&bytes) => {
                    message!("cannot open the monitor{path}: {fault}"; "copy it again from its source, or fit it again")
                }
                _ => message!("the file{path} is not a monitor"; "name one that `sneq monitor fit` wrote"),
            })
        })?;
        bytes.truncate(length);
        let path = path.map(Path::to_owned);
        Ok(MonitorFile { path, bytes })
    }

    /// What `learner` knows now.
    pub(super) fn of(learner: &mut Learner<'_>) -> Result<Self> {
        let monitor = learner
            .monitor()
            .ok_or(Error::Failed(message!("no monitor could be learned")))?;
        Self::from_bytes(monitor.as_bytes().to_vec())
    }

    /// The monitor as the runtime reads it.
    pub fn view(&self) -> Monitor<'_> {
        Monitor::open(&self.bytes).expect("it was checked when it was read")
    }

    /// Replaces the file at `path` in one step.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        output::replace(path.as_ref(), &self.bytes)
    }

    /// The numbers of its states, in order. One that a refit merged away is missing.
    pub fn states(&self) -> Vec<u8> {
        let mut states: Vec<u8> = self.view().prototypes().map(|row| row.state).collect();
        states.sort_unstable();
        states.dedup();
        states
    }

    /// How each channel's value v becomes a sample, unless values are samples already.
    pub fn scale_in_words(&self) -> Option<String> {
        let scale = self.view().description().scale;
        let formula = |pair: &[[u8; 4]; 2]| match pair.map(f32::from_le_bytes) {
            [0.0, gain] => format!("v × {gain}"),
            [offset, gain] => format!("(v {:+}) × {gain}", -offset),
        };
        (!scale.is_empty()).then(|| Vec::from_iter(scale.iter().map(formula)).join("; "))
    }

    /// The RAM that a device needs to watch with it, beside the stack: a window and its features.
    pub fn workspace_bytes(&self) -> usize {
        Extractor::buffer_len(self.view().framing()) * size_of::<i16>()
    }

    /// How many windows a device keeps if it goes on learning in `ram` bytes. `None` if it cannot.
    pub fn windows_kept(&self, ram: usize) -> Option<usize> {
        let memory = &mut vec![0; ram.min(self.learning_bytes())];
        Learner::resume(&self.view(), memory)
            .ok()
            .map(|learner| learner.capacity())
    }

    /// RAM in which it goes on learning from as many windows as it ever can.
    pub(super) fn learning_bytes(&self) -> usize {
        // Accepted states add rows to three tables, none larger than a file.
        Learner::memory_bytes(&self.view().description(), Learner::MAX_CAPACITY) + 4 * MAX_BYTES
    }
}

/// The file's path, or "the monitor" if it has none.
impl fmt::Display for MonitorFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => path.display().fmt(out),
            None => out.write_str("the monitor"),
        }
    }
}

impl fmt::Debug for MonitorFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "MonitorFile({self}, {:08x})", self.view().checksum())
    }
}
