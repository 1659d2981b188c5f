//! The cost of clustering on each core, whose labels and workspace must be the host's.

use std::fs;

use anyhow::{Result, ensure};
use sneq_runtime::cluster::{Clusterer, Kernel, Points, Settings};

use super::cores::Core;
use super::costs::Costs;
use super::inputs::Inputs;
use super::qemu::Machine;
use super::toolchain::Toolchain;

pub fn check(toolchain: &Toolchain, core: Core, inputs: &Inputs, costs: &mut Costs) -> Result<()> {
    let points = match core {
        Core::M0 => inputs.small_points(160)?,
        Core::M4 | Core::Rv32 => inputs.images(1024)?,
    };
    let (count, dims) = (points.count(), points.dims);
    let file = inputs.path("counted-points.bin");
    let header = [count, dims].map(|field| (field as u32).to_le_bytes());
    fs::write(&file, [header.as_flattened(), &points.bytes()].concat())?;
    let machine = Machine::new(toolchain, core, "count-clustering")?;
    let log = machine.load(&file, core.board().model_address()).run()?;
    costs.record_log(
        core,
        &log,
        &["kernel", "product", "clustering", "clustering-ram"],
    )?;

    let settings = Settings::new(Kernel::sign(), 2);
    let mut workspace = vec![0; settings.workspace_bytes(count, dims)];
    let size = format!("workspace {}\n", workspace.len());
    let source = &mut Points::new(&points.values, dims);
    let mut clusterer = Clusterer::new(settings, source, &mut workspace)?;
    clusterer.run(source)?;
    for line in [size, format!("labels {:?}\n", clusterer.labels())] {
        ensure!(
            log.contains(&line),
            "the host has {line}and the device:\n{log}"
        );
    }
    Ok(())
}
