//! Running other programs, and the folders that every task uses.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The repository's top folder.
pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().expect("xtask is inside the repository")
}

/// Where downloads and slow results outlive a checkout: `SNEQ_CACHE`, else `sneq` in the user's cache folder.
pub fn cache() -> Result<PathBuf> {
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty());
    let folder = (setting("SNEQ_CACHE").map(PathBuf::from))
        .or_else(|| Some(PathBuf::from(setting("XDG_CACHE_HOME")?).join("sneq")))
        .or_else(|| Some(env::home_dir()?.join(".cache/sneq")))
        .context("there is no home folder; set SNEQ_CACHE")?;
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot create {}; set SNEQ_CACHE", folder.display()))?;
    Ok(std::path::absolute(folder)?)
}

/// The cargo that started this task, in the repository's top folder.
pub fn cargo() -> Command {
    with_cargo(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// A `program` that is cargo or may start it, in the repository's top folder.
pub fn with_cargo(program: impl AsRef<OsStr>) -> Command {
    let mut cargo = Command::new(program);
    // Build scripts that watch the variables cargo set for this task would all run again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(root());
    cargo
}

/// Builds the `sneq` binary in a cargo profile, and returns its path.
pub fn build_sneq(profile: &str) -> Result<PathBuf> {
    build("--bin=sneq", profile)
}

/// The same for any program of that package, such as `--example=top-k`.
pub fn build(target: &str, profile: &str) -> Result<PathBuf> {
    let build = "build --package sneq --message-format json-render-diagnostics";
    let mut cargo = cargo();
    cargo
        .args(build.split(' '))
        .args([target, "--profile", profile]);
    let messages = output(cargo.stderr(Stdio::inherit()))?;
    (serde_json::Deserializer::from_str(&messages).into_iter::<serde_json::Value>())
        .filter_map(|message| Some(PathBuf::from(message.ok()?["executable"].as_str()?)))
        .last()
        .context("cargo did not name the binary")
}

/// Where this checkout's intermediate build products are, for a build elsewhere to share.
pub fn build_folder() -> Result<String> {
    let metadata = output(cargo().args(["metadata", "--no-deps", "--format-version=1"]))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let folder = metadata["build_directory"].as_str();
    Ok(folder
        .context("cargo did not name its build folder")?
        .to_owned())
}

/// Runs `command` on this terminal, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// Runs `command` and returns its standard output. If it fails, the error holds its standard error.
pub fn output(command: &mut Command) -> Result<String> {
    let ended = command.output().with_context(|| cannot_start(command))?;
    ensure!(
        ended.status.success(),
        "{command:?} ended with {}\n{}",
        ended.status,
        String::from_utf8_lossy(&ended.stderr).trim_end()
    );
    Ok(String::from_utf8_lossy(&ended.stdout).into_owned())
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}
