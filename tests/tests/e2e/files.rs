//! Writing files: nothing is lost, left behind or half done.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use sneq_tests::{binary, planted, refuses, sneq, succeeds};
use tempfile::{TempDir, tempdir};

const TRAIN: &str = "train edges.csv --features tags.csv --steps 3";

/// A graph, with the model `m` and its encoder `e`.
fn trained() -> TempDir {
    let folder = tempdir().unwrap();
    planted::write(folder.path(), 64);
    succeeds(folder.path(), &format!("{TRAIN} -o m --save-encoder e"));
    folder
}

/// A shell that runs `script`, in which `sneq` is the binary.
fn shell(folder: &Path, script: &str) -> Command {
    let mut shell = Command::new("sh");
    let script = format!("sneq() {{ \"$0\" \"$@\"; }}; {script}");
    shell.args(["-c", &script]).arg(binary());
    shell.current_dir(folder);
    shell
}

fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let read = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().unwrap();
        Some((name, fs::read(entry.path()).ok()?))
    };
    let mut files = Vec::from_iter(fs::read_dir(folder).unwrap().flatten().filter_map(read));
    files.sort();
    files
}

#[test]
fn a_target_that_would_fail_or_destroy_is_refused_before_the_work() {
    let folder = trained();
    let folder = folder.path();
    fs::write(folder.join("kept"), "kept").unwrap();
    fs::write(folder.join("results"), "results").unwrap();
    fs::set_permissions(folder.join("kept"), Permissions::from_mode(0o444)).unwrap();
    fs::hard_link(folder.join("edges.csv"), folder.join("twin.csv")).unwrap();
    symlink("loop", folder.join("loop")).unwrap();
    symlink("new", folder.join("to-new")).unwrap();
    let before = contents(folder);
    let long = format!("train edges.csv -o {}", "x".repeat(300));
    for (line, cause) in [
        ("train edges.csv -o new/", "names a folder"),
        ("train edges.csv -o new/.", "names a folder"),
        ("train edges.csv -o m/", "names a folder"),
        ("train edges.csv -o new/m", "its folder exists"),
        ("train edges.csv -o loop", "cannot write loop"),
        (&long, "too long"),
        ("train edges.csv -o /dev/null", "not a regular file"),
        ("train edges.csv -o m --save-encoder kept", "read-only"),
        (
            "train edges.csv -o new --save-encoder to-new",
            "two outputs",
        ),
        ("train edges.csv -o - --save-encoder -", "two outputs"),
        ("train edges.csv -o twin.csv", "is an input"),
        ("train - -o edges.csv < edges.csv", "is an input"),
        ("train /dev/stdin -o edges.csv < edges.csv", "is an input"),
        (
            "eval edges.csv --save-split . --plot test.csv",
            "two outputs",
        ),
        (
            "eval edges.csv --plot results >> results",
            "standard output",
        ),
        ("cluster m -k 2 --plot -", "standard output"),
        ("cluster m -k 2 --plot m", "is an input"),
        ("plan --points 9 --dims 9 --plot kept", "read-only"),
    ] {
        let ended = shell(folder, &format!("sneq {line}")).output().unwrap();
        let said = String::from_utf8_lossy(&ended.stderr);
        assert_eq!(ended.status.code(), Some(1), "{line}");
        assert!(said.starts_with("error") && said.contains(cause), "{said}");
        assert!(contents(folder) == before, "{line}");
    }
}

#[test]
fn a_model_and_its_encoder_are_both_replaced_or_neither() {
    let folder = trained();
    let (folder, before) = (folder.path(), contents(folder.path()));
    let [model, encoder] = ["m", "e"].map(|name| fs::metadata(folder.join(name)).unwrap().len());
    let blocks = (model + encoder) / 2 / 512;
    assert!((model.min(encoder)..model.max(encoder)).contains(&(blocks * 512)));
    let script = format!("ulimit -f {blocks}; sneq {TRAIN} --seed 1 -o m --save-encoder e");
    let ended = shell(folder, &script).output().unwrap();
    assert!(String::from_utf8_lossy(&ended.stderr).contains("cannot write"));
    assert!(contents(folder) == before);
}

#[test]
fn the_work_is_done_though_no_one_reads_its_account() {
    let folder = trained();
    let folder = folder.path();
    for ending in ["2>&1 | true", "2>/dev/full", "2>&-"] {
        let script = format!("rm -f again; sneq {TRAIN} -o again {ending}; cmp m again");
        assert!(
            shell(folder, &script).status().unwrap().success(),
            "{ending}"
        );
    }
}

#[test]
fn a_replaced_file_keeps_its_mode_and_its_links() {
    let folder = trained();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("private"), "old").unwrap();
    fs::set_permissions(at("private"), Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(at("links")).unwrap();
    for file in ["private", "missing"] {
        let link = format!("links/{file}");
        symlink(format!("../{file}"), at(&link)).unwrap();
        succeeds(folder.path(), &format!("export m --as bin -o {link}"));
        assert!(at(&link).is_symlink());
        assert!(fs::read(at(file)).unwrap() == fs::read(at("m")).unwrap());
    }
    let mode = fs::metadata(at("private")).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o640);
}

#[test]
fn a_dash_is_standard_output() {
    let folder = trained();
    let (folder, before) = (folder.path(), contents(folder.path()));
    for line in [TRAIN, "export m --as bin"] {
        let script = format!("sneq {line} -o - | cmp - m");
        assert!(shell(folder, &script).status().unwrap().success(), "{line}");
    }
    assert!(contents(folder) == before);
}

#[test]
fn two_adds_to_one_model_take_turns() {
    let folder = trained();
    let folder = folder.path();
    let holder = File::open(folder.join("m")).unwrap();
    holder.lock().unwrap();
    let waiting = ["first", "second"].map(|node| {
        fs::write(folder.join(node), format!("source,target\n{node},n1\n")).unwrap();
        let mut add = shell(
            folder,
            &format!("sneq add m --encoder e -o m --edges {node}"),
        );
        let (mut add, mut said) = (add.stderr(Stdio::piped()).spawn().unwrap(), String::new());
        let mut account = BufReader::new(add.stderr.take().unwrap());
        account.read_line(&mut said).unwrap();
        assert!(said.contains("waiting for another run"), "{said}");
        add
    });
    drop(holder);
    for mut add in waiting {
        assert!(add.wait().unwrap().success());
    }
    succeeds(folder, "recommend m first second");
}

#[test]
fn ctrl_c_while_writing_leaves_all_of_the_files_and_no_draft() {
    let folder = tempdir().unwrap();
    let [whole, stopped] = ["whole", "stopped"].map(|name| folder.path().join(name));
    succeeds(folder.path(), "man whole");
    fs::create_dir(&stopped).unwrap();
    let mut stop = shell(folder.path(), "read writer; kill -INT $writer");
    let mut stop = stop.stdin(Stdio::piped()).spawn().unwrap();
    let mut writer = Command::new(binary());
    let mut writer = writer.arg("man").arg(&stopped).spawn().unwrap();
    // Two files, since checking the folder may make one for a moment.
    while fs::read_dir(&stopped).unwrap().count() < 2 {
        assert!(writer.try_wait().unwrap().is_none_or(|end| end.success()));
    }
    let mut pipe = stop.stdin.take().unwrap();
    std::io::Write::write_all(&mut pipe, format!("{}\n", writer.id()).as_bytes()).unwrap();
    stop.wait().unwrap();
    writer.wait().unwrap();
    assert!(contents(&stopped) == contents(&whole));
}

#[test]
fn a_line_end_or_an_escape_code_in_a_name_is_shown_escaped() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let edges = "source,target\n\"green\ntea\",milk\nmilk,bread\nbread,jam\n";
    fs::write(folder.join("a\nb.csv"), edges).unwrap();
    let mut train = sneq(folder);
    train.args(["train", "a\nb.csv", "--steps", "3", "-o", "\x1b[2J\nm"]);
    let said = String::from_utf8(train.output().unwrap().stderr).unwrap();
    assert!(said.contains(r"a\nb.csv"), "{said}");
    assert!(said.contains(r"wrote \u{1b}[2J\nm"), "{said}");
    fs::rename(folder.join("\x1b[2J\nm"), folder.join("m")).unwrap();
    let said = refuses(folder, "recommend m greentea");
    assert!(said.contains(r"green\ntea") && said.lines().count() == 1);
}
