//! A monitor that opens must judge any samples, and stay a monitor as it learns from them.

use libfuzzer_sys::arbitrary::Unstructured;
use sneq_formats::message::checksum;
use sneq_input::{InputFile, Notes, RecordingStream, read_recording};
use sneq_runtime::monitor::{Hold, Learner, Monitor, Progress, Watcher};
use sneq_runtime::signal::Extractor;

use crate::arrays::damage;

const FILE: &[u8] = include_bytes!("../../runtime/tests/fixtures/monitor-1.sneq");
const CHECKSUM_AT: usize = 12;
const BODY_AT: usize = 16;
/// Two channels of 16 bits at 8 kHz, for ever.
const WAV_HEAD: &[u8] = b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x02\0\x40\x1f\0\0\0\x7d\0\0\x04\0\x10\0data\xff\xff\xff\xff";

/// Opens `bytes` as they are, and then a monitor that they damage, with a good checksum.
pub fn damaged(bytes: &[u8]) {
    let samples = bytes.array_windows().map(|&pair| i16::from_le_bytes(pair));
    let samples = Vec::from_iter(samples.cycle().take(4096));
    question(bytes, &samples);
    let mut file = FILE.to_vec();
    if damage(&mut file, &mut Unstructured::new(bytes)).is_ok() {
        let sum = checksum(&file[BODY_AT..]);
        file[CHECKSUM_AT..BODY_AT].copy_from_slice(&sum.to_le_bytes());
        question(&file, &samples);
    }
}

fn question(file: &[u8], samples: &[i16]) {
    let Ok(monitor) = Monitor::open(file) else {
        return;
    };
    let buffer = &mut vec![0; Extractor::buffer_len(monitor.framing())];
    let mut watcher =
        Watcher::new(monitor, Hold::new(1), buffer).expect("the buffer is as long as it asks");
    let memory = &mut vec![0; Learner::memory_bytes(&monitor.description(), 24) + 1024];
    let mut learner = Learner::resume(&monitor, memory).ok();
    let (mut rest, mut copy) = (samples, samples);
    while let Some(verdict) = watcher.push(&mut rest) {
        assert!(usize::from(verdict.state) < monitor.states());
        if let Some(learner) = &mut learner {
            assert!(learner.push(&mut copy).is_some());
            while learner.step() == Progress::Working {}
        }
    }
    if let Some(learner) = &mut learner {
        let _ = learner.accept(None);
        assert!(learner.monitor().is_some());
    }
}

/// Reads `bytes` after a WAV header that they damage. A stream of them gives what the file gives.
pub fn wav(bytes: &[u8]) {
    let mut file = [WAV_HEAD, bytes].concat();
    let _ = damage(&mut file, &mut Unstructured::new(bytes));
    let (options, columns, notes) = (Default::default(), &Default::default(), &mut Notes::new());
    let whole = InputFile::from_reader(String::new(), &*file)
        .and_then(|file| read_recording(&file, options, columns, notes));
    let Some(whole) = whole.ok().filter(|whole| whole.rate.is_some()) else {
        return;
    };
    let mut stream = RecordingStream::open(String::new(), &*file, options, columns.clone())
        .expect("the file opened");
    let pieces = std::iter::from_fn(|| stream.read(3, notes).expect("the file was read"));
    assert!(
        pieces
            .flat_map(|piece| piece.values)
            .eq(whole.values.iter().copied())
    );
    assert!(whole.values.iter().all(|value| value.is_finite()));
}
