//! Names that are kept as typed, and look like mistakes.

use std::collections::HashMap;

use itertools::Itertools;

use crate::data::dataset::Dataset;
use crate::decode::number::is_rounded;
use crate::message::{Message, Notes, quoted, quoted_list};

/// Among numbered ids, up to one in this many that is no number stands out.
const WORDS_AMONG_NUMBERS: usize = 10;

pub fn of_graph(dataset: &Dataset) -> Notes {
    let (users, others) = dataset.names.split_at(dataset.users.unwrap_or(0));
    let of_ids = |ids| {
        [
            rounded(ids).or_else(|| words_among_numbers(ids)),
            twins(ids, "nodes"),
        ]
    };
    let of_classes = (dataset.labels.iter()).map(|labels| twins(&labels.classes, "classes"));
    let of_ids = [users, others].into_iter().flat_map(of_ids);
    of_ids.chain(of_classes).flatten().collect()
}

/// What would make a comparison with these true classes mislead.
pub fn of_truth(truth: &[Option<String>]) -> Option<Message> {
    let labels = truth.iter().flatten();
    let classes = labels.clone().unique().sorted().cloned().collect_vec();
    if classes.len() > 2 && classes.len() == labels.count() {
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
        "ids such as {id} were rounded by a spreadsheet, so distinct ones may have merged"; "export that column as text"
    ))
}

/// A `NULL` among numbers would join all the rows that lack an id.
fn words_among_numbers(ids: &[String]) -> Option<Message> {
    let words = ids.iter().filter(|id| id.parse::<i128>().is_err());
    let stand_out = (1..=ids.len() / WORDS_AMONG_NUMBERS).contains(&words.clone().count());
    stand_out.then(|| message!(
        "the ids are whole numbers, except for {}", quoted_list(words); "if those are no nodes, correct their rows"
    ))
}

fn twins(names: &[String], kind: &str) -> Option<Message> {
    let mut seen = HashMap::new();
    let mut lettered = (names.iter()).filter(|name| name.contains(char::is_alphabetic));
    let twins = lettered.find_map(|name| Some([seen.insert(name.to_lowercase(), name)?, name]))?;
    let [first, second] = twins.map(|name| quoted(name));
    Some(message!("{first} and {second} are two {kind}"; "if they are one, spell them alike"))
}

/// The end of a message, if one of the `unmatched` ids is a node but for its case or its leading zeros.
pub fn near_match<'a>(unmatched: &[&String], nodes: impl Iterator<Item = &'a String>) -> String {
    let loose = |id: &String| id.trim_start_matches('0').to_lowercase();
    let wanted: HashMap<String, &String> = unmatched.iter().map(|&id| (loose(id), id)).collect();
    let nodes = nodes.take_while(|_| !wanted.is_empty());
    let pairs = nodes.filter_map(|node| Some([*wanted.get(&loose(node))?, node]));
    match pairs.min().map(|pair| pair.map(|name| quoted(name))) {
        Some([id, node]) => format!(", though {id} may be the graph's {node}"),
        None => String::new(),
    }
}
