//! Edges from an edge list or an adjacency matrix.

use crate::data::draft::Draft;
use crate::decode::column::Column;
use crate::decode::matrix::FileMatrix;
use crate::decode::number::{BadNumber, is_blank_number};
use crate::decode::split::Row;
use crate::decode::table::Table;
use crate::decode::time;
use crate::error::{At, Result};
use crate::guess::ends;
use crate::guess::weights::{self, Weights, dict_weight};
use crate::guess::words::Role;
use crate::limits;
use crate::message::{Notes, counted};
use crate::settings::Columns;

/// Reads an edge list, and returns the columns of its ends and what was read, for the summary.
pub fn from_table(
    table: &Table,
    columns: &Columns,
    weighted: bool,
    draft: &mut Draft,
) -> Result<([usize; 2], String)> {
    table.require_rows()?;
    if !draft.merges_early {
        // Each row's ends and time.
        table.check_held(Some(3))?;
    }
    let ends @ [source, target] = ends::find(table, columns)?;
    let time = table.chosen(&columns.time, setting!("time_column"))?;
    if columns.source.is_none() && columns.target.is_none() {
        ends::check(table, ends, time)?;
    }
    if draft.users.is_none() {
        ends::check_is_one_id_space(table, ends)?;
    }
    let weights = match weighted.then(|| table.chosen(&columns.weight, setting!("weight_column"))) {
        Some(given) => given?.map_or_else(
            || weights::find(table, ends, time),
            |column| Ok(Weights::Column(column)),
        )?,
        None => Weights::None,
    };

    let times = time
        .map(|column| time::of_rows(table, column))
        .transpose()?;
    let holds_times = |column: &Column| {
        Role::Time.is_named_by(column.name())
            || (!column.is_blank() && column.sampled().all(time::is_time))
    };
    if draft.is_ordered
        && time.is_none()
        && let Some(unused) = table.columns().find(holds_times)
    {
        table.note(message!("took the order of the rows, and not {unused}"; "<time_column> orders them by a column"));
    }

    let weighing = match weights {
        Weights::None => None,
        Weights::Column(column) | Weights::Dict(column) => Some(column),
    };
    let (mut rows, mut positive, mut sum, mut blanks, mut first_blank) = (0, 0.0, 0.0, 0, None);
    table.visit(&[&ends, weighing.as_slice()].concat(), |row| {
        let ends = draft.ends(&source.id(row)?, &target.id(row)?);
        let ends = ends.at(|| table.line(row.line))?;
        let weight = weight(table, row, weights)?;
        draft.link(
            ends,
            weight.unwrap_or(f32::NAN),
            times.as_ref().map(|times| times[rows]),
        );
        match weight {
            Some(weight) => {
                positive += f64::from(weight > 0.0);
                sum += f64::from(weight.max(0.0));
            }
            None => (blanks, first_blank) = (blanks + 1, first_blank.or(Some(row.line))),
        }
        rows += 1;
        Ok(())
    })?;
    if let Some(line) = first_blank {
        let mean = if positive > 0.0 { sum / positive } else { 1.0 } as f32;
        draft.fill_blank_weights(mean);
        let (blanks, line) = (counted(blanks, "row"), table.line(line));
        table.note(message!(
            "gave the mean weight, {mean:.2}, to {blanks} with none, from {line}"
        ));
    }
    let tied = draft.tied_edges();
    if 10 * tied > rows {
        table.note(message!(
            "{tied} of {rows} rows have the time of an earlier one of their user, and keep the file's order";
            "if that is no order of time, as when a day's rows are sorted by item, shuffle the rows, or it is learned as one"
        ));
    }
    let weights = weighing.map_or("no weights".to_owned(), |own| format!("weights from {own}"));
    let rows = counted(rows, "row");
    let order = time.map_or(String::new(), |time| format!(", in order of {time}"));
    let origin = format!("{rows} from {source} to {target}, {weights}{order}");
    Ok((ends.map(|end| end.index), origin))
}

/// The weight of `row`, or `None` if its cell is blank.
fn weight(table: &Table, row: &Row, weights: Weights) -> Result<Option<f32>> {
    let (text, column) = match weights {
        Weights::Column(column) if column.index < row.cells.len() || table.header.is_some() => {
            (column.cell(row), column)
        }
        Weights::Dict(column) => (dict_weight(column.cell(row)).unwrap_or("1"), column),
        _ => return Ok(Some(1.0)),
    };
    let remedy = |why| (why != BadNumber::Ambiguous).then_some("correct it, or pass <unweighted>");
    let weight = (!is_blank_number(text)).then(|| column.number_in(text, row, remedy));
    weight.transpose()
}

/// Reads an adjacency matrix or an array of pairs, and returns what was read, for the summary.
pub fn from_matrix(
    matrix: &FileMatrix,
    weighted: bool,
    draft: &mut Draft,
    notes: &mut Notes,
) -> Result<String> {
    let (height, width) = matrix.shape();
    if let (FileMatrix::Dense(array), 2, 2) = (matrix, height, width) {
        require!(
            array.indices().all(|index| index < Some(2)),
            Ambiguous, "it is 2 × 2, so it could be pairs or a matrix"; "save it as text, one edge a line"
        );
    }
    if let Some(mut pairs) = pairs_in(matrix) {
        pairs.try_for_each(|[source, target]| draft.add_edge(&source, &target, 1.0))?;
        return Ok(counted(matrix.stored() / 2, "pair") + ", no weights");
    }
    require!(!draft.is_ordered, "it is a matrix, whose entries have no order"; "give one edge a line, or drop <ordered>");
    require!(
        height == width || draft.users.is_some(),
        "it is {height} × {width}, and a graph's matrix is square";
        "if its rows are users and its columns items, pass <bipartite>"
    );
    limits::check_rows(height.max(width), matrix.stored())?;
    let is_mostly_empty = limits::is_mostly_empty(height.max(width), matrix.stored());
    if is_mostly_empty {
        notes.push(message!(
            "nearly all of its rows or columns are empty, and those are no nodes"
        ));
    } else {
        (0..height).try_for_each(|row| draft.sources().add(&row.to_string()).map(drop))?;
        (0..width).try_for_each(|column| draft.nodes.add(&column.to_string()).map(drop))?;
    }
    let is_symmetric = draft.is_symmetric() && matrix.is_symmetric();
    let (mut entries, mut negative, mut varies, mut added) = (0, 0, false, Ok(()));
    matrix.for_each(|row, column, value| {
        let value = if weighted { value } else { 1.0 };
        entries += 1;
        negative += usize::from(value < 0.0);
        varies |= value != 1.0;
        // The other triangle of a symmetric matrix is no repeat to report.
        if row > column && is_symmetric {
            return;
        }
        if !is_mostly_empty {
            draft.link((row as u32, column as u32), value.abs(), None);
        } else if added.is_ok() {
            added = draft.add_edge(&row.to_string(), &column.to_string(), value.abs());
        }
    })?;
    added?;
    if negative > 0 {
        notes.push(message!(
            "{} count by their size", counted(negative, "negative value"); "pass <unweighted> to ignore all values"
        ));
    }
    let weights = match varies {
        true => "weights from its values",
        false => "no weights",
    };
    Ok(format!(
        "{height} × {width} with {entries} entries, nodes numbered from 0, {weights}"
    ))
}

/// The ends of each pair, if `matrix` is a list of pairs, as PyTorch Geometric's `edge_index` is.
pub fn pairs_in(matrix: &FileMatrix) -> Option<impl Iterator<Item = [String; 2]>> {
    let FileMatrix::Dense(array) = matrix else {
        return None;
    };
    let ((height, width), count) = (array.shape(), array.len / 2);
    let is_list = array.axes() == 2 && (height == 2) != (width == 2);
    let holds_ids = || array.is_text || array.indices().all(|index| index.is_some());
    let (step, gap) = if width == 2 { (2, 1) } else { (1, count) };
    let pair = move |pair| [pair * step, pair * step + gap].map(|at| array.text(at));
    (is_list && holds_ids()).then(|| (0..count).map(pair))
}
