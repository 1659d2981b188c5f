//! The cost of a top-10 query on each core, whose answers must be the host's.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sneq_runtime::model::Model;
use sneq_runtime::retrieve::{Filter, Hit, Query, Retriever, Scan};

use super::cores::Core;
use super::costs::Costs;
use super::qemu::Machine;
use super::toolchain::Toolchain;

pub fn check(toolchain: &Toolchain, core: Core, model: &Path, costs: &mut Costs) -> Result<()> {
    // The M0 faults on any unaligned read, so it gets the model at every alignment.
    let offsets = if core == Core::M0 { 0..8 } else { 0..1 };
    for offset in offsets {
        let machine = Machine::new(toolchain, core, "count-retrieval")?;
        let address = core.board().model_address() + offset;
        let log = machine.load(model, address).run()?;
        check_log(core, model, &log, costs)?;
    }
    Ok(())
}

fn check_log(core: Core, model: &Path, log: &str, costs: &mut Costs) -> Result<()> {
    costs.record_log(
        core,
        log,
        &["fast", "fast-ram", "small", "small-ram", "int8", "float"],
    )?;

    let hits: Vec<&str> = log
        .lines()
        .filter(|line| line.starts_with("hit "))
        .collect();
    ensure!(!hits.is_empty(), "the log has no answers:\n{log}");
    let bytes = fs::read(model)?;
    let model = Model::open(&bytes)?;
    let mut workspace = vec![0; Scan::Small.workspace_bytes(&model)];
    let mut retriever = Retriever::new(&model, Scan::Small, &mut workspace)?;
    for found in hits.chunks(10) {
        let query = found[0]
            .split(' ')
            .nth(1)
            .context("a hit has no query")?
            .parse()?;
        let best = &mut [Hit::default(); 10];
        let expected: Vec<String> = (retriever
            .top_k(Query::Node(query), &Filter::default(), best)?
            .iter())
        .map(|hit| format!("hit {query} {} {}", hit.node, hit.score))
        .collect();
        ensure!(
            found == expected,
            "the device answers {found:?}, and the host {expected:?}"
        );
    }
    Ok(())
}
