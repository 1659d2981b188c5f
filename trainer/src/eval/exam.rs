//! Testing one method on one split.

use rayon::prelude::*;
use sneq_input::{Dataset, Sparse, SparseRows};

use super::figures::MethodFigures;
use super::methods::{RankingMethod, Rules};
use super::metrics;
use super::protocol::known_edges;
use super::split::Split;
use crate::error::Result;
use crate::math::graph::Pair;
use crate::math::ranking::best;
use crate::progress::Progress;

/// F1 is measured on a sample of the nodes when there are more.
const MOST_CLASSIFIED: usize = 20_000;

pub(super) struct Exam<'a> {
    pub dataset: &'a Dataset,
    pub split: &'a Split,
    /// The test pairs as a graph.
    pub truth: Sparse,
    /// Where a ranking is cut off.
    pub depth: usize,
    pub is_paper: bool,
    pub progress: Progress<'a>,
}

impl Exam<'_> {
    /// Adds this run's metrics to the `figures` of `method`.
    pub fn test(&self, method: &dyn RankingMethod, figures: &mut MethodFigures) -> Result<()> {
        let (Exam { dataset, split, .. }, name) = (self, figures.method);
        let edges = self.pair_scores(name, method, &split.test[..split.scored])?;
        let non_edges = self.pair_scores(name, method, &split.non_edges)?;
        figures.auc.0.push(metrics::auc(&edges, non_edges));
        let judge = |hidden, relevant| self.ndcg_and_recall(name, method, hidden, relevant);
        let [ndcg, recall] = judge(Some(split.hidden()), &self.truth)?;
        figures.ndcg.0.push(ndcg);
        figures.recall.0.push(recall);
        // A model with edges hides its neighbours whatever it is asked, and a history is never recommended.
        if self.is_paper && name != "codes+edges" && dataset.users.is_none() {
            figures
                .ndcg_all
                .0
                .push(judge(None, known_edges(dataset))?[0]);
        }
        if let Some([micro, r#macro]) = self.f1(method) {
            figures.micro_f1.0.push(micro);
            figures.macro_f1.0.push(r#macro);
        }
        Ok(())
    }

    /// score(a→b) + score(b→a), or the first alone where an edge has a direction.
    fn pair_scores(
        &self,
        stage: &'static str,
        method: &dyn RankingMethod,
        pairs: &[Pair],
    ) -> Result<Vec<f64>> {
        let pairs = &pairs[..pairs.len().min(method.most_pairs())];
        self.progress.in_stretches(stage, pairs, |pairs| {
            let mut scores = method.scores(pairs)?;
            if self.dataset.users.is_none() && self.dataset.arcs.is_none() {
                let back: Vec<_> = pairs.iter().map(|&[a, b]| [b, a]).collect();
                (scores.iter_mut().zip(method.scores(&back)?))
                    .for_each(|(score, back)| *score += back);
            }
            Ok(scores)
        })
    }

    fn ndcg_and_recall(
        &self,
        stage: &'static str,
        method: &dyn RankingMethod,
        hidden: Option<&Sparse>,
        relevant: &Sparse,
    ) -> Result<[f64; 2]> {
        let rules = Rules {
            depth: self.depth,
            first_candidate: self.dataset.users.unwrap_or(0) as u32,
            hidden,
        };
        let queries = &self.split.queries;
        let rank = |queries: &[u32]| method.rankings(queries, &rules);
        let rankings = self.progress.in_stretches(stage, queries, rank)?;
        let mean = |metric: &dyn Fn(&[u32], &[u32]) -> f64| {
            let lists = rankings.iter().zip(queries);
            let values =
                lists.map(|(ranking, &query)| metric(ranking, relevant.columns(query as usize)));
            values.sum::<f64>() / queries.len() as f64
        };
        let ndcg =
            |ranking: &[u32], relevant: &[u32]| metrics::ndcg(ranking, relevant, rules.depth);
        Ok([mean(&ndcg), mean(&metrics::recall)])
    }

    /// Each node gets as many of its best classes as it has true ones.
    fn f1(&self, method: &dyn RankingMethod) -> Option<[f64; 2]> {
        let labels = self
            .dataset
            .labels
            .as_ref()
            .filter(|_| !self.split.unlabelled.is_empty())?;
        let guess = |&node: &u32| {
            let truth = labels.membership.columns(node as usize);
            Some((
                best(&method.class_scores(node)?, truth.len(), |_| true),
                truth,
            ))
        };
        let guesses: Option<Vec<_>> = self
            .split
            .unlabelled
            .par_iter()
            .take(MOST_CLASSIFIED)
            .map(guess)
            .collect();
        Some(metrics::f1(labels.classes.len(), guesses?.into_iter()))
    }
}
