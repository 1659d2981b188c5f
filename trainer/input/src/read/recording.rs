//! A sensor's recording: a row a sample, and a column a channel.

use itertools::Itertools;

use super::content::Content;
use crate::decode::arrays::Arrays;
use crate::decode::column::folded;
use crate::decode::file::InputFile;
use crate::decode::split::Row;
use crate::decode::table::Table;
use crate::decode::wav::{Wav, is_wav};
use crate::error::{At, Result};
use crate::guess::expected::Expected;
use crate::guess::points::dimensions;
use crate::limits;
use crate::message::Notes;
use crate::settings::{Columns, TableOptions};

/// Samples in order of time, with no gap among them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recording {
    /// What messages call it.
    pub name: String,
    /// The values in a row.
    pub channels: usize,
    /// Rows a second, if that is known.
    pub rate: Option<u32>,
    /// One row after another. A WAV file's full scale is 32,768 at any depth.
    pub values: Vec<f64>,
    /// What a table's header calls the channels, as columns are matched; else empty.
    names: Vec<String>,
}

impl Recording {
    /// A recording of an unknown rate.
    pub fn new(name: impl Into<String>, channels: usize, values: Vec<f64>) -> Self {
        let (name, rate) = (name.into(), None);
        Recording {
            name,
            channels,
            rate,
            values,
            names: Vec::new(),
        }
    }

    /// Puts the channels in the order of `other`'s, if both have the same names for them.
    pub fn order_like(&mut self, other: &Recording) {
        let place = |name| self.names.iter().position(|own| own == name);
        let places: Vec<usize> = other.names.iter().filter_map(place).unique().collect();
        if places.len() == self.channels && !places.is_sorted() {
            let rows = self.values.chunks_exact(self.channels);
            self.values = rows
                .flat_map(|row| places.iter().map(|&place| row[place]))
                .collect();
            self.names = places
                .iter()
                .map(|&place| self.names[place].clone())
                .collect();
        }
    }

    /// The number of whole rows.
    pub fn rows(&self) -> usize {
        self.values.len().checked_div(self.channels).unwrap_or(0)
    }
}

/// Reads WAV, a table or an array.
pub fn read_recording(
    file: &InputFile,
    options: TableOptions,
    columns: &Columns,
    notes: &mut Notes,
) -> Result<Recording> {
    if is_wav(file.bytes()) {
        let read = || {
            require_all(columns)?;
            let mut wav = Wav::open(file.bytes())?;
            let mut recording = Recording::new(file.name(), wav.channels(), wav.read(usize::MAX)?);
            recording.rate = Some(wav.rate());
            Ok(recording)
        };
        return read().at(|| file.name());
    }
    let expected = Expected::new(0, options, columns, &|_| false);
    let mut names = Vec::new();
    let (channels, values) = file.read(&expected, notes, |content| match content {
        Content::Table(table) => {
            let used = channels(table, columns)?;
            names.extend(used.iter().map(|&index| folded(table.column(index).name())));
            Ok((used.len(), values(table, &used, table.ragged_rows())?))
        }
        Content::Arrays(arrays, _) => require_all(columns).and_then(|()| from_arrays(arrays)),
    })?;
    Ok(Recording {
        names,
        ..Recording::new(file.name(), channels, values)
    })
}

pub(super) fn require_all(columns: &Columns) -> Result<()> {
    require!(
        columns.only.is_empty() && columns.ignored.is_empty(),
        "it is no table, so its channels cannot be chosen"; "leave out <columns> and <ignore_columns>"
    );
    Ok(())
}

/// The places of the columns that are channels.
pub(super) fn channels(table: &Table, columns: &Columns) -> Result<Vec<usize>> {
    table.require_rows()?;
    Ok(dimensions(table, columns, &[])?
        .iter()
        .map(|column| column.index)
        .collect())
}

/// The numbers that `rows` have in the columns `used`.
pub(super) fn values<'t>(
    table: &Table,
    used: &[usize],
    rows: impl Iterator<Item = Result<Row<'t>>>,
) -> Result<Vec<f64>> {
    let mut values = Vec::new();
    for (count, row) in (1..).zip(rows) {
        let row = row?;
        table.check_width(&row)?;
        limits::check_points(count, used.len())?;
        for &index in used {
            values.push(table.column(index).precise(&row)?);
        }
    }
    Ok(values)
}

fn from_arrays(arrays: &Arrays) -> Result<(usize, Vec<f64>)> {
    let matrix = arrays.main("samples X x")?;
    let (rows, channels) = matrix.shape();
    limits::check_points(rows, channels)?;
    limits::check_filling(rows, channels, matrix.stored())?;
    let mut values = limits::room_for(rows * channels)?;
    values.resize(rows * channels, 0.0);
    matrix.for_each_precise(|row, column, value| values[row * channels + column] = value)?;
    Ok((channels, values))
}
