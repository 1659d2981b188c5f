//! The headers that the C examples and tests include, and what the host says that they must print.

use std::fmt::Debug;
use std::fs;

use anyhow::{Context, Result};
use sneq_formats::model::Model;
use sneq_formats::signature::Signature;

use super::inputs::Inputs;
use super::monitoring::Story;
use super::signed;
use crate::shell::output;

/// Each program's name and what it prints. `monitor` then goes on to watch what it has accepted.
pub struct Answers([(&'static str, String); 7]);

impl Answers {
    /// Writes the headers.
    pub fn prepare(inputs: &Inputs) -> Result<Answers> {
        let model = inputs.demo_model()?;
        let sneq = |command: &str, options: &str| {
            output(
                inputs
                    .sneq()?
                    .arg(command)
                    .arg(&model)
                    .args(options.split(' ')),
            )
        };
        sneq("export", "--as c --with-cells -o model.h")?;
        inputs.shop_model()?;
        let on_shop = |line: &str| output(inputs.sneq()?.args(line.split(' ')));
        on_shop("export shop.sneq --as c --symbol shop -o shop.h")?;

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
        Ok(Answers([
            ("example", hit_lines(&hits) + &String::from_iter(labels)),
            ("libc", hit_lines(&hits)),
            (
                "next",
                hit_lines(&next("")?) + &hit_lines(&next(" --allow-seen")?),
            ),
            ("api", format!("class {class}\n")),
            ("monitor", prepare_node(inputs)?),
            ("update", prepare_updates(inputs)?),
            ("store", String::new()),
        ]))
    }

    /// Fails unless `printed` is what `program` must print.
    pub fn check(&self, program: &str, printed: &str) -> Result<()> {
        let (_, expected) =
            (self.0.iter().find(|answer| answer.0 == program)).context("no such program")?;
        let rest = printed.strip_prefix(expected);
        let rest =
            (rest.filter(|rest| rest.is_empty() || program == "monitor")).with_context(|| {
                format!("`{program}` prints:\n{printed}\nand the host has:\n{expected}")
            })?;
        if program == "monitor" {
            let before = expected
                .lines()
                .take_while(|line| !line.starts_with("accepted"));
            Story::check(before, false)?;
            Story::check(rest.lines(), true)?;
        }
        Ok(())
    }
}

fn c_array(kind: &str, name: &str, values: &[impl Debug]) -> String {
    let values = format!("{values:?}");
    format!(
        "const {kind} {name}[] = {{{}}};\n",
        values.trim_matches(['[', ']'])
    )
}

/// Writes `updates.h`, and returns what a device that is sent its files must print. It follows [`prepare_node`].
fn prepare_updates(inputs: &Inputs) -> Result<String> {
    signed::prepare(inputs)?;
    let read = |name: &str| fs::read(inputs.path(&format!("{name}.sneq")));
    let (old, new) = (read("release-5")?, read("release-6")?);
    let key = Signature::of(&old).context("it is not signed")?.key;
    let mut header = c_array("uint8_t", "public_key", key);
    for file in ["release-4", "release-5", "release-6", "altered", "theirs"] {
        header += &c_array("uint8_t", &file.replace('-', "_"), &read(file)?);
    }
    header += &c_array("uint8_t", "not_signed", &read("unsigned")?);
    header += &c_array("uint8_t", "monitor", &read("node")?);
    fs::write(inputs.path("updates.h"), header)?;

    let (old, new) = (Model::open(&old)?.checksum(), Model::open(&new)?.checksum());
    let untrusted = "the key did not sign the file";
    let statuses = [
        "done",
        untrusted,
        untrusted,
        untrusted,
        "the file is older than the one in use",
    ];
    let lines = statuses.map(|status| format!("{status}: release 5, model {old}\n"));
    Ok(lines.concat() + &format!("done: release 6, model {new}\n"))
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
    let array = |name, samples: Vec<i16>| c_array("int16_t", name, &samples);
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
