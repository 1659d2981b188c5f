//! Taking off what surrounds a table's data: titles, the header and a row of totals.

use std::collections::HashSet;

use crate::error::{Result, fail};
use crate::message;

use super::heading::{self, Verdict};
use super::split::{self, Delimiter, LINE_ENDS, Row, Rows};
use super::{Expected, dialect, folded, words};
use crate::{Notes, counted, listed, number, quoted};

pub(super) struct Frame<'a> {
    pub header: Option<Vec<String>>,
    /// From the first row of data on.
    pub rows: Rows<'a>,
    /// The line of a closing row of totals.
    pub totals: Option<usize>,
}

pub(super) fn find<'a>(text: &'a str, expected: &Expected, notes: &mut Notes) -> Result<Frame<'a>> {
    let mut rows = dialect::rows(text, expected, notes);
    let mut sample = split::sample(rows.clone());
    let titles = heading::titles(&sample, expected);
    if titles > 0 {
        let first = sample[0].texts().collect::<Vec<_>>().join(" ");
        let lines = counted(titles, "title line");
        notes.push(message!(
            "skipped {lines} above the table, from {}",
            quoted(first.trim())
        ));
        sample.drain(..titles);
        rows.nth(titles - 1);
    }
    let header = if has_header(&sample, &rows, expected, notes)? {
        rows.next();
        let names = sample.remove(0);
        Some(over_row_names(
            names.texts().map(str::to_owned).collect(),
            &sample,
        ))
    } else {
        commented_header(text, &sample).filter(|_| expected.options.header != Some(false))
    };
    let totals = totals_line(text, &rows, expected);
    notes.extend(totals.map(|line| message!("skipped the totals on line {line}")));
    Ok(Frame {
        header,
        rows,
        totals,
    })
}

/// Whether the first row of `sample` is a header. `rows` starts at that row.
fn has_header(sample: &[Row], rows: &Rows, expected: &Expected, notes: &mut Notes) -> Result<bool> {
    let Some(first) = sample.first() else {
        return Ok(false);
    };
    if let Some(wanted) = expected.rows.filter(|_| heading::usual_width(sample) == 1) {
        // One row too many is a header only if it is not simply one more of the same.
        let is_unique = || {
            sample[1..].iter().all(|row| row.cells != first.cells)
                && !number::is_number(first.cell(0))
        };
        return Ok(rows.clone().count() == wanted + 1
            && (is_unique() || first.cell(0) == "0" && expected.options.header == Some(true)));
    }
    let verdict = heading::verdict(sample, expected);
    let line = || {
        format!(
            "line {} ({})",
            first.line,
            listed(first.texts().map(quoted))
        )
    };
    let recurs = || {
        let mut ids = first
            .texts()
            .take(expected.ids)
            .filter(|id| !words::is_column_name(id));
        ids.any(|id| {
            rows.clone()
                .skip(1)
                .map_while(Result::ok)
                .any(|row| row.texts().take(expected.ids).any(|other| other == id))
        })
    };
    let for_data = |notes: &mut Notes| {
        notes.push(message!("took {} for data", line(); "if it is a header, pass <header>"));
        false
    };
    Ok(match (expected.options.header, verdict) {
        (Some(_), Verdict::Header) if expected.is_companion => true,
        (Some(_), Verdict::Data) if expected.is_companion => false,
        (Some(given), _) => given,
        (None, Verdict::LikelyData) if is_odd_one_out(sample, expected) => for_data(notes),
        (None, Verdict::Data | Verdict::LikelyData) => false,
        (None, Verdict::Header) => true,
        (None, Verdict::LikelyHeader | Verdict::Unclear) if recurs() => false,
        (None, Verdict::LikelyHeader) => {
            notes.push(message!("took {} for a header", line(); "if it is data, pass <no_header>"));
            true
        }
        (None, Verdict::Unclear) if is_like_the_others(sample, expected) => for_data(notes),
        (None, Verdict::Unclear) => fail!(
            Ambiguous, "{} could be a header or data", line(); "pass <header> or <no_header>"
        ),
    })
}

/// Whether the first row alone starts with a word, as the title `Ratings 2024` does.
fn is_odd_one_out(sample: &[Row], expected: &Expected) -> bool {
    let starts_with_word = |row: &Row| !number::is_number(row.cell(0));
    expected.ids == 2 && sample.len() > 2 && sample.iter().rposition(starts_with_word) == Some(0)
}

/// Whether a first row of ids seen nowhere else is no surprise, or is for the caller to report.
fn is_like_the_others(sample: &[Row], expected: &Expected) -> bool {
    let ids = sample[1..]
        .iter()
        .flat_map(|row| row.texts().take(expected.ids));
    let known = ids.clone().filter(|id| (expected.knows)(id)).count();
    let distinct = ids.clone().collect::<HashSet<_>>().len();
    if known > 0 {
        !expected.is_companion || known < ids.count()
    } else {
        distinct == ids.count()
    }
}

/// `names` with a blank first name where the rows are numbered and the header is one short.
fn over_row_names(mut names: Vec<String>, rows: &[Row]) -> Vec<String> {
    if heading::are_numbered(rows, names.len()) {
        names.insert(0, String::new());
    }
    names
}

/// The header in a comment just above the first row, as `numpy.savetxt` and SNAP write it.
fn commented_header(text: &str, sample: &[Row]) -> Option<Vec<String>> {
    let comment = text
        .lines()
        .nth(sample.first()?.line.checked_sub(2)?)?
        .strip_prefix(['#', '%'])?;
    let width = heading::usual_width(sample);
    [
        Delimiter::Char(','),
        Delimiter::Char(';'),
        Delimiter::Spaces,
    ]
    .into_iter()
    .find_map(|delimiter| {
        let row = Rows::new(comment, delimiter, false).next()?.ok()?;
        let fits = width > 1 && row.cells.len() == width && row.texts().all(words::is_column_name);
        fits.then(|| row.texts().map(str::to_owned).collect())
    })
}

/// The line of the totals that a spreadsheet puts last, under a column of numbers or before a gap.
fn totals_line(text: &str, rows: &Rows, expected: &Expected) -> Option<usize> {
    const WORDS: [&str; 6] = ["total", "totals", "grandtotal", "sum", "average", "mean"];
    let last_line = text.trim_end().rsplit(LINE_ENDS).next()?;
    let start = folded(last_line.trim_start_matches('"'));
    // This spares most files a pass to their end.
    WORDS.iter().find(|word| start.starts_with(*word))?;
    let first = rows.clone().next()?.ok()?;
    let last = rows.clone().last()?.ok()?;
    let is_word = WORDS.contains(&folded(last.cell(0)).trim_end_matches(':'));
    let stands_out = match expected.ids {
        0 => {
            rows.clone()
                .flatten()
                .filter(|row| row.cell(0) == last.cell(0))
                .count()
                == 1
        }
        1 => number::is_number(first.cell(0)),
        _ => number::is_number(first.cell(0)) || last.cell(1).is_empty(),
    };
    (is_word && stands_out && !(expected.knows)(last.cell(0))).then_some(last.line)
}
