//! A generated pump: it runs at three speeds, and then a bearing starts to fail.

use std::f64::consts::TAU;
use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};

use crate::error::{Error, Result};

pub(crate) const WINDOW: usize = 512;
const RATE: u32 = 4000;
/// The shaft's turns a second at each speed.
const SPEEDS: [f64; 3] = [25.0, 50.0, 75.0];
const BLADES: f64 = 7.0;
/// A damaged ball strikes this many times a turn, and the housing rings at this pitch.
const STRIKES: f64 = 3.6;
const RINGING: f64 = 1400.0;

/// A hundred windows at each speed, as WAV.
pub(super) fn healthy() -> Result<Vec<u8>> {
    record(1, (0..300).map(|window| (window / 100, 0.0)))
}

/// Forty windows at each speed, then eighty at the middle one in which the damage grows.
pub(super) fn failing() -> Result<Vec<u8>> {
    let damaged = (1..=80).map(|window| (1, f64::from(window) / 80.0));
    record(2, (0..120).map(|window| (window / 40, 0.0)).chain(damaged))
}

/// The vibration in `windows`, each of which has a speed and some damage from 0 to 1.
fn record(seed: u64, windows: impl Iterator<Item = (usize, f64)>) -> Result<Vec<u8>> {
    let spec = WavSpec {
        channels: 1,
        sample_rate: RATE,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, spec).map_err(Error::failed)?;
    // Its own generator and libm's functions, so that every build writes the same bytes.
    let mut state = seed;
    let mut uniform = move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 32) as f64 / f64::from(u32::MAX) - 0.5
    };
    let mut turns = 0.0;
    for (speed, damage) in windows.flat_map(|window| [window; WINDOW]) {
        let speed = SPEEDS[speed];
        turns += speed / f64::from(RATE);
        let hum = speed * (20.0 * libm::sin(TAU * turns) + 12.0 * libm::sin(TAU * BLADES * turns));
        let since_a_strike = (STRIKES * turns).fract() / (STRIKES * speed);
        let ringing =
            libm::exp(-700.0 * since_a_strike) * libm::sin(TAU * RINGING * since_a_strike);
        let noise = (200.0 + 4.0 * speed) * (uniform() + uniform());
        writer
            .write_sample((hum + 3000.0 * damage * ringing + noise) as i16)
            .map_err(Error::failed)?;
    }
    writer.finalize().map_err(Error::failed)?;
    Ok(file.into_inner())
}
