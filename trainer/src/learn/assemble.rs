//! From what a recipe learned to a whole model, and the size that it will have.

use sneq_formats::model::{BANDS, Class, ModelParts, OrderParts, Shape};

use super::classes::Classifier;
use super::evidence::EvidenceWeights;
use super::quantise::Codebooks;
use super::settings::{CodeSize, Recipe};
use super::task::{Learned, TrainingTask};
use crate::error::{Result, require};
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
    let shapes = task.settings.shapes()?;
    let CodeSize::FileBytes(limit) = task.settings.size else {
        return Ok(shapes[0]);
    };
    let smallest = file_bytes(task, shapes[0])?;
    require!(smallest > limit || smallest + link_bytes <= limit, DoesNotFit,
        "the links would take {link_bytes} of the {limit} bytes, and the shortest codes need {smallest}";
        "raise <max_size>, lower <links>, or let it be auto");
    require!(smallest <= limit, DoesNotFit,
        "no model of this graph fits in {limit} bytes: the smallest, at {} bits a node, takes {smallest} with its names",
        shapes[0].code_bits(); "raise <max_size>, or number the nodes from 0 so that names cost nothing");
    let fits =
        |&shape: &Shape| file_bytes(task, shape).is_ok_and(|bytes| bytes + link_bytes <= limit);
    Ok(shapes[shapes.partition_point(fits) - 1])
}

/// A file's size does not depend on its values, so a blank model measures it. Links are left out.
pub(super) fn file_bytes(task: &TrainingTask, shape: Shape) -> Result<usize> {
    let codes = vec![0; task.dataset.names.len() * shape.codebooks()];
    let mut model = ModelParts::new(
        shape,
        1.0,
        vec![0; shape.total_words() * shape.dims()],
        codes,
    );
    model.bias = (task.settings.recipe == Recipe::Tuned).then(|| vec![0; shape.total_words()]);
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
    model.order = task.dataset.histories.as_ref().map(|_| OrderParts {
        age_weights: [0; BANDS],
        turn: vec![0; shape.dims().pow(2)],
    });
    if task.settings.with_edges {
        EvidenceWeights::default().store(&mut model, task.whole.unwrap_or(task.graph));
    }
    Ok(described(task, model).to_bytes()?.len())
}
