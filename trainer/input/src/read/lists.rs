//! Lists of nodes and of pairs, in the file's order, to ask a model about.

use super::content::Content;
use super::edges::pairs_in;
use crate::decode::arrays::ADJACENCY;
use crate::decode::column::folded;
use crate::decode::file::InputFile;
use crate::decode::split::Row;
use crate::error::Result;
use crate::guess::expected::Expected;
use crate::guess::{ends, nodes};
use crate::message::Notes;
use crate::settings::{Columns, TableOptions};

/// One of a list of nodes.
pub struct ListedNode {
    /// Where it is in the file, from 1.
    pub line: usize,
    /// Its id.
    pub name: String,
}

/// One of a list of pairs.
pub struct ListedPair {
    /// Where it is in the file, from 1.
    pub line: usize,
    /// The first node's id, or the user's.
    pub source: String,
    /// The second node's id, or the item's.
    pub target: String,
}

/// The nodes in `file`, one a line or in a table's column. `knows` settles a header, and filters nothing.
pub fn read_nodes(
    file: &InputFile,
    options: TableOptions,
    columns: &Columns,
    knows: &dyn Fn(&str) -> bool,
    notes: &mut Notes,
) -> Result<Vec<ListedNode>> {
    let mut expected = Expected::new(1, options, columns, knows);
    expected.names = columns.node.iter().map(|name| folded(name)).collect();
    expected.is_list = columns.node.is_none();
    file.read(&expected, notes, |content| {
        let Content::Table(table) = content else {
            fail!("it is a matrix, and a list of names is needed"; "save it as text, one a line");
        };
        let given = table.chosen(&columns.node, setting!("node_column"))?;
        let column = given.unwrap_or_else(|| nodes::likeliest(table, columns, knows));
        if table.width > 1 && given.is_none() {
            table.note(message!("read only {column}"; "a list has one node a line, and <node_column> chooses another"));
        }
        let node = |row: Row| {
            let (line, name) = (row.line, column.known_id(&row, knows)?.into());
            Ok(ListedNode { line, name })
        };
        table.ragged_rows().map(|row| node(row?)).collect()
    })
}

/// The pairs in `file`, which may be any edge list. `knows` settles a header, and filters nothing.
pub fn read_pairs(
    file: &InputFile,
    options: TableOptions,
    columns: &Columns,
    knows: &dyn Fn(&str) -> bool,
    notes: &mut Notes,
) -> Result<Vec<ListedPair>> {
    let pair = |(line, [source, target]): (usize, [String; 2])| ListedPair {
        line,
        source,
        target,
    };
    let expected = Expected::new(2, options, columns, knows);
    file.read(&expected, notes, |content| match content {
        Content::Table(table) if table.ragged_rows().next().is_none() => Ok(Vec::new()),
        Content::Table(table) => {
            table.require_rows()?;
            let ends = ends::find(table, columns)?;
            if columns.source.is_none() && columns.target.is_none() {
                const LISTS: &str = "if a line is a node and then all that it is paired with, pass <lists>; else give one pair a line";
                ends::check_is_no_list(table, ends, LISTS)?;
            }
            let of_row = |row: Row| {
                let [source, target] = ends.map(|end| end.known_id(&row, knows).map(String::from));
                Ok(pair((row.line, [source?, target?])))
            };
            table.ragged_rows().map(|row| of_row(row?)).collect()
        }
        Content::Arrays(arrays, _) => {
            let (matrix, mut pairs) = (arrays.main(ADJACENCY)?, Vec::new());
            match pairs_in(&matrix) {
                Some(listed) => pairs.extend(listed),
                None => matrix.for_each(|a, b, _| pairs.push([a.to_string(), b.to_string()]))?,
            }
            Ok((1..).zip(pairs).map(pair).collect())
        }
    })
}
