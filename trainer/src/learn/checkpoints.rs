//! Keeping a run's state in files, so that a run which was stopped goes on to the same result.
//!
//! A run is a fixed series of *legs*, each some steps of one network, and what lies between them follows from the seed.
//! So a second run does everything again, but starts each leg from the last state that the first one saved of it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io};

use candle_core::{Device, Tensor};
use sneq_input::message;

use super::embedding::Course;
use super::ops::Adam;
use crate::error::{Error, Result};
use crate::output::{self, Outputs};
use crate::progress::Progress;

const EXTENSION: &str = "checkpoint";
/// The name of the [`Course`] among the tensors.
const COURSE: &str = "course";
/// Between two saves, training goes on for at least so long, and so many times as long as the last one took.
const LEAST_WAIT: Duration = Duration::from_secs(if cfg!(test) { 0 } else { 1 });
const WAIT_A_SAVE: u32 = if cfg!(test) { 0 } else { 20 };

/// A folder in which training keeps its state: see [`Settings::checkpoints`](super::Settings::checkpoints).
///
/// A run with the same data, settings and version of sneq goes on from there. On the CPU it ends with the same bytes as
/// one that was never stopped.
#[derive(Clone, Debug)]
pub struct Checkpoints(Arc<Folder>);

#[derive(Debug)]
struct Folder {
    path: PathBuf,
    /// The files of the runs that have opened it.
    used: std::sync::Mutex<Vec<PathBuf>>,
}

impl Checkpoints {
    /// Training creates the folder if there is none.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let (path, used) = (folder.into(), Default::default());
        Checkpoints(Arc::new(Folder { path, used }))
    }

    /// Deletes the files that training kept here. Call it once the model is safe.
    pub fn clear(&self) {
        // What cannot be deleted only takes room.
        self.used()
            .drain(..)
            .for_each(|file| drop(fs::remove_file(file)));
    }

    fn used(&self) -> std::sync::MutexGuard<'_, Vec<PathBuf>> {
        (self.0.used.lock()).unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub(super) fn open(&self, fingerprint: u64, progress: Progress) -> Result<Journal> {
        let (folder, run) = (&self.0.path, format!("{fingerprint:016x}-"));
        output::create_folder(folder)?;
        let journal = Journal {
            folder: self.clone(),
            run,
            legs: AtomicUsize::new(0),
        };
        Outputs::claim(&[&journal.file(0)], &[], progress)?;
        let names = fs::read_dir(folder).into_iter().flatten().flatten();
        let names = names.filter_map(|entry| entry.file_name().into_string().ok());
        let (own, others): (Vec<_>, Vec<_>) = (names.filter(|name| name.ends_with(EXTENSION)))
            .partition(|name| name.starts_with(&journal.run));
        if !own.is_empty() {
            progress.note(message!(
                "going on from the checkpoints in {}",
                folder.display()
            ));
        } else if !others.is_empty() {
            progress.warn(message!("the checkpoints in {} are of other data or settings, so training starts afresh", folder.display();
                "repeat their command to go on with them, or delete them"));
        }
        Ok(journal)
    }
}

/// The checkpoints of one run.
pub(crate) struct Journal {
    folder: Checkpoints,
    /// What the names of its files start with.
    run: String,
    legs: AtomicUsize,
}

impl Journal {
    fn file(&self, leg: usize) -> PathBuf {
        (self.folder.0.path).join(format!("{}{leg}.{EXTENSION}", self.run))
    }
}

/// Some steps of one network. With no journal it does nothing.
pub(super) struct Leg {
    file: Option<PathBuf>,
    /// The steps that the file holds.
    saved: usize,
    next_save: Instant,
}

impl Leg {
    /// Starts the next leg of `journal`, and puts what was saved of it in `course` and the `optimisers`' tables.
    pub fn start(
        journal: Option<&Journal>,
        course: &mut Course,
        optimisers: &mut [Adam],
    ) -> Result<Self> {
        let file = journal.map(|journal| {
            let file = journal.file(journal.legs.fetch_add(1, Ordering::Relaxed));
            journal.folder.used().push(file.clone());
            file
        });
        if let Some(file) = file.as_ref().filter(|file| file.exists()) {
            let restored = fs::read(file).and_then(|bytes| restore(&bytes, optimisers));
            *course = restored.map_err(|cause| {
                Error::Failed(message!("cannot go on from {}: {cause}", file.display(); "delete it, and those steps are taken again"))
            })?;
        }
        Ok(Leg {
            file,
            saved: course.steps(),
            next_save: Instant::now() + LEAST_WAIT,
        })
    }

    /// Saves the state, if the last save is long enough ago.
    pub fn pause(&mut self, course: &Course, optimisers: &[Adam]) -> Result<()> {
        match Instant::now() < self.next_save {
            true => Ok(()),
            false => self.save(course, optimisers),
        }
    }

    pub fn save(&mut self, course: &Course, optimisers: &[Adam]) -> Result<()> {
        let Some(file) = self.file.as_ref().filter(|_| course.steps() > self.saved) else {
            return Ok(());
        };
        let start = Instant::now();
        let mut outputs = Outputs::claim(&[file], &[], Progress::SILENT)?;
        outputs.put(file, to_bytes(course, optimisers)?)?;
        outputs.replace()?;
        self.saved = course.steps();
        self.next_save = Instant::now() + LEAST_WAIT.max(WAIT_A_SAVE * start.elapsed());
        Ok(())
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut checksum = flate2::Crc::new();
    checksum.update(bytes);
    checksum.sum().to_le_bytes()
}

/// Safetensors, and then their CRC-32.
fn to_bytes(course: &Course, optimisers: &[Adam]) -> Result<Vec<u8>> {
    let json = serde_json::to_vec(course).map_err(Error::failed)?;
    let mut tensors = vec![(COURSE.to_owned(), Tensor::new(json, &Device::Cpu)?)];
    for (index, optimiser) in optimisers.iter().enumerate() {
        let named = (0..).map(|part| format!("{index}.{part}"));
        tensors.extend(named.zip(optimiser.state()?));
    }
    let mut bytes = safetensors::serialize(tensors, None).map_err(Error::failed)?;
    bytes.extend(checksum(&bytes));
    Ok(bytes)
}

fn restore(file: &[u8], optimisers: &mut [Adam]) -> io::Result<Course> {
    let damaged = || io::Error::other("it is damaged");
    let (bytes, _) = (file.split_last_chunk())
        .filter(|(bytes, sum)| checksum(bytes) == **sum)
        .ok_or_else(damaged)?;
    let mut tensors =
        candle_core::safetensors::load_buffer(bytes, &Device::Cpu).map_err(io::Error::other)?;
    let json = tensors.get(COURSE).ok_or_else(damaged)?.to_vec1();
    let course: Course = serde_json::from_slice(&json.map_err(io::Error::other)?)?;
    for (index, optimiser) in optimisers.iter_mut().enumerate() {
        let state = (0..).map_while(|part| tensors.remove(&format!("{index}.{part}")));
        (optimiser.restore(&Vec::from_iter(state), course.steps())).map_err(io::Error::other)?;
    }
    Ok(course)
}
