//! The guides in `docs/guides`: their shell blocks run as written, with a simulated device on `$PORT`.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use sneq_formats::board::Board;
use sneq_tests::signals::Signals;
use sneq_tests::{Device, binary, planted, real_data};

/// Runs each `sh` block of `guide` in `folder`, and returns the blocks with their standard output.
fn follow(guide: &str, folder: &Path, board: Board) -> Vec<(String, String)> {
    let port = folder.join("device.sock");
    Device::start(&port, board);
    let others = std::env::var_os("PATH").unwrap();
    let path = binary()
        .parent()
        .map(Path::to_owned)
        .into_iter()
        .chain(std::env::split_paths(&others));
    let path = std::env::join_paths(path).unwrap();
    let run = |rest: &str| {
        let (block, _) = rest.split_once("```").unwrap();
        let mut shell = Command::new("bash");
        shell
            .args(["-euo", "pipefail", "-c", block])
            .current_dir(folder);
        let ran = shell
            .env("PATH", &path)
            .env("PORT", &port)
            .assert()
            .success();
        (
            block.to_owned(),
            String::from_utf8_lossy(&ran.get_output().stdout).into_owned(),
        )
    };
    guide.split("```sh\n").skip(1).map(run).collect()
}

/// What the first block that holds `words` printed.
fn printed_by<'a>(blocks: &'a [(String, String)], words: &str) -> &'a str {
    &blocks
        .iter()
        .find(|block| block.0.contains(words))
        .expect(words)
        .1
}

#[test]
fn ratings_become_recommendations_on_a_device() {
    let Some(data) = real_data("graphs/movielens") else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    for file in ["ratings.csv", "movies.csv"] {
        fs::copy(data.join(file), folder.path().join(file)).unwrap();
    }
    let blocks = follow(
        include_str!("../../../docs/guides/ratings.md"),
        folder.path(),
        Board::PICO,
    );

    let [on_host, on_device] =
        ["sneq recommend", "sneq device"].map(|words| printed_by(&blocks, words));
    assert!(on_host.contains("Star Wars: Episode V"), "{on_host}");
    let ranked = |table: &str| -> Vec<String> {
        table
            .lines()
            .skip(1)
            .flat_map(|row| row.split_whitespace().take(3))
            .map(str::to_owned)
            .collect()
    };
    assert_eq!(ranked(on_host).len(), 5 * 3);
    assert_eq!(ranked(on_host), ranked(on_device));
}

#[test]
fn a_purchase_log_becomes_what_to_offer_next_on_a_device() {
    let folder = tempfile::tempdir().unwrap();
    planted::write_shop(folder.path());
    let guide = include_str!("../../../docs/guides/purchases.md");
    let blocks = follow(guide, folder.path(), Board::PICO);

    assert!(printed_by(&blocks, "sneq eval").contains("codes+links"));
    let on_host = printed_by(&blocks, "sneq recommend");
    assert!(
        on_host.lines().nth(1).unwrap().contains("comb"),
        "{on_host}"
    );
    assert_eq!(printed_by(&blocks, "sneq device"), on_host);
    assert_eq!(
        printed_by(&blocks, "--histories").lines().count(),
        1 + 2 * 3
    );
}

#[test]
fn a_catalogue_changes_and_a_device_keeps_its_history() {
    let folder = tempfile::tempdir().unwrap();
    planted::write_shop(folder.path());
    let guide = include_str!("../../../docs/guides/catalogue.md");
    let blocks = follow(guide, folder.path(), Board::PICO);

    let after_removal = printed_by(&blocks, "sneq remove");
    assert!(
        after_removal.contains("hair oil") && !after_removal.contains("comb"),
        "{after_removal}"
    );
    assert!(
        printed_by(&blocks, "info --stamp")
            .trim_end()
            .ends_with("yes")
    );
}

#[test]
fn vibration_becomes_alarms_on_a_device() {
    let Some(data) = real_data("signals/fan.npz") else {
        return;
    };
    let (fan, folder) = (Signals::read(&data, 200), tempfile::tempdir().unwrap());
    let (folder, [high, high_with_weight, low, medium, off]) = (folder.path(), [0, 1, 2, 4, 6]);
    fs::create_dir(folder.join("healthy")).unwrap();
    for (name, samples) in [
        ("healthy/off.csv", fan.samples(&[off], 0, 100)),
        ("healthy/low.csv", fan.samples(&[low], 0, 100)),
        ("healthy/high.csv", fan.samples(&[high], 0, 100)),
        (
            "monday.csv",
            fan.samples(&[off, low, high, high_with_weight], 1, 20),
        ),
        ("medium.csv", fan.samples(&[medium], 0, 40)),
    ] {
        let rows = samples
            .as_chunks()
            .0
            .iter()
            .map(|[x, y, z]| format!("{x},{y},{z}\n"));
        fs::write(
            folder.join(name),
            "x,y,z\n".to_owned() + &String::from_iter(rows),
        )
        .unwrap();
    }
    follow(
        include_str!("../../../docs/guides/sensors.md"),
        folder,
        Board::MICROBIT,
    );

    // Each stretch of windows that have one state and one alarm.
    let stretches = |name: &str| {
        let csv = fs::read_to_string(folder.join(name)).unwrap();
        let state = |row: &str| row.split(',').nth(2).unwrap().parse::<u8>().unwrap();
        let verdicts = Vec::from_iter(
            csv.lines()
                .skip(1)
                .map(|row| (state(row), row.ends_with(",1"))),
        );
        Vec::from_iter(
            verdicts
                .chunk_by(PartialEq::eq)
                .map(|stretch| (stretch[0], stretch.len())),
        )
    };
    let monday = [
        ((2, false), 22),
        ((1, false), 20),
        ((0, false), 20),
        ((0, true), 18),
    ];
    assert_eq!(stretches("verdicts.csv"), monday);
    assert_eq!(stretches("on-device.csv"), monday);
    assert_eq!(stretches("medium-verdicts.csv"), [((3, false), 40)]);
}
