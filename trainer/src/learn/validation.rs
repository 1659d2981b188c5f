//! The validation pairs: all that training may steer by.

use std::borrow::Cow;

use rayon::prelude::*;
use sneq_input::{Sparse, SparseRows};

use super::direction::{outgoing, ways};
use super::embedding::FloatModel;
use super::task::TrainingTask;
use crate::math::graph::Pair;

/// With fewer pairs any figure is noise.
pub(super) const FEWEST_PAIRS: usize = 30;

pub(super) struct Validation<'a> {
    /// The nodes that are no answers to each.
    known: Cow<'a, Sparse>,
    first_candidate: usize,
    /// A query, and the node that it should find.
    pairs: Vec<Pair>,
}

impl<'a> Validation<'a> {
    /// `None` when the graph is too small to spare enough pairs.
    pub fn new(task: &TrainingTask<'a>) -> Option<Self> {
        let first_candidate = task.dataset.users.unwrap_or(0);
        let pairs = (task.validation.iter())
            .flat_map(|&pair| ways(task.dataset, pair))
            .collect();
        (task.validation.len() >= FEWEST_PAIRS).then_some(Validation {
            known: outgoing(task.dataset, task.graph),
            first_candidate,
            pairs,
        })
    }

    /// Whether `node` could be an answer for `query`.
    pub fn is_open(&self, query: u32, node: u32) -> bool {
        node as usize >= self.first_candidate && node != query && !self.known.contains(query, node)
    }

    /// Calls `judge` on up to `most` pairs, each with its query's score for every node.
    pub fn map_pairs<R: Send>(
        &self,
        embedding: &FloatModel,
        most: usize,
        judge: impl Fn(Pair, &[f32]) -> R + Sync,
    ) -> Vec<R> {
        let scorer = embedding.scorer();
        let judge_all = |pairs: &[Pair]| {
            let scores = scorer(&pairs.iter().map(|pair| pair[0]).collect::<Vec<_>>());
            pairs
                .iter()
                .zip(scores.rows())
                .map(|(&pair, scores)| judge(pair, scores))
                .collect::<Vec<_>>()
        };
        self.pairs[..most.min(self.pairs.len())]
            .par_chunks(16)
            .flat_map_iter(judge_all)
            .collect()
    }

    /// The mean of 1 / log₂(1 + rank), from 0 to 100: NDCG with no cut-off, which is steadier than NDCG@50.
    pub fn score(&self, embedding: &FloatModel) -> f32 {
        // Enough for a steady figure, and few enough to cost less than the steps between two checks.
        const MOST_QUERIES: usize = 1024;
        100.0 * self.mean(embedding, MOST_QUERIES, |rank| (1.0 + rank).log2().recip())
    }

    /// The mean logarithm of the rank. Unlike NDCG, it minds a near miss less than a wild one.
    pub fn log_rank(&self, embedding: &FloatModel) -> f32 {
        const MOST_QUERIES: usize = 4096;
        self.mean(embedding, MOST_QUERIES, f32::ln)
    }

    fn mean(&self, embedding: &FloatModel, most: usize, of_rank: fn(f32) -> f32) -> f32 {
        let values = self.map_pairs(embedding, most, |[query, target], scores| {
            let is_ahead = |score: &&f32| **score >= scores[target as usize];
            let known = self.known.columns(query as usize).iter().chain([&query]);
            let known = known
                .filter(|&&node| node as usize >= self.first_candidate)
                .map(|&node| &scores[node as usize]);
            let ahead = scores[self.first_candidate..]
                .iter()
                .filter(is_ahead)
                .count();
            of_rank((ahead - known.filter(is_ahead).count()).max(1) as f32)
        });
        values.iter().sum::<f32>() / values.len() as f32
    }
}
