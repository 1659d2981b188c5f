//! Results on standard output, as a table, CSV or JSON.

use std::fmt;
use std::io::{self, BufWriter, Write};

use anyhow::Result;
use clap::ValueEnum;

use super::terminal::clear_bar;
// Transitional: these need not be exported.
#[allow(unused_imports)]
pub(super) use super::terminal::{printable, printable_lines};
pub(crate) use crate::output::write_csv;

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

/// Standard output was closed, as `head` does. That is success.
#[derive(Debug)]
pub(crate) struct ReaderLeft;

impl fmt::Display for ReaderLeft {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("standard output was closed")
    }
}

impl std::error::Error for ReaderLeft {}

/// Runs `write` on buffered standard output. Use it in place of `println!`, which panics on a closed pipe.
pub(crate) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    clear_bar();
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out)
        .and_then(|()| out.flush())
        .map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => ReaderLeft.into(),
            _ => anyhow::Error::new(error).context("cannot write to standard output"),
        })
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
    print(
        format,
        &["property", "value"],
        properties.into_iter().map(row),
    )
}

fn write_table(
    out: &mut dyn Write,
    header: &[&str],
    mut rows: impl Iterator<Item = Vec<Cell>>,
) -> io::Result<()> {
    /// Only these rows set the widths, so that a long table need not be held in memory.
    const MEASURED_ROWS: usize = 1 << 16;
    let texts = |row: &[Cell]| -> Vec<String> {
        row.iter()
            .map(|cell| printable(&cell.to_string()))
            .collect()
    };
    let first: Vec<_> = rows.by_ref().take(MEASURED_ROWS).collect();
    let mut widths: Vec<usize> = header.iter().map(|name| name.chars().count()).collect();
    let mut is_numeric = vec![false; header.len()];
    for row in &first {
        for (column, (cell, text)) in row.iter().zip(texts(row)).enumerate() {
            widths[column] = widths[column].max(text.chars().count());
            is_numeric[column] |= matches!(cell, Cell::Integer(_) | Cell::Real(..));
        }
    }
    let header = header.iter().map(|&name| name.to_owned()).collect();
    let body = first.into_iter().chain(rows).map(|row| texts(&row));
    for line in std::iter::once(header).chain(body) {
        let cells: Vec<String> = (line.iter().zip(&widths).zip(&is_numeric))
            .map(|((text, &width), &right)| {
                if right {
                    format!("{text:>width$}")
                } else {
                    format!("{text:<width$}")
                }
            })
            .collect();
        writeln!(out, "{}", cells.join("  ").trim_end())?;
    }
    Ok(())
}

fn write_json(
    out: &mut dyn Write,
    header: &[&str],
    rows: impl Iterator<Item = Vec<Cell>>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, row) in rows.enumerate() {
        let fields: Vec<String> = (header.iter().zip(&row))
            .map(|(name, cell)| {
                let value = match cell {
                    Cell::Text(text) => serde_json::Value::from(text.as_str()).to_string(),
                    Cell::Real(value, _) if !value.is_finite() => "null".to_owned(),
                    Cell::Empty => "null".to_owned(),
                    number => number.to_string(),
                };
                format!("\"{name}\": {value}")
            })
            .collect();
        write!(
            out,
            "{}\n  {{{}}}",
            if index == 0 { "" } else { "," },
            fields.join(", ")
        )?;
    }
    out.write_all(b"\n]\n")
}
