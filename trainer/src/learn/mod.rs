//! Training: from a [`Dataset`] to a model's bytes.

mod assemble;
pub(crate) mod attributes;
mod backend;
pub(crate) mod classes;
mod embedding;
pub(crate) mod encoder;
pub(crate) mod evidence;
mod ops;
mod paper;
mod prefetch;
pub(crate) mod quantise;
pub(crate) mod ridge;
mod semantic;
mod settings;
#[cfg(test)]
mod tests;
pub(crate) mod tuned;
mod validation;

use std::borrow::Cow;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sneq_formats::model::ModelParts;

pub(crate) use embedding::{Checkpoint, Embedding};
pub(crate) use settings::Part;
pub use settings::{Backend, CodeSize, Recipe, Settings};

use crate::learn::evidence::Weights;
use crate::learn::quantise::Quantised;
use crate::math::graph::{self, Held, Pair};
use crate::math::random::Seed;
use embedding::finite;
use ops::Engine;
use sneq_input::Dataset;
use sneq_input::{Sparse, SparseRows};

/// The share of the edges that decides when training stops.
pub(crate) const VALIDATION_SHARE: f64 = 0.05;

/// Trains on every edge of `dataset`, and returns the bytes of a `.sneq` file.
///
/// ```
/// use sneq_runtime::model::Model;
/// use sneq_runtime::retrieve::{Filter, Hit, Query, Retriever, Scan};
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// // Two cliques: nodes 0 to 4, and 5 to 9.
/// let mut graph = sneq::DatasetBuilder::new();
/// for (a, b) in (0..10).flat_map(|a| (0..a).map(move |b| (a, b))) {
///     if a / 5 == b / 5 {
///         graph.edge(&a.to_string(), &b.to_string())?;
///     }
/// }
/// let mut settings = sneq::Settings::default();
/// settings.size = sneq::CodeSize::Bits(32);
/// let file = sneq::train(&graph.build()?, &settings)?;
///
/// let model = Model::open(&file)?;
/// let mut workspace = vec![0; Scan::Fast.workspace_bytes(&model)];
/// let mut hits = [Hit::default(); 4];
/// let best = Retriever::new(&model, Scan::Fast, &mut workspace)?.top_k(Query::Node(7), &Filter::default(), &mut hits)?;
/// assert!(best.iter().all(|hit| hit.node >= 5));
/// # Ok(()) }
/// ```
///
/// # Errors
///
/// When the settings contradict each other or the graph, the GPU cannot be had, or training diverges.
pub fn train(dataset: &Dataset, settings: &Settings) -> Result<Vec<u8>> {
    Ok(on_every_edge(dataset, settings)?.model.to_bytes()?)
}

pub(crate) fn on_every_edge(dataset: &Dataset, settings: &Settings) -> Result<Trained> {
    let Held { kept, pairs } = graph::hold_out(
        &dataset.adjacency,
        VALIDATION_SHARE,
        dataset.names.len(),
        Seed(settings.seed).of("validation"),
    );
    Job {
        dataset,
        settings,
        graph: &kept,
        validation: &pairs,
        whole: Some(&dataset.adjacency),
    }
    .run()
}

/// One run of training.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    /// The nodes, attributes and labels. Its edges are not looked at.
    pub dataset: &'a Dataset,
    pub settings: &'a Settings,
    /// The edges to train on.
    pub graph: &'a Sparse,
    /// Other edges, which say when to stop.
    pub validation: &'a [Pair],
    /// Both together, if training is to end on them.
    pub whole: Option<&'a Sparse>,
}

/// What a recipe learned.
pub(crate) struct Learned {
    pub floats: Embedding,
    pub quantised: Quantised,
    pub curve: Vec<Checkpoint>,
}

pub(crate) struct Trained {
    pub model: ModelParts,
    pub learned: Learned,
    pub time: Duration,
    /// The part of that time that the training steps took.
    pub step_time: Duration,
}

impl Job<'_> {
    pub fn run(&self) -> Result<Trained> {
        self.run_on(&self.settings.backend.engine()?)
    }

    fn run_on(&self, engine: &Engine) -> Result<Trained> {
        let start = Instant::now();
        self.settings.check()?;
        ensure!(
            self.graph.stored() > 0,
            "the graph has no edge between two different nodes; training needs at least one"
        );
        ensure!(
            !self.settings.items_only || self.dataset.users.is_some(),
            "--items-only needs a graph of users and items; add --bipartite"
        );
        let shape = assemble::choose_shape(self)?;
        let (graph, whole) = (tempered(self.graph), self.whole.map(tempered));
        let job = Job {
            graph: &graph,
            whole: whole.as_deref(),
            ..*self
        };
        let learn = |job: &Job| match self.settings.recipe {
            Recipe::Tuned => tuned::learn(job, shape, engine),
            Recipe::Paper => paper::learn(job, shape, engine),
        };
        let learned = learn(&job)?;
        let mut model = assemble::model(self, &learned)?;
        if self.settings.with_edges {
            // The evidence is weighed against codes that have not seen the validation pairs.
            let blind = match self.whole {
                Some(_) => assemble::model(self, &learn(&Job { whole: None, ..job })?)?,
                None => model.clone(),
            };
            Weights::fit(&blind, self.graph, self.validation)?
                .store(&mut model, self.whole.unwrap_or(self.graph));
        }
        Ok(Trained {
            model,
            learned,
            time: start.elapsed(),
            step_time: engine.stepping.get(),
        })
    }

    /// The first node that the model keeps.
    pub fn first_kept(&self) -> usize {
        self.dataset
            .users
            .filter(|_| self.settings.items_only)
            .unwrap_or(0)
    }
}

/// Weights as training uses them: the median becomes one, and a count of a million does not drown the rest.
pub(crate) fn tempered(graph: &Sparse) -> Cow<'_, Sparse> {
    let mut weights: Vec<f32> = graph.entries().map(|entry| entry.2).collect();
    if weights.iter().all(|&weight| weight == 1.0) {
        return Cow::Borrowed(graph);
    }
    let middle = weights.len() / 2;
    let median = f64::from(*weights.select_nth_unstable_by(middle, f32::total_cmp).1);
    Cow::Owned(graph.filter_map(|_, _, weight| {
        Some((1.0 + f64::from(weight) / median).log2().max(1e-3) as f32)
    }))
}
