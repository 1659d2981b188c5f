//! What a run of training is given, and what it gives back.

use std::time::Duration;

use sneq_formats::model::ModelParts;
use sneq_input::{Dataset, Sparse};

use super::embedding::{Checkpoint, FloatModel};
use super::link_rule::LinkRule;
use super::quantise::AdditiveCodes;
use super::settings::Settings;
use crate::math::graph::Pair;
use crate::progress::Progress;

/// The share of the edges that decides when training stops.
pub(crate) const VALIDATION_SHARE: f64 = 0.05;

#[derive(Clone, Copy)]
pub(crate) struct TrainingTask<'a> {
    /// The nodes, attributes and labels. Its edges are not looked at.
    pub dataset: &'a Dataset,
    pub settings: &'a Settings,
    /// The edges to train on.
    pub graph: &'a Sparse,
    /// Other edges, which say when to stop.
    pub validation: &'a [Pair],
    /// Both together, if training is to end on them.
    pub whole: Option<&'a Sparse>,
    pub progress: Progress<'a>,
}

impl TrainingTask<'_> {
    /// The first node that the model keeps.
    pub fn first_kept(&self) -> usize {
        let users = self.dataset.users.unwrap_or(0);
        if self.settings.items_only { users } else { 0 }
    }

    /// The number of nodes that the model will have.
    pub fn model_nodes(&self) -> usize {
        match &self.settings.from {
            Some(old) => old.nodes_with(&self.dataset.names[self.dataset.users.unwrap_or(0)..]),
            None => self.dataset.node_count() - self.first_kept(),
        }
    }
}

/// What a recipe learned.
pub(crate) struct Learned {
    pub floats: FloatModel,
    pub quantised: AdditiveCodes,
    pub curve: Vec<Checkpoint>,
    /// The members that the crowd should count for in a short history.
    pub lean: u8,
    /// How the links were chosen, if there are any.
    pub link_rule: Option<LinkRule>,
}

/// A finished task.
pub(crate) struct TrainingRun {
    pub model: ModelParts,
    pub learned: Learned,
    pub time: Duration,
    /// The part of that time that the training steps took.
    pub step_time: Duration,
}
