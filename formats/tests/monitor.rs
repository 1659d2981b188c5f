//! The monitor file: what is written is read back, and what is damaged is refused.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sneq_formats::model::{Error, Model, SectionName};
use sneq_formats::monitor::{
    Description, Feature, Framing, MAX_BYTES, Monitor, MonitorParts, Prototype,
};

fn written(parts: &MonitorParts) -> Result<Vec<u8>, Error> {
    let mut file = vec![0xA7; MAX_BYTES + 100];
    let length = parts.write(&mut file)?;
    Ok(file[..length].to_vec())
}

const SMALL: MonitorParts = MonitorParts {
    description: Description::new(Framing::points(2).unwrap()).with_rate(50),
    states: 2,
    prototypes: &[0, 9, 3, 40, 0, 0, 5, 251, 0x81, 1, 0, 0, 1, 0, 127, 128],
};

/// `file` with its length and checksum made right.
fn stamped(mut file: Vec<u8>) -> Vec<u8> {
    let crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&file[16..]);
    let length = file.len() as u32;
    file[8..16].copy_from_slice([length, crc].map(u32::to_le_bytes).as_flattened());
    file
}

#[test]
fn its_bytes_are_those_of_the_specification() {
    let expected: &[&[u8]] = &[
        b"SNEQ\x01\0\0\0........\x04",
        b"\x07monitor\x01\x18\x02\0\0\0\x01\0\0\0\x01\0\0\0\x32\0\0\0\x10\x27\0\0\0\0\0\0",
        b"\x06states\x01\x01\x02",
        b"\x0Aprototypes\x01\x10",
        SMALL.prototypes,
        b"\x05scale\0\0",
    ];
    let file = written(&SMALL).unwrap();
    assert_eq!(file, stamped(expected.concat()));
    let last = Monitor::open(&file).unwrap().prototypes().nth(1).unwrap();
    let (state, accepted, weight, leeway, reach, centre) = (1, true, 1, 0, 256, &[127, -128]);
    assert_eq!(
        last,
        Prototype {
            state,
            accepted,
            weight,
            leeway,
            reach,
            centre
        }
    );
}

#[test]
fn a_reader_of_models_names_what_it_lacks() {
    let unknown = Error::UnknownSection(SectionName::new(b"monitor"));
    assert_eq!(Model::open(&written(&SMALL).unwrap()).err(), Some(unknown));
}

#[test]
fn an_unknown_section_is_passed_over_unless_it_is_required() {
    for required in [0, 1] {
        let mut file = written(&SMALL).unwrap();
        file[16] += 1;
        file.extend([1, b'x', required, 1, 7]);
        let refusal = (required == 1).then_some(Error::UnknownSection(SectionName::new(b"x")));
        assert_eq!(Monitor::open(&stamped(file)).err(), refusal);
    }
}

#[test]
fn parts_that_disagree_are_refused() {
    let with_rows = |prototypes| MonitorParts {
        prototypes,
        ..SMALL
    };
    let too_many = SMALL.prototypes.repeat(256);
    let description = SMALL.description.with_scale(&[[[0; 4]; 2]]);
    for (parts, section) in [
        (
            MonitorParts {
                description,
                ..SMALL
            },
            "monitor",
        ),
        (
            MonitorParts {
                states: 33,
                ..SMALL
            },
            "states",
        ),
        (MonitorParts { states: 1, ..SMALL }, "prototypes"),
        (with_rows(&[]), "prototypes"),
        (with_rows(&SMALL.prototypes[..15]), "prototypes"),
        (with_rows(&[0; 8]), "prototypes"),
        (with_rows(&too_many), "prototypes"),
    ] {
        assert_eq!(
            written(&parts),
            Err(Error::BadSection(SectionName::new(section.as_bytes())))
        );
    }
    let needed = written(&SMALL).unwrap().len();
    assert_eq!(
        SMALL.write(&mut [0; 20]),
        Err(Error::Truncated { needed, found: 20 })
    );
}

#[test]
fn every_feature_has_a_channel_and_a_meaning() {
    for channels in 1..=Framing::MAX_CHANNELS {
        let framing = Framing::windows(channels, 64, 64).unwrap();
        assert!(framing.features() <= Framing::MAX_FEATURES);
        let last = if channels > 1 {
            Feature::Coupling
        } else {
            Feature::Spikiness
        };
        assert_eq!(
            framing.feature(framing.features() - 1),
            Some((channels - 1, last))
        );
        assert_eq!(
            framing.feature(0),
            Some((0, Feature::Band { from: 0, to: 2 }))
        );
        assert_eq!(framing.feature(framing.features()), None);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_most_prototypes_fit_and_are_read_back(channels in 1..=32_usize, window in 8..=32_768_usize, hop in 1..99_999_usize, is_scaled: bool, fill in 1..32_u8) {
        let scale = vec![[[fill; 4]; 2]; channels * usize::from(is_scaled)];
        let framing = Framing::windows(channels, window, hop).unwrap();
        let description = Description::new(framing).with_clusters(fill).with_scale(&scale);
        let count = MonitorParts::max_prototypes(&description);
        let rows = vec![fill; count * (Prototype::HEAD_BYTES + framing.features())];
        let mut file = written(&MonitorParts { description, states: 32, prototypes: &rows }).unwrap();
        let length = file.len();
        prop_assert!(length <= MonitorParts::file_bytes(&description, count));
        file.extend([0xFF; 9]);
        let monitor = Monitor::open(&file).unwrap();
        prop_assert_eq!((monitor.description(), monitor.as_bytes().len()), (description, length));
        prop_assert_eq!((monitor.prototypes().count(), monitor.parts().prototypes), (count, &rows[..]));
    }

    #[test]
    fn damage_is_refused_and_a_forgery_is_safe(place: prop::sample::Index, flip in 1..=255_u8) {
        let mut file = written(&SMALL).unwrap();
        let place = place.index(file.len());
        prop_assert!(Monitor::open(&file[..place]).is_err());
        file[place] ^= flip;
        prop_assert!(Monitor::open(&file).is_err());
        if let Ok(monitor) = Monitor::open(&stamped(file)) {
            prop_assert!(monitor.prototypes().all(|row| usize::from(row.state) < monitor.states() && row.reach > 0));
        }
    }
}
