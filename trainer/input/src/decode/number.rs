//! Numbers as programs and spreadsheets write them.

use crate::error::Error;
use crate::message::quoted;
use crate::settings::Decimal;

/// Why a cell gave no number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BadNumber {
    Text,
    NotFinite,
    /// `1,234` in a file that shows neither notation.
    Ambiguous,
}

impl BadNumber {
    /// The error for `cell`, without its place.
    pub fn of(self, cell: &str) -> Error {
        let cell = quoted(cell);
        match self {
            Self::Text => fault!("{cell} is not a number"; "correct it"),
            Self::NotFinite => fault!("{cell} is not a finite number within ±3.4e38"; "correct it"),
            Self::Ambiguous => fault!(
                Ambiguous, "{cell} may have a decimal comma or a thousands comma";
                "pass <decimal> comma or <decimal> point"
            ),
        }
    }
}

const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];

/// The value of `cell` in a file whose notation is `decimal`, where that is known.
pub fn parse(cell: &str, decimal: Option<Decimal>) -> Result<f32, BadNumber> {
    parse_precise(cell, decimal).map(|value| value as f32)
}

/// [`parse`], for times and other values whose last digits matter.
pub fn parse_precise(cell: &str, decimal: Option<Decimal>) -> Result<f64, BadNumber> {
    let value = match cell.parse::<f64>() {
        Ok(value) if decimal != Some(Decimal::Comma) || !is_grouped(cell, &['.']) => value,
        _ if cell.eq_ignore_ascii_case("true") => 1.0,
        _ if cell.eq_ignore_ascii_case("false") => 0.0,
        _ => parse_formatted(cell, decimal)?,
    };
    ((value as f32).is_finite().then_some(value)).ok_or(BadNumber::NotFinite)
}

fn parse_formatted(cell: &str, decimal: Option<Decimal>) -> Result<f64, BadNumber> {
    let (cell, divisor) = (cell.strip_suffix('%')).map_or((cell, 1.0), |rest| (rest, 100.0));
    let cell = cell.trim_start_matches(CURRENCIES);
    // Accounts write −3 as `(3)` or `3-`.
    let (cell, sign) = (cell.strip_prefix(['-', '−']))
        .or_else(|| cell.strip_prefix('(')?.strip_suffix(')'))
        .or_else(|| cell.strip_suffix('-'))
        .map_or((cell, 1.0), |rest| (rest, -1.0));
    let cell = cell.trim_matches(CURRENCIES).trim();
    if !cell.starts_with(|c: char| c.is_ascii_digit()) || cell.ends_with(',') {
        return Err(BadNumber::Text);
    }
    let (mark, thousands) = match decimal.or_else(|| notation(cell)) {
        Some(Decimal::Comma) => (',', '.'),
        None if is_grouped(cell, &[',']) => return Err(BadNumber::Ambiguous),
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
    let value: f64 = plain.parse().map_err(|_| BadNumber::Text)?;
    Ok(sign * value / divisor)
}

/// Whether `text` is digits in threes between `separators`, as in `12,345,678`.
fn is_grouped(text: &str, separators: &[char]) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let Some((first, rest)) = text.trim_start_matches(['-', '+']).split_once(separators) else {
        return false;
    };
    (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && (rest.split(separators)).all(|group| group.len() == 3 && is_digits(group))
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
pub fn notation_of<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    // Three parts between points may be an address or a version, and prove nothing.
    let has_mark = |cell: &&str| cell.contains(',') || cell.matches('.').count() == 1;
    let numbers = cells.filter(has_mark).filter(|cell| is_number(cell));
    (numbers.filter_map(notation)).min_by_key(|&decimal| decimal != Decimal::Point)
}

/// Whether `cell` is written as a number, even one that cannot be used.
pub fn is_number(cell: &str) -> bool {
    parse(cell, None) != Err(BadNumber::Text)
}

/// Whether `cell` stands for no value, in a column of any kind.
pub fn is_blank(cell: &str) -> bool {
    is_one_of(cell, &["", "n/a", "#n/a", "null", "<na>", "\\n"])
}

/// Whether `cell` is one of `words`, whatever its case.
pub fn is_one_of(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether `text` starts with what a spreadsheet shows for a formula that failed.
pub fn starts_with_error(text: &str) -> bool {
    const ERRORS: [&str; 7] = ["N/A", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!"];
    (text.strip_prefix('#')).is_some_and(|rest| ERRORS.iter().any(|error| rest.starts_with(error)))
}

/// Whether `cell` stands for no value among numbers. Among words, `NA` and `None` may be values.
pub fn is_blank_number(cell: &str) -> bool {
    is_blank(cell) || is_one_of(cell, &["na", "none", "?", "-"])
}

/// The whole number that went through floating point to become `cell`, as `7.0` or `7.000e+00`.
pub fn whole_with_point(cell: &str) -> Option<i64> {
    const EXACT: f64 = (1u64 << 53) as f64;
    let has_point = cell.contains('.') || cell.contains("E+");
    let value: f64 = cell.parse().ok().filter(|_| has_point)?;
    (value.fract() == 0.0 && value.abs() < EXACT && !is_rounded(cell)).then_some(value as i64)
}

/// Whether `cell` is a long number that has lost its last digits, as a spreadsheet shows an ISBN: `9.78032E+12`.
pub fn is_rounded(cell: &str) -> bool {
    let digits_lost = || {
        let (mantissa, exponent) = cell.split_once("E+")?;
        let (whole, fraction) = mantissa.split_once(['.', ','])?;
        whole.parse::<u8>().and(fraction.parse::<u64>()).ok()?;
        exponent.parse::<usize>().ok()?.checked_sub(fraction.len())
    };
    digits_lost().is_some_and(|lost| lost > 0)
}
