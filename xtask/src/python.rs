//! Cached Python environments for our own package, the benchmarks' peers and the Pico's emulator.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{cache, root, run, with_cargo};

/// An environment that holds the packages of one requirements file.
pub struct Python {
    /// Where that file is, and the scripts that need it.
    scripts: PathBuf,
    interpreter: PathBuf,
}

impl Python {
    /// What builds, tests and checks the package.
    pub fn for_package() -> Result<Python> {
        Python::with(package(), "requirements-package")
    }

    /// NumPy, SciPy, faiss and scikit-learn.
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
            run(Python::empty(&folder)?
                .pip_install()
                .arg("--requirement")
                .arg(requirements))?;
            fs::write(stamp, wanted)?;
        }
        Ok(Python {
            scripts,
            interpreter,
        })
    }

    /// A new environment in `folder`, with only pip.
    pub fn empty(folder: &Path) -> Result<Python> {
        let mut create = Command::new("python3");
        run(create.args(["-m", "venv", "--clear"]).arg(folder))
            .context("install Python 3.11 or later with venv (Debian: python3-venv)")?;
        let interpreter = folder.join("bin/python");
        let scripts = folder.to_owned();
        Ok(Python {
            scripts,
            interpreter,
        })
    }

    pub fn interpreter(&self) -> &Path {
        &self.interpreter
    }

    pub fn pip_install(&self) -> Command {
        let mut pip = with_cargo(&self.interpreter);
        pip.args("-m pip install --quiet --no-compile --disable-pip-version-check".split(' '));
        pip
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

/// Checks the format and the lints of all Python, and the types of all but the tests.
pub fn lint() -> Result<()> {
    let (linters, emulators) = (Python::for_package()?, Python::emulators()?);
    let linter = |check: &str, folder: &Path| {
        let mut command = Command::new(&linters.interpreter);
        command.arg("-m").args(check.split(' ')).current_dir(folder);
        command
    };
    run(&mut linter("ruff format --check", root()))?;
    run(&mut linter("ruff check", root()))?;
    run(&mut linter("mypy", &package()))?;
    for (folder, python) in [(&peers(), &linters), (&emulators.scripts, &emulators)] {
        run(linter("mypy . --python-executable", folder).arg(&python.interpreter))?;
    }
    Ok(())
}

/// The folder of the Python package.
pub fn package() -> PathBuf {
    root().join("python")
}

/// The folder of the peers' scripts.
pub fn peers() -> PathBuf {
    root().join("xtask/peers")
}
