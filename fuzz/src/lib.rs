//! What the fuzz targets do with their bytes. Each function panics on a finding.

pub mod arrays;
pub mod messages;
pub mod model;
pub mod readers;

// The readers are private to the trainer, so their sources are compiled here. That also leaves out candle.
#[allow(dead_code)]
#[path = "../../trainer/src/dataset.rs"]
mod dataset;
#[allow(dead_code)]
#[path = "../../trainer/src/files.rs"]
mod files;
#[allow(dead_code, unused_imports)]
#[path = "../../trainer/src/input/mod.rs"]
mod input;
#[allow(dead_code)]
#[path = "../../trainer/src/sparse.rs"]
mod sparse;
