//! Rust's library for another processor: from rustup, else built from source into a private sysroot.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::conda;
use crate::shell::{cargo, output};

/// Makes `target` usable, and returns the sysroot to pass to rustc if its own lacks the target.
pub fn require(cache: &Path, target: &str) -> Result<Option<PathBuf>> {
    let own = rustc(&["--print", "sysroot"])?;
    if library_folder(Path::new(&own), target).exists() {
        return Ok(None);
    }
    let banner = rustc(&["--version"])?;
    let version = banner.split(' ').nth(1).context("rustc has no version")?;
    let folder = cache.join(format!("rust-{version}"));
    let sysroot = folder.join("sysroot");
    if !library_folder(&sysroot, target).exists() {
        eprintln!("Adding the target {target}");
        match output(Command::new("rustup").args(["target", "add", target])) {
            Ok(_) => return Ok(None),
            Err(error) => eprintln!("{error:#}\nBuilding its library from source instead"),
        }
        library_source(Path::new(&own), &folder, version)
            .and_then(|source| build_library(&source, &folder, target))
            .with_context(|| format!("cannot get Rust's library for {target}"))?;
    }
    Ok(Some(sysroot))
}

/// The environment variable for cargo's `target.TARGET.setting`.
pub fn cargo_variable(target: &str, setting: &str) -> String {
    format!("CARGO_TARGET_{target}_{setting}")
        .to_uppercase()
        .replace('-', "_")
}

fn rustc(arguments: &[&str]) -> Result<String> {
    Ok(output(Command::new("rustc").args(arguments))?.trim().into())
}

fn library_folder(sysroot: &Path, target: &str) -> PathBuf {
    sysroot.join("lib/rustlib").join(target).join("lib")
}

/// The library's source, which must match rustc exactly: the toolchain's own, else conda-forge's.
fn library_source(own_sysroot: &Path, folder: &Path, version: &str) -> Result<PathBuf> {
    let within = |prefix: &Path| prefix.join("lib/rustlib/src/rust/library");
    let conda = folder.join("conda");
    if within(own_sysroot).exists() {
        return Ok(within(own_sysroot));
    }
    conda::require(&conda, &[&format!("rust-src={version}")])
        .context("install the rust-src component, or micromamba")?;
    Ok(within(&conda))
}

/// Builds an empty crate with `-Zbuild-std`, and keeps the libraries that cargo compiled for it.
fn build_library(source: &Path, folder: &Path, target: &str) -> Result<()> {
    fs::create_dir_all(folder)?;
    let empty = tempfile::tempdir_in(folder)?;
    let empty = empty.path();
    let manifest =
        "[package]\nname = 'empty'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n";
    fs::write(empty.join("Cargo.toml"), manifest)?;
    fs::write(empty.join("lib.rs"), "#![no_std]\n")?;
    let crates: &[&str] = if target.contains("-none") {
        &[
            "-Zbuild-std=core",
            "-Zbuild-std-features=compiler-builtins-mem",
        ]
    } else {
        &["-Zbuild-std=std,test"]
    };
    let built = empty.join("target");
    output(
        cargo()
            .args(["build", "--release", "--target", target])
            .args(crates)
            .current_dir(empty)
            .env("CARGO_BUILD_BUILD_DIR", &built)
            .env("RUSTC_BOOTSTRAP", "1")
            .env("__CARGO_TESTS_ONLY_SRC_ROOT", source)
            // Link-time optimisation needs the bitcode.
            .env("RUSTFLAGS", "-Cembed-bitcode=yes"),
    )?;
    let library = library_folder(&folder.join("sysroot"), target);
    fs::create_dir_all(library.parent().context("the folder has a parent")?)?;
    Ok(fs::rename(
        built.join(target).join("release/deps"),
        library,
    )?)
}
