//! Asks a model for the top 50 of 1,000 nodes by index, so many times over, and prints the sum of the last answers.
//!
//! `cargo run --release -p sneq --example top-k -- MODEL ROUNDS`. The Python package is timed against it.

use anyhow::{Result, bail};
use sneq::{ModelFile, Progress};

const QUERIES: u64 = 1000;

/// As in the command and the package.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<()> {
    let [_, path, rounds] = &Vec::from_iter(std::env::args())[..] else {
        bail!("name a model and a number of rounds");
    };
    let (model, rounds) = (ModelFile::read(path)?, rounds.parse()?);
    let count = u64::from(model.view().nodes());
    let nodes = Vec::from_iter((0..QUERIES).map(|query| (query * count / QUERIES) as u32));
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let mut lists = Vec::new();
    for _ in 0..rounds {
        lists = one_thread.install(|| model.top_k(&nodes, 50, Progress::SILENT))?;
    }
    let answers = lists.iter().flatten().map(|hit| u64::from(hit.node));
    println!("{}", answers.sum::<u64>());
    Ok(())
}
