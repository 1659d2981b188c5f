//! The table of costs, and the budgets that they must keep.

use std::fmt;

use anyhow::{Context, Result};

use super::cores::Core;

const KIB: f64 = 1024.0;
const NONE: f64 = f64::INFINITY;

/// A figure's name in the firmware's log, its row in the table, and its budget on each of [`Core::ALL`].
#[rustfmt::skip]
const ROWS: &[(&str, &str, [f64; 3])] = &[
    ("fast",              "Top 10, fast scan: instructions a node",         [16.0, 22.0, 17.0]),
    ("fast-ram",          "  RAM with the stack, bytes",                    [3.5 * KIB; 3]),
    ("small",             "Top 10, small scan: instructions a node",        [NONE; 3]),
    ("small-ram",         "  RAM with the stack, bytes",                    [1.5 * KIB; 3]),
    ("history",           "Top 10 after 20 items: instructions an item",  [25.0, 37.0, 27.0]),
    ("history-ram",       "  RAM with the stack, bytes",                    [4.25 * KIB; 3]),
    ("history-small",     "  With the small scan: instructions an item",    [NONE; 3]),
    ("history-small-ram", "  RAM with the stack, bytes",                    [NONE; 3]),
    ("walks",             "Top 10 with edges: instructions a node",         [260.0, 430.0, 285.0]),
    ("walks-ram",         "  RAM with the stack, bytes",                    [6.5 * KIB; 3]),
    ("cells",             "Top 10 in stored cells: instructions a node",    [5.5, 8.75, 6.0]),
    ("cells-ram",         "  RAM with the stack, bytes",                    [4.0 * KIB, 4.25 * KIB, 4.0 * KIB]),
    ("cells-missed",      "  Of the top 10, % missed",                      [5.5; 3]),
    ("cells-bytes",       "  Bytes a node that the file gains",             [1.5; 3]),
    ("cmsis-top",         "Top 10 by CMSIS-DSP: instructions a node",       [NONE; 3]),
    ("emlearn-top",       "Top 10 by emlearn: instructions a node",         [NONE; 3]),
    ("int8",              "Scan of 32 int8 values: instructions a node",    [NONE; 3]),
    ("float",             "Scan of 32 floats: instructions a node",         [NONE; 3]),
    ("open",              "Opening a model: instructions a byte",           [6.0, 12.0, 13.0]),
    ("open-ram",          "  Stack, bytes",                                 [1.5 * KIB; 3]),
    ("kernel",            "Sign kernel: instructions a multiply-add",       [1.5, 11.0, 4.5]),
    ("product",           "  Product with it: instructions an entry",       [3.35, 9.5, 3.7]),
    ("product-spare",     "  The same with spare workspace",                [2.1, NONE, NONE]),
    ("product-2",         "  The same with the 2-bit kernel",               [3.5, NONE, NONE]),
    ("clustering",        "  Whole fit: millions of instructions",          [NONE; 3]),
    ("clustering-ram",    "  RAM with the stack, bytes",                    [192.0 * KIB, 16.0 * KIB, 192.0 * KIB]),
    ("cmsis-kernel",      "CMSIS-DSP: instructions a multiply-add",         [NONE; 3]),
    ("emlearn-kernel",    "emlearn: instructions a multiply-add",           [NONE; 3]),
    ("features",          "Watching: instructions a sample",                [150.0, NONE, NONE]),
    ("verdict",           "  To label and score a window",                  [20_000.0, NONE, NONE]),
    ("watch-ram",         "  RAM beyond the window, bytes",                 [2.0 * KIB; 3]),
    ("learn-windows",     "Learning: windows kept",                         [NONE; 3]),
    ("learn-ram",         "  RAM with the stack, bytes",                    [192.0 * KIB, 16.0 * KIB, 192.0 * KIB]),
    ("refit",             "  A refit: millions of instructions",            [NONE; 3]),
    ("refit-step",        "  Its longest step",                             [NONE; 3]),
    ("retrieve-small",    "Flash to open and retrieve, small scan, bytes",  [7.0 * KIB, 7.5 * KIB, 8.25 * KIB]),
    ("retrieve",          "Flash to open and retrieve, bytes",              [9.0 * KIB, 9.5 * KIB, 10.25 * KIB]),
    ("edges",             "  More with the `edges` feature",                [NONE; 3]),
    ("links",             "  More with the `links` feature",                [NONE; 3]),
    ("taste",             "  More with the `taste` feature",                [NONE; 3]),
    ("vectors",           "  More with the `vectors` feature",              [NONE; 3]),
    ("cluster-sign",      "  More to cluster with the sign kernel",         [16.0 * KIB; 3]),
    ("cluster-binary",    "  More with the binarised kernel",               [17.5 * KIB; 3]),
    ("cluster-quantised", "  More with the 2-bit kernel",                   [17.5 * KIB; 3]),
    ("cluster-neighbours","  More with the neighbours kernel",              [17.5 * KIB; 3]),
    ("watch",             "Flash to open a monitor and watch, bytes",       [10.0 * KIB; 3]),
    ("learn",             "  More to learn",                                [NONE; 3]),
    ("c-example",         "C example: flash without the model, bytes",      [NONE; 3]),
    ("board-flash",       "nRF52840 DK and Pico: flash, bytes",             [128.0 * KIB; 3]),
    ("board-stack",       "  Deepest stack beside the workspace, bytes",    [8.0 * KIB; 3]),
    ("firmware-flash",    "Whole firmware: flash, bytes",                   [NONE; 3]),
    // An overflowing stack shows as all the RAM, so some must be left.
    ("firmware-ram",      "  Most RAM in use, bytes",                       [191.75 * KIB, 15.875 * KIB, 191.75 * KIB]),
    ("verify",            "Verifying a file: millions of instructions",     [NONE; 3]),
    ("verify-byte",       "  And instructions a byte",                      [NONE; 3]),
    ("verify-ram",        "  Stack, bytes",                                 [5.0 * KIB; 3]),
    ("verify-flash",      "Flash to verify a signature, bytes",             [32.0 * KIB; 3]),
    ("signed-flash",      "Whole firmware with a key: flash, bytes",        [NONE; 3]),
    ("signed-ram",        "  Most RAM in use, bytes",                       [191.75 * KIB, 15.75 * KIB, 191.75 * KIB]),
];

/// What has been measured so far.
pub struct Costs(Vec<[Option<f64>; 3]>);

impl Costs {
    pub fn new() -> Costs {
        Costs(vec![[None; 3]; ROWS.len()])
    }

    /// Keeps the largest value that a figure has had.
    pub fn record(&mut self, name: &str, core: Core, value: f64) -> Result<()> {
        let row = (ROWS.iter().position(|row| row.0 == name))
            .with_context(|| format!("the table of costs has no row for `{name}`"))?;
        let cell = &mut self.0[row][core as usize];
        *cell = Some(cell.map_or(value, |before| before.max(value)));
        Ok(())
    }

    /// Records the lines `cost NAME AMOUNT UNITS` of a log, among which `expected` must be.
    pub fn record_log(&mut self, core: Core, log: &str, expected: &[&str]) -> Result<()> {
        for name in expected {
            let is_there = log.contains(&format!("cost {name} "));
            anyhow::ensure!(is_there, "the log has no figure for `{name}`:\n{log}");
        }
        for line in log.lines() {
            if let ["cost", name, amount, units] = *line.split(' ').collect::<Vec<_>>() {
                self.record(name, core, amount.parse::<f64>()? / units.parse::<f64>()?)?;
            }
        }
        Ok(())
    }

    /// One line for each figure that is over its budget.
    pub fn overruns(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for ((name, _, budgets), values) in ROWS.iter().zip(&self.0) {
            for ((core, &budget), value) in Core::ALL.iter().zip(budgets).zip(values) {
                if let Some(value) = value.filter(|&value| value > budget) {
                    let (core, value) = (core.name(), figure(value));
                    lines.push(format!(
                        "`{name}` on the {core} is {value}, over its budget of {budget}"
                    ));
                }
            }
        }
        lines
    }
}

impl fmt::Display for Costs {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |label: &str, [m4, m0, rv32]: [String; 3]| {
            writeln!(out, "{label:<45}{m4:>17}{m0:>17}{rv32:>17}")
        };
        let measured = ROWS
            .iter()
            .zip(&self.0)
            .filter(|(_, values)| **values != [None; 3]);
        for (index, ((_, label, budgets), values)) in measured.enumerate() {
            if index == 0 {
                line(
                    "Cost (budget)",
                    Core::ALL.map(|core| core.name().to_owned()),
                )?;
            }
            let cell = |column: usize| match (values[column], budgets[column]) {
                (None, _) => String::new(),
                (Some(value), NONE) => figure(value),
                (Some(value), budget) => format!("{} ({budget})", figure(value)),
            };
            line(label, std::array::from_fn(cell))?;
        }
        Ok(())
    }
}

fn figure(value: f64) -> String {
    let decimals = match value {
        ..10.0 => 2,
        ..100.0 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_over_its_budget_is_named_and_a_missing_one_is_an_error() {
        let mut costs = Costs::new();
        costs
            .record_log(Core::M0, "cost fast 2200 100\n", &["fast"])
            .unwrap();
        assert_eq!(costs.overruns(), [""; 0]);
        costs
            .record_log(Core::M4, "cost fast 1610 100\n", &["fast"])
            .unwrap();
        assert_eq!(
            costs.overruns(),
            ["`fast` on the M4 is 16.1, over its budget of 16"]
        );
        assert!(
            costs
                .record_log(Core::M4, "cost fast 1 1\n", &["small"])
                .is_err()
        );
    }
}
