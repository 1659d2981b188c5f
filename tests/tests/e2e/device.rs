//! `sneq device` against the runtime's serving loop. `cargo xtask firmware` runs it against the emulated cores.

use std::io::Write;
use std::net::TcpListener;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use serial2::SerialPort;
use sneq_formats::board::Board;
use sneq_tests::{Device, Fault, refuses, succeeds};
use tempfile::TempDir;

use crate::cluster::repeated_rings;
use crate::export::{noise, parts, property};

/// A micro:bit on the socket `port`, beside the models `old.sneq` and `new.sneq`.
fn bench(faults: &[Fault]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, seed) in [("old.sneq", 1), ("new.sneq", 2)] {
        let bytes = parts(300, seed).to_bytes().unwrap();
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    Device::start_with(&folder.path().join("port"), Board::MICROBIT, faults.into());
    folder
}

fn ask(folder: &Path, line: &str) -> String {
    succeeds(folder, &format!("device --port port {line}"))
}

fn refusal(folder: &Path, line: &str) -> String {
    refuses(folder, &format!("device --port port {line}"))
}

fn assert_uses(folder: &Path, model: &str) {
    let (device, host) = (
        ask(folder, "info"),
        succeeds(folder, &format!("inspect {model}")),
    );
    for row in [
        "checksum",
        "file_bytes",
        "workspace_bytes",
        "small_workspace_bytes",
    ] {
        assert_eq!(property(&device, row), property(&host, row));
    }
}

/// Writes two groups of points of 16 values, each made by `value` from a number below 100.
fn write_points(folder: &Path, count: usize, value: impl Fn(f32) -> f32) {
    let mut noise = noise(3);
    let rows = (0..count).map(|point| {
        let cells = (0..16).zip(&mut noise).map(|(column, byte)| {
            let signal = 50 * u8::from((point + column) % 2 == 0);
            value(f32::from(signal + byte % 50)).to_string()
        });
        cells.collect::<Vec<_>>().join(",") + "\n"
    });
    fs::write(folder.join("points.csv"), rows.collect::<String>()).unwrap();
}

#[test]
fn a_device_answers_as_the_host_does_with_or_without_names() {
    let folder = bench(&[]);
    let folder = folder.path();
    for (push, names) in [("", ""), ("--no-names", "--names new.sneq")] {
        ask(folder, &format!("push new.sneq {push}"));
        for (command, options) in [
            ("recommend", "node-7 node-299 --format csv"),
            ("recommend", "node-0 -k 100 --format json"),
            ("recommend", "node-0 -k 0"),
            ("recommend", "--like node-1 -k 21"),
            ("recommend", "--like node-1 node-2 node-1"),
            ("classify", "node-1 node-2 node-3 node-4 node-5 node-6"),
        ] {
            assert_eq!(
                ask(folder, &format!("{command} {options} {names}")),
                succeeds(folder, &format!("{command} new.sneq {options}"))
            );
        }
    }
    assert!(refusal(folder, "recommend node-7").contains("--names MODEL or an index below 300"));
    assert!(refusal(folder, "recommend 7 --names old.sneq").contains("another model"));
}

#[test]
fn a_user_and_an_item_of_one_name_stay_apart() {
    let folder = bench(&[]);
    let folder = folder.path();
    let mut parts = parts(6, 1);
    parts.users = 2;
    parts.names = Some(["1", "2", "1", "2", "3", "4"].map(String::from).into());
    fs::write(folder.join("shop.sneq"), parts.to_bytes().unwrap()).unwrap();
    ask(folder, "push shop.sneq");
    for query in ["2", "--like 2"] {
        let on_host = succeeds(folder, &format!("recommend shop.sneq {query}"));
        assert_eq!(ask(folder, &format!("recommend {query}")), on_host);
    }
}

#[test]
fn a_name_of_the_wrong_side_is_refused_as_on_the_host() {
    let folder = bench(&[]);
    let folder = folder.path();
    let (mut parts, long) = (parts(5, 1), "x".repeat(400));
    parts.users = 3;
    let named = [&long, "ann", "both", "both", "tea"].map(String::from);
    for (names, item, user) in [(Some(named.into()), "tea", "ann"), (None, "4", "0")] {
        parts.names = names;
        fs::write(folder.join("shop.sneq"), parts.to_bytes().unwrap()).unwrap();
        ask(folder, "push shop.sneq");
        for (command, query) in [
            ("recommend", item),
            ("recommend", &format!("--like {user}")),
            ("classify", user),
        ] {
            let on_host = refuses(folder, &format!("{command} shop.sneq {query}"));
            let on_device = refusal(folder, &format!("{command} {query}"));
            assert_eq!(on_device.replace("the device on port: ", ""), on_host);
        }
    }
}

#[test]
fn a_device_clusters_as_the_host_does() {
    let folder = bench(&[]);
    let folder = folder.path();
    let types: [fn(f32) -> f32; 3] = [|x| x - 60.0, |x| x + 150.0, |x| x / 7.0];
    for value in types {
        write_points(folder, 90, value);
        for options in [
            "",
            "--kernel sign --seed 4",
            "--kernel binary --density 0.3",
            "--kernel-bits 3 --no-centre",
            "--kernel sparse --threshold 1",
            "--kernel linear --standardise",
            "--kernel neighbours --sketch 64",
        ] {
            let line = format!("cluster points.csv --clusters 3 --format csv {options}");
            let on_host = succeeds(folder, &format!("{line} --ram 11KiB"));
            assert_eq!(ask(folder, &line), on_host, "{options}");
        }
    }
}

#[test]
fn a_device_sets_repeated_rows_aside_and_counts_the_clusters() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    Device::start(&folder.join("port"), Board::PICO);
    for (times, options) in [(12, "-k 2"), (6, "-k auto"), (1, "-k 2 --neighbours 6")] {
        fs::write(folder.join("points.csv"), repeated_rings(times)).unwrap();
        let printed = ask(
            folder,
            &format!("cluster points.csv --format csv {options}"),
        );
        let rows = (0..160 * times).map(|row| format!("{row},{}", row / (80 * times)));
        assert!(printed.lines().skip(1).eq(rows), "{options}");
    }
}

#[test]
fn a_push_survives_noise_and_a_reset() {
    let folder = bench(&[Fault::Noise(3001), Fault::None, Fault::Reset(2000)]);
    for model in ["old.sneq", "new.sneq"] {
        ask(folder.path(), &format!("push {model}"));
        assert_uses(folder.path(), model);
    }
}

#[test]
fn replies_that_are_damaged_are_asked_for_again() {
    let folder = bench(&[Fault::None, Fault::Noise(211)]);
    ask(folder.path(), "push old.sneq");
    let on_host = succeeds(folder.path(), "recommend old.sneq node-3");
    assert_eq!(ask(folder.path(), "recommend node-3"), on_host);
}

#[test]
fn a_push_that_is_cut_short_or_too_large_leaves_the_old_model() {
    let folder = bench(&[Fault::None, Fault::Unplug(2000)]);
    let folder = folder.path();
    ask(folder, "push old.sneq");
    assert!(refusal(folder, "push new.sneq").contains("connection was lost"));
    assert_uses(folder, "old.sneq");
    fs::write(folder.join("big.sneq"), parts(6000, 1).to_bytes().unwrap()).unwrap();
    assert!(refusal(folder, "push big.sneq").contains("a slot holds 65536; with --no-names"));
    assert_uses(folder, "old.sneq");
}

#[test]
fn refusals_say_what_to_do() {
    let folder = bench(&[]);
    let folder = folder.path();
    assert_eq!(property(&ask(folder, "info"), "board"), "microbit");
    assert!(refusal(folder, "recommend 1").contains("no model; send one with `sneq device push`"));
    write_points(folder, 600, |x| x);
    let said = refusal(folder, "cluster points.csv -k 2 --kernel sign");
    assert!(
        said.contains("bytes, and has 11264; use fewer points"),
        "{said}"
    );
    write_points(folder, 3000, |x| x);
    let said = refusal(folder, "cluster points.csv -k 2");
    assert!(
        said.contains("no kernel fits 11264 bytes of RAM: the smallest needs"),
        "{said}"
    );
    assert!(
        said.contains("use fewer points") && !said.contains("--ram"),
        "{said}"
    );
    write_points(folder, 3, |x| x);
    assert!(
        refusal(folder, "cluster points.csv -k 4")
            .contains("4 clusters need at least as many points")
    );
    assert!(refuses(folder, "device --port absent info").contains("absent: cannot open the port"));

    let before = fs::read(folder.join("old.sneq")).unwrap();
    assert!(refuses(folder, "device --port old.sneq push new.sneq").contains("name a serial port"));
    assert_eq!(fs::read(folder.join("old.sneq")).unwrap(), before);
}

#[test]
fn silence_and_endless_noise_time_out() {
    let folder = tempfile::tempdir().unwrap();
    let _silent = UnixListener::bind(folder.path().join("silent")).unwrap();
    let said = refuses(
        folder.path(),
        "device --port unix:silent info --timeout 0.3",
    );
    assert!(
        said.contains("timed out with no reply in 300ms; check its power"),
        "{said}"
    );

    let babbler = UnixListener::bind(folder.path().join("babbler")).unwrap();
    thread::spawn(move || {
        let (mut stream, _) = babbler.accept().unwrap();
        while stream.write_all(b"boot loop\r\n").is_ok() {}
    });
    let said = refuses(folder.path(), "device --port babbler info --timeout 2");
    assert!(said.contains("no valid frame; check --baud"), "{said}");
}

#[test]
fn tcp_is_a_port() {
    let folder = bench(&[]);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        Device::new(Board::PICO).serve(listener.accept().unwrap().0, Fault::None)
    });
    let info = succeeds(folder.path(), &format!("device --port tcp:{address} info"));
    assert_eq!(property(&info, "board"), "pico");
}

#[test]
#[cfg(target_os = "linux")]
fn every_byte_passes_through_a_terminal_unchanged() {
    let folder = bench(&[]);
    let (mut board_end, host_end) = SerialPort::pair().unwrap();
    let terminal = fs::read_link(format!("/proc/self/fd/{}", host_end.as_raw_fd())).unwrap();
    board_end
        .set_read_timeout(Duration::from_secs(600))
        .unwrap();
    thread::spawn(move || Device::new(Board::PICO).serve(board_end, Fault::None));
    let device = format!("device --port {}", terminal.display());
    succeeds(folder.path(), &format!("{device} push old.sneq"));
    assert_eq!(
        succeeds(folder.path(), &format!("{device} recommend node-1 -k 100")),
        succeeds(folder.path(), "recommend old.sneq node-1 -k 100")
    );
}
