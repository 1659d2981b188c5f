//! Names that are kept as typed, and look like slips.

use std::collections::{BTreeSet, HashMap};

use super::number::is_rounded;
use super::{Message, Notes, listed, quoted};
use crate::dataset::Dataset;
use crate::message;

/// Among numbered ids, up to one in this many that is no number stands out.
const STRAY_SHARE: usize = 10;

pub(super) fn notes(dataset: &Dataset) -> Notes {
    let (users, others) = dataset.names.split_at(dataset.users.unwrap_or(0));
    let of_ids = |ids| [rounded(ids).or_else(|| strays(ids)), twins(ids, "nodes")];
    let of_classes = (dataset.labels.iter()).map(|labels| twins(&labels.classes, "classes"));
    let notes = [users, others]
        .into_iter()
        .flat_map(of_ids)
        .chain(of_classes);
    notes.flatten().collect()
}

/// What would make a comparison with these true classes mislead.
pub(super) fn of_truth(truth: &[Option<String>]) -> Option<Message> {
    let labels = || truth.iter().flatten();
    let classes = Vec::from_iter(BTreeSet::from_iter(labels()).into_iter().cloned());
    if classes.len() > 2 && classes.len() == labels().count() {
        return Some(message!(
            "no two points share a class, so {} may be an id", quoted(&classes[0]);
            "add a column of classes, or pass <label_column>"
        ));
    }
    twins(&classes, "classes")
}

fn rounded(ids: &[String]) -> Option<Message> {
    let id = quoted(ids.iter().find(|id| is_rounded(id))?);
    Some(message!(
        "ids such as {id} were rounded by a spreadsheet, so distinct ones may have merged";
        "export that column as text"
    ))
}

/// A `NULL` among numbers would join all the rows that lack an id.
fn strays(ids: &[String]) -> Option<Message> {
    let strays: Vec<&String> = ids
        .iter()
        .filter(|id| id.parse::<i128>().is_err())
        .collect();
    (1..=ids.len() / STRAY_SHARE).contains(&strays.len()).then(|| {
        let strays = listed(strays.iter().map(|id| quoted(id)));
        message!(
            "the ids are whole numbers, except for {strays}"; "if those are no nodes, correct their rows"
        )
    })
}

fn twins(names: &[String], kind: &str) -> Option<Message> {
    let mut seen = HashMap::new();
    let mut lettered = names
        .iter()
        .filter(|name| name.contains(char::is_alphabetic));
    let (first, second) =
        lettered.find_map(|name| Some((seen.insert(name.to_lowercase(), name)?, name)))?;
    Some(message!(
        "{} and {} are two {kind}", quoted(first), quoted(second); "if they are one, spell them alike"
    ))
}

/// The end of a message, if one of the `unmatched` ids is a node but for its case or its leading zeros.
pub(super) fn near_match<'a>(
    unmatched: &[&String],
    nodes: impl Iterator<Item = &'a String>,
) -> String {
    let loose = |id: &String| id.trim_start_matches('0').to_lowercase();
    let wanted: HashMap<String, &String> = unmatched.iter().map(|&id| (loose(id), id)).collect();
    let nodes = nodes.take_while(|_| !wanted.is_empty());
    let pairs = nodes.filter_map(|node| Some((*wanted.get(&loose(node))?, node)));
    pairs.min().map_or(String::new(), |(id, node)| {
        format!(
            ", though {} may be the graph's {}",
            quoted(id),
            quoted(node)
        )
    })
}
