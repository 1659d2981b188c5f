//! `cargo xtask api`: a program written against the last release still builds.
//!
//! cargo-semver-checks compares the two `no_std` crates with the release's. It cannot follow `sneq`'s re-exports
//! into `sneq-input`, so `trainer/tests/released_api.rs` holds that crate to its signatures.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, cache, output, root};

/// The commit of the last release.
pub const RELEASE: &str = "21dce2d";
const CHECKER: &str = "cargo-semver-checks";
const CHECKER_VERSION: &str = "0.51.0";

pub fn check() -> Result<()> {
    let mut checker = Command::new(install_checker()?);
    checker.args(["semver-checks", "--all-features"]);
    checker.args(["--package", "sneq-formats", "--package", "sneq-runtime"]);
    // Additions are allowed, whatever the version numbers say.
    checker.args(["--release-type", "minor", "--baseline-root"]);
    checker.arg(released_source()?).current_dir(root());
    checker.env_remove("RUSTDOCFLAGS");
    checker.env_remove("CARGO_BUILD_BUILD_DIR");
    shell::run(checker.env("CARGO_TARGET_DIR", cache()?.join("api")))
}

fn install_checker() -> Result<PathBuf> {
    let home = cache()?.join(format!("{CHECKER}-{CHECKER_VERSION}"));
    let program = home.join("bin").join(CHECKER);
    if !program.exists() {
        let mut cargo = shell::cargo();
        // It runs for seconds, and optimising it would take many minutes.
        cargo.args([
            "install",
            "--locked",
            "--debug",
            "--config=profile.dev.debug=false",
        ]);
        cargo.args([CHECKER, "--version", CHECKER_VERSION, "--root"]);
        shell::run(cargo.arg(&home).env_remove("CARGO_BUILD_BUILD_DIR"))?;
    }
    Ok(program)
}

/// The last release's files, in the cache.
pub fn released_source() -> Result<PathBuf> {
    let folder = cache()?.join(format!("release-{RELEASE}"));
    if !folder.exists() {
        let archive = tempfile::NamedTempFile::new()?;
        let mut git = Command::new("git");
        git.args(["archive", RELEASE, "--output"])
            .arg(archive.path());
        output(git.current_dir(root()))
            .context("run `git fetch --unshallow` to get the release")?;
        let draft = tempfile::tempdir_in(cache()?)?;
        output(
            Command::new("tar")
                .arg("-xf")
                .arg(archive.path())
                .current_dir(&draft),
        )?;
        // Another task may have got there first.
        std::fs::rename(&draft, &folder)
            .or_else(|error| folder.exists().then_some(()).ok_or(error))?;
    }
    Ok(folder)
}
