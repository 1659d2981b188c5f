//! Queries that skip most of a large model's nodes.

use anyhow::Result;
use rayon::prelude::*;
use sneq_formats::model::Model;
use sneq_runtime::retrieve::{Cells, Filter, Hit, Query};

use crate::recommender::{Recommender, room_for};

/// A model's cells, and the number of nodes that a query visits in them.
pub(crate) struct Shortcut<'a> {
    model: &'a Model<'a>,
    cells: Cells<'a>,
    nodes: u32,
}

impl<'a> Shortcut<'a> {
    /// Builds the cells in `memory`, for queries that visit `share` of the candidates.
    pub fn new(model: &'a Model<'a>, share: f64, memory: &'a mut Vec<u8>) -> Result<Self> {
        memory.resize(Cells::bytes(model), 0);
        Ok(Shortcut {
            model,
            cells: Cells::new(model, memory)?,
            nodes: (share * model.candidates().len() as f64).ceil() as u32,
        })
    }

    /// As [`top_k_of_each`](super::top_k_of_each).
    pub fn top_k_of_each<'f>(
        &self,
        nodes: &[u32],
        k: usize,
        filter: impl Fn(u32) -> Filter<'f> + Sync,
    ) -> Result<Vec<Vec<Hit>>> {
        (nodes.par_iter())
            .map_init(
                || (Recommender::new(self.model), room_for(self.model, k)),
                |(recommender, hits), &node| {
                    let mut retriever = recommender.retriever();
                    let best = retriever.approximate_top_k(
                        &self.cells,
                        self.nodes,
                        Query::Node(node),
                        &filter(node),
                        hits,
                    )?;
                    Ok(best.to_vec())
                },
            )
            .collect()
    }
}
