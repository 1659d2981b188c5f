//! Tables as people save them: any delimiter, with or without titles, comments and a header.

use std::borrow::Cow;
use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, bail, ensure};

use self::heading::Verdict;
pub(super) use self::split::Row;
use self::split::{Delimiter, LINE_ENDS, Rows};
pub(super) use self::words::{Role, folded, names_ids};
use super::number::{self, Decimal};
use super::{Notes, counted, listed, quoted};

mod dialect;
mod heading;
mod split;
mod words;

/// How tables are written. What is left `None` is found from each file.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TableOptions {
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// What separates cells. A space stands for any run of spaces and tabs.
    pub delimiter: Option<char>,
    /// The notation of numbers.
    pub decimal: Option<Decimal>,
}

/// What a reader knows of a table before it is opened.
pub(super) struct Expected<'a> {
    pub options: TableOptions,
    /// The number of leading columns that hold ids: 2 for pairs, 1 for nodes, 0 for points.
    pub ids: usize,
    pub knows: &'a dyn Fn(&str) -> bool,
    /// Names that the header should have, [`folded`].
    pub names: HashSet<String>,
    /// The table goes with a run's main one, so `--header` or `--no-header` may not be meant for it.
    pub is_companion: bool,
    /// The number of rows of data, if the table is one column with no ids.
    pub rows: Option<usize>,
}

impl<'a> Expected<'a> {
    pub fn new(options: TableOptions, ids: usize) -> Self {
        Expected {
            options,
            ids,
            knows: &|_| false,
            names: HashSet::new(),
            is_companion: false,
            rows: None,
        }
    }

    pub fn knowing(self, knows: &'a dyn Fn(&str) -> bool) -> Self {
        Expected { knows, ..self }
    }

    pub fn naming(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.names
            .extend(names.into_iter().map(|name| folded(name.as_ref())));
        self
    }

    pub fn of_rows(self, rows: usize) -> Self {
        Expected {
            rows: Some(rows),
            ..self
        }
    }

    pub fn companion(self, is_companion: bool) -> Self {
        Expected {
            is_companion,
            ..self
        }
    }
}

/// Rows of cells, which can be gone through more than once.
pub(super) struct Table<'a> {
    header: Option<Vec<String>>,
    body: Body<'a>,
    sample: Vec<Row<'a>>,
    width: usize,
    decimal: Option<Decimal>,
    /// For each column, whether it holds whole numbers that went through floating point.
    has_points: Vec<bool>,
}

enum Body<'a> {
    Text {
        text: &'a str,
        rows: Rows<'a>,
        /// The line of a closing row of totals.
        totals: Option<usize>,
    },
    /// The entries of a JSON file.
    Entries(Vec<Row<'a>>),
}

impl<'a> Table<'a> {
    pub fn parse(text: &'a str, expected: &Expected, notes: &mut Notes) -> Result<Self> {
        let mut rows = dialect::rows(text, expected, notes);
        let mut sample = split::sample(rows.clone());
        let titles = heading::titles(&sample, expected);
        if titles > 0 {
            let first = sample[0].texts().collect::<Vec<_>>().join(" ");
            let lines = counted(titles, "title line");
            notes.push(format!(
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
        notes.extend(totals.map(|line| format!("skipped the totals on line {line}")));
        Ok(Self::new(
            header,
            Body::Text { text, rows, totals },
            expected.options.decimal,
        ))
    }

    pub fn from_entries(header: Option<Vec<String>>, entries: Vec<Row<'a>>) -> Self {
        Self::new(header, Body::Entries(entries), Some(Decimal::Point))
    }

    fn new(header: Option<Vec<String>>, body: Body<'a>, decimal: Option<Decimal>) -> Self {
        let mut table = Table {
            header,
            body,
            sample: Vec::new(),
            width: 0,
            decimal,
            has_points: Vec::new(),
        };
        let sample = split::sample(table.rows());
        table.width = match &table.header {
            Some(names) => {
                let named = names
                    .iter()
                    .rposition(|name| !name.is_empty())
                    .map_or(0, |last| last + 1);
                sample
                    .iter()
                    .map(Row::extent)
                    .fold(named, usize::max)
                    .min(names.len())
            }
            None => sample.iter().map(Row::extent).max().unwrap_or(0),
        };
        table.decimal = decimal.or_else(|| number::notation_of(sample.iter().flat_map(Row::texts)));
        table.sample = sample;
        table.has_points = (0..table.width)
            .map(|column| {
                let mut cells = table.sampled(column).peekable();
                cells.peek().is_some() && cells.all(|cell| number::whole_with_point(cell).is_some())
            })
            .collect();
        table
    }

    /// The rows of data, from the top.
    pub fn rows(&self) -> Box<dyn Iterator<Item = Result<Row<'a>>> + '_> {
        let (rows, totals) = match &self.body {
            Body::Entries(entries) => return Box::new(entries.iter().cloned().map(Ok)),
            Body::Text { rows, totals, .. } => (rows.clone(), *totals),
        };
        // Joined files repeat their header.
        let is_header = |row: &Row| {
            !number::is_number(row.cell(0))
                && self
                    .header
                    .as_ref()
                    .is_some_and(|names| row.texts().eq(names))
        };
        Box::new(rows.filter(move |row| {
            !row.as_ref()
                .is_ok_and(|row| is_header(row) || Some(row.line) == totals)
        }))
    }

    /// The first rows of data.
    pub fn sample(&self) -> &[Row<'a>] {
        &self.sample
    }

    /// The cells of `column` in the first rows, less the blank ones.
    pub fn sampled(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.sample
            .iter()
            .map(move |row| row.cell(column))
            .filter(|cell| !number::is_blank_number(cell))
    }

    /// Whether most of the first cells of `column` are numbers.
    pub fn is_numeric(&self, column: usize) -> bool {
        2 * self
            .sampled(column)
            .filter(|cell| number::is_number(cell))
            .count()
            > self.sampled(column).count()
    }

    /// Fails if there is no row of data.
    pub fn require_rows(&self) -> Result<()> {
        let first = self.rows().next().context(match self.header {
            Some(_) => "it has a header and no rows; if that line is data, pass --no-header",
            None => "it is empty; check the step that wrote it",
        })?;
        first.map(drop)
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn has_header(&self) -> bool {
        self.header.is_some()
    }

    /// The file's first line, where some collections state the kind of graph.
    pub fn first_line(&self) -> &str {
        match self.body {
            Body::Text { text, .. } => text.split(LINE_ENDS).next().unwrap_or_default(),
            Body::Entries(_) => "",
        }
    }

    /// What the header calls `column`, empty if nothing.
    pub fn name(&self, column: usize) -> &str {
        self.header
            .as_ref()
            .and_then(|names| names.get(column))
            .map_or("", |name| name)
    }

    /// `column` as a flag would give it: by name, or else by number from 1.
    pub fn name_or_number(&self, column: usize) -> String {
        match self.name(column) {
            "" => (column + 1).to_string(),
            name => name.to_owned(),
        }
    }

    /// `column` for a message.
    pub fn title(&self, column: usize) -> String {
        match self.name(column) {
            "" => format!("column {}", column + 1),
            name => quoted(name),
        }
    }

    pub fn titles(&self, columns: impl IntoIterator<Item = usize>) -> String {
        listed(columns.into_iter().map(|column| self.title(column)))
    }

    /// Whether `column` is the row index that pandas and R write first.
    pub fn is_index(&self, column: usize) -> bool {
        column == 0 && self.has_header() && matches!(self.name(0), "" | "Unnamed: 0")
    }

    /// The column called `wanted`, or at that place from 1.
    pub fn find(&self, wanted: &str) -> Option<usize> {
        let columns = || 0..self.width;
        (columns().find(|&column| self.name(column) == wanted))
            .or_else(|| columns().find(|&column| folded(self.name(column)) == folded(wanted)))
            .or_else(|| {
                wanted
                    .parse::<usize>()
                    .ok()?
                    .checked_sub(1)
                    .filter(|&column| column < self.width)
            })
    }

    /// [`Table::find`], for a column that the user named with `flag`.
    pub fn column(&self, wanted: &str, flag: &str) -> Result<usize> {
        self.find(wanted).with_context(|| {
            let choices = match self.header {
                Some(_) => format!("it has {}", self.titles(0..self.width)),
                None => format!(
                    "no header was found, so pass --header or a number from 1 to {}",
                    self.width
                ),
            };
            format!("it has no column {} for {flag}; {choices}", quoted(wanted))
        })
    }

    pub fn columns(&self, wanted: &[String], flag: &str) -> Result<Vec<usize>> {
        wanted.iter().map(|name| self.column(name, flag)).collect()
    }

    /// Where the row on `line` is, for a message.
    pub fn line(&self, line: usize) -> String {
        match self.body {
            Body::Text { .. } => format!("line {line}"),
            Body::Entries(_) => format!("entry {line}"),
        }
    }

    /// Where a cell is, for a message.
    pub fn place(&self, line: usize, column: usize) -> String {
        let place = format!("{}, column {}", self.line(line), column + 1);
        match self.name(column) {
            "" => place,
            name => format!("{place} ({})", quoted(name)),
        }
    }

    /// Fails if `row` has more cells than the table has columns: its cells would be out of place.
    pub fn check_width(&self, row: &Row) -> Result<()> {
        let width = self.header.as_ref().map_or(self.width, Vec::len);
        ensure!(
            row.extent() <= width,
            "{} has {} cells where the table has {width}; put quotes around a cell that holds the delimiter, \
             or pass --delimiter",
            self.line(row.line),
            row.extent()
        );
        Ok(())
    }

    /// A cell as an id or a label: as typed, unless its whole column has `7.0` for `7`.
    pub fn text<'r>(&self, row: &'r Row, column: usize) -> Cow<'r, str> {
        let cell = row.cell(column);
        let whole =
            (self.has_points.get(column) == Some(&true)).then(|| number::whole_with_point(cell));
        whole
            .flatten()
            .map_or(cell.into(), |whole| whole.to_string().into())
    }

    /// [`Table::text`], which must not be empty.
    pub fn id<'r>(&self, row: &'r Row, column: usize) -> Result<Cow<'r, str>> {
        ensure!(
            !row.cell(column).is_empty(),
            "{} has no id; fill it in, or remove the row",
            self.place(row.line, column)
        );
        Ok(self.text(row, column))
    }

    pub fn parse_number(&self, text: &str) -> Result<f32, number::Unreadable> {
        number::parse(text, self.decimal)
    }

    pub fn number(&self, row: &Row, column: usize) -> Result<f32> {
        self.number_in(row.cell(column), row.line, column)
    }

    /// The number `text`, which is all or part of the cell at `line` and `column`.
    pub fn number_in(&self, text: &str, line: usize, column: usize) -> Result<f32> {
        self.parse_number(text).map_err(|why| match text {
            "" => anyhow!(
                "{} has no number; fill it in, or remove the row",
                self.place(line, column)
            ),
            _ => anyhow!("{}: {} {why}", self.place(line, column), quoted(text)),
        })
    }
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
    Ok(match (expected.options.header, verdict) {
        (Some(_), Verdict::Header) if expected.is_companion => true,
        (Some(_), Verdict::Data) if expected.is_companion => false,
        (Some(given), _) => given,
        (None, Verdict::Data | Verdict::LikelyData) => false,
        (None, Verdict::Header) => true,
        (None, Verdict::LikelyHeader | Verdict::Unclear) if recurs() => false,
        (None, Verdict::LikelyHeader) => {
            notes.push(format!(
                "took {} for a header; if it is data, pass --no-header",
                line()
            ));
            true
        }
        (None, Verdict::Unclear) if is_like_the_others(sample, expected) => {
            notes.push(format!(
                "took {} for data; if it is a header, pass --header",
                line()
            ));
            false
        }
        (None, Verdict::Unclear) => bail!(
            "{} could be a header or data; pass --header or --no-header",
            line()
        ),
    })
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

/// `names` with a blank first name where, as R writes them, the rows are numbered and the header is one short.
fn over_row_names(mut names: Vec<String>, rows: &[Row]) -> Vec<String> {
    let is_numbered = |(at, row): (usize, &Row)| {
        row.extent() == names.len() + 1 && row.cell(0).parse() == Ok(at + 1)
    };
    if rows.len() > 1 && rows.iter().enumerate().all(is_numbered) {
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
    let last_line = text.trim_end().rsplit(LINE_ENDS).next()?;
    if !last_line
        .trim_start_matches('"')
        .get(..5)?
        .eq_ignore_ascii_case("total")
    {
        return None;
    }
    let first = rows.clone().next()?.ok()?;
    let last = rows.clone().last()?.ok()?;
    let is_word = matches!(
        folded(last.cell(0)).trim_end_matches(':'),
        "total" | "totals"
    );
    let stands_out =
        number::is_number(first.cell(0)) || (expected.ids == 2 && last.cell(1).is_empty());
    (is_word && stands_out && !(expected.knows)(last.cell(0))).then_some(last.line)
}
