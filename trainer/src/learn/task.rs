//! What a run of training is given, and what it gives back.

use std::time::Duration;

use sneq_formats::model::ModelParts;
use sneq_input::{Dataset, Sparse};

use super::checkpoints::Journal;
use super::embedding::{CurvePoint, FloatModel};
use super::link_rule::LinkRule;
use super::quantise::AdditiveCodes;
use super::settings::Settings;
use crate::math::graph::Pair;
use crate::progress::Progress;

/// The share of the edges that decides when training stops.
pub(crate) const VALIDATION_SHARE: f64 = 0.05;

const LARGE_NODES: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(crate) struct TrainingTask<'a> {
    /// The nodes, attributes and labels. Of its edges, only the order and the direction are looked at.
    pub dataset: &'a Dataset,
    pub settings: &'a Settings,
    /// The edges to train on.
    pub graph: &'a Sparse,
    /// Other edges, which say when to stop.
    pub validation: &'a [Pair],
    /// Both together, if training is to end on them.
    pub whole: Option<&'a Sparse>,
    pub journal: Option<&'a Journal>,
    pub progress: Progress<'a>,
}

impl TrainingTask<'_> {
    /// The first node that the model keeps.
    pub fn first_kept(&self) -> usize {
        let users = self.dataset.users.unwrap_or(0);
        if self.settings.items_only { users } else { 0 }
    }

    /// Whether a query is turned before it meets the nodes, so that a can lead to b without b leading to a.
    pub fn has_turn(&self) -> bool {
        self.dataset.histories.is_some() || self.dataset.arcs.is_some()
    }

    /// Whether a plain graph has so many nodes that strangers crowd around each one, and coding blurs who is nearest.
    pub fn is_large(&self) -> bool {
        self.dataset.users.is_none() && self.graph.rows() > LARGE_NODES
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
    pub curve: Vec<CurvePoint>,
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
