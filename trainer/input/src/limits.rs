//! The largest inputs accepted. `docs/limits.md` states the same figures.

use crate::error::Result;
use crate::message::counted;

/// Bytes in a file, or in an array of an archive, once unpacked.
pub const FILE_BYTES: u64 = 2 << 30;
/// Nodes in a graph, classes in its labels, or rows in a matrix.
pub const NODES: usize = 1 << 24;
/// Columns in a table or in a matrix of attributes.
pub const COLUMNS: usize = 1 << 20;
/// Points times dimensions.
const POINT_VALUES: usize = 1 << 28;
/// Bytes in an id, a label or a display name.
pub const NAME_BYTES: usize = 4096;

/// Rows of Parquet, which is read as a stream.
#[cfg(feature = "parquet")]
const STREAMED_ROWS: usize = u32::MAX as usize;

/// Any archive may unpack to this many bytes; a larger one, to [`INFLATION`] times its packed size.
const FREE_INFLATION_BYTES: u64 = 100 << 20;
const INFLATION: u64 = 100;
/// Any sparse matrix may claim this many rows; a larger one, [`ROWS_AN_ENTRY`] for each entry.
const FREE_ROWS: usize = 1 << 20;
const ROWS_AN_ENTRY: usize = 16;
/// A matrix up to this size costs little to train on, however empty it is.
const CHEAP_ROWS: usize = 1 << 12;
/// Any sparse matrix may claim this many attributes; a wider one, [`ROWS_AN_ENTRY`] for each entry.
pub const FREE_ATTRIBUTES: usize = 1 << 16;
/// Any sparse file of points may fill this many values; a larger one, [`VALUES_AN_ENTRY`] for each entry.
const FREE_VALUES: usize = 1 << 24;
const VALUES_AN_ENTRY: usize = 1000;

/// Refuses data that has grown too large, or out of all proportion to its `packed` bytes.
pub fn check_unpacked(unpacked: u64, packed: u64) -> Result<()> {
    require!(
        unpacked <= FILE_BYTES,
        TooLarge, "it holds more than the limit of {} GiB", FILE_BYTES >> 30; "use a part of the data"
    );
    require!(
        unpacked <= FREE_INFLATION_BYTES.max(packed.saturating_mul(INFLATION)),
        TooLarge, "it inflates past the limit of {} MiB and {INFLATION} times its size", FREE_INFLATION_BYTES >> 20;
        "if that is real data, save it uncompressed"
    );
    Ok(())
}

#[cfg(feature = "parquet")]
pub fn check_streamed(rows: usize) -> Result<()> {
    require!(
        rows <= STREAMED_ROWS,
        TooLarge, "it claims {rows} rows, and the limit is {STREAMED_ROWS}"; "use a part of the data"
    );
    Ok(())
}

/// Refuses `values` of Parquet that are all to be kept, if a CSV of them would be refused: it takes two bytes for each.
#[cfg(feature = "parquet")]
pub fn check_held(values: u64, packed: u64) -> Result<()> {
    let most = FREE_INFLATION_BYTES.max(packed.saturating_mul(INFLATION));
    let most = most.min(FILE_BYTES) / 2;
    require!(
        values <= most,
        TooLarge, "its {values} values would all be kept in memory, and the limit for a file of its size is {most}";
        "use a part of the data; only a graph with no order of time is read as a stream"
    );
    Ok(())
}

/// Refuses a claimed number of rows before anything is allocated for them.
pub fn check_rows(rows: usize, entries: usize) -> Result<()> {
    require!(
        rows <= NODES,
        TooLarge, "it claims {rows} rows or columns, and the limit is {NODES}";
        "check its header, or use a part of the data"
    );
    require!(
        rows <= FREE_ROWS.max(entries.saturating_mul(ROWS_AN_ENTRY)),
        TooLarge, "it claims {rows} rows or columns for only {entries} entries";
        "check its header, or leave out the empty ones"
    );
    Ok(())
}

/// Whether so few of these rows or columns can have an entry that the others would be nearly all of the work.
pub fn is_mostly_empty(rows: usize, entries: usize) -> bool {
    rows > CHEAP_ROWS.max(entries.saturating_mul(ROWS_AN_ENTRY))
}

pub fn check_columns(columns: usize) -> Result<()> {
    require!(
        columns <= COLUMNS,
        TooLarge, "it has more than the limit of {COLUMNS} columns"; "leave out the rarest"
    );
    Ok(())
}

pub fn check_points(count: usize, dims: usize) -> Result<()> {
    require!(
        count > 0 && dims > 0,
        "it has {} of {}", counted(count, "point"), counted(dims, "value"); "check the step that wrote it"
    );
    require!(
        count.saturating_mul(dims) <= POINT_VALUES,
        TooLarge, "its {count} points of {dims} values pass the limit of {POINT_VALUES} values in all";
        "use fewer of either"
    );
    Ok(())
}

/// Refuses points that would be nearly all zeros that the file does not hold.
pub fn check_filling(count: usize, dims: usize, entries: usize) -> Result<()> {
    require!(
        count * dims <= FREE_VALUES.max(entries.saturating_mul(VALUES_AN_ENTRY)),
        TooLarge, "it claims {count} points of {dims} values and stores only {entries}";
        "check its indices, or leave out the empty columns"
    );
    Ok(())
}

/// An empty vector with room for `count` values, or an error where allocating would abort.
pub fn room_for<T>(count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count).map_err(|_| {
        fault!(TooLarge, "there is not enough memory for its {count} values"; "use a part of the data")
    })?;
    Ok(values)
}
