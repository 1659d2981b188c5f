extern crate std;

use std::vec::Vec;

use embedded_storage::nor_flash::NorFlashErrorKind;
use sneq_formats::board::Board;

use super::mock::{Flash, SLOT_BYTES, at_start, model};
use super::*;

fn install(flash: &mut impl MappedFlash, file: &[u8]) -> Result<(), Error> {
    let mut store = Store::new(flash, SLOT_BYTES)?;
    let mut update = store.update(file.len())?;
    file.chunks(100).try_for_each(|chunk| update.write(chunk))?;
    update.commit()
}

/// Every state between updates: no model; one from a programmer; one in B; one in A, with its forerunner in B.
fn states<const PAGE: usize>() -> Vec<Flash<PAGE>> {
    let mut states = std::vec![Flash::holding(&[], &[])];
    for seed in 1..=3 {
        let mut flash = states[states.len() - 1].clone();
        install(&mut flash, &model(seed)).unwrap();
        assert_eq!(at_start(&mut flash), Some(model(seed)));
        states.push(flash);
    }
    states
}

/// Cuts an update after every `stride` bytes, and gives `then` each flash that is left.
fn cut_everywhere<const PAGE: usize>(
    before: &Flash<PAGE>,
    new: &[u8],
    stride: usize,
    mut then: impl FnMut(&mut Flash<PAGE>),
) {
    let old = at_start(&mut before.clone());
    for power in (0..).step_by(stride) {
        let mut flash = Flash {
            power,
            ..before.clone()
        };
        let is_done = install(&mut flash, new).is_ok();
        flash.power = usize::MAX;
        let found = at_start(&mut flash);
        if is_done {
            assert!(power > new.len() && found.as_deref() == Some(new));
            return;
        }
        assert!(
            found == old || found.as_deref() == Some(new),
            "cut after {power} bytes"
        );
        then(&mut flash);
    }
}

#[test]
fn a_monitor_and_a_model_replace_each_other_whenever_power_fails() {
    let monitor = &include_bytes!("../../tests/fixtures/monitor-1.sneq")[..];
    let in_use = |flash: &mut Flash<1024>| {
        let store = Store::new(flash, SLOT_BYTES).unwrap();
        let model = store.model().ok().map(|model| model.as_bytes());
        let monitor = store.monitor().map(|monitor| monitor.as_bytes());
        model.xor(monitor).map(Vec::from)
    };
    let (first, second) = (model(1), model(2));
    let (mut before, mut old) = (Flash::<1024>::holding(&[], &[]), None);
    // Each kind follows each, in either slot.
    for new in [
        &first, monitor, &second, monitor, monitor, &first, monitor, monitor, &second,
    ] {
        for power in (0..).step_by(7) {
            let mut flash = Flash {
                power,
                ..before.clone()
            };
            let is_done = Store::new(&mut flash, SLOT_BYTES)
                .unwrap()
                .save(new)
                .is_ok();
            flash.power = usize::MAX;
            let found = in_use(&mut flash);
            assert!(
                found.as_deref() == Some(new) || (found == old && !is_done),
                "cut after {power} bytes"
            );
            if is_done {
                (before, old) = (flash, found);
                break;
            }
        }
    }
}

fn survives_power_loss<const PAGE: usize>() {
    let new = model(4);
    for (before, backwards) in states::<PAGE>()
        .iter()
        .flat_map(|state| [(state, false), (state, true)])
    {
        let before = Flash {
            backwards,
            ..before.clone()
        };
        cut_everywhere(&before, &new, 1, |flash| {
            install(flash, &new).unwrap();
            assert!(at_start(flash).as_ref() == Some(&new));
        });
    }
}

#[test]
fn power_lost_at_any_byte_leaves_the_old_model_or_the_new_with_large_pages() {
    survives_power_loss::<1024>();
}

#[test]
fn power_lost_at_any_byte_leaves_the_old_model_or_the_new_with_pages_below_a_block() {
    survives_power_loss::<64>();
}

#[test]
fn a_torn_word_that_faults_is_never_read_and_the_next_update_mends_it() {
    let (first, second) = (model(4), model(5));
    for (state, backwards) in states::<1024>().into_iter().zip([false, true].repeat(2)) {
        let before = Flash {
            has_ecc: true,
            backwards,
            ..state
        };
        cut_everywhere(&before, &first, 3, |flash| {
            assert_eq!(flash.torn.len(), 1);
            install(flash, &second).unwrap();
            assert!(at_start(flash).as_ref() == Some(&second));
        });
    }
}

#[test]
fn a_torn_word_spoils_only_the_file_that_it_lies_in() {
    let (in_a, in_b) = (model(1), model(2));
    let after_a = in_a.len().next_multiple_of(8);
    for (word, found) in [(0, &in_b), (after_a - 8, &in_b), (after_a, &in_a)] {
        let mut flash = Flash::<1024>::holding(&in_a, &in_b);
        flash.torn.push(word);
        assert_eq!(at_start(&mut flash).as_ref(), Some(found));
    }
}

#[test]
fn power_lost_twice_never_brings_back_an_earlier_model() {
    let (first, second) = (model(4), model(5));
    for before in states::<1024>() {
        cut_everywhere(&before, &first, 97, |flash| {
            cut_everywhere(flash, &second, 89, |_| {})
        });
    }
}

#[test]
fn power_lost_while_going_back_to_the_model_whose_remains_are_in_the_slot() {
    for (before, seed) in states::<1024>()[2..].iter().zip([1, 2]) {
        cut_everywhere(before, &model(seed), 1, |_| {});
    }
}

#[test]
fn a_bad_update_is_named_and_leaves_the_old_model() {
    let good = model(4);
    let mut flipped = good.clone();
    flipped[700] ^= 1;
    for mut flash in states::<1024>() {
        let old = at_start(&mut flash);
        for (file, error) in [
            (&flipped[..], Error::Model(model::Error::Checksum)),
            (&good[..900], Error::Model(model::Error::Checksum)),
            (&[], Error::Model(model::Error::Erased)),
            (b"a,b\n", Error::Model(model::Error::NotAModel)),
            (&[0; SLOT_BYTES + 1], Error::TooLarge { room: SLOT_BYTES }),
        ] {
            assert_eq!(install(&mut flash, file), Err(error));
            assert_eq!(at_start(&mut flash), old);
        }

        let other = model(5);
        let mut store = Store::new(&mut flash, SLOT_BYTES).unwrap();
        let mut update = store.update(other.len()).unwrap();
        update.write(&other[..other.len() - 1]).unwrap();
        assert_eq!(update.write(&[0; 2]), Err(Error::WrongLength));
        assert_eq!(update.commit(), Err(Error::WrongLength));
        assert_eq!(at_start(&mut flash), old);
    }
}

#[test]
fn a_worn_cell_fails_the_update_and_leaves_the_old_model() {
    // The first is erased and will not be written; the second is written and will not be erased.
    for (mut flash, stuck) in states::<1024>().into_iter().skip(1).zip([SLOT_BYTES, 1100]) {
        let old = at_start(&mut flash);
        flash.stuck = Some(stuck);
        let failure = Error::Flash(NorFlashErrorKind::Other);
        assert_eq!(install(&mut flash, &model(4)), Err(failure));
        assert_eq!(at_start(&mut flash), old);
    }
}

#[test]
fn a_model_may_fill_its_slot_and_touches_nothing_beyond() {
    for mut flash in states::<1024>() {
        flash.bytes[2 * SLOT_BYTES..].fill(7);
        let mut padded = model(4);
        padded.resize(SLOT_BYTES, 0);
        install(&mut flash, &padded).unwrap();
        assert_eq!(at_start(&mut flash), Some(model(4)));
        assert_eq!(flash.bytes[2 * SLOT_BYTES..], [7; 2 * SLOT_BYTES]);
    }
}

#[test]
fn a_programmer_always_replaces_the_model() {
    let new = model(4);
    for mut flash in states::<1024>() {
        flash.bytes[..new.len()].copy_from_slice(&new);
        assert_eq!(at_start(&mut flash).as_ref(), Some(&new));
    }
}

#[test]
fn slots_are_whole_pages_within_the_flash() {
    for slot_bytes in [0, 256, 1025, 2 * SLOT_BYTES + 1024, usize::MAX] {
        let store = Store::new(Flash::<1024>::holding(&[], &[]), slot_bytes);
        assert_eq!(store.err(), Some(Error::Layout));
    }
}

/// Devices in the field hold these bytes. Never regenerate the file.
#[test]
fn the_first_layout_still_opens_and_updates() {
    let mut image = *include_bytes!("slots-v1.bin");
    let checksum = |image: &mut [u8]| {
        let store = Store::new(RamFlash(image), 2048).unwrap();
        store.model().unwrap().checksum()
    };
    assert_eq!(checksum(&mut image), 0xe0ea_a7fb);

    let (mut updated, in_b) = (image, image[2048..].to_vec());
    updated[2048..].fill(0);
    install(&mut RamFlash(&mut updated), &in_b).unwrap();
    image[..1024].fill(0xff);
    assert_eq!(updated, image);
    assert_eq!(checksum(&mut image), 0x3698_027c);
}

/// New firmware must find the model that the old one stored.
#[test]
fn the_boards_slots_never_move() {
    for (board, a, b) in [
        (Board::PICO, 0x1002_0000, 0x100a_0000),
        (Board::NRF52840, 0x2_0000, 0x6_0000),
        (Board::MICROBIT, 0x1_8000, 0x2_8000),
        (Board::MPS2_AN386, 0x2_0000, 0xa_0000),
        (Board::VIRT, 0x8002_0000, 0x800a_0000),
    ] {
        let address = board.model_address();
        assert_eq!((address, address + board.slot_bytes), (a, b));
    }
}
