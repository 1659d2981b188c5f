//! Each node's prior: how likely it is to gain an edge, whoever asks. It is a weighted sum of a few traits.

use rand::Rng;
use rayon::prelude::*;
use sneq_input::{Dataset, Sparse, SparseRows};

use super::rivals::sharpness;
use crate::learn::contest::{Contest, Entrant, fit};
use crate::learn::direction::{in_degrees, outgoing};
use crate::learn::embedding::FloatModel;
use crate::learn::settings::RecipePart;
use crate::learn::task::TrainingTask;
use crate::learn::validation::Validation;
use crate::math::dense::{Matrix, dot};
use crate::math::graph;
use crate::math::random::Seed;
use crate::math::ranking::best;

const TRAITS: usize = 7;
/// The weight of ln(1 + degree), until the validation pairs say otherwise.
const DEGREE_WEIGHT: f32 = 0.17;

/// The weight of each trait, in units of the score.
pub(in crate::learn) struct Prior([f32; TRAITS]);

impl Prior {
    pub fn by_degree(task: &TrainingTask) -> Self {
        let mut weights = [0.0; TRAITS];
        weights[0] = if task.settings.has(RecipePart::Prior) {
            DEGREE_WEIGHT
        } else {
            0.0
        };
        Prior(weights)
    }

    /// The part that needs no vectors.
    pub fn of_degrees(&self, dataset: &Dataset, graph: &Sparse) -> Vec<f32> {
        in_degrees(dataset, graph)
            .iter()
            .map(|degree| self.0[0] * degree.ln_1p())
            .collect()
    }

    /// Fits the weights that best pick out the validation pairs, which `floats` must not have seen.
    pub fn fit(task: &TrainingTask, floats: &FloatModel, seed: Seed) -> Self {
        const MOST_PAIRS: usize = 4096;
        const LEADERS: usize = 64;
        const OTHERS: usize = 128;
        let start = Prior::by_degree(task);
        let Some(validation) = Validation::new(task).filter(|_| {
            task.settings.has(RecipePart::Prior) && task.settings.has(RecipePart::PriorFit)
        }) else {
            return start;
        };
        let (graph, traits) = (
            task.graph,
            traits(task.dataset, task.graph, &floats.vectors),
        );
        let candidates = task.dataset.users.unwrap_or(0) as u32..graph.rows() as u32;
        let embedding = FloatModel {
            bias: start.of_degrees(task.dataset, graph),
            ..floats.clone()
        };
        // The target competes with the nodes that score best, and with a sample that stands for the rest.
        let contests: Vec<Contest<{ TRAITS + 1 }>> =
            validation.map_pairs(&embedding, MOST_PAIRS, |[source, target], scores| {
                let is_rival = |node: u32| node != target && validation.is_open(source, node);
                let query = embedding.queries(&[source]);
                let leaders = best(scores, LEADERS, is_rival);
                let random = &mut seed.at(source as usize).at(target as usize).generator();
                let others = (0..OTHERS)
                    .map(|_| random.random_range(candidates.clone()))
                    .filter(|&node| is_rival(node) && !leaders.contains(&node));
                let others = others.map(|node| (node, candidates.len() as f32 / OTHERS as f32));
                let choice = |(node, copies): (u32, f32)| {
                    let mut features =
                        [dot(query.values(), embedding.vectors.row(node as usize)); TRAITS + 1];
                    features[..TRAITS].copy_from_slice(&traits[node as usize]);
                    Entrant {
                        features,
                        copies,
                        is_right: node == target,
                    }
                };
                leaders
                    .iter()
                    .chain([&target])
                    .map(|&node| (node, 1.0))
                    .chain(others)
                    .map(choice)
                    .collect()
            });
        let sharpness = f64::from(sharpness(graph.rows()));
        let expected = std::array::from_fn(|index| {
            start
                .0
                .get(index)
                .map_or(sharpness, |&weight| f64::from(weight) * sharpness / 2.0)
        });
        let fitted = fit(&contests, expected);
        Prior(std::array::from_fn(|index| {
            (2.0 * fitted[index] / fitted[TRAITS].max(1.0)) as f32
        }))
    }

    pub fn of(&self, dataset: &Dataset, graph: &Sparse, vectors: &Matrix) -> Vec<f32> {
        traits(dataset, graph, vectors)
            .iter()
            .map(|traits| dot(traits, &self.0))
            .collect()
    }
}

/// For each node: its degree in two forms, its neighbours' degrees in two, how near they lie, and how central it is.
/// In a directed graph its degree is of the edges that arrive, and the last trait is of those that leave.
fn traits(dataset: &Dataset, graph: &Sparse, vectors: &Matrix) -> Vec<[f32; TRAITS]> {
    let arriving = in_degrees(dataset, graph);
    let leaving = dataset
        .arcs
        .as_ref()
        .map(|_| graph::degrees(&outgoing(dataset, graph)));
    // Validation has no loners to fit a weight on, but it has nodes that nothing points to.
    let least_degree = if leaving.is_some() { 0.0 } else { 1.0 };
    let (degrees, centre) = (graph::degrees(graph), vectors.mean());
    let of_node = |node: usize| {
        let degree = degrees[node];
        let mean = |value: &dyn Fn(usize) -> f32| {
            graph
                .row(node)
                .map(|(other, weight)| weight * value(other as usize))
                .sum::<f32>()
                / degree.max(1e-6)
        };
        [
            arriving[node].ln_1p(),
            (1.0 + arriving[node].max(least_degree)).recip(),
            mean(&|other| degrees[other].ln_1p()),
            mean(&|other| (1.0 + degrees[other]).recip()),
            mean(&|other| 1.0 - dot(vectors.row(node), vectors.row(other))),
            dot(vectors.row(node), &centre),
            leaving
                .as_ref()
                .map_or(0.0, |degrees| degrees[node].ln_1p()),
        ]
    };
    (0..graph.rows()).into_par_iter().map(of_node).collect()
}
