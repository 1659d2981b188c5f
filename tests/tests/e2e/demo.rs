//! `sneq demo`.

use std::fs;

use sneq_tests::{refuses, sneq, succeeds};

#[test]
fn the_demo_finds_related_programs_and_its_hints_work() {
    let folder = tempfile::tempdir().unwrap();
    let run = sneq(folder.path()).arg("demo").assert().success();
    let [table, hints] = [&run.get_output().stdout, &run.get_output().stderr]
        .map(|text| String::from_utf8_lossy(text));
    let rows: Vec<Vec<&str>> = (table
        .lines()
        .skip_while(|line| !line.contains("gimp"))
        .skip(1))
    .map(|line| line.split_whitespace().collect())
    .collect();
    assert_eq!(rows.len(), 10, "{table}");

    let stretches = Vec::from_iter(
        table
            .lines()
            .filter(|line| line.starts_with(|first: char| first.is_ascii_digit()))
            .take(4),
    );
    for (stretch, words) in stretches
        .iter()
        .zip(["state 0", "state 1", "state 2", "state 1"])
    {
        assert!(stretch.ends_with(words), "{table}");
    }
    assert!(
        table.contains("found 3 states") && table.contains(" to 199  ALARM: 1312–1469 Hz, +"),
        "{table}"
    );

    let sections = fs::read_to_string(folder.path().join("sneq-demo/sections.csv")).unwrap();
    // By chance, fewer than one of ten programs would be in each of these sections.
    for (column, section) in ["graphics", "vcs", "devel"].into_iter().enumerate() {
        let is_alike =
            |row: &&Vec<&str>| sections.contains(&format!("\n{},{section}\n", row[column]));
        assert!(rows.iter().filter(is_alike).count() >= 3, "{table}");
    }

    let (_, next) = hints.split_once("Try next").unwrap();
    let commands: Vec<_> = next
        .lines()
        .filter_map(|line| line.strip_prefix("  sneq "))
        .collect();
    assert_eq!(commands.len(), 3, "{hints}");
    for command in commands {
        assert!(succeeds(folder.path(), command).lines().count() > 2);
    }
}

#[test]
fn the_demo_replaces_none_of_the_users_files() {
    for name in ["edges.csv", "debian.sneq", "pump-healthy.wav", "pump.sneq"] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), "mine").unwrap();
        let message = refuses(folder.path(), "demo .");
        assert!(
            message.contains(name) && message.contains("another folder"),
            "{message}"
        );
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), b"mine");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
