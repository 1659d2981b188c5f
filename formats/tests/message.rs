//! The bytes of every message of protocol version 1. Devices in the field speak them, so they never change.

use std::fmt::Debug;

use serde::{Deserialize, Serialize};
use sneq_formats::message::*;
use sneq_formats::monitor::{Description, Framing};
use sneq_formats::signature::SignatureFault;

const JOB: Job = Job {
    points: 300,
    dims: 128,
    sample: Sample::I16,
    clusters: 200,
    kernel: Kernel::Quantised(3, Cut::Threshold(1000)),
    centre: true,
    seed: 9,
};
const JOB_BYTES: [u8; 13] = [0xac, 2, 0x80, 1, 2, 200, 2, 3, 1, 0xe8, 7, 1, 9];

fn pin<'a, T: Serialize + Deserialize<'a> + PartialEq + Debug>(value: T, bytes: &'a [u8]) {
    assert_eq!(
        postcard::to_slice(&value, &mut [0; 64]).unwrap(),
        bytes,
        "{value:?}"
    );
    assert_framed_as_postcard_writes(0, &value);
    assert_eq!(postcard::from_bytes(bytes), Ok(value));
}

fn assert_framed_as_postcard_writes(sequence: u32, value: &impl Serialize) {
    let room = &mut [0; 256];
    let body = postcard::to_slice(&(sequence, value), room).unwrap();
    let mut wire = Frame::new(sequence, value).unwrap().bytes()[1..].to_vec();
    let length = cobs::decode_in_place(&mut wire).unwrap();
    assert_eq!(
        wire[..length],
        [body, &checksum(body).to_le_bytes()[..]].concat()
    );
}

#[test]
fn a_frame_holds_varints_of_every_length_and_other_types_as_postcard_writes_them() {
    for number in (0..64).flat_map(|bits| [1_u64 << bits, u64::MAX >> bits]) {
        let map = std::collections::BTreeMap::from([(number as u16, Some('é')), (9, None)]);
        assert_framed_as_postcard_writes(number as u32, &(number, number as i64, map, 0.5, ()));
    }
}

#[test]
#[rustfmt::skip]
fn requests() {
    pin(Request::Info, &[0]);
    pin(Request::BeginModel { length: 300 }, &[1, 0xac, 2]);
    pin(Request::BeginPoints { length: 5 }, &[2, 5]);
    pin(Request::Data { offset: 256, bytes: &[0, 7] }, &[3, 0x80, 2, 2, 0, 7]);
    pin(Request::End, &[4]);
    pin(
        Request::Recommend { members: &pack_member(258, -2), skip: 20, count: 10 },
        &[5, 6, 2, 1, 0, 0, 0xfe, 0xff, 20, 10],
    );
    pin(Request::Classify { node: 3 }, &[6, 3]);
    pin(Request::Find { name: "git", item: true }, b"\x07\x03git\x01");
    pin(Request::Name { node: 3 }, &[8, 3]);
    pin(Request::Cluster { job: JOB, checksum: 5 }, &[&[9][..], &JOB_BYTES, &[5]].concat());
    pin(Request::BeginStream { job: JOB, bits: 256 }, &[&[10][..], &JOB_BYTES, &[0x80, 2]].concat());
    pin(Request::Labels { first: 256 }, &[11, 0x80, 2]);
    pin(Request::History { nodes: &[2, 1, 0, 0], skip: 20, count: 10, allow_seen: true }, &[12, 4, 2, 1, 0, 0, 20, 10, 1]);
    pin(Request::ReadMonitor { offset: 256 }, &[13, 0x80, 2]);
    let description = Description::new(Framing::windows(1, 256, 64).unwrap()).with_scale(&[[[7; 4], [8; 4]]]);
    pin(
        Request::Teach(Lesson::new(&description, &mut [0; 24])),
        b"\x0e\x18\x01\0\0\0\0\x01\0\0\x40\0\0\0\0\0\0\0\x10\x27\0\0\0\0\0\0\x08\x07\x07\x07\x07\x08\x08\x08\x08",
    );
    pin(Request::Watch { hold: 3, learn: true }, &[15, 3, 1]);
    pin(Request::Samples { after_gap: true, bytes: &[0xfe, 0xff] }, &[16, 1, 2, 0xfe, 0xff]);
    pin(Request::Accept { state: Some(2) }, &[17, 1, 2]);
    let lists = sneq_formats::message::Lists { history: 1, dislikes: 2, denied: 300, vector: 4, is_node: true };
    pin(Request::Put { offset: 256, bytes: &[7] }, &[18, 0x80, 2, 1, 7]);
    pin(Request::Ask { lists, k: 30, skip: 20, allow_seen: false, diverse: 50 }, &[19, 1, 2, 0xac, 2, 4, 1, 30, 20, 0, 50]);
    pin(Request::Explain { lists, node: 9 }, &[20, 1, 2, 0xac, 2, 4, 1, 9]);
    pin(Request::Title { node: 9 }, &[21, 9]);
    pin(Request::Stamp { stored: 9 }, &[22, 9]);
    pin(Request::Key, &[23]);
}

#[test]
#[rustfmt::skip]
fn replies() {
    let model = ModelInfo { checksum: 5, bytes: 6, nodes: 7, fast_workspace_bytes: 8, small_workspace_bytes: 9 };
    let info = Info { version: VERSION, board: "pico", slot_bytes: 2, points_bytes: 3, workspace_bytes: 4, model: Ok(model) };
    let outcome = Outcome { clusters: 2, converged: true, stands_clear: false, kernel_bytes: 3, workspace_bytes: 4 };
    pin(Reply::Done, &[0]);
    pin(Reply::Refused(Refusal::Flash), &[1, 4]);
    pin(Reply::Working, &[2]);
    pin(Reply::Info(info), b"\x03\x01\x04pico\x02\x03\x04\x00\x05\x06\x07\x08\x09");
    pin(Reply::Info(Info { model: Err(ModelFault::Empty), ..info }), b"\x03\x01\x04pico\x02\x03\x04\x01\x00");
    pin(Reply::Hits(&pack_hit(258, -2)), &[4, 12, 2, 1, 0, 0, 0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff]);
    pin(Reply::Node(3), &[5, 3]);
    pin(Reply::Number(1 << 35), &[6, 0x80, 0x80, 0x80, 0x80, 0x80, 1]);
    pin(Reply::Text("git"), b"\x07\x03git");
    pin(Reply::Clustered(outcome), &[8, 2, 1, 0, 3, 4]);
    pin(Reply::Labels(&[0, 1]), &[9, 2, 0, 1]);
    pin(Reply::Bytes(&[7]), &[10, 1, 7]);
    pin(Reply::Learning(96), &[11, 96]);
    pin(Reply::Verdict(Finding { state: 2, novelty: 1001, alarm: true, feature: 5, excess: -2 }), &[12, 2, 0xe9, 7, 1, 5, 3]);
    pin(Reply::State(4), &[13, 4]);
    pin(Reply::Stamp { own: 9, keeps: true }, &[14, 9, 1]);
    pin(Reply::Key { key: &[7, 8], release: 300 }, &[15, 2, 7, 8, 0xac, 2]);
}

#[test]
#[rustfmt::skip]
fn refusals() {
    pin(Refusal::Unsupported, &[0]);
    pin(Refusal::OutOfRange, &[1]);
    pin(Refusal::OutOfOrder, &[2]);
    pin(Refusal::NothingPopular, &[15]);
    pin(Refusal::TooLarge { room: 5 }, &[3, 5]);
    pin(Refusal::BadModel(ModelFault::Damaged), &[5, 1]);
    pin(Refusal::BadModel(ModelFault::Version { found: 9, supported: 1 }), &[5, 2, 9, 1]);
    pin(Refusal::NoModel(ModelFault::UnknownSection), &[6, 3]);
    pin(Refusal::Workspace { needed: 5 }, &[7, 5]);
    pin(Refusal::UnknownNode, &[8]);
    pin(Refusal::NoClasses, &[9]);
    pin(Refusal::NameTooLong, &[10]);
    pin(Refusal::NoPoints, &[11]);
    pin(Refusal::NoMonitor, &[12]);
    pin(Refusal::TooFewWindows { needed: 8 }, &[13, 8]);
    pin(Refusal::NoAlarm, &[14]);
    pin(Refusal::BadSignature(SignatureFault::Older { accepted: 5 }), &[16, 3, 5]);
    pin([SignatureFault::Missing, SignatureFault::OtherKey, SignatureFault::Altered], &[0, 1, 2]);
    pin(Refusal::SignedOnly, &[17]);
}

#[test]
fn settings_and_lists() {
    pin([Sample::I8, Sample::U8, Sample::I16], &[0, 1, 2]);
    pin(
        [Kernel::Sign, Kernel::Neighbours, Kernel::Linear],
        &[0, 4, 5],
    );
    pin(Kernel::Nearest(32), &[6, 32]);
    pin(Kernel::Binary(Cut::Default), &[1, 0]);
    pin(Kernel::Sparse(Cut::Density(5)), &[3, 2, 5]);
    assert!(unpack_members(&pack_member(258, -2)).eq([(258, -2)]));
    assert!(unpack_hits(&pack_hit(258, i64::MIN)).eq([(258, i64::MIN)]));
}

/// The expected bytes come from zlib's CRC-32 and a separate COBS encoder.
#[test]
#[rustfmt::skip]
fn frames() {
    for (sequence, request, wire) in [
        (1, Request::Info, &[0, 2, 1, 5, 0xbe, 0x23, 0xc2, 0x58, 0][..]),
        (300, Request::Data { offset: 256, bytes: &[0, 7] }, &[0, 7, 0xac, 2, 3, 0x80, 2, 2, 6, 7, 0xf9, 0x77, 0xc4, 0xf, 0]),
    ] {
        assert_eq!(Frame::new(sequence, &request).unwrap().bytes(), wire);
        let mut receiver = Receiver::new();
        assert_eq!(wire.iter().position(|&byte| receiver.push(byte)), Some(wire.len() - 1));
        assert_eq!((receiver.sequence(), receiver.message()), (Some(sequence), Some(request)));
    }
}

#[test]
fn a_frame_arrives_whatever_the_length_of_its_last_run_without_a_zero() {
    for length in 0..=CHUNK_BYTES {
        let request = Request::Data {
            offset: 0,
            bytes: &[1; CHUNK_BYTES][..length],
        };
        let (frame, mut receiver) = (Frame::new(1, &request).unwrap(), Receiver::new());
        assert!(
            frame.bytes().iter().any(|&byte| receiver.push(byte)),
            "{length}"
        );
    }
}

#[test]
#[rustfmt::skip]
fn the_longest_messages_fit_a_frame_whatever_their_bytes() {
    for fill in [0, 1] {
        let scale = [[[fill; 4]; 2]; Lesson::MAX_SCALED_CHANNELS];
        let description = Description::new(Framing::points(scale.len()).unwrap()).with_scale(&scale);
        for request in [
            Request::Teach(Lesson::new(&description, &mut [0; 24])),
            Request::Samples { after_gap: true, bytes: &[fill; CHUNK_BYTES] },
            Request::Data { offset: u32::MAX, bytes: &[fill; CHUNK_BYTES] },
            Request::Recommend { members: &[fill; 6 * MAX_MEMBERS], skip: 255, count: 255 },
        ] {
            let (frame, mut receiver) = (Frame::new(u32::MAX, &request).unwrap(), Receiver::new());
            assert!(frame.bytes().iter().any(|&byte| receiver.push(byte)));
            assert_eq!(receiver.message(), Some(request));
        }
        assert!(Frame::new(u32::MAX, &Reply::Hits(&[fill; 12 * MAX_HITS])).is_some());
        assert!(Frame::new(0, &Reply::Labels(&[fill; 2 * CHUNK_BYTES])).is_none());
    }
}
