//! The tuned recipe: a network that learns to find hidden edges, a prior for each node, and codes for both.

mod batch;
mod network;
mod prior;

use anyhow::Result;
use sneq_formats::model::Shape;

use super::attributes::Scaling;
use super::ops::Engine;
use super::settings::Part;
use super::validation::Validation;
use super::{Embedding, Job, Learned, ridge};
use crate::learn::quantise::{Targets, quantise};
use crate::math::dense::{Matrix, normalise};
use crate::math::graph;
use crate::math::random::Seed;
use network::Network;
use prior::Prior;
use sneq_input::{Sparse, SparseRows};

/// The lead in mean log rank that free vectors need over attributes alone, which also classify better.
const CLEAR_LEAD: f32 = 0.2;

/// At three bits a dimension, coding and shortness together lose least.
pub(super) fn dims_for(bits: usize) -> usize {
    (bits / 3).next_multiple_of(4).clamp(4, 64)
}

/// The length of a typical query: a user is a mean of unit vectors, and about half as long as one.
pub(crate) fn length_penalty(is_bipartite: bool) -> f32 {
    if is_bipartite { 0.5 } else { 1.0 }
}

pub(super) fn learn(job: &Job, shape: Shape, engine: &Engine) -> Result<Learned> {
    let (seed, is_bipartite) = (Seed(job.settings.seed), job.dataset.users.is_some());
    let given = job
        .dataset
        .attributes
        .as_ref()
        .filter(|_| job.settings.has(Part::Attributes));
    let attributes = given
        .map(|given| Scaling::fit(given).apply(&given.matrix))
        .filter(|matrix| matrix.stored() > 0);
    let warmed = |has_free: bool| {
        let mut network = Network::new(job, attributes.as_ref(), has_free, shape.dims(), engine)?;
        anyhow::Ok((network.warm_up()?, network))
    };
    // Free vectors overfit beside rich attributes and rescue poor ones, so the validation pairs choose.
    let (mut embedding, mut network) = warmed(true)?;
    if let Some(validation) = Validation::new(job).filter(|_| attributes.is_some() && !is_bipartite)
    {
        let rival = warmed(false)?;
        if validation.log_rank(&rival.0) < validation.log_rank(&embedding) + CLEAR_LEAD {
            (embedding, network) = rival;
        }
    }
    let prior = Prior::fit(job, embedding.vectors, seed.of("prior"));

    let graph = job.whole.unwrap_or(job.graph);
    let mut vectors = network.cool_down(graph)?;
    if let Some(attributes) = &attributes {
        place_loners(&mut vectors, graph, attributes);
    }
    let floats = Embedding {
        bias: prior.of(graph, &vectors),
        vectors,
    };
    // A node turns up in answers about as often as it has edges.
    let mut weights: Vec<f32> = graph::degrees(graph)
        .iter()
        .map(|degree| 1.0 + degree)
        .collect();
    weights[..job.first_kept()].fill(0.0);
    let targets = Targets {
        vectors: floats.vectors.clone(),
        priors: floats.bias.clone(),
        weights,
        length_penalty: length_penalty(is_bipartite),
    };
    Ok(Learned {
        quantised: quantise(&targets, shape, seed.of("codes")),
        floats,
        curve: network.curve,
    })
}

/// Training never moves a node that has attributes and no edge, so it goes where the others' attributes point.
fn place_loners(vectors: &mut Matrix, graph: &Sparse, attributes: &Sparse) {
    let is_loner =
        |node: usize| graph.columns(node).is_empty() && !attributes.columns(node).is_empty();
    if (0..graph.height()).any(is_loner) {
        let linked =
            attributes.filter_map(|node, _, value| (!is_loner(node as usize)).then_some(value));
        let placed = Matrix::sparse_product(
            attributes,
            ridge::solve(&linked, vectors).values(),
            vectors.width(),
        );
        vectors.update_rows(|node, row| {
            if is_loner(node) {
                row.copy_from_slice(placed.row(node));
                normalise(row);
            }
        });
    }
}
