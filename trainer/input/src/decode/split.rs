//! Lines of text into cells.
//!
//! This is RFC 4180 with what edge lists add and a CSV library lacks: runs of spaces, `::`, space before
//! a quote, bare `[lists]`, `{dicts}` and `(tuples)`, and an error for a quote that never closes.

use std::borrow::Cow;

use super::cell::unguarded;
use super::number;
use crate::error::{At, Result};
use crate::limits;

/// What separates the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delimiter {
    Char(char),
    DoubleColon,
    /// Any run of spaces and tabs.
    Spaces,
    /// A row is one cell.
    Nothing,
}

impl Delimiter {
    /// What follows the delimiter, if `text` starts with it.
    fn strip(self, text: &str) -> Option<&str> {
        match self {
            Delimiter::Char(mark) => text.strip_prefix(mark),
            Delimiter::DoubleColon => text.strip_prefix("::"),
            Delimiter::Spaces => text.strip_prefix([' ', '\t']),
            Delimiter::Nothing => None,
        }
    }

    fn ends_cell(self, text: &str) -> bool {
        text.is_empty() || text.starts_with(LINE_ENDS) || self.strip(text).is_some()
    }

    /// `text` without the padding before a cell.
    fn unpadded(self, text: &str) -> &str {
        text.trim_start_matches(|c| matches!(c, ' ' | '\t') && self != Delimiter::Char(c))
    }
}

pub const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The cells of one row, trimmed and unquoted.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    /// The line it starts on, from 1.
    pub line: usize,
    pub cells: Vec<Cow<'a, str>>,
}

impl Row<'_> {
    /// The cell in `column`, empty if the row is shorter.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(|cell| &**cell)
    }

    /// The number of cells up to the last that is not empty.
    pub fn extent(&self) -> usize {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        last.map_or(0, |last| last + 1)
    }
}

/// The rows of a text, without comments and blank rows.
#[derive(Clone)]
pub struct Splitter<'a> {
    rest: &'a str,
    line: usize,
    delimiter: Delimiter,
    /// Ids such as `#rust` occur, so a comment needs a space after its mark.
    marked_ids: bool,
    /// A mark that ends rows and is no part of their last cell.
    pub closing: Option<char>,
}

/// Whether `line` starts as a comment does.
pub fn is_comment(line: &str) -> bool {
    let has_mark =
        line.starts_with(['#', '%']) || line.starts_with("// ") || line.starts_with("```");
    has_mark && !number::starts_with_error(line)
}

/// Whether `line` starts as both a comment and an id such as `#rust` could.
pub fn is_marked(line: &str) -> bool {
    let after = line.strip_prefix(['#', '%']);
    !number::starts_with_error(line)
        && after.is_some_and(|after| after.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, delimiter: Delimiter, marked_ids: bool) -> Self {
        Splitter {
            rest: text,
            line: 1,
            delimiter,
            marked_ids,
            closing: None,
        }
    }

    fn at_comment(&self) -> bool {
        let start = self.delimiter.unpadded(self.rest);
        is_comment(start) && !(self.marked_ids && is_marked(start))
    }

    fn finish_line(&mut self) {
        let end = &self.rest[self.rest.find(LINE_ENDS).unwrap_or(self.rest.len())..];
        self.rest = end.strip_prefix("\r\n").or(end.get(1..)).unwrap_or("");
        self.line += 1;
    }

    fn row(&mut self) -> Result<Row<'a>> {
        let mut row = Row {
            line: self.line,
            cells: Vec::with_capacity(4),
        };
        loop {
            self.rest = self.delimiter.unpadded(self.rest);
            let at_end = self.delimiter.ends_cell(self.rest) || self.rest.starts_with("# ");
            if self.delimiter == Delimiter::Spaces && at_end {
                break;
            }
            row.cells.push(self.cell()?);
            limits::check_columns(row.cells.len()).at(|| format!("line {}", row.line))?;
            match self.delimiter.strip(self.rest) {
                Some(rest) => self.rest = rest,
                None => break,
            }
        }
        if let (Some(mark), Some(Cow::Borrowed(last))) = (self.closing, row.cells.last_mut()) {
            *last = last.trim_end_matches(mark).trim_end();
        }
        self.finish_line();
        Ok(row)
    }

    fn cell(&mut self) -> Result<Cow<'a, str>> {
        let text = self.rest;
        if let Some(inside) = text.strip_prefix('"')
            && let Some(cell) = self.quoted(inside)?
        {
            return Ok(cell);
        }
        let is_end = |&at: &usize| {
            text.get(at..)
                .is_some_and(|at| self.delimiter.ends_cell(at))
        };
        let end = (bracketed_length(text)..text.len())
            .find(is_end)
            .unwrap_or(text.len());
        self.rest = &text[end..];
        Ok(unguarded(text[..end].trim()).into())
    }

    /// The cell whose quote opens before `inside`, or `None` if the quotes are part of it, as in `"Up" (2009)`.
    fn quoted(&mut self, inside: &'a str) -> Result<Option<Cow<'a, str>>> {
        let mut end = 0;
        while let Some(found) = inside[end..].find('"') {
            end += found;
            if inside[end + 1..].starts_with('"') {
                end += 2;
                continue;
            }
            let (cell, after) = (&inside[..end], &inside[end + 1..]);
            let ends = [after, self.delimiter.unpadded(after)];
            if let Some(rest) = ends.into_iter().find(|end| self.delimiter.ends_cell(end)) {
                self.rest = rest;
                self.line += cell.matches('\n').count();
                return Ok(Some(match cell.contains('"') {
                    true => unguarded(cell.trim()).replace("\"\"", "\"").into(),
                    false => unguarded(cell.trim()).into(),
                }));
            }
            if !cell.contains(LINE_ENDS) {
                return Ok(None);
            }
            break;
        }
        fail!("line {} opens a quote that is never closed", self.line; "close it or remove it")
    }
}

/// The length of the `[list]`, `{dict}` or `(tuple)` that `text` starts with, or 0.
fn bracketed_length(text: &str) -> usize {
    let (open, close) = match text.as_bytes().first() {
        Some(b'[') => ('[', ']'),
        Some(b'{') => ('{', '}'),
        Some(b'(') => return tuple_length(text),
        _ => return 0,
    };
    // Stopping at the next opening keeps a line of unclosed brackets linear.
    let end = text[1..].find([open, close, '\n', '\r']).map(|at| at + 1);
    end.filter(|&at| text[at..].starts_with(close))
        .map_or(0, |at| at + 1)
}

/// NetworkX names a grid's nodes `(0, 1)`, and nests such names in products of graphs.
fn tuple_length(text: &str) -> usize {
    const MOST_BYTES: usize = 256;
    let mut line = (text.bytes().take(MOST_BYTES)).take_while(|byte| !b"\n\r".contains(byte));
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    };
    let tuple = &text[..line.position(closes).map_or(0, |at| at + 1)];
    if is_tuple(tuple) { tuple.len() } else { 0 }
}

/// Whether `cell` is as Python prints a tuple. Other round brackets may be ids or parts of them.
pub fn is_tuple(cell: &str) -> bool {
    let inside = cell
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    inside.is_some_and(|inside| inside.contains(", ") && !inside.starts_with([',', ' ']))
}

impl<'a> Iterator for Splitter<'a> {
    type Item = Result<Row<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest.is_empty() {
            if self.at_comment() {
                self.finish_line();
                continue;
            }
            match self.row() {
                Ok(row) if row.extent() == 0 => {}
                Ok(row) => return Some(Ok(row)),
                Err(error) => {
                    self.rest = "";
                    return Some(Err(error));
                }
            }
        }
        None
    }
}

/// The first rows, enough to judge a file by.
pub fn sample<'a>(rows: impl Iterator<Item = Result<Row<'a>>>) -> Vec<Row<'a>> {
    const ROWS: usize = 1000;
    const CELLS: usize = 200_000;
    const LEAST_ROWS: usize = 4;
    let mut sample = Vec::new();
    let mut cells = 0;
    for row in rows.map_while(Result::ok).take(ROWS) {
        cells += row.cells.len();
        sample.push(row);
        if cells > CELLS && sample.len() >= LEAST_ROWS {
            break;
        }
    }
    sample
}

/// The cells that `rows` have in `column`, less the blank ones.
pub fn filled<'r>(rows: &'r [Row], column: usize) -> impl Iterator<Item = &'r str> + Clone {
    let cells = rows.iter().map(move |row| row.cell(column));
    cells.filter(|cell| !number::is_blank_number(cell))
}
