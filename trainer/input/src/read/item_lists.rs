//! Lines that are a user and then their items, or items alone.

use std::borrow::Cow;

use super::content::Content;
use crate::data::draft::Draft;
use crate::decode::file::InputFile;
use crate::decode::json;
use crate::decode::number::{is_blank, is_one_of};
use crate::error::{At, Result};
use crate::guess::expected::{Expected, Knows};
use crate::guess::item_lists;
use crate::message::{Notes, counted, quoted};
use crate::settings::{Layout, TableOptions};

/// One line of a file of [`Layout::Lists`].
#[derive(Clone, Debug)]
pub struct ListedHistory {
    /// Where it is in the file, from 1.
    pub line: usize,
    /// Its first field.
    pub user: String,
    /// The others, in order and with repeats. There may be none.
    pub items: Vec<String>,
}

/// The lines of `file`, each a user and then their items. `knows` settles a header, and filters nothing.
pub fn read_histories(
    file: &InputFile,
    options: TableOptions,
    knows: &dyn Fn(&str) -> bool,
    notes: &mut Notes,
) -> Result<Vec<ListedHistory>> {
    let mut histories = Vec::new();
    for_each(
        file,
        (Layout::Lists, false),
        options,
        knows,
        notes,
        |line, user, items| {
            let (user, items) = (user.to_owned(), items.iter().map(Cow::to_string).collect());
            histories.push(ListedHistory { line, user, items });
            Ok(())
        },
    )?;
    Ok(histories)
}

/// Joins each line's user to its items, and returns what was read, for the summary.
pub fn add_edges(
    file: &InputFile,
    layout: Layout,
    options: TableOptions,
    knows: Knows,
    notes: &mut Notes,
    draft: &mut Draft,
) -> Result<String> {
    let (mut lines, mut count, mut longest) = (0, 0, 0);
    let form = (layout, draft.merges_early);
    for_each(file, form, options, knows, notes, |_, user, items| {
        (lines, count, longest) = (lines + 1, count + items.len(), items.len().max(longest));
        items
            .iter()
            .try_for_each(|item| draft.add_edge(user, item, 1.0))
    })?;
    let (noun, fewest) = if layout == Layout::Lists {
        ("list", 1)
    } else {
        ("basket", 2)
    };
    require!(
        longest >= fewest,
        "{}: no line has two cells", file.name(); "check the file, or pass <delimiter>"
    );
    Ok(format!(
        "{} of {} in all",
        counted(lines, noun),
        counted(count, "item")
    ))
}

/// Calls `visit` with the number, the user and the items of each line. A basket's user is the number of its line.
fn for_each(
    file: &InputFile,
    (layout, is_streamed): (Layout, bool),
    options: TableOptions,
    knows: Knows,
    notes: &mut Notes,
    mut visit: impl FnMut(usize, &str, &[Cow<str>]) -> Result<()>,
) -> Result<()> {
    let users = usize::from(layout == Layout::Lists);
    let mut expected = Expected::new(1, options, &Default::default(), knows);
    (expected.is_ragged, expected.is_streamed) = (true, is_streamed);
    file.read(&expected, notes, |content| {
        let Content::Table(table) = content else {
            fail!("it is a matrix, and lines of ids are needed"; "a matrix with a row for each user needs only <bipartite>");
        };
        item_lists::check(table, users, knows)?;
        let separator = item_lists::inner_separator(table, users, knows);
        if let Some(mark) = separator {
            table.note(message!("split {} into items at each {}", table.column(users), quoted(&mark.to_string())));
        }
        // R and databases fill short rows with a word for nothing.
        let is_padded = table.sample.iter().all(|row| row.cells.len() == table.width);
        let is_padding = |cell: &str| is_padded && (is_blank(cell) || is_one_of(cell, &["na", "nan"]));
        for row in table.ragged_rows() {
            let (row, mut items) = (row?, Vec::new());
            let user = match users {
                0 => row.line.to_string().into(),
                _ => table.column(0).id(&row)?,
            };
            for column in (users..row.extent()).map(|index| table.column(index)) {
                let cell = column.cell(&row);
                let is_whole = row.extent() > users + 1 || knows(cell);
                match (json::list(cell).filter(|_| !is_whole), separator) {
                    (Some(listed), _) => items = listed,
                    _ if cell.is_empty() || is_padding(cell) => {}
                    (_, Some(mark)) if !is_whole => items.extend(cell.split(mark).map(|item| item.trim().into())),
                    _ => items.push(column.known_id(&row, knows)?),
                }
            }
            items.retain(|item| !item.is_empty());
            visit(row.line, &user, &items).at(|| table.line(row.line))?;
        }
        Ok(())
    })
}
