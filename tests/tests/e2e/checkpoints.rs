//! Stopping `sneq train`, and going on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use sneq_tests::{binary, planted, refuses, says, succeeds};
use tempfile::{TempDir, tempdir};

const TRAIN: &str = "train edges.csv --steps 900 -o model.sneq";

fn checkpoints(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder.join("state")).into_iter().flatten();
    let files = files.map(|file| file.unwrap().path());
    files
        .filter(|file| file.extension() == Some("checkpoint".as_ref()))
        .collect()
}

/// A folder in which a run was killed at its first checkpoint.
fn killed() -> TempDir {
    let folder = tempdir().unwrap();
    planted::write(folder.path(), 1200);
    let mut train = Command::new(binary());
    train.current_dir(folder.path());
    train
        .args(TRAIN.split(' '))
        .args(["--checkpoints", "state"]);
    let mut run = train.stderr(Stdio::null()).spawn().unwrap();
    while checkpoints(folder.path()).is_empty() {
        assert!(run.try_wait().unwrap().is_none(), "it ended unsaved");
        std::thread::sleep(Duration::from_millis(2));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    folder
}

#[test]
fn a_killed_run_goes_on_to_the_same_bytes_and_leaves_nothing_behind() {
    let folder = killed();
    let (folder, model) = (folder.path(), || {
        fs::read(folder.path().join("model.sneq")).unwrap()
    });
    let told = says(folder, &format!("{TRAIN} --checkpoints state --threads 1"));
    assert!(
        told.contains("going on from the checkpoints in state"),
        "{told}"
    );
    assert!(checkpoints(folder).is_empty());
    let resumed = model();
    succeeds(folder, TRAIN);
    assert!(resumed == model());
}

#[test]
fn another_run_s_checkpoints_are_left_alone_and_damaged_ones_are_named() {
    let folder = killed();
    let (folder, kept) = (folder.path(), checkpoints(folder.path()));
    let told = says(
        folder,
        "train edges.csv --steps 9 -o other.sneq --checkpoints state",
    );
    assert!(told.contains("of other data or settings"), "{told}");
    assert_eq!(checkpoints(folder), kept);

    let mut bytes = fs::read(&kept[0]).unwrap();
    bytes[5000] ^= 1;
    fs::write(&kept[0], bytes).unwrap();
    let told = refuses(folder, &format!("{TRAIN} --checkpoints state"));
    let name = kept[0].file_name().unwrap().to_str().unwrap();
    assert!(told.contains(name) && told.contains("damaged"), "{told}");
    assert!(refuses(folder, &format!("{TRAIN} --checkpoints edges.csv")).contains("edges.csv"));
    assert!(refuses(folder, "train edges.csv -o new --checkpoints new").contains("names a folder"));
}
