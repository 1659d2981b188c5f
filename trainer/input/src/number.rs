//! Numbers as programs and spreadsheets write them.

use crate::{Error, Message, quoted};

/// The character before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// Why a cell gave no number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unreadable {
    Text,
    NotFinite,
    /// `1,234` in a file that shows neither notation.
    Ambiguous,
}

impl Unreadable {
    /// The error for `cell`, without its place.
    pub fn of(self, cell: &str) -> Error {
        let about = |fault| Message::new(format!("{} {fault}", quoted(cell)));
        match self {
            Unreadable::Text => Error::Malformed(about("is not a number").advise("correct it")),
            Unreadable::NotFinite => Error::Malformed(
                about("is not a finite number within ±3.4e38").advise("correct it"),
            ),
            Unreadable::Ambiguous => Error::Ambiguous(
                about("may have a decimal comma or a thousands comma")
                    .advise("pass <decimal> comma or <decimal> point"),
            ),
        }
    }
}

const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];

/// The value of `cell` in a file whose notation is `decimal`, where that is known.
pub(super) fn parse(cell: &str, decimal: Option<Decimal>) -> Result<f32, Unreadable> {
    let value = match cell.parse::<f32>() {
        Ok(value) if decimal != Some(Decimal::Comma) || !is_grouped(cell, &['.']) => value,
        _ if cell.eq_ignore_ascii_case("true") => 1.0,
        _ if cell.eq_ignore_ascii_case("false") => 0.0,
        _ => parse_formatted(cell, decimal)?,
    };
    if value.is_finite() {
        Ok(value)
    } else {
        Err(Unreadable::NotFinite)
    }
}

fn parse_formatted(cell: &str, decimal: Option<Decimal>) -> Result<f32, Unreadable> {
    let (cell, divisor) = cell
        .strip_suffix('%')
        .map_or((cell, 1.0), |rest| (rest, 100.0));
    // Accounts write −3 as `(3)` or `3-`.
    let (cell, sign) = (cell.strip_prefix(['-', '−']))
        .or_else(|| cell.strip_prefix('(')?.strip_suffix(')'))
        .or_else(|| cell.strip_suffix('-'))
        .map_or((cell, 1.0), |rest| (rest, -1.0));
    let cell = cell.trim_matches(CURRENCIES).trim();
    if !cell.starts_with(|c: char| c.is_ascii_digit()) || cell.ends_with(',') {
        return Err(Unreadable::Text);
    }
    let (mark, thousands) = match decimal.or_else(|| notation(cell)) {
        Some(Decimal::Comma) => (',', '.'),
        None if is_grouped(cell, &[',']) => return Err(Unreadable::Ambiguous),
        _ => ('.', ','),
    };
    let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, ""));
    let mut plain = whole.to_owned();
    if is_grouped(whole, &[thousands]) || is_grouped(whole, &SPACES) {
        plain.retain(|c| c.is_ascii_digit());
    }
    if !fraction.is_empty() {
        plain = format!("{plain}.{fraction}");
    }
    let value: f32 = plain.parse().map_err(|_| Unreadable::Text)?;
    Ok(sign * value / divisor)
}

/// Whether `text` is digits in threes between `separators`, as in `12,345,678`.
fn is_grouped(text: &str, separators: &[char]) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start_matches(['-', '+'])
        .split_once(separators)
        .is_some_and(|(first, rest)| {
            (1..=3).contains(&first.len())
                && is_digits(first)
                && !first.starts_with('0')
                && rest
                    .split(separators)
                    .all(|group| group.len() == 3 && is_digits(group))
        })
}

/// The notation that `cell` shows, if it can be read in only one.
fn notation(cell: &str) -> Option<Decimal> {
    let last = cell.rfind(['.', ','])?;
    let (mark, own, other) = match cell.as_bytes()[last] {
        b'.' => ('.', Decimal::Point, Decimal::Comma),
        _ => (',', Decimal::Comma, Decimal::Point),
    };
    match (is_grouped(cell, &[mark]), cell.matches(mark).count()) {
        (true, 1) => None,
        (true, _) => Some(other),
        (false, _) => Some(own),
    }
}

/// The notation of a file, from some of its cells. A point anywhere settles it, since `1,2` may be a list.
pub(super) fn notation_of<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    // Three parts between points may be an address or a version, and prove nothing.
    let numbers = cells
        .filter(|cell| (cell.contains(',') || cell.matches('.').count() == 1) && is_number(cell));
    numbers
        .filter_map(notation)
        .min_by_key(|&decimal| decimal != Decimal::Point)
}

/// Whether `cell` is written as a number, even one that cannot be used.
pub(super) fn is_number(cell: &str) -> bool {
    parse(cell, None) != Err(Unreadable::Text)
}

/// Whether `cell` stands for no value, in a column of any kind.
pub(super) fn is_blank(cell: &str) -> bool {
    cell.is_empty()
        || ["n/a", "#n/a", "null", "<na>", "\\n"]
            .iter()
            .any(|blank| cell.eq_ignore_ascii_case(blank))
}

/// Whether `text` starts with what a spreadsheet shows for a formula that failed.
pub(super) fn starts_with_error(text: &str) -> bool {
    const ERRORS: [&str; 7] = ["N/A", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!"];
    (text.strip_prefix('#')).is_some_and(|rest| ERRORS.iter().any(|error| rest.starts_with(error)))
}

/// Whether `cell` stands for no value among numbers. Among words, `NA` and `None` may be values.
pub(super) fn is_blank_number(cell: &str) -> bool {
    is_blank(cell)
        || ["na", "none", "?", "-"]
            .iter()
            .any(|blank| cell.eq_ignore_ascii_case(blank))
}

/// The whole number that went through floating point to become `cell`, as `7.0` or `7.000e+00`.
pub(super) fn whole_with_point(cell: &str) -> Option<i64> {
    const EXACT: f64 = (1u64 << 53) as f64;
    let value: f64 = cell
        .parse()
        .ok()
        .filter(|_| cell.contains('.') || cell.contains("E+"))?;
    (value.fract() == 0.0 && value.abs() < EXACT && !is_rounded(cell)).then_some(value as i64)
}

/// Whether `cell` is a long number that has lost its last digits, as a spreadsheet shows an ISBN: `9.78032E+12`.
pub(super) fn is_rounded(cell: &str) -> bool {
    let digits_lost = || {
        let (mantissa, exponent) = cell.split_once("E+")?;
        let (whole, fraction) = mantissa.split_once(['.', ','])?;
        whole.parse::<u8>().and(fraction.parse::<u64>()).ok()?;
        exponent.parse::<usize>().ok()?.checked_sub(fraction.len())
    };
    digits_lost().is_some_and(|lost| lost > 0)
}
