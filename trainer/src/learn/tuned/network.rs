//! The network: vectors from attributes or free for each node, averaged over neighbours, and trained to find edges.

use std::ops::Range;

use candle_core::{Tensor, Var};
use candle_nn::{Linear, Module, Optimizer};
use sneq_formats::model::Order;
use sneq_input::Sparse;

use super::batch::{GraphView, TunedBatch, TunedSampler};
use super::prior::Prior;
use super::start;
use crate::error::Result;
use crate::learn::embedding::{Checkpoint, FloatModel, check_finite};
use crate::learn::ops::{Adam, Engine, download};
use crate::learn::prefetch;
use crate::learn::task::TrainingTask;
use crate::learn::validation::Validation;
use crate::math::dense::{Matrix, dot};
use crate::math::random::Seed;

const PROJECTION_RATE: f32 = 0.003;
const FREE_RATE: f32 = 0.03;
const TURN_RATE: f32 = 0.007;
/// M_c of the paper's Eq. 4, for unit vectors, and the weight of that loss.
const SEMANTIC_MARGIN: f64 = 1.5;
const SEMANTIC_WEIGHT: f64 = 0.3;

const STEPS_A_CHECK: usize = 10;
/// Training stalls after so many steps in which validation gains less than so many points.
const PATIENCE: usize = 50;
const LEAST_GAIN: f32 = 0.1;
const MOST_STEPS: usize = 300;
/// An order is learned after a pause in which validation may well fall.
const FEWEST_ORDERED_STEPS: usize = 160;
/// For a graph too small to spare validation pairs.
const UNVALIDATED_STEPS: usize = 60;

pub(in crate::learn) struct TunedNetwork<'a> {
    task: &'a TrainingTask<'a>,
    attributes: Option<&'a Sparse>,
    /// A row for each attribute.
    projection: Option<Var>,
    /// A row for each node.
    free: Option<Var>,
    /// With an order, the matrix that turns the mean of a history towards what follows it.
    turn: Option<Var>,
    /// One for each of those tables, with its full rate.
    optimisers: Vec<(Adam, f32)>,
    engine: &'a Engine,
    seed: Seed,
    /// The best validation score so far, and its step.
    best: (f32, usize),
    pub curve: Vec<Checkpoint>,
}

impl<'a> TunedNetwork<'a> {
    /// It needs `attributes`, or free vectors, or both.
    pub fn new(
        task: &'a TrainingTask<'a>,
        attributes: Option<&'a Sparse>,
        has_free: bool,
        dims: usize,
        engine: &'a Engine,
    ) -> Result<Self> {
        let seed = Seed(task.settings.seed).of("network");
        let random = &mut seed.of("start").generator();
        let mut optimisers = Vec::new();
        let mut trained = |start: Matrix, rate: f32| {
            let table = engine.variable(start)?;
            optimisers.push((
                Adam::from_slice(&[&table], (rate.into(), engine.form))?,
                rate,
            ));
            Ok(table)
        };
        let projection: Option<Result<Var>> = attributes.map(|matrix| {
            let drawn = Matrix::random(matrix.cols(), dims, 0.03, random);
            let start = if has_free {
                drawn
            } else {
                start::projection(task, matrix, drawn)?
            };
            trained(start, PROJECTION_RATE)
        });
        let free = has_free.then(|| {
            let drawn = Matrix::random(task.graph.rows(), dims, 0.2, random);
            trained(start::free(task, drawn)?, FREE_RATE)
        });
        let turn = task.dataset.histories.as_ref().map(|_| {
            trained(
                Matrix::from_rows(dims, dims, |axis, row| row[axis] = 1.0),
                TURN_RATE,
            )
        });
        Ok(TunedNetwork {
            task,
            attributes,
            projection: projection.transpose()?,
            free: free.transpose()?,
            turn: turn.transpose()?,
            optimisers,
            best: (f32::MIN, 0),
            engine,
            seed,
            curve: Vec::new(),
        })
    }

    fn steps(&self) -> usize {
        self.curve.last().map_or(0, |point| point.step)
    }

    /// Trains without the validation pairs until they stop gaining, or pauses once it has taken `pause` steps.
    pub fn warm_up(&mut self, pause: usize) -> Result<FloatModel> {
        let task = self.task;
        let sampler = TunedSampler::new(task, task.graph, self.attributes, self.engine.form);
        let (view, validation) = (sampler.whole_view(), Validation::new(task));
        let priors = Prior::by_degree(task).of_degrees(task.graph);
        let asked = task.settings.steps.map(|steps| steps - steps / 3);
        let fixed = asked.or(validation.is_none().then_some(UNVALIDATED_STEPS));
        let fewest = self.turn.as_ref().map_or(0, |_| FEWEST_ORDERED_STEPS);
        let report = |done| task.progress.step("training", done, fixed);
        let (seed, last) = (self.seed, fixed.unwrap_or(MOST_STEPS).min(pause));
        let draw = |step| sampler.draw(&mut seed.at(step).generator());
        // One run of samplers for all the checks, so that batches are ready when a check ends.
        prefetch::with_batches(self.steps()..last, draw, |batches| {
            loop {
                let goal = fixed
                    .unwrap_or(fewest.max(self.best.1 + PATIENCE))
                    .min(last);
                if self.steps() >= goal {
                    return Ok(FloatModel {
                        vectors: self.vectors(&view)?,
                        bias: priors,
                    });
                }
                let steps = self.steps()..goal.min(self.steps() + STEPS_A_CHECK);
                let losses = self.train(batches, steps.clone(), |_| 1.0, report)?;
                let embedding = FloatModel {
                    vectors: self.vectors(&view)?,
                    bias: priors.clone(),
                };
                let score = validation
                    .as_ref()
                    .map(|validation| validation.score(&embedding));
                self.curve
                    .push(Checkpoint::after(steps.end, &losses, score)?);
                if let Some(score) = score.filter(|&score| score > self.best.0 + LEAST_GAIN) {
                    self.best = (score, steps.end);
                }
            }
        })
    }

    /// Trains on `graph` for half as long again, at a falling rate, and returns the vectors.
    pub fn cool_down(&mut self, graph: &Sparse) -> Result<Matrix> {
        let sampler = TunedSampler::new(self.task, graph, self.attributes, self.engine.form);
        let (first, asked) = (self.steps(), self.task.settings.steps);
        let steps = first..asked.unwrap_or(first + first / 2);
        if !steps.is_empty() {
            let progress = self.task.progress;
            let report = |done| progress.step("cooling", done - first, steps.len());
            let rate = |step: usize| (steps.end - step) as f32 / steps.len() as f32;
            let seed = self.seed;
            let draw = |step| sampler.draw(&mut seed.at(step).generator());
            let losses = prefetch::with_batches(steps.clone(), draw, |batches| {
                self.train(batches, steps.clone(), rate, report)
            })?;
            self.curve
                .push(Checkpoint::after(steps.end, &losses, None)?);
        }
        self.vectors(&sampler.whole_view())
    }

    fn train(
        &mut self,
        batches: &mut dyn Iterator<Item = TunedBatch>,
        steps: Range<usize>,
        rate: impl Fn(usize) -> f32,
        report: impl Fn(usize) -> Result<()>,
    ) -> Result<Vec<Tensor>> {
        let engine = self.engine;
        let step = |(step, batch)| {
            report(step + 1)?;
            self.step(&batch, rate(step))
        };
        engine.timed(|| steps.zip(batches).map(step).collect())
    }

    fn step(&mut self, batch: &TunedBatch, rate: f32) -> Result<Tensor> {
        let vectors = self.embed(&batch.view)?;
        let mut loss = match batch.pasts.as_ref().zip(self.turn.as_ref()) {
            Some((pasts, turn)) => {
                let anchors =
                    Linear::new(turn.as_tensor().clone(), None).forward(&pasts.apply(&vectors)?)?;
                batch
                    .contrast
                    .loss(&Tensor::cat(&[&vectors, &anchors], 0)?)?
            }
            None => batch.contrast.loss(&vectors)?,
        };
        if let Some((labelled, pick)) = &batch.labelled {
            let semantic = labelled.loss(&pick.apply(&vectors)?, SEMANTIC_MARGIN)?;
            loss = (loss + (semantic * SEMANTIC_WEIGHT)?)?;
        }
        let gradients = loss.backward()?;
        for (optimiser, full_rate) in &mut self.optimisers {
            optimiser.set_learning_rate((rate * *full_rate).into());
            optimiser.step(&gradients)?;
        }
        Ok(loss.detach())
    }

    /// The turn, scaled to leave a vector about as long as it was, and to fit a model's bytes.
    pub fn turn(&self) -> Result<Option<Matrix>> {
        let Some(mut turn) = self.turn.as_ref().map(|turn| download(turn)).transpose()? else {
            return Ok(None);
        };
        let stretch = (dot(turn.values(), turn.values()) / turn.width() as f32).sqrt();
        let peak = turn
            .values()
            .iter()
            .fold(0.0, |peak: f32, entry| peak.max(entry.abs()));
        let scale = stretch.max(peak * Order::ONE as f32 / f32::from(i8::MAX));
        turn.values_mut()
            .iter_mut()
            .for_each(|entry| *entry /= scale);
        Ok(Some(turn))
    }

    /// With an order, each user's vector is turned, as their query is.
    fn vectors(&self, view: &GraphView) -> Result<Matrix> {
        let mut vectors = download(&self.embed(view)?)?;
        if let Some(turn) = self.turn()? {
            let users = self.task.dataset.users.unwrap_or(0) * vectors.width();
            let users = &mut vectors.values_mut()[..users];
            let turned = Matrix::new(users.to_vec(), turn.width()).product(&turn.transposed());
            users.copy_from_slice(turned.values());
        }
        check_finite(vectors.values())?;
        Ok(vectors)
    }

    fn embed(&self, view: &GraphView) -> Result<Tensor> {
        let mut parts = Vec::from_iter(self.free.as_ref().map(|free| free.as_tensor().clone()));
        if let (Some(projection), Some(attributes)) = (&self.projection, &view.attributes) {
            parts.push(attributes.apply(projection)?);
        }
        let first = parts
            .pop()
            .expect("a network has attributes or free vectors");
        let mut vectors = parts.iter().try_fold(first, |sum, part| sum + part)?;
        if let Some(averaging) = &view.averaging {
            // Attributes are noisier than free vectors, and gain from a wider average.
            let hops = if self.free.is_some() { 2 } else { 3 };
            let own = vectors;
            vectors = averaging.apply(&own)?;
            for _ in 1..hops {
                vectors = averaging.apply(&(vectors + &own)?)?;
            }
        }
        vectors = self.engine.form.unit_rows(&vectors)?;
        if let Some(histories) = &view.histories {
            vectors = histories.apply(&vectors)?;
        }
        if let Some(recent) = &view.recent {
            vectors = recent.apply(&vectors)?;
        }
        Ok(vectors)
    }
}
