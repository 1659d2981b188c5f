//! Results on standard output, as a table, CSV or JSON.

use std::fmt;
use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::terminal::{clear_bar, printable};
use crate::csv::write_csv;

/// The `--format` flag of the commands that print results.
#[derive(clap::Args, Clone, Copy)]
pub(crate) struct FormatArgs {
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum Format {
    /// Aligned columns
    #[default]
    Table,
    /// Comma-separated values under a header
    Csv,
    /// An array with one object a row
    Json,
}

/// One value of a row. Names are always `Text`, whatever they look like.
pub(crate) enum Cell {
    Text(String),
    Integer(i64),
    /// A number and the decimals to show.
    Real(f64, usize),
    Empty,
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cell::Text(text) => out.write_str(text),
            Cell::Integer(value) => write!(out, "{value}"),
            Cell::Real(value, decimals) => write!(out, "{value:.decimals$}"),
            Cell::Empty => Ok(()),
        }
    }
}

/// Runs `write` on buffered standard output. Use it in place of `println!`, which panics on a closed pipe.
pub(crate) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    clear_bar();
    let mut out = BufWriter::new(io::stdout().lock());
    (write(&mut out).and_then(|()| out.flush())).context("cannot write to standard output")
}

/// Whether standard output was closed, as `head` does, which is no failure.
pub(super) fn reader_left(error: &anyhow::Error) -> bool {
    error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe)
}

/// Prints `rows` under `header`. They are streamed.
pub(crate) fn print(
    format: Format,
    header: &[&str],
    rows: impl IntoIterator<Item = Vec<Cell>>,
) -> Result<()> {
    let rows = rows.into_iter();
    to_stdout(|out| match format {
        Format::Table => write_table(out, header, rows),
        Format::Csv => write_csv(out, header, rows),
        Format::Json => write_json(out, header, rows),
    })
}

/// Prints a row for each property.
pub(crate) fn print_properties<'a>(
    format: Format,
    properties: impl IntoIterator<Item = (&'a str, Cell)>,
) -> Result<()> {
    let row = |(name, value): (&str, Cell)| vec![Cell::Text(name.to_owned()), value];
    let rows = properties.into_iter().map(row);
    print(format, &["property", "value"], rows)
}

fn write_table(
    out: &mut dyn Write,
    header: &[&str],
    mut rows: impl Iterator<Item = Vec<Cell>>,
) -> io::Result<()> {
    /// Only these rows set the widths, so that a long table need not be held in memory.
    const MEASURED_ROWS: usize = 1 << 16;
    let text = |cell: &Cell| printable(&cell.to_string());
    let mut first = vec![Vec::from_iter(
        header.iter().map(|&name| Cell::Text(name.to_owned())),
    )];
    first.extend(rows.by_ref().take(MEASURED_ROWS));
    // Each column's width, and whether it has numbers.
    let mut columns = vec![(0, false); header.len()];
    for (cell, column) in first.iter().flat_map(|row| row.iter().zip(0..)) {
        columns[column].0 = text(cell).chars().count().max(columns[column].0);
        columns[column].1 |= matches!(cell, Cell::Integer(_) | Cell::Real(..));
    }
    let padded = |(cell, &(width, is_numeric)): (&Cell, &(usize, bool))| match is_numeric {
        true => format!("{:>width$}", text(cell)),
        false => format!("{:<width$}", text(cell)),
    };
    for row in first.into_iter().chain(rows) {
        let cells = Vec::from_iter(row.iter().zip(&columns).map(padded));
        writeln!(out, "{}", cells.join("  ").trim_end())?;
    }
    Ok(())
}

fn write_json(
    out: &mut dyn Write,
    header: &[&str],
    rows: impl Iterator<Item = Vec<Cell>>,
) -> io::Result<()> {
    let field = |(name, cell): (&&str, &Cell)| match cell {
        Cell::Text(text) => format!("\"{name}\": {}", serde_json::Value::from(text.as_str())),
        Cell::Real(value, _) if !value.is_finite() => format!("\"{name}\": null"),
        Cell::Empty => format!("\"{name}\": null"),
        number => format!("\"{name}\": {number}"),
    };
    out.write_all(b"[")?;
    for (index, row) in rows.enumerate() {
        let fields = Vec::from_iter(header.iter().zip(&row).map(field)).join(", ");
        let comma = if index == 0 { "" } else { "," };
        write!(out, "{comma}\n  {{{fields}}}")?;
    }
    out.write_all(b"\n]\n")
}
