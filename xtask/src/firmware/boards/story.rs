//! What every board must come through.

use std::fs;

use anyhow::{Context, Result, bail, ensure};

use super::bench::Bench;
use super::files::{self, HEALTHY, LATER, PLAIN, WINDOW, WITH_EDGES, WITH_LINKS};
use crate::firmware::cores::Core;
use crate::firmware::costs::Costs;
use crate::firmware::footprint::flash_bytes;
use crate::firmware::serving::KERNELS;
use crate::firmware::toolchain::Toolchain;

const MONITOR: &str = "tiny-monitor.sneq";
/// An erase and three blocks.
const FEWEST_CHANGES: usize = 4;

/// Runs the story and then the board's `own` checks, and records the image's costs under `core`.
pub fn check(
    toolchain: &Toolchain,
    mut bench: Bench<'_>,
    own: impl FnOnce(&mut Bench<'_>) -> Result<()>,
    core: Core,
    costs: &mut Costs,
) -> Result<()> {
    files::write(&bench.rig)?;
    costs.record("board-flash", core, flash_bytes(&bench.firmware)?.into())?;
    let bench = &mut bench;
    let outcome = (first_start(toolchain, bench).context("at its first start"))
        .and_then(|()| power_cuts(bench).context("with power cuts"))
        .and_then(|()| other_work(bench))
        .and_then(|()| monitoring(bench))
        .and_then(|()| images_outrank_updates(bench).context("after a new image"))
        .and_then(|()| own(bench))
        .and_then(|()| bench.restart());
    if outcome.is_err() {
        eprintln!("{}", bench.emulator.last_words());
    }
    outcome?;
    costs.record("board-stack", core, bench.deepest_stack.unwrap_or(0).into())
}

fn first_start(toolchain: &Toolchain, bench: &mut Bench<'_>) -> Result<()> {
    bench.install(PLAIN[0])?;
    ensure!(in_use(bench)? == PLAIN[0], "it uses another model");
    let log = bench.log(toolchain)?;
    let greeting = format!("sneq on {}: model", bench.board.name);
    ensure!(
        log.starts_with(&greeting),
        "it did not log its start:\n{log}"
    );
    bench.abandon_log()?;
    (bench.rig.answers_from(PLAIN[0])).context("with its log full")
}

/// Cuts the power in each erase and write of an update, into slot B and then into slot A.
fn power_cuts(bench: &mut Bench<'_>) -> Result<()> {
    for new in [PLAIN[1], PLAIN[0]] {
        for changes in 0.. {
            bench.emulator.cut_power_after(changes)?;
            let pushed = bench.rig.device(&format!("push {new}"));
            let was_cut = bench.emulator.was_cut()?;
            if !was_cut {
                pushed?;
            }
            bench.restart()?;
            let model = in_use(bench).with_context(|| format!("after {changes} changes"))?;
            if model == new {
                ensure!(
                    changes + 1 >= FEWEST_CHANGES,
                    "{new} is in use after only {changes} changes"
                );
                break;
            }
            ensure!(was_cut, "{new} did not outlast a restart");
        }
        recommends_from(bench, new)?;
    }
    Ok(())
}

/// The rest of the firmware's calls, any of which could be the deepest.
fn other_work(bench: &mut Bench<'_>) -> Result<()> {
    for model in [WITH_LINKS, WITH_EDGES] {
        bench.rig.device(&format!("push {model}"))?;
        bench.restart()?;
        bench.rig.answers_from(model)?;
    }
    let points = files::points();
    (KERNELS.into_iter().chain(["sign --sketch 32"]))
        .try_for_each(|kernel| bench.rig.clusters(&points, &format!("--kernel {kernel}")))
}

fn monitoring(bench: &mut Bench<'_>) -> Result<()> {
    let (fit, ram) = (
        format!("monitor fit {HEALTHY} --window {WINDOW}"),
        bench.board.workspace_bytes,
    );
    bench.rig.host(&format!("{fit} --ram {ram} -o {MONITOR}"))?;
    bench.rig.device(&format!("push {MONITOR}"))?;
    bench.restart()?;
    let rig = &bench.rig;
    let watch = format!("{LATER} --format csv");
    rig.agree(
        &format!("monitor run {watch}"),
        &format!("monitor run {MONITOR} {watch}"),
    )?;

    let is_the_hosts = || -> Result<bool> {
        rig.device("monitor pull -o tiny-pulled.sneq")?;
        let [host, device] =
            [MONITOR, "tiny-pulled.sneq"].map(|file| fs::read(rig.inputs.path(file)));
        Ok(host? == device?)
    };
    rig.device(&format!("monitor accept {LATER}"))?;
    ensure!(
        !is_the_hosts()?,
        "accepting an alarm did not change its monitor"
    );
    rig.device(&fit)?;
    ensure!(
        is_the_hosts()?,
        "it has learned another monitor than the host"
    );
    Ok(())
}

/// An image meets a monitor in use, then a model in slot B, then one in slot A. The last has no firmware.
fn images_outrank_updates(bench: &mut Bench<'_>) -> Result<()> {
    bench.install(PLAIN[1])?;
    recommends_from(bench, PLAIN[1])?;
    bench.rig.device(&format!("push {WITH_EDGES}"))?;
    bench.install(PLAIN[0])?;
    recommends_from(bench, PLAIN[0])?;
    let slot_b = bench.board.model_address() + bench.board.slot_bytes;
    ensure!(
        bench.emulator.peek_word(slot_b)? == u32::MAX,
        "slot B still holds a model"
    );
    bench.flash(PLAIN[1])?;
    recommends_from(bench, PLAIN[1])
}

/// Asks for one of the plain models' answers.
pub fn recommends_from(bench: &Bench<'_>, model: &str) -> Result<()> {
    let query = "n5 -k 3 --format csv";
    (bench.rig).agree(
        &format!("recommend {query}"),
        &format!("recommend {model} {query}"),
    )
}

/// Which of the plain models the board has.
fn in_use(bench: &Bench<'_>) -> Result<&'static str> {
    let info = bench.rig.device("info --format csv")?;
    let checksum = info.lines().find(|row| row.starts_with("checksum,"));
    let checksum = checksum.with_context(|| format!("it has no model:\n{info}"))?;
    for model in PLAIN {
        if (bench.rig.host(&format!("inspect {model} --format csv"))?).contains(checksum) {
            return Ok(model);
        }
    }
    bail!("it has an unknown model:\n{info}")
}
