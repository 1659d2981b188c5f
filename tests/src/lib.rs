//! What the end-to-end tests share: the built binary and the real data.

#[cfg(unix)]
mod device;
pub mod planted;
pub mod ratings;
pub mod signals;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use assert_cmd::Command;
#[cfg(unix)]
pub use device::{Device, Fault};

/// The `sneq` binary, built on first use in the tests' own profile.
pub fn binary() -> &'static Path {
    static BINARY: OnceLock<PathBuf> = OnceLock::new();
    BINARY.get_or_init(|| {
        // Cargo builds no other package's binary for a test.
        let mut build = std::process::Command::new(env!("CARGO"));
        build.args([
            "build",
            "--package",
            "sneq",
            "--bin",
            "sneq",
            "--message-format",
            "json",
        ]);
        build.args((!cfg!(debug_assertions)).then_some("--release"));
        // Build scripts that watch the variables cargo sets for a test would all run again.
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| {
                name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
            }) {
                build.env_remove(name);
            }
        }
        let built = build
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .output()
            .expect("cargo starts");
        assert!(
            built.status.success(),
            "{}",
            String::from_utf8_lossy(&built.stderr)
        );
        let messages =
            serde_json::Deserializer::from_slice(&built.stdout).into_iter::<serde_json::Value>();
        let executables = messages
            .flatten()
            .filter_map(|message| message["executable"].as_str().map(PathBuf::from));
        executables.last().expect("cargo names the binary")
    })
}

/// A `sneq` command that runs in `folder`.
pub fn sneq(folder: &Path) -> Command {
    let mut command = Command::new(binary());
    command.current_dir(folder);
    command
}

/// Runs `sneq` in `folder` with the words of `line`, expects success, and returns standard output.
pub fn succeeds(folder: &Path, line: &str) -> String {
    let run = sneq(folder)
        .args(line.split_whitespace())
        .assert()
        .success();
    String::from_utf8_lossy(&run.get_output().stdout).into_owned()
}

/// Runs `sneq` in `folder` with the words of `line`, expects the exit code of bad input, and returns the message.
pub fn refuses(folder: &Path, line: &str) -> String {
    let run = sneq(folder).args(line.split_whitespace()).assert().code(1);
    String::from_utf8_lossy(&run.get_output().stderr).into_owned()
}

/// Runs `sneq` in `folder` with the words of `line`, expects success, and returns standard error.
pub fn says(folder: &Path, line: &str) -> String {
    let run = sneq(folder)
        .args(line.split_whitespace())
        .assert()
        .success();
    String::from_utf8_lossy(&run.get_output().stderr).into_owned()
}

/// The column `name` of what the command prints, as text. An empty cell is an empty string.
pub fn column(folder: &Path, line: &str, name: &str) -> Vec<String> {
    let printed = succeeds(folder, &format!("{line} --format json"));
    let rows: Vec<serde_json::Value> = serde_json::from_str(&printed).expect("it prints JSON");
    let text = |row: &serde_json::Value| match row.get(name).expect("it has the column") {
        serde_json::Value::String(text) => text.clone(),
        serde_json::Value::Null => String::new(),
        number => number.to_string(),
    };
    rows.iter().map(text).collect()
}

/// The value of the property `name` that `inspect` or `device info` prints.
pub fn property(folder: &Path, line: &str, name: &str) -> String {
    let printed = succeeds(folder, &format!("{line} --format csv"));
    let value = printed
        .lines()
        .find_map(|row| row.strip_prefix(name)?.strip_prefix(','));
    value.expect("it has the property").to_owned()
}

/// The file `name` under `SNEQ_DATA`, or `None`, with a notice, when that is not set.
///
/// # Panics
///
/// If the file is missing, or if `CI` is set and `SNEQ_DATA` is not: there, a skip would pass unseen.
pub fn real_data(name: &str) -> Option<PathBuf> {
    let Some(folder) = std::env::var_os("SNEQ_DATA") else {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI must set SNEQ_DATA to a folder that holds {name}"
        );
        // The test harness would swallow `eprintln!`.
        let notice = format!("skipped: set SNEQ_DATA to a folder that holds {name}\n");
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes())
            .expect("standard error is open");
        return None;
    };
    // A relative folder is meant from the workspace's root, not from the package that cargo runs the test in.
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(folder)
        .join(name);
    assert!(path.exists(), "SNEQ_DATA has no {name}");
    Some(path)
}

/// Runs `sneq eval` in `folder` with the words of `line`, and returns the figures of `method` by column.
pub fn eval_row(folder: &Path, line: &str, method: &str) -> impl Fn(&str) -> f64 + use<> {
    let printed = succeeds(folder, &format!("eval {line} --format json"));
    let rows: Vec<serde_json::Value> = serde_json::from_str(&printed).expect("eval prints JSON");
    let row = rows
        .into_iter()
        .find(|row| row["method"] == method)
        .expect("the method has a row");
    move |column| row[column].as_f64().expect("the column has a number")
}
