//! Files that claim or inflate to more than any machine holds.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};

use flate2::Compression;
use flate2::write::GzEncoder;

/// Memory in KiB and processor time in seconds. Passing either kills the process.
const CAPS: &str = "ulimit -v 600000 && ulimit -t 10";

fn capped(folder: &Path, line: &str) -> Output {
    Command::new("sh")
        .args(["-c", &format!("{CAPS} && exec \"$0\" {line} --threads 1")])
        .arg(sneq_tests::binary())
        .current_dir(folder)
        .output()
        .unwrap()
}

#[test]
fn a_plain_file_past_the_limit_is_refused_by_its_size() {
    let folder = tempfile::tempdir().unwrap();
    // All of it is a hole, which takes no room on the disk.
    let file = fs::File::create(folder.path().join("huge")).unwrap();
    file.set_len((2 << 30) + 1).unwrap();
    for line in ["train huge -o model", "cluster huge --clusters 2"] {
        let message = String::from_utf8(capped(folder.path(), line).stderr).unwrap();
        assert!(
            message.contains("huge") && message.contains("limit of 2 GiB"),
            "{message}"
        );
    }
}

#[test]
fn huge_headers_and_bombs_are_refused_under_a_memory_cap() {
    let npy = |shape: &str| {
        let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}");
        [
            &b"\x93NUMPY\x01\x00"[..],
            &[header.len() as u8, 0],
            header.as_bytes(),
        ]
        .concat()
    };
    let market =
        |sizes| format!("%%MatrixMarket matrix coordinate pattern general\n{sizes}\n1 2\n");
    let mut mebibyte = GzEncoder::new(Vec::new(), Compression::default());
    mebibyte.write_all(&b"1 2\n".repeat(1 << 18)).unwrap();
    let files = [
        (npy("(1000000000, 128)"), "claims"),
        (npy("(0, 16000000)"), "claims"),
        (
            b"\0\0\x08\x02\x3b\x9a\xca\x00\0\0\0\x01x".to_vec(),
            "claims",
        ),
        (market("1000000000 1000000000 1").into(), "claims"),
        (market("16000000 16000000 1").into(), "claims"),
        (market("2 2 1000000000").into(), "claims"),
        (mebibyte.finish().unwrap().repeat(4096), "inflates"),
    ];
    let folder = crate::input::folder_with(&[("edges", "0,1\n1,2\n")]);
    for (bytes, cause) in files {
        fs::write(folder.path().join("huge"), bytes).unwrap();
        for line in [
            "train huge --bipartite -o model",
            "train edges --features huge -o model",
            "train edges --labels huge -o model",
            "cluster huge --clusters 2",
        ] {
            let run = capped(folder.path(), line);
            let message = String::from_utf8_lossy(&run.stderr);
            assert_eq!(run.status.code(), Some(1), "{line}: {message}");
            assert!(
                message.contains("huge") && message.contains(cause),
                "{line}: {message}"
            );
        }
    }
}
