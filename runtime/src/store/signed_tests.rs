//! A store with a key.

extern crate std;

use std::cell::Cell;
use std::vec::Vec;

use sneq_formats::monitor::{Description, Framing, MAX_BYTES, MonitorParts};
use sneq_formats::signature::ADDED_BYTES;

use super::mock::{Flash, SLOT_BYTES, altered, at_start, key, model, signed};
use super::*;

const OURS: u8 = 1;
const THEIRS: u8 = 2;
const MONITOR: &[u8] = include_bytes!("../../tests/fixtures/monitor-1.sneq");

/// Our key, which verifies each message once, however often power fails, and counts the times that it is asked.
struct Remembering {
    key: PublicKey,
    good: Vec<Vec<u8>>,
    asked: Cell<usize>,
}

impl Remembering {
    fn of(files: &[&Vec<u8>]) -> Self {
        let key = key(OURS);
        let good = files.iter().filter(|file| key.release_of(file).is_ok());
        let good = good.map(|file| file[16..].to_vec()).collect();
        let asked = Cell::new(0);
        Remembering { key, good, asked }
    }
}

impl Trust for &Remembering {
    fn key(&self) -> Option<&[u8; KEY_BYTES]> {
        self.key.key()
    }

    fn verifies(&self, signature: &Signature<'_>) -> bool {
        self.asked.set(self.asked.get() + 1);
        (self.good).contains(&[signature.message, signature.proof].concat())
    }
}

fn in_use(store: &Store<impl MappedFlash, impl Trust>) -> Option<Vec<u8>> {
    let model = store.model().ok().map(|model| model.as_bytes());
    let monitor = store.monitor().map(|monitor| monitor.as_bytes());
    model.xor(monitor).map(Vec::from)
}

fn started<T: Trust>(trust: T, flash: &mut Flash) -> Store<&mut Flash, T> {
    Store::trusting(trust, flash, SLOT_BYTES).unwrap()
}

/// Files that a store at release 5 must refuse.
fn untrusted() -> [(Vec<u8>, SignatureFault); 7] {
    let (newer, older) = (signed(&model(2), OURS, 6), signed(&model(2), OURS, 4));
    let (end, theirs) = (newer.len(), signed(&model(2), THEIRS, 6));
    let their_proof = |_: &[u8]| *Signature::of(&theirs).unwrap().proof;
    let renamed = sneq_formats::signature::sign(&theirs, &key(OURS).0, 6, their_proof).unwrap();
    [
        (model(2), SignatureFault::Missing),
        (MONITOR.to_vec(), SignatureFault::Missing),
        (theirs, SignatureFault::OtherKey),
        (renamed, SignatureFault::Altered),
        (altered(&newer, 700), SignatureFault::Altered),
        // Its release now reads 5.
        (altered(&older, end - 68), SignatureFault::Altered),
        (older, SignatureFault::Older { accepted: 5 }),
    ]
}

/// `old` in A, and in B.
fn states(old: &[u8]) -> [Flash; 2] {
    [Flash::holding(old, &[]), Flash::holding(&[], old)]
}

#[test]
fn an_untrusted_file_is_named_and_leaves_nothing_behind() {
    let old = signed(&model(1), OURS, 5);
    for mut flash in states(&old) {
        for (file, fault) in untrusted() {
            let mut store = started(key(OURS), &mut flash);
            assert_eq!(store.save(&file), Err(Error::Signature(fault)));
            assert_eq!(
                (in_use(&store), store.release()),
                (Some(old.clone()), Some(5))
            );
            // As firmware with no key would see it.
            assert_eq!(at_start(&mut flash).as_ref(), Some(&old));
        }
    }
}

#[test]
fn whenever_power_fails_only_the_old_file_or_a_trusted_new_one_runs() {
    let old = signed(&model(1), OURS, 5);
    let trusted = [signed(&model(2), OURS, 5), signed(MONITOR, OURS, 6)];
    let untrusted = untrusted().map(|(file, _)| file);
    let trust = &Remembering::of(&Vec::from_iter(
        untrusted.iter().chain(&trusted).chain([&old]),
    ));
    for (state, has_ecc) in states(&old)
        .iter()
        .flat_map(|state| [(state, false), (state, true)])
    {
        for new in trusted.iter().chain(&untrusted) {
            let is_trusted = trusted.contains(new);
            for power in (0..).step_by(if is_trusted { 5 } else { 61 }) {
                let mut flash = Flash {
                    power,
                    has_ecc,
                    backwards: has_ecc,
                    ..state.clone()
                };
                let is_done = started(trust, &mut flash).save(new).is_ok();
                let had_power = std::mem::replace(&mut flash.power, usize::MAX) > 0;
                let mut store = started(trust, &mut flash);
                let found = in_use(&store).unwrap();
                assert!(
                    (is_trusted && found == *new) || (!is_done && found == old),
                    "cut after {power} bytes"
                );
                let accepted = Signature::of(&found).unwrap().release;
                let older = Error::Signature(SignatureFault::Older { accepted });
                assert_eq!(store.save(&untrusted[6]), Err(older));
                if had_power {
                    assert_eq!(is_done, is_trusted);
                    break;
                }
            }
        }
    }
}

#[test]
fn a_whole_file_that_is_not_committed_waits_for_the_next_start_to_verify_it() {
    let (old, new) = (signed(&model(1), OURS, 5), signed(&model(2), OURS, 6));
    for mut flash in states(&old) {
        let mut store = started(key(OURS), &mut flash);
        store.update(new.len()).unwrap().write(&new).unwrap();
        assert_eq!(in_use(&store).as_ref(), Some(&old));
        assert_eq!(in_use(&started(key(OURS), &mut flash)).as_ref(), Some(&new));
    }
}

#[test]
fn damage_to_the_file_in_use_never_brings_back_an_earlier_one() {
    for mut flash in states(&signed(&model(1), OURS, 5)) {
        let new = signed(&model(2), OURS, 6);
        started(key(OURS), &mut flash).save(&new).unwrap();
        for slot in [0, SLOT_BYTES] {
            flash.bytes[slot + 1100] ^= u8::from(flash.bytes[slot..].starts_with(&new));
        }
        assert_eq!(in_use(&started(key(OURS), &mut flash)), None);
    }
}

#[test]
fn a_start_verifies_one_file_unless_that_fails_and_a_query_verifies_none() {
    let [low, high] = [5, 6].map(|release| signed(&model(1), OURS, release));
    let (forged, unsigned) = (altered(&high, 700), model(1));
    for (in_a, in_b, found, verified) in [
        (&low, &high, Some(&high), 1),
        (&high, &low, Some(&high), 1),
        (&forged, &low, Some(&low), 2),
        (&unsigned, &low, Some(&low), 1),
        (&unsigned, &unsigned, None, 0),
    ] {
        let (trust, flash) = (
            &Remembering::of(&[&low, &high]),
            &mut Flash::holding(in_a, in_b),
        );
        assert_eq!(in_use(&started(trust, flash)).as_ref(), found);
        assert_eq!(trust.asked.get(), verified);
    }
}

#[test]
fn no_byte_after_the_header_can_change_unseen() {
    let file = signed(MONITOR, OURS, 5);
    assert_eq!(key(OURS).release_of(&file), Ok(5));
    let tail = file.len() - ADDED_BYTES;
    for at in [16, 17, tail / 2, tail - 1]
        .into_iter()
        .chain(tail..file.len())
    {
        assert!(key(OURS).release_of(&altered(&file, at)).is_err(), "{at}");
    }
    for length in 0..ADDED_BYTES + 16 {
        assert_eq!(
            key(OURS).release_of(&file[file.len() - length..]),
            Err(SignatureFault::Missing)
        );
    }
}

#[test]
fn signing_again_replaces_the_signature() {
    let again = signed(&signed(&model(1), THEIRS, 9), OURS, 5);
    assert_eq!(again, signed(&model(1), OURS, 5));
    assert_eq!(again.len(), model(1).len() + ADDED_BYTES);
}

#[test]
fn the_largest_monitor_can_be_signed() {
    let description = Description::new(Framing::points(2).unwrap());
    let rows = [0, 1, 0, 9, 0, 0, 3, 4].repeat(MonitorParts::max_prototypes(&description));
    let parts = MonitorParts {
        description,
        states: 1,
        prototypes: &rows,
    };
    let room = &mut [0; MAX_BYTES];
    let length = parts.write(room).unwrap();
    let file = signed(&room[..length], OURS, 1);
    assert!(file.len() > MAX_BYTES && Monitor::open(&file).is_ok());
}

/// Devices in the field hold such bytes. Never regenerate the file.
#[test]
fn the_first_signed_file_still_verifies() {
    let file = include_bytes!("../../tests/fixtures/signed-1.sneq");
    assert_eq!(key(OURS).release_of(file), Ok(7));
    assert!(Model::open(file).is_ok());
}
