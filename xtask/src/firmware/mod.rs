//! `cargo xtask firmware`: builds the firmware, runs it on emulated cores, and holds it to its budgets.

mod boards;
mod c_answers;
mod c_library;
pub mod c_package;
mod clustering;
mod conda;
mod cores;
mod costs;
mod debian;
pub mod emulate;
mod footprint;
mod inputs;
mod monitoring;
mod neon;
mod peers;
mod qemu;
mod retrieval;
mod serving;
mod signed;
mod targets;
mod toolchain;
mod workspace;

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
    /// Test this `sneq` binary [default: one built from this checkout]
    #[arg(long, value_name = "FILE")]
    sneq: Option<PathBuf>,
    /// Write the C header again from the library's source
    #[arg(long)]
    write_header: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Check {
    /// Instructions and RAM of a top-10 query
    Retrieval,
    /// The same for a history, on a model with an order and links
    Histories,
    /// The same for a node, on a model with edges
    Edges,
    /// The same from the cells that a model stores, and how much of the top 10 they keep
    Cells,
    /// Instructions and RAM of clustering with the sign kernel and the 2-bit one
    Clustering,
    /// The instructions that CMSIS-DSP and emlearn take for a query and a kernel on the M4
    Peers,
    /// Instructions and RAM of watching and learning; a node that learns, restarts and raises the alarm
    Monitoring,
    /// Flash that the runtime adds; that it links no panic, float routine or allocator
    Footprint,
    /// Updates, answers and clusters over the UART, against the host's
    Serving,
    /// Firmware with a key takes only what that key signed, and never an older release; the cost of verifying
    Signed,
    /// The C header, and the C examples and tests from the checkout and from the package
    C,
    /// The builds for the nRF52840 DK and the Pico
    Boards,
    /// The Pico's own image in rp2040py: the UART, USB, power cuts and the deepest stack
    Pico,
    /// The nRF52840 DK's own image in Renode: the same without USB, and its debug port
    Nrf52840,
    /// The NEON scan's tests
    Neon,
    /// Formatting, clippy and rustdoc of the firmware workspace
    Lint,
}

pub fn run(args: Args) -> Result<()> {
    let toolchain = &Toolchain::new()?;
    let inputs = &Inputs::new(args.sneq.as_deref())?;
    let cores = Core::ALL
        .into_iter()
        .filter(|&core| args.core.is_none_or(|only| only == core));
    let mut costs = Costs::new();
    let mut failures = Vec::new();
    let mut attempt = |what: String, check: &mut dyn FnMut(&mut Costs) -> Result<()>| {
        let started = Instant::now();
        let outcome = check(&mut costs);
        let verdict = if outcome.is_ok() { "ran" } else { "FAILED" };
        eprintln!("{what}: {verdict} in {:.0?}", started.elapsed());
        failures.extend(outcome.err().map(|error| format!("{what}: {error:#}")));
    };

    for check in Check::value_variants() {
        if !args.checks.is_empty() && !args.checks.contains(check) {
            continue;
        }
        let name = format!("{check:?}");
        let mut on_each_core = |check: &dyn Fn(Core, &mut Costs) -> Result<()>| {
            for core in cores.clone() {
                let what = format!("{name} on the {}", core.name());
                attempt(what, &mut |costs| check(core, costs));
            }
        };
        match check {
            Check::Retrieval => on_each_core(&|core, costs| {
                let model = (args.model.clone()).map_or_else(|| inputs.counted_model(), Ok)?;
                retrieval::check_nodes(toolchain, core, &model, costs)
            }),
            Check::Histories => {
                on_each_core(&|core, costs| {
                    retrieval::check_histories(toolchain, core, inputs, costs)
                });
            }
            Check::Edges => {
                on_each_core(&|core, costs| retrieval::check_edges(toolchain, core, inputs, costs));
            }
            Check::Cells => {
                on_each_core(&|core, costs| retrieval::check_cells(toolchain, core, inputs, costs));
            }
            Check::Peers => attempt(name, &mut |costs| peers::check(toolchain, inputs, costs)),
            Check::Clustering => {
                on_each_core(&|core, costs| clustering::check(toolchain, core, inputs, costs));
            }
            Check::Monitoring => {
                on_each_core(&|core, costs| monitoring::check(toolchain, core, inputs, costs));
            }
            Check::Footprint => {
                on_each_core(&|core, costs| footprint::check(toolchain, core, costs));
            }
            Check::Serving => {
                on_each_core(&|core, costs| serving::check(toolchain, core, inputs, costs));
            }
            Check::Signed => {
                on_each_core(&|core, costs| signed::check(toolchain, core, inputs, costs));
                attempt(format!("{name} on the last release"), &mut |_| {
                    signed::check_released(toolchain, inputs)
                });
            }
            Check::C => attempt(name, &mut |costs| {
                c_library::check_header(toolchain, args.write_header)?;
                c_library::check(toolchain, inputs, costs)
            }),
            Check::Boards => attempt(name, &mut |_| workspace::build_boards(toolchain)),
            Check::Pico => attempt(name, &mut |costs| {
                boards::pico::check(toolchain, inputs, costs)
            }),
            Check::Nrf52840 => attempt(name, &mut |costs| {
                boards::nrf52840::check(toolchain, inputs, costs)
            }),
            Check::Neon => attempt(name, &mut |_| neon::check(toolchain)),
            Check::Lint => attempt(name, &mut |_| workspace::lint(toolchain)),
        }
    }
    print!("{costs}");
    failures.extend(costs.overruns());
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
