//! From what a recipe learned to a whole model, and the size that it will have.

use sneq_formats::model::{BANDS, Class, ModelParts, OrderParts, PopularParts, Shape};

use super::classes::Classifier;
use super::evidence::EvidenceWeights;
use super::popular;
use super::quantise::Codebooks;
use super::room::{Room, blank_codes};
use super::settings::{CodeSize, Recipe};
use super::task::{Learned, TrainingTask};
use crate::catalogue;
use crate::error::Result;
use crate::math::random::Seed;

pub(super) fn model(task: &TrainingTask, learned: &Learned) -> Result<ModelParts> {
    let mut model = learned.quantised.clone().into_parts();
    if let Some(labels) = &task.dataset.labels {
        let decoded = Codebooks::of_model(&model).decode(&model.codes);
        let seed = Seed(task.settings.seed).of("classes");
        let classifier = Classifier::fit(&decoded, labels, seed, task.progress)?;
        model.classes = classifier.into_classes(&labels.classes, model.scale);
    }
    Ok(described(task, model))
}

/// Adds the names to a model of every node, and leaves out the users if it should.
fn described(task: &TrainingTask, mut model: ModelParts) -> ModelParts {
    let (dataset, first) = (task.dataset, task.first_kept());
    model.codes.drain(..first * model.shape.codebooks());
    model.users = (dataset.users.unwrap_or(0) - first) as u32;
    model.is_items_only = first > 0;
    model.names = Some(dataset.names[first..].to_vec());
    model.display_names = dataset
        .display_names
        .as_ref()
        .map(|names| names[first..].to_vec());
    model
}

/// The shape that the settings ask for, or the one with the most bits whose file fits their limit beside `link_bytes`.
pub(super) fn choose_shape(task: &TrainingTask, link_bytes: usize) -> Result<Shape> {
    let fitting = within_limit(task, |room| room.longest(link_bytes))?;
    Ok(fitting.unwrap_or(task.settings.shapes()?[0]))
}

/// Says what takes the room of the codes, where the file has a limit.
pub(super) fn account(task: &TrainingTask) -> Result<()> {
    within_limit(task, |room| room.account(task.progress)).map(drop)
}

fn within_limit<T>(task: &TrainingTask, work: impl Fn(Room) -> Result<T>) -> Result<Option<T>> {
    let CodeSize::FileBytes(limit) = task.settings.size else {
        return Ok(None);
    };
    let (shapes, blank) = (&task.settings.shapes()?, &|shape| blank(task, shape));
    work(Room {
        limit,
        shapes,
        blank,
    })
    .map(Some)
}

/// The size of the file, but for its links.
pub(super) fn file_bytes(task: &TrainingTask, shape: Shape) -> Result<usize> {
    Ok(blank(task, shape).to_bytes()?.len())
}

fn blank(task: &TrainingTask, shape: Shape) -> ModelParts {
    let is_tuned = task.settings.recipe == Recipe::Tuned;
    let mut model = blank_codes(shape, task.dataset.node_count(), is_tuned);
    let blank = |name: &String| Class {
        name: name.clone(),
        vector: vec![0; shape.dims()],
        intercept: 0,
    };
    model.classes = task
        .dataset
        .labels
        .iter()
        .flat_map(|labels| &labels.classes)
        .map(blank)
        .collect();
    model.order = task.has_turn().then(|| OrderParts {
        age_weights: [0; BANDS],
        turn: vec![0; shape.dims().pow(2)],
    });
    if task.settings.with_edges {
        EvidenceWeights::default().store(&mut model, task.whole.unwrap_or(task.graph));
    }
    let mut model = described(task, model);
    let listed = popular::listed(model.nodes() - model.users as usize);
    model.popular = Some(PopularParts {
        lean: 0,
        vector: vec![0; shape.dims()],
        boosts: (model.users..).take(listed).map(|node| [node, 0]).collect(),
    });
    if let Some(old) = &task.settings.from {
        model = old.reorder(model).0;
    }
    catalogue::stamp(&mut model);
    model
}
