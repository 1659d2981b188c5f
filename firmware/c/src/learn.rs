//! Learning a monitor on the device.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use sneq_runtime::monitor::{Description, Framing, Hold, Learner, Progress};

use crate::foreign::{Holds, array_mut, fill, held, put, status};
use crate::status::*;
use crate::watch::{SneqSamples, SneqVerdict, open, push};

/// The most bytes in a monitor.
pub const SNEQ_MONITOR_MAX_BYTES: usize = 4096;
/// In place of a state's number, asks for a new state.
pub const SNEQ_NEW_STATE: u8 = 255;
/// A refit has ended, and has changed the monitor. This is the moment to save it.
pub const SNEQ_CHANGED: SneqStatus = 2;

/// What a new monitor is to be. A field that is left zero has its default.
#[repr(C)]
pub struct SneqLesson {
    /// The samples in a row.
    pub channels: u32,
    /// The rows in a window, from 8 to 32,768. By default each row is a point, of values from -128 to 127.
    pub window: u32,
    /// The rows from one window's start to the next one's. By default, a window.
    pub hop: u32,
    /// Rows a second, for the host's messages.
    pub rate: u32,
    /// The millionths of normal windows that may raise the alarm. By default 10,000.
    pub false_alarms: u32,
    /// The states to find, up to 32. By default, as many as there are.
    pub clusters: u8,
}

/// Learns a monitor in short steps. It takes every window as normal while it is taught. After that it learns only
/// from normal windows, and from alarms that it is told to accept.
#[repr(C)]
pub struct SneqLearner {
    aligned: [u64; 40],
    opaque: [usize; 100],
}

// SAFETY: no other handle has this mark.
unsafe impl Holds<(Learner<'static>, Hold)> for SneqLearner {
    const MARK: u32 = u32::from_le_bytes(*b"LRNR");
}

/// # Safety
///
/// The header's contract.
unsafe fn started(learner: *mut SneqLearner) -> OrStatus<&'static mut Learner<'static>> {
    // SAFETY: by that contract, the handle and its memory outlast every use.
    unsafe { Ok(&mut (*held(learner)?).0) }
}

fn described(lesson: Option<&SneqLesson>) -> Option<Description<'static>> {
    let lesson = lesson?;
    let [channels, window, hop] =
        [lesson.channels, lesson.window, lesson.hop].map(|field| field as usize);
    let framing = match (window, hop) {
        (0, 0) => Framing::points(channels),
        (_, 0) => Framing::windows(channels, window, window),
        _ => Framing::windows(channels, window, hop),
    };
    let description = Description::new(framing?)
        .with_rate(lesson.rate)
        .with_clusters(lesson.clusters);
    let description = match lesson.false_alarms {
        0 => description,
        millionths => description.with_false_alarms(millionths),
    };
    description.is_valid().then_some(description)
}

/// The memory, at any alignment, in which a learner keeps `windows` windows, from 16 to 1,024; or 0 if a field of
/// `lesson` is out of range.
#[unsafe(no_mangle)]
pub extern "C" fn sneq_learn_memory_bytes(lesson: Option<&SneqLesson>, windows: usize) -> usize {
    described(lesson).map_or(0, |description| {
        Learner::memory_bytes(&description, windows)
    })
}

/// Starts to be taught, and keeps as many windows as `memory` has room for. `hold` is as in `sneq_watch_start`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_learn_start(
    learner: *mut SneqLearner,
    lesson: Option<&SneqLesson>,
    hold: u16,
    memory: *mut c_void,
    memory_bytes: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe {
        fill(learner, || {
            let description = described(lesson).ok_or(SNEQ_ERROR_ARGUMENT)?;
            let new = Learner::new(description, array_mut(memory.cast(), memory_bytes)?);
            Ok((new.map_err(of_monitoring)?, Hold::new(hold)))
        })
    }
}

/// Goes on from the bytes of `monitor`, as after a power cut. They are copied, so their flash may be written again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_learn_resume(
    learner: *mut SneqLearner,
    monitor: *const c_void,
    length: usize,
    hold: u16,
    memory: *mut c_void,
    memory_bytes: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe {
        fill(learner, || {
            let resumed = Learner::resume(
                &open(monitor, length)?,
                array_mut(memory.cast(), memory_bytes)?,
            );
            Ok((resumed.map_err(of_monitoring)?, Hold::new(hold)))
        })
    }
}

/// Takes from `samples` until a window ends or none are left. Gives SNEQ_UNFINISHED if no window ended, or if there is
/// no monitor to judge it yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_learn_push(
    learner: *mut SneqLearner,
    samples: Option<&mut SneqSamples>,
    verdict: Option<&mut MaybeUninit<SneqVerdict>>,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe {
        let (learner, hold) = &mut *held(learner)?;
        push(samples, verdict, |samples| {
            learner.push(samples).map(|verdict| hold.apply(verdict))
        })
    })
}

/// Forgets the window under way, as after a gap in the stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_learn_gap(learner: *mut SneqLearner) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe { started(learner) }.map(Learner::restart))
}

/// Does a bounded part of any refit that is due. Gives SNEQ_UNFINISHED while there is more, and SNEQ_CHANGED when a
/// taught monitor has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_learn_step(learner: *mut SneqLearner) -> SneqStatus {
    status(|| {
        // SAFETY: the header's contract.
        let learner = unsafe { started(learner)? };
        match learner.step() {
            Progress::Working => Err(SNEQ_UNFINISHED),
            Progress::Changed if !learner.is_being_taught() => Err(SNEQ_CHANGED),
            _ => Ok(()),
        }
    })
}

/// Stops taking every window as normal. The steps that follow make the monitor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_learn_finish_teaching(learner: *mut SneqLearner) -> SneqStatus {
    status(|| {
        // SAFETY: the header's contract.
        unsafe { started(learner)? }
            .finish_teaching()
            .map_err(of_monitoring)
    })
}

/// Makes the latest alarm normal, as part of `state` or as SNEQ_NEW_STATE, and gives that state's number.
/// The monitor changes at once, with no step to say so: save it now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_learn_accept(
    learner: *mut SneqLearner,
    state: u8,
    number: Option<&mut MaybeUninit<u8>>,
) -> SneqStatus {
    status(|| {
        let (number, state) = (
            number.ok_or(SNEQ_ERROR_ARGUMENT)?,
            (state != SNEQ_NEW_STATE).then_some(state),
        );
        // SAFETY: the header's contract.
        let accepted = unsafe { started(learner)? }.accept(state);
        put(Some(number), accepted.map_err(of_monitoring)?)
    })
}

/// Gives the bytes of its monitor, to be saved. They lie in its memory, until the next call on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_learn_monitor(
    learner: *mut SneqLearner,
    monitor: Option<&mut MaybeUninit<*const u8>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> SneqStatus {
    status(|| {
        // SAFETY: the header's contract.
        let bytes = unsafe { started(learner)? }
            .monitor()
            .ok_or(SNEQ_ERROR_TOO_EARLY)?
            .as_bytes();
        put(monitor, bytes.as_ptr()).and_then(|()| put(length, bytes.len()))
    })
}

const _: () = assert!(SNEQ_MONITOR_MAX_BYTES == sneq_runtime::monitor::MAX_BYTES);
