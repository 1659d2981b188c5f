//! Recordings in every form, and as a stream.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use sneq_tests::binary;
use sneq_tests::signals::wav;

use super::*;

fn table(samples: &[i16], row: impl Fn(usize, [i16; 3]) -> String) -> String {
    let rows = samples.as_chunks().0.iter().enumerate();
    rows.map(|(index, &values)| row(index, values) + "\n")
        .collect()
}

fn encoded<const N: usize>(samples: &[i16], encode: impl Fn(i16) -> [u8; N]) -> Vec<u8> {
    samples.iter().flat_map(|&sample| encode(sample)).collect()
}

#[test]
fn every_form_gives_the_same_verdicts_from_a_file_and_from_a_pipe() {
    let (folder, signals) = machine();
    let (folder, samples) = (folder.path(), &signals.samples(&[0, 1, 2, 4], 1, 20));
    let expected = run(folder, "m.sneq later.wav");
    let header = format!(
        "{{'descr': '<f8', 'fortran_order': False, 'shape': ({}, 3), }}",
        samples.len() / 3
    );
    let mut open_ended = signals.wav(samples);
    open_ended[40..44].fill(0xff);
    // 24 bits in 32, as WAVE_FORMAT_EXTENSIBLE has them.
    let mut padded = wav(
        3,
        1600,
        (0xFFFE, 32),
        &encoded(samples, |x| (i32::from(x) << 16).to_le_bytes()),
    );
    padded[16] = 40;
    padded.splice(
        36..36,
        *b"\x16\0\x18\0\0\0\0\0\x01\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71",
    );
    let timed = table(samples, |row, [x, y, z]| {
        format!("{},{:04};{x},0;{y},0;{z},0", row / 1600, row % 1600)
    });
    for (index, bytes) in [
        wav(
            3,
            1600,
            (1, 24),
            &encoded(samples, |x| [0, x as u8, (x >> 8) as u8]),
        ),
        wav(
            3,
            1600,
            (3, 32),
            &encoded(samples, |x| (f32::from(x) / 32_768.0).to_le_bytes()),
        ),
        open_ended,
        padded,
        table(samples, |_, [x, y, z]| format!("{x} {y} {z}"))
            .trim_end()
            .into(),
        format!("Pump 4\n\nTime (s);x;y;z\n{timed}")
            .replace('\n', "\r\n")
            .into(),
        [
            b"\x93NUMPY\x01\0\x76\0",
            format!("{header:117}\n").as_bytes(),
            &encoded(samples, |x| f64::from(x).to_le_bytes()),
        ]
        .concat(),
    ]
    .into_iter()
    .enumerate()
    {
        fs::write(folder.join("form"), &bytes).unwrap();
        assert!(run(folder, "m.sneq form") == expected, "form {index}");
        let piped = sneq(folder)
            .args("monitor run m.sneq - --format csv".split(' '))
            .write_stdin(bytes)
            .assert()
            .success();
        assert!(
            verdicts(str::from_utf8(&piped.get_output().stdout).unwrap()) == expected,
            "form {index}, piped"
        );
    }
}

#[test]
fn units_and_a_huge_offset_change_no_state_or_alarm() {
    let (folder, signals) = machine();
    let folder = folder.path();
    for (gain, offset) in [(1e-4, 0.0), (300.0, 0.0), (1.0, 4e9)] {
        for (name, samples) in [
            ("a.csv", signals.samples(&[0, 1, 2], 0, 60)),
            ("b.csv", signals.samples(&[0, 1, 2, 4], 1, 20)),
        ] {
            let row = |_, values: [i16; 3]| {
                values
                    .map(|value| (gain * f64::from(value) + offset).to_string())
                    .join(",")
            };
            fs::write(folder.join(name), table(&samples, row)).unwrap();
        }
        succeeds(folder, "monitor fit a.csv --window 128 -o scaled.sneq");
        let found = run(folder, "scaled.sneq b.csv");
        assert!(
            found[..60]
                .iter()
                .map(|verdict| verdict.state)
                .eq((0..60).map(|window| window / 20)),
            "{gain}"
        );
        assert!(
            alarms(&found[..60]) <= 3 && alarms(&found[60..]) == 20,
            "{gain}"
        );
    }
}

#[test]
fn what_a_stream_taught_outlasts_a_bad_line() {
    let (folder, signals) = machine();
    let rows = table(&signals.samples(&[0], 1, 40), |_, [x, y, z]| {
        format!("{x},{y},{z}")
    });
    let line = "monitor run m.sneq - --learn -o learned.sneq --plot p.svg";
    let mut command = sneq(folder.path());
    command.args(line.split(' ')).write_stdin(rows + "12,");
    command.assert().code(1);
    assert_eq!(run(folder.path(), "learned.sneq later.wav").len(), 80);
    assert!(folder.path().join("p.svg").exists());
}

#[test]
fn a_window_is_printed_as_it_ends() {
    let (folder, signals) = machine();
    let windows = [0, 4].map(|class| &signals.classes[class][1][..]);
    let mut head = signals.wav(&[]);
    head[40..44].fill(0xff);
    let as_text =
        windows.map(|window| table(window, |_, [x, y, z]| format!("{x},{y},{z}")).into_bytes());
    for (head, pieces) in [
        (b"x,y,z\n".to_vec(), as_text.clone()),
        (b"[boot] ok\n".to_vec(), as_text.clone()),
        (b"16,-1988\n".to_vec(), as_text),
        (
            head,
            windows.map(|window| encoded(window, i16::to_le_bytes)),
        ),
    ] {
        let mut command = Command::new(binary());
        command
            .args("monitor run m.sneq - --format csv".split(' '))
            .current_dir(folder.path());
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (mut input, output) = (
            child.stdin.take().unwrap(),
            BufReader::new(child.stdout.take().unwrap()),
        );
        let (sender, rows) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            output
                .lines()
                .skip(1)
                .try_for_each(|row| sender.send(row.unwrap()))
        });
        input.write_all(&head).unwrap();
        for (window, piece) in pieces.iter().enumerate() {
            input.write_all(piece).unwrap();
            // Only a row that never comes takes this long.
            let row = rows
                .recv_timeout(std::time::Duration::from_secs(120))
                .unwrap();
            assert!(
                row.starts_with(&format!("-,{window},")) && row.ends_with(&format!(",{window}")),
                "{row}"
            );
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn tables_of_one_run_are_matched_by_their_headers() {
    let (folder, signals) = machine();
    let (folder, samples) = (folder.path(), &signals.samples(&[0], 1, 1));
    fs::write(
        folder.join("a.csv"),
        format!(
            "x,y,z\n{}",
            table(samples, |_, [x, y, z]| format!("{x},{y},{z}"))
        ),
    )
    .unwrap();
    fs::write(
        folder.join("b.csv"),
        format!(
            "Z,X,Y\n{}",
            table(samples, |_, [x, y, z]| format!("{z},{x},{y}"))
        ),
    )
    .unwrap();
    let found = run(folder, "m.sneq a.csv b.csv");
    assert_eq!(found[0], found[1]);
}

#[test]
fn a_folder_is_read_in_order_and_no_window_spans_two_files() {
    let (folder, signals) = machine();
    let folder = folder.path();
    fs::create_dir(folder.join("day")).unwrap();
    for (name, class) in [
        ("run10.wav", 2),
        ("run2.wav", 1),
        (".hidden.wav", 4),
        ("photo.jpg", 4),
    ] {
        fs::write(
            folder.join("day").join(name),
            signals.wav(&signals.samples(&[class], 1, 2)[..3 * 200]),
        )
        .unwrap();
    }
    let rows: serde_json::Value =
        serde_json::from_str(&succeeds(folder, "monitor run m.sneq day --format json")).unwrap();
    let rows = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{} {} {}", row["recording"], row["window"], row["cluster"]));
    assert_eq!(
        Vec::from_iter(rows),
        [r#""day/run2.wav" 0 1"#, r#""day/run10.wav" 0 2"#]
    );
}

#[test]
fn a_recording_that_does_not_suit_is_refused_by_name() {
    let (folder, signals) = machine();
    let (folder, samples) = (folder.path(), &signals.samples(&[0], 1, 80));
    let data = &encoded(samples, i16::to_le_bytes);
    let spoilt = table(samples, |row, [x, y, z]| {
        if row == 9000 {
            format!("{x},oops,{z}")
        } else {
            format!("{x},{y},{z}")
        }
    });
    for (bytes, words) in [
        (
            wav(3, 1600, (1, 16), &data[..600]),
            "is shorter than a window: it has 100 rows, and a window has 128",
        ),
        (
            wav(3, 8000, (1, 16), data),
            "has a rate of 8000 Hz and the monitor has 1600 Hz",
        ),
        (
            wav(1, 1600, (1, 16), data),
            "has 1 channel and the monitor has 3",
        ),
        (wav(3, 1600, (1, 16), data)[..5000].to_vec(), "cut short"),
        (wav(3, 1600, (7, 8), data), "save it as PCM"),
        (spoilt.into(), "line 9001, column 2: `oops` is not a number"),
    ] {
        fs::write(folder.join("bad"), &bytes).unwrap();
        for line in [
            "run m.sneq later.wav bad",
            "fit later.wav bad --window 128 -o new.sneq",
        ] {
            let said = refuses(folder, &format!("monitor {line}"));
            assert!(said.contains("bad") && said.contains(words), "{said}");
        }
        let piped = sneq(folder)
            .args(["monitor", "run", "m.sneq", "-"])
            .write_stdin(bytes)
            .assert()
            .code(1);
        let said = String::from_utf8_lossy(&piped.get_output().stderr);
        assert!(
            said.contains("standard input") && said.contains(words),
            "{said}"
        );
    }
}
