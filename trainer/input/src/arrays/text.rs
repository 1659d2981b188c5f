//! Sparse matrices written as text: Matrix Market and svmlight.

use crate::error::{At, Result, fail, fault, require};

use super::Matrix;
use crate::number::{self, Decimal};
use crate::{limits, quoted};

/// The lines that hold anything before a `comment` mark, numbered from 1.
fn content_lines(text: &str, comment: char) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let uncommented = lines.map(move |line| line.split(comment).next().unwrap_or_default().trim());
    (1..).zip(uncommented).filter(|(_, line)| !line.is_empty())
}

fn value(text: &str, line: usize, column: usize) -> Result<f32> {
    number::parse(text, Some(Decimal::Point))
        .map_err(|why| why.of(text))
        .at(|| format!("line {line}, column {column}"))
}

pub(super) fn is_matrix_market(text: &str) -> bool {
    let banner = text
        .trim_start()
        .strip_prefix('%')
        .unwrap_or_default()
        .trim_start_matches('%');
    banner
        .get(..12)
        .is_some_and(|word| word.eq_ignore_ascii_case("matrixmarket"))
}

/// The matrix, with both triangles where the file stores one.
pub(super) fn matrix_market(text: &str) -> Result<Matrix<'static>> {
    let banner = text
        .trim_start()
        .split(['\n', '\r'])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let says = |word: &str| banner.split_whitespace().any(|said| said == word);
    require!(!says("complex"), "it holds complex numbers"; "save their magnitudes");
    let mirror = match (
        says("symmetric") || says("hermitian"),
        says("skew-symmetric"),
    ) {
        (true, _) => Some(1.0),
        (_, true) => Some(-1.0),
        _ => None,
    };

    let mut lines = content_lines(text, '%');
    let (line, sizes) = lines
        .next()
        .ok_or_else(|| fault!("it has no line of sizes"; "it is cut short, so fetch it again"))?;
    let sizes: Option<Vec<usize>> = sizes
        .split_whitespace()
        .take(4)
        .map(|size| size.parse().ok())
        .collect();
    let present = lines.clone().count();
    let (height, width, claimed) = match sizes.as_deref() {
        Some(&[height, width, entries]) if !says("array") => (height, width, Some(entries)),
        Some(&[height, width]) if says("array") => (height, width, None),
        _ => fail!(
            "line {line} should give the rows, the columns and, unless it is an array, the entries"; "correct it"
        ),
    };
    limits::check_rows(height.max(width), present)?;
    require!(
        mirror.is_none() || height == width,
        "it is called symmetric and is {height} × {width}"; "correct its first line"
    );

    // An array lists columns in turn, from the diagonal down if it is symmetric.
    let first_row = |column: usize| mirror.map_or(0, |sign| column + usize::from(sign < 0.0));
    let mut array_places =
        (0..width).flat_map(|column| (first_row(column)..height).map(move |row| (row, column)));
    let expected = claimed.unwrap_or_else(|| {
        (0..width)
            .map(|column| height.saturating_sub(first_row(column)))
            .fold(0, usize::saturating_add)
    });
    require!(
        present == expected,
        "line {line} claims {expected} entries, and {present} follow"; "correct it, or fetch the file again"
    );

    let is_pattern = says("pattern");
    let mut entries = limits::room_for(present)?;
    for (line, content) in lines {
        let mut words = content.split_whitespace();
        let mut index = |size: usize| {
            words
                .next()?
                .parse::<usize>()
                .ok()?
                .checked_sub(1)
                .filter(|&index| index < size)
        };
        let place = if claimed.is_some() {
            index(height).zip(index(width))
        } else {
            array_places.next()
        };
        let (row, column) = place.ok_or_else(|| { fault!(
            "line {line} should start with a row from 1 to {height} and a column from 1 to {width}"; "correct it"
        )
        })?;
        let value = match words.next() {
            _ if is_pattern => 1.0,
            Some(word) => value(word, line, if claimed.is_some() { 3 } else { 1 })?,
            None => fail!(
                "line {line} has no value"; "add it, or call the matrix `pattern` on the first line"
            ),
        };
        entries.push((row as u32, column as u32, value));
        entries.extend(
            mirror
                .filter(|_| row != column)
                .map(|sign| (column as u32, row as u32, sign * value)),
        );
    }
    Matrix::sparse(height, width, entries)
}

/// Whether the first lines are each a label and `index:value` pairs.
pub(super) fn is_svmlight(text: &str) -> bool {
    const LINES: usize = 20;
    let is_pair = |word: &str| {
        word.split_once(':').is_some_and(|(index, value)| {
            (index == "qid" || index.parse::<u64>().is_ok()) && number::is_number(value)
        })
    };
    // A row may have no pairs, and one bad line should get this reader's message.
    let seconds = content_lines(text, '#')
        .take(LINES)
        .filter_map(|(_, line)| line.split_whitespace().nth(1));
    let (pairs, others): (Vec<_>, Vec<_>) = seconds.partition(|word| is_pair(word));
    pairs.len() > others.len()
}

/// The rows and their labels. Column 0 is index 1, unless index 0 occurs.
pub(super) fn svmlight(text: &str) -> Result<(Matrix<'static>, Vec<String>)> {
    let mut labels = Vec::new();
    let mut entries = Vec::new();
    for (line, content) in content_lines(text, '#') {
        let row = labels.len() as u32;
        let mut words = content.split_whitespace().peekable();
        let label = words
            .next_if(|word| !word.contains(':'))
            .unwrap_or_default();
        labels.push(label.strip_prefix('+').unwrap_or(label).to_owned());
        limits::check_rows(labels.len(), labels.len())?;
        for word in words.filter(|word| !word.starts_with("qid:")) {
            let pair = word
                .split_once(':')
                .and_then(|(index, value)| Some((index.parse::<usize>().ok()?, value)));
            let (index, text) = pair.ok_or_else(
                || fault!("line {line}: {} is not index:value", quoted(word); "correct it"),
            )?;
            limits::check_columns(index).at(|| format!("line {line}"))?;
            entries.push((row, index as u32, value(text, line, index)?));
        }
    }
    if entries.iter().all(|&(_, column, _)| column > 0) {
        entries.iter_mut().for_each(|entry| entry.1 -= 1);
    }
    let width = entries
        .iter()
        .map(|&(_, column, _)| column as usize + 1)
        .max()
        .unwrap_or(0);
    Ok((Matrix::sparse(labels.len(), width, entries)?, labels))
}
