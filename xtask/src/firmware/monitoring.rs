//! A sensor node on each core: what it costs, and that it learns, restarts and gives the host's verdicts.

use std::fs;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use sneq_formats::monitor::Monitor;
use sneq_tests::signals::Signals;

use super::cores::Core;
use super::costs::Costs;
use super::inputs::Inputs;
use super::qemu::{self, Machine};
use super::serving::Rig;
use super::toolchain::Toolchain;

const FAN: usize = 1;
/// The fan at three speeds, and the one at which it later carries a weight.
const HEALTHY: [usize; 3] = [0, 2, 4];
const FAULTY: usize = 5;
/// The windows of each speed that are watched, and then those of the fault.
const WATCHED: usize = 4;
const FAULTY_WINDOWS: usize = 12;

pub fn check(toolchain: &Toolchain, core: Core, inputs: &Inputs, costs: &mut Costs) -> Result<()> {
    // The budgets are the M4's, and hold for any number of channels.
    let sets = if core == Core::M4 { 0..3 } else { FAN..FAN + 1 };
    for set in sets {
        count(toolchain, core, inputs, &inputs.signals(set), costs)?;
    }
    serve(toolchain, core, inputs, costs)
}

fn count(
    toolchain: &Toolchain,
    core: Core,
    inputs: &Inputs,
    signals: &Signals,
    costs: &mut Costs,
) -> Result<()> {
    // As many as the M0's flash holds.
    let count = if core == Core::M0 { 128 } else { 1024 };
    let all = signals.classes.concat();
    let samples = Vec::from_iter(
        (0..count)
            .flat_map(|index| &all[index * all.len() / count])
            .copied(),
    );
    let header =
        [signals.channels, signals.window, count].map(|field| (field as u32).to_le_bytes());
    let bytes = samples.iter().flat_map(|sample| sample.to_le_bytes());
    let file = inputs.path("counted-samples.bin");
    fs::write(
        &file,
        Vec::from_iter(header.into_iter().flatten().chain(bytes)),
    )?;
    let machine = Machine::new(toolchain, core, "count-monitoring")?;
    let log = machine.load(&file, core.board().model_address()).run()?;
    let figures = [
        "features",
        "verdict",
        "watch-ram",
        "learn-windows",
        "learn-ram",
        "refit",
        "refit-step",
    ];
    costs.record_log(core, &log, &figures)?;
    ensure!(
        core == Core::M0 || log.contains("cost learn-windows 1024 "),
        "it keeps under 1,024 windows:\n{log}"
    );

    // A table, as the counted program knows no rate.
    let row = |row: &[i16]| Vec::from_iter(row.iter().map(i16::to_string)).join(",") + "\n";
    fs::write(
        inputs.path("counted.csv"),
        String::from_iter(samples.chunks(signals.channels).map(row)),
    )?;
    let (window, ram) = (signals.window, core.board().workspace_bytes);
    let line = format!("monitor fit counted.csv --window {window} --ram {ram} -o counted.sneq");
    crate::shell::output(inputs.sneq()?.args(line.split(' ')))?;
    let checksum = Monitor::open(&fs::read(inputs.path("counted.sneq"))?)?.checksum();
    ensure!(
        log.contains(&format!("monitor {checksum:08x}")),
        "the host learns monitor {checksum:08x}, and the device:\n{log}"
    );
    Ok(())
}

/// The samples of a healthy fan, and those of a later run that ends in a fault.
pub struct Story {
    pub signals: Signals,
    pub healthy: Vec<i16>,
    pub later: Vec<i16>,
}

impl Story {
    /// Also writes `healthy.wav` and `later.wav`.
    pub fn new(inputs: &Inputs) -> Result<Story> {
        let signals = inputs.signals(FAN);
        let healthy = signals.samples(&HEALTHY, 0, 24);
        let later = [
            signals.samples(&HEALTHY, 1, WATCHED),
            signals.samples(&[FAULTY], 1, FAULTY_WINDOWS),
        ]
        .concat();
        fs::write(inputs.path("healthy.wav"), signals.wav(&healthy))?;
        fs::write(inputs.path("later.wav"), signals.wav(&later))?;
        Ok(Story {
            signals,
            healthy,
            later,
        })
    }

    /// Checks rows that end in a state, a novelty and an alarm: a state for each speed, and an alarm at the fault
    /// unless it `is_accepted`.
    pub fn check<'a>(rows: impl Iterator<Item = &'a str>, is_accepted: bool) -> Result<()> {
        let verdict = |row: &'a str| {
            (
                row.rsplit(',').nth(2).unwrap_or_default(),
                row.ends_with(",1"),
            )
        };
        let verdicts = Vec::from_iter(rows.map(verdict));
        let (healthy, faulty) = verdicts
            .split_at_checked(HEALTHY.len() * WATCHED)
            .context("too few verdicts")?;
        let stretches = Vec::from_iter(
            healthy
                .chunk_by(|one, next| one.0 == next.0)
                .map(<[_]>::len),
        );
        let false_alarms = healthy.iter().filter(|verdict| verdict.1).count();
        let is_right = |verdict: &&(&str, bool)| {
            if is_accepted {
                **verdict == ("3", false)
            } else {
                verdict.1
            }
        };
        ensure!(
            stretches == [WATCHED; 3]
                && false_alarms <= 1
                && faulty.iter().filter(is_right).count() == FAULTY_WINDOWS,
            "the states and alarms are {verdicts:?}"
        );
        Ok(())
    }
}

fn serve(toolchain: &Toolchain, core: Core, inputs: &Inputs, costs: &mut Costs) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [socket, controls] = ["uart", "controls"].map(|name| folder.path().join(name));
    let (rig, story) = (Rig { inputs, socket }, Story::new(inputs)?);
    let machine = Machine::new(toolchain, core, "serve")?.with_controls(&controls);
    let mut running = machine.serve(&rig.socket, Stdio::piped)?;

    let watch = |monitor: &str, flags: &str, is_accepted| {
        let found = rig.device(&format!("monitor run later.wav --format csv{flags}"))?;
        let expected = rig.host(&format!("monitor run {monitor} later.wav --format csv"))?;
        ensure!(
            found == expected,
            "the device gives:\n{found}\nand the host:\n{expected}"
        );
        Story::check(found.lines().skip(1), is_accepted)
    };
    let exchanges = || {
        let (fit, ram) = (
            format!("monitor fit healthy.wav --window {}", story.signals.window),
            core.board().workspace_bytes,
        );
        rig.host(&format!("{fit} --ram {ram} -o host.sneq"))?;
        rig.device(&fit)?;
        qemu::reset(&controls)?;
        rig.device("monitor pull -o device.sneq")?;
        let [host, device] = ["host.sneq", "device.sneq"].map(|file| fs::read(inputs.path(file)));
        ensure!(
            host? == device?,
            "the device has learned another monitor than the host"
        );
        watch("host.sneq", "", false)?;

        rig.device("monitor accept later.wav")?;
        qemu::reset(&controls)?;
        rig.device("monitor pull -o accepted.sneq")?;
        watch("accepted.sneq", " --learn", true)
    };
    let outcome = exchanges();
    let log = running.log();
    let last_lines: Vec<_> = log.lines().rev().take(5).collect();
    outcome.with_context(|| format!("the log ends, latest first: {last_lines:?}"))?;
    let starts = log
        .matches(&format!("sneq on {}: monitor", core.board().name))
        .count();
    ensure!(
        starts == 2 && log.contains("alarm: "),
        "the firmware did not log two starts with a monitor, and an alarm:\n{log}"
    );
    costs.record_log(core, &log, &["firmware-ram"])
}
