//! `sneq monitor`, on a generated machine and on real ones.

#[cfg(unix)]
mod device;
mod quality;
mod reading;

use std::fs;
use std::path::Path;

use sneq_tests::signals::Signals;
use sneq_tests::{refuses, sneq, succeeds};
use tempfile::TempDir;

use crate::export::property;

/// One row of `monitor run`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Verdict {
    state: usize,
    novelty: f64,
    alarm: bool,
}

fn verdicts(csv: &str) -> Vec<Verdict> {
    let verdict = |row: &str| {
        let cells = Vec::from_iter(row.split(','));
        Verdict {
            state: cells[2].parse().unwrap(),
            novelty: cells[3].parse().unwrap(),
            alarm: cells[4] == "1",
        }
    };
    csv.lines().skip(1).map(verdict).collect()
}

fn run(folder: &Path, line: &str) -> Vec<Verdict> {
    verdicts(&succeeds(
        folder,
        &format!("monitor run {line} --format csv"),
    ))
}

fn alarms(verdicts: &[Verdict]) -> usize {
    verdicts.iter().filter(|verdict| verdict.alarm).count()
}

/// `healthy.wav` has 60 windows each of three classes, `m.sneq` is its monitor, and `later.wav` has 20 more
/// of each and then 20 of a fourth.
fn machine() -> (TempDir, Signals) {
    let (folder, signals) = (tempfile::tempdir().unwrap(), Signals::generated(3, 128));
    for (name, samples) in [
        ("healthy.wav", signals.samples(&[0, 1, 2], 0, 60)),
        ("later.wav", signals.samples(&[0, 1, 2, 4], 1, 20)),
    ] {
        fs::write(folder.path().join(name), signals.wav(&samples)).unwrap();
    }
    succeeds(
        folder.path(),
        "monitor fit healthy.wav --window 128 -o m.sneq",
    );
    (folder, signals)
}

#[test]
fn states_are_found_and_a_fault_is_traced_and_drawn() {
    let (folder, signals) = machine();
    let folder = folder.path();
    let csv = succeeds(
        folder,
        "monitor run m.sneq later.wav --format csv --plot p.svg",
    );
    assert!(
        csv.starts_with("recording,window,cluster,novelty,alarm\nlater.wav,0,0,0."),
        "{csv}"
    );
    let found = verdicts(&csv);
    assert!(
        found[..60]
            .iter()
            .map(|verdict| verdict.state)
            .eq((0..60).map(|window| window / 20))
    );
    assert!(alarms(&found[..60]) <= 2 && alarms(&found[60..]) == 20);
    assert!(
        found
            .iter()
            .all(|verdict| verdict.alarm == (verdict.novelty > 1.0))
    );
    let svg = fs::read_to_string(folder.join("p.svg")).unwrap();
    assert!(
        roxmltree::Document::parse(&svg).is_ok()
            && svg.contains("threshold")
            && svg.contains("seconds")
    );

    let added = |(index, sample): (usize, &i16)| {
        sample + [600, 0, -600, 0][index / 3 % 4] * i16::from(index % 3 == 1)
    };
    let whining = Vec::from_iter(signals.samples(&[0], 1, 1).iter().enumerate().map(added));
    fs::write(folder.join("whine.wav"), signals.wav(&whining)).unwrap();
    let explained = succeeds(
        folder,
        "monitor run m.sneq whine.wav --explain --format csv",
    );
    assert!(explained.contains(",1,1,\"325–462 Hz, +"), "{explained}");
    let held = run(folder, "m.sneq later.wav --hold 3");
    assert_eq!(
        (
            alarms(&held[..62]),
            alarms(&held[62..]),
            held[21].state,
            held[22].state
        ),
        (0, 18, 0, 1)
    );
}

#[test]
fn one_state_is_an_answer_and_amplitude_counts() {
    let (folder, signals) = machine();
    let folder = folder.path();
    let samples = signals.samples(&[0], 0, 80);
    fs::write(folder.join("one.wav"), signals.wav(&samples)).unwrap();
    succeeds(folder, "monitor fit one.wav --window 128 -o one.sneq");
    assert_eq!(
        property(&succeeds(folder, "inspect one.sneq"), "states"),
        "1"
    );
    let louder = Vec::from_iter(samples.iter().map(|sample| 2 * sample));
    fs::write(folder.join("louder.wav"), signals.wav(&louder)).unwrap();
    assert_eq!(alarms(&run(folder, "one.sneq louder.wav")), 80);
}

#[test]
fn a_fault_is_learned_only_when_it_is_accepted() {
    let (folder, signals) = machine();
    let folder = folder.path();
    fs::write(
        folder.join("fault.wav"),
        signals.wav(&signals.samples(&[4], 0, 80).repeat(20)),
    )
    .unwrap();
    let learning = run(
        folder,
        "m.sneq later.wav fault.wav --learn --ram 11KiB -o m.sneq",
    );
    assert_eq!(alarms(&learning[60..]), 20 + 1600);
    assert_eq!(alarms(&run(folder, "m.sneq later.wav")[60..]), 20);

    assert!(
        refuses(
            folder,
            "monitor accept m.sneq fault.wav --state 7 -o m.sneq"
        )
        .contains("no state of that number")
    );
    succeeds(folder, "monitor accept m.sneq fault.wav -o m.sneq");
    let after = run(folder, "m.sneq later.wav");
    assert!(
        after
            .iter()
            .map(|verdict| verdict.state)
            .eq((0..80).map(|window| window / 20))
    );
    assert!(alarms(&after) <= 4);
}

#[test]
fn what_cannot_be_a_state_is_not_accepted() {
    let (folder, signals) = machine();
    let folder = folder.path();
    let samples = [
        signals.samples(&[0, 1, 2], 0, 60),
        signals.samples(&[4], 0, 2),
    ];
    fs::write(folder.join("usual.wav"), signals.wav(&samples.concat())).unwrap();
    let said = refuses(folder, "monitor accept m.sneq usual.wav -o new.sneq");
    assert!(said.contains("of 182 windows are novel"), "{said}");

    let points = |step: f64| {
        String::from_iter((0..40).map(|row| format!("{},0.{}\n", step * f64::from(row), row % 3)))
    };
    fs::write(folder.join("quiet.csv"), points(1.5)).unwrap();
    fs::write(folder.join("loud.csv"), points(15.5)).unwrap();
    let line = "monitor fit quiet.csv --columns 1,2 -o points.sneq";
    let fitted = sneq(folder).args(line.split(' ')).assert().success();
    let said = String::from_utf8_lossy(&fitted.get_output().stderr);
    assert!(said.contains("value 1 of each point"), "{said}");
    let said = refuses(folder, "monitor accept points.sneq loud.csv -o new.sneq");
    assert!(said.contains("beyond the monitor's range"), "{said}");
}

#[test]
fn features_are_points_to_cluster_or_to_monitor() {
    let (folder, _) = machine();
    let folder = folder.path();
    for name in ["healthy", "later"] {
        let features = succeeds(
            folder,
            &format!("monitor features {name}.wav --window 128 --format csv"),
        );
        assert!(features.starts_with("ch0_bins_0_2,"));
        fs::write(folder.join(name).with_extension("csv"), features).unwrap();
    }
    let labels = succeeds(folder, "cluster healthy.csv --clusters auto --format csv");
    assert!(
        labels
            .lines()
            .skip(1)
            .eq((0..180).map(|row| format!("{row},{}", row / 60)))
    );
    succeeds(folder, "monitor fit healthy.csv -o points.sneq");
    assert_eq!(
        run(folder, "points.sneq later.csv"),
        run(folder, "m.sneq later.wav")
    );
}

#[test]
fn no_strange_point_passes_in_silence() {
    let run_of = |from: i32, rest: &str| {
        String::from_iter((from..from + 20).map(|value| format!("{value}{rest}\n")))
    };
    // In each, the first new point is normal and the others are not.
    for (points, flags, new) in [
        ("0\n".repeat(20) + &run_of(1000, ""), "", "0 400 -900"),
        (
            run_of(0, "") + &run_of(1000, "") + "5000\n",
            "",
            "10 3500 8000",
        ),
        (
            run_of(0, ",0") + &run_of(1000, ",0"),
            "--standardise",
            "10,0 10,30000 10,0.001",
        ),
        (run_of(0, ",0") + &run_of(1000, ",0"), "", "10,0 10,30000"),
        (run_of(0, "") + &run_of(108, ""), "", "120 400 1e30"),
        ("0.25\n".repeat(20), "", "0.25 0.26"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::write(folder.join("points.csv"), &points).unwrap();
        fs::write(folder.join("new.csv"), new.replace(' ', "\n")).unwrap();
        for clusters in ["2", "auto"] {
            succeeds(
                folder,
                &format!("monitor fit points.csv -k {clusters} {flags} -o m.sneq"),
            );
            let found = run(folder, "m.sneq new.csv");
            assert!(
                !found[0].alarm && alarms(&found) == found.len() - 1,
                "{new}, {clusters}: {found:?}"
            );
        }
    }
}

#[test]
fn a_monitor_is_inspected_and_exported_as_a_model_is() {
    let (folder, _) = machine();
    let folder = folder.path();
    let (bytes, described) = (
        fs::read(folder.join("m.sneq")).unwrap(),
        succeeds(folder, "inspect m.sneq --board microbit"),
    );
    for (name, value) in [
        ("channels", "3"),
        ("rate", "1600"),
        ("states", "3"),
        ("file_bytes", &bytes.len().to_string()),
        ("fits", "yes"),
    ] {
        assert_eq!(property(&described, name), value);
    }
    for (form, text) in [
        ("c", "#define SNEQ_MONITOR_BUFFER_LEN 401u"),
        ("rust", "pub static MONITOR"),
        ("hex --board pico", ":020000041002E8"),
    ] {
        assert!(
            succeeds(folder, &format!("export m.sneq --as {form} -o -")).contains(text),
            "{form}"
        );
    }
    succeeds(folder, "export m.sneq --as bin -o m.bin");
    assert_eq!(fs::read(folder.join("m.bin")).unwrap(), bytes);
    assert!(refuses(folder, "export m.sneq --as npy -o m.npy").contains("is a monitor"));
    assert!(refuses(folder, "recommend m.sneq --all").contains("is a monitor"));
    fs::write(folder.join("cut.sneq"), &bytes[..100]).unwrap();
    assert!(refuses(folder, "inspect cut.sneq").contains("fit it again"));
    assert!(
        refuses(folder, "monitor run later.wav later.wav").contains("later.wav is not a monitor")
    );
}

#[test]
fn bad_settings_are_refused_and_nothing_is_overwritten() {
    let (folder, _) = machine();
    let folder = folder.path();
    let before = ["m.sneq", "later.wav"].map(|name| fs::read(folder.join(name)).unwrap());
    for flags in [
        "--window 4",
        "--hop 9",
        "--window 128 -k 33",
        "--window 128 --false-alarms 0",
        "--window 128 --false-alarms nan",
    ] {
        let line = format!("monitor fit healthy.wav -o m.sneq {flags}");
        sneq(folder).args(line.split(' ')).assert().code(2);
    }
    for (line, words) in [
        (
            "fit healthy.wav --window 128 --ram 1KiB -o m.sneq",
            "needs at least",
        ),
        (
            "fit healthy.wav --window 8192 -o m.sneq",
            "at least 8 windows to learn from, and there are 2",
        ),
        ("fit . --window 128 -o later.wav", "later.wav"),
        ("run m.sneq later.wav --plot m.sneq", "m.sneq"),
    ] {
        let said = refuses(folder, &format!("monitor {line}"));
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(
        ["m.sneq", "later.wav"].map(|name| fs::read(folder.join(name)).unwrap()),
        before
    );
}
