//! The guides in `docs/guides`: their shell blocks run as written, with a simulated device on `$PORT`.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use assert_cmd::Command;
use sneq_formats::board::Board;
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
fn sensor_windows_become_clusters_on_a_device() {
    const WINDOWS: usize = 80;
    const SAMPLES: usize = 600;
    let Some(data) = real_data("points/basic-motions.npz") else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let mut archive = zip::ZipArchive::new(File::open(data).unwrap()).unwrap();
    // An .npy file ends with its values.
    let mut values = |name: &str, length: usize| {
        let mut bytes = Vec::new();
        archive
            .by_name(name)
            .unwrap()
            .read_to_end(&mut bytes)
            .unwrap();
        bytes.split_off(bytes.len() - length)
    };
    let samples: Vec<_> = (values("X.npy", 4 * WINDOWS * SAMPLES).as_chunks().0.iter())
        .map(|&bytes| f32::from_le_bytes(bytes).to_string())
        .collect();
    let windows: String = samples
        .chunks(SAMPLES)
        .map(|window| window.join(",") + "\n")
        .collect();
    let activities: String = (values("labels.npy", 8 * WINDOWS).as_chunks().0.iter())
        .map(|&bytes| format!("{}\n", i64::from_le_bytes(bytes)))
        .collect();
    fs::write(folder.path().join("windows.csv"), windows).unwrap();
    fs::write(folder.path().join("activities.csv"), activities).unwrap();
    let blocks = follow(
        include_str!("../../../docs/guides/sensors.md"),
        folder.path(),
        Board::MICROBIT,
    );

    let line = printed_by(&blocks, "--truth");
    let accuracy: f64 = line
        .split([' ', '%'])
        .find_map(|word| word.parse().ok())
        .expect(line);
    assert!(accuracy >= 70.0, "{line}");
    assert_eq!(printed_by(&blocks, "--assign").lines().count(), 1 + 5);
    let labels = fs::read_to_string(folder.path().join("on-device.csv")).unwrap();
    assert_eq!(labels.lines().count(), 1 + WINDOWS);
}
