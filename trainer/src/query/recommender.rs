//! The runtime's queries, with the memory they need.

use anyhow::Result;
use rayon::prelude::*;
use sneq_formats::model::Model;
use sneq_runtime::retrieve::{Error, Filter, Hit, Query, Retriever, Scan};

/// The queries that share a pass over the codes. Their tables stay in the cache together.
const SHARING: usize = 16;
/// The nodes that each takes in its turn: 48 KiB of default codes.
const STEP: u32 = 8192;

/// A model and a workspace for it. Make one a thread.
pub(crate) struct Recommender<'a> {
    model: &'a Model<'a>,
    workspace: Vec<u8>,
}

impl<'a> Recommender<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        Recommender {
            model,
            workspace: vec![0; Scan::Fast.workspace_bytes(model)],
        }
    }

    /// For pair scores and classes.
    pub fn retriever(&mut self) -> Retriever<'_> {
        Retriever::new(self.model, Scan::Fast, &mut self.workspace)
            .expect("the workspace was sized for the model")
    }

    /// The best `k` answers, or as many as exist.
    pub fn top_k(&mut self, query: Query<'_>, filter: &Filter<'_>, k: usize) -> Result<Vec<Hit>> {
        let mut hits = room_for(self.model, k);
        Ok(self.retriever().top_k(query, filter, &mut hits)?.to_vec())
    }
}

pub(super) fn room_for(model: &Model<'_>, k: usize) -> Vec<Hit> {
    vec![Hit::default(); k.min(model.candidates().len())]
}

/// The best `k` answers for each of `nodes`, on every core. `filter` is given the node.
pub(crate) fn top_k_of_each<'f>(
    model: &Model<'_>,
    nodes: &[u32],
    k: usize,
    filter: impl Fn(u32) -> Filter<'f> + Sync,
) -> Result<Vec<Vec<Hit>>> {
    let share_a_pass = |recommenders: &mut Vec<Recommender<'_>>, nodes: &[u32]| {
        let filters: Vec<_> = nodes.iter().map(|&node| filter(node)).collect();
        let mut hits = vec![room_for(model, k); nodes.len()];
        let mut retrievers: Vec<_> = recommenders
            .iter_mut()
            .map(Recommender::retriever)
            .collect();
        let mut searches = (retrievers
            .iter_mut()
            .zip(nodes)
            .zip(&filters)
            .zip(&mut hits))
        .map(|(((retriever, &node), filter), hits)| {
            retriever.search(Query::Node(node), filter, hits)
        })
        .collect::<Result<Vec<_>, Error>>()?;
        while searches
            .iter_mut()
            .fold(false, |more, search| search.advance(STEP) | more)
        {}
        Ok(searches
            .into_iter()
            .map(|search| search.finish().to_vec())
            .collect())
    };
    let answers: Result<Vec<Vec<_>>> = (nodes.par_chunks(SHARING))
        .map_init(
            || (0..SHARING).map(|_| Recommender::new(model)).collect(),
            share_a_pass,
        )
        .collect();
    Ok(answers?.into_iter().flatten().collect())
}
