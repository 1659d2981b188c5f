//! The encoder: what a model's training leaves behind so that new nodes can be coded later.

mod file;

use std::collections::VecDeque;

use sneq_formats::model::ModelParts;
use sneq_input::{Dataset, Notation, Sparse, SparseRows};

use super::attributes::AttributeScaling;
use super::quantise::Targets;
use super::settings::Recipe;
use super::task::{TrainingRun, TrainingTask};
use super::{ridge, tuned};
use crate::error::Result;
use crate::math::dense::{Matrix, add_scaled, normalise};
use crate::math::graph::{self, tempered};
use crate::progress::Progress;

/// How many times a vector is passed on between new nodes. Each time reaches one edge further from the old ones;
/// nodes that are further still are placed once, nearest first.
const MOST_ROUNDS: usize = 64;
/// The rounds after the last node was reached, which let it answer back.
const SETTLING_ROUNDS: usize = 2;

/// What an [`Extender`](super::Extender) needs beside the model. It stays on the host.
#[derive(Debug, PartialEq)]
pub struct Encoder {
    pub(super) about: About,
    scaling: AttributeScaling,
    /// A row for each attribute, then the mean vector.
    projection: Matrix,
}

/// What the encoder's file keeps as JSON.
#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct About {
    /// The [`fingerprint`] of its model.
    model: u32,
    pub bipartite: bool,
    /// The keys of the attributes.
    pub columns: Vec<String>,
    #[serde(default)]
    pub notation: Notation,
    unit_length: bool,
    length_penalty: f32,
    /// A node's prior is the first, plus the second times ln(1 + degree). It errs low, or else
    /// new nodes, which lie at the centres of their likes, would crowd out the old ones.
    prior: [f32; 2],
}

/// Of the codebooks alone, so that a model which has grown still matches.
fn fingerprint(model: &ModelParts) -> u32 {
    let mut checksum = flate2::Crc::new();
    checksum.update(
        &model
            .words
            .iter()
            .map(|value| value.cast_unsigned())
            .collect::<Vec<_>>(),
    );
    model
        .bias
        .iter()
        .flatten()
        .for_each(|bias| checksum.update(&bias.to_le_bytes()));
    checksum.update(&model.scale.to_le_bytes());
    checksum.sum()
}

impl Encoder {
    /// Regresses the trained vectors on the attributes. Unlike the network's own first layer, this
    /// expects no neighbours to average with.
    pub(super) fn fit(task: &TrainingTask, trained: &TrainingRun) -> Result<Self> {
        let (dataset, floats) = (task.dataset, &trained.learned.floats);
        let items: Vec<u32> =
            (dataset.users.unwrap_or(0) as u32..dataset.node_count() as u32).collect();
        let mean = floats.vectors.select(&items).mean();
        let (mut scaling, mut values) = (AttributeScaling::default(), Vec::new());
        if let Some(attributes) = &dataset.attributes {
            scaling = AttributeScaling::fit(attributes);
            let mut centred = floats.vectors.clone();
            centred.update_rows(|_, row| add_scaled(row, -1.0, &mean));
            let rows = scaling.apply(&attributes.matrix);
            values = ridge::solve(&rows, &centred, task.progress)?.into_values();
        }
        values.extend(mean);

        let (is_tuned, bipartite) = (
            task.settings.recipe == Recipe::Tuned,
            dataset.users.is_some(),
        );
        let degrees = graph::degrees(&tempered(&dataset.adjacency));
        let points = items
            .iter()
            .map(|&node| (degrees[node as usize].ln_1p(), floats.bias[node as usize]));
        let about = About {
            model: fingerprint(&trained.model),
            bipartite,
            columns: dataset
                .attributes
                .as_ref()
                .map(|attributes| attributes.columns.clone())
                .unwrap_or_default(),
            notation: (dataset.attributes.as_ref()).map_or(Notation::default(), |all| all.notation),
            unit_length: is_tuned,
            length_penalty: if is_tuned {
                tuned::length_penalty(bipartite)
            } else {
                0.0
            },
            prior: if is_tuned {
                ridge::low_line(&points.collect::<Vec<_>>())
            } else {
                [0.0; 2]
            },
        };
        Ok(Encoder {
            about,
            scaling,
            projection: Matrix::new(values, floats.vectors.width()),
        })
    }

    pub(super) fn belongs_to(&self, model: &ModelParts) -> bool {
        self.about.model == fingerprint(model) && self.projection.width() == model.shape.dims()
    }

    /// Each node's vector: the one that is `known`, or else the mean of its neighbours' and of what its
    /// attributes suggest. It is `None` where there is nothing to go by.
    pub(super) fn vectors(
        &self,
        additions: &Dataset,
        graph: &Sparse,
        known: &[Option<Vec<f32>>],
        progress: Progress,
    ) -> Result<Vec<Option<Vec<f32>>>> {
        let dims = self.projection.width();
        let attributes = additions
            .attributes
            .as_ref()
            .map(|attributes| self.scaling.apply(&attributes.matrix));
        let suggested = |node: usize| {
            let row = attributes
                .as_ref()
                .map(|attributes| attributes.row(node))
                .filter(|row| row.len() > 0)?;
            let mut vector = self.projection.row(self.projection.height() - 1).to_vec();
            row.for_each(|(column, value)| {
                add_scaled(&mut vector, value, self.projection.row(column as usize))
            });
            Some(vector)
        };
        let suggested: Vec<_> = (0..graph.rows()).map(suggested).collect();
        let estimate = |vectors: &[Option<Vec<f32>>], node: usize| {
            let neighbours = (graph.row(node))
                .filter_map(|(other, weight)| Some((vectors[other as usize].as_ref()?, weight)));
            let parts = Vec::from_iter(
                neighbours.chain(suggested[node].iter().map(|vector| (vector, 1.0))),
            );
            let (mut mean, total) = (
                vec![0.0; dims],
                parts.iter().map(|part| part.1).sum::<f32>(),
            );
            for (vector, weight) in &parts {
                add_scaled(&mut mean, weight / total, vector);
            }
            if self.about.unit_length && node >= additions.users.unwrap_or(0) {
                normalise(&mut mean);
            }
            (!parts.is_empty()).then_some(mean)
        };
        let (mut vectors, mut settled) = (known.to_vec(), 0);
        for round in 0..MOST_ROUNDS {
            progress.step("placing", round, None)?;
            let next: Vec<_> = known
                .iter()
                .enumerate()
                .map(|(node, known)| known.clone().or_else(|| estimate(&vectors, node)))
                .collect();
            settled +=
                usize::from(next.iter().flatten().count() == vectors.iter().flatten().count());
            vectors = next;
            if settled == SETTLING_ROUNDS {
                break;
            }
        }
        let mut placed =
            VecDeque::from_iter((0..graph.rows()).filter(|&node| vectors[node].is_some()));
        while let Some(node) = placed.pop_front() {
            for next in graph.columns(node).iter().map(|&next| next as usize) {
                if vectors[next].is_none() {
                    vectors[next] = estimate(&vectors, next);
                    placed.push_back(next);
                }
            }
        }
        Ok(vectors)
    }

    pub(super) fn targets(&self, vectors: Matrix, degrees: impl Iterator<Item = f32>) -> Targets {
        let [base, slope] = self.about.prior;
        Targets {
            // A node known by its attributes alone is ranked like one with a single edge.
            priors: degrees
                .map(|degree| base + slope * degree.max(1.0).ln_1p())
                .collect(),
            weights: vec![1.0; vectors.height()],
            length_penalty: self.about.length_penalty,
            vectors,
        }
    }
}
