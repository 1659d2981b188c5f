//! Packages from conda-forge, by micromamba.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::output;

/// Puts `packages`, and nothing that they depend on, into `prefix`, unless it has them.
pub fn require(prefix: &Path, packages: &[&str]) -> Result<()> {
    let (stamp, wanted) = (prefix.join("installed"), packages.join(" "));
    if fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    eprintln!("Fetching {wanted} from conda-forge");
    // micromamba refuses a folder that an interrupted run left.
    let _ = fs::remove_dir_all(prefix);
    let mut create = Command::new("micromamba");
    create.args(["create", "--yes", "--no-deps"]);
    create.args(["--override-channels", "--channel", "conda-forge"]);
    output(create.arg("--prefix").arg(prefix).args(packages))
        .context("it takes micromamba, on the PATH")?;
    Ok(fs::write(stamp, wanted)?)
}
