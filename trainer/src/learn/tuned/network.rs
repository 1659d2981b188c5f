//! The network: vectors from attributes or free for each node, averaged over neighbours, and trained to find edges.

use std::ops::Range;

use anyhow::Result;
use candle_core::Tensor;
use indicatif::ProgressBar;

use super::batch::{Batch, Sampler, View};
use super::prior::Prior;
use crate::learn::ops::{Engine, Parameter, download};
use crate::learn::validation::Validation;
use crate::learn::{Checkpoint, Embedding, Job, finite, prefetch};
use crate::math::dense::{Matrix, add_scaled, normalise};
use crate::math::random::Seed;
use crate::{math::graph, progress};
use sneq_input::{Sparse, SparseRows};

const PROJECTION_RATE: f32 = 0.003;
const FREE_RATE: f32 = 0.03;
/// M_c of the paper's Eq. 4, for unit vectors, and the weight of that loss.
const SEMANTIC_MARGIN: f64 = 1.5;
const SEMANTIC_WEIGHT: f64 = 0.3;
const SMOOTHING_ROUNDS: usize = 20;

const STEPS_A_CHECK: usize = 10;
/// Training stalls after so many steps in which validation gains less than so many points.
const PATIENCE: usize = 50;
const LEAST_GAIN: f32 = 0.1;
const MOST_STEPS: usize = 300;
/// For a graph too small to spare validation pairs.
const UNVALIDATED_STEPS: usize = 60;

pub(super) struct Network<'a> {
    job: &'a Job<'a>,
    attributes: Option<&'a Sparse>,
    /// A row for each attribute.
    projection: Option<Parameter>,
    /// A row for each node.
    free: Option<Parameter>,
    engine: &'a Engine,
    seed: Seed,
    pub curve: Vec<Checkpoint>,
}

impl<'a> Network<'a> {
    /// It needs `attributes`, or free vectors, or both.
    pub fn new(
        job: &'a Job<'a>,
        attributes: Option<&'a Sparse>,
        has_free: bool,
        dims: usize,
        engine: &'a Engine,
    ) -> Result<Self> {
        let seed = Seed(job.settings.seed).of("network");
        let random = &mut seed.of("start").generator();
        let projection =
            attributes.map(|matrix| Matrix::random(matrix.width(), dims, 0.03, random));
        let free = has_free.then(|| {
            smoothed(
                job.graph,
                Matrix::random(job.graph.height(), dims, 0.2, random),
            )
        });
        let [projection, free] = [projection, free]
            .map(|start| start.map(|start| Parameter::new(start, engine)).transpose());
        Ok(Network {
            job,
            attributes,
            projection: projection?,
            free: free?,
            engine,
            seed,
            curve: Vec::new(),
        })
    }

    fn steps(&self) -> usize {
        self.curve.last().map_or(0, |point| point.step)
    }

    /// Trains without the validation pairs until they stop gaining.
    pub fn warm_up(&mut self) -> Result<Embedding> {
        let job = self.job;
        let sampler = Sampler::new(job, job.graph, self.attributes, self.engine.form);
        let (view, validation) = (sampler.whole_view(), Validation::new(job));
        let priors = Prior::by_degree(job).of_degrees(job.graph);
        let asked = job.settings.steps.map(|steps| steps - steps / 3);
        let fixed = asked.or(validation.is_none().then_some(UNVALIDATED_STEPS));
        let bar = progress::bar("training", 0);
        let (seed, mut best, mut best_step) = (self.seed, f32::MIN, 0);
        let draw = |step| sampler.draw(&mut seed.at(step).generator());
        // One run of samplers for all the checks, so that batches are ready when a check ends.
        prefetch::with_batches(0..fixed.unwrap_or(MOST_STEPS), draw, |batches| {
            loop {
                let goal = fixed.unwrap_or(MOST_STEPS.min(best_step + PATIENCE));
                bar.set_length(goal as u64);
                if self.steps() >= goal {
                    return Ok(Embedding {
                        vectors: self.vectors(&view)?,
                        bias: priors,
                    });
                }
                let steps = self.steps()..goal.min(self.steps() + STEPS_A_CHECK);
                let losses = self.train(batches, steps.clone(), |_| 1.0, &bar)?;
                let embedding = Embedding {
                    vectors: self.vectors(&view)?,
                    bias: priors.clone(),
                };
                let score = validation
                    .as_ref()
                    .map(|validation| validation.score(&embedding));
                self.curve
                    .push(Checkpoint::after(steps.end, &losses, score)?);
                if let Some(score) = score.filter(|&score| score > best + LEAST_GAIN) {
                    (best, best_step) = (score, steps.end);
                }
            }
        })
    }

    /// Trains on `graph` for half as long again, at a falling rate, and returns the vectors.
    pub fn cool_down(&mut self, graph: &Sparse) -> Result<Matrix> {
        let sampler = Sampler::new(self.job, graph, self.attributes, self.engine.form);
        let (first, asked) = (self.steps(), self.job.settings.steps);
        let steps = first..asked.unwrap_or(first + first / 2);
        if !steps.is_empty() {
            let bar = progress::bar("cooling", steps.len());
            let rate = |step: usize| (steps.end - step) as f32 / steps.len() as f32;
            let seed = self.seed;
            let draw = |step| sampler.draw(&mut seed.at(step).generator());
            let losses = prefetch::with_batches(steps.clone(), draw, |batches| {
                self.train(batches, steps.clone(), rate, &bar)
            })?;
            self.curve
                .push(Checkpoint::after(steps.end, &losses, None)?);
        }
        self.vectors(&sampler.whole_view())
    }

    fn train(
        &mut self,
        batches: &mut dyn Iterator<Item = Batch>,
        steps: Range<usize>,
        rate: impl Fn(usize) -> f32,
        bar: &ProgressBar,
    ) -> Result<Vec<Tensor>> {
        let engine = self.engine;
        let step = |(step, batch)| {
            bar.inc(1);
            self.step(&batch, rate(step))
        };
        engine.timed(|| steps.zip(batches).map(step).collect())
    }

    fn step(&mut self, batch: &Batch, rate: f32) -> Result<Tensor> {
        let vectors = self.embed(&batch.view)?;
        let mut loss = batch.contrast.loss(&vectors)?;
        if let Some((labelled, pick)) = &batch.labelled {
            let semantic = labelled.loss(&pick.apply(&vectors)?, SEMANTIC_MARGIN)?;
            loss = (loss + (semantic * SEMANTIC_WEIGHT)?)?;
        }
        let gradients = loss.backward()?;
        if let Some(projection) = &mut self.projection {
            projection.step(&gradients, rate * PROJECTION_RATE)?;
        }
        if let Some(free) = &mut self.free {
            free.step(&gradients, rate * FREE_RATE)?;
        }
        Ok(loss.detach())
    }

    fn vectors(&self, view: &View) -> Result<Matrix> {
        finite(download(&self.embed(view)?)?)
    }

    fn embed(&self, view: &View) -> Result<Tensor> {
        let mut parts = Vec::from_iter(self.free.as_ref().map(|free| free.tensor().clone()));
        if let (Some(projection), Some(attributes)) = (&self.projection, &view.attributes) {
            parts.push(attributes.apply(projection.tensor())?);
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
        Ok(vectors)
    }
}

/// A start that already knows the graph's slow modes: random vectors, averaged and whitened by turns.
fn smoothed(graph: &Sparse, mut vectors: Matrix) -> Matrix {
    let degrees = graph::degrees(graph);
    for _ in 0..SMOOTHING_ROUNDS {
        let mut sums = Matrix::sparse_product(graph, vectors.values(), vectors.width());
        sums.update_rows(|node, row| {
            add_scaled(row, 1.0, vectors.row(node));
            row.iter_mut()
                .for_each(|value| *value /= 1.0 + degrees[node]);
        });
        vectors = sums.whitened();
        vectors.update_rows(|_, row| normalise(row));
    }
    vectors
}
