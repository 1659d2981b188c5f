//! Lists of nodes and of pairs, in the file's order, to ask a model about.

use crate::error::{Result, fail, setting};
use crate::message;

use super::arrays::ADJACENCY;
use super::source::{Content, Source};
use super::table::{Expected, Row, Table};
use super::{Columns, Notes, TableOptions, edges};

pub struct ListedNode {
    pub line: usize,
    pub name: String,
}

pub struct ListedPair {
    pub line: usize,
    pub source: String,
    pub target: String,
}

fn table(content: Content<'_>) -> Result<Table<'_>> {
    match content {
        Content::Table(table) => Ok(table),
        Content::Arrays(_) => {
            fail!("it is a matrix, and a list of names is needed"; "save it as text, one a line")
        }
    }
}

/// The nodes in `source`, one a line or in a table's column. `knows` settles a header, and filters nothing.
pub fn read_nodes(
    source: &Source,
    options: TableOptions,
    columns: &Columns,
    knows: &dyn Fn(&str) -> bool,
    notes: &mut Notes,
) -> Result<Vec<ListedNode>> {
    let expected = Expected {
        is_list: columns.node.is_none(),
        ..Expected::new(options, 1)
            .knowing(knows)
            .naming(&columns.node)
    };
    source.read(&expected, notes, |content, notes| {
        let table = table(content)?;
        let column = match &columns.node {
            Some(name) => table.column(name, setting!("node_column"))?,
            None => columns.node(&table, knows, notes),
        };
        if table.width() > 1 && columns.node.is_none() {
            notes.push(message!(
                "read only {}", table.title(column);
                "a list has one node a line, and <node_column> chooses another"
            ));
        }
        let nodes = table.rows().map(|row| {
            let row = row?;
            Ok(ListedNode {
                line: row.line,
                name: as_known(&table, &row, column, knows)?,
            })
        });
        nodes.collect()
    })
}

/// The pairs in `source`, which may be any edge list. `knows` settles a header, and filters nothing.
pub fn read_pairs(
    source: &Source,
    options: TableOptions,
    columns: &Columns,
    knows: &dyn Fn(&str) -> bool,
    notes: &mut Notes,
) -> Result<Vec<ListedPair>> {
    let expected = Expected::new(options, 2)
        .knowing(knows)
        .naming(columns.of_pairs());
    source.read(&expected, notes, |content, notes| {
        let table = match content {
            Content::Table(table) => table,
            Content::Arrays(mut arrays) => {
                let pairs = edges::pairs_of_matrix(&arrays.main(ADJACENCY)?)?;
                return Ok((1..)
                    .zip(pairs)
                    .map(|(line, [source, target])| ListedPair {
                        line,
                        source,
                        target,
                    })
                    .collect());
            }
        };
        if table.rows().next().is_none() {
            return Ok(Vec::new());
        }
        table.require_rows()?;
        let [source, target] = columns.ends(&table, notes)?;
        let pairs = table.rows().map(|row| {
            let row = row?;
            let name = |column| as_known(&table, &row, column, knows);
            Ok(ListedPair {
                line: row.line,
                source: name(source)?,
                target: name(target)?,
            })
        });
        pairs.collect()
    })
}

/// The id in a cell. `7.0` is `7` only where the model has no node `7.0`.
fn as_known(
    table: &Table,
    row: &Row,
    column: usize,
    knows: &dyn Fn(&str) -> bool,
) -> Result<String> {
    let id = table.id(row, column)?;
    let typed = row.cell(column);
    Ok(if id != typed && knows(typed) {
        typed.to_owned()
    } else {
        id.into_owned()
    })
}
