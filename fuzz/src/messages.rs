//! Both ends of the link: whatever arrives, a frame gets its reply and the device keeps a model.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use sneq_formats::message::{
    CHUNK_BYTES, Cut, Frame, Job, Kernel, Receiver, Reply, Request, Sample, checksum, unpack_hits,
};
use sneq_runtime::serve::{Link, serve};
use sneq_runtime::store::{RamFlash, Store};

const SLOT_BYTES: usize = 2048;
const WORKSPACE_BYTES: usize = 8192;

/// The wire's form of `body`, which need not be a message.
fn framed(body: &[u8]) -> Vec<u8> {
    let plain = [body, &checksum(body).to_le_bytes()].concat();
    [vec![0], cobs::encode_vec(&plain), vec![0]].concat()
}

/// Takes `bytes` as noise and as the body of a frame. A good frame after either must arrive.
pub fn frames(bytes: &[u8]) {
    let good = Frame::new(7, &Reply::Done).expect("it is short");
    let mut receiver = Receiver::new();
    for wire in [bytes, &framed(bytes)] {
        for &byte in wire {
            if !receiver.push(byte) {
                continue;
            }
            match receiver.message() {
                Some(Reply::Hits(hits)) => unpack_hits(hits).for_each(drop),
                Some(Reply::Refused(refusal)) => assert!(!refusal.to_string().is_empty()),
                _ => {}
            }
            if let Some(request) = receiver.message::<Request>() {
                assert!(Frame::new(0, &request).is_some());
            }
        }
        for &byte in good.bytes() {
            receiver.push(byte);
        }
        assert_eq!(receiver.message(), Some(Reply::Done));
    }
}

/// The host's side: what is still to send, and the sequence number of the latest reply.
struct Script {
    wire: std::vec::IntoIter<u8>,
    answered: Option<u32>,
}

impl Link for Script {
    fn receive(&mut self) -> Option<u8> {
        self.wire.next()
    }

    fn send(&mut self, frame: &[u8]) {
        let mut receiver = Receiver::new();
        assert_eq!(frame.iter().filter(|&&byte| receiver.push(byte)).count(), 1);
        assert!(receiver.message::<Reply>().is_some());
        self.answered = receiver.sequence();
    }
}

/// Sends the requests that `bytes` describe to a device with a model.
pub fn requests(bytes: &[u8]) {
    let source = &mut Unstructured::new(bytes);
    let Ok(Ok(model)) = crate::model::parts(source).map(|parts| parts.to_bytes()) else {
        return;
    };
    let mut wire = Wire::default();
    let length = model.len() as u32;
    wire.transfer(Request::BeginModel { length }, &model);
    while !source.is_empty() && wire.exchange(source, &model).is_ok() {}
    // No other frame has this number, so it cannot pass for a retry.
    wire.sequence = u32::MAX - 1;
    wire.send(Request::Info);

    let mut script = Script {
        wire: wire.bytes.into_iter(),
        answered: None,
    };
    let mut flash = [0xff; 3 * SLOT_BYTES];
    let mut store = Store::new(RamFlash(&mut flash), SLOT_BYTES).expect("two slots fit");
    serve("fuzz", &mut script, &mut store, &mut [0; WORKSPACE_BYTES]);
    assert_eq!(script.answered, Some(u32::MAX));
    assert!(store.model().is_ok());
}

#[derive(Default)]
struct Wire {
    bytes: Vec<u8>,
    sequence: u32,
}

impl Wire {
    fn send(&mut self, request: Request) {
        self.sequence += 1;
        let frame = Frame::new(self.sequence, &request).expect("it is short");
        self.bytes.extend(frame.bytes());
    }

    fn transfer(&mut self, begin: Request, data: &[u8]) {
        self.send(begin);
        for (offset, bytes) in (0..).step_by(CHUNK_BYTES).zip(data.chunks(CHUNK_BYTES)) {
            self.send(Request::Data { offset, bytes });
        }
        self.send(Request::End);
    }

    /// Adds a frame of any content, or one of the exchanges whose checksums a fuzzer would never find.
    fn exchange(&mut self, source: &mut Unstructured, model: &[u8]) -> Result<()> {
        let kind = source.int_in_range(0..=3)?;
        let length = source.arbitrary::<u8>()?.into();
        let data = source.bytes(source.len().min(length))?;
        match kind {
            0 => self.bytes.extend(framed(data)),
            1 => {
                let file = [&model[..model.len().saturating_sub(data.len())], data].concat();
                let length = file.len() as u32;
                self.transfer(Request::BeginModel { length }, &file);
            }
            2 => {
                let job = job(source, data.len())?;
                let points = &data[..job.points as usize * job.point_bytes()];
                let (length, checksum) = (points.len() as u32, checksum(points));
                self.transfer(Request::BeginPoints { length }, points);
                self.send(Request::Cluster { job, checksum });
            }
            _ => {
                let (job, bits) = (job(source, data.len())?, source.arbitrary()?);
                self.transfer(Request::BeginStream { job, bits }, data);
            }
        }
        Ok(())
    }
}

/// A clustering of as many points as `bytes` hold.
fn job(source: &mut Unstructured, bytes: usize) -> Result<Job> {
    let cuts = [
        Cut::Default,
        Cut::Threshold(source.arbitrary()?),
        Cut::Density(source.arbitrary()?),
    ];
    let cut = *source.choose(&cuts)?;
    let kernels = [
        Kernel::Sign,
        Kernel::Binary(cut),
        Kernel::Quantised(source.int_in_range(0..=5)?, cut),
        Kernel::Sparse(cut),
        Kernel::Neighbours,
        Kernel::Linear,
    ];
    let mut job = Job {
        points: 0,
        dims: source.int_in_range(1..=20)?,
        sample: *source.choose(&[Sample::I8, Sample::U8, Sample::I16])?,
        clusters: source.int_in_range(0..=5)?,
        kernel: *source.choose(&kernels)?,
        centre: source.arbitrary()?,
        seed: source.arbitrary()?,
    };
    job.points = (bytes / job.point_bytes()) as u32;
    Ok(job)
}
