//! The CUDA trainer: type-checking it, building it, and checking it on a GPU.

mod verify;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{cache, cargo, root, run};

/// Kernels for this compute capability also load on every later card.
const CAPABILITY: &str = "80";
const TOOLKIT: &str = "cuda-version=13.0 cuda-nvcc-impl cuda-cudart-dev cuda-driver-dev cuda-nvrtc-dev libcublas-dev libcurand-dev";

#[derive(clap::Subcommand)]
pub enum Task {
    /// Type-check and lint the CUDA build; needs no toolkit
    Check,
    /// Build target/cuda/release/sneq, with a toolkit that is found or else installed from conda-forge
    Build,
    /// Train with both recipes on the GPU and on the CPU, and compare their quality and times
    Verify(verify::Args),
}

pub fn run_task(task: Task) -> Result<()> {
    match task {
        Task::Check => check(),
        Task::Build => build().map(|binary| println!("{}", binary.display())),
        Task::Verify(args) => verify::run(args),
    }
}

fn check() -> Result<()> {
    let mut clippy = with_stand_in("nvcc-none")?;
    clippy
        .env("CUDARC_CUDA_VERSION", "13000")
        .env_remove("SNEQ_NVCC");
    run(clippy.args("clippy --package sneq --features cuda -- -D warnings".split(' ')))
}

fn build() -> Result<PathBuf> {
    let nvcc = find_nvcc().map_or_else(install_toolkit, Ok)?;
    let programs = nvcc.parent().context("nvcc is in no folder")?;
    let prefix = programs.parent().context("nvcc is in no toolkit")?;
    // conda-forge keeps the headers and libraries in a folder for each architecture.
    let targets = prefix.join(format!("targets/{}-linux", env::consts::ARCH));
    let path = [programs.to_owned()]
        .into_iter()
        .chain(env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>());

    let folder = root().join("target/cuda");
    let mut build = with_stand_in("nvcc")?;
    build
        .env("SNEQ_NVCC", &nvcc)
        .env("PATH", env::join_paths(path)?);
    build.env(
        "CUDA_ROOT",
        if targets.is_dir() { &targets } else { prefix },
    );
    run(build
        .args("build --release --package sneq --features cuda --target-dir".split(' '))
        .arg(&folder))?;
    Ok(folder.join("release/sneq"))
}

/// A cargo whose `NVCC` is `nvcc.sh`, copied to the cache as `name` so that checkouts do not rebuild each other's kernels.
fn with_stand_in(name: &str) -> Result<Command> {
    let (script, copy) = (root().join("xtask/src/cuda/nvcc.sh"), cache()?.join(name));
    std::fs::copy(script, &copy)?;
    let mut cargo = cargo();
    cargo.env("NVCC", copy).env(
        "CUDA_COMPUTE_CAP",
        env::var_os("CUDA_COMPUTE_CAP").unwrap_or(CAPABILITY.into()),
    );
    Ok(cargo)
}

fn find_nvcc() -> Option<PathBuf> {
    let named = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"]
        .into_iter()
        .filter_map(env::var_os)
        .map(|root| Path::new(&root).join("bin"));
    let path = env::var_os("PATH").unwrap_or_default();
    let usual = ["/usr/local/cuda/bin".into(), cache().ok()?.join("cuda/bin")];
    named
        .chain(env::split_paths(&path))
        .chain(usual)
        .map(|folder| folder.join("nvcc"))
        .find(|nvcc| nvcc.is_file())
}

fn install_toolkit() -> Result<PathBuf> {
    let prefix = cache()?.join("cuda");
    eprintln!(
        "No CUDA toolkit was found; installing one of 610 MB in {}",
        prefix.display()
    );
    let mut create = Command::new("micromamba");
    create
        .args([
            "create",
            "--yes",
            "--quiet",
            "--channel",
            "conda-forge",
            "--prefix",
        ])
        .arg(&prefix);
    run(create.args(TOOLKIT.split(' ')))
        .context("install micromamba, or NVIDIA's CUDA toolkit and set CUDA_HOME")?;
    Ok(prefix.join("bin/nvcc"))
}
