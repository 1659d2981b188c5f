//! The models and points that the checks run on: real ones under `SNEQ_DATA`, else seeded stand-ins.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use sneq_formats::model::{ModelParts, Shape};

/// As many as DBLP has.
const COUNTED_NODES: usize = 17_716;

/// The model on which queries are counted.
pub fn counted_model(folder: &Path) -> Result<PathBuf> {
    let random = &mut StdRng::seed_from_u64(0);
    let shape = Shape::new(12, 16, 32)?;
    let words = (0..shape.total_words() * shape.dims())
        .map(|_| random.random())
        .collect();
    let codes = (0..COUNTED_NODES * shape.codebooks()).map(|_| random.random_range(0..16));
    let path = folder.join("random.sneq");
    fs::write(
        &path,
        ModelParts::new(shape, 1.0, words, codes.collect()).to_bytes()?,
    )?;
    Ok(path)
}
