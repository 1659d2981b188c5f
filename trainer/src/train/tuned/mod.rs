//! The tuned recipe.

mod batch;
mod network;
mod student;
mod teacher;
mod tmpfit;
mod walks;

use anyhow::Result;
use sneq_formats::model::Shape;

use super::attributes::Scaling;
use super::ops::{Engine, Imitation};
use super::settings::Part;
use super::{Embedding, Job, Learned};
use crate::dense::{Matrix, add_scaled, normalise};
use crate::encoder::Weights;
use crate::quantise::{Targets, quantise};
use crate::random::Seed;
use crate::sparse::Csr;
use crate::{graph, knob};
use network::Network;
use student::Course;
use teacher::Teacher;

pub(super) fn dims_for(bits: usize) -> usize {
    (bits / 3).next_multiple_of(4).clamp(4, 64)
}

/// What a node's degree adds to its score.
fn priors(job: &Job, graph: &Csr) -> Vec<f32> {
    let weight = if job.settings.has(Part::Prior) {
        knob("pb", 0.1)
    } else {
        0.0
    };
    graph::degrees(graph)
        .iter()
        .map(|degree| weight * degree.ln_1p())
        .collect()
}

/// Keeps the `count` largest, with the least of them last if any were dropped.
fn keep_largest<T>(items: &mut Vec<T>, count: usize, size: impl Fn(&T) -> f32) {
    if items.len() > count {
        items.select_nth_unstable_by(count - 1, |a, b| size(b).total_cmp(&size(a)));
        items.truncate(count);
    }
}

pub(super) fn learn(job: &Job, shape: Shape, engine: &Engine) -> Result<Learned> {
    let seed = Seed(job.settings.seed).of("tuned");
    let given = job
        .dataset
        .attributes
        .as_ref()
        .filter(|_| job.settings.has(Part::Attributes));
    let scaling = given.map(Scaling::fit);
    let attributes = given
        .zip(scaling.as_ref())
        .map(|(given, scaling)| scaling.apply(&given.matrix));
    let graph = job.whole.unwrap_or(job.graph);
    let clock = std::time::Instant::now();

    if job.dataset.users.is_some() || !job.settings.has(Part::Student) {
        let has_free = job.dataset.users.is_some() || attributes.is_none();
        let mut network = Network::new(
            job,
            attributes.as_ref(),
            has_free,
            shape.dims(),
            engine,
            seed,
        )?;
        network.warm_up()?;
        let floats = Embedding {
            vectors: network.cool_down(graph)?,
            bias: priors(job, graph),
        };
        let targets = Targets {
            vectors: floats.vectors.clone(),
            priors: floats.bias.clone(),
            by_distance: job.dataset.users.is_none(),
        };
        let quantised = quantise(&targets, shape, seed.of("codes"));
        return Ok(Learned {
            floats,
            quantised,
            curve: network.curve,
            scaling,
            weights: Weights::Tuned,
        });
    }

    let mut networks = Vec::new();
    if attributes.is_some() {
        networks.push(Network::new(
            job,
            attributes.as_ref(),
            false,
            knob("td", 64.0) as usize,
            engine,
            seed.of("attributes"),
        )?);
    }
    if attributes.is_none() || knob("both", 1.0) > 0.0 {
        networks.push(Network::new(
            job,
            None,
            true,
            knob("fd", 32.0) as usize,
            engine,
            seed.of("free"),
        )?);
    }
    let mut vectors = networks
        .iter_mut()
        .map(Network::warm_up)
        .collect::<Result<Vec<_>>>()?;
    let mut weights =
        Teacher::new(job, job.graph, &vectors).weigh(job.validation, seed.of("weights"));
    vectors = networks
        .iter_mut()
        .map(|network| network.cool_down(graph))
        .collect::<Result<_>>()?;
    let t1 = clock.elapsed();
    let length = (knob("len", 64.0) as usize).min(graph.height() - 1);
    weights
        .iter_mut()
        .for_each(|weight| *weight *= knob("tt", 1.0));
    let lists = Teacher::new(job, graph, &vectors).shortlists(&weights, length, seed.of("lists"));
    if knob("curve", 0.0) > 0.0 {
        eprintln!(
            "nets {t1:.1?} {:?} lists {:.1?} {weights:.2?}",
            networks
                .iter()
                .map(|n| n.curve.last().unwrap().step)
                .collect::<Vec<_>>(),
            clock.elapsed()
        );
    }
    let sharpness = knob("ssh", 12.0);
    let start = Embedding {
        vectors: principal(&vectors, &weights, shape.dims(), seed.of("start")),
        bias: priors(job, graph),
    };
    let course = Course::new(
        job,
        Imitation::new(lists, length, sharpness, engine.form),
        engine,
    );
    let (floats, quantised) = course.teach(start, shape, seed.of("student"))?;
    Ok(Learned {
        floats,
        quantised,
        curve: networks.swap_remove(0).curve,
        scaling,
        weights: Weights::Tuned,
    })
}

/// Unit vectors along the main axes of the weighted networks' vectors, by subspace iteration.
fn principal(networks: &[Matrix], weights: &[f32], dims: usize, seed: Seed) -> Matrix {
    let random = &mut seed.generator();
    let mut axes = Matrix::random(networks[0].height(), dims, 1.0, random);
    for _ in 0..4 {
        // A little noise is left for the axes that the networks cannot fill.
        let mut next = Matrix::random(axes.height(), dims, 1e-2, random);
        for (vectors, weight) in networks.iter().zip(weights) {
            add_scaled(
                next.values_mut(),
                weight.max(0.0),
                vectors
                    .product(&vectors.transposed().product(&axes))
                    .values(),
            );
        }
        axes = next.whitened();
    }
    axes.update_rows(|_, row| normalise(row));
    axes
}
