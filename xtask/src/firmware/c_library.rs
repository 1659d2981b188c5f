//! The C library: its header is current, and its example and tests run on the M4.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::cores::Core;
use super::costs::Costs;
use super::debian::Program;
use super::footprint::{flash_bytes, symbols, unwanted_symbols};
use super::inputs::Inputs;
use super::monitoring::Story;
use super::qemu::Machine;
use super::toolchain::{Toolchain, in_firmware_workspace, target_folder};
use crate::shell::{output, root};

const CORE: Core = Core::M4;
const GCC: Program = Program {
    name: "arm-none-eabi-gcc",
    packages: &["gcc-arm-none-eabi"],
};
const CMAKE: Program = Program {
    name: "cmake",
    packages: &["cmake", "make"],
};

pub fn check_header(toolchain: &Toolchain, rewrite: bool) -> Result<()> {
    let library = root().join("firmware/c");
    let header = output(toolchain.tool("c-header")?.arg(&library))?;
    let path = library.join("include/sneq.h");
    if rewrite {
        fs::write(&path, &header)?;
    }
    ensure!(
        fs::read_to_string(&path)? == header,
        "{} is out of date; run `cargo xtask firmware c --write-header`",
        path.display()
    );
    Ok(())
}

pub fn check(toolchain: &Toolchain, inputs: &Inputs, costs: &mut Costs) -> Result<()> {
    let (model, folder) = (inputs.demo_model()?, target_folder().join("c"));
    let sneq = |command: &str, options: &str| {
        output(
            inputs
                .sneq()?
                .arg(command)
                .arg(&model)
                .args(options.split(' ')),
        )
    };
    sneq("export", "--as c -o model.h")?;
    inputs.shop_model()?;
    let on_shop = |line: &str| output(inputs.sneq()?.args(line.split(' ')));
    on_shop("export shop.sneq --as c --symbol shop -o shop.h")?;

    let node_prints = prepare_node(inputs)?;

    toolchain.require(GCC)?;
    let cmake = || toolchain.cross(toolchain.command(CMAKE)?, CORE.target());
    let mut configure = cmake()?;
    configure.args(["-S", "c/example", "-B"]).arg(&folder);
    configure.arg(format!("-DMODEL_FOLDER={}", inputs.path("").display()));
    configure.arg(format!("-DSNEQ_CARGO_FOLDER={}", target_folder().display()));
    output(in_firmware_workspace(&mut configure))?;
    output(in_firmware_workspace(cmake()?.arg("--build").arg(&folder)))?;
    let run = |name| Machine::plain(toolchain, CORE, &folder.join(name))?.run();

    sneq("export", "--as names -o names.csv")?;
    let names = column(&fs::read_to_string(inputs.path("names.csv"))?, 1);
    fs::write(inputs.path("grouped.txt"), names[..100].join("\n"))?;
    let first = &names[0];
    let hits = sneq("recommend", &format!("{first} --format csv"))?;
    let options = "--only grouped.txt --kernel neighbours --clusters 3 --format csv";
    let labels = sneq("cluster", options)?;
    let next = |more| {
        on_shop(&format!(
            "recommend shop.sneq --like 17 104 17 60 --format csv{more}"
        ))
    };
    let labels = labels.lines().skip(1).map(|row| format!("cluster {row}\n"));
    let class = column(&sneq("classify", &format!("{first} --format csv"))?, 1).concat();
    for (program, expected) in [
        ("example", hit_lines(&hits) + &String::from_iter(labels)),
        (
            "next",
            hit_lines(&next("")?) + &hit_lines(&next(" --allow-seen")?),
        ),
        ("api", format!("class {class}\n")),
    ] {
        let printed = run(program)?;
        ensure!(
            printed == expected,
            "`{program}` prints:\n{printed}\nand the host has:\n{expected}"
        );
    }
    let printed = run("monitor")?;
    let accepted = (printed.strip_prefix(&node_prints)).with_context(|| {
        format!("`monitor` prints:\n{printed}\nand the host has:\n{node_prints}")
    })?;
    Story::check(
        node_prints
            .lines()
            .take_while(|line| !line.starts_with("accepted")),
        false,
    )?;
    Story::check(accepted.lines(), true)?;

    let mut linked = Vec::new();
    for program in ["example", "next", "monitor", "api"] {
        let unwanted = unwanted_symbols(&folder.join(program))?;
        ensure!(unwanted.is_empty(), "`{program}` links {unwanted:?}");
        linked.extend(symbols(&folder.join(program))?);
    }
    // Only if they link every function does their lack of panics speak for the whole library.
    let header = fs::read_to_string(root().join("firmware/c/include/sneq.h"))?;
    for word in header.split([' ', '*', '\n']) {
        if let Some((name, _)) = word.split_once('(').filter(|_| word.starts_with("sneq_")) {
            ensure!(linked.contains(&name.into()), "no C program calls {name}");
        }
    }
    let code_bytes = u64::from(flash_bytes(&folder.join("example"))?) - fs::metadata(&model)?.len();
    costs.record("c-example", CORE, code_bytes as f64)
}

/// The CSV of `sneq recommend`, as the examples print it.
fn hit_lines(table: &str) -> String {
    let hits = column(table, 2).into_iter().zip(column(table, 3));
    hits.map(|(node, score)| format!("hit {node},{score}\n"))
        .collect()
}

/// Writes the sensor node's `recordings.h`, and returns what it must print up to its acceptance of the alarm.
fn prepare_node(inputs: &Inputs) -> Result<String> {
    let Story {
        signals,
        healthy,
        later,
    } = Story::new(inputs)?;
    let (channels, window, rate) = (signals.channels, signals.window, signals.rate);
    let array = |name, samples| {
        format!("static const int16_t {name}[] = {samples:?};\n")
            .replace("= [", "= {")
            .replace("];", "};")
    };
    let header = format!("enum {{ CHANNELS = {channels}, WINDOW = {window}, RATE = {rate} }};\n");
    fs::write(
        inputs.path("recordings.h"),
        header + &array("healthy", healthy) + &array("later", later),
    )?;
    let sneq = |line: &str| output(inputs.sneq()?.args(line.split(' ')));
    sneq(&format!(
        "monitor fit healthy.wav --window {window} --ram 64KiB -o node.sneq"
    ))?;
    let verdicts = sneq("monitor run node.sneq later.wav --learn --ram 64KiB --format csv")?;
    let [states, novelties, alarms] = [2, 3, 4].map(|index| column(&verdicts, index));
    let mut rows = String::new();
    for ((state, novelty), alarm) in states.iter().zip(novelties).zip(alarms) {
        rows += &format!(
            "{state},{},{alarm}\n",
            novelty.replace('.', "").parse::<u32>()?
        );
    }
    Ok(rows + "accepted as state 3\n")
}

/// One column of CSV that has a header and no quotes.
fn column(table: &str, index: usize) -> Vec<String> {
    let rows = table.lines().skip(1);
    (rows.filter_map(|row| row.split(',').nth(index).map(String::from))).collect()
}
