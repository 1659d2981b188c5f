//! Watching a machine with a monitor.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use sneq_runtime::monitor::{Feature, Hold, Monitor, Verdict, Watcher};
use sneq_runtime::signal::Extractor;

use crate::foreign::{Holds, Out, array, array_mut, fill, held, put, status};
use crate::status::*;

/// A monitor, read in place, with the window under way.
#[repr(C)]
pub struct SneqWatcher {
    aligned: u64,
    opaque: [usize; 30],
}

// SAFETY: no other handle has this mark.
unsafe impl Holds<Watcher<'static>> for SneqWatcher {
    const MARK: u32 = u32::from_le_bytes(*b"WTCH");
}

/// The power in a band. A step is 0.75 dB.
pub const SNEQ_FEATURE_BAND: u8 = 0;
/// The size of the mean against the variation about it.
pub const SNEQ_FEATURE_LEVEL: u8 = 1;
/// How much of the variation comes in spikes.
pub const SNEQ_FEATURE_SPIKINESS: u8 = 2;
/// The correlation with the channel before.
pub const SNEQ_FEATURE_COUPLING: u8 = 3;
/// The sample itself, where each row is a point.
pub const SNEQ_FEATURE_VALUE: u8 = 4;

/// What a monitor says of one window.
#[repr(C)]
pub struct SneqVerdict {
    /// In thousandths of the threshold.
    pub novelty: u32,
    /// The nearest state.
    pub state: u8,
    /// Whether the novelty is above the threshold, and has been for as long as the hold.
    pub alarm: bool,
    /// The channel that is most unusual, from 0.
    pub channel: u8,
    /// What is most unusual there: one of SNEQ_FEATURE_*.
    pub feature: u8,
    /// Where a band starts, in 128ths of the sample rate.
    pub band_from: u8,
    /// Where it ends.
    pub band_to: u8,
    /// How far that feature is above normal, in its own steps.
    pub excess: i16,
}

impl From<Verdict> for SneqVerdict {
    fn from(verdict: Verdict) -> Self {
        let (feature, band_from, band_to) = match verdict.unusual.feature {
            Feature::Band { from, to } => (SNEQ_FEATURE_BAND, from, to),
            Feature::Level => (SNEQ_FEATURE_LEVEL, 0, 0),
            Feature::Spikiness => (SNEQ_FEATURE_SPIKINESS, 0, 0),
            Feature::Coupling => (SNEQ_FEATURE_COUPLING, 0, 0),
            _ => (SNEQ_FEATURE_VALUE, 0, 0),
        };
        SneqVerdict {
            novelty: verdict.novelty,
            state: verdict.state,
            alarm: verdict.alarm,
            channel: verdict.unusual.channel,
            feature,
            band_from,
            band_to,
            excess: verdict.unusual.excess,
        }
    }
}

/// Interleaved samples that have yet to be taken. They need not be whole rows.
#[repr(C)]
pub struct SneqSamples {
    /// The next one.
    pub next: *const i16,
    /// How many are left.
    pub count: usize,
}

/// # Safety
///
/// The header's contract.
pub(crate) unsafe fn open(bytes: *const c_void, length: usize) -> OrStatus<Monitor<'static>> {
    // SAFETY: by that contract, the bytes outlast every use.
    let bytes = unsafe { array(bytes.cast(), length)? };
    let is_other = |error| Some(of_model(error)).filter(|_| Monitor::is_monitor(bytes));
    Monitor::open(bytes).map_err(|error| is_other(error).unwrap_or(SNEQ_ERROR_NO_MODEL))
}

/// Has `take` take from `samples`, and gives its verdict.
///
/// # Safety
///
/// The header's contract.
pub(crate) unsafe fn push(
    samples: Option<&mut SneqSamples>,
    verdict: Out<'_, SneqVerdict>,
    take: impl FnOnce(&mut &[i16]) -> Option<Verdict>,
) -> OrStatus {
    let (samples, verdict) = samples.zip(verdict).ok_or(SNEQ_ERROR_ARGUMENT)?;
    // SAFETY: the header's contract.
    let mut rest = unsafe { array(samples.next, samples.count)? };
    let found = take(&mut rest);
    (samples.next, samples.count) = (rest.as_ptr(), rest.len());
    put(Some(verdict), found.ok_or(SNEQ_UNFINISHED)?.into())
}

/// The length of the buffer that watching with this monitor takes, or 0 if it does not open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_watch_buffer_length(monitor: *const c_void, length: usize) -> usize {
    // SAFETY: the header's contract.
    unsafe { open(monitor, length) }.map_or(0, |monitor| Extractor::buffer_len(monitor.framing()))
}

/// Checks the bytes of `monitor`, at any alignment and followed by anything, and starts to watch with it. A state or
/// an alarm changes only once `hold` windows in a row agree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_watch_start(
    watcher: *mut SneqWatcher,
    monitor: *const c_void,
    length: usize,
    hold: u16,
    buffer: *mut i16,
    buffer_length: usize,
) -> SneqStatus {
    // SAFETY: the header's contract.
    unsafe {
        fill(watcher, || {
            let buffer = array_mut(buffer, buffer_length)?;
            Watcher::new(open(monitor, length)?, Hold::new(hold), buffer).map_err(of_monitoring)
        })
    }
}

/// Takes from `samples` until a window ends, and gives the verdict on it; or takes them all, and gives SNEQ_UNFINISHED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_watch_push(
    watcher: *mut SneqWatcher,
    samples: Option<&mut SneqSamples>,
    verdict: Option<&mut MaybeUninit<SneqVerdict>>,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe {
        let watcher = &mut *held(watcher)?;
        push(samples, verdict, |samples| watcher.push(samples))
    })
}

/// Forgets the window under way, as after a gap in the stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_watch_gap(watcher: *mut SneqWatcher) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe { held(watcher).map(|watcher| (*watcher).restart()) })
}
