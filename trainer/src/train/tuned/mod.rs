//! The tuned recipe: a network that learns to find hidden edges, a prior for each node, and codes for both.

mod batch;
mod network;
mod prior;

use anyhow::Result;
use sneq_formats::model::Shape;

use super::attributes::Scaling;
use super::ops::Engine;
use super::settings::Part;
use super::{Embedding, Job, Learned};
use crate::knob;
use crate::quantise::{Targets, quantise};
use crate::random::Seed;
use network::Network;
use prior::Prior;

/// The points of validation by which free vectors must beat attributes alone, which generalise better.
const CLEAR_LEAD: f32 = 1.0;

/// Three bits a dimension lose least to the coding and the shortness together.
pub(super) fn dims_for(bits: usize) -> usize {
    (bits / 3).next_multiple_of(4).clamp(4, 64)
}

/// A user is a mean of unit vectors, and so about half as long as one.
pub(crate) fn length_penalty(is_bipartite: bool) -> f32 {
    if is_bipartite { knob("lp", 0.5) } else { 1.0 }
}

pub(super) fn learn(job: &Job, shape: Shape, engine: &Engine) -> Result<Learned> {
    let seed = Seed(job.settings.seed).of("tuned");
    let attributes = job
        .dataset
        .attributes
        .as_ref()
        .filter(|_| job.settings.has(Part::Attributes));
    let attributes = attributes
        .map(|attributes| Scaling::fit(attributes).apply(&attributes.matrix))
        .filter(|matrix| matrix.stored() > 0);
    let warmed = |has_free: bool| {
        let mut network = Network::new(
            job,
            attributes.as_ref(),
            has_free,
            shape.dims(),
            engine,
            seed,
        )?;
        anyhow::Ok((network.warm_up()?, network))
    };
    // Free vectors overfit beside rich attributes and rescue poor ones, so the validation pairs choose.
    let (mut vectors, mut network) = warmed(knob("free", 1.0) > 0.0)?;
    if knob("curve", 0.0) > 0.0 {
        eprintln!("nets free {}", network.best_validation());
    }
    if attributes.is_some()
        && job.dataset.users.is_none()
        && network.best_validation() > 0.0
        && knob("free", 1.0) == 1.0
    {
        let rival = warmed(false)?;
        if knob("curve", 0.0) > 0.0 {
            eprintln!("nets attr {}", rival.1.best_validation());
        }
        if rival.1.best_validation() + CLEAR_LEAD > network.best_validation() {
            (vectors, network) = rival;
        }
    }
    let prior = Prior::fit(job, vectors, seed.of("prior"));

    let graph = job.whole.unwrap_or(job.graph);
    let vectors = network.cool_down(graph)?;
    let floats = Embedding {
        bias: prior.of(graph, &vectors),
        vectors,
    };
    let weight = |(node, degree): (usize, &f32)| {
        if node < job.first_kept() {
            0.0
        } else {
            (1.0 + degree).powf(knob("qw", 0.5))
        }
    };
    let targets = Targets {
        vectors: floats.vectors.clone(),
        priors: floats.bias.clone(),
        weights: crate::graph::degrees(graph)
            .iter()
            .enumerate()
            .map(weight)
            .collect(),
        length_penalty: length_penalty(job.dataset.users.is_some()),
    };
    Ok(Learned {
        quantised: quantise(&targets, shape, seed.of("codes")),
        floats,
        curve: network.curve,
    })
}
