//! A second task, for a graph with nothing else to go by: to tell the end of a long walk from a random node.
//!
//! Finding edges spreads the nodes evenly, and scatters the parts of a community. This keeps them together.

use std::ops::RangeInclusive;

use rand::Rng;
use rand::seq::IndexedRandom;
use sneq_input::Sparse;

use crate::learn::ops::{Contrast, ContrastGroup, OpForm};
use crate::learn::semantic::LabelSampler;
use crate::learn::settings::RecipePart;
use crate::learn::task::TrainingTask;
use crate::math::graph;
use crate::math::random::Generator;

const STEPS: RangeInclusive<usize> = 8..=16;
/// The chance that a walk goes on from a labelled node by way of another of its class.
const JUMP: f64 = 0.3;
/// The walks of a step, for each edge that it hides, up to one for each node.
const WALKS_AN_EDGE: usize = 4;
const WALKS_A_GROUP: usize = 64;
const RIVALS_A_GROUP: usize = 32;
/// Far blunter than the search for edges, so that only broad regions matter.
const SHARPNESS: f32 = 4.0;
/// Against the loss on the edges.
const WEIGHT: f32 = 2.0;

/// A large graph has no bits to spare for regions, and in a dense one a walk soon forgets its start.
pub(super) fn suit(task: &TrainingTask) -> bool {
    const DENSE_DEGREE: usize = 12;
    let is_sparse = task.graph.nnz() < DENSE_DEGREE * task.graph.rows();
    is_sparse
        && task.dataset.users.is_none()
        && !task.is_large()
        && task.settings.has(RecipePart::Walks)
}

/// The task of a step that hides so many `edges`. Walks and rivals start from the `nodes`.
pub(super) fn draw(
    graph: &Sparse,
    nodes: &[u32],
    labels: Option<&LabelSampler>,
    edges: usize,
    form: OpForm,
    random: &mut Generator,
) -> Contrast {
    let groups = (WALKS_AN_EDGE * edges)
        .min(nodes.len())
        .div_ceil(WALKS_A_GROUP);
    let group = |_| {
        let mut pick =
            |count| Vec::from_iter((0..count).filter_map(|_| nodes.choose(random).copied()));
        let (anchors, rivals) = (pick(WALKS_A_GROUP), pick(RIVALS_A_GROUP));
        let end = |&start: &u32| walk(graph, labels, start, random);
        ContrastGroup {
            partners: anchors.iter().map(end).collect(),
            head_starts: vec![0.0; WALKS_A_GROUP],
            weights: vec![WEIGHT / (groups * WALKS_A_GROUP) as f32; WALKS_A_GROUP],
            anchors,
            rivals,
        }
    };
    Contrast::new(
        (0..groups).map(group).collect(),
        SHARPNESS,
        graph.rows(),
        form,
    )
}

fn walk(graph: &Sparse, labels: Option<&LabelSampler>, start: u32, random: &mut Generator) -> u32 {
    (0..random.random_range(STEPS)).fold(start, |node, _| {
        let classmate = labels.and_then(|labels| labels.classmate(node, random));
        let from = classmate.filter(|_| random.random_bool(JUMP));
        graph::walk(graph, from.unwrap_or(node), 1, random)
    })
}
