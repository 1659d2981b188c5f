//! `cargo xtask firmware`: builds the firmware, runs it on emulated cores, and holds it to its budgets.

mod clustering;
mod cores;
mod costs;
mod debian;
mod footprint;
mod inputs;
mod qemu;
mod retrieval;
mod targets;
mod toolchain;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use cores::Core;
use costs::Costs;
use inputs::Inputs;
use toolchain::Toolchain;

#[derive(clap::Args)]
pub struct Args {
    /// The checks to run [default: all]
    checks: Vec<Check>,
    /// Run only on this core
    #[arg(long)]
    core: Option<Core>,
    /// Count queries on this model [default: DBLP's, trained from SNEQ_DATA]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Check {
    /// Instructions and RAM of a top-10 query
    Retrieval,
    /// Instructions and RAM of clustering with the sign kernel
    Clustering,
    /// Flash that the runtime adds; that it links no panic, float routine or allocator
    Footprint,
}

pub fn run(args: Args) -> Result<()> {
    let toolchain = &Toolchain::new()?;
    let inputs = &Inputs::new()?;
    let cores = Core::ALL
        .into_iter()
        .filter(|&core| args.core.is_none_or(|only| only == core));
    let mut costs = Costs::new();
    let mut failures = Vec::new();
    let mut attempt = |what: String, check: &mut dyn FnMut() -> Result<()>| {
        let started = Instant::now();
        let outcome = check();
        let verdict = if outcome.is_ok() { "ran" } else { "FAILED" };
        eprintln!("{what}: {verdict} in {:.0?}", started.elapsed());
        failures.extend(outcome.err().map(|error| format!("{what}: {error:#}")));
    };

    for check in Check::value_variants() {
        if !args.checks.is_empty() && !args.checks.contains(check) {
            continue;
        }
        for core in cores.clone() {
            attempt(
                format!("{check:?} on the {}", core.name()),
                &mut || match check {
                    Check::Retrieval => {
                        let model = match &args.model {
                            Some(model) => model.clone(),
                            None => inputs.counted_model()?,
                        };
                        retrieval::check(toolchain, core, &model, &mut costs)
                    }
                    Check::Clustering => clustering::check(toolchain, core, inputs, &mut costs),
                    Check::Footprint => footprint::check(toolchain, core, &mut costs),
                },
            );
        }
    }
    print!("{costs}");
    failures.extend(costs.overruns());
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
