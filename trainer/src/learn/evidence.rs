//! The weights of the evidence that `--with-edges` adds to a score, fitted on validation pairs.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sneq_formats::model::{EdgeParts, Model, ModelParts, SIGNALS};
use sneq_input::{Sparse, SparseRows};
use sneq_runtime::retrieve::{Filter, Query};

use super::contest::{self, Contest, Entrant};
use crate::error::Result;
use crate::progress::Progress;
use crate::recommender::Recommender;

/// The nodes from which a walk goes on at each step. Each takes 72 bytes of the device's RAM.
const BEAM: u32 = 32;
const MOST_QUERIES: usize = 2048;
/// A query's rivals are this many of the best by the codes, as many by the walks, and a sample of as many more.
const RIVALS: usize = 100;

/// A choice's features are the signals, then the codes' score.
const CODES: usize = SIGNALS;
/// Where the signals that are named here stand in the specification's list.
const TOTAL_MASS: usize = 3;
const HAS_COMMON_NEIGHBOURS: usize = 4;
const COMMON_NEIGHBOURS: usize = 6;
/// The codes order the nodes that no walk reaches, so they always count for something.
const LEAST_TRUST_IN_CODES: f64 = 0.05;

/// The weight of each signal, in units of the trained embedding's score, so that it carries over
/// to codes of another scale. The default gives no evidence.
#[derive(Clone, Debug, Default)]
pub(crate) struct EvidenceWeights([f64; SIGNALS]);

impl EvidenceWeights {
    /// Fits the weights that best pick out the `validation` pairs, which neither `model` nor `graph` has seen.
    pub fn fit(
        mut model: ModelParts,
        graph: &Sparse,
        validation: &[[u32; 2]],
        progress: Progress,
    ) -> Result<Self> {
        let plain_file = model.to_bytes()?;
        EvidenceWeights::default().store(&mut model, graph);
        let file = model.to_bytes()?;
        let judges = Judges {
            with_edges: Model::open(&file)?,
            codes_alone: Model::open(&plain_file)?,
            graph,
        };
        let queries = queries(validation, model.users);
        let mut contests = progress.in_stretches("evidence", &queries, |queries| {
            let judge = |(source, targets): &(u32, Vec<u32>)| judges.contest(*source, targets);
            queries.par_iter().map(judge).collect()
        })?;
        let spread = contest::standardise(&mut contests, CODES);

        // What a graph with few validation pairs gets: common neighbours count, and so do the codes.
        let mut prior = [0.0; SIGNALS + 1];
        for feature in [HAS_COMMON_NEIGHBOURS, COMMON_NEIGHBOURS, CODES] {
            prior[feature] = 1.0;
        }
        let fitted = contest::fit(&contests, prior);
        let unit =
            spread * f64::from(model.scale).powi(2) / fitted[CODES].max(LEAST_TRUST_IN_CODES);
        Ok(EvidenceWeights(std::array::from_fn(|signal| {
            fitted[signal] * unit
        })))
    }

    /// Gives `model` the edges of `graph`, and these weights.
    pub fn store(&self, model: &mut ModelParts, graph: &Sparse) {
        model.edges = Some(EdgeParts {
            neighbours: (0..graph.rows())
                .map(|node| graph.columns(node).to_vec())
                .collect(),
            beam: BEAM,
            weights: self
                .0
                .map(|weight| (weight / f64::from(model.scale).powi(2)).round() as i32),
        });
    }
}

/// Nodes that have validation pairs, evenly spread, each with the candidates that it should find.
fn queries(validation: &[[u32; 2]], users: u32) -> Vec<(u32, Vec<u32>)> {
    let mut targets = BTreeMap::<u32, Vec<u32>>::new();
    for [source, target] in validation.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
        if target >= users {
            targets.entry(source).or_default().push(target);
        }
    }
    let stride = targets.len().div_ceil(MOST_QUERIES).max(1);
    targets.into_iter().step_by(stride).collect()
}

/// The model with and without its edges.
struct Judges<'a> {
    with_edges: Model<'a>,
    codes_alone: Model<'a>,
    graph: &'a Sparse,
}

impl Judges<'_> {
    /// The nodes that could reach the top of the list for `source`. Targets that could not are no guide to the weights.
    fn contest(&self, source: u32, targets: &[u32]) -> Result<Contest<{ SIGNALS + 1 }>> {
        let items = self.with_edges.candidates();
        let (query, known) = (Query::Node(source), self.graph.columns(source as usize));
        let mut signals = BTreeMap::new();
        Recommender::new(&self.with_edges)
            .retriever()
            .for_each_reached(source, |node, found| {
                if items.contains(&node) && node != source && known.binary_search(&node).is_err() {
                    signals.insert(node, *found);
                }
            })?;

        // Each node, and the number of nodes that it stands for.
        let mut codes = Recommender::new(&self.codes_alone);
        let best = codes.top_k(query, &Filter::default().except(known), RIVALS)?;
        let mut entrants: BTreeMap<u32, usize> = best.iter().map(|hit| (hit.node, 1)).collect();
        entrants.extend(
            targets
                .iter()
                .filter(|target| signals.contains_key(target))
                .map(|&target| (target, 1)),
        );
        let mut reached: Vec<u32> = signals
            .keys()
            .copied()
            .filter(|node| !entrants.contains_key(node))
            .collect();
        reached.sort_by_key(|node| -signals[node][TOTAL_MASS]);
        let (strong, weak) = reached.split_at(RIVALS.min(reached.len()));
        entrants.extend(strong.iter().map(|&node| (node, 1)));
        entrants.extend(
            weak.chunks(weak.len().div_ceil(RIVALS).max(1))
                .map(|alike| (alike[alike.len() / 2], alike.len())),
        );

        let mut codes = codes.retriever();
        (entrants.into_iter())
            .map(|(node, copies)| {
                let mut features = [codes.score(query, node)? as f32; SIGNALS + 1];
                let signals = signals.get(&node).unwrap_or(&[0; SIGNALS]);
                features[..SIGNALS].copy_from_slice(&signals.map(|signal| signal as f32 / 256.0));
                Ok(Entrant {
                    features,
                    copies: copies as f32,
                    is_right: targets.contains(&node),
                })
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use sneq_formats::model::Shape;

    use super::*;
    use crate::math::graph::from_pairs;
    use crate::math::random::Seed;

    const NODES: u32 = 400;

    /// Random codes, in which each node and the next have the same code if `has_twins`.
    fn codes(has_twins: bool) -> ModelParts {
        let random = &mut Seed(1).generator();
        let words = (0..4 * 16 * 32).map(|_| random.random()).collect();
        let mut codes: Vec<u8> = (0..4 * NODES).map(|_| random.random_range(0..16)).collect();
        if has_twins {
            codes
                .chunks_mut(8)
                .for_each(|twins| twins.copy_within(..4, 4));
        }
        ModelParts::new(Shape::new(4, 16, 32).unwrap(), 0.01, words, codes)
    }

    /// Fits on every other one of the `missing` pairs, and returns the share of the rest that rank first.
    fn share_found(mut model: ModelParts, known: &[[u32; 2]], missing: &[[u32; 2]]) -> f64 {
        let graph = from_pairs(NODES as usize, known);
        let (validation, test): (Vec<_>, Vec<_>) =
            missing.as_chunks().0.iter().map(|&[a, b]| (a, b)).unzip();
        EvidenceWeights::fit(model.clone(), &graph, &validation, Progress::SILENT)
            .unwrap()
            .store(&mut model, &graph);
        let file = model.to_bytes().unwrap();
        let model = Model::open(&file).unwrap();
        let (mut recommender, any) = (Recommender::new(&model), Filter::default());
        let mut first = |node| recommender.top_k(Query::Node(node), &any, 1).unwrap()[0].node;
        test.iter().filter(|&&[a, b]| first(a) == b).count() as f64 / test.len() as f64
    }

    #[test]
    fn edges_decide_where_the_codes_know_nothing() {
        // Cliques of five, each without the pair of its first two nodes.
        let pairs = (0..NODES).flat_map(|b| (b - b % 5..b).map(move |a| [a, b]));
        let (missing, known): (Vec<_>, Vec<_>) = pairs.partition(|&[_, b]| b % 5 == 1);
        assert!(share_found(codes(false), &known, &missing) > 0.95);
    }

    #[test]
    fn codes_decide_where_the_edges_know_nothing() {
        let known: Vec<_> = (0..NODES)
            .flat_map(|a| [7, 30, 111].map(|step| [a, (a + step) % NODES]))
            .collect();
        let missing: Vec<_> = (0..NODES).step_by(2).map(|a| [a, a + 1]).collect();
        assert!(share_found(codes(true), &known, &missing) > 0.95);
    }
}
