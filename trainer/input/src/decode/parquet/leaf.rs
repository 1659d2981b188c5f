//! The values of one stored column, by what its type means.

use chrono::{DateTime, NaiveDate, NaiveTime};
use itertools::Itertools;
use npyz::half::f16;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::schema::types::ColumnDescriptor;

use super::part::decoded;
use crate::decode::columnar::{Cells, Value};
use crate::error::Result;
use crate::limits;

const BILLION: i64 = 1_000_000_000;

/// Gives the cells of the next so many rows.
pub type LeafReader<'a> = Box<dyn FnMut(usize) -> Result<Cells> + 'a>;

/// What the stored numbers or bytes stand for.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Plain,
    Unsigned,
    Text,
    /// With so many decimals.
    Decimal(usize),
    Date,
    /// Since midnight, with so many ticks a second.
    Clock(i64),
    /// Since 1970, with so many ticks a second.
    Moment(i64),
    Uuid,
    Half,
}

impl Meaning {
    fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let ticks = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => BILLION,
        };
        // A newer type implies the older one, where there is any.
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(own)), _) => Meaning::Moment(ticks(&own.unit)),
            (Some(LogicalType::Time(own)), _) => Meaning::Clock(ticks(&own.unit)),
            (Some(LogicalType::Uuid), _) => Meaning::Uuid,
            (Some(LogicalType::Float16), _) => Meaning::Half,
            (_, Old::TIMESTAMP_MILLIS) => Meaning::Moment(1_000),
            (_, Old::TIMESTAMP_MICROS) => Meaning::Moment(1_000_000),
            (_, Old::TIME_MILLIS) => Meaning::Clock(1_000),
            (_, Old::TIME_MICROS) => Meaning::Clock(1_000_000),
            (_, Old::DATE) => Meaning::Date,
            (_, Old::DECIMAL) => Meaning::Decimal(column.type_scale().clamp(0, 76) as usize),
            (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64) => Meaning::Unsigned,
            (_, Old::UTF8 | Old::ENUM | Old::JSON) => Meaning::Text,
            _ => Meaning::Plain,
        }
    }

    /// A date past the calendar's end, such as DuckDB's `infinity`, stays a number.
    fn of_integer(self, number: i64) -> Value<'static> {
        let nanos = |ticks: i64| (number.rem_euclid(ticks) * (BILLION / ticks)) as u32;
        let text = match self {
            Meaning::Unsigned if number < 0 => Some((number as u64).to_string()),
            Meaning::Decimal(decimals) => Some(decimal(number.into(), decimals)),
            Meaning::Date => NaiveDate::from_epoch_days(number as i32).map(|day| day.to_string()),
            Meaning::Clock(ticks) => {
                NaiveTime::from_num_seconds_from_midnight_opt((number / ticks) as u32, nanos(ticks))
                    .map(|time| time.to_string())
            }
            Meaning::Moment(ticks) => {
                DateTime::from_timestamp(number.div_euclid(ticks), nanos(ticks))
                    .map(|moment| moment.naive_utc().to_string())
            }
            _ => None,
        };
        text.map_or(Value::Integer(number), |text| Value::Text(text.into()))
    }

    /// `None` if the bytes cannot have this meaning.
    fn of_bytes(self, bytes: &[u8]) -> Option<Value<'_>> {
        let hex = |bytes: &[u8]| format!("{:02x}", bytes.iter().format(""));
        Some(Value::Text(match (self, str::from_utf8(bytes)) {
            (Meaning::Text, text) => text.ok()?.into(),
            (Meaning::Half, _) => {
                return Some(Value::Single(
                    f16::from_le_bytes(bytes.try_into().ok()?).into(),
                ));
            }
            (Meaning::Decimal(decimals), _) => {
                let append =
                    |number: i128, &byte| number.checked_mul(256)?.checked_add(i128::from(byte));
                let sign = -i128::from(*bytes.first()? >> 7);
                decimal(bytes.iter().try_fold(sign, append)?, decimals).into()
            }
            (Meaning::Uuid, _) if bytes.len() == 16 => {
                let groups = [0..4, 4..6, 6..8, 8..10, 10..16];
                groups.map(|group| hex(&bytes[group])).join("-").into()
            }
            // Impala and older Spark write text as bare bytes.
            (_, Ok(text)) if !text.contains(char::is_control) => text.into(),
            _ => hex(bytes).into(),
        }))
    }
}

/// With no zeros at the end of its fraction, so that the id `7.00` is `7`.
fn decimal(unscaled: i128, decimals: usize) -> String {
    let digits = format!("{:01$}", unscaled.unsigned_abs(), decimals + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    let sign = if unscaled < 0 { "-" } else { "" };
    match fraction.trim_end_matches('0') {
        "" => format!("{sign}{whole}"),
        fraction => format!("{sign}{whole}.{fraction}"),
    }
}

pub fn reader(stored: ColumnReader, column: &ColumnDescriptor) -> LeafReader<'static> {
    use ColumnReader::*;
    let (meaning, filled) = (Meaning::of(column), column.max_def_level());
    match stored {
        BoolColumnReader(own) => typed(own, filled, |&is| {
            Some(Value::Text(if is { "true" } else { "false" }.into()))
        }),
        Int32ColumnReader(own) => typed(own, filled, move |&number| match meaning {
            Meaning::Unsigned => Some(Value::Integer((number as u32).into())),
            _ => Some(meaning.of_integer(number.into())),
        }),
        Int64ColumnReader(own) => {
            typed(own, filled, move |&number| Some(meaning.of_integer(number)))
        }
        // Spark's timestamps.
        Int96ColumnReader(own) => typed(own, filled, |moment| {
            Some(Meaning::Moment(1_000_000).of_integer(moment.to_micros()))
        }),
        FloatColumnReader(own) => typed(own, filled, |&number| Some(Value::Single(number))),
        DoubleColumnReader(own) => typed(own, filled, |&number| Some(Value::Real(number))),
        ByteArrayColumnReader(own) => {
            typed(own, filled, move |bytes| meaning.of_bytes(bytes.data()))
        }
        FixedLenByteArrayColumnReader(own) => {
            typed(own, filled, move |bytes| meaning.of_bytes(bytes.data()))
        }
    }
}

/// A place holds a value if its definition level is `filled`, and starts a row if its repetition level is 0.
fn typed<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    filled: i16,
    convert: impl Fn(&T::T) -> Option<Value<'_>> + 'static,
) -> LeafReader<'static> {
    Box::new(move |rows| {
        let (mut definitions, mut repetitions, mut stored) = (Vec::new(), Vec::new(), Vec::new());
        let (.., places) = decoded(|| {
            reader.read_records(
                rows,
                Some(&mut definitions),
                Some(&mut repetitions),
                &mut stored,
            )
        })?;
        let (mut stored, mut cells, mut items) = (stored.iter(), Cells::default(), Vec::new());
        for place in 0..places {
            let value = match definitions.get(place) {
                Some(&level) if level != filled => Value::Missing,
                _ => stored.next().and_then(&convert).ok_or_else(
                    || fault!("it has text that is not UTF-8, or a number of more than 38 digits"; "correct it"),
                )?,
            };
            if repetitions.is_empty() {
                cells.push(&value);
            } else {
                items.extend(Some(value).filter(|value| *value != Value::Missing));
                if repetitions.get(place + 1).is_none_or(|&level| level == 0) {
                    let list = (!items.is_empty()).then(|| Value::List(std::mem::take(&mut items)));
                    cells.push(&list.unwrap_or(Value::Missing));
                }
            }
            // A dictionary can repeat a long text without end.
            limits::check_unpacked(cells.bytes() as u64, u64::MAX)?;
        }
        require!(cells.rows() == rows, "it is damaged or cut short"; "fetch or save it again");
        Ok(cells)
    })
}
