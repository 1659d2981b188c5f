//! Every CSV file that sneq writes.

use std::fmt::Display;
use std::io::{self, Write};

use sneq_input::csv_cell;

/// The bytes of a CSV file.
pub(crate) fn csv(
    header: &[&str],
    rows: impl IntoIterator<Item: IntoIterator<Item: Display>>,
) -> Vec<u8> {
    let mut file = Vec::new();
    write_csv(&mut file, header, rows).expect("a vector takes every byte");
    file
}

/// Streams [`csv()`] to `out`.
pub(crate) fn write_csv(
    out: &mut dyn Write,
    header: &[&str],
    rows: impl IntoIterator<Item: IntoIterator<Item: Display>>,
) -> io::Result<()> {
    write_row(out, header)?;
    rows.into_iter().try_for_each(|row| write_row(out, row))
}

/// The csv crate cannot be told to quote one cell, as an id that starts like a comment needs.
fn write_row(out: &mut dyn Write, row: impl IntoIterator<Item: Display>) -> io::Result<()> {
    for (column, cell) in row.into_iter().enumerate() {
        let comma = if column == 0 { "" } else { "," };
        write!(out, "{comma}{}", csv_cell(&cell.to_string()))?;
    }
    writeln!(out)
}
