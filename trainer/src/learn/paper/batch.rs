//! What one step of the paper's recipe trains on.

use rand::seq::IndexedRandom;
use sneq_input::{Sparse, SparseRows};

use super::rings::{self, FAR, RINGS};
use crate::learn::attributes::AttributeScaling;
use crate::learn::ops::{OpForm, Product};
use crate::learn::semantic::{LabelBatch, LabelSampler};
use crate::learn::task::TrainingTask;
use crate::math::dense::dot;
use crate::math::random::Generator;

/// The anchors of a step.
pub(super) const BATCH: usize = 100;
const LABELLED_A_STEP: usize = 32;
/// What any distance past three hops counts as in a margin, as in the authors' code.
const FAR_HOPS: f32 = 8.0;
/// The length of a node's input. Adam moves every weight about as far, so the first layer learns in proportion to it.
const INPUT_LENGTH: f32 = 12.0;

pub(super) struct PaperSampler<'a> {
    graph: &'a Sparse,
    pub inputs: Sparse,
    anchors: Vec<u32>,
    labels: Option<LabelSampler<'a>>,
    form: OpForm,
}

pub(super) struct PaperBatch {
    /// Of the anchors, then of the nodes of each ring around them, then of the labelled ones.
    pub inputs: Product,
    /// The input columns in use: only their weights are touched.
    pub columns: Vec<u32>,
    /// The transpose of the inputs, with a row for each of those.
    pub by_column: Product,
    /// For each ring and anchor, the hops between the two.
    pub hops: Vec<f32>,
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
            labels: LabelSampler::of(task),
            form,
        }
    }

    pub fn draw(&self, random: &mut Generator) -> PaperBatch {
        let mut nodes =
            Vec::from_iter((0..BATCH).filter_map(|_| self.anchors.choose(random).copied()));
        let around = Vec::from_iter(
            nodes
                .iter()
                .map(|&anchor| rings::around(self.graph, anchor, random)),
        );
        let by_ring = || (0..RINGS).flat_map(|ring| around.iter().map(move |nodes| nodes[ring]));
        let labelled = (self.labels.as_ref()).map(|labels| labels.draw(LABELLED_A_STEP, random));
        nodes.extend(by_ring().map(|(node, _)| node));
        nodes.extend(labelled.iter().flat_map(|batch| &batch.nodes));

        let inputs = Sparse::from_rows(
            self.inputs.cols(),
            nodes.iter().map(|&node| self.inputs.row(node as usize)),
        );
        // A whole transpose would have a row for every node of the graph.
        let mut entries = Vec::from_iter(inputs.entries());
        entries.sort_unstable_by_key(|&(row, column, _)| u64::from(column) << 32 | u64::from(row));
        let columns = entries.chunk_by(|a, b| a.1 == b.1);
        let by_column = columns
            .clone()
            .map(|column| column.iter().map(|&(row, _, value)| (row, value)));
        let counted = |(_, hops)| if hops == FAR { FAR_HOPS } else { hops as f32 };
        PaperBatch {
            inputs: Product::new(inputs, self.form),
            columns: columns.map(|column| column[0].1).collect(),
            by_column: Product::new(Sparse::from_rows(nodes.len(), by_column), self.form),
            hops: by_ring().map(counted).collect(),
            labelled,
        }
    }
}

/// A one, whose weights are the first layer's bias, and then each node's attributes. A node with none gives its edges
/// and a loop, in further columns.
fn inputs(graph: &Sparse, attributes: &Sparse) -> Sparse {
    let (nodes, width) = (graph.rows(), attributes.cols() as u32);
    let is_blank = |node: usize| attributes.columns(node).is_empty();
    let row = |node: usize| {
        let mut row = Vec::from_iter(attributes.row(node));
        if is_blank(node) {
            let length = (1.0 + dot(graph.values(node), graph.values(node))).sqrt();
            let edges = graph.row(node).chain([(node as u32, 1.0)]);
            row.extend(edges.map(|(other, weight)| (width + other, weight / length)));
            row.sort_unstable_by_key(|entry| entry.0);
        }
        let scaled = row
            .into_iter()
            .map(|(column, value)| (1 + column, INPUT_LENGTH * value));
        [(0, 1.0)].into_iter().chain(scaled)
    };
    let further = if (0..nodes).any(is_blank) { nodes } else { 0 };
    Sparse::from_rows(1 + width as usize + further, (0..nodes).map(row))
}
