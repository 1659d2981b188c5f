//! SNEQ as published: He et al., "SNEQ: Semi-Supervised Attributed Network Embedding with
//! Attention-Based Quantisation", AAAI 2020. Equation numbers are the paper's.

mod network;
mod triplets;

use anyhow::Result;
use candle_core::Tensor;
use rand::seq::IndexedRandom;
use sneq_formats::model::Shape;

use network::Network;

use super::attributes::Scaling;
use super::ops::{Engine, Form, Parameter, SparseMap, download};
use super::semantic::{LabelBatch, LabelSampler, root};
use super::{Checkpoint, Embedding, Job, Learned, finite, prefetch, validation};
use crate::learn::quantise::{Codebooks, Quantised};
use crate::math::dense::{Matrix, dot};
use crate::math::random::{Generator, Seed};
use crate::progress;
use sneq_input::{Sparse, SparseRows};

const STEPS: usize = 5000;
const BATCH: usize = 100;
const LABELLED_A_STEP: usize = 32;
const RATE: f32 = 0.001;
/// M_c of Eq. 4.
const SEMANTIC_MARGIN: f64 = 8.0;
const CHECKPOINTS: usize = 10;

pub(super) fn learn(job: &Job, shape: Shape, engine: &Engine) -> Result<Learned> {
    let seed = Seed(job.settings.seed).of("paper");
    let graph = job.whole.unwrap_or(job.graph);
    let attributes = job.dataset.attributes.as_ref();
    let inputs = inputs(
        graph,
        attributes.map(|given| Scaling::fit(given).apply(&given.matrix)),
    );
    let sampler = Sampler {
        graph,
        inputs: &inputs,
        anchors: (0..graph.height() as u32)
            .filter(|&node| !graph.columns(node as usize).is_empty())
            .collect(),
        labels: job.dataset.labels.as_ref().and_then(LabelSampler::new),
        form: engine.form,
    };
    let mut model = Model::new(
        inputs.width(),
        shape,
        engine,
        &mut seed.of("start").generator(),
    )?;
    let steps = job.settings.steps.unwrap_or(STEPS);
    // The curve is for `eval`. Once every edge is trained on, no pair is left to validate with.
    let validation = job
        .whole
        .is_none()
        .then(|| validation::Validation::new(job))
        .flatten();
    let (bar, mut curve) = (progress::bar("training", steps), Vec::new());
    let draw = |step: usize| sampler.draw(&mut seed.at(step).generator());
    prefetch::with_batches(0..steps, draw, |batches| {
        let stride = steps.div_ceil(CHECKPOINTS).max(1);
        for first in (0..steps).step_by(stride) {
            let end = steps.min(first + stride);
            let train = |(step, batch)| {
                bar.inc(1);
                model.train(&batch, step as f64 / steps as f64)
            };
            let stretch = (first..end).zip(&mut *batches);
            let losses: Vec<_> = engine.timed(|| stretch.map(train).collect())?;
            let validation = match &validation {
                Some(validation) => {
                    Some(validation.score(&by_distance(model.encode(&inputs, engine.form)?.0)))
                }
                None => None,
            };
            curve.push(Checkpoint::after(end, &losses, validation)?);
        }
        anyhow::Ok(())
    })?;

    let (vectors, codes) = model.encode(&inputs, engine.form)?;
    let words = finite(download(model.words.tensor())?)?;
    let mut quantised = Quantised {
        books: Codebooks {
            shape,
            words,
            bias: vec![0.0; shape.total_words()],
        },
        codes,
    };
    // Training fitted the words to soft shares. With the hard codes known, Eq. 5 itself can be solved.
    quantised.refit_words(&vectors, &vec![1.0; vectors.height()], 4);
    Ok(Learned {
        floats: by_distance(vectors),
        quantised,
        curve,
    })
}

/// Each node's attributes. A node with none gives its edges, at unit length, in further columns.
fn inputs(graph: &Sparse, attributes: Option<Sparse>) -> Sparse {
    let nodes = graph.height();
    let attributes =
        attributes.unwrap_or_else(|| Sparse::from_entries(nodes, 0, Vec::new(), f32::max));
    let is_blank = |node: usize| attributes.columns(node).is_empty();
    let mut inputs =
        Sparse::with_width(attributes.width() + if (0..nodes).any(is_blank) { nodes } else { 0 });
    for node in 0..nodes {
        let length = dot(graph.values(node), graph.values(node)).sqrt();
        let edges = graph.row(node).filter(|_| is_blank(node));
        inputs.push_row(attributes.row(node).chain(
            edges.map(|(other, weight)| (attributes.width() as u32 + other, weight / length)),
        ));
    }
    inputs
}

/// The paper ranks its floats by Euclidean distance.
fn by_distance(vectors: Matrix) -> Embedding {
    let bias = vectors.rows().map(|vector| -dot(vector, vector)).collect();
    Embedding { vectors, bias }
}

struct Sampler<'a> {
    graph: &'a Sparse,
    inputs: &'a Sparse,
    anchors: Vec<u32>,
    labels: Option<LabelSampler<'a>>,
    form: Form,
}

struct Batch {
    /// The input columns in use: only their weights are touched.
    columns: Vec<u32>,
    /// On those columns: the anchors, the nearer nodes, the farther ones, then the labelled ones.
    inputs: SparseMap,
    margins: Vec<f32>,
    labelled: Option<LabelBatch>,
}

impl Sampler<'_> {
    fn draw(&self, random: &mut Generator) -> Batch {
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
        let mut inputs = Sparse::with_width(columns.len());
        for &node in &nodes {
            let place = |column: u32| columns.partition_point(|&used| used < column) as u32;
            inputs.push_row(
                self.inputs
                    .row(node as usize)
                    .map(|(column, value)| (place(column), value)),
            );
        }
        let margins = triplets
            .iter()
            .map(|triplet| triplet.margin as f32)
            .collect();
        Batch {
            columns,
            inputs: SparseMap::new(inputs, self.form),
            margins,
            labelled,
        }
    }
}

struct Model {
    first: Parameter,
    layers: [Parameter; 5],
    words: Parameter,
}

impl Model {
    fn new(inputs: usize, shape: Shape, engine: &Engine, random: &mut Generator) -> Result<Self> {
        let layers = network::first_layers(shape.dims(), shape.words(), random)
            .map(|layer| Parameter::new(layer, engine));
        let [a, b, c, d, e] = layers;
        Ok(Model {
            first: Parameter::new(Matrix::random(inputs, network::HIDDEN, 0.1, random), engine)?,
            layers: [a?, b?, c?, d?, e?],
            words: Parameter::new(
                Matrix::random(shape.total_words(), shape.dims(), 0.01, random),
                engine,
            )?,
        })
    }

    fn network(&self) -> Network {
        Network::from_layers(self.layers.each_ref().map(|layer| layer.tensor().clone()))
    }

    /// One step on Eq. 13, at `progress` (μ) from 0 to 1. Returns the loss.
    fn train(&mut self, batch: &Batch, progress: f64) -> Result<Tensor> {
        let (network, first) = (self.network(), self.first.lend_rows(&batch.columns)?);
        let embeddings = network.embed(&batch.inputs.apply(&first)?)?;
        let role = |index: usize| embeddings.narrow(0, index * BATCH, BATCH);
        let anchors = role(0)?;
        let distance = |index: usize| root(&(&anchors - role(index)?)?.sqr()?.sum(1)?);
        let margins = Tensor::from_slice(&batch.margins, BATCH, embeddings.device())?;
        let adaptive = ((distance(1)? - distance(2)?)? + margins)?
            .relu()?
            .mean_all()?;

        let decoded = network
            .assign(&anchors)?
            .reshape(anchors.shape())?
            .matmul(self.words.tensor())?;
        let quantisation = (&anchors - decoded)?.sqr()?.mean_all()?;

        let (alpha, beta) = schedule(progress);
        let mut loss = (adaptive + (quantisation * beta)?)?;
        if let Some(labelled) = &batch.labelled {
            let vectors = embeddings.narrow(0, 3 * BATCH, labelled.nodes.len())?;
            loss = (loss + (labelled.loss(&vectors, SEMANTIC_MARGIN)? * alpha)?)?;
        }
        let gradients = loss.backward()?;
        self.first
            .step_rows(&batch.columns, &first, &gradients, RATE)?;
        for parameter in self.layers.iter_mut().chain([&mut self.words]) {
            parameter.step(&gradients, RATE)?;
        }
        Ok(loss.detach())
    }

    fn encode(&self, inputs: &Sparse, form: Form) -> Result<(Matrix, Vec<u8>)> {
        let network =
            Network::from_layers(self.layers.each_ref().map(|layer| layer.tensor().detach()));
        encode(&self.first.tensor().detach(), &network, inputs, form)
    }
}

/// The embedding and the code of each row of `inputs`.
fn encode(
    first: &Tensor,
    network: &Network,
    inputs: &Sparse,
    form: Form,
) -> Result<(Matrix, Vec<u8>)> {
    // The plain form gathers a row of the first layer for each entry.
    const ENTRIES_AT_ONCE: usize = 1 << 16;
    let (mut values, mut codes) = (Vec::new(), Vec::new());
    let mut nodes = (0..inputs.height()).peekable();
    while nodes.peek().is_some() {
        let mut rows = Sparse::with_width(inputs.width());
        while let Some(node) = nodes.next_if(|_| rows.stored() + rows.height() < ENTRIES_AT_ONCE) {
            rows.push_row(inputs.row(node));
        }
        let embeddings = network.embed(&SparseMap::new(rows, form).apply(first)?)?;
        codes.extend(network.codes(&embeddings)?);
        values.extend(download(&embeddings)?.into_values());
    }
    Ok((finite(Matrix::new(values, network.output.dim(1)?))?, codes))
}

/// The weights α of the semantic loss and β of the quantisation loss, with ω = 0.5.
fn schedule(progress: f64) -> (f64, f64) {
    let rise = 1.0 / (1.0 + (-0.5 * progress).exp());
    (0.1 * rise, 1.0 - rise)
}
