//! Set-up, firmware runs and benchmarks: `cargo xtask --help`.

use anyhow::Result;
use clap::Parser;

/// Chores of the sneq repository.
#[derive(Parser)]
enum Task {}

fn main() -> Result<()> {
    match Task::parse() {}
}
