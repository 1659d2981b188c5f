//! The answer to "should I use this?", in a sentence.

use sneq_input::{counted, message};

use super::figures::MethodFigures;
use crate::learn::{LinkCount, Settings};
use crate::progress::Progress;

pub(super) const CODES: &str = "codes";
pub(super) const POPULARITY: &str = "popularity";
pub(super) const TABLE: &str = "table";
/// With fewer lists to judge, a lead is more likely luck than not.
const FEWEST_QUERIES: usize = 30;

/// The row of the file that `settings` would write.
pub(super) fn whole_model(settings: &Settings) -> &'static str {
    match settings.links {
        _ if settings.with_edges => "codes+edges",
        LinkCount::NONE => CODES,
        _ => "codes+links",
    }
}

/// Warns of each simple rival that ranks better than the model, or else notes its lead over the table.
pub(super) fn pronounce(
    rows: &[MethodFigures],
    settings: &Settings,
    depth: usize,
    queries: usize,
    progress: Progress,
) {
    let figures = |method: &str| {
        let row = rows.iter().find(|row| row.method == method)?;
        row.recall.mean().zip(row.ndcg.mean())
    };
    let [Some(own), Some(table), Some(popularity)] =
        [whole_model(settings), TABLE, POPULARITY].map(figures)
    else {
        return;
    };
    if queries < FEWEST_QUERIES {
        return progress.warn(message!(
            "{} cannot tell whether the model beats a neighbour table", counted(queries, "tested list");
            "test on more data, or with another <split>"
        ));
    }
    let against = |[a, b]: [(f64, f64); 2]| {
        format!(
            "recall@{depth} {:.2} against {:.2}, NDCG@{depth} {:.2} against {:.2}",
            a.0, b.0, a.1, b.1
        )
    };
    if popularity.1 > own.1 {
        progress.warn(message!(
            "one list of the most popular, for everyone, beats the model: {}",
            against([popularity, own])
        ));
    }
    let remedy = match settings.links {
        LinkCount::Auto => "on this data, use the table",
        _ if settings.with_edges => "try <links> auto with <max_size>, in place of <with_edges>",
        _ => "try <links> auto with <max_size>",
    };
    let lead = against([table, own]);
    match (table.0 > own.0, table.1 > own.1) {
        (true, true) => {
            progress.warn(message!("a neighbour table of the same bytes wins: {lead}"; remedy))
        }
        (true, false) => progress.warn(message!(
            "a neighbour table of the same bytes wins on recall, though not on NDCG: {lead}"
        )),
        (false, true) => progress.warn(message!(
            "a neighbour table of the same bytes wins on NDCG, though not on recall: {lead}"
        )),
        _ if own == table => progress.note(message!(
            "the model ties with a neighbour table of the same bytes: {lead}"
        )),
        _ => progress.note(message!(
            "the model beats a neighbour table of the same bytes: {}",
            against([own, table])
        )),
    }
}
