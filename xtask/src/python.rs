//! Cached Python environments for the benchmarks' peers.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{cache, root, run};

/// An environment that holds the packages of one requirements file in `xtask/peers`.
pub struct Python {
    interpreter: PathBuf,
}

impl Python {
    /// NumPy, SciPy, faiss, scikit-learn and the linters.
    pub fn basic() -> Result<Python> {
        Python::with("requirements")
    }

    /// PecanPy, Cleora, PyTorch, `implicit` and faiss.
    pub fn embedders() -> Result<Python> {
        Python::with("requirements-embedders")
    }

    /// `implicit` and SciPy.
    pub fn recommenders() -> Result<Python> {
        Python::with("requirements-recommenders")
    }

    /// `implicit`, a sentence model's runtime and faiss.
    pub fn vectors() -> Result<Python> {
        Python::with("requirements-vectors")
    }

    fn with(name: &str) -> Result<Python> {
        let requirements = peers().join(name).with_extension("txt");
        let wanted = fs::read(&requirements)?;
        let folder = cache()?.join(format!("python-{name}"));
        let interpreter = folder.join("bin/python");
        let stamp = folder.join("installed");
        if !(interpreter.exists() && fs::read(&stamp).is_ok_and(|installed| installed == wanted)) {
            eprintln!("Installing {}", requirements.display());
            let mut create = Command::new("python3");
            run(create.args(["-m", "venv", "--clear"]).arg(&folder))
                .context("install Python 3.11 or later with venv (Debian: python3-venv)")?;
            run(Command::new(&interpreter)
                .args(["-m", "pip", "install", "--quiet", "--no-compile"])
                .arg("--requirement")
                .arg(&requirements))?;
            fs::write(stamp, wanted)?;
        }
        Ok(Python { interpreter })
    }

    /// A command that runs the script `name` of `xtask/peers` with its libraries held to `threads`.
    pub fn script(&self, name: &str, threads: usize) -> Command {
        let mut command = Command::new(&self.interpreter);
        command.arg(peers().join(name));
        for library in ["OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"] {
            command.env(format!("{library}_NUM_THREADS"), threads.to_string());
        }
        command
    }
}

/// Checks the peers' format, lints and types.
pub fn lint() -> Result<()> {
    let python = Python::basic()?;
    for check in ["ruff format --check", "ruff check", "mypy ."] {
        let mut command = Command::new(&python.interpreter);
        run(command
            .arg("-m")
            .args(check.split(' '))
            .current_dir(peers()))?;
    }
    Ok(())
}

/// The folder of the peers' scripts.
pub fn peers() -> PathBuf {
    root().join("xtask/peers")
}
