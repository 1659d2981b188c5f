//! `cargo xtask python`: the package installs from its wheel and from git, and passes its tests.
//!
//! The builds share this checkout's build folder and dev profile, so candle is not compiled again.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use sneq_formats::board::Board;
use sneq_tests::{Device, real_data};
use tempfile::TempDir;

use crate::install;
use crate::python::{Python, package};
use crate::shell::{self, run};

/// As many ratings as an unoptimised build trains on in seconds.
const UNOPTIMISED_LINES: &str = "3000";

#[derive(clap::Args)]
pub struct Args {
    /// Only run the tests, with these arguments for pytest, such as `-- -k parquet`
    #[arg(last = true)]
    pytest: Vec<String>,
}

/// A wheel of this checkout, unpacked for the package's cached environment to import.
pub struct Wheel {
    file: PathBuf,
    folder: TempDir,
    python: Python,
}

impl Wheel {
    pub fn build(profile: &str) -> Result<Wheel> {
        let (python, folder) = (Python::for_package()?, tempfile::tempdir()?);
        let mut maturin = shell::with_cargo(python.interpreter().with_file_name("maturin"));
        maturin.args(["build", "--strip", "--profile", profile, "--out"]);
        run(maturin.arg(folder.path()).current_dir(package()))?;
        let file = fs::read_dir(&folder)?
            .next()
            .context("maturin wrote no wheel")??
            .path();
        let mut pip = python.pip_install();
        run(pip
            .args(["--no-deps", "--target"])
            .arg(folder.path().join("unpacked"))
            .arg(&file))?;
        Ok(Wheel {
            file,
            folder,
            python,
        })
    }

    /// An interpreter that imports it.
    pub fn python(&self) -> Command {
        let mut command = Command::new(self.python.interpreter());
        command.env("PYTHONPATH", self.folder.path().join("unpacked"));
        command
    }
}

pub fn check(args: &Args) -> Result<()> {
    let wheel = Wheel::build("dev")?;
    let socket = wheel.folder.path().join("device");
    Device::start(&socket, Board::PICO);
    let mut pytest = wheel.python();
    pytest
        .args(["-m", "pytest", "--quiet", "-p", "no:cacheprovider"])
        .args(&args.pytest);
    run(pytest
        .env("SNEQ_TEST_DEVICE", socket)
        .current_dir(package()))?;
    if !args.pytest.is_empty() {
        return Ok(());
    }
    as_new_user(None, |pip| run(pip.arg(&wheel.file)))?;
    as_new_user(Some(UNOPTIMISED_LINES), |pip| {
        let folder = tempfile::tempdir()?;
        let url = format!(
            "git+{}#subdirectory=python",
            install::snapshot(folder.path())?
        );
        // pip clones to a new folder each time, so our own crates are compiled anew: unoptimised, to be quick,
        // and with settings that no other build has, to replace none of its products.
        run(pip
            .arg(url)
            .env("MATURIN_PEP517_ARGS", "--profile=dev")
            .env("CARGO_BUILD_BUILD_DIR", shell::build_folder()?)
            .env("CARGO_TARGET_DIR", folder.path().join("target"))
            .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
            .env("CARGO_PROFILE_DEV_DEBUG_ASSERTIONS", "false")
            .env("CARGO_INCREMENTAL", "0"))
    })
}

/// Has `install` finish a `pip install` in a new environment, which then trains on MovieLens, or its first `lines`,
/// and recommends.
fn as_new_user(
    lines: Option<&str>,
    install: impl FnOnce(&mut Command) -> Result<()>,
) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let python = Python::empty(&folder.path().join("venv"))?;
    let mut pip = python.pip_install();
    install(
        pip.arg("--constraint")
            .arg(package().join("requirements-package.txt"))
            .current_dir(&folder),
    )?;
    let mut command = Command::new(python.interpreter());
    match real_data("graphs/movielens/ratings.csv") {
        Some(ratings) => command
            .arg(package().join("tests/new_user.py"))
            .arg(ratings)
            .args(lines),
        None => command.args(["-m", "sneq", "--version"]),
    };
    run(command.current_dir(&folder))
}
