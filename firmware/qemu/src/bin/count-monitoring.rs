//! Learns a monitor from the loaded samples and then watches them, and counts the instructions and the RAM of both.
//!
//! The loaded bytes start with the channels, the rows in a window and the windows, each a little-endian `u32`.
#![no_std]
#![no_main]

use defmt::unwrap;
use sneq_qemu::{BOARD, entry, meter};
use sneq_runtime::monitor::{
    Description, Framing, Hold, Learner, Monitor, Progress, Watcher, judge,
};
use sneq_runtime::signal::Extractor;

/// The windows that are watched, spread over all that were loaded.
const WATCHED: usize = 32;

#[entry]
fn main() -> ! {
    meter::start();
    let (&[channels, window, count, ..], _) = sneq_qemu::loaded().as_chunks() else {
        defmt::panic!("nothing is loaded");
    };
    let [channels, window, count] =
        [channels, window, count].map(|field| u32::from_le_bytes(field) as usize);
    let framing = unwrap!(Framing::windows(channels, window, window));
    let samples: &[i16] =
        bytemuck::cast_slice(&sneq_qemu::loaded()[12..][..2 * channels * window * count]);

    let memory = &mut [0_i16; BOARD.workspace_bytes as usize / 2];
    let bytes = bytemuck::cast_slice_mut(memory);
    let ((file, used), stack) = meter::stack_bytes(|| count_learning(framing, samples, bytes));
    meter::report("learn-ram", (used + stack) as u64, 1);

    // The file moves to the front of the memory, which then stands in for flash.
    let start = file.start as usize - bytes.as_ptr().addr();
    let length = file.end as usize - file.start as usize;
    bytes.copy_within(start..start + length, 0);
    let (file, buffer) = memory.split_at_mut(length.div_ceil(2));
    let (file, buffer) = (
        bytemuck::cast_slice(file),
        &mut buffer[..Extractor::buffer_len(framing)],
    );
    let windows = samples
        .chunks(channels * window)
        .step_by(count.div_ceil(WATCHED));

    let (alarms, stack) = meter::stack_bytes(|| watch(file, buffer, windows.clone()));
    meter::report(
        "watch-ram",
        (stack + 2 * (buffer.len() - channels * window)) as u64,
        1,
    );
    defmt::println!("alarms {=usize}", alarms);
    count_watching(unwrap!(Monitor::open(file).ok()), buffer, windows);
    sneq_qemu::exit()
}

/// Returns where the monitor lies, and the bytes of `memory` that were needed.
fn count_learning(
    framing: Framing,
    mut samples: &[i16],
    memory: &mut [u8],
) -> (core::ops::Range<*const u8>, usize) {
    let description = Description::new(framing);
    let mut learner = unwrap!(Learner::new(description, memory).ok());
    let (mut longest_refit, mut longest_step) = (0, 0);
    while learner.is_being_taught() {
        if samples.is_empty() {
            unwrap!(learner.finish_teaching().ok());
        }
        learner.push(&mut samples);
        let (mut progress, mut refit) = (Progress::Working, 0);
        while progress == Progress::Working {
            let step;
            (progress, step) = meter::instructions(|| learner.step());
            (refit, longest_step) = (refit + step, longest_step.max(step));
        }
        longest_refit = longest_refit.max(refit);
    }
    meter::report("learn-windows", learner.stored() as u64, 1);
    meter::report("refit", longest_refit, 1_000_000);
    meter::report("refit-step", longest_step, 1_000_000);
    let used = Learner::memory_bytes(&description, learner.capacity());
    let monitor = unwrap!(learner.monitor());
    defmt::println!("monitor {=u32:08x}", monitor.checksum());
    (monitor.as_bytes().as_ptr_range(), used)
}

fn watch<'a>(file: &[u8], buffer: &mut [i16], windows: impl Iterator<Item = &'a [i16]>) -> usize {
    let monitor = unwrap!(Monitor::open(file).ok());
    let mut watcher = unwrap!(Watcher::new(monitor, Hold::new(1), buffer).ok());
    windows
        .filter(|window| unwrap!(watcher.push(&mut &**window)).alarm)
        .count()
}

fn count_watching<'a>(
    monitor: Monitor<'_>,
    buffer: &mut [i16],
    windows: impl Iterator<Item = &'a [i16]>,
) {
    let mut extractor = unwrap!(Extractor::new(monitor.framing(), buffer));
    let mut longest = 0;
    for (index, mut window) in windows.enumerate() {
        let samples = window.len() as u64;
        let (features, extracting) = meter::instructions(|| unwrap!(extractor.push(&mut window)));
        if index == 0 {
            meter::report("features", extracting, samples);
        }
        longest = longest.max(meter::instructions(|| judge(&monitor, features)).1);
    }
    meter::report("verdict", longest, 1);
}
