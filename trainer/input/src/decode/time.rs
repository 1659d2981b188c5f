//! A column of times, as numbers or as the usual texts of dates and clocks.

use chrono::{FixedOffset, Month, NaiveDate, NaiveTime, Weekday};
use itertools::Itertools;

use super::column::Column;
use super::number::{is_one_of, is_rounded};
use super::table::Table;
use crate::error::Result;
use crate::message::quoted;

/// A cell's value as a number, as a time of day, and as a date whose year, day or month comes first.
type Readings = [Option<f64>; 5];

/// The time of each row, by the one reading that suits them all.
pub fn of_rows(table: &Table, column: Column) -> Result<Vec<f64>> {
    let halves = date_and_clock(table, column);
    let (mut suited, mut doubt) = ([const { Some(Vec::new()) }; 5], None);
    table.visit(&halves.map_or(vec![column], Vec::from), |row| {
        let cell = column.cell(row);
        let readings = match (halves, table.parse_precise(cell)) {
            (Some(halves), _) => readings(&halves.map(|half| half.cell(row)).join(" ")),
            (None, Ok(number)) => [Some(number), None, None, None, None],
            (None, Err(_)) => readings(cell),
        };
        let place = || format!("{}: {}", column.place(row), quoted(cell));
        require!(!is_rounded(cell), "{} was rounded by a spreadsheet", place(); "export that column in full");
        require!(
            readings.iter().any(Option::is_some),
            "{} is no time", place(); "write a number, or a date such as 2024-01-31 18:30:00"
        );
        for (times, reading) in suited.iter_mut().zip(readings) {
            match (times.as_mut(), reading) {
                (Some(times), Some(time)) => times.push(time),
                _ => *times = None,
            }
        }
        require!(
            suited.iter().any(Option::is_some),
            "{} is not written as the times above it are", place(); "write them all alike"
        );
        if doubt.is_none() && !readings.iter().flatten().all_equal() {
            doubt = Some(place());
        }
        Ok(())
    })?;
    let mut suited = suited.into_iter().flatten();
    let times = suited.next().unwrap_or_default();
    require!(
        suited.all(|other| other == times),
        Ambiguous, "{} may start with the day or not, and no other row shows which", doubt.unwrap_or_default();
        "write dates as 2024-01-31, or sort the rows by time and pass <ordered>"
    );
    Ok(times)
}

/// The columns of dates and of clocks, if `column` is one of them and the other stands beside it.
fn date_and_clock<'t>(table: &'t Table, column: Column<'t>) -> Option<[Column<'t>; 2]> {
    let beside = [Some(column.index + 1), column.index.checked_sub(1)];
    let are_halves = |[days, hours]: &[Column; 2]| {
        !days.is_blank()
            && !hours.is_blank()
            && (days.sampled()).all(|cell| dates(cell).is_some() && !cell.contains(':'))
            && hours.sampled().all(|cell| clock(cell).is_some())
    };
    (beside
        .into_iter()
        .flatten()
        .map(|index| table.column(index)))
    .flat_map(|other| [[column, other], [other, column]])
    .find(are_halves)
}

/// Whether `cell` is a date, a time of day or both.
pub fn is_time(cell: &str) -> bool {
    readings(cell).iter().any(Option::is_some)
}

/// The seconds since 1970 of `2024-01-31 18:30:00`. Long logs are mostly written so, and this is the quick way.
fn plain_moment(cell: &str) -> Option<f64> {
    let (date, time) = cell.split_at_checked(10)?;
    let time: NaiveTime = time.strip_prefix([' ', 'T'])?.parse().ok()?;
    let days = date.parse::<NaiveDate>().ok()?.to_epoch_days();
    Some(f64::from(days) * 86_400.0 + (time - NaiveTime::MIN).as_seconds_f64())
}

fn readings(cell: &str) -> Readings {
    if let moment @ Some(_) = plain_moment(cell) {
        return [None, None, moment, moment, moment];
    }
    if let Some(seconds) = clock(cell) {
        return [None, Some(seconds), None, None, None];
    }
    // In ISO 8601 a `T` stands for the space, and a comma may stand for the point.
    let spaced = match cell.split_once('T') {
        Some((date, time)) if date.ends_with(char::is_numeric) => {
            format!("{date} {}", time.replace(',', "."))
        }
        _ => cell.to_owned(),
    };
    let is_of_clock = |word: &&str| {
        word.contains(':')
            || word.starts_with(['+', '-'])
            || is_one_of(word, &["am", "pm", "z", "utc", "gmt"])
    };
    let words = spaced.split(|c: char| c.is_whitespace() || c == ',');
    let (time, date): (Vec<_>, Vec<_>) = words.partition(is_of_clock);
    let seconds = if time.is_empty() {
        Some(0.0)
    } else {
        clock(&time.concat())
    };
    let [year_first, day_first, month_first] = (dates(&date.join(" ")).unwrap_or_default())
        .map(|date| Some(f64::from(date?.to_epoch_days()) * 86_400.0 + seconds?));
    [None, None, year_first, day_first, month_first]
}

/// The seconds since midnight in UTC.
fn clock(text: &str) -> Option<f64> {
    const FORMATS: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
    let parsed = |format| NaiveTime::parse_and_remainder(text, format).ok();
    let (time, zone) = FORMATS.into_iter().find_map(parsed)?;
    let zone = (["Z", "UTC", "GMT"].into_iter()).fold(zone.trim(), str::trim_start_matches);
    let east = match zone.len() {
        0 => 0,
        3 => format!("{zone}00")
            .parse::<FixedOffset>()
            .ok()?
            .local_minus_utc(),
        _ => zone.parse::<FixedOffset>().ok()?.local_minus_utc(),
    };
    Some((time - NaiveTime::MIN).as_seconds_f64() - f64::from(east))
}

/// The date if its year, its day or its month comes first. One that shows its own order is the same in all three.
fn dates(text: &str) -> Option<[Option<NaiveDate>; 3]> {
    let fields = (text.split([' ', '-', '/', '.', ',']))
        .filter(|field| !field.is_empty() && field.parse::<Weekday>().is_err());
    let date = |year: &str, month: &str, day: &str| {
        let year = match (year.len(), year.parse().ok()?) {
            (4, year) => year,
            // As POSIX reads a year of two digits.
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        let named = month.parse().map(|month: Month| month.number_from_month());
        let day = day.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']);
        NaiveDate::from_ymd_opt(year, named.or(month.parse()).ok()?, day.parse().ok()?)
    };
    let is_name = |field: &str| field.starts_with(char::is_alphabetic);
    Some(match *fields.take(4).collect_vec() {
        [year, month] if year.len() == 4 => [date(year, month, "1"); 3],
        [month, year] if year.len() == 4 => [date(year, month, "1"); 3],
        [year, month, day] if year.len() == 4 && !is_name(year) => [date(year, month, day); 3],
        [month, day, year] if is_name(month) => [date(year, month, day); 3],
        [day, month, year] if is_name(month) || text.contains('.') => [date(year, month, day); 3],
        [a, b, c] => [
            date(a, b, c).filter(|_| text.contains('-')),
            date(c, b, a),
            date(c, a, b),
        ],
        _ => return None,
    })
}
