//! Checks of the firmware workspace that run nothing: its lints, and the builds for real boards.

use anyhow::Result;

use super::cores::Core;
use super::toolchain::{Toolchain, in_firmware_workspace};
use crate::shell::{cargo, output};

const BOARDS: [(&str, Core); 2] = [("sneq-nrf52840-dk", Core::M4), ("sneq-pico", Core::M0)];
const DENY_WARNINGS: [&str; 3] = ["--", "-D", "warnings"];

/// A program that outgrows the flash before the slots fails to link.
pub fn build_boards(toolchain: &Toolchain) -> Result<()> {
    for (package, core) in BOARDS {
        output(
            toolchain
                .cargo("build", package, core.target())?
                .arg("--locked"),
        )?;
    }
    Ok(())
}

pub fn lint(toolchain: &Toolchain) -> Result<()> {
    output(in_firmware_workspace(cargo().args(["fmt", "--check"])))?;
    let on_host = ["--package", "sneq-firmware-tools", "--package", "sneq-link"];
    let mut clippy = cargo();
    clippy.args(["clippy", "--profile", "tools"]).args(on_host);
    output(in_firmware_workspace(clippy.args(DENY_WARNINGS)))?;

    let emulated = Core::ALL.map(|core| ("sneq-qemu", core));
    let others = [("sneq-footprint", Core::M4), ("sneq-c", Core::M4)];
    for (package, core) in BOARDS.into_iter().chain(emulated).chain(others) {
        let mut clippy = toolchain.cargo("clippy", package, core.target())?;
        output(clippy.args(DENY_WARNINGS))?;
    }

    let mut doc = toolchain.cargo("doc", "sneq-qemu", Core::M4.target())?;
    doc.args([
        "--package",
        "sneq-app",
        "--package",
        "sneq-c",
        "--lib",
        "--no-deps",
    ]);
    output(&mut doc).map(drop)
}
