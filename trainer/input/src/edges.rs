//! Edges from an edge list or an adjacency matrix.

use crate::error::{At, Result, fail, require, setting};
use crate::message;

use super::arrays::{Array, Matrix};
use super::draft::Draft;
use super::number::{Unreadable, is_blank_number, is_number};
use super::table::{Role, Row, Table, names_ids};
use super::{Columns, Notes, counted, limits, pairs};

/// Where an edge's weight comes from.
#[derive(Clone, Copy)]
enum Weights {
    None,
    Column(usize),
    /// NetworkX's `{'weight': 3}`.
    Dict(usize),
}

/// Reads an edge list, and returns what was read, for the summary.
pub(super) fn from_table(
    table: &Table,
    columns: &Columns,
    weighted: bool,
    draft: &mut Draft,
    notes: &mut Notes,
) -> Result<String> {
    table.require_rows()?;
    let ends = columns.ends(table, notes)?;
    let [source, target] = ends;
    if columns.source.is_none() && columns.target.is_none() {
        pairs::check(table, ends, notes)?;
    }
    if draft.users.is_none() {
        check_is_one_id_space(table, ends, notes)?;
    }
    let weights = match &columns.weight {
        _ if !weighted => Weights::None,
        Some(name) => Weights::Column(table.column(name, setting!("weight_column"))?),
        None => find_weights(table, ends, notes)?,
    };

    let (mut rows, mut positive, mut sum) = (0, 0, 0.0);
    let mut blanks = Vec::new();
    for row in table.rows() {
        let row = row?;
        table.check_width(&row)?;
        let (source, target) = (table.id(&row, source)?, table.id(&row, target)?);
        let (source, target) = (draft.ends(&source, &target)).at(|| table.line(row.line))?;
        match weight(table, &row, weights)? {
            Some(weight) => {
                draft.link(source, target, weight);
                positive += u32::from(weight > 0.0);
                sum += f64::from(weight.max(0.0));
            }
            None => blanks.push((row.line, source, target)),
        }
        rows += 1;
    }
    if let Some(&(line, ..)) = blanks.first() {
        let mean = if positive > 0 {
            (sum / f64::from(positive)) as f32
        } else {
            1.0
        };
        for &(_, source, target) in &blanks {
            draft.link(source, target, mean);
        }
        notes.push(message!(
            "gave the mean weight, {mean:.2}, to {} with none, from {}",
            counted(blanks.len(), "row"),
            table.line(line)
        ));
    }
    let weights = match weights {
        Weights::None => "no weights".to_owned(),
        Weights::Column(column) | Weights::Dict(column) => {
            format!("weights from {}", table.title(column))
        }
    };
    Ok(format!(
        "{} from {} to {}, {weights}",
        counted(rows, "row"),
        table.title(source),
        table.title(target)
    ))
}

fn check_is_one_id_space(
    table: &Table,
    [source, target]: [usize; 2],
    notes: &mut Notes,
) -> Result<()> {
    require!(
        !table.first_line().starts_with("% bip "),
        "its first line says that it is bipartite"; "pass <bipartite>"
    );
    if Role::User.is_named_by(table.name(source)) && Role::Item.is_named_by(table.name(target)) {
        notes.push(message!(
            "{} and {} share one id space", table.title(source), table.title(target);
            "pass <bipartite> to keep users and items apart"
        ));
    }
    Ok(())
}

fn find_weights(table: &Table, ends: [usize; 2], notes: &mut Notes) -> Result<Weights> {
    let others =
        (0..table.width()).filter(|column| !ends.contains(column) && !table.is_index(*column));
    let is_named = |column: usize| !table.name(column).is_empty() && !is_number(table.name(column));
    let has_weight_key = |&column: &usize| {
        table
            .sampled(column)
            .any(|cell| dict_weight(cell).is_some())
    };
    if let Some(column) = others.clone().find(has_weight_key) {
        return Ok(Weights::Dict(column));
    }
    let measures: Vec<usize> = others
        .filter(|&column| {
            let name = table.name(column);
            let is_weight = Role::Weight.is_named_by(name)
                && table
                    .sampled(column)
                    .any(|cell| cell.starts_with(char::is_numeric) || is_number(cell));
            is_weight
                || (table.is_numeric(column)
                    && !names_ids(name)
                    && !Role::Time.is_suggested_by(name)
                    && !holds_times(table, column))
        })
        .collect();

    let with = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        measures
            .iter()
            .copied()
            .filter(|&column| test(table.name(column)))
            .collect()
    };
    let by_name = [
        with(&|name| {
            ["weight", "rating"]
                .iter()
                .any(|word| name.eq_ignore_ascii_case(word))
        }),
        with(&|name| Role::Weight.is_named_by(name)),
        with(&|name| Role::Weight.is_suggested_by(name)),
    ];
    match by_name
        .iter()
        .map(Vec::as_slice)
        .find(|found| !found.is_empty())
    {
        Some(&[column]) => return Ok(Weights::Column(column)),
        Some(several) => fail!(
            Ambiguous, "the weights could be any of {}", table.titles(several.iter().copied());
            "pass <weight_column> NAME or <unweighted>"
        ),
        None => {}
    }
    match measures.first() {
        Some(&column) if !is_named(column) => return Ok(Weights::Column(column)),
        Some(_) => notes.push(message!(
            "did not use {} for weights", table.titles(measures.iter().copied());
            "pass <weight_column> NAME to do so"
        )),
        None => {}
    }
    Ok(Weights::None)
}

/// Whether the numbers in `column` are years, dates such as 20240131, or Unix times since 1973.
fn holds_times(table: &Table, column: usize) -> bool {
    let values = || {
        table
            .sampled(column)
            .filter_map(|cell| table.parse_number(cell).ok())
            .filter(|&value| value != 0.0)
    };
    let all = |test: fn(f32) -> bool| values().next().is_some() && values().all(test);
    all(|value| value >= 1e8)
        || all(|value| (1.9e7..2.1e7).contains(&value))
        || all(|value| value.fract() == 0.0 && (1900.0..2100.0).contains(&value))
}

fn dict_weight(cell: &str) -> Option<&str> {
    let fields = cell.strip_prefix('{')?.strip_suffix('}')?.split(',');
    let mut pairs = fields.filter_map(|field| field.split_once(':'));
    pairs
        .find(|(key, _)| key.trim_matches([' ', '\'', '"']) == "weight")
        .map(|(_, value)| value.trim())
}

/// The weight of `row`, or `None` if its cell is blank.
fn weight(table: &Table, row: &Row, weights: Weights) -> Result<Option<f32>> {
    let (text, column) = match weights {
        Weights::Column(column) if column < row.cells.len() || table.has_header() => {
            (row.cell(column), column)
        }
        Weights::Dict(column) => (dict_weight(row.cell(column)).unwrap_or("1"), column),
        _ => return Ok(Some(1.0)),
    };
    if is_blank_number(text) {
        return Ok(None);
    }
    let remedy = |why| match why {
        Unreadable::Ambiguous => None,
        _ => Some("correct it, or pass <unweighted>"),
    };
    table.number_in(text, row.line, column, remedy).map(Some)
}

/// Reads an adjacency matrix or an array of pairs, and returns what was read, for the summary.
pub(super) fn from_matrix(
    matrix: &Matrix,
    weighted: bool,
    draft: &mut Draft,
    notes: &mut Notes,
) -> Result<String> {
    let (height, width) = matrix.shape();
    if let Matrix::Dense(array) = matrix {
        require!(
            (height, width) != (2, 2) || (0..4).all(|at| array.index(at) < Some(2)),
            Ambiguous, "it is 2 × 2, so it could be pairs or a matrix"; "save it as text, one edge a line"
        );
    }
    if let Matrix::Dense(array) = matrix
        && let Some(pairs) = pairs_in(array)
    {
        for [source, target] in pairs {
            draft.add_edge(&array.text(source), &array.text(target), 1.0)?;
        }
        return Ok(format!("{}, no weights", counted(array.len() / 2, "pair")));
    }
    require!(
        height == width || draft.users.is_some(),
        "it is {height} × {width}, and a graph's matrix is square";
        "if its rows are users and its columns items, pass <bipartite>"
    );
    limits::check_rows(height.max(width), matrix.stored())?;
    let sources = (0..height)
        .map(|row| draft.sources().add(&row.to_string()))
        .collect::<Result<Vec<_>>>()?;
    let targets = (0..width)
        .map(|column| draft.nodes.add(&column.to_string()))
        .collect::<Result<Vec<_>>>()?;
    let is_symmetric = draft.users.is_none() && matrix.is_symmetric();
    let (mut entries, mut negative, mut varies) = (0, 0, false);
    matrix.for_each(|row, column, value| {
        entries += 1;
        negative += usize::from(value < 0.0);
        varies |= value != 1.0;
        // The other triangle of a symmetric matrix is no repeat to report.
        if row <= column || !is_symmetric {
            let weight = if weighted { value.abs() } else { 1.0 };
            draft.link(sources[row], targets[column], weight);
        }
    })?;
    if weighted && negative > 0 {
        notes.push(message!(
            "{} count by their size", counted(negative, "negative value"); "pass <unweighted> to ignore all values"
        ));
    }
    let weights = if weighted && varies {
        "weights from its values"
    } else {
        "no weights"
    };
    Ok(format!(
        "{height} × {width} with {entries} entries, nodes numbered from 0, {weights}"
    ))
}

/// The places of each pair's ends, if `array` is a list of pairs, as PyTorch Geometric's `edge_index` is.
fn pairs_in(array: &Array) -> Option<impl Iterator<Item = [usize; 2]>> {
    let (height, width) = (array.height(), array.width());
    let holds_ids = || array.is_text() || (0..array.len()).all(|at| array.index(at).is_some());
    let is_list = array.axes() == 2 && (height == 2) != (width == 2) && holds_ids();
    let count = array.len() / 2;
    is_list.then(|| {
        (0..count).map(move |pair| {
            if width == 2 {
                [2 * pair, 2 * pair + 1]
            } else {
                [pair, count + pair]
            }
        })
    })
}

/// The ends of every edge of an adjacency matrix or an array of pairs, by name.
pub(super) fn pairs_of_matrix(matrix: &Matrix) -> Result<Vec<[String; 2]>> {
    if let Matrix::Dense(array) = matrix
        && let Some(pairs) = pairs_in(array)
    {
        return Ok(pairs.map(|pair| pair.map(|end| array.text(end))).collect());
    }
    let mut pairs = Vec::new();
    matrix.for_each(|row, column, _| pairs.push([row, column].map(|end| end.to_string())))?;
    Ok(pairs)
}
