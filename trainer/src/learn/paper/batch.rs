//! What one step of the paper's recipe trains on.

use rand::seq::IndexedRandom;
use sneq_input::{Sparse, SparseRows};

use super::triplets;
use crate::learn::attributes::AttributeScaling;
use crate::learn::ops::{OpForm, SparseMap};
use crate::learn::semantic::{LabelBatch, LabelSampler};
use crate::learn::task::TrainingTask;
use crate::math::dense::dot;
use crate::math::random::Generator;

/// The triplets of a step.
pub(super) const BATCH: usize = 100;
const LABELLED_A_STEP: usize = 32;

pub(super) struct PaperSampler<'a> {
    graph: &'a Sparse,
    pub inputs: Sparse,
    anchors: Vec<u32>,
    labels: Option<LabelSampler<'a>>,
    form: OpForm,
}

pub(super) struct PaperBatch {
    /// The input columns in use: only their weights are touched.
    pub columns: Vec<u32>,
    /// On those columns: the anchors, the nearer nodes, the farther ones, then the labelled ones.
    pub inputs: SparseMap,
    pub margins: Vec<f32>,
    pub labelled: Option<LabelBatch>,
}

impl<'a> PaperSampler<'a> {
    pub fn new(task: &TrainingTask<'a>, form: OpForm) -> Self {
        let graph = task.whole.unwrap_or(task.graph);
        let attributes = match &task.dataset.attributes {
            Some(given) => AttributeScaling::fit(given).apply(&given.matrix),
            None => Sparse::zero((graph.rows(), 0)),
        };
        let has_edge = |&node: &u32| !graph.columns(node as usize).is_empty();
        PaperSampler {
            graph,
            inputs: inputs(graph, &attributes),
            anchors: (0..graph.rows() as u32).filter(has_edge).collect(),
            labels: task.dataset.labels.as_ref().and_then(LabelSampler::new),
            form,
        }
    }

    pub fn draw(&self, random: &mut Generator) -> PaperBatch {
        let anchors: Vec<u32> = (0..BATCH)
            .filter_map(|_| self.anchors.choose(random).copied())
            .collect();
        let triplets: Vec<_> = anchors
            .iter()
            .map(|&anchor| triplets::draw(self.graph, anchor, random))
            .collect();
        let labelled = self
            .labels
            .as_ref()
            .map(|labels| labels.draw(LABELLED_A_STEP, random));
        let roles = (0..3).flat_map(|role| triplets.iter().map(move |triplet| triplet.nodes[role]));
        let nodes: Vec<u32> = roles
            .chain(
                labelled
                    .iter()
                    .flat_map(|batch| batch.nodes.iter().copied()),
            )
            .collect();

        // Column 0 is always there, so that a batch of empty rows still makes a tensor.
        let mut columns: Vec<u32> = nodes
            .iter()
            .flat_map(|&node| self.inputs.columns(node as usize))
            .copied()
            .chain([0])
            .collect();
        columns.sort_unstable();
        columns.dedup();
        let renumbered =
            |(column, value)| (columns.partition_point(|&used| used < column) as u32, value);
        let row = |&node: &u32| self.inputs.row(node as usize).map(renumbered);
        let inputs = Sparse::from_rows(columns.len(), nodes.iter().map(row));
        let margins = triplets
            .iter()
            .map(|triplet| triplet.margin as f32)
            .collect();
        PaperBatch {
            columns,
            inputs: SparseMap::new(inputs, self.form),
            margins,
            labelled,
        }
    }
}

/// Each node's attributes. A node with none gives its edges, at unit length, in further columns.
fn inputs(graph: &Sparse, attributes: &Sparse) -> Sparse {
    let (nodes, width) = (graph.rows(), attributes.cols());
    let is_blank = |node: usize| attributes.columns(node).is_empty();
    let row = |node: usize| {
        let length = dot(graph.values(node), graph.values(node)).sqrt();
        let edges = graph.row(node).filter(move |_| is_blank(node));
        let edges = edges.map(move |(other, weight)| (width as u32 + other, weight / length));
        attributes.row(node).chain(edges)
    };
    let further = if (0..nodes).any(is_blank) { nodes } else { 0 };
    Sparse::from_rows(width + further, (0..nodes).map(row))
}
