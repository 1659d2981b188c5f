//! A long list in a small stack.

use sneq_formats::message::{MAX_HITS, ModelFault, Refusal};
use sneq_formats::model::Model;

use crate::fixed;
use crate::retrieve::{Error, Filter, Hit, Query, Retriever, Scan};

/// The ranks that one scan finds. Later ones take another, since all of them at once would fill a small chip's stack.
const SCAN_HITS: usize = 2 * MAX_HITS;

/// A hit as a reply holds it.
pub(super) type Record = [u8; 12];

pub(super) fn retriever<'a>(
    model: &'a Model<'a>,
    workspace: &'a mut [u8],
) -> Result<Retriever<'a>, Refusal> {
    let fast_fits = Scan::Fast.workspace_bytes(model) <= workspace.len();
    let scan = if fast_fits { Scan::Fast } else { Scan::Small };
    Retriever::new(model, scan, workspace).map_err(refusal)
}

/// Calls `visit` with each rank, from 0, and its hit, for as many as `ranked` has room for. Returns how many exist.
#[inline(never)]
pub(super) fn for_each_rank(
    retriever: &mut Retriever<'_>,
    query: Query<'_>,
    filter: Filter<'_>,
    ranked: &mut [u32],
    visit: &mut dyn FnMut(usize, Hit),
) -> Result<usize, Refusal> {
    let (hits, mut found) = (&mut [Hit::default(); SCAN_HITS], 0);
    loop {
        let (earlier, later) = fixed::split(ranked, found);
        let is_next = |node| earlier.iter().all(|&other| other != node);
        let hits = &mut hits[..SCAN_HITS.min(later.len())];
        let best = (retriever.top_k(query, &filter.matching(&is_next), hits)).map_err(refusal)?;
        for (&hit, place) in best.iter().zip(later) {
            visit(found, hit);
            (*place, found) = (hit.node, found + 1);
        }
        if best.len() < SCAN_HITS || found == ranked.len() {
            return Ok(found);
        }
    }
}

pub(super) fn refusal(error: Error) -> Refusal {
    match error {
        Error::Workspace { needed } => Refusal::Workspace {
            needed: needed as u32,
        },
        Error::UnknownNode { .. } => Refusal::UnknownNode,
        Error::EdgesNotBuilt | Error::LinksNotBuilt => Refusal::NoModel(ModelFault::UnknownSection),
        Error::NoClasses => Refusal::NoClasses,
        Error::NothingPopular => Refusal::NothingPopular,
        _ => Refusal::OutOfRange,
    }
}
