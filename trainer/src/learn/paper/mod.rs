//! The method of He et al., "SNEQ: Semi-Supervised Attributed Network Embedding with
//! Attention-Based Quantisation", AAAI 2020. Equation numbers are the paper's, and
//! `docs/training.md` lists where we depart from it.

mod batch;
mod losses;
mod network;
mod rings;

use std::collections::BTreeMap;

use candle_core::{DType, Tensor, Var};
use candle_nn::{Optimizer, VarBuilder, VarMap};
use sneq_formats::model::Shape;
use sneq_input::{Sparse, SparseRows};

use super::checkpoints::Leg;
use super::embedding::{Course, CurvePoint, FloatModel, check_finite};
use super::ops::{Adam, Engine, Product, download, gradient_of};
use super::prefetch;
use super::quantise::{AdditiveCodes, Codebooks};
use super::settings::Settings;
use super::task::{Learned, TrainingTask};
use super::validation::Validation;
use crate::error::Result;
use crate::math::dense::{Matrix, add_scaled, dot};
use crate::math::random::{Generator, Seed};
use crate::progress::Progress;
use batch::{PaperBatch, PaperSampler};
use network::PaperNetwork;

/// A step for every so many nodes, within these limits.
const NODES_A_STEP: usize = 3;
const FEWEST_STEPS: usize = 3000;
const MOST_STEPS: usize = 8000;
/// It falls to nothing, so its mean is the paper's 0.001.
const FIRST_RATE: f64 = 0.002;
/// The curve has at least ten points, at most so many steps apart.
const STEPS_A_POINT: usize = 500;
/// In a larger graph, encoding every node for each point would take longer than training.
const MOST_VALIDATED: usize = 1 << 16;

pub(super) fn learn(task: &TrainingTask, shape: Shape, engine: &Engine) -> Result<Learned> {
    let seed = Seed(task.settings.seed).of("paper");
    let sampler = PaperSampler::new(task, engine.form);
    let (inputs, progress) = (&sampler.inputs, task.progress);
    let random = &mut seed.of("start").generator();
    let mut trainer = PaperTrainer::new(inputs.cols(), shape, engine, random)?;
    let steps = (task.settings.steps)
        .unwrap_or((inputs.rows() / NODES_A_STEP).clamp(FEWEST_STEPS, MOST_STEPS));
    // The curve is for `eval`. Once every edge is trained on, no pair is left to validate with.
    let validation =
        Validation::new(task).filter(|_| task.whole.is_none() && inputs.rows() <= MOST_VALIDATED);
    let mut course = Course::default();
    let mut leg = Leg::start(task.journal, &mut course, &mut trainer.optimisers)?;
    let draw = |step: usize| sampler.draw(&mut seed.at(step).generator());
    prefetch::with_batches(course.steps()..steps, draw, |batches| {
        let stride = steps.div_ceil(10).min(STEPS_A_POINT);
        for first in (course.steps()..steps).step_by(stride) {
            let end = steps.min(first + stride);
            let train = |(step, batch)| {
                progress.step("training", step + 1, steps)?;
                trainer.train(&batch, step as f64 / steps as f64, task.settings)
            };
            let stretch = (first..end).zip(&mut *batches);
            let losses: Vec<_> = engine.timed(|| stretch.map(train).collect())?;
            let score = |validation: &Validation| {
                Result::<_>::Ok(validation.score(&by_distance(trainer.encode(inputs, progress)?.0)))
            };
            let score = validation.as_ref().map(score).transpose()?;
            course.curve.push(CurvePoint::after(end, &losses, score)?);
            leg.pause(&course, &trainer.optimisers)?;
        }
        leg.save(&course, &trainer.optimisers)
    })?;

    let (mut vectors, codes) = trainer.encode(inputs, progress)?;
    let words = download(&trainer.words)?;
    check_finite(words.values())?;
    let bias = vec![0.0; shape.total_words()];
    let mut quantised = AdditiveCodes {
        books: Codebooks { shape, words, bias },
        codes,
    };
    // Training saw only distances, while the product of Eq. 12 would favour whatever lies along the mean.
    let mean = vectors.mean();
    vectors.update_rows(|_, row| add_scaled(row, -1.0, &mean));
    // With the codes known, Eq. 5 itself can be solved.
    quantised.refit_words(&vectors, &vec![1.0; vectors.height()], 4);
    Ok(Learned {
        floats: by_distance(vectors),
        quantised,
        curve: course.curve,
        lean: 0,
        link_rule: None,
    })
}

/// The paper ranks its floats by Euclidean distance.
fn by_distance(vectors: Matrix) -> FloatModel {
    let bias = vectors.rows().map(|vector| -dot(vector, vector)).collect();
    FloatModel::new(vectors, bias)
}

/// The network's weights and the words, with their optimisers.
struct PaperTrainer<'a> {
    shape: Shape,
    engine: &'a Engine,
    /// The first layer, of which a step touches few rows.
    first: Var,
    weights: VarMap,
    network: PaperNetwork,
    words: Var,
    /// That of the first layer, and that of all the rest.
    optimisers: [Adam; 2],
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
        let network = PaperNetwork::new(shape, &builder, engine.form)?;
        for (name, start) in network::first_weights(shape, random) {
            weights.set_one(name, engine.variable(start)?.as_tensor())?;
        }
        let first = engine.variable(Matrix::random(inputs, network::HIDDEN, 0.03, random))?;
        let words = Matrix::random(shape.total_words(), shape.dims(), 0.01, random);
        let words = engine.variable(words)?;
        // A checkpoint lists the tables in this order.
        let named =
            BTreeMap::from_iter(weights.data().lock().expect("no thread shares it").clone());
        let dense = named.into_values().chain([words.clone()]).collect();
        let optimiser = |tables| Adam::new(tables, (FIRST_RATE, engine.form));
        Ok(PaperTrainer {
            optimisers: [optimiser(vec![first.clone()])?, optimiser(dense)?],
            shape,
            engine,
            first,
            weights,
            network,
            words,
        })
    }

    /// One step, at `progress` from 0 to 1. Returns the loss.
    fn train(&mut self, batch: &PaperBatch, progress: f64, settings: &Settings) -> Result<Tensor> {
        // The first layer stays out of candle's graph, where its gradient would be as large as itself.
        let projected = Var::from_tensor(&batch.inputs.times(&self.first)?)?;
        let embeddings = self.network.embed(&projected)?;
        let loss = losses::joint(
            &embeddings,
            batch,
            (&self.network, &self.words),
            progress,
            settings,
        )?;
        let gradients = loss.backward()?;
        for optimiser in &mut self.optimisers {
            optimiser.set_learning_rate(FIRST_RATE * (1.0 - progress));
        }
        let [first, rest] = &mut self.optimisers;
        first.step_rows(
            &batch.columns,
            batch
                .by_column
                .times(&gradient_of(&projected, &gradients)?)?,
        )?;
        rest.step(&gradients)?;
        Ok(loss.detach())
    }

    /// The network on weights that keep no record for a gradient, which over every node would fill the memory.
    fn frozen(&self) -> candle_core::Result<PaperNetwork> {
        let weights = self.weights.data().lock().expect("no thread shares it");
        let weights = (weights.iter()).map(|(name, weight)| (name.clone(), weight.detach()));
        let builder = VarBuilder::from_tensors(weights.collect(), DType::F32, &self.engine.device);
        PaperNetwork::new(self.shape, &builder, self.engine.form)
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
            let embeddings = network.embed(&Product::new(rows, self.engine.form).times(&first)?)?;
            codes.extend(network.codes(&embeddings)?);
            values.extend(download(&embeddings)?.into_values());
            progress.step("codes", done, inputs.rows())?;
        }
        check_finite(&values)?;
        Ok((Matrix::new(values, self.shape.dims()), codes))
    }
}
