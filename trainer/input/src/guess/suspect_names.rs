//! Names that are kept as typed, and look like mistakes.

use std::collections::HashMap;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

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
            cut_in_brackets(ids),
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

/// A delimiter inside `Point(1, 2)` leaves half of the brackets in each id.
fn cut_in_brackets(ids: &[String]) -> Option<Message> {
    let is_cut = |id: &&String| {
        let (opened, closed) = (id.rfind(['(', '[', '{']), id.rfind([')', ']', '}']));
        opened > closed || (opened.is_none() && closed.is_some())
    };
    let cut = ids.iter().filter(is_cut);
    (2 * cut.clone().count() > ids.len()).then(|| message!(
        "ids such as {} seem to be cut inside their brackets", quoted_list(cut.take(2)); "put them in quotes, or pass <delimiter>"
    ))
}

/// `name` as it looks: with its accents composed, and nothing that is invisible.
fn as_seen(name: &str) -> String {
    let is_invisible = |c: &char| {
        matches!(
            c,
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'
        )
    };
    name.nfkc().filter(|c| !is_invisible(c)).collect()
}

fn twins(names: &[String], kind: &str) -> Option<Message> {
    let first_alike = |key: fn(&str) -> String| {
        let mut seen = HashMap::new();
        let mut lettered =
            (names.iter()).filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit()));
        let twins = lettered.find_map(|name| Some([seen.insert(key(name), name)?, name]))?;
        Some(twins.map(|name| quoted(name)))
    };
    let is_plain = names.iter().all(|name| name.is_ascii());
    if let Some([first, second]) = if is_plain { None } else { first_alike(as_seen) } {
        return Some(message!(
            "{first} and {second} are two {kind}: they look alike, and differ in Unicode form (as NFC and NFD do) or in an invisible character";
            "if they are one, spell them alike"
        ));
    }
    let [first, second] = first_alike(|name| as_seen(name.trim_end_matches('.')).to_lowercase())?;
    Some(message!("{first} and {second} are two {kind}"; "if they are one, spell them alike"))
}

/// The end of a message, if one of the `unmatched` ids is a node but for its case, its Unicode form or its leading zeros.
pub fn near_match(unmatched: &[&String], nodes: impl Iterator<Item: AsRef<str>>) -> String {
    let loose = |id: &str| as_seen(id.trim_start_matches('0')).to_lowercase();
    let wanted: HashMap<String, &String> = unmatched.iter().map(|&id| (loose(id), id)).collect();
    let nodes = nodes.take_while(|_| !wanted.is_empty());
    let pair = |node: &str| Some([wanted.get(&loose(node))?, node].map(quoted));
    match nodes.filter_map(|node| pair(node.as_ref())).min() {
        Some([id, node]) => format!(", though {id} may be the graph's {node}"),
        None => String::new(),
    }
}
