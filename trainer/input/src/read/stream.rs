//! A recording that is read as it arrives.

use std::io::BufRead;

use super::content::Content;
use super::recording::{Recording, channels, read_recording, require_all, values};
use crate::decode::file::InputFile;
use crate::decode::split::Row;
use crate::decode::wav::{Wav, is_wav};
use crate::error::{At, Result};
use crate::guess::expected::Expected;
use crate::limits;
use crate::message::Notes;
use crate::settings::{Columns, TableOptions};

/// The most lines of titles, comments and header that are waited for.
const MOST_PREAMBLE: usize = 64;
/// The first rows of a table, by which each later piece of it is read alike.
const HEAD_ROWS: usize = 20;

/// WAV or a table, in pieces. Any other format comes as one piece, at its end.
pub struct RecordingStream<R> {
    name: String,
    options: TableOptions,
    columns: Columns,
    source: Source<R>,
}

enum Source<R> {
    Wav(Wav<R>),
    Table(R, Option<Head>),
    Whole(Option<InputFile>),
}

struct Head {
    text: Vec<u8>,
    lines: usize,
    used: Vec<usize>,
    /// The lines that have come since.
    later_lines: usize,
}

impl<R: BufRead> RecordingStream<R> {
    /// Waits for the first bytes of `reader`, which messages call `name`.
    pub fn open(
        name: String,
        mut reader: R,
        options: TableOptions,
        columns: Columns,
    ) -> Result<Self> {
        let start = (reader.fill_buf().map_err(|why| fault!(Unreadable, "{why}"))).at(|| &name)?;
        let source = if is_wav(start) {
            Source::Wav(
                require_all(&columns)
                    .and_then(|()| Wav::open(reader))
                    .at(|| &name)?,
            )
        } else if is_read_whole(start) {
            Source::Whole(Some(InputFile::from_reader(name.clone(), reader)?))
        } else {
            Source::Table(reader, None)
        };
        Ok(RecordingStream {
            name,
            options,
            columns,
            source,
        })
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Waits for about `rows` more rows, and gives all that have come. `None` at the end.
    pub fn read(&mut self, rows: usize, notes: &mut Notes) -> Result<Option<Recording>> {
        let (name, expected) = (
            &self.name,
            Expected::new(0, self.options, &self.columns, &|_| false),
        );
        let (channels, values) = match &mut self.source {
            Source::Whole(file) => {
                let read = |file| read_recording(&file, self.options, &self.columns, notes);
                return file.take().map(read).transpose();
            }
            Source::Wav(wav) => {
                let mut piece = Recording::new(name, wav.channels(), wav.read(rows).at(|| name)?);
                piece.rate = Some(wav.rate());
                return Ok((piece.rows() > 0).then_some(piece));
            }
            Source::Table(reader, Some(head)) => {
                let mut text = head.text.clone();
                let lines = take_lines(reader, rows, &mut text).at(|| name)?;
                if lines == 0 {
                    return Ok(None);
                }
                let file = InputFile::from_reader(name.clone(), &*text)?;
                let values = head.read_on(&file, &expected)?;
                head.later_lines += lines;
                (head.used.len(), values)
            }
            Source::Table(reader, head @ None) => {
                let (mut text, mut lines) = (Vec::new(), 0);
                loop {
                    let more = take_lines(reader, rows.saturating_sub(lines).max(1), &mut text)
                        .at(|| name)?;
                    lines += more;
                    if let Some(length) = torn_row(&text) {
                        text.drain(..length);
                        notes.push(message!(
                            "{name}: skipped line 1, which is only part of a row"
                        ));
                    }
                    let (file, mut own) =
                        (InputFile::from_reader(name.clone(), &*text)?, Notes::new());
                    let first = Head::read(&file, &expected, &self.columns, lines, &mut own);
                    let is_enough = first
                        .as_ref()
                        .is_ok_and(|(head, values)| values.len() >= rows * head.used.len());
                    if is_enough || more == 0 || lines >= rows + MOST_PREAMBLE {
                        notes.extend(own);
                        let (first, values) = first?;
                        break (head.insert(first).used.len(), values);
                    }
                }
            }
        };
        Ok(Some(Recording::new(name, channels, values)))
    }
}

impl Head {
    /// The head of the first piece, which has `lines` lines, and all its values.
    fn read(
        file: &InputFile,
        expected: &Expected,
        columns: &Columns,
        lines: usize,
        notes: &mut Notes,
    ) -> Result<(Head, Vec<f64>)> {
        file.read(expected, notes, |content| {
            let Content::Table(table) = content else {
                fail!("it is a sparse matrix, which cannot be streamed"; "save it, and name the file");
            };
            let last = table.sample.iter().take(HEAD_ROWS).next_back();
            let kept = last.map_or(0, |row| row.line).min(lines);
            let text = file.bytes().split_inclusive(|&byte| byte == b'\n').take(kept);
            let head = Head {
                text: text.flatten().copied().collect(),
                lines: kept,
                used: channels(table, columns)?,
                later_lines: lines - kept,
            };
            let values = values(table, &head.used, table.ragged_rows())?;
            Ok((head, values))
        })
    }

    /// The values of `file` that follow this head.
    fn read_on(&self, file: &InputFile, expected: &Expected) -> Result<Vec<f64>> {
        file.read(expected, &mut Notes::new(), |content| {
            let Content::Table(table) = content else {
                fail!("it stops being a table"; "check the step that writes it");
            };
            let is_new = |row: &Result<Row>| row.as_ref().map_or(true, |row| row.line > self.lines);
            let rows = table.ragged_rows().filter(is_new).map(|row| {
                row.map(|mut row| {
                    row.line += self.later_lines;
                    row
                })
            });
            values(table, &self.used, rows)
        })
    }
}

fn is_read_whole(start: &[u8]) -> bool {
    match start {
        // A line of a log, such as `[boot] ok`.
        [b'[', next, ..] if next.is_ascii_alphabetic() => false,
        // IDX, gzip, .npy, UTF-16, JSON and .npz.
        [0 | 0x1f | 0x93 | 0xfe | 0xff | b'[' | b'{', ..] | [b'P', b'K', 3, ..] => true,
        _ => start.starts_with(b"PAR1\x15"),
    }
}

/// The length of the first line of `text` if it is only the end of a row, as from a serial port that was opened just now.
fn torn_row(text: &[u8]) -> Option<usize> {
    let mut lines = text.split(|&byte| byte == b'\n');
    let (first, second) = (lines.next()?, lines.next()?);
    let delimiter = b"\t;, ".iter().find(|mark| second.contains(mark))?;
    let cells = |line: &[u8]| {
        let cells = line.split(|byte| byte == delimiter);
        cells.filter(|cell| !cell.trim_ascii().is_empty()).count()
    };
    let is_numbers = !first.iter().any(u8::is_ascii_alphabetic);
    (is_numbers && (1..cells(second)).contains(&cells(first))).then_some(first.len())
}

/// Appends `least` lines to `text`, or all that are left, and any more that have come. Returns their number.
fn take_lines(reader: &mut impl BufRead, least: usize, text: &mut Vec<u8>) -> Result<usize> {
    let (unreadable, mut lines) = (|why| fault!(Unreadable, "{why}"), 0);
    loop {
        // Only a buffer that is empty waits for more.
        let come = reader.fill_buf().map_err(unreadable)?;
        let whole = come
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |last| last + 1);
        lines += come.iter().filter(|&&byte| byte == b'\n').count();
        if come.is_empty() {
            // The last line may have no end.
            if text.last().is_some_and(|&last| last != b'\n') {
                text.push(b'\n');
                lines += 1;
            }
            return Ok(lines);
        }
        let taken = if lines >= least { whole } else { come.len() };
        text.extend(&come[..taken]);
        reader.consume(taken);
        limits::check_unpacked(text.len() as u64, u64::MAX)?;
        if lines >= least {
            return Ok(lines);
        }
    }
}
