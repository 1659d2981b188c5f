//! Cached Python environments for the benchmarks' peers and the Pico's emulator.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{cache, root, run};

/// An environment that holds the packages of one requirements file.
pub struct Python {
    /// Where that file is, and the scripts that need it.
    scripts: PathBuf,
    interpreter: PathBuf,
}

impl Python {
    /// NumPy, SciPy, faiss, scikit-learn and the linters.
    pub fn basic() -> Result<Python> {
        Python::with(peers(), "requirements")
    }

    /// PecanPy, Cleora, PyTorch, `implicit` and faiss.
    pub fn embedders() -> Result<Python> {
        Python::with(peers(), "requirements-embedders")
    }

    /// `implicit` and SciPy.
    pub fn recommenders() -> Result<Python> {
        Python::with(peers(), "requirements-recommenders")
    }

    /// `implicit`, a sentence model's runtime and faiss.
    pub fn vectors() -> Result<Python> {
        Python::with(peers(), "requirements-vectors")
    }

    /// rp2040py.
    pub fn emulators() -> Result<Python> {
        Python::with(root().join("xtask/emulators"), "requirements-pico")
    }

    fn with(scripts: PathBuf, name: &str) -> Result<Python> {
        let requirements = scripts.join(name).with_extension("txt");
        let wanted = fs::read(&requirements)?;
        let folder = cache()?.join(format!("python-{name}"));
        // In CI, the lint and the firmware's checks run side by side.
        let lock = fs::File::create(folder.with_extension("lock"))?;
        lock.lock()?;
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
        Ok(Python {
            scripts,
            interpreter,
        })
    }

    /// A command that runs the script `name` with its libraries held to `threads`.
    pub fn script(&self, name: &str, threads: usize) -> Command {
        let mut command = Command::new(&self.interpreter);
        command.arg(self.scripts.join(name));
        for library in ["OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"] {
            command.env(format!("{library}_NUM_THREADS"), threads.to_string());
        }
        command
    }
}

/// Checks the format, lints and types of every script.
pub fn lint() -> Result<()> {
    let linters = Python::basic()?;
    for python in [&linters, &Python::emulators()?] {
        let linter = |check: &str| {
            let mut command = Command::new(&linters.interpreter);
            command.arg("-m").args(check.split(' '));
            command.current_dir(&python.scripts);
            command
        };
        run(&mut linter("ruff format --check"))?;
        run(&mut linter("ruff check"))?;
        run(linter("mypy . --python-executable").arg(&python.interpreter))?;
    }
    Ok(())
}

/// The folder of the peers' scripts.
pub fn peers() -> PathBuf {
    root().join("xtask/peers")
}
