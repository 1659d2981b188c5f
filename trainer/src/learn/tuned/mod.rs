//! The tuned recipe: a network that learns to find hidden edges, a prior for each node, and codes for both.

mod batch;
mod companions;
mod network;
mod pace;
mod prior;
mod rivals;
mod start;
mod walks;

use sneq_formats::model::Shape;
use sneq_input::{Sparse, SparseRows};

use super::attributes::AttributeScaling;
use super::embedding::FloatModel;
use super::ops::Engine;
use super::quantise::{AdditiveCodes, Targets, quantise, quantise_roughly};
use super::settings::RecipePart;
use super::task::{Learned, TrainingTask};
use super::validation::Validation;
use super::{popular, ridge, trials};
use crate::error::Result;
use crate::math::dense::{Matrix, normalise};
use crate::math::graph;
use crate::math::random::Seed;
use crate::progress::Progress;
pub(super) use network::TunedNetwork;
pub(super) use prior::Prior;

/// The lead in mean log rank that free vectors need over attributes alone, which also classify better.
const CLEAR_LEAD: f32 = 0.2;

/// The length of a typical query: a user is a mean of unit vectors, and about half as long as one.
pub(crate) fn length_penalty(is_bipartite: bool) -> f32 {
    if is_bipartite { 0.5 } else { 1.0 }
}

pub(super) fn learn(task: &TrainingTask, shape: Shape, engine: &Engine) -> Result<Learned> {
    let (seed, attributes) = (Seed(task.settings.seed), scaled_attributes(task));
    let (embedding, mut network) =
        warmed(task, attributes.as_ref(), shape.dims(), usize::MAX, engine)?;
    let prior = Prior::fit(task, &embedding, seed.of("prior"));

    let (graph, mut lean) = (task.whole.unwrap_or(task.graph), 0);
    if let Some(users) = task.dataset.users {
        let bias = prior.of(task.dataset, task.graph, &embedding.vectors);
        let blind = targets(task, task.graph, &FloatModel { bias, ..embedding });
        let codes = quantise_roughly(&blind, users, shape, seed.of("codes"), task.progress)?;
        lean = popular::fit_lean(task, codes.into_parts(), &trials::trials(task, graph))?;
    }
    let mut floats = cooled(task, &mut network, attributes.as_ref())?;
    floats.bias = prior.of(task.dataset, graph, &floats.vectors);
    Ok(Learned {
        quantised: final_codes(task, &targets(task, graph, &floats), shape)?,
        floats,
        curve: network.course.curve,
        lean,
        link_rule: None,
    })
}

/// The attributes as the network takes them, if there are any.
pub(super) fn scaled_attributes(task: &TrainingTask) -> Option<Sparse> {
    let given = task.dataset.attributes.as_ref();
    (given.filter(|_| task.settings.has(RecipePart::Attributes)))
        .map(|given| AttributeScaling::fit(given).apply(&given.matrix))
        .filter(|matrix| matrix.nnz() > 0)
}

/// A network that has trained without the validation pairs for at most `steps`, and its embedding.
pub(super) fn warmed<'a>(
    task: &'a TrainingTask<'a>,
    attributes: Option<&'a Sparse>,
    dims: usize,
    steps: usize,
    engine: &'a Engine,
) -> Result<(FloatModel, TunedNetwork<'a>)> {
    let warm = |has_free: bool| {
        let mut network = TunedNetwork::new(task, attributes, has_free, dims, engine)?;
        Result::<_>::Ok((network.warm_up(steps)?, network))
    };
    // Free vectors overfit beside rich attributes and rescue poor ones, so the validation pairs choose.
    let (free, has_choice) = (
        warm(true)?,
        attributes.is_some() && task.dataset.users.is_none(),
    );
    if let Some(validation) = Validation::new(task).filter(|_| has_choice) {
        let rival = warm(false)?;
        if validation.log_rank(&rival.0) < validation.log_rank(&free.0) + CLEAR_LEAD {
            return Ok(rival);
        }
    }
    Ok(free)
}

/// The final vectors, with no biases yet.
pub(super) fn cooled(
    task: &TrainingTask,
    network: &mut TunedNetwork,
    attributes: Option<&Sparse>,
) -> Result<FloatModel> {
    let graph = task.whole.unwrap_or(task.graph);
    let mut floats = network.cool_down(graph)?;
    if let Some(attributes) = attributes {
        place_loners(&mut floats.vectors, graph, attributes, task.progress)?;
    }
    Ok(floats)
}

pub(super) fn final_codes(
    task: &TrainingTask,
    targets: &Targets,
    shape: Shape,
) -> Result<AdditiveCodes> {
    let companions = companions::of(task, task.whole.unwrap_or(task.graph))?;
    let seed = Seed(task.settings.seed).of("codes");
    quantise(targets, companions.as_ref(), shape, seed, task.progress)
}

/// What the codes of `floats` should stand for.
pub(super) fn targets(task: &TrainingTask, graph: &Sparse, floats: &FloatModel) -> Targets {
    // A node turns up in answers about as often as it has edges.
    let mut weights: Vec<f32> = graph::degrees(graph)
        .iter()
        .map(|degree| 1.0 + degree)
        .collect();
    weights[..task.first_kept()].fill(0.0);
    Targets {
        vectors: floats.vectors.clone(),
        priors: floats.bias.clone(),
        weights,
        length_penalty: length_penalty(task.dataset.users.is_some()),
    }
}

/// Training never moves a node that has attributes and no edge, so it goes where the others' attributes point.
fn place_loners(
    vectors: &mut Matrix,
    graph: &Sparse,
    attributes: &Sparse,
    progress: Progress,
) -> Result<()> {
    let is_loner =
        |node: usize| graph.columns(node).is_empty() && !attributes.columns(node).is_empty();
    if (0..graph.rows()).any(is_loner) {
        let linked =
            attributes.filter_map(|node, _, value| (!is_loner(node as usize)).then_some(value));
        let map = ridge::solve(&linked, vectors, progress)?;
        let placed = Matrix::sparse_product(attributes, map.values(), vectors.width());
        vectors.update_rows(|node, row| {
            if is_loner(node) {
                row.copy_from_slice(placed.row(node));
                normalise(row);
            }
        });
    }
    Ok(())
}
