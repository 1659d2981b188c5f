//! `sneq monitor` beside scikit-learn's methods on the same features.

use anyhow::{Context, Result};
use serde_json::Value;
use sneq_tests::signals::REAL;

use super::{Bench, page};
use crate::python::Python;
use crate::shell::output;

/// Each table's key in what the peer prints, its title, and the decimals of the figures in a cell.
const TABLES: [(&str, &str, &[usize]); 4] = [
    (
        "states",
        "Accuracy given k, %; adjusted Rand index choosing k",
        &[1, 3],
    ),
    (
        "random",
        "Novelty: AUC / % caught / % false alarms",
        &[1, 1, 1],
    ),
    ("recording", "The same, split by recording", &[1, 1, 1]),
    ("size", "Windows kept; bytes of the monitor", &[0, 0]),
];

pub fn tables(bench: &Bench) -> Result<String> {
    let measure = |(file, window): &(&str, usize)| {
        let mut script = Python::basic()?.script("monitoring_peer.py", 1);
        script
            .arg(bench.sneq("monitor")?.get_program())
            .arg(bench.data(file)?);
        Ok(serde_json::from_str(&output(
            script.arg(window.to_string()),
        )?)?)
    };
    let sets: Vec<Value> = REAL.iter().map(measure).collect::<Result<_>>()?;
    let table = |&(key, title, decimals): &(&str, &str, &[usize])| {
        let rows = sets[0][key]
            .as_array()
            .context("the peer left out a table")?;
        let row = |(index, row): (usize, &Value)| {
            let cell = |set: &Value| {
                let figure = |(place, &decimals)| {
                    format!(
                        "{:.decimals$}",
                        set[key][index][1][place].as_f64().unwrap_or(f64::NAN)
                    )
                };
                let separator = if decimals.len() > 2 { " / " } else { "; " };
                Vec::from_iter((0_usize..).zip(decimals).map(figure)).join(separator)
            };
            page::row(row[0].as_str().unwrap_or_default(), sets.iter().map(cell))
        };
        let rows = Vec::from_iter(rows.iter().enumerate().map(row));
        Ok(page::table(&[title, "Bearings", "Fan", "Watch"], &rows))
    };
    Ok(TABLES
        .iter()
        .map(table)
        .collect::<Result<Vec<_>>>()?
        .join("\n"))
}
