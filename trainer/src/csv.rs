//! Every CSV file that sneq writes.

use std::fmt::{Display, Write as _};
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
    let mut buffers = Default::default();
    write_row(out, header, &mut buffers)?;
    (rows.into_iter()).try_for_each(|row| write_row(out, row, &mut buffers))
}

/// The csv crate cannot be told to quote one cell, as an id that starts like a comment needs.
fn write_row(
    out: &mut dyn Write,
    row: impl IntoIterator<Item: Display>,
    [line, text]: &mut [String; 2],
) -> io::Result<()> {
    line.clear();
    for cell in row {
        text.clear();
        write!(text, "{cell}").map_err(io::Error::other)?;
        line.push_str(&csv_cell(text));
        line.push(',');
    }
    line.pop();
    line.push('\n');
    out.write_all(line.as_bytes())
}
