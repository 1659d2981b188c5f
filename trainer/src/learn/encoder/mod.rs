//! The encoder: what a model's training leaves behind so that new nodes can be coded later.

mod file;
mod placement;

use std::collections::VecDeque;

use sneq_formats::model::ModelParts;
use sneq_input::{Dataset, Notation, Sparse, SparseRows};

use super::attributes::AttributeScaling;
use super::direction::in_degrees;
use super::embedding::FloatModel;
use super::link_rule::LinkRule;
use super::quantise::AdditiveCodes;
use super::settings::Recipe;
use super::task::{TrainingRun, TrainingTask};
use super::{ridge, tuned};
use crate::error::Result;
use crate::math::dense::{Matrix, add_scaled, dot, normalise};
use crate::math::graph::tempered;
use crate::progress::Progress;
use placement::{Owners, Placement};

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
    /// For the items of a bipartite graph.
    placement: Option<Placement>,
}

/// Each node's vector, where it has one.
pub(super) type Vectors = Vec<Option<Vec<f32>>>;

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
    /// The nodes that training had no edge for.
    #[serde(default)]
    pub loners: Vec<String>,
    #[serde(default)]
    pub links: Option<LinkRule>,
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
        let graph = tempered(&dataset.adjacency);
        let degrees = in_degrees(dataset, &graph);
        let loners = items
            .iter()
            .filter(|&&node| graph.columns(node as usize).is_empty());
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
            loners: Vec::from_iter(loners.map(|&node| dataset.names[node as usize].clone())),
            links: trained.learned.link_rule,
        };
        let mut encoder = Encoder {
            about,
            scaling,
            projection: Matrix::new(values, floats.vectors.width()),
            placement: None,
        };
        if encoder.places_items() {
            let coded = AdditiveCodes::of_model(&trained.model).floats(task.first_kept());
            let of_item = |(node, vector): (usize, &[f32])| {
                (Some(node) >= dataset.users).then(|| vector.to_vec())
            };
            let known = Vec::from_iter(coded.vectors.rows().enumerate().map(of_item));
            let fit = |owners: &Owners| Placement::fit(owners, &coded.bias);
            encoder.placement = Some(encoder.with_owners(dataset, &graph, &known, fit));
        }
        Ok(encoder)
    }

    fn places_items(&self) -> bool {
        self.about.bipartite && self.about.unit_length
    }

    fn with_owners<T>(
        &self,
        dataset: &Dataset,
        graph: &Sparse,
        known: &Vectors,
        work: impl FnOnce(&Owners) -> T,
    ) -> T {
        let (dims, first_bias) = (self.projection.width(), |degree| self.bias(degree, 1.0));
        work(&Owners::new(
            dataset,
            graph,
            dims,
            [known, &self.suggested(dataset)],
            &first_bias,
        ))
    }

    /// The bias of a node of this degree whose vector has this squared length.
    fn bias(&self, degree: f32, square: f32) -> f32 {
        let [base, slope] = self.about.prior;
        // A node known by its attributes alone is ranked like one with a single edge.
        base + slope * degree.max(1.0).ln_1p() - self.about.length_penalty * square
    }

    /// What each node's attributes suggest.
    fn suggested(&self, dataset: &Dataset) -> Vectors {
        let attributes =
            (dataset.attributes.as_ref()).map(|given| self.scaling.apply(&given.matrix));
        let suggested = |node: usize| {
            let row = Some(attributes.as_ref()?.row(node)).filter(|row| row.len() > 0)?;
            let mut vector = self.projection.row(self.projection.height() - 1).to_vec();
            row.for_each(|(column, value)| {
                add_scaled(&mut vector, value, self.projection.row(column as usize))
            });
            Some(vector)
        };
        (0..dataset.node_count()).map(suggested).collect()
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
        known: &Vectors,
        progress: Progress,
    ) -> Result<Vectors> {
        let dims = self.projection.width();
        let suggested = self.suggested(additions);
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

    /// What the codes of `nodes` should decode to, given their first [`vectors`](Self::vectors), and the vectors and
    /// `biases` that are `known`.
    pub(super) fn settle(
        &self,
        additions: &Dataset,
        graph: &Sparse,
        (known, biases): (&Vectors, &[f32]),
        nodes: &[usize],
        vectors: Matrix,
    ) -> FloatModel {
        let degrees = in_degrees(additions, graph);
        let bias =
            |(&node, vector): (&usize, &[f32])| self.bias(degrees[node], dot(vector, vector));
        let bias = nodes.iter().zip(vectors.rows()).map(bias).collect();
        let mut floats = FloatModel::new(vectors, bias);
        if self.places_items() {
            self.with_owners(additions, graph, known, |owners| match &self.placement {
                Some(placement) => placement.place(owners, nodes, &mut floats),
                // An encoder from before placements learns from the old items among the additions.
                None => Placement::fit(owners, biases).place(owners, nodes, &mut floats),
            });
        }
        floats
    }
}
