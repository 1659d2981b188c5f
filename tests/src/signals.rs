//! Recordings with a class each, cut into windows: real ones, or a generated machine's.

use std::f64::consts::TAU;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use rand::prelude::*;

/// The files under `SNEQ_DATA`, with the length of a window in each.
pub const REAL: [(&str, usize); 3] = [
    ("signals/bearings.npz", 1024),
    ("signals/fan.npz", 200),
    ("signals/watch.npz", 256),
];

/// Windows of interleaved samples.
pub struct Signals {
    /// The samples in a row.
    pub channels: usize,
    /// The rows in a window.
    pub window: usize,
    /// Rows a second.
    pub rate: u32,
    /// The windows of each class in order of time, with the classes in the order of their names.
    pub classes: Vec<Vec<Vec<i16>>>,
}

impl Signals {
    /// Reads an `.npz` of `samples`, `starts`, `labels` and `rate`.
    pub fn read(path: &Path, window: usize) -> Signals {
        let mut archive = zip::ZipArchive::new(File::open(path).unwrap()).unwrap();
        // The header's text, and the values after it.
        let mut array = |name: &str| {
            let mut bytes = Vec::new();
            archive
                .by_name(&format!("{name}.npy"))
                .unwrap()
                .read_to_end(&mut bytes)
                .unwrap();
            let values =
                bytes.split_off(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
            (String::from_utf8_lossy(&bytes).into_owned(), values)
        };
        let ((header, samples), starts, labels, rate) = (
            array("samples"),
            array("starts"),
            array("labels").1,
            array("rate").1,
        );
        assert!(header.contains("'<i2'"), "{header}");
        let shape = header.split(['(', ')']).nth(1).unwrap();
        let channels: usize = shape.split(", ").nth(1).unwrap().parse().unwrap();
        let mut samples = Vec::from_iter(
            samples
                .as_chunks()
                .0
                .iter()
                .map(|&pair| i16::from_le_bytes(pair)),
        );
        if header.contains("'fortran_order': True") {
            let rows = samples.len() / channels;
            samples = (0..samples.len())
                .map(|at| samples[at % channels * rows + at / channels])
                .collect();
        }
        let low_word = |bytes: &[u8]| u32::from_le_bytes(*bytes.first_chunk().unwrap());
        let width = if starts.0.contains("i8") { 8 } else { 4 };
        let mut ends = Vec::from_iter(
            starts
                .1
                .chunks(width)
                .map(|start| low_word(start) as usize * channels),
        );
        let labels = labels.chunks(labels.len() / ends.len());
        ends.push(samples.len());
        let mut classes = std::collections::BTreeMap::<_, Vec<_>>::new();
        for (label, &[start, end]) in labels.zip(ends.array_windows()) {
            let windows = samples[start..end].chunks_exact(window * channels);
            classes
                .entry(label)
                .or_default()
                .extend(windows.map(Vec::from));
        }
        Signals {
            channels,
            window,
            rate: low_word(&rate),
            classes: classes.into_values().collect(),
        }
    }

    /// Seven classes of 160 windows. Class c has a tone at (c + 1) / 16 of the rate, in channel c % `channels`.
    pub fn generated(channels: usize, window: usize) -> Signals {
        let random = &mut SmallRng::seed_from_u64(0);
        let mut one = |class: usize| {
            let phase: f64 = random.random();
            let sample = |index: usize| {
                let turns = phase + ((class + 1) * (index / channels)) as f64 / 16.0;
                let tone = if index % channels == class % channels {
                    2000.0
                } else {
                    0.0
                };
                (tone * (TAU * turns).sin()) as i16 + random.random_range(-100..=100)
            };
            (0..window * channels).map(sample).collect()
        };
        let classes = (0..7)
            .map(|class| (0..160).map(|_| one(class)).collect())
            .collect();
        Signals {
            channels,
            window,
            rate: 1600,
            classes,
        }
    }

    /// For each of `classes` in turn, every other window from `first` on, up to `count` of them.
    pub fn samples(&self, classes: &[usize], first: usize, count: usize) -> Vec<i16> {
        let windows = classes
            .iter()
            .flat_map(|&class| self.classes[class][first..].iter().step_by(2).take(count));
        windows.flatten().copied().collect()
    }

    /// `samples` as a 16-bit WAV file of these channels and this rate.
    pub fn wav(&self, samples: &[i16]) -> Vec<u8> {
        wav(
            self.channels,
            self.rate,
            (1, 16),
            &Vec::from_iter(samples.iter().flat_map(|sample| sample.to_le_bytes())),
        )
    }
}

/// A WAV file of `data`, whose samples have a format (1 for integers, 3 for floats) and a depth.
pub fn wav(channels: usize, rate: u32, (format, bits): (u32, u32), data: &[u8]) -> Vec<u8> {
    let (channels, length) = (channels as u32, data.len() as u32);
    let row = channels * bits / 8;
    let fields = [
        16,
        format | channels << 16,
        rate,
        rate * row,
        row | bits << 16,
    ]
    .map(u32::to_le_bytes);
    [
        b"RIFF",
        &(36 + length).to_le_bytes()[..],
        b"WAVEfmt ",
        fields.as_flattened(),
        b"data",
        &length.to_le_bytes(),
        data,
    ]
    .concat()
}
