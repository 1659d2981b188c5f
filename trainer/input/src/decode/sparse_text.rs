//! Sparse matrices written as text: Matrix Market and svmlight.

use super::matrix::FileMatrix;
use super::number;
use crate::error::{At, Result};
use crate::limits;
use crate::message::quoted;
use crate::settings::Decimal;

/// The lines that hold anything before a `comment` mark, numbered from 1.
fn content_lines(text: &str, comment: char) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let uncommented = lines.map(move |line| line.split(comment).next().unwrap_or_default().trim());
    (1..).zip(uncommented).filter(|(_, line)| !line.is_empty())
}

fn value(text: &str, line: usize, column: usize) -> Result<f32> {
    let value = number::parse(text, Some(Decimal::Point)).map_err(|why| why.of(text));
    value.at(|| format!("line {line}, column {column}"))
}

pub fn is_matrix_market(text: &str) -> bool {
    let banner = text.trim_start().strip_prefix('%').unwrap_or_default();
    let word = banner.trim_start_matches('%').get(..12);
    word.is_some_and(|word| word.eq_ignore_ascii_case("matrixmarket"))
}

/// The matrix, with both triangles where the file stores one.
///
/// `sprs` reads neither the array form nor a file whose claims must be checked first.
pub fn matrix_market(text: &str) -> Result<FileMatrix<'static>> {
    let banner = text.trim_start().split(['\n', '\r']).next().unwrap_or("");
    let says = |word| (banner.split_whitespace()).any(|said| said.eq_ignore_ascii_case(word));
    require!(!says("complex"), "it holds complex numbers"; "save their magnitudes");
    let (is_array, is_pattern) = (says("array"), says("pattern"));
    let is_symmetric = says("symmetric") || says("hermitian");
    let mirror = (is_symmetric.then_some(1.0)).or(says("skew-symmetric").then_some(-1.0));

    let mut lines = content_lines(text, '%');
    let Some((line, sizes)) = lines.next() else {
        fail!("it has no line of sizes"; "it is cut short, so fetch it again");
    };
    let sizes = sizes.split_whitespace().take(4).map(str::parse::<usize>);
    let (height, width, claimed) = match sizes.collect::<Result<Vec<_>, _>>().as_deref() {
        Ok(&[height, width, entries]) if !is_array => (height, width, Some(entries)),
        Ok(&[height, width]) if is_array => (height, width, None),
        _ => fail!(
            "line {line} should give the rows, the columns and, unless it is an array, the entries"; "correct it"
        ),
    };
    let present = lines.clone().count();
    limits::check_rows(height.max(width), present)?;
    require!(
        mirror.is_none() || height == width,
        "it is called symmetric and is {height} × {width}"; "correct its first line"
    );

    // An array lists columns in turn, from the diagonal down if it is symmetric.
    let rows_of = |column| mirror.map_or(0, |sign| column + usize::from(sign < 0.0))..height;
    let mut places = (0..width).flat_map(|column| rows_of(column).map(move |row| (row, column)));
    let lengths = (0..width).map(|column| rows_of(column).len());
    let expected = claimed.unwrap_or_else(|| lengths.fold(0, usize::saturating_add));
    require!(
        present == expected,
        "line {line} claims {expected} entries, and {present} follow"; "correct it, or fetch the file again"
    );

    let mut entries = limits::room_for(present)?;
    for (line, content) in lines {
        let mut words = content.split_whitespace();
        let mut index = |size: usize| {
            let from_one: usize = words.next()?.parse().ok()?;
            (1..=size).contains(&from_one).then(|| from_one - 1)
        };
        let Some((row, column)) = (match is_array {
            true => places.next(),
            false => index(height).zip(index(width)),
        }) else {
            fail!("line {line} should start with a row from 1 to {height} and a column from 1 to {width}"; "correct it");
        };
        let value = match words.next() {
            _ if is_pattern => 1.0,
            Some(word) => value(word, line, if is_array { 1 } else { 3 })?,
            None => {
                fail!("line {line} has no value"; "add it, or call the matrix `pattern` on the first line")
            }
        };
        entries.push((row as u32, column as u32, value));
        if let Some(sign) = mirror.filter(|_| row != column) {
            entries.push((column as u32, row as u32, sign * value));
        }
    }
    FileMatrix::sparse(height, width, entries)
}

/// Whether the first lines are each a label and `index:value` pairs.
pub fn is_svmlight(text: &str) -> bool {
    const LINES: usize = 20;
    let is_pair = |word: &&str| {
        word.split_once(':').is_some_and(|(index, value)| {
            (index == "qid" || index.parse::<u64>().is_ok()) && number::is_number(value)
        })
    };
    // A row may have no pairs, and one bad line should get this reader's message.
    let lines = content_lines(text, '#').take(LINES);
    let seconds = lines.filter_map(|(_, line)| line.split_whitespace().nth(1));
    2 * seconds.clone().filter(is_pair).count() > seconds.count()
}

/// The rows, their labels, and the index of the first column. Unless an earlier file's is given, that is 1, or 0 if 0 occurs.
pub fn svmlight(text: &str, first: Option<u32>) -> Result<(FileMatrix<'static>, Vec<String>, u32)> {
    let (mut labels, mut entries) = (Vec::new(), Vec::new());
    for (row, (line, content)) in (0..).zip(content_lines(text, '#')) {
        let mut words = content.split_whitespace().peekable();
        let label = words.next_if(|word| !word.contains(':')).unwrap_or("");
        labels.push(label.strip_prefix('+').unwrap_or(label).to_owned());
        limits::check_rows(labels.len(), labels.len())?;
        for word in words.filter(|word| !word.starts_with("qid:")) {
            let pair = word.split_once(':');
            let Some((Ok(index), text)) = pair.map(|(index, text)| (index.parse(), text)) else {
                fail!("line {line}: {} is not index:value", quoted(word); "correct it");
            };
            limits::check_columns(index).at(|| format!("line {line}"))?;
            require!(
                index > 0 || first != Some(1),
                "line {line} has the index 0, and the earlier file's columns count from 1"; "number both alike"
            );
            entries.push((row, index as u32, value(text, line, index)?));
        }
    }
    let first = first.unwrap_or(entries.iter().all(|&(_, column, _)| column > 0).into());
    entries.iter_mut().for_each(|entry| entry.1 -= first);
    let last = entries.iter().map(|&(_, column, _)| column).max();
    let width = last.map_or(0, |last| last as usize + 1);
    Ok((
        FileMatrix::sparse(labels.len(), width, entries)?,
        labels,
        first,
    ))
}
