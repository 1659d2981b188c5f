//! Firmware that is built with a key: what it takes and refuses, and what verifying costs.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use sneq_formats::message::checksum;
use sneq_formats::model::{Model, ModelParts};

use super::cores::Core;
use super::costs::Costs;
use super::footprint::flash_bytes;
use super::inputs::Inputs;
use super::monitoring::Story;
use super::qemu::{self, Machine};
use super::serving::Rig;
use super::toolchain::{Toolchain, built};
use crate::api::released_source;
use crate::shell::{self, output};

/// Each file that a device at release 5 must refuse, and its reason.
const REFUSED: [(&str, &str); 4] = [
    ("unsigned.sneq", "is not signed"),
    ("altered.sneq", "has been altered"),
    ("theirs.sneq", "is signed by another key"),
    ("release-4.sneq", "is older than release 5"),
];

/// Writes the keys and the files of this check and of the C library's, and returns our public key's path.
pub fn prepare(inputs: &Inputs) -> Result<PathBuf> {
    let sneq = |line: &str| output(inputs.sneq()?.args(line.split(' ')));
    // A new key at every run would link the firmware again.
    for key in ["ours.key", "theirs.key"] {
        if !inputs.path(key).exists() {
            sneq(&format!("keygen -o {key}"))?;
        }
    }
    // Small, for the UART. The two give different answers.
    let demo = fs::read(inputs.demo_model()?)?;
    for (name, first) in [("first.sneq", 0), ("unsigned.sneq", 150)] {
        let parts = ModelParts::from(&Model::open(&demo)?);
        let books = parts.shape.codebooks();
        let shape = sneq_formats::model::Shape::new(books, parts.shape.words(), 4)?;
        let words = parts.words.chunks(parts.shape.dims());
        let words = words.flat_map(|word| &word[..4]).copied().collect();
        let codes = parts.codes[first * books..][..150 * books].to_vec();
        let small = ModelParts::new(shape, 1.0, words, codes);
        fs::write(inputs.path(name), small.to_bytes()?)?;
    }
    for line in [
        "first.sneq --key ours.key --release 5 -o release-5.sneq",
        "unsigned.sneq --key ours.key --release 4 -o release-4.sneq",
        "unsigned.sneq --key ours.key --release 6 -o release-6.sneq",
        "unsigned.sneq --key theirs.key --release 6 -o theirs.sneq",
    ] {
        sneq(&format!("sign {line}"))?;
    }
    // One value of a codebook, under a checksum that is right again.
    let mut altered = fs::read(inputs.path("release-6.sneq"))?;
    altered[100] ^= 1;
    let checksum = checksum(&altered[16..]);
    altered[12..16].copy_from_slice(&checksum.to_le_bytes());
    Model::open(&altered)?;
    fs::write(inputs.path("altered.sneq"), altered)?;
    Ok(inputs.path("ours.key.pub"))
}

pub fn check(toolchain: &Toolchain, core: Core, inputs: &Inputs, costs: &mut Costs) -> Result<()> {
    let key = prepare(inputs)?;
    let folder = tempfile::tempdir()?;
    let [socket, controls] = ["uart", "controls"].map(|name| folder.path().join(name));
    let rig = Rig { inputs, socket };

    fs::copy(inputs.demo_model()?, inputs.path("named.sneq"))?;
    rig.host("sign named.sneq --key ours.key --release 1 -o counted-signed.sneq")?;
    let counted = Machine::new(toolchain, core, "count-verifying")?;
    let address = core.board().model_address();
    let log = (counted.load(&inputs.path("counted-signed.sneq"), address)).run()?;
    costs.record_log(core, &log, &["verify", "verify-byte", "verify-ram"])?;

    let window = Story::new(inputs)?.signals.window;
    let fit = format!("monitor fit healthy.wav --window {window}");
    rig.host(&format!("{fit} -o fitted.sneq"))?;
    rig.host("sign fitted.sneq --key ours.key --release 7 -o release-7.sneq")?;

    let machine = Machine::firmware(toolchain, core, Some(&key))?.with_controls(&controls);
    let program_bytes = flash_bytes(&built(core.target(), "serve"))?;
    costs.record("signed-flash", core, program_bytes.into())?;
    let mut running = machine.serve(&rig.socket, Stdio::piped)?;
    let refuses = |line: &str, reason: &str| {
        let said = rig.device(line).err().map(|error| error.to_string());
        ensure!(
            said.as_ref().is_some_and(|said| said.contains(reason)),
            "`{line}` should fail with `{reason}`, and gives {said:?}"
        );
        Ok(())
    };
    let exchanges = || {
        refuses("push unsigned.sneq", REFUSED[0].1)?;
        rig.device("push release-5.sneq")?;
        for (file, reason) in REFUSED {
            refuses(&format!("push {file}"), reason)?;
            rig.agree(
                "recommend 7 --format csv",
                "recommend release-5.sneq 7 --format csv",
            )?;
        }
        refuses(&fit, "does not learn")?;
        qemu::reset(&controls)?;
        refuses("push release-4.sneq", REFUSED[3].1)?;
        rig.answers_from("release-5.sneq")?;

        // Into slot B, and then a monitor into A.
        rig.device("push release-6.sneq")?;
        qemu::reset(&controls)?;
        refuses("push release-5.sneq", "is older than release 6")?;
        rig.answers_from("release-6.sneq")?;
        refuses("push fitted.sneq", REFUSED[0].1)?;
        rig.device("push release-7.sneq")?;
        refuses("monitor run later.wav --learn", "does not learn")?;
        rig.agree(
            "monitor run later.wav --format csv",
            "monitor run fitted.sneq later.wav --format csv",
        )
    };
    let outcome = exchanges();
    let log = running.log();
    let last_lines: Vec<_> = log.lines().rev().take(5).collect();
    outcome.with_context(|| format!("the log ends, latest first: {last_lines:?}"))?;
    costs.record_log(
        core,
        &log.replace("firmware-ram", "signed-ram"),
        &["signed-ram"],
    )
}

/// The firmware of the last release, which knows no signatures, takes a signed model and answers from it.
pub fn check_released(toolchain: &Toolchain, inputs: &Inputs) -> Result<()> {
    let (core, source) = (Core::M4, released_source()?);
    let built = source.with_extension("firmware");
    let mut cargo = toolchain.cross(shell::cargo(), core.target())?;
    cargo.args("build --release --locked --package sneq-qemu --bin serve --target".split(' '));
    cargo
        .arg(core.target())
        .current_dir(source.join("firmware"));
    for variable in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
        cargo.env(variable, &built);
    }
    output(cargo.env("DEFMT_LOG", "off"))?;

    prepare(inputs)?;
    let folder = tempfile::tempdir()?;
    let socket = folder.path().join("uart");
    let rig = Rig { inputs, socket };
    let program = built.join(core.target()).join("release/serve");
    let _running = Machine::plain(toolchain, core, &program)?.serve(&rig.socket, Stdio::piped)?;
    rig.device("push release-5.sneq")?;
    rig.agree(
        "recommend 7 --format csv",
        "recommend first.sneq 7 --format csv",
    )
}
