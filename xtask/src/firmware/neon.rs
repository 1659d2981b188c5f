//! The runtime's retrieval tests on 64-bit Arm, where they cover the NEON scan.

use anyhow::{Result, ensure};

use super::debian::Program;
use super::targets::cargo_variable;
use super::toolchain::{Toolchain, in_firmware_workspace};
use crate::shell::{cargo, output};

const TARGET: &str = "aarch64-unknown-linux-gnu";
const EMULATOR: Program = Program {
    name: "qemu-aarch64",
    packages: &["qemu-user"],
};
const LINKER: Program = Program {
    name: "aarch64-linux-gnu-gcc",
    packages: &["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"],
};
/// It exists only where the NEON scan is compiled in, so the run cannot pass without that.
const WITNESS: &str = "neon_is_among_the_scans ... ok";

pub fn check(toolchain: &Toolchain) -> Result<()> {
    toolchain.require(EMULATOR)?;
    let root = toolchain.require(LINKER)?;
    let mut test = toolchain.cross(cargo(), TARGET)?;
    let flags = cargo_variable(TARGET, "rustflags");
    let before = test.get_envs().find(|(name, _)| *name == flags.as_str());
    let mut all_flags = before
        .and_then(|(_, value)| value)
        .unwrap_or_default()
        .to_owned();
    all_flags.push(format!(" -Clink-arg=--sysroot={}", root.display()));
    test.env(flags, all_flags)
        .env(cargo_variable(TARGET, "linker"), LINKER.name)
        .env(cargo_variable(TARGET, "runner"), EMULATOR.name)
        .env("QEMU_LD_PREFIX", root.join("usr/aarch64-linux-gnu"))
        .args(["test", "--manifest-path", "../runtime/Cargo.toml", "--lib"])
        .args(["--target", TARGET, "--", "retrieve::"]);
    let results = output(in_firmware_workspace(&mut test))?;
    ensure!(results.contains(WITNESS), "NEON was not tested:\n{results}");
    Ok(())
}
