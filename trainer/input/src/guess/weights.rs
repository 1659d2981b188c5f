//! Which column of an edge list holds its weights.

use itertools::Itertools;

use super::ends::Ends;
use super::words::{Role, names_ids};
use crate::decode::column::Column;
use crate::decode::number::{is_number, is_one_of};
use crate::decode::table::Table;
use crate::error::Result;
use crate::message::listed;

/// Where an edge's weight comes from.
#[derive(Clone, Copy)]
pub enum Weights<'t> {
    None,
    Column(Column<'t>),
    /// NetworkX's `{'weight': 3}`.
    Dict(Column<'t>),
}

pub fn find<'t>(table: &'t Table, ends: Ends<'t>, time: Option<Column<'t>>) -> Result<Weights<'t>> {
    let is_free = |column: &Column<'t>| !ends.contains(column) && Some(*column) != time;
    let others = (table.columns()).filter(|column| is_free(column) && !column.is_row_index());
    let has_dict = |column: &Column| column.sampled().any(|cell| dict_weight(cell).is_some());
    if let Some(column) = others.clone().find(has_dict) {
        return Ok(Weights::Dict(column));
    }
    let is_measure = |&column: &Column| {
        let name = column.name();
        let has_digits = |cell: &str| cell.starts_with(char::is_numeric) || is_number(cell);
        let is_other = names_ids(name) || Role::Time.is_suggested_by(name) || holds_times(column);
        (Role::Weight.is_named_by(name) && column.sampled().any(has_digits))
            || (column.is_numeric() && !is_other)
    };
    let measures = others.clone().filter(is_measure).collect_vec();
    let by_certainty: [fn(&str) -> bool; 3] = [
        |name| is_one_of(name, &["weight", "rating"]),
        |name| Role::Weight.is_named_by(name),
        |name| Role::Weight.is_suggested_by(name),
    ];
    for fits in by_certainty {
        match (measures.iter().filter(|column| fits(column.name()))).at_most_one() {
            Ok(None) => {}
            Ok(Some(&column)) => return Ok(Weights::Column(column)),
            Err(several) => fail!(
                Ambiguous, "the weights could be any of {}", listed(several); "pass <weight_column> NAME or <unweighted>"
            ),
        }
    }
    if let Some(&first) = measures.first() {
        if first.name().is_empty() || is_number(first.name()) {
            return Ok(Weights::Column(first));
        }
        table.note(message!("did not use {} for weights", listed(measures); "pass <weight_column> NAME to do so"));
    } else if let Some(column) = (others.clone()).find(|column| {
        holds_times(*column)
            && !Role::Time.is_suggested_by(column.name())
            && !names_ids(column.name())
    }) {
        table.note(message!(
            "took {column} for times, and left it out"; "<weight_column> makes it the weights, and <time_column> the order"
        ));
    }
    Ok(Weights::None)
}

/// Whether the numbers in `column` are years, dates such as 20240131, or Unix times since 1973, in up to nanoseconds.
fn holds_times(column: Column) -> bool {
    let values = column.sampled_numbers().filter(|&value| value != 0.0);
    let all = |test: fn(f32) -> bool| values.clone().next().is_some() && values.clone().all(test);
    all(|value| (1e8..4e18).contains(&value))
        || all(|value| (1.9e7..2.1e7).contains(&value))
        || all(|value| value.fract() == 0.0 && (1900.0..2100.0).contains(&value))
}

pub fn dict_weight(cell: &str) -> Option<&str> {
    let fields = cell.strip_prefix('{')?.strip_suffix('}')?.split(',');
    let mut pairs = fields.filter_map(|field| field.split_once(':'));
    let (_, value) = pairs.find(|(key, _)| key.trim_matches([' ', '\'', '"']) == "weight")?;
    Some(value.trim())
}
