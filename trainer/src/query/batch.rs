//! Many queries at once, on every core.

use rayon::prelude::*;
use sneq_runtime::retrieve::{Filter, Hit, Query};

use crate::error::Result;
use crate::model_file::ModelFile;
use crate::recommender::{Recommender, room_for};

/// The queries that share a pass over the codes. Their tables stay in the cache together.
const SHARING: usize = 16;
/// The nodes that each takes in its turn: 96 KiB of default codes.
const STEP: u32 = 16_384;

/// The best `k` answers for each of `queries`, under the filter that `filter` gives for its place among them. With
/// `visit`, each searches only that share of the candidates, in the cells that suit it best.
pub(super) fn top_k_of_each<'f>(
    file: &ModelFile,
    visit: Option<f64>,
    queries: &[Query<'_>],
    k: usize,
    filter: impl Fn(usize) -> Filter<'f> + Sync,
) -> Result<Vec<Vec<Hit>>> {
    let model = file.view();
    if let Some(share) = visit {
        let visited = (share * model.candidates().len() as f64).ceil() as u32;
        let built = model.cells().is_none().then(|| file.cells());
        // A model's own cells give what a device does, and a device has no index of hubs.
        let indexed = built.map(|_| file.recommenders(queries.len()));
        let recommender = || indexed.map_or_else(|| Recommender::new(model), |indexed| indexed());
        let memory = || (recommender(), room_for(model, k));
        let lists = (queries.par_iter().enumerate()).map_init(
            memory,
            |(recommender, hits), (place, &query)| {
                let mut retriever = recommender.retriever();
                let filter = &filter(place);
                let best = match built {
                    Some(cells) => {
                        retriever.approximate_top_k(cells, visited, query, filter, hits)?
                    }
                    None => retriever.top_k_in_cells(visited, query, filter, hits)?,
                };
                Ok(best.to_vec())
            },
        );
        return lists.collect();
    }
    let recommender = file.recommenders(queries.len());
    let share_a_pass = |recommenders: &mut Vec<Recommender<'_>>,
                        (group, queries): (usize, &[Query<'_>])| {
        let filters = Vec::from_iter((group * SHARING..).take(queries.len()).map(&filter));
        let mut hits = vec![room_for(model, k); queries.len()];
        let mut retrievers = Vec::from_iter(recommenders.iter_mut().map(Recommender::retriever));
        let mut searches = Vec::new();
        for (at, (retriever, hits)) in retrievers.iter_mut().zip(&mut hits).enumerate() {
            searches.push(retriever.search(queries[at], &filters[at], hits)?);
        }
        while (searches.iter_mut()).fold(false, |more, search| search.advance(STEP) | more) {}
        let lists = searches.into_iter().map(|search| search.finish().to_vec());
        Ok(lists.collect())
    };
    let memory = || {
        (0..SHARING.min(queries.len()))
            .map(|_| recommender())
            .collect()
    };
    let lists = queries
        .par_chunks(SHARING)
        .enumerate()
        .map_init(memory, share_a_pass);
    Ok(lists.collect::<Result<Vec<Vec<_>>>>()?.concat())
}
