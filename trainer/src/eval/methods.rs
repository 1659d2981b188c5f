//! The ways to rank that are compared: the model's codes, floats, and baselines that read the edges.

use rayon::prelude::*;
use sneq_formats::model::Model;
use sneq_input::{Dataset, Sparse, SparseRows};
use sneq_runtime::retrieve::{Filter, Query};

use super::pasts::past;
use crate::error::Result;
use crate::learn::classes::Classifier;
use crate::learn::direction;
use crate::learn::embedding::FloatModel;
use crate::math::dense::{Matrix, add_scaled, dot};
use crate::math::graph::{self, Pair};
use crate::math::random::Seed;
use crate::math::ranking::best;
use crate::recommender::Recommender;

/// What a ranking may hold.
pub(super) struct Rules<'a> {
    pub depth: usize,
    pub first_candidate: u32,
    /// Each node's neighbours here are left out of its ranking, as is the node itself.
    pub hidden: Option<&'a Sparse>,
}

impl Rules<'_> {
    fn allows(&self, query: u32, node: u32) -> bool {
        node >= self.first_candidate
            && node != query
            && !self
                .hidden
                .is_some_and(|hidden| hidden.contains(query, node))
    }

    fn rank(&self, queries: &[u32], scores: &Matrix) -> Vec<Vec<u32>> {
        let rank = |(&query, scores)| best(scores, self.depth, |node| self.allows(query, node));
        queries.iter().zip(scores.rows()).map(rank).collect()
    }
}

pub(super) trait RankingMethod: Sync {
    /// score(a→b) for each pair.
    fn scores(&self, pairs: &[Pair]) -> Result<Vec<f64>>;

    fn rankings(&self, queries: &[u32], rules: &Rules) -> Result<Vec<Vec<u32>>>;

    /// The score of each class for a node, if the method has classes.
    fn class_scores(&self, _node: u32) -> Option<Vec<f32>> {
        None
    }

    /// How many test pairs it can score in reasonable time.
    fn most_pairs(&self) -> usize {
        usize::MAX
    }
}

/// The queries whose scores for every node are held at once.
const QUERIES_AT_ONCE: usize = 16;

pub(super) fn rank_by_rows(
    queries: &[u32],
    rules: &Rules,
    rows: impl Fn(&[u32]) -> Matrix + Sync,
) -> Vec<Vec<u32>> {
    queries
        .par_chunks(QUERIES_AT_ONCE)
        .flat_map_iter(|queries| rules.rank(queries, &rows(queries)))
        .collect()
}

/// A saved model, through the integer runtime.
pub(super) struct StoredModel<'a> {
    pub model: Model<'a>,
    /// The users that an items-only model leaves out.
    pub left_out: u32,
    pub known: &'a Dataset,
}

impl StoredModel<'_> {
    /// Gives `answer` the query for `node`, and the number of nodes whose scores it adds up.
    fn ask<R>(&self, node: u32, answer: impl FnOnce(Query<'_>, usize) -> R) -> R {
        // Links start from items, so a model with them is asked by history even if it keeps its users.
        let by_means = self.model.ranks_by_means();
        if node >= self.left_out && !by_means {
            return answer(Query::Node(node - self.left_out), 1);
        }
        let history = Vec::from_iter(
            past(self.known, node)
                .iter()
                .map(|item| item - self.left_out),
        );
        answer(
            Query::History(&history),
            if by_means { 1 } else { history.len().max(1) },
        )
    }
}

impl RankingMethod for StoredModel<'_> {
    fn scores(&self, pairs: &[Pair]) -> Result<Vec<f64>> {
        let score = |recommender: &mut Recommender, &[a, b]: &Pair| {
            self.ask(a, |query, members| {
                Ok(
                    recommender.retriever().score(query, b - self.left_out)? as f64
                        / members as f64,
                )
            })
        };
        pairs
            .par_iter()
            .map_init(|| Recommender::new(&self.model), score)
            .collect()
    }

    fn rankings(&self, queries: &[u32], rules: &Rules) -> Result<Vec<Vec<u32>>> {
        let rank = |recommender: &mut Recommender, &asker: &u32| {
            let is_allowed = |node| rules.allows(asker, node + self.left_out);
            let hits = self.ask(asker, |query, _| {
                recommender.top_k(query, &Filter::default().matching(&is_allowed), rules.depth)
            })?;
            Ok(hits.iter().map(|hit| hit.node + self.left_out).collect())
        };
        queries
            .par_iter()
            .map_init(|| Recommender::new(&self.model), rank)
            .collect()
    }

    fn class_scores(&self, node: u32) -> Option<Vec<f32>> {
        let mut recommender = Recommender::new(&self.model);
        Some(
            recommender
                .retriever()
                .class_scores(node - self.left_out)
                .ok()?
                .map(|score| score as f32)
                .collect(),
        )
    }
}

/// Vectors in floats.
pub(super) struct FloatRanking {
    pub embedding: FloatModel,
    pub classifier: Option<Classifier>,
}

impl FloatRanking {
    /// Ranks by degree alone.
    pub fn popularity(known: &Dataset, graph: &Sparse) -> Self {
        FloatRanking {
            embedding: FloatModel::new(
                Matrix::zeros(graph.rows(), 1),
                direction::popularity(known, graph),
            ),
            classifier: None,
        }
    }
}

/// The signs of `bits` random projections of the centred vectors, so that products rank by Hamming distance.
/// The first `users` nodes are the mean of their neighbours in `histories`.
pub(super) fn sign_hash(
    vectors: &Matrix,
    bits: usize,
    users: usize,
    histories: &Sparse,
    seed: Seed,
) -> FloatModel {
    let mut signs = vectors.product(&Matrix::random(
        vectors.width(),
        bits,
        1.0,
        &mut seed.generator(),
    ));
    let centre = signs.mean();
    signs.update_rows(|_, row| {
        row.iter_mut()
            .zip(&centre)
            .for_each(|(value, centre)| *value = (*value - centre).signum())
    });
    let hashes = Matrix::from_rows(signs.height(), bits, |node, row| {
        match histories.columns(node) {
            items if node < users => items.iter().for_each(|&item| {
                add_scaled(row, (items.len() as f32).recip(), signs.row(item as usize))
            }),
            _ => row.copy_from_slice(signs.row(node)),
        }
    });
    FloatModel::new(hashes, vec![0.0; signs.height()])
}

impl RankingMethod for FloatRanking {
    fn scores(&self, pairs: &[Pair]) -> Result<Vec<f64>> {
        let FloatModel { vectors, bias, .. } = &self.embedding;
        let queries = (self.embedding).queries(&Vec::from_iter(pairs.iter().map(|pair| pair[0])));
        let score = |(query, &[_, b]): (_, &Pair)| {
            2.0 * dot(query, vectors.row(b as usize)) + bias[b as usize]
        };
        Ok(queries
            .rows()
            .zip(pairs)
            .map(score)
            .map(f64::from)
            .collect())
    }

    fn rankings(&self, queries: &[u32], rules: &Rules) -> Result<Vec<Vec<u32>>> {
        Ok(rank_by_rows(queries, rules, self.embedding.scorer()))
    }

    fn class_scores(&self, node: u32) -> Option<Vec<f32>> {
        Some(
            self.classifier
                .as_ref()?
                .scores(self.embedding.vectors.row(node as usize))
                .collect(),
        )
    }
}

/// Common neighbours, each weighing 1 / ln(its degree).
pub(super) struct AdamicAdar<'a>(pub &'a Sparse);

impl AdamicAdar<'_> {
    fn weight(&self, middle: u32) -> f32 {
        (self.0.columns(middle as usize).len().max(2) as f32)
            .ln()
            .recip()
    }
}

impl RankingMethod for AdamicAdar<'_> {
    fn scores(&self, pairs: &[Pair]) -> Result<Vec<f64>> {
        let score = |&[a, b]: &Pair| {
            let common = self
                .0
                .columns(a as usize)
                .iter()
                .filter(|&&middle| self.0.contains(b, middle));
            common
                .map(|&middle| f64::from(self.weight(middle)))
                .sum::<f64>()
        };
        Ok(pairs.par_iter().map(score).collect())
    }

    fn rankings(&self, queries: &[u32], rules: &Rules) -> Result<Vec<Vec<u32>>> {
        Ok(rank_by_rows(queries, rules, |queries| {
            Matrix::from_rows(queries.len(), self.0.rows(), |query, scores| {
                for &middle in self.0.columns(queries[query] as usize) {
                    let weight = self.weight(middle);
                    self.0
                        .columns(middle as usize)
                        .iter()
                        .for_each(|&node| scores[node as usize] += weight);
                }
            })
        }))
    }
}

/// Personalised PageRank, by ten steps of power iteration with a damping of 0.85.
pub(super) struct PageRank {
    /// The damped chance of a step from each column's node to each row's.
    steps: Sparse,
}

impl PageRank {
    const DAMPING: f32 = 0.85;
    const STEPS: usize = 10;

    pub fn new(graph: &Sparse) -> Self {
        let degrees = graph::degrees(graph);
        PageRank {
            steps: graph.filter_map(|_, from, weight| {
                Some(Self::DAMPING * weight / degrees[from as usize])
            }),
        }
    }

    /// A column for each source.
    fn visits(&self, sources: &[u32]) -> Matrix {
        let mut visits = Matrix::zeros(self.steps.rows(), sources.len());
        let restart = |visits: &mut Matrix, mass: f32| {
            sources
                .iter()
                .enumerate()
                .for_each(|(column, &source)| visits.row_mut(source as usize)[column] += mass);
        };
        restart(&mut visits, 1.0);
        for _ in 0..Self::STEPS {
            visits = Matrix::sparse_product(&self.steps, visits.values(), sources.len());
            restart(&mut visits, 1.0 - Self::DAMPING);
        }
        visits
    }
}

impl RankingMethod for PageRank {
    fn scores(&self, pairs: &[Pair]) -> Result<Vec<f64>> {
        let score = |pairs: &[Pair]| {
            let visits = self.visits(&pairs.iter().map(|pair| pair[0]).collect::<Vec<_>>());
            pairs
                .iter()
                .enumerate()
                .map(|(column, pair)| visits.row(pair[1] as usize)[column].into())
                .collect::<Vec<f64>>()
        };
        Ok(pairs.chunks(QUERIES_AT_ONCE).flat_map(score).collect())
    }

    fn rankings(&self, queries: &[u32], rules: &Rules) -> Result<Vec<Vec<u32>>> {
        let rank = |queries| rules.rank(queries, &self.visits(queries).transposed());
        Ok(queries.chunks(QUERIES_AT_ONCE).flat_map(rank).collect())
    }

    /// Each pair costs ten passes over the graph.
    fn most_pairs(&self) -> usize {
        500
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn baselines_equal_worked_examples() -> Result<()> {
        // A square 0–1–2–3, with a tail 1–4.
        let graph = graph::from_pairs(5, &[[0, 1], [1, 2], [2, 3], [0, 3], [1, 4]]);
        let scores = AdamicAdar(&graph).scores(&[[0, 2], [0, 4], [3, 4]])?;
        let expected = [1.0 / 3f64.ln() + 1.0 / 2f64.ln(), 1.0 / 3f64.ln(), 0.0];
        assert!(
            scores
                .iter()
                .zip(expected)
                .all(|(score, expected)| (score - expected).abs() < 1e-6)
        );

        let rules = Rules {
            depth: 3,
            first_candidate: 0,
            hidden: Some(&graph),
        };
        let mut square = crate::DatasetBuilder::new();
        square.edge("0", "1").unwrap();
        let (square, walks) = (square.build().unwrap(), PageRank::new(&graph));
        for method in [
            &AdamicAdar(&graph) as &dyn RankingMethod,
            &walks,
            &FloatRanking::popularity(&square, &graph),
        ] {
            assert_eq!(method.rankings(&[0], &rules)?, [[2, 4]]);
        }
        let total: f64 = walks
            .scores(&[0, 1, 2, 3, 4].map(|node| [0, node]))?
            .iter()
            .sum();
        assert!((total - 1.0).abs() < 1e-5);
        Ok(())
    }
}
