//! Labels, as `node,label` rows, as communities one a line, or one a row in the nodes' order.

use std::borrow::Cow;

use crate::decode::arrays::{Arrays, LABELS};
use crate::decode::column::{Column, lists_tokens};
use crate::decode::json;
use crate::decode::matrix::FileMatrix;
use crate::decode::number::is_blank;
use crate::decode::split::Row;
use crate::decode::table::Table;
use crate::error::{At, Result};
use crate::guess::expected::Knows;
use crate::guess::labels::{self, LabelCells};
use crate::guess::nodes;
use crate::limits;
use crate::message::listed;
use crate::settings::Columns;

/// The labels of one file.
pub struct Labelled {
    /// Each node with some of its labels. A node may come more than once.
    pub rows: Vec<(String, Vec<String>)>,
    /// How the rows name their nodes, for the summary. If they do not, row i was taken for node `i`.
    pub origin: Option<String>,
}

impl FromIterator<Vec<String>> for Labelled {
    /// From the labels of rows that name no nodes.
    fn from_iter<Rows: IntoIterator<Item = Vec<String>>>(rows: Rows) -> Self {
        let rows = (0..).map(|row: usize| row.to_string()).zip(rows).collect();
        Labelled { rows, origin: None }
    }
}

/// The labels in a cell: one, several between `|` or in a list, or none.
pub fn in_cell(column: Column, row: &Row) -> Vec<String> {
    let cell = column.text(row);
    let separator = if lists_tokens(column.name()) {
        ' '
    } else {
        '|'
    };
    let items = json::list(&cell).unwrap_or_else(|| cell.split(separator).map(Cow::from).collect());
    let is_label = |label: &String| !is_blank(label) && !label.eq_ignore_ascii_case("nan");
    let labels = items.iter().map(|item| item.trim().to_owned());
    labels.filter(is_label).collect()
}

pub fn from_table(table: &Table, columns: &Columns, knows: Knows) -> Result<Labelled> {
    table.require_rows()?;
    if table.width == 1 {
        return (table.rows().map(|row| Ok(in_cell(table.column(0), &row?)))).collect();
    }
    if columns.label.is_none() && columns.node.is_none() && labels::lists_communities(table, knows)
    {
        return communities(table);
    }
    let node = nodes::find(table, columns, knows);
    by_node(table, node, labels::of_nodes(table, columns, node)?)
}

/// The labels in the `cells` of each row, for the node that the row names in the column `node`.
pub fn by_node(table: &Table, node: Column, cells: LabelCells) -> Result<Labelled> {
    let mut rows = Vec::new();
    for row in table.ragged_rows() {
        let (row, mut labels) = (row?, Vec::new());
        match &cells {
            LabelCells::Column(column) => {
                table.check_width(&row)?;
                labels = in_cell(*column, &row);
            }
            LabelCells::Rest => {
                let later = (node.index + 1..row.cells.len()).map(|index| table.column(index));
                labels.extend(later.flat_map(|column| in_cell(column, &row)));
            }
            LabelCells::Marks(classes) => {
                for class in classes {
                    labels.extend((class.number(&row)? != 0.0).then(|| class.name_or_number()));
                }
            }
        }
        rows.push((node.id(&row)?.into_owned(), labels));
    }
    let origin = Some(match cells {
        LabelCells::Column(column) => format!("{column}, by {node}"),
        LabelCells::Rest => format!("every later column, by {node}"),
        LabelCells::Marks(classes) => format!("{}, by {node}", listed(classes)),
    });
    Ok(Labelled { rows, origin })
}

/// Reads a table with the members of one community on each row. Communities are numbered from 0.
pub fn communities(table: &Table) -> Result<Labelled> {
    table.require_rows()?;
    let (mut rows, origin) = (Vec::new(), Some("one community a line".to_owned()));
    for (community, row) in table.ragged_rows().enumerate() {
        let members = row?.cells.into_iter().filter(|cell| !cell.is_empty());
        rows.extend(members.map(|member| (member.into(), vec![community.to_string()])));
    }
    Ok(Labelled { rows, origin })
}

/// The labels that come with a file's main matrix, from the array that `columns` names if it does.
pub fn beside_matrix(arrays: &Arrays, columns: &Columns) -> Result<Option<Labelled>> {
    let split = |label: &String| label.split_terminator(',').map(str::to_owned).collect();
    let matrix = match (arrays, &columns.label) {
        (Arrays::Lone(_, labels), _) => {
            return Ok((labels.as_ref()).map(|(labels, _)| labels.iter().map(split).collect()));
        }
        (_, Some(name)) => Some(FileMatrix::Dense(arrays.array(name)?)),
        (_, None) => arrays.named(LABELS)?,
    };
    (matrix.as_ref().map(from_matrix).transpose()).at(|| "its labels")
}

/// The labels in a file that is given for its labels.
pub fn from_arrays(arrays: &Arrays, columns: &Columns) -> Result<Labelled> {
    beside_matrix(arrays, columns)?.map_or_else(|| from_matrix(&*arrays.main(LABELS)?), Ok)
}

/// A vector has a label a row, and a matrix of 0 and 1 has a column a class.
fn from_matrix(matrix: &FileMatrix) -> Result<Labelled> {
    let (height, width) = matrix.shape();
    if let FileMatrix::Dense(array) = matrix
        && (height == 1 || width == 1)
    {
        let labels = array.texts()?;
        // -1 means no label, except as one of the two classes -1 and 1.
        let is_signs = labels.iter().all(|label| label == "1" || label == "-1");
        let is_label = |label: &String| is_signs || !["", "NaN", "-1"].contains(&label.as_str());
        let own = |label| Vec::from_iter(Some(label).filter(is_label));
        return Ok(labels.into_iter().map(own).collect());
    }
    limits::check_rows(height, matrix.stored())?;
    let (mut labels, mut is_binary) = (vec![Vec::new(); height], true);
    matrix.for_each(|row, column, value| {
        is_binary &= value == 1.0;
        labels[row].extend(is_binary.then(|| column.to_string()));
    })?;
    require!(
        is_binary,
        "a {height} × {width} matrix of labels may hold only 0 and 1"; "give one label a row, or a column a class"
    );
    Ok(labels.into_iter().collect())
}
