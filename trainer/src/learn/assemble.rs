//! From what a recipe learned to a whole model, and the size that it will have.

use anyhow::{Result, bail};
use sneq_formats::model::{Class, ModelParts, Shape};

use super::classes::Classifier;
use super::{CodeSize, Job, Learned};
use crate::learn::evidence::Weights;
use crate::learn::quantise::Codebooks;
use crate::math::random::Seed;

pub(super) fn model(job: &Job, learned: &Learned) -> Result<ModelParts> {
    let mut model = learned.quantised.clone().into_parts();
    if let Some(labels) = &job.dataset.labels {
        let decoded = Codebooks::of_model(&model).decode(&model.codes);
        let classifier = Classifier::fit(&decoded, labels, Seed(job.settings.seed).of("classes"));
        model.classes = classifier.into_classes(&labels.classes, model.scale);
    }
    Ok(described(job, model))
}

/// Adds the names to a model of every node, and leaves out the users if it should.
fn described(job: &Job, mut model: ModelParts) -> ModelParts {
    let (dataset, first) = (job.dataset, job.first_kept());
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

/// The shape that the settings ask for, or the one with the most bits whose file fits their limit.
pub(super) fn choose_shape(job: &Job) -> Result<Shape> {
    let shapes = job.settings.shapes()?;
    let CodeSize::FileBytes(limit) = job.settings.size else {
        return Ok(shapes[0]);
    };
    let smallest = file_bytes(job, shapes[0])?;
    if smallest > limit {
        bail!(
            "no model of this graph fits in {limit} bytes: the smallest, at {} bits a node, takes {smallest} with its names; \
             raise --max-size, or number the nodes from 0 so that names cost nothing",
            shapes[0].code_bits()
        );
    }
    Ok(shapes[shapes
        .partition_point(|&shape| file_bytes(job, shape).is_ok_and(|bytes| bytes <= limit))
        - 1])
}

/// A file's size does not depend on its values, so a blank model measures it.
fn file_bytes(job: &Job, shape: Shape) -> Result<usize> {
    let codes = vec![0; job.dataset.names.len() * shape.codebooks()];
    let mut model = ModelParts::new(
        shape,
        1.0,
        vec![0; shape.total_words() * shape.dims()],
        codes,
    );
    model.bias =
        (job.settings.recipe == super::Recipe::Tuned).then(|| vec![0; shape.total_words()]);
    let blank = |name: &String| Class {
        name: name.clone(),
        vector: vec![0; shape.dims()],
        intercept: 0,
    };
    model.classes = job
        .dataset
        .labels
        .iter()
        .flat_map(|labels| &labels.classes)
        .map(blank)
        .collect();
    if job.settings.with_edges {
        Weights::default().store(&mut model, job.whole.unwrap_or(job.graph));
    }
    Ok(described(job, model).to_bytes()?.len())
}
