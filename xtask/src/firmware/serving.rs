//! The whole firmware, driven by `sneq device`. Everything that it prints must be what the host prints.

use std::fs;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::cores::Core;
use super::costs::Costs;
use super::footprint::{VERIFIER, flash_bytes, symbols};
use super::inputs::{FilePoints, Inputs};
use super::qemu::Machine;
use super::toolchain::{Toolchain, built};

pub const KERNELS: [&str; 4] = ["sign", "binary", "quantised", "neighbours"];

pub fn check(toolchain: &Toolchain, core: Core, inputs: &Inputs, costs: &mut Costs) -> Result<()> {
    // A socket's path must be short, which the checkout's need not be.
    let folder = tempfile::tempdir()?;
    let socket = folder.path().join("uart");
    let rig = Rig { inputs, socket };
    let board = core.board();
    fs::copy(inputs.demo_model()?, inputs.path("named.sneq"))?;
    fs::copy(inputs.model_with_edges()?, inputs.path("edges.sneq"))?;
    fs::copy(inputs.shop_model()?, inputs.path("links.sneq"))?;
    rig.host("export named.sneq --no-names --as bin -o nameless.sneq")?;
    let flashed = if core == Core::M0 {
        "nameless.sneq"
    } else {
        "named.sneq"
    };
    rig.host(&format!(
        "export {flashed} --as hex --board {} -o model.hex",
        board.name
    ))?;

    let mut machine = Machine::new(toolchain, core, "serve")?.load_hex(&inputs.path("model.hex"));
    let program_bytes = flash_bytes(&built(core.target(), "serve"))?;
    costs.record("firmware-flash", core, program_bytes.into())?;
    let linked = symbols(&built(core.target(), "serve"))?;
    ensure!(
        !linked.iter().any(|name| name.contains(VERIFIER)),
        "firmware with no key links {VERIFIER}"
    );
    let images = inputs.images(1024)?;
    if core == Core::M4 {
        // They would take minutes over the UART.
        fs::write(inputs.path("images.bin"), images.bytes())?;
        machine = machine.load(&inputs.path("images.bin"), board.points_address());
    }
    let mut running = machine.serve(&rig.socket, Stdio::piped)?;

    let exchanges = || {
        send_noise(&rig.socket)?;
        rig.answers_from(flashed)?;
        // They go to slot B and slot A by turns, and the later ones answer unlike the one they replace.
        for model in ["nameless.sneq", "links.sneq", "nameless.sneq", "edges.sneq"] {
            rig.device(&format!("push {model}"))?;
            rig.answers_from(model)?;
        }
        if core == Core::M4 {
            rig.clusters(&images, "--kernel sign")?;
            rig.clusters(
                &inputs.small_points(2048)?,
                "--kernel neighbours --sketch 256",
            )?;
        }
        let points = inputs.small_points(160)?;
        for kernel in KERNELS {
            rig.clusters(&points, &format!("--kernel {kernel}"))?;
        }
        rig.clusters(&inputs.small_points(40)?, "--kernel sign --sketch 128")?;
        rig.answers_from("edges.sneq")
    };
    let outcome = exchanges();
    let log = running.log();
    let last_lines: Vec<_> = log.lines().rev().take(5).collect();
    outcome.with_context(|| format!("the log ends, latest first: {last_lines:?}"))?;
    ensure!(
        log.contains(&format!("sneq on {}: model", board.name)),
        "the firmware did not log its start:\n{log}"
    );
    costs.record_log(core, &log, &["firmware-ram"])
}

/// An oversized frame, stray bytes, and a frame that never ends.
pub fn send_noise(socket: &Path) -> Result<()> {
    let noise = [&[0x55; 600][..], &[0, 1, 0, 0, 0xff, 0, 9, 1, 2]].concat();
    Ok(UnixStream::connect(socket)?.write_all(&noise)?)
}

pub struct Rig<'a> {
    pub inputs: &'a Inputs,
    pub socket: PathBuf,
}

impl Rig<'_> {
    /// Standard output, and of standard error the line about the device's RAM.
    fn sneq(&self, front: &[&str], line: &str) -> Result<String> {
        let ended = (self.inputs.sneq()?.args(front).args(line.split(' '))).output()?;
        let said = String::from_utf8_lossy(&ended.stderr);
        ensure!(ended.status.success(), "`{line}` failed: {said}");
        let ram = said.lines().find(|line| line.starts_with("device RAM"));
        Ok(String::from_utf8(ended.stdout)? + ram.unwrap_or_default())
    }

    pub fn host(&self, line: &str) -> Result<String> {
        self.sneq(&[], line)
    }

    pub fn device(&self, line: &str) -> Result<String> {
        let port = self.socket.to_string_lossy();
        self.sneq(&["device", "--port", &port, "--timeout", "60"], line)
    }

    pub fn agree(&self, on_device: &str, on_host: &str) -> Result<()> {
        let (found, expected) = (self.device(on_device)?, self.host(on_host)?);
        ensure!(
            found == expected && found.lines().count() > 1,
            "`{on_device}` gives:\n{found}\nand the host:\n{expected}"
        );
        Ok(())
    }

    /// Checks the sizes that the device reckons for `model`, and its answers.
    pub fn answers_from(&self, model: &str) -> Result<()> {
        let described = self.host(&format!("inspect {model} --format csv"))?;
        let info = self.device("info --format csv")?;
        let of_model: Vec<_> = info
            .lines()
            .filter(|row| !row.starts_with("board"))
            .collect();
        ensure!(
            of_model.len() > 1
                && of_model
                    .iter()
                    .all(|row| described.lines().any(|own| own == *row)),
            "the device says:\n{info}\nand inspect:\n{described}"
        );

        self.host(&format!("export {model} --as names -o names.csv"))?;
        let names = fs::read_to_string(self.inputs.path("names.csv"))?;
        let names: Vec<_> = (names.lines().skip(1))
            .filter_map(|row| row.split(',').nth(1))
            .collect();
        let spread = names.iter().step_by(names.len().div_ceil(5));
        let nodes = spread.copied().collect::<Vec<_>>().join(" ");
        // The micro:bit has no flash to give reasons, nor has RV32 with a key.
        let is_short =
            info.contains("microbit") || (info.contains("virt") && info.contains("\nrelease,"));
        let explain = if is_short { "" } else { " --explain" };
        let mut queries = vec![
            ("recommend", nodes.clone()),
            ("recommend", format!("--like {nodes} -k 100")),
            ("recommend", format!("--like {nodes} --allow-seen")),
            (
                "recommend",
                format!(
                    "--like {nodes} --dislike {} --diverse 0.5{explain}",
                    names[1]
                ),
            ),
        ];
        if described.contains("popular_section") {
            queries.push(("recommend", "--popular".to_owned()));
        }
        if !described.contains("classes,0") {
            queries.push(("classify", nodes));
        }
        queries.into_iter().try_for_each(|(command, options)| {
            self.agree(
                &format!("{command} {options} --format csv"),
                &format!("{command} {model} {options} --format csv"),
            )
        })
    }

    pub fn clusters(&self, points: &FilePoints, options: &str) -> Result<()> {
        points.write(&self.inputs.path("points.idx"))?;
        let line = format!("cluster points.idx --clusters 2 {options} --format csv");
        self.agree(&line, &line)
    }
}
