//! How well an embedding ranks the validation pairs: the one figure that training may steer by.

use rayon::prelude::*;

use super::{Embedding, Job};
use crate::graph::Pair;
use crate::sparse::Csr;

/// Enough for a steady figure, and few enough to cost less than the steps between two checks.
const MOST_QUERIES: usize = 1024;
/// With fewer pairs the figure is noise.
const FEWEST_PAIRS: usize = 30;

pub(super) struct Validation<'a> {
    graph: &'a Csr,
    first_candidate: usize,
    /// A query, and the node that it should find.
    pairs: Vec<Pair>,
}

impl<'a> Validation<'a> {
    /// `None` when the graph is too small to spare enough pairs.
    pub fn new(job: &Job<'a>) -> Option<Self> {
        let first_candidate = job.dataset.users.unwrap_or(0);
        let directed = job.validation.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
        let pairs = directed
            .filter(|pair| pair[1] as usize >= first_candidate)
            .take(MOST_QUERIES)
            .collect();
        (job.validation.len() >= FEWEST_PAIRS).then_some(Validation {
            graph: job.graph,
            first_candidate,
            pairs,
        })
    }

    /// The mean of 1 / log₂(1 + rank), from 0 to 100: NDCG with no cut-off, which is steadier than NDCG@50.
    pub fn score(&self, embedding: &Embedding) -> f32 {
        let scorer = embedding.scorer();
        let gains = self.pairs.par_chunks(16).flat_map_iter(|pairs| {
            let scores = scorer(&pairs.iter().map(|pair| pair[0]).collect::<Vec<_>>());
            let gain = |(&[query, target], scores): (&Pair, &[f32])| {
                let is_ahead = |score: &&f32| **score >= scores[target as usize];
                let known = self.graph.columns(query as usize).iter().chain([&query]);
                let known = known
                    .filter(|&&node| node as usize >= self.first_candidate)
                    .map(|&node| &scores[node as usize]);
                let rank = scores[self.first_candidate..]
                    .iter()
                    .filter(is_ahead)
                    .count()
                    - known.filter(is_ahead).count();
                (1.0 + rank.max(1) as f32).log2().recip()
            };
            pairs
                .iter()
                .zip(scores.rows())
                .map(gain)
                .collect::<Vec<_>>()
        });
        100.0 * gains.collect::<Vec<_>>().iter().sum::<f32>() / self.pairs.len() as f32
    }
}
