//! The network: vectors from attributes or free for each node, averaged over neighbours, and trained to find edges.

use std::ops::Range;

use anyhow::Result;
use candle_core::Tensor;

use super::batch::{Batch, Sampler, View};
use crate::dense::{Matrix, add_scaled, normalise};
use crate::random::Seed;
use crate::sparse::Csr;
use crate::train::ops::{Engine, Parameter, download};
use crate::train::validation::Validation;
use crate::train::{Checkpoint, Embedding, Job, finite, prefetch};
use crate::{graph, knob, progress};

const STEPS_A_CHECK: usize = 10;
const MOST_STEPS: usize = 400;
/// For a graph too small to spare validation pairs.
const UNVALIDATED_STEPS: usize = 60;

pub(super) struct Network<'a> {
    job: &'a Job<'a>,
    attributes: Option<&'a Csr>,
    /// A row for each attribute.
    projection: Option<Parameter>,
    free: Option<Parameter>,
    engine: &'a Engine,
    seed: Seed,
    pub curve: Vec<Checkpoint>,
}

impl<'a> Network<'a> {
    /// It needs `attributes`, or free vectors, or both.
    pub fn new(
        job: &'a Job<'a>,
        attributes: Option<&'a Csr>,
        has_free: bool,
        dims: usize,
        engine: &'a Engine,
        seed: Seed,
    ) -> Result<Self> {
        let random = &mut seed.of("start").generator();
        let projection = attributes.map(|matrix| {
            Parameter::new(Matrix::random(matrix.width(), dims, 0.03, random), engine)
        });
        let free = has_free.then(|| {
            Parameter::new(
                smoothed(
                    job.graph,
                    Matrix::random(job.graph.height(), dims, 0.2, random),
                ),
                engine,
            )
        });
        Ok(Network {
            job,
            attributes,
            projection: projection.transpose()?,
            free: free.transpose()?,
            engine,
            seed,
            curve: Vec::new(),
        })
    }

    /// Its best figure on the validation pairs, or zero if there are none.
    pub fn best_validation(&self) -> f32 {
        self.curve
            .iter()
            .filter_map(|point| point.validation)
            .fold(0.0, f32::max)
    }

    fn steps(&self) -> usize {
        self.curve.last().map_or(0, |point| point.step)
    }

    /// Trains without the validation pairs until they stop gaining, and returns the vectors.
    pub fn warm_up(&mut self) -> Result<Matrix> {
        let sampler = Sampler::new(self.job, self.job.graph, self.attributes, self.engine.form);
        let (view, validation) = (sampler.whole_view(), Validation::new(self.job));
        let fixed = self
            .job
            .settings
            .steps
            .map(|steps| steps - steps / 3)
            .or(validation.is_none().then_some(UNVALIDATED_STEPS));
        let (bar, most) = (
            progress::bar("training", fixed.unwrap_or(0)),
            fixed.unwrap_or(MOST_STEPS),
        );
        let (mut best, mut best_step) = (f32::MIN, 0);
        loop {
            let goal = fixed
                .unwrap_or((best_step + (knob("pat", 30.0) as usize).max(best_step / 3)).min(most));
            bar.set_length(goal as u64);
            if self.steps() >= goal {
                return self.vectors(&view);
            }
            let steps = self.steps()..goal.min(self.steps() + STEPS_A_CHECK);
            let mut losses = self.train(&sampler, steps.clone(), |_| 1.0, &bar)?;
            let score = match &validation {
                Some(validation) => Some(validation.score(&Embedding {
                    vectors: self.vectors(&view)?,
                    bias: sampler.priors.clone(),
                })),
                None => None,
            };
            if knob("curve", 0.0) > 1.0 {
                eprint!("{:.1} ", score.unwrap_or(0.0));
            }
            self.curve
                .push(Checkpoint::after(steps.end, &mut losses, score)?);
            if let Some(score) = score.filter(|&score| score > best + knob("gain", 0.1)) {
                (best, best_step) = (score, steps.end);
            }
        }
    }

    /// Trains on `graph` at a falling rate, and returns the vectors.
    pub fn cool_down(&mut self, graph: &Csr) -> Result<Matrix> {
        let sampler = Sampler::new(self.job, graph, self.attributes, self.engine.form);
        let steps = self.steps()
            ..self
                .job
                .settings
                .steps
                .unwrap_or(self.steps() + self.steps() / 2);
        if !steps.is_empty() {
            let rate = |step: usize| (steps.end - step) as f32 / steps.len() as f32;
            let mut losses = self.train(
                &sampler,
                steps.clone(),
                rate,
                &progress::bar("cooling", steps.len()),
            )?;
            self.curve
                .push(Checkpoint::after(steps.end, &mut losses, None)?);
        }
        self.vectors(&sampler.whole_view())
    }

    fn train(
        &mut self,
        sampler: &Sampler,
        steps: Range<usize>,
        rate: impl Fn(usize) -> f32,
        bar: &indicatif::ProgressBar,
    ) -> Result<Vec<Tensor>> {
        let (seed, mut losses) = (self.seed, Vec::new());
        prefetch::each_batch(
            self.engine,
            steps,
            |step| sampler.draw(&mut seed.at(step).generator()),
            |step, batch| {
                losses.push(self.step(&batch, rate(step))?);
                bar.inc(1);
                Ok(())
            },
        )?;
        Ok(losses)
    }

    fn step(&mut self, batch: &Batch, rate: f32) -> Result<Tensor> {
        let vectors = self.embed(&batch.view)?;
        let mut loss = batch.contrast.loss(&vectors)?;
        if let Some((labelled, pick)) = &batch.labelled {
            loss = (loss
                + (labelled.loss(&pick.apply(&vectors)?, 1.5)? * f64::from(knob("lw", 0.3)))?)?;
        }
        let gradients = loss.backward()?;
        for (table, own_rate) in [
            (&mut self.projection, knob("lr", 0.005)),
            (&mut self.free, knob("flr", 0.03)),
        ] {
            table
                .as_mut()
                .map(|table| table.step(&gradients, rate * own_rate))
                .transpose()?;
        }
        Ok(loss.detach())
    }

    fn vectors(&self, view: &View) -> Result<Matrix> {
        finite(download(&self.embed(view)?)?)
    }

    fn embed(&self, view: &View) -> Result<Tensor> {
        let projected = self
            .projection
            .as_ref()
            .zip(view.attributes.as_ref())
            .map(|(table, map)| map.apply(table.tensor()));
        let mut parts = projected
            .transpose()?
            .into_iter()
            .chain(self.free.as_ref().map(|free| free.tensor().clone()));
        let first = parts
            .next()
            .expect("a network has attributes or free vectors");
        let mut vectors = parts.try_fold(first, |sum, part| sum + part)?;
        if let Some(averaging) = &view.averaging {
            let base = vectors.clone();
            let hops = if self.free.is_some() {
                knob("fhops", 2.0)
            } else {
                knob("hops", 2.0)
            };
            for _ in 1..hops as usize {
                vectors = (averaging.apply(&vectors)? + &base)?;
            }
            for _ in 0..knob("post", 1.0) as usize {
                vectors = averaging.apply(&vectors)?;
            }
        }
        vectors = self.engine.form.unit_rows(&vectors)?;
        Ok(view
            .histories
            .iter()
            .try_fold(vectors, |vectors, histories| histories.apply(&vectors))?)
    }
}

/// A start that already knows the graph's slow modes: random vectors, averaged and whitened by turns.
fn smoothed(graph: &Csr, mut vectors: Matrix) -> Matrix {
    let degrees = graph::degrees(graph);
    for _ in 0..knob("sm", 20.0) as usize {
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
