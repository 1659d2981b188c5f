//! The cost of a top-10 query on each core, whose answers must be the host's.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use sneq_runtime::model::Model;
use sneq_runtime::retrieve::{Filter, Hit, Query, Retriever, Scan};

use super::cores::Core;
use super::costs::Costs;
use super::inputs::Inputs;
use super::qemu::Machine;
use super::toolchain::Toolchain;

/// The queries that the firmware asks with each scan.
const QUERIES: u32 = 16;
/// The share of the nodes that it visits, in a model with cells.
const VISITED_THOUSANDTHS: u32 = 32;

/// Queries of one node each, spread evenly over those of `model`.
pub fn check_nodes(
    toolchain: &Toolchain,
    core: Core,
    model: &Path,
    costs: &mut Costs,
) -> Result<()> {
    let bytes = fs::read(model)?;
    let opened = Model::open(&bytes)?;
    ensure!(
        !opened.ranks_by_means(),
        "single nodes are counted on a model with no order and no links"
    );
    let expected = answers(&opened, spread(&opened, QUERIES))?;
    for log in logs(
        toolchain,
        core,
        "count-retrieval",
        model,
        &[&expected[..]; 2].concat(),
    )? {
        let names = ["fast", "fast-ram", "small", "small-ram", "int8", "float"];
        costs.record_log(core, &log, &names)?;
    }
    Ok(())
}

/// The same on a model with edges.
pub fn check_edges(
    toolchain: &Toolchain,
    core: Core,
    inputs: &Inputs,
    costs: &mut Costs,
) -> Result<()> {
    let path = inputs.counted_edges()?;
    let bytes = fs::read(&path)?;
    let model = Model::open(&bytes)?;
    let expected = answers(&model, spread(&model, QUERIES))?;
    for log in logs(toolchain, core, "count-edges", &path, &expected)? {
        // The budgets are for that graph.
        if inputs.has_real_data() {
            costs.record_log(core, &log, &["walks", "walks-ram"])?;
        }
    }
    Ok(())
}

/// The same in a model's stored cells. What they miss is counted on the host, for more queries.
pub fn check_cells(
    toolchain: &Toolchain,
    core: Core,
    inputs: &Inputs,
    costs: &mut Costs,
) -> Result<()> {
    let plain = inputs.counted_model()?;
    let path = inputs.with_cells(&plain)?;
    let (bytes, plain) = (fs::read(&path)?, fs::read(plain)?);
    let (model, whole) = (Model::open(&bytes)?, Model::open(&plain)?);
    let expected = answers(&model, spread(&model, QUERIES))?;
    let [found, best] = [model, whole].map(|model| answers(&model, spread(&model, 1000)));
    let (found, best) = (HashSet::<_>::from_iter(found?), best?);
    let missed = best.iter().filter(|&hit| !found.contains(hit)).count();
    for log in logs(toolchain, core, "count-cells", &path, &expected)? {
        // Random codes fall into no cells.
        if inputs.has_real_data() {
            costs.record_log(core, &log, &["cells", "cells-ram"])?;
            costs.record(
                "cells-missed",
                core,
                100.0 * missed as f64 / best.len() as f64,
            )?;
            costs.record(
                "cells-bytes",
                core,
                (bytes.len() - plain.len()) as f64 / f64::from(model.nodes()),
            )?;
        }
    }
    Ok(())
}

fn spread(model: &Model<'_>, count: u32) -> impl Iterator<Item = Query<'static>> + use<> {
    let nodes = model.nodes();
    (0..count).map(move |query| Query::Node(query * nodes / count))
}

/// Histories of 20 items, on a model with an order and links.
pub fn check_histories(
    toolchain: &Toolchain,
    core: Core,
    inputs: &Inputs,
    costs: &mut Costs,
) -> Result<()> {
    let (model, log) = inputs.counted_shop()?;
    let bytes = fs::read(model)?;
    let model = Model::open(&bytes)?;
    ensure!(
        model.order().is_some() && model.links().is_some(),
        "the model lacks an order or links"
    );
    let index = |name: &str| model.names().find(name.into(), model.candidates());
    let newest = |line: &str| {
        let items: Option<Vec<u32>> = line.split(' ').skip(1).map(index).collect();
        items?.last_chunk::<20>().copied()
    };
    let histories = Vec::from_iter(log.lines().filter_map(newest).take(QUERIES as usize));
    let expected = answers(&model, histories.iter().map(|items| Query::History(items)))?;

    let (image, items) = (inputs.path("histories.bin"), histories.as_flattened());
    let after = Vec::from_iter(items.iter().flat_map(|item| item.to_le_bytes()));
    fs::write(&image, [&bytes[..], &after].concat())?;
    for log in logs(
        toolchain,
        core,
        "count-histories",
        &image,
        &[&expected[..]; 2].concat(),
    )? {
        // The budget of instructions is for a catalogue large enough to spread a query's fixed cost.
        if inputs.has_real_data() {
            costs.record_log(core, &log, &["history", "history-ram"])?;
        }
    }
    Ok(())
}

/// The lines that the firmware must log for one scan.
fn answers<'a>(model: &Model<'_>, queries: impl Iterator<Item = Query<'a>>) -> Result<Vec<String>> {
    let mut workspace = vec![0; Scan::Small.workspace_bytes(model)];
    let mut retriever = Retriever::new(model, Scan::Small, &mut workspace)?;
    let (hits, mut lines) = (&mut [Hit::default(); 10], Vec::new());
    for (number, query) in queries.enumerate() {
        let visited = model.nodes() * VISITED_THOUSANDTHS / 1000;
        let best = retriever.top_k_in_cells(visited, query, &Filter::default(), hits)?;
        lines.extend(
            best.iter()
                .map(|hit| format!("hit {number} {} {}", hit.node, hit.score)),
        );
    }
    Ok(lines)
}

/// Runs `program` on `image`, and checks that it gives the `expected` answers.
fn logs(
    toolchain: &Toolchain,
    core: Core,
    program: &str,
    image: &Path,
    expected: &[String],
) -> Result<Vec<String>> {
    // The M0 faults on any unaligned read, so it gets the model at every alignment.
    let offsets = if core == Core::M0 { 0..8 } else { 0..1 };
    let run = |offset| {
        let address = core.board().model_address() + offset;
        let log = Machine::new(toolchain, core, program)?
            .load(image, address)
            .run()?;
        let found = Vec::from_iter(log.lines().filter(|line| line.starts_with("hit ")));
        ensure!(
            !found.is_empty() && found == expected,
            "the device answers {found:?}, and the host {expected:?}"
        );
        Ok(log)
    };
    offsets.map(run).collect()
}
