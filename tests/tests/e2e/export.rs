//! `sneq export` and `inspect --board`.

use std::fs;
use std::path::Path;
use std::process::Command;

use sneq_formats::model::{Class, Model, ModelParts, Shape};
use sneq_tests::{refuses, sneq, succeeds};
use tempfile::TempDir;

/// Arbitrary bytes that depend on `seed` alone.
pub fn noise(seed: u32) -> impl Iterator<Item = u8> {
    let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    std::iter::successors(next(&seed), next).map(|state| (state >> 24) as u8)
}

/// A model of the default shape, with two classes, whose nodes are `node-0`, `node-1` and so on.
pub fn parts(nodes: usize, seed: u32) -> ModelParts {
    let values = |seed, count| noise(seed).map(|byte| byte as i8).take(count).collect();
    let codes = noise(!seed).map(|byte| byte % 16).take(12 * nodes);
    let shape = Shape::new(12, 16, 8).unwrap();
    let mut parts = ModelParts::new(shape, 0.5, values(seed, 12 * 16 * 8), codes.collect());
    parts.names = Some((0..nodes).map(|node| format!("node-{node}")).collect());
    parts.classes = [(1, "7"), (2, "*/ Zürich")]
        .map(|(seed, name)| Class {
            name: name.to_owned(),
            vector: values(seed, 8),
            intercept: 0,
        })
        .into();
    parts
}

/// The value in the row `name` of what `inspect` or `device info` printed.
pub fn property<'a>(table: &'a str, name: &str) -> &'a str {
    let mut rows = table.lines().filter_map(|line| line.split_once(' '));
    let row = rows.find(|row| row.0 == name);
    row.unwrap_or_else(|| panic!("no {name} in {table}"))
        .1
        .trim()
}

fn folder_with(parts: &ModelParts) -> (TempDir, Vec<u8>) {
    let (folder, bytes) = (tempfile::tempdir().unwrap(), parts.to_bytes().unwrap());
    fs::write(folder.path().join("m.sneq"), &bytes).unwrap();
    (folder, bytes)
}

fn exported(folder: &Path, options: &str) -> Vec<u8> {
    succeeds(folder, &format!("export m.sneq -o out {options}"));
    fs::read(folder.join("out")).unwrap()
}

/// Runs `line` in `folder`, expects success, and returns standard output.
fn shell(folder: &Path, line: &str) -> Vec<u8> {
    let mut command = Command::new("sh");
    let ran = command.args(["-c", line]).current_dir(folder).output();
    let ran = ran.unwrap();
    assert!(ran.status.success(), "{ran:?}");
    ran.stdout
}

#[test]
fn a_hex_image_holds_the_model_at_the_address() {
    let (folder, bytes) = folder_with(&parts(5000, 1));
    for (place, start) in [("--board pico", 0x1002_0000), ("--address 0xFFF3", 0xfff3)] {
        let text = String::from_utf8(exported(folder.path(), &format!("--as hex {place}")));
        let (mut upper, mut image) = (0, Vec::<u8>::new());
        for line in text.unwrap().lines() {
            let pairs = (1..line.len()).step_by(2).map(|at| &line[at..at + 2]);
            let record: Vec<u8> = pairs
                .map(|pair| u8::from_str_radix(pair, 16).unwrap())
                .collect();
            assert_eq!(
                record.iter().map(|&byte| u32::from(byte)).sum::<u32>() % 256,
                0
            );
            let field = |at: usize| usize::from(u16::from_be_bytes([record[at], record[at + 1]]));
            match record[3] {
                0 => {
                    assert_eq!(upper + field(1), start + image.len());
                    image.extend(&record[4..][..record[0].into()]);
                }
                4 => upper = field(4) << 16,
                _ => assert_eq!(line, ":00000001FF"),
            }
        }
        assert!(bytes == image);
    }
}

#[test]
fn a_uf2_image_holds_the_model_for_the_board() {
    let (folder, bytes) = folder_with(&parts(100, 1));
    for (place, start, family) in [
        ("--board pico", 0x1002_0000, 0xe48b_ff56),
        (
            "--address 0x27000 --uf2-family 0xada52840",
            0x2_7000,
            0xada5_2840,
        ),
        ("--address 4096 --uf2-family 0x17", 0x1000, 0x17),
    ] {
        let file = exported(folder.path(), &format!("--as uf2 {place}"));
        let mut image = Vec::new();
        for block in file.chunks(512) {
            let field = |index: usize| u32::from_le_bytes(block.as_chunks().0[index]);
            assert_eq!((field(3), field(7)), (start + image.len() as u32, family));
            image.extend_from_slice(&block[32..][..field(4) as usize]);
        }
        assert!(image.starts_with(&bytes) && image.len() < bytes.len() + 256);
    }
}

#[test]
fn no_uf2_is_written_over_an_nrf52s_softdevice() {
    let (folder, _) = folder_with(&parts(3, 1));
    for place in [
        "--board nrf52840",
        "--board nrf52840 --uf2-family 0x17",
        "--board nrf52840 --firmware m.sneq",
        "--board microbit --uf2-family 0xada52840",
        "--address 0x20000 --uf2-family 0xada52840",
        "--address 0x26000 --uf2-family 0xada52840",
        "--address 0 --uf2-family 0x621e937a",
        "--address 0x20000 --uf2-family 0x239a0029",
    ] {
        let said = refuses(
            folder.path(),
            &format!("export m.sneq --as uf2 -o out {place}"),
        );
        assert!(said.contains("SoftDevice; use --as hex"), "{place}: {said}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

/// An Arm executable with a segment for each address in flash. They all run at another address, as `.data` does.
fn elf(segments: &[(u32, &[u8])]) -> Vec<u8> {
    let count = segments.len() as u32;
    let header = [
        0x464c_457f,
        0x1_0101,
        0,
        0,
        0x28_0002,
        1,
        0,
        52,
        0,
        0,
        0x20_0034,
        count,
        0,
    ];
    let (mut words, mut offset) = (header.to_vec(), 52 + 32 * count);
    for &(address, bytes) in segments {
        let length = bytes.len() as u32;
        words.extend([1, offset, 0x2000_0000, address, length, length, 4, 1]);
        offset += length;
    }
    let contents = segments.iter().flat_map(|segment| segment.1).copied();
    Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes).chain(contents))
}

#[test]
fn one_uf2_holds_the_firmware_and_the_model_and_empties_slot_b() {
    let (folder, model) = folder_with(&parts(100, 1));
    let folder = folder.path();
    let program = elf(&[
        (0x1000_0000, b"boot"),
        (0x1000_0100, b"text"),
        (0x2000_0000, b""),
    ]);
    fs::write(folder.join("program"), program).unwrap();
    let file = exported(folder, "--as uf2 --board pico --firmware program");

    let mut expected = vec![0xff; 0x2_0000];
    expected[..4].copy_from_slice(b"boot");
    expected[0x100..0x104].copy_from_slice(b"text");
    expected.extend(model);
    // The boot ROM erases a sector for every 16 blocks, so each must be whole.
    expected.resize(expected.len().next_multiple_of(4096), 0xff);
    let slot_b = (0x100a_0000..).step_by(256).zip([&[0xff; 256][..]; 16]);
    let front = (0x1000_0000..).step_by(256).zip(expected.chunks(256));
    let blocks = file.chunks(512).map(|block| {
        let address = u32::from_le_bytes(block.as_chunks().0[3]);
        (address, &block[32..][..256])
    });
    assert!(blocks.eq(front.chain(slot_b)));

    // Someone with no Rust puts another model into that file.
    fs::write(folder.join("first.uf2"), file).unwrap();
    fs::write(folder.join("m.sneq"), parts(7, 2).to_bytes().unwrap()).unwrap();
    assert!(
        exported(folder, "--as uf2 --board pico --firmware first.uf2")
            == exported(folder, "--as uf2 --board pico --firmware program")
    );
}

#[test]
fn firmware_that_would_not_start_is_refused() {
    let (folder, model) = folder_with(&parts(3, 1));
    let folder = folder.path();
    let (start, program) = (0x1000_0000, elf(&[(0x1000_0000, &[1; 600])]));
    fs::write(folder.join("program"), &program).unwrap();
    let whole = exported(folder, "--as uf2 --board pico --firmware program");
    let mut another_program = whole.clone();
    another_program[512 * 512 + 32..][..256].fill(1);
    let model_alone = exported(folder, "--as uf2 --board pico");
    for (bytes, message) in [
        (Vec::new(), "not a whole UF2 or 32-bit ELF"),
        (model, "not a whole"),
        (program[..200].to_vec(), "not a whole"),
        (whole[..512 * 100].to_vec(), "not a whole"),
        (elf(&[]), "holds no program"),
        (
            elf(&[(0, b"nrf")]),
            "starts at 0x0, and a program for pico at 0x10000000",
        ),
        (model_alone.clone(), "starts at 0x10020000"),
        (
            elf(&[(start, b"a"), (u32::MAX, b"bc")]),
            "at 0xffffffff, outside",
        ),
        (elf(&[(start, &[1; 0x2_0001])]), "takes 131073 bytes"),
        (another_program, "has 131072 before the model"),
    ] {
        fs::write(folder.join("program"), bytes).unwrap();
        let said = refuses(
            folder,
            "export m.sneq --as uf2 --board pico --firmware program -o out",
        );
        assert!(
            said.contains("program: ") && said.contains(message),
            "{said}"
        );
    }
    assert!(fs::read(folder.join("out")).unwrap() == model_alone);
}

#[test]
#[cfg(unix)]
fn source_code_compiles_to_the_model_and_the_sizes_that_inspect_prints() {
    let (folder, bytes) = folder_with(&parts(100, 1));
    let folder = folder.path();
    let table = succeeds(folder, "inspect m.sneq");
    let [fast, small] =
        ["workspace_bytes", "small_workspace_bytes"].map(|row| property(&table, row));
    let expected = [format!("{fast} {small} 100 ").as_bytes(), &bytes].concat();

    succeeds(folder, "export m.sneq --as c -o model.h");
    succeeds(folder, "export m.sneq --as c -o other.c --symbol other");
    let c = r#"#include <stdio.h>
        #include <string.h>
        #include "model.h"
        extern const uint8_t other[];
        int main(void) {
            printf("%u %u %u ", SNEQ_MODEL_WORKSPACE_BYTES, SNEQ_MODEL_SMALL_WORKSPACE_BYTES, SNEQ_MODEL_NODES);
            fwrite(sneq_model, 1, SNEQ_MODEL_BYTES, stdout);
            return memcmp(sneq_model, other, sizeof sneq_model);
        }
        "#;
    fs::write(folder.join("main.c"), c).unwrap();
    let build = "cc -std=c99 -Wall -Wextra -pedantic -Werror main.c other.c && ./a.out";
    assert!(shell(folder, build) == expected);

    succeeds(folder, "export m.sneq --as rust -o model.rs --board pico");
    let rust = r#"mod model;
        use model::*;
        fn main() {
            assert_eq!(ADDRESS, 0x1002_0000);
            print!("{WORKSPACE_BYTES} {SMALL_WORKSPACE_BYTES} {NODES} ");
            std::io::Write::write_all(&mut std::io::stdout(), &MODEL).unwrap();
        }"#;
    fs::write(folder.join("main.rs"), rust).unwrap();
    assert!(shell(folder, "rustc --edition 2024 -D warnings main.rs && ./main") == expected);
}

#[test]
fn leaving_out_the_names_changes_nothing_else_and_they_can_be_listed() {
    let mut parts = parts(3, 1);
    parts.users = 1;
    parts.display_names = Some(["", "Heat, 1995", "Up"].map(String::from).into());
    let (folder, bytes) = folder_with(&parts);
    assert_eq!(exported(folder.path(), "--as bin"), bytes);
    assert_eq!(
        exported(folder.path(), "--as names"),
        b"index,node,kind,name\n0,node-0,user,\n1,node-1,item,\"Heat, 1995\"\n2,node-2,item,Up\n"
    );
    let nameless = exported(folder.path(), "--as bin --no-names");
    (parts.names, parts.display_names) = (None, None);
    assert_eq!(ModelParts::from(&Model::open(&nameless).unwrap()), parts);
}

#[test]
fn npy_has_each_nodes_scaled_sum_of_words() {
    let parts = parts(40, 1);
    let (folder, _) = folder_with(&parts);
    let file = exported(folder.path(), "--as npy");
    assert!(String::from_utf8_lossy(&file[..128]).contains("'shape': (40, 8)"));
    let words = (0..12).map(|book| book * 16 + usize::from(parts.codes[39 * 12 + book]));
    let sum: f32 = words.map(|word| f32::from(parts.words[word * 8 + 7])).sum();
    assert_eq!(file[128 + 4 * (40 * 8 - 1)..], (sum * 0.5).to_le_bytes());
}

#[test]
fn inspect_and_export_agree_on_what_fits_a_board() {
    let wide = ModelParts::new(
        Shape::new(1, 2, 8000).unwrap(),
        1.0,
        vec![1; 16_000],
        vec![0],
    );
    for (parts, fits, scan, remedy) in [
        (parts(100, 1), "yes", "fast", ""),
        (parts(6000, 1), "without names", "fast", "with --no-names"),
        (parts(12_000, 1), "no", "fast", "--max-size 65536"),
        (wide, "no", "none", "fewer --words"),
    ] {
        let (folder, _) = folder_with(&parts);
        let folder = folder.path();
        let table = succeeds(folder, "inspect m.sneq --board microbit");
        assert_eq!(property(&table, "fits"), fits);
        assert_eq!(property(&table, "board_scan"), scan);
        assert_eq!(property(&table, "board_ram_bytes"), "16384");
        let nameless = exported(folder, "--as bin --no-names").len().to_string();
        assert_eq!(property(&table, "file_bytes_without_names"), nameless);

        let export = "export m.sneq --as hex --board microbit -o out";
        if fits == "yes" {
            succeeds(folder, export);
        } else {
            assert!(refuses(folder, export).contains(remedy));
            let kept = fs::read(folder.join("out")).unwrap();
            assert_eq!(kept.len().to_string(), nameless);
        }
    }
}

#[test]
fn mistakes_are_named_and_write_nothing() {
    let (folder, bytes) = folder_with(&parts(3, 1));
    for (options, code, message) in [
        ("--as hex -o out", 2, "--board or --address"),
        ("--as hex -o out --board uno", 2, "pico"),
        ("--as hex -o out --address 08000000", 2, "put 0x"),
        ("--as hex -o out --address 0x100000000", 2, "32-bit"),
        ("--as hex -o out --address 0xffffff00", 1, "lower --address"),
        ("--as uf2 -o out --address 0x100", 1, "multiple of 0x1000"),
        ("--as uf2 -o out --board microbit", 2, "--as hex"),
        ("--as uf2 -o out --address 0 --firmware f", 2, "--firmware"),
        ("--as c -o out --board pico --firmware f", 2, "goes with"),
        ("--as hex -o out --board pico --firmware f", 1, "firmware f"),
        ("--as npy -o out --board pico", 2, "form for flash"),
        ("--as c -o out --symbol a;b", 2, "letters"),
        ("--as c -o out --symbol int", 2, "its own use for `int`"),
        ("--as c -o out --symbol class", 2, "its own use"),
        ("--as c -o out --symbol uint8_t", 2, "its own use"),
        ("--as c -o out --symbol SIZE_MAX", 2, "its own use"),
        ("--as c -o out --address 0xffffffff", 1, "lower --address"),
        ("--as rust -o out --address 0xffffff00", 1, "lower"),
        ("--as bin -o out --address 0xffffff00", 1, "lower"),
        ("--as bin -o m.sneq --no-names", 1, "is an input"),
    ] {
        let mut command = sneq(folder.path());
        let run = command.args(["export", "m.sneq"]).args(options.split(' '));
        let run = run.assert().code(code);
        let said = String::from_utf8_lossy(&run.get_output().stderr);
        assert!(said.contains(message), "{options}: {said}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!(fs::read(folder.path().join("m.sneq")).unwrap(), bytes);
}
