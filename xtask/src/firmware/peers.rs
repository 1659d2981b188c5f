//! CMSIS-DSP and emlearn on the emulated M4, at the work of a query and of building a kernel.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sneq_runtime::model::Model;

use super::c_library::{ARM_GCC, newlib_flags};
use super::cores::Core;
use super::costs::Costs;
use super::inputs::Inputs;
use super::qemu::Machine;
use super::toolchain::Toolchain;
use crate::python::{self, Python};
use crate::shell::{cache, output, root};

const CMSIS: &str = "1.10.3";
const EMLEARN: &str = "0.23.2";
const IMAGES: usize = 32;
/// CMSIS-DSP's fastest settings, in a build that needs no CMSIS-Core.
const FLAGS: &str = "-O3 -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -nostartfiles --specs=nosys.specs \
    -D__GNUC_PYTHON__ -DARM_MATH_DSP -DARM_MATH_LOOPUNROLL -Wl,--defsym=FLASH_START=0,--defsym=RAM_START=0x20000000";

pub fn check(toolchain: &Toolchain, inputs: &Inputs, costs: &mut Costs) -> Result<()> {
    let (vectors, dims) = in_bytes(&Model::open(&fs::read(inputs.counted_model()?)?)?);
    let images = inputs.images(IMAGES)?;
    let both_widths = |values: &[i8]| {
        let wide = values
            .iter()
            .flat_map(|&value| i16::from(value).to_le_bytes());
        Vec::from_iter(values.iter().map(|&value| value as u8).chain(wide))
    };
    let (work, program) = (inputs.path("peers.bin"), inputs.path("peers"));
    fs::write(
        &work,
        [both_widths(&vectors), both_widths(&images.values)].concat(),
    )?;

    let (sources, address) = (sources()?, Core::M4.board().model_address());
    let (cmsis, board) = (
        sources.join(format!("cmsisdsp-{CMSIS}")),
        root().join("firmware/c/example"),
    );
    let sizes = format!(
        "-DWORK={address} -DNODES={} -DDIMS={dims} -DIMAGES={IMAGES} -DPIXELS={}",
        vectors.len() / dims,
        images.dims
    );
    let mut gcc = toolchain.command(ARM_GCC)?;
    gcc.args(
        [FLAGS, &sizes, &newlib_flags(toolchain)?]
            .join(" ")
            .split_whitespace(),
    );
    for folder in [
        cmsis.join("Include"),
        cmsis.join("PrivateInclude"),
        cmsis.join("Source"),
        sources.join("emlearn"),
        board.clone(),
    ] {
        gcc.arg("-I").arg(folder);
    }
    gcc.args([python::peers().join("on_core.c"), board.join("board.c")]);
    output(
        gcc.arg("-T")
            .arg(board.join("board.ld"))
            .arg("-o")
            .arg(&program),
    )?;
    let log = Machine::plain(toolchain, Core::M4, &program)?
        .load(&work, address)
        .run()?;

    let tenth = |mut figures: Vec<i32>| *figures.select_nth_unstable(9).1;
    let (nodes, each_image) = (vectors.chunks(dims), images.values.chunks(images.dims));
    let last = &images.values[(IMAGES - 1) * images.dims..];
    for (name, answer) in [
        (
            "cmsis-top",
            -tenth(nodes.clone().map(|node| -product(node, &vectors)).collect()),
        ),
        (
            "emlearn-top",
            tenth(nodes.map(|node| distance(node, &vectors)).collect()),
        ),
        (
            "cmsis-kernel",
            each_image
                .map(|image| product(image, image))
                .fold(0, i32::max),
        ),
        ("emlearn-kernel", distance(last, &images.values)),
    ] {
        let line = format!("{name} gives {answer}\n");
        ensure!(
            log.contains(&line),
            "the host has {line}and the device:\n{log}"
        );
    }
    costs.record_log(Core::M4, &log, &["cmsis-top"])
}

fn product(one: &[i8], other: &[i8]) -> i32 {
    let pairs = one.iter().zip(other);
    pairs.map(|(&x, &y)| i32::from(x) * i32::from(y)).sum()
}

fn distance(one: &[i8], other: &[i8]) -> i32 {
    let other = &other[..one.len()];
    (product(one, one) + product(other, other) - 2 * product(one, other)).isqrt()
}

/// The decoded vectors, scaled to a byte a value, and their length.
fn in_bytes(model: &Model<'_>) -> (Vec<i8>, usize) {
    let dims = model.shape().dims();
    let mut values = vec![0; model.nodes() as usize * dims];
    for (node, vector) in (0..).zip(values.chunks_mut(dims)) {
        model.decode(node, vector);
    }
    let peak = values
        .iter()
        .fold(1, |peak, &value| i32::from(value).abs().max(peak));
    let scaled = values
        .iter()
        .map(|&value| (i32::from(value) * 127 / peak) as i8);
    (scaled.collect(), dims)
}

/// The folder with both libraries' C sources, which their makers publish on PyPI.
fn sources() -> Result<PathBuf> {
    let folder = cache()?.join(format!("cmsisdsp-{CMSIS}-emlearn-{EMLEARN}"));
    if !folder.exists() {
        let (draft, python) = (tempfile::tempdir_in(cache()?)?, Python::emulators()?);
        let emlearn = format!("emlearn=={EMLEARN}");
        output(
            python
                .pip_install()
                .args(["--no-deps", &emlearn, "--target"])
                .arg(draft.path()),
        )?;
        let download = format!("-m pip download --no-deps --no-binary cmsisdsp cmsisdsp=={CMSIS}");
        output(
            Command::new(python.interpreter())
                .args(download.split(' '))
                .current_dir(&draft),
        )?;
        let archive = format!("cmsisdsp-{CMSIS}.tar.gz");
        output(
            Command::new("tar")
                .args(["-xf", &archive])
                .current_dir(&draft),
        )?;
        fs::rename(&draft, &folder).context("cannot keep the peers' sources")?;
    }
    Ok(folder)
}
