//! Building for other processors, with whatever is missing fetched into a cache outside the checkout.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::debian::{Debian, Program};
use super::{conda, targets};
use crate::shell::{self, output, root};

/// Names the file of the public key that the firmware is built with.
pub const KEY_VARIABLE: &str = "SNEQ_PUBLIC_KEY";

pub struct Toolchain {
    cache: PathBuf,
    debian: Debian,
}

impl Toolchain {
    pub fn new() -> Result<Toolchain> {
        let cache = shell::cache()?;
        let debian = Debian::new(&cache);
        Ok(Toolchain { cache, debian })
    }

    /// Fetches `program` if need be, and returns the root under which it finds its own files.
    pub fn require(&self, program: Program) -> Result<PathBuf> {
        let _lock = self.lock()?;
        self.debian.require(program)?;
        Ok(self.debian.root_of(program))
    }

    /// A command for `program`, which is fetched if need be.
    pub fn command(&self, program: Program) -> Result<Command> {
        self.require(program)?;
        self.debian.expose_to(Command::new(program.name))
    }

    /// The folder `name` of the cache, into which conda-forge's `packages` are fetched if need be.
    pub fn conda(&self, name: &str, packages: &[&str]) -> Result<PathBuf> {
        let (_lock, prefix) = (self.lock()?, self.cache.join(name));
        conda::require(&prefix, packages).map(|()| prefix)
    }

    /// Lets `command`, and any cargo that it starts, build for `target`.
    pub fn cross(&self, command: Command, target: &str) -> Result<Command> {
        let _lock = self.lock()?;
        let mut command = self.debian.expose_to(command)?;
        // Flags meant for the host would replace the target's own, and move the counts.
        command.env_remove("RUSTFLAGS");
        if let Some(sysroot) = targets::require(&self.cache, target)? {
            let flag = format!("--sysroot={}", sysroot.display());
            command.env(targets::cargo_variable(target, "rustflags"), flag);
        }
        Ok(command)
    }

    /// `cargo VERB` on one package of the firmware workspace, optimised, for `target`.
    pub fn cargo(&self, verb: &str, package: &str, target: &str) -> Result<Command> {
        let mut cargo = self.cross(shell::cargo(), target)?;
        cargo.args([verb, "--release", "--package", package, "--target", target]);
        in_firmware_workspace(&mut cargo);
        Ok(cargo)
    }

    /// Builds one program of the firmware workspace.
    pub fn build(
        &self,
        package: &str,
        program: &str,
        features: &str,
        key: Option<&Path>,
        target: &str,
    ) -> Result<PathBuf> {
        let mut cargo = self.cargo("build", package, target)?;
        cargo.envs(key.map(|key| (KEY_VARIABLE, key)));
        output(cargo.args(["--bin", program, "--features", features]))?;
        Ok(built(target, program))
    }

    /// A command for one of the host programs in `firmware/tools`.
    pub fn tool(&self, name: &str) -> Result<Command> {
        let mut cargo = shell::cargo();
        cargo.args([
            "build",
            "--profile",
            "tools",
            "--package",
            "sneq-firmware-tools",
        ]);
        output(in_firmware_workspace(&mut cargo))?;
        Ok(Command::new(target_folder().join("tools").join(name)))
    }

    /// Other checkouts share the cache.
    fn lock(&self) -> Result<File> {
        let file = File::create(self.cache.join("firmware.lock"))?;
        file.lock()?;
        Ok(file)
    }
}

/// Where the firmware workspace is built.
pub fn target_folder() -> PathBuf {
    root().join("firmware/target")
}

/// Where cargo leaves `file` for `target`.
pub fn built(target: &str, file: &str) -> PathBuf {
    target_folder().join(target).join("release").join(file)
}

pub fn in_firmware_workspace(cargo: &mut Command) -> &mut Command {
    cargo
        .current_dir(root().join("firmware"))
        .env("CARGO_TARGET_DIR", target_folder())
        // The checks read the log, whatever level the user prefers.
        .env("DEFMT_LOG", "info")
        .env_remove(KEY_VARIABLE)
        // A user's own profile would move the counts.
        .env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1")
        .env("CARGO_PROFILE_RELEASE_INCREMENTAL", "false")
}
