//! Taking off what surrounds a table's data: titles, the header and a row of totals.

use itertools::Itertools;

use super::expected::Expected;
use super::heading::{self, FirstRow, TopRow};
use super::words::is_column_name;
use super::{dialect, item_lists};
use crate::decode::column::folded;
use crate::decode::number::is_number;
use crate::decode::split::Delimiter::{Char, Spaces};
use crate::decode::split::{self, LINE_ENDS, Row, Splitter};
use crate::decode::table::{Body, Table};
use crate::error::Result;
use crate::message::{Notes, counted, quoted, quoted_list};

/// The table in delimited `text`.
pub fn table<'a>(text: &'a str, expected: &Expected, notes: &mut Notes) -> Result<Table<'a>> {
    let mut rows = dialect::rows(text, expected, notes);
    let sample = split::sample(rows.clone());
    let is_one_tuple = |row: &Row| row.extent() == 1 && split::is_tuple(row.cell(0));
    if let Some(first) = sample.first().filter(|_| expected.ids != 1) {
        require!(
            !sample.iter().all(is_one_tuple),
            "each line is in brackets, as in {}", quoted(first.cell(0)); "save the rows without them"
        );
    }
    let ragged = (expected.is_ragged).then(|| item_lists::top(&sample, expected, notes));
    let titles = ragged.map_or_else(|| heading::titles(&sample, expected), |(titles, _)| titles);
    let (titles, sample) = sample.split_at(titles);
    if let Some(first) = titles.first() {
        let (lines, first) = (counted(titles.len(), "title line"), first.texts().join(" "));
        let first = quoted(first.trim());
        notes.push(message!("skipped {lines} above the table, from {first}"));
        rows.nth(titles.len() - 1);
    }
    let is_headed = match ragged {
        _ if sample.is_empty() => false,
        Some((_, is_headed)) => is_headed,
        None => has_header(sample, &rows, expected, notes)?,
    };
    let header = if is_headed {
        rows.next();
        // R writes no name over the numbers of its rows.
        let is_one_short =
            ragged.is_none() && heading::are_numbered(&sample[1..], sample[0].cells.len());
        let names = is_one_short.then_some("").into_iter();
        Some(names.chain(sample[0].texts()).map(str::to_owned).collect())
    } else {
        commented_header(text, sample).filter(|_| expected.options.header != Some(false))
    };
    let totals = totals_line(text, &rows, expected).filter(|_| ragged.is_none());
    notes.extend(totals.map(|line| message!("skipped the totals on line {line}")));
    let body = Body::Text { text, rows, totals };
    Ok(Table::new(header, body, expected.options.decimal))
}

/// Whether the first row of `sample` is a header. `rows` starts at that row.
fn has_header(
    sample: &[Row],
    rows: &Splitter,
    expected: &Expected,
    notes: &mut Notes,
) -> Result<bool> {
    use FirstRow::{Data, Header, LikelyData, LikelyHeader, Unclear};
    let (first, given) = (&sample[0], expected.options.header);
    if let Some(wanted) = expected.rows.filter(|_| heading::usual_width(sample) == 1) {
        // One row too many is a header only if it is not simply one more of the same.
        let is_unique = sample[1..].iter().all(|row| row.cells != first.cells);
        let stands_out = is_unique && !is_number(first.cell(0));
        let is_of_pandas = first.cell(0) == "0" && given == Some(true);
        return Ok((stands_out || is_of_pandas) && rows.clone().count() == wanted + 1);
    }
    let line = format!("line {} ({})", first.line, quoted_list(first.texts()));
    let recurs = |id: &str| {
        let mut below = rows.clone().skip(1).map_while(Result::ok);
        !is_column_name(id) && below.any(|row| row.texts().take(expected.ids).contains(&id))
    };
    let mut for_data = || {
        notes.push(message!("took {line} for data"; "if it is a header, pass <header>"));
        false
    };
    Ok(match (given, TopRow::new(sample, expected).judge()) {
        (Some(_), Header) if expected.is_companion => true,
        (Some(_), Data) if expected.is_companion => false,
        (Some(given), _) => given,
        (None, LikelyData) if is_odd_one_out(sample, expected) => for_data(),
        (None, Data | LikelyData) => false,
        (None, Header) => true,
        (None, LikelyHeader | Unclear) if first.texts().take(expected.ids).any(recurs) => false,
        (None, LikelyHeader) => {
            notes.push(message!("took {line} for a header"; "if it is data, pass <no_header>"));
            true
        }
        (None, Unclear) if is_like_the_others(sample, expected) => for_data(),
        (None, Unclear) => {
            fail!(Ambiguous, "{line} could be a header or data"; "pass <header> or <no_header>")
        }
    })
}

/// Whether the first row alone starts with a word, as the title `Ratings 2024` does.
fn is_odd_one_out(sample: &[Row], expected: &Expected) -> bool {
    let starts_with_word = |row: &Row| !is_number(row.cell(0));
    expected.ids == 2 && sample.len() > 2 && sample.iter().rposition(starts_with_word) == Some(0)
}

/// Whether a first row of ids seen nowhere else is no surprise, or is for the caller to report.
fn is_like_the_others(sample: &[Row], expected: &Expected) -> bool {
    let mut ids = (sample[1..].iter()).flat_map(|row| row.texts().take(expected.ids));
    match ids.clone().any(expected.knows) {
        true => !expected.is_companion || !ids.all(expected.knows),
        false => ids.all_unique(),
    }
}

/// The header in a comment just above the first row, as `numpy.savetxt` and SNAP write it.
fn commented_header(text: &str, sample: &[Row]) -> Option<Vec<String>> {
    let above = text.lines().nth(sample.first()?.line.checked_sub(2)?)?;
    let (comment, width) = (
        above.strip_prefix(['#', '%'])?,
        heading::usual_width(sample),
    );
    [Char(','), Char(';'), Spaces].into_iter().find_map(|mark| {
        let row = Splitter::new(comment, mark, false).next()?.ok()?;
        let fits = width > 1 && row.cells.len() == width && row.texts().all(is_column_name);
        fits.then(|| row.texts().map(str::to_owned).collect())
    })
}

/// The line of the totals that a spreadsheet puts last, under a column of numbers or before a gap.
fn totals_line(text: &str, rows: &Splitter, expected: &Expected) -> Option<usize> {
    const WORDS: [&str; 6] = ["total", "totals", "grandtotal", "sum", "average", "mean"];
    let last_line = text.trim_end().rsplit(LINE_ENDS).next()?;
    let start = folded(last_line.trim_start_matches('"'));
    // This spares most files a pass to their end.
    WORDS.iter().find(|word| start.starts_with(*word))?;
    let (first, last) = (rows.clone().next()?.ok()?, rows.clone().last()?.ok()?);
    let is_word = WORDS.contains(&folded(last.cell(0)).trim_end_matches(':'));
    let starts_alike = |row: &Row| row.cell(0) == last.cell(0);
    let stands_out = match expected.ids {
        0 => rows.clone().flatten().filter(starts_alike).count() == 1,
        1 => is_number(first.cell(0)),
        _ => is_number(first.cell(0)) || last.cell(1).is_empty(),
    };
    (is_word && stands_out && !(expected.knows)(last.cell(0))).then_some(last.line)
}
