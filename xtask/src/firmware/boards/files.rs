//! What the boards are given. It is all tiny, because their emulators are slow.

use std::{fs, iter};

use anyhow::Result;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use sneq_formats::model::{Class, ModelParts, Shape};
use sneq_tests::signals::Signals;

use crate::firmware::inputs::FilePoints;
use crate::firmware::serving::Rig;

/// Two models with names and classes, of three blocks of flash each.
pub const PLAIN: [&str; 2] = ["tiny-0.sneq", "tiny-1.sneq"];
pub const WITH_LINKS: &str = "tiny-links.sneq";
pub const WITH_EDGES: &str = "tiny-edges.sneq";
/// A machine in two states, and later in those and a third.
pub const HEALTHY: &str = "tiny-healthy.wav";
pub const LATER: &str = "tiny-later.wav";
pub const WINDOW: usize = 32;

/// Node 0 of the plain models. A reply with this name fills a USB packet to the last byte.
pub const LONG_NAME: &str = "a-name-of-fifty-four-bytes-for-a-frame-of-sixty-four--";

const NODES: usize = 24;

pub fn write(rig: &Rig<'_>) -> Result<()> {
    let random = &mut StdRng::seed_from_u64(0);
    let shape = Shape::new(4, 16, 6)?;
    for name in PLAIN {
        let codes = (0..NODES * shape.codebooks()).map(|_| random.random_range(0..16));
        let codes = codes.collect();
        let mut values = |count| Vec::from_iter((0..count).map(|_| random.random::<i8>()));
        let words = values(shape.total_words() * shape.dims());
        let mut parts = ModelParts::new(shape, 1.0, words, codes);
        let others = (1..NODES).map(|node| format!("n{node}"));
        parts.names = Some(iter::once(LONG_NAME.to_owned()).chain(others).collect());
        parts.classes = Vec::from(["even", "odd"].map(|name| Class {
            name: name.to_owned(),
            vector: values(shape.dims()),
            intercept: 0,
        }));
        fs::write(rig.inputs.path(name), parts.to_bytes()?)?;
    }

    let after = |first: usize| [0, 1, 2, 7, 8, 13].map(|step| (first + step) % NODES);
    let list = |user| {
        format!(
            "u{user} {}\n",
            after(user).map(|item| item.to_string()).join(" ")
        )
    };
    let edges = |node| {
        format!(
            "{node},{}\n{node},{}\n",
            (node + 1) % NODES,
            (node + 5) % NODES
        )
    };
    fs::write(
        rig.inputs.path("tiny.txt"),
        String::from_iter((0..NODES).map(list)),
    )?;
    fs::write(
        rig.inputs.path("tiny.csv"),
        String::from_iter((0..NODES).map(edges)),
    )?;
    let small = "--bits 16 --dims 8 --steps 5";
    rig.host(&format!(
        "train tiny.txt --lists --ordered --links 3 {small} -o {WITH_LINKS}"
    ))?;
    rig.host(&format!(
        "train tiny.csv --with-edges {small} -o {WITH_EDGES}"
    ))?;

    let signals = Signals::generated(1, WINDOW);
    let healthy = signals.samples(&[0, 3], 0, 16);
    let later = [signals.samples(&[0, 3], 1, 2), signals.samples(&[6], 1, 10)].concat();
    fs::write(rig.inputs.path(HEALTHY), signals.wav(&healthy))?;
    Ok(fs::write(rig.inputs.path(LATER), signals.wav(&later))?)
}

/// Two groups.
pub fn points() -> FilePoints {
    let (random, dims) = (&mut StdRng::seed_from_u64(0), 16);
    let value = |index: usize| 60 * ((index / dims + index) % 2) as i8 + random.random_range(0..30);
    let values = (0..NODES * dims).map(value).collect();
    FilePoints { values, dims }
}
