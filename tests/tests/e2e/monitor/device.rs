//! A sensor node against the runtime's serving loop.

use sneq_formats::board::Board;
use sneq_tests::{Device, Fault};

use super::*;
use crate::export::parts;

fn ask(folder: &Path, line: &str) -> String {
    succeeds(folder, &format!("device --port port {line}"))
}

fn refusal(folder: &Path, line: &str) -> String {
    refuses(folder, &format!("device --port port {line}"))
}

/// Each command finds the device newly started, with only its flash left.
#[test]
fn a_device_learns_watches_and_accepts_as_the_host_does() {
    let (folder, _) = machine();
    let folder = folder.path();
    Device::start_with(
        &folder.join("port"),
        Board::MICROBIT,
        vec![Fault::Reset(20_000)],
    );
    let pulled_is = |name: &str| {
        ask(folder, "monitor pull -o pulled.sneq");
        fs::read(folder.join("pulled.sneq")).unwrap() == fs::read(folder.join(name)).unwrap()
    };
    ask(folder, "monitor fit healthy.wav --window 128 --hop 256");
    succeeds(
        folder,
        "monitor fit healthy.wav --window 128 --hop 256 --ram 11KiB -o host.sneq",
    );
    assert!(pulled_is("host.sneq"));
    for (flags, on_host) in [("--hold 2", ""), ("--learn", "--ram 11KiB -o host.sneq")] {
        let line = format!("healthy.wav later.wav --explain --format csv {flags}");
        assert!(
            ask(folder, &format!("monitor run {line}"))
                == succeeds(folder, &format!("monitor run host.sneq {line} {on_host}"))
        );
        assert!(pulled_is("host.sneq"));
    }
    ask(folder, "monitor accept later.wav");
    let after = verdicts(&ask(folder, "monitor run later.wav --format csv"));
    let last = &after[after.len() - 10..];
    assert!(
        last.iter().all(|verdict| verdict.state == 3) && alarms(last) <= 1,
        "{last:?}"
    );
}

#[test]
fn the_alarm_at_a_clipped_value_is_held_as_on_the_host() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    Device::start(&folder.join("port"), Board::MICROBIT);
    let points = String::from_iter((0..40).map(|row| format!("{row}.5\n")));
    fs::write(folder.join("points.csv"), points).unwrap();
    fs::write(folder.join("new.csv"), "1\n900\n2\n900\n900\n").unwrap();
    succeeds(folder, "monitor fit points.csv -o m.sneq");
    ask(folder, "push m.sneq");
    let found = verdicts(&ask(folder, "monitor run new.csv --hold 2 --format csv"));
    assert_eq!(alarms(&found), 1);
    assert_eq!(found, run(folder, "m.sneq new.csv --hold 2"));
}

#[test]
fn a_monitor_and_a_model_take_turns_in_the_slots() {
    let (folder, signals) = machine();
    let folder = folder.path();
    Device::start(&folder.join("port"), Board::MICROBIT);
    fs::write(folder.join("model.sneq"), parts(30, 1).to_bytes().unwrap()).unwrap();
    for name in [
        "model.sneq",
        "m.sneq",
        "m.sneq",
        "model.sneq",
        "model.sneq",
        "m.sneq",
    ] {
        ask(folder, &format!("push {name}"));
        let on_host = succeeds(folder, &format!("inspect {name}"));
        assert_eq!(
            property(&ask(folder, "info"), "checksum"),
            property(&on_host, "checksum")
        );
        let (other, words) = match name {
            "m.sneq" => ("recommend node-1", "it has a monitor, and no model"),
            _ => ("monitor run later.wav", "it has no monitor"),
        };
        let said = refusal(folder, other);
        assert!(said.contains(words), "{said}");
    }

    fs::write(
        folder.join("short.wav"),
        signals.wav(&signals.samples(&[0], 0, 3)),
    )
    .unwrap();
    for (line, words) in [
        ("fit short.wav --window 128", "at least 8 windows"),
        (
            "fit healthy.wav --window 2048",
            "fit with a shorter --window",
        ),
        ("accept short.wav", "no alarm to accept"),
        ("accept later.wav --state 9", "no state of that number"),
    ] {
        let said = refusal(folder, &format!("monitor {line}"));
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(
        verdicts(&ask(folder, "monitor run later.wav --format csv")),
        run(folder, "m.sneq later.wav")
    );
}
