//! SNEQ as published: He et al., "SNEQ: Semi-Supervised Attributed PaperNetwork FloatModel with
//! Attention-Based Quantisation", AAAI 2020. Equation numbers are the paper's.

mod batch;
mod network;
mod triplets;

use candle_core::{DType, Tensor, Var};
use candle_nn::{Optimizer, VarBuilder, VarMap, loss::mse};
use sneq_formats::model::Shape;
use sneq_input::{Sparse, SparseRows};

use super::embedding::{Checkpoint, FloatModel, check_finite};
use super::ops::{Adam, Engine, SparseMap, download};
use super::prefetch;
use super::quantise::{AdditiveCodes, Codebooks};
use super::semantic::root;
use super::task::{Learned, TrainingTask};
use super::validation::Validation;
use crate::error::Result;
use crate::math::dense::{Matrix, dot};
use crate::math::random::{Generator, Seed};
use crate::progress::Progress;
use batch::{BATCH, PaperBatch, PaperSampler};
use network::PaperNetwork;

const STEPS: usize = 5000;
const RATE: f64 = 0.001;
/// M_c of Eq. 4.
const SEMANTIC_MARGIN: f64 = 8.0;
const CHECKPOINTS: usize = 10;

pub(super) fn learn(task: &TrainingTask, shape: Shape, engine: &Engine) -> Result<Learned> {
    let seed = Seed(task.settings.seed).of("paper");
    let sampler = PaperSampler::new(task, engine.form);
    let (inputs, progress) = (&sampler.inputs, task.progress);
    let random = &mut seed.of("start").generator();
    let mut trainer = PaperTrainer::new(inputs.cols(), shape, engine, random)?;
    let steps = task.settings.steps.unwrap_or(STEPS);
    // The curve is for `eval`. Once every edge is trained on, no pair is left to validate with.
    let validation = Validation::new(task).filter(|_| task.whole.is_none());
    let mut curve = Vec::new();
    let draw = |step: usize| sampler.draw(&mut seed.at(step).generator());
    prefetch::with_batches(0..steps, draw, |batches| {
        let stride = steps.div_ceil(CHECKPOINTS).max(1);
        for first in (0..steps).step_by(stride) {
            let end = steps.min(first + stride);
            let train = |(step, batch)| {
                progress.step("training", step + 1, steps)?;
                trainer.train(&batch, step as f64 / steps as f64)
            };
            let stretch = (first..end).zip(&mut *batches);
            let losses: Vec<_> = engine.timed(|| stretch.map(train).collect())?;
            let validation = match &validation {
                Some(validation) => {
                    Some(validation.score(&by_distance(trainer.encode(inputs, progress)?.0)))
                }
                None => None,
            };
            curve.push(Checkpoint::after(end, &losses, validation)?);
        }
        Result::<()>::Ok(())
    })?;

    let (vectors, codes) = trainer.encode(inputs, progress)?;
    let words = download(&trainer.words)?;
    check_finite(words.values())?;
    let mut quantised = AdditiveCodes {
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
        lean: 0,
        link_rule: None,
    })
}

/// The paper ranks its floats by Euclidean distance.
fn by_distance(vectors: Matrix) -> FloatModel {
    let bias = vectors.rows().map(|vector| -dot(vector, vector)).collect();
    FloatModel { vectors, bias }
}

/// The network's weights and the words, with their optimisers.
struct PaperTrainer<'a> {
    shape: Shape,
    engine: &'a Engine,
    /// The first layer, of which a step touches few rows.
    first: Var,
    first_optimiser: Adam,
    weights: VarMap,
    network: PaperNetwork,
    words: Var,
    optimiser: Adam,
}

impl<'a> PaperTrainer<'a> {
    fn new(
        inputs: usize,
        shape: Shape,
        engine: &'a Engine,
        random: &mut Generator,
    ) -> Result<Self> {
        let mut weights = VarMap::new();
        let builder = VarBuilder::from_varmap(&weights, DType::F32, &engine.device);
        let network = PaperNetwork::new(shape, &builder)?;
        for (name, start) in network::first_weights(shape, random) {
            weights.set_one(name, engine.variable(start)?.as_tensor())?;
        }
        let first = engine.variable(Matrix::random(inputs, network::HIDDEN, 0.1, random))?;
        let words = Matrix::random(shape.total_words(), shape.dims(), 0.01, random);
        let words = engine.variable(words)?;
        let dense = [weights.all_vars(), vec![words.clone()]].concat();
        Ok(PaperTrainer {
            first_optimiser: Adam::from_slice(&[&first], (RATE, engine.form))?,
            optimiser: Adam::new(dense, (RATE, engine.form))?,
            shape,
            engine,
            first,
            weights,
            network,
            words,
        })
    }

    /// One step on Eq. 13, at `progress` (μ) from 0 to 1. Returns the loss.
    fn train(&mut self, batch: &PaperBatch, progress: f64) -> Result<Tensor> {
        let (network, first) = (
            &self.network,
            self.first_optimiser.lend_rows(&batch.columns)?,
        );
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
            .matmul(&self.words)?;
        let quantisation = mse(&anchors, &decoded)?;

        let (alpha, beta) = schedule(progress);
        let mut loss = (adaptive + (quantisation * beta)?)?;
        if let Some(labelled) = &batch.labelled {
            let vectors = embeddings.narrow(0, 3 * BATCH, labelled.nodes.len())?;
            loss = (loss + (labelled.loss(&vectors, SEMANTIC_MARGIN)? * alpha)?)?;
        }
        let gradients = loss.backward()?;
        self.first_optimiser
            .step_rows(&batch.columns, &first, &gradients)?;
        self.optimiser.step(&gradients)?;
        Ok(loss.detach())
    }

    /// The network on weights that keep no record for a gradient, which over every node would fill the memory.
    fn frozen(&self) -> candle_core::Result<PaperNetwork> {
        let weights = self.weights.data().lock().expect("no thread shares it");
        let weights = (weights.iter()).map(|(name, weight)| (name.clone(), weight.detach()));
        let builder = VarBuilder::from_tensors(weights.collect(), DType::F32, &self.engine.device);
        PaperNetwork::new(self.shape, &builder)
    }

    /// The embedding and the code of each row of `inputs`.
    fn encode(&self, inputs: &Sparse, progress: Progress) -> Result<(Matrix, Vec<u8>)> {
        // The plain form gathers a row of the first layer for each entry.
        const ENTRIES_AT_ONCE: usize = 1 << 16;
        let (first, network) = (self.first.detach(), self.frozen()?);
        let (mut values, mut codes, mut done) = (Vec::new(), Vec::new(), 0);
        while done < inputs.rows() {
            let has_room = |&node: &usize| {
                inputs.slice_outer(done..node).nnz() + node - done < ENTRIES_AT_ONCE
            };
            let nodes = (done..inputs.rows()).take_while(has_room);
            let rows = Sparse::from_rows(inputs.cols(), nodes.map(|node| inputs.row(node)));
            done += rows.rows();
            let embeddings =
                network.embed(&SparseMap::new(rows, self.engine.form).apply(&first)?)?;
            codes.extend(network.codes(&embeddings)?);
            values.extend(download(&embeddings)?.into_values());
            progress.step("codes", done, inputs.rows())?;
        }
        check_finite(&values)?;
        Ok((Matrix::new(values, self.shape.dims()), codes))
    }
}

/// The weights α of the semantic loss and β of the quantisation loss, with ω = 0.5.
fn schedule(progress: f64) -> (f64, f64) {
    let rise = 1.0 / (1.0 + (-0.5 * progress).exp());
    (0.1 * rise, 1.0 - rise)
}
