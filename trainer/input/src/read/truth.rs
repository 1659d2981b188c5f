//! The true classes that a clustering is compared with.

use super::content::Content;
use super::labels::{self, Labelled};
use crate::decode::file::InputFile;
use crate::error::{At, Result};
use crate::guess::expected::Expected;
use crate::guess::labels::{LabelCells, Places, in_order, keyed_by_ids};
use crate::guess::suspect_names;
use crate::message::{Notes, counted};
use crate::settings::{Columns, TableOptions};

/// The class of each of `names`, where `file` gives one: the first, where it gives several.
/// Points, whose `names` are row numbers, may also have `ids` from their file.
pub fn read_truth(
    file: &InputFile,
    options: TableOptions,
    columns: &Columns,
    names: &[String],
    ids: &[String],
    notes: &mut Notes,
) -> Result<Vec<Option<String>>> {
    let places = [names, ids].map(|all| Places::from_iter(all.iter().map(String::as_str).zip(0..)));
    let [by_name, by_id] = &places;
    let knows = |name: &str| by_name.contains_key(name);
    let knows_either = |name: &str| knows(name) || by_id.contains_key(name);
    let expected = Expected::labels(names.len(), options, columns, &knows_either);
    let (labelled, places) = file.read(&expected, notes, |content| {
        let table = match content {
            Content::Arrays(arrays, _) => {
                return Ok((labels::from_arrays(arrays, columns)?, by_name));
            }
            Content::Table(table) => table,
        };
        if let Some([key, label]) = keyed_by_ids(table, columns, &places)? {
            return Ok((
                labels::by_node(table, key, LabelCells::Column(label))?,
                by_id,
            ));
        }
        let labelled = match in_order(table, columns, &knows, names.len())? {
            Some(label) => (table
                .ragged_rows()
                .map(|row| Ok(labels::in_cell(label, &row?))))
            .collect(),
            None => labels::from_table(table, columns, &knows),
        };
        Ok((labelled?, by_name))
    })?;
    let (truth, unmatched) = first_classes(labelled, places, names.len()).at(|| file.name())?;
    let rows = counted(unmatched, "row");
    let unmatched = (unmatched > 0).then(|| message!("{rows} matched nothing that was clustered"));
    let own = unmatched.into_iter().chain(suspect_names::of_truth(&truth));
    notes.extend(own.map(|note| note.at(file.name())));
    Ok(truth)
}

/// The first class that `labelled` gives each of `count` points, and the number of its rows that name none.
fn first_classes(
    labelled: Labelled,
    places: &Places,
    count: usize,
) -> Result<(Vec<Option<String>>, usize)> {
    let firsts = (labelled.rows.into_iter()).map(|(name, all)| (name, all.into_iter().next()));
    if labelled.origin.is_none() {
        require!(
            firsts.len() == count,
            "it has {} for {}", counted(firsts.len(), "label"), counted(count, "point");
            "give one for each, or write point,label"
        );
        return Ok((firsts.map(|(_, label)| label).collect(), 0));
    }
    let (mut truth, mut unmatched) = (vec![None; count], 0);
    for (name, label) in firsts {
        match places.get(name.as_str()) {
            Some(&place) => truth[place] = truth[place].take().or(label),
            None => unmatched += 1,
        }
    }
    require!(
        truth.iter().any(Option::is_some),
        "none of its rows labels a clustered point";
        "it needs a column of the model's names, the points' ids or row numbers from 0, which <node_column> can choose"
    );
    Ok((truth, unmatched))
}
