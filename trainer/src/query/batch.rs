//! Many queries at once, on every core.

use rayon::prelude::*;
use sneq_formats::model::Model;
use sneq_runtime::retrieve::{Error, Filter, Hit, Query};

use crate::error::Result;
use crate::model_file::ModelFile;
use crate::recommender::{Recommender, room_for};

/// The queries that share a pass over the codes. Their tables stay in the cache together.
const SHARING: usize = 16;
/// The nodes that each takes in its turn: 48 KiB of default codes.
const STEP: u32 = 8192;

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

/// As [`top_k_of_each`], but each query visits only `share` of the candidates, in the cells that suit it best.
pub(super) fn approximate_top_k_of_each<'f>(
    model: &ModelFile,
    share: f64,
    nodes: &[u32],
    k: usize,
    filter: impl Fn(u32) -> Filter<'f> + Sync,
) -> Result<Vec<Vec<Hit>>> {
    let (cells, model) = (model.cells(), model.view());
    let visited = (share * model.candidates().len() as f64).ceil() as u32;
    let lists = nodes.par_iter().map_init(
        || (Recommender::new(model), room_for(model, k)),
        |(recommender, hits), &node| {
            let (mut retriever, query) = (recommender.retriever(), Query::Node(node));
            let best = retriever.approximate_top_k(cells, visited, query, &filter(node), hits)?;
            Ok(best.to_vec())
        },
    );
    lists.collect()
}
