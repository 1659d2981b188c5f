//! The cost of clustering on each core, whose labels and workspace must be the host's.

use std::fs;

use anyhow::{Result, ensure};
use sneq_runtime::cluster::{Clusterer, Cut, Kernel, Points, Settings};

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
        &[
            "kernel",
            "product",
            "product-2",
            "clustering",
            "clustering-ram",
        ],
    )?;

    let (sign, two_bits) = (Kernel::sign(), Kernel::quantised(2, Cut::Default));
    let mut expected = vec![format!(
        "workspace {}",
        Settings::new(sign, 2).workspace_bytes(count, dims)
    )];
    // The M4 has the sign kernel again, with spare workspace.
    for kernel in [sign, two_bits]
        .into_iter()
        .chain((core == Core::M4).then_some(sign))
    {
        let settings = Settings::new(kernel, 2);
        let mut workspace = vec![0; settings.workspace_bytes(count, dims)];
        let source = &mut Points::new(&points.values, dims);
        let mut clusterer = Clusterer::new(settings, source, &mut workspace)?;
        clusterer.run(source)?;
        let eigenvalues = clusterer.eigenvalues().sum::<i64>();
        expected.push(format!(
            "labels {:?}, eigenvalues {eigenvalues}",
            clusterer.labels()
        ));
    }
    let found = log.lines().filter(|line| !line.starts_with("cost "));
    ensure!(
        found.eq(&expected),
        "the host has {expected:?} and the device:\n{log}"
    );
    Ok(())
}
