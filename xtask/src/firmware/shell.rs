//! Running other programs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The root of the checkout.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

/// Cargo, as if from a shell at the root of the checkout.
pub fn cargo() -> Command {
    as_from_a_shell(Command::new(env!("CARGO")))
}

/// Removes what cargo set for this program. Build scripts that watch those variables would all run again.
pub fn as_from_a_shell(mut command: Command) -> Command {
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command.current_dir(root());
    command
}

/// Runs `command` and returns its standard output. A failure carries all that it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let line = command_line(command);
    let ended = (command.output()).with_context(|| format!("cannot start `{line}`"))?;
    let printed = String::from_utf8_lossy(&ended.stdout).into_owned();
    let complaints = String::from_utf8_lossy(&ended.stderr);
    ensure!(
        ended.status.success(),
        "`{line}` failed:\n{}",
        [&printed, &*complaints].concat().trim_end()
    );
    Ok(printed)
}

fn command_line(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    words.join(" ")
}
