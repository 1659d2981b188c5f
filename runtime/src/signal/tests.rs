//! The features against the same formulas in floats, and the extractor against slicing.

extern crate std;

use core::f64::consts::{PI, TAU};
use std::vec;
use std::vec::Vec;

use proptest::prelude::*;

use super::*;
use crate::fixed::Random;
use crate::testing::{gaussian, seeded};

fn features_of(framing: Framing, window: &[i16]) -> Vec<i8> {
    let mut out = vec![0; framing.features()];
    features(framing, window, &mut out).unwrap();
    out
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// The mean over frames of 4 |DFT|², by the definition.
fn power(deviations: &[f64], bin: u8) -> f64 {
    let length = deviations.len().min(FRAME);
    let slack = deviations.len() - length;
    let hops = (((slack as f64 - 16.0) / 64.0).ceil() as usize).max((slack > 0).into());
    mean((0..hops + 1).map(|hop| {
        let (mut re, mut im) = (0.0, 0.0);
        for (t, x) in deviations[slack * hop / hops.max(1)..][..length]
            .iter()
            .enumerate()
        {
            let place = ((FRAME << 16) / length * (2 * t + 1) / 2) >> 16;
            let taper = (PI * (place as f64 + 0.5) / FRAME as f64).sin().powi(2);
            let (sin, cos) = (TAU * f64::from(bin) * t as f64 / FRAME as f64).sin_cos();
            (re, im) = (re + x * taper * cos, im + x * taper * sin);
        }
        4.0 * (re * re + im * im)
    }))
}

/// Feature `index` as `docs/monitor-format.md` defines it.
fn in_floats(framing: Framing, window: &[i16], index: usize) -> f64 {
    let channels = framing.channels();
    let read = |channel: usize| {
        let raw = window[channel..]
            .iter()
            .step_by(channels)
            .map(|&x| f64::from(x));
        let centre = mean(raw.clone());
        (
            centre,
            raw.map(|x| x - (centre + 0.5).floor()).collect::<Vec<_>>(),
        )
    };
    let square = |values: &[f64]| mean(values.iter().map(|x| x * x));
    let (channel, feature) = framing.feature(index).unwrap();
    let (centre, own) = read(channel);
    let size = mean(own.iter().map(|x| x.abs()));
    match feature {
        Feature::Band { from, to } => {
            4.0 * (mean((from..to).map(|bin| power(&own, bin))) + 64.0).log2() - 68.0
        }
        Feature::Level => {
            let whole = centre.abs() + size + 1.0;
            64.0 * centre.abs() / whole + 8.0 * (whole / (size + 1.0)).log2() - 64.0
        }
        Feature::Spikiness => 16.0 * ((square(&own) + 0.25) / (size * size + 0.25)).log2(),
        _ => {
            let other = read((channel + channels - 1) % channels).1;
            let product = mean(own.iter().zip(&other).map(|(x, y)| x * y));
            (16.0 * product / ((square(&own) + 1.0) * (square(&other) + 1.0)).sqrt()).trunc()
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn features_are_those_of_the_formulas(
        channels in 1..7_usize, rows in 8..400_usize, loudness in 0..17_i32, offset: i16, seed: u32,
    ) {
        let (framing, random) = (Framing::windows(channels, rows, rows).unwrap(), &mut Random(seed));
        let pitch = gaussian(random);
        let sample = |t| 2_f64.powi(loudness) * ((t as f64 * pitch).sin() + gaussian(random) / 8.0);
        let window: Vec<i16> = (0..channels * rows).map(sample).map(|x| (x + f64::from(offset >> (seed % 16))) as i16).collect();
        for (index, &found) in features_of(framing, &window).iter().enumerate() {
            let expected = in_floats(framing, &window, index).clamp(-128.0, 127.0);
            let (_, feature) = framing.feature(index).unwrap();
            prop_assert!((f64::from(found) - expected).abs() <= 1.0, "{feature:?}: {found}, not {expected}");
        }
    }

    #[test]
    fn a_stream_in_any_pieces_gives_the_windows_of_the_whole(
        channels in 1..4_usize, rows in 8..40_usize, hop in 1..60_usize, piece in 1..200_usize, seed: u32,
    ) {
        let (framing, mut random) = (Framing::windows(channels, rows, hop).unwrap(), Random(seed));
        let stream: Vec<i16> = (0..150 * channels).map(|_| random.next() as i16 >> (seed % 12)).collect();
        let mut buffer = vec![77; Extractor::buffer_len(framing)];
        prop_assert!(Extractor::new(framing, &mut buffer[1..]).is_none());
        let mut extractor = Extractor::new(framing, &mut buffer).unwrap();
        prop_assert!(extractor.push(&mut &[5, 6, 7][..]).is_none());
        extractor.restart();
        let mut found = Vec::new();
        for mut piece in stream.chunks(piece) {
            while let Some(features) = extractor.push(&mut piece) {
                found.push(features.to_vec());
            }
        }
        let windows = stream.windows(rows * channels).step_by(hop * channels);
        prop_assert_eq!(found, windows.map(|window| features_of(framing, window)).collect::<Vec<_>>());
    }
}

#[test]
fn twice_the_amplitude_adds_eight_to_every_band() {
    let (framing, random) = (Framing::windows(1, 512, 512).unwrap(), &mut Random(1));
    let quiet: Vec<i16> = (0..512)
        .map(|_| (200.0 * gaussian(random)) as i16)
        .collect();
    let loud: Vec<i16> = quiet.iter().map(|x| 2 * x).collect();
    let [quiet, loud] = [quiet, loud].map(|window| features_of(framing, &window));
    for band in 0..framing.band_edges().len() - 1 {
        assert_eq!(loud[band] - quiet[band], 8);
    }
}

#[test]
fn the_longest_and_loudest_windows_do_not_overflow() {
    let rows = Framing::MAX_WINDOW;
    let framing = Framing::windows(1, rows, rows).unwrap();
    for period in [1, 4, 100, rows - 1, rows] {
        let square = |t: usize| [i16::MIN, i16::MAX][t / period % 2];
        let window: Vec<i16> = (0..rows).map(square).collect();
        let found = features_of(framing, &window);
        let bands = framing.band_edges().len() - 1;
        let loudest = (0..bands).max_by_key(|&band| found[band]).unwrap();
        for index in [loudest, bands, bands + 1] {
            let expected = in_floats(framing, &window, index).clamp(-128.0, 127.0);
            assert!(
                (f64::from(found[index]) - expected).abs() < 0.7,
                "{period}, {index}"
            );
        }
    }
}

#[test]
fn points_are_their_own_features_and_wrong_lengths_are_refused() {
    let framing = Framing::points(3).unwrap();
    assert_eq!(features_of(framing, &[-900, 5, 128]), [-128, 5, 127]);
    assert!(features(framing, &[1, 2], &mut [0; 3]).is_none());
    assert!(features(framing, &[1, 2, 3], &mut [0; 4]).is_none());
}
