//! Class vectors: a logistic regression on the vectors of the labelled nodes.

use rand::seq::IndexedRandom;
use rayon::prelude::*;
use sneq_formats::model::Class;
use sneq_input::{Labels, SparseRows};

use crate::error::Result;
use crate::math::dense::{Matrix, add_scaled, dot, softmax, vectorised};
use crate::math::random::Seed;
use crate::progress::Progress;

const STEPS: usize = 200;
const BATCH: usize = 512;
const MOMENTUM: f32 = 0.9;
/// The weight of the squared coefficients against the summed loss, for vectors of unit length.
const PENALTY: f32 = 0.5;

/// A row for each class: its vector, then its intercept.
pub(crate) struct Classifier(Matrix);

impl Classifier {
    pub fn fit(vectors: &Matrix, labels: &Labels, seed: Seed, progress: Progress) -> Result<Self> {
        let (dims, labelled) = (vectors.width(), labels.labelled_nodes());
        let length = (dot(vectors.values(), vectors.values()) / vectors.height() as f32)
            .sqrt()
            .max(1e-12);
        let inputs = Matrix::from_rows(vectors.height(), dims + 1, |node, row| {
            add_scaled(&mut row[..dims], length.recip(), vectors.row(node));
            row[dims] = 1.0;
        });
        let mut weights = nearest_mean(&inputs, labels);
        let mut velocity = Matrix::zeros(weights.height(), dims + 1);
        let decay = PENALTY / labelled.len().max(1) as f32;
        let random = &mut seed.generator();
        for step in 0..STEPS {
            let batch: Vec<u32> = labelled.choose_multiple(random, BATCH).copied().collect();
            if batch.is_empty() {
                break;
            }
            let slopes = slopes(&weights, &inputs.select(&batch), &batch, labels);
            velocity.update_rows(|class, row| {
                row.iter_mut().for_each(|value| *value *= MOMENTUM);
                add_scaled(row, (batch.len() as f32).recip(), slopes.row(class));
                add_scaled(&mut row[..dims], decay, &weights.row(class)[..dims]);
            });
            let rate = (2.0 * (1.0 - step as f32 / STEPS as f32)).min(1.0) * 2.0;
            add_scaled(weights.values_mut(), -rate, velocity.values());
            progress.step("classes", step + 1, STEPS)?;
        }
        weights.update_rows(|_, row| row[..dims].iter_mut().for_each(|value| *value /= length));
        Ok(Classifier(weights))
    }

    pub fn scores(&self, vector: &[f32]) -> impl Iterator<Item = f32> {
        self.0
            .rows()
            .map(move |row| dot(&row[..vector.len()], vector) + row[vector.len()])
    }

    /// The classes in integers, for decoded vectors in which one unit stands for `word_scale`.
    pub fn into_classes(self, names: &[String], word_scale: f32) -> Vec<Class> {
        let dims = self.0.width() - 1;
        let peak = self
            .0
            .rows()
            .flat_map(|row| &row[..dims])
            .fold(1e-3, |peak: f32, value| peak.max(value.abs()));
        let scale = peak / 127.0;
        let class = |(row, name): (&[f32], &String)| Class {
            name: name.clone(),
            vector: row[..dims]
                .iter()
                .map(|value| (value / scale).round() as i8)
                .collect(),
            intercept: (row[dims] / scale / word_scale).clamp(-1e8, 1e8).round() as i32,
        };
        self.0.rows().zip(names).map(class).collect()
    }
}

/// The classifier by distance to each class's mean. A class with few members keeps much of this start.
fn nearest_mean(inputs: &Matrix, labels: &Labels) -> Matrix {
    const SHARPNESS: f32 = 8.0;
    let dims = inputs.width() - 1;
    let mut weights =
        Matrix::sparse_product(&labels.membership.transposed(), inputs.values(), dims + 1);
    weights.update_rows(|_, row| {
        let (vector, members) = row.split_at_mut(dims);
        vector
            .iter_mut()
            .for_each(|value| *value *= SHARPNESS / members[0].max(1.0));
        members[0] = members[0].max(1e-9).ln() - dot(vector, vector) / (2.0 * SHARPNESS);
    });
    weights
}

/// The gradient of the summed cross-entropy. A node's labels share its weight.
fn slopes(weights: &Matrix, inputs: &Matrix, nodes: &[u32], labels: &Labels) -> Matrix {
    let mut errors = inputs.product(&weights.transposed());
    errors
        .values_mut()
        .par_chunks_mut(weights.height())
        .zip(nodes)
        .for_each(|(row, &node)| {
            vectorised(
                #[inline(always)]
                || softmax(row, f32::MIN),
            );
            let classes = labels.membership.columns(node as usize);
            classes
                .iter()
                .for_each(|&class| row[class as usize] -= (classes.len() as f32).recip());
        });
    inputs.transposed().product(&errors).transposed()
}
