//! The network: vectors from attributes or free for each node, averaged over neighbours, and trained to find edges.

use candle_core::{Tensor, Var};
use candle_nn::{Linear, Module, Optimizer};
use sneq_formats::model::Order;
use sneq_input::Sparse;

use super::batch::{GraphView, TunedBatch, TunedSampler};
use super::pace::{LEAST_GAIN, Pace, UNVALIDATED_STEPS};
use super::prior::Prior;
use super::start;
use crate::error::Result;
use crate::learn::checkpoints::Leg;
use crate::learn::embedding::{Course, CurvePoint, FloatModel, check_finite};
use crate::learn::ops::{Adam, Engine, download, send};
use crate::learn::prefetch;
use crate::learn::settings::RecipePart;
use crate::learn::task::TrainingTask;
use crate::learn::validation::Validation;
use crate::math::dense::{Matrix, dot};
use crate::math::random::Seed;

const PROJECTION_RATE: f32 = 0.003;
const TURN_RATE: f32 = 0.007;
/// M_c of the paper's Eq. 4, for unit vectors, and the weight of that loss.
const SEMANTIC_MARGIN: f64 = 1.5;
const SEMANTIC_WEIGHT: f64 = 0.3;

/// The steps between two points of the curve, and so between two chances of a checkpoint.
const STEPS_A_POINT: usize = 10;

pub(in crate::learn) struct TunedNetwork<'a> {
    task: &'a TrainingTask<'a>,
    attributes: Option<&'a Sparse>,
    /// A row for each attribute.
    projection: Option<Var>,
    /// A row for each node.
    free: Option<Var>,
    /// The matrix that turns the mean of a history towards what follows it, or a node towards what it points to.
    turn: Option<Var>,
    /// One for each of those tables.
    optimisers: Vec<Adam>,
    full_rates: Vec<f32>,
    engine: &'a Engine,
    seed: Seed,
    pub course: Course,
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
        let (mut optimisers, mut full_rates) = (Vec::new(), Vec::new());
        let mut trained = |start: Matrix, rate: f32| {
            let table = engine.variable(start)?;
            optimisers.push(Adam::from_slice(&[&table], (rate.into(), engine.form))?);
            full_rates.push(rate);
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
            trained(start::free(task, drawn)?, Pace::of(task).rate)
        });
        let turn = task.has_turn().then(|| {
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
            full_rates,
            engine,
            seed,
            course: Course::default(),
        })
    }

    /// Trains without the validation pairs until they stop gaining, or pauses once it has taken `pause` steps.
    pub fn warm_up(&mut self, pause: usize) -> Result<FloatModel> {
        let (task, pace) = (self.task, Pace::of(self.task));
        let sampler = TunedSampler::new(task, task.graph, self.attributes, self.engine.form);
        let (view, validation) = (sampler.whole_view(), Validation::new(task));
        let priors = Prior::by_degree(task).of_degrees(task.dataset, task.graph);
        let asked = task.settings.steps.map(|steps| steps - steps / 3);
        let fixed = asked.or(validation.is_none().then_some(UNVALIDATED_STEPS));
        let last = fixed.unwrap_or(pace.most_steps).min(pause);
        let goal = |course: &Course| fixed.unwrap_or(pace.stall(course)).min(last);
        let judge = |network: &Self, steps: usize| {
            let validation = validation
                .as_ref()
                .filter(|_| steps.is_multiple_of(pace.steps_a_check));
            let score =
                |validation: &Validation| Ok(validation.score(&network.floats(&view, &priors)?));
            validation.map(score).transpose()
        };
        let before = |step| {
            task.progress
                .step("training", step + 1, fixed)
                .map(|()| 1.0)
        };
        self.train(&sampler, last, goal, before, judge)?;
        self.floats(&view, &priors)
    }

    /// Trains on `graph` for a while longer, at a falling rate. The result has no biases yet.
    pub fn cool_down(&mut self, graph: &Sparse) -> Result<FloatModel> {
        let (task, first) = (self.task, self.course.steps());
        let sampler = TunedSampler::new(task, graph, self.attributes, self.engine.form);
        let usual = Pace::of(task).with_cooling(first);
        let steps = first..task.settings.steps.unwrap_or(usual);
        let before = |step| {
            task.progress
                .step("cooling", step + 1 - first, steps.len())?;
            Ok((steps.end - step) as f32 / steps.len() as f32)
        };
        self.train(&sampler, steps.end, |_| steps.end, before, |_, _| Ok(None))?;
        self.floats(&sampler.whole_view(), &[])
    }

    /// Takes steps up to a `goal` that may move, but not past `last`. `before` is told of each, and gives its share of
    /// the full rate. After every few, `judge` may give a validation score.
    fn train(
        &mut self,
        sampler: &TunedSampler,
        last: usize,
        goal: impl Fn(&Course) -> usize,
        before: impl Fn(usize) -> Result<f32>,
        judge: impl Fn(&Self, usize) -> Result<Option<f32>>,
    ) -> Result<()> {
        let mut leg = Leg::start(self.task.journal, &mut self.course, &mut self.optimisers)?;
        let (seed, engine) = (self.seed, self.engine);
        let draw = |step| sampler.draw(&mut seed.at(step).generator());
        // One run of samplers for all the checks, so that batches are ready when a check ends.
        prefetch::with_batches(self.course.steps()..last, draw, |batches| {
            while self.course.steps() < goal(&self.course) {
                let start = self.course.steps();
                let end = goal(&self.course).min(start + STEPS_A_POINT);
                let step = |(step, batch)| self.step(&batch, before(step)?);
                let losses: Vec<_> =
                    engine.timed(|| (start..end).zip(&mut *batches).map(step).collect())?;
                let score = judge(self, end)?;
                self.course
                    .curve
                    .push(CurvePoint::after(end, &losses, score)?);
                if let Some(score) = score.filter(|&score| score > self.course.best.0 + LEAST_GAIN)
                {
                    self.course.best = (score, end);
                }
                leg.pause(&self.course, &self.optimisers)?;
            }
            leg.save(&self.course, &self.optimisers)
        })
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
        if let Some(walks) = &batch.walks {
            loss = (loss + walks.loss(&vectors)?)?;
        }
        if let Some(labelled) = &batch.labelled {
            // So few rows that candle's own gradient of the selection is quick on any device.
            let nodes = send(
                labelled.nodes.clone(),
                labelled.nodes.len(),
                vectors.device(),
            )?;
            let semantic = labelled.loss(&vectors.index_select(&nodes, 0)?, SEMANTIC_MARGIN)?;
            loss = (loss + (semantic * SEMANTIC_WEIGHT)?)?;
        }
        let gradients = loss.backward()?;
        for (optimiser, full_rate) in self.optimisers.iter_mut().zip(&self.full_rates) {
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

    fn floats(&self, view: &GraphView, bias: &[f32]) -> Result<FloatModel> {
        let mut floats = FloatModel::new(download(&self.embed(view)?)?, bias.to_vec());
        floats.turn = self.turn()?;
        // A user only ever asks, and is turned once and for all.
        if let (Some(users), Some(_)) = (self.task.dataset.users, &floats.turn) {
            let turned = floats
                .queries(&Vec::from_iter(0..users as u32))
                .into_values();
            floats.vectors.values_mut()[..turned.len()].copy_from_slice(&turned);
            floats.turn = None;
        }
        check_finite(floats.vectors.values())?;
        Ok(floats)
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
        if self.task.settings.has(RecipePart::Averaging) {
            // Attributes are noisier than free vectors, and gain from a wider average.
            let hops = if self.free.is_some() { 2 } else { 3 };
            vectors = view.edges.smooth(&vectors, hops)?;
        }
        vectors = self.engine.form.unit_rows(&vectors)?;
        if let Some(users) = self.task.dataset.users {
            vectors = view.edges.with_user_means(&vectors, users)?;
        }
        if let Some(recent) = &view.recent {
            vectors = recent.apply(&vectors)?;
        }
        Ok(vectors)
    }
}
