//! `keygen`, `sign` and `inspect --key`, and what other commands make of their files.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use sneq_formats::board::Board;
use sneq_formats::message::checksum;
use sneq_formats::signature::Signature;
use sneq_tests::{Device, refuses, sneq, succeeds};
use tempfile::TempDir;

use crate::export::{parts, property};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime/tests/fixtures");

/// The keys `key` and `other`, `plain.sneq`, and `signed.sneq`, which is its release 5.
fn desk() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("plain.sneq"),
        parts(300, 1).to_bytes().unwrap(),
    )
    .unwrap();
    for line in [
        "keygen -o key",
        "keygen -o other",
        "sign plain.sneq --key key --release 5 -o signed.sneq",
    ] {
        succeeds(folder.path(), line);
    }
    folder
}

fn assert_refuses(folder: &Path, cases: &[(&str, &str)]) {
    for (line, reason) in cases {
        let said = refuses(folder, line);
        assert!(said.contains(reason), "{line}: {said}");
    }
}

fn said(folder: &Path, line: &str) -> String {
    let ended = sneq(folder).args(line.split(' ')).output().unwrap();
    String::from_utf8(ended.stderr).unwrap()
}

#[test]
fn a_private_key_is_its_owners_alone_and_nothing_overwrites_it() {
    let desk = desk();
    let (folder, key) = (desk.path(), desk.path().join("key"));
    let before = fs::read(&key).unwrap();
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_ne!(before, fs::read(folder.join("other")).unwrap());
    fs::remove_file(folder.join("other")).unwrap();
    symlink("nowhere", folder.join("dangling")).unwrap();
    // As `openssl pkcs12` writes it.
    fs::write(
        folder.join("bagged"),
        [b"Bag Attributes\n", &before[..]].concat(),
    )
    .unwrap();
    assert_refuses(
        folder,
        &[
            ("export plain.sneq --as bin -o bagged", "is a private key"),
            ("keygen -o key", "key exists"),
            ("keygen -o other", "other.pub exists"),
            ("keygen -o dangling", "dangling exists"),
            ("keygen -o missing/key", "check that its folder exists"),
            ("keygen -o .", "names a folder"),
            ("keygen -o -", "name a file"),
            (
                "sign plain.sneq --key key --release 1 -o key",
                "is a private key",
            ),
            (
                "sign plain.sneq --key key --release 1 -o key.pub",
                "is an input",
            ),
            ("export plain.sneq --as bin -o key", "is a private key"),
        ],
    );
    assert_eq!(fs::read(&key).unwrap(), before);
    assert!(!folder.join("other").exists() && !folder.join("nowhere").exists());
}

#[test]
fn inspect_passes_only_what_the_key_signed() {
    let desk = desk();
    let folder = desk.path();
    let rows = succeeds(folder, "inspect signed.sneq --key key.pub");
    let key = succeeds(folder, "inspect key.pub");
    assert_eq!(property(&rows, "release"), "5");
    assert_eq!(property(&rows, "signature"), "verified");
    assert_eq!(property(&rows, "key"), property(&key, "key"));
    assert_eq!(
        property(&succeeds(folder, "inspect signed.sneq"), "signature"),
        "unchecked"
    );
    assert!(!succeeds(folder, "inspect plain.sneq").contains("signature"));
    assert_eq!(
        succeeds(folder, "recommend signed.sneq node-7"),
        succeeds(folder, "recommend plain.sneq node-7")
    );

    let mut altered = fs::read(folder.join("signed.sneq")).unwrap();
    altered[100] ^= 1;
    let checksum = checksum(&altered[16..]);
    altered[12..16].copy_from_slice(&checksum.to_le_bytes());
    fs::write(folder.join("altered.sneq"), altered).unwrap();
    assert_refuses(
        folder,
        &[
            (
                "inspect plain.sneq --key key.pub",
                "plain.sneq: it is not signed",
            ),
            ("inspect altered.sneq --key key.pub", "has been altered"),
            (
                "inspect signed.sneq --key other.pub",
                "is signed by another key",
            ),
            (
                "inspect signed.sneq --key plain.sneq",
                "not an Ed25519 public key",
            ),
            (
                "inspect signed.sneq --key missing",
                "cannot read the key missing",
            ),
            ("inspect key.pub --key key.pub", "is a key"),
            (
                "sign plain.sneq --key key.pub --release 1 -o out",
                "cannot sign",
            ),
            (
                "sign plain.sneq --key plain.sneq --release 1 -o out",
                "not an Ed25519 private key",
            ),
            (
                "sign key.pub --key key --release 1 -o out",
                "not a sneq model",
            ),
        ],
    );
}

/// OpenSSL wrote this key, and signed the fixture with it as `docs/model-format.md` says.
#[test]
fn a_signature_is_the_one_that_openssl_makes() {
    let folder = tempfile::tempdir().unwrap();
    let body = "MC4CAQAwBQYDK2VwBCIEIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB";
    let key = format!("-----BEGIN PRIVATE KEY-----\r\n{body}\r\n-----END PRIVATE KEY-----\r\n");
    fs::write(folder.path().join("key"), key).unwrap();
    let fixture = |name| fs::read(Path::new(FIXTURES).join(name)).unwrap();
    let file = folder.path().join("file");
    fs::write(&file, fixture("version-1.sneq")).unwrap();
    succeeds(folder.path(), "sign file --key key --release 7 -o file");
    assert_eq!(fs::read(file).unwrap(), fixture("signed-1.sneq"));
}

#[test]
fn a_rewritten_file_loses_its_signature_with_a_warning_and_a_copy_keeps_it() {
    let desk = desk();
    let folder = desk.path();
    let lost = "signed as release 5, and the result is not signed";
    assert!(
        said(
            folder,
            "export signed.sneq --as bin --no-names -o small.sneq"
        )
        .contains(lost)
    );
    assert!(!succeeds(folder, "inspect small.sneq").contains("signature"));
    succeeds(
        folder,
        "sign small.sneq --key key --release 5 -o small.sneq",
    );
    assert!(!said(folder, "export small.sneq --as bin --no-names -o copy.sneq").contains(lost));
    succeeds(folder, "inspect copy.sneq --key key.pub");
}

#[test]
fn a_device_with_a_key_names_it_and_says_what_to_do_about_a_refusal() {
    let desk = desk();
    let folder = desk.path();
    let signed = fs::read(folder.join("signed.sneq")).unwrap();
    let key = *Signature::of(&signed).unwrap().key;
    Device::new(Board::MICROBIT)
        .with_key(key)
        .listen(&folder.join("port"), Vec::new());
    fs::copy(
        Path::new(FIXTURES).join("monitor-1.sneq"),
        folder.join("monitor"),
    )
    .unwrap();
    succeeds(folder, "sign monitor --key key --release 6 -o monitor");

    succeeds(folder, "device --port port push signed.sneq");
    let info = succeeds(folder, "device --port port info");
    assert_eq!(property(&info, "release"), "5");
    assert_eq!(
        property(&info, "board_key"),
        property(&succeeds(folder, "inspect key.pub"), "key")
    );
    assert_refuses(
        folder,
        &[
            ("device --port port push plain.sneq", "sneq sign"),
            (
                "device --port port push signed.sneq --no-names",
                "the result is not signed",
            ),
        ],
    );
    succeeds(folder, "device --port port push monitor");
    succeeds(folder, "device --port port monitor pull -o pulled");
    succeeds(folder, "inspect pulled --key key.pub");
    assert_refuses(
        folder,
        &[(
            "device --port port push signed.sneq",
            "older than release 6",
        )],
    );
}
