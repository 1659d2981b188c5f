//! Training on part of a graph and testing on the rest, beside baselines. `docs/evaluation.md` has the protocol.

mod methods;
mod metrics;
mod split;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use sneq_formats::model::Model;

#[cfg(test)]
pub(crate) use metrics::auc;
pub(crate) use metrics::best;
pub(crate) use split::Split;

use crate::learn::{Job, Recipe, Settings, Trained};
use crate::math::graph::{self, Pair};
use crate::math::random::Seed;
use crate::progress;
use methods::{AdamicAdar, Codes, Floats, Method, PageRank, Rules};
use sneq_input::Dataset;
use sneq_input::{Sparse, SparseRows};

/// F1 is measured on a sample of the nodes when there are more.
const MOST_CLASSIFIED: usize = 20_000;

pub(crate) struct Protocol {
    /// The share of the labelled nodes whose labels training sees.
    pub label_share: f64,
    /// Sets the test pairs aside unused, and tests on other held-out pairs.
    pub spare_test: bool,
    pub baselines: bool,
}

/// How one method did, from 0 to 100.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub method: &'static str,
    /// What it stores for each node.
    pub bits: Option<f64>,
    pub auc: f64,
    pub ndcg: f64,
    /// With nothing hidden and every neighbour counted, to set beside the paper's table.
    pub ndcg_all: Option<f64>,
    pub micro_f1: Option<f64>,
    pub macro_f1: Option<f64>,
    /// The seconds that training took, and those of them spent on its steps.
    pub seconds: Option<[f64; 2]>,
}

/// One split, the model trained on it, and how each method did.
pub(crate) struct Run {
    pub split: Split,
    pub trained: Trained,
    pub outcomes: Vec<Outcome>,
}

/// The depth at which NDCG is cut off.
pub(crate) fn depth(dataset: &Dataset) -> usize {
    if dataset.users.is_some() { 10 } else { 50 }
}

pub(crate) fn run(dataset: &Dataset, settings: &Settings, protocol: &Protocol) -> Result<Run> {
    let seed = Seed(settings.seed).of("eval");
    let split = Split::new(dataset, protocol, seed);
    ensure!(
        !split.non_edges.is_empty(),
        "the graph is too small or too dense to test on: that needs an edge that its nodes can spare, and a pair with no edge; \
         `sneq train` still works"
    );
    let whole = dataset.users.map(|_| split.learnable());
    let job = Job {
        dataset: &split.known,
        settings,
        graph: &split.training,
        validation: &split.validation,
        whole,
    };
    let trained = job.run()?;

    let exam = Exam {
        dataset,
        split: &split,
        truth: graph::from_pairs(dataset.node_count(), &split.test),
        is_paper: settings.recipe == Recipe::Paper,
        seconds: [trained.time, trained.step_time].map(|time| time.as_secs_f64()),
    };
    let (graph, labels, embedding) = (
        split.learnable(),
        split.known.labels.as_ref(),
        &trained.learned.floats,
    );
    let bar = progress::bar(
        "testing",
        2 + usize::from(settings.with_edges) + 4 * usize::from(protocol.baselines),
    );
    let mut outcomes = Vec::new();
    let mut sit = |name, bits, method: &dyn Method| {
        outcomes.push(exam.outcome(name, bits, method)?);
        bar.inc(1);
        anyhow::Ok(())
    };

    let bits = trained.model.shape.code_bits();
    let mut codes_alone = trained.model.clone();
    codes_alone.edges = None;
    let (short_file, file) = (codes_alone.to_bytes()?, trained.model.to_bytes()?);
    let codes = |file| {
        anyhow::Ok(Codes {
            model: Model::open(file)?,
            left_out: job.first_kept() as u32,
            histories: graph,
        })
    };
    sit(
        "floats",
        Some(32.0 * (embedding.vectors.width() + 1) as f64),
        &Floats::new(embedding.clone(), labels, seed),
    )?;
    sit("codes", Some(bits as f64), &codes(&short_file)?)?;
    if settings.with_edges {
        let edge_bits = 8.0 * (file.len() - short_file.len()) as f64 / dataset.node_count() as f64;
        sit("codes+edges", Some(bits as f64 + edge_bits), &codes(&file)?)?;
    }
    if protocol.baselines {
        let hash = methods::sign_hash(
            &embedding.vectors,
            bits,
            job.first_kept(),
            graph,
            seed.of("hash"),
        );
        sit(
            "sign-hash",
            Some(bits as f64),
            &Floats::new(hash, labels, seed),
        )?;
        sit("popularity", None, &Floats::popularity(graph))?;
        // A user and an item have no neighbour in common.
        if dataset.users.is_none() {
            sit("adamic-adar", None, &AdamicAdar(graph))?;
        }
        sit("pagerank", None, &PageRank::new(graph))?;
    }
    Ok(Run {
        split,
        trained,
        outcomes,
    })
}

struct Exam<'a> {
    dataset: &'a Dataset,
    split: &'a Split,
    /// The test pairs as a graph.
    truth: Sparse,
    is_paper: bool,
    seconds: [f64; 2],
}

impl Exam<'_> {
    fn outcome(
        &self,
        name: &'static str,
        bits: Option<f64>,
        method: &dyn Method,
    ) -> Result<Outcome> {
        let [edges, non_edges] =
            [&self.split.test, &self.split.non_edges].map(|pairs| self.pair_scores(method, pairs));
        // A model with edges hides its neighbours whatever it is asked, and a history is never recommended.
        let has_all = self.is_paper && name != "codes+edges" && self.dataset.users.is_none();
        let f1 = self.f1(method);
        Ok(Outcome {
            method: name,
            bits,
            auc: metrics::auc(&edges?, non_edges?),
            ndcg: self.ndcg(method, Some(&self.split.known.adjacency), &self.truth)?,
            ndcg_all: has_all
                .then(|| self.ndcg(method, None, &self.dataset.adjacency))
                .transpose()?,
            micro_f1: f1.map(|f1| f1[0]),
            macro_f1: f1.map(|f1| f1[1]),
            seconds: (name == "codes").then_some(self.seconds),
        })
    }

    /// score(a→b) + score(b→a), or the first alone from a user to an item.
    fn pair_scores(&self, method: &dyn Method, pairs: &[Pair]) -> Result<Vec<f64>> {
        let pairs = &pairs[..pairs.len().min(method.most_pairs())];
        let mut scores = method.scores(pairs)?;
        if self.dataset.users.is_none() {
            let back = method.scores(&pairs.iter().map(|&[a, b]| [b, a]).collect::<Vec<_>>())?;
            scores
                .iter_mut()
                .zip(back)
                .for_each(|(score, back)| *score += back);
        }
        Ok(scores)
    }

    fn ndcg(&self, method: &dyn Method, hidden: Option<&Sparse>, relevant: &Sparse) -> Result<f64> {
        let rules = Rules {
            depth: depth(self.dataset),
            first_candidate: self.dataset.users.unwrap_or(0) as u32,
            hidden,
        };
        let queries = &self.split.queries;
        let gain = |(ranking, &query): (Vec<u32>, &u32)| {
            metrics::ndcg(&ranking, relevant.columns(query as usize), rules.depth)
        };
        Ok(method
            .rankings(queries, &rules)?
            .into_iter()
            .zip(queries)
            .map(gain)
            .sum::<f64>()
            / queries.len() as f64)
    }

    /// Each node gets as many of its best classes as it has true ones.
    fn f1(&self, method: &dyn Method) -> Option<[f64; 2]> {
        let labels = self
            .dataset
            .labels
            .as_ref()
            .filter(|_| !self.split.unlabelled.is_empty())?;
        let guess = |&node: &u32| {
            let truth = labels.membership.columns(node as usize);
            Some((
                metrics::best(&method.class_scores(node)?, truth.len(), |_| true),
                truth,
            ))
        };
        let guesses: Option<Vec<_>> = self
            .split
            .unlabelled
            .par_iter()
            .take(MOST_CLASSIFIED)
            .map(guess)
            .collect();
        Some(metrics::f1(labels.classes.len(), guesses?.into_iter()))
    }
}
