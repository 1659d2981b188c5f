//! Vectors with their ids, as other tools save embeddings.

use std::collections::HashMap;

use super::content::Content;
use super::points::{FilePoints, from_arrays, from_table};
use crate::data::names::check_name;
use crate::decode::arrays::ATTRIBUTES;
use crate::decode::column::Column;
use crate::decode::file::InputFile;
use crate::decode::matrix::FileMatrix;
use crate::decode::table::Table;
use crate::error::{At, Result};
use crate::guess::expected::Expected;
use crate::guess::points::{vector_ids, vector_lists};
use crate::message::{Notes, quoted};
use crate::settings::{Columns, TableOptions};

/// The vectors in `file`, with their ids if it has a column of them, and any titles that `columns` asks for.
pub fn read_vectors(
    file: &InputFile,
    options: TableOptions,
    columns: &Columns,
    notes: &mut Notes,
) -> Result<(FilePoints, Option<Vec<String>>)> {
    let expected = Expected::new(0, options, columns, &|_| false);
    file.read(&expected, notes, |content| match content {
        Content::Table(table) => of_table(table, columns),
        Content::Arrays(arrays, _) => {
            let mut points = from_arrays(arrays, columns, None)?;
            // One vector is often saved with one axis.
            if matches!(&*arrays.main(ATTRIBUTES)?, FileMatrix::Dense(array) if array.axes() == 1) {
                points.dims = points.count();
            }
            let texts = |name: &String| -> Result<Vec<String>> { arrays.array(name)?.texts() };
            let [ids, titles] =
                [&columns.node, &columns.display_name].map(|name| name.as_ref().map(texts));
            points.ids = ids.transpose()?.unwrap_or_default();
            points.ids.iter().try_for_each(|id| check_name(id))?;
            Ok((points, titles.transpose()?))
        }
    })
}

fn of_table(table: &Table, columns: &Columns) -> Result<(FilePoints, Option<Vec<String>>)> {
    table.require_rows()?;
    let title = table.chosen(&columns.display_name, setting!("name_column"))?;
    let given = table.chosen(&columns.node, setting!("node_column"))?;
    let mut columns = columns.clone();
    let lists = vector_lists(table, &columns);
    columns.only.extend(lists.map(Column::name_or_number));
    let is_spare =
        |column: &Column| ![lists, title].contains(&Some(*column)) && column.never_repeats();
    let beside_lists = || lists.and_then(|_| table.columns().find(is_spare));
    let id = given.or_else(|| vector_ids(table, &columns, title).or_else(beside_lists));
    if let (None, Some(id)) = (given, id) {
        table.note(message!("took {id} for the ids"; "<node_column> chooses another"));
    }
    let taken = Vec::from_iter([id, title].into_iter().flatten());
    let mut points = from_table(table, &columns, None, false, &taken)?;
    let (mut titles, mut lines) = (Vec::new(), HashMap::new());
    for row in table.rows().take_while(|_| id.or(title).is_some()) {
        let row = row?;
        if let Some(column) = id {
            let name = column.id(&row)?.into_owned();
            check_name(&name).at(|| column.place(&row))?;
            if let Some(first) = lines.insert(name.clone(), row.line) {
                fail!("{}: {} has a vector on {} too", column.place(&row), quoted(&name), table.line(first);
                    "keep one of them, or choose the ids with <node_column>");
            }
            points.ids.push(name);
        }
        if let Some(column) = title {
            check_name(column.cell(&row)).at(|| column.place(&row))?;
            titles.push(column.cell(&row).to_owned());
        }
    }
    Ok((points, title.map(|_| titles)))
}
