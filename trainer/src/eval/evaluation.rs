//! The runs of an evaluation: a split, training, and an exam for each method.

use sneq_formats::model::Model;
use sneq_input::{Dataset, message};

use super::exam::Exam;
use super::figures::{MethodFigures, row};
use super::methods::{AdamicAdar, FloatRanking, PageRank, RankingMethod, StoredModel, sign_hash};
use super::protocol::Protocol;
use super::split::{SPLIT_FILES, Split};
use crate::error::{Result, require};
use crate::learn::classes::Classifier;
use crate::learn::embedding::{Checkpoint, FloatModel};
use crate::learn::quantise::AdditiveCodes;
use crate::learn::task::{Learned, TrainingTask};
use crate::learn::{Recipe, Settings, training};
use crate::math::graph;
use crate::math::random::Seed;
use crate::progress::Progress;

/// What [`evaluate`] found.
pub struct Evaluation<'a> {
    pub(crate) dataset: &'a Dataset,
    protocol: Protocol,
    first_seed: u64,
    methods: Vec<MethodFigures>,
    /// The first run's training curve and codes.
    pub(crate) curve: Vec<Checkpoint>,
    pub(crate) codes: AdditiveCodes,
}

impl Evaluation<'_> {
    /// The model's floats, its codes, then any others.
    pub fn methods(&self) -> &[MethodFigures] {
        &self.methods
    }

    /// The depth at which NDCG is cut off.
    pub fn depth(&self) -> usize {
        depth(self.dataset)
    }

    /// The first run's split as CSV files, each with its name, for other tools to be tested on.
    pub fn split_files(&self) -> impl Iterator<Item = (&'static str, Vec<u8>)> + use<> {
        // It follows from the seed, so it takes no memory during the later runs.
        let split = Split::new(self.dataset, &self.protocol, eval_seed(self.first_seed));
        SPLIT_FILES.into_iter().zip(split.files())
    }
}

/// Trains on part of `dataset`, and tests the model and the baselines on the rest.
///
/// ```
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// // Ten cliques of ten nodes.
/// let mut graph = sneq::DatasetBuilder::new();
/// for (a, b) in (0..100).flat_map(|a| (a - a % 10..a).map(move |b| (a, b))) {
///     graph.edge(&a.to_string(), &b.to_string())?;
/// }
/// let (graph, mut protocol) = (graph.build()?, sneq::eval::Protocol::default());
/// protocol.runs = 2;
/// let found = sneq::eval::evaluate(&graph, &Default::default(), &protocol, sneq::Progress::SILENT)?;
/// let codes = found.methods().iter().find(|row| row.method == "codes").unwrap();
/// assert!(codes.auc.mean() > Some(95.0) && codes.auc.deviation() < Some(5.0));
/// # Ok(()) }
/// ```
///
/// # Errors
///
/// Those of [`train_with`](crate::learn::train_with), and `Error::Settings` when the graph has no pair to spare.
pub fn evaluate<'a>(
    dataset: &'a Dataset,
    settings: &Settings,
    protocol: &Protocol,
    progress: Progress<'_>,
) -> Result<Evaluation<'a>> {
    protocol.check()?;
    let mut methods = Vec::new();
    let mut run_number = |index: usize| {
        let seed = settings.seed.wrapping_add(index as u64);
        let settings = Settings {
            seed,
            ..settings.clone()
        };
        run(dataset, &settings, protocol, &mut methods, progress)
    };
    let (curve, codes) = run_number(0).map(|first| (first.curve, first.quantised))?;
    (1..protocol.runs).try_for_each(|index| run_number(index).map(drop))?;
    Ok(Evaluation {
        dataset,
        protocol: protocol.clone(),
        first_seed: settings.seed,
        methods,
        curve,
        codes,
    })
}

fn depth(dataset: &Dataset) -> usize {
    if dataset.users.is_some() { 10 } else { 50 }
}

fn eval_seed(seed: u64) -> Seed {
    Seed(seed).of("eval")
}

/// One seed's run, whose figures go into `table`.
fn run(
    dataset: &Dataset,
    settings: &Settings,
    protocol: &Protocol,
    table: &mut Vec<MethodFigures>,
    progress: Progress,
) -> Result<Learned> {
    let seed = eval_seed(settings.seed);
    let split = Split::new(dataset, protocol, seed);
    require!(!split.non_edges.is_empty(), Settings,
        "the graph is too small or too dense to test on: that needs an edge that its nodes can spare, and a pair with no edge";
        "it can still be trained on");
    let graph = split.learnable();
    let task = TrainingTask {
        dataset: &split.known,
        settings,
        graph: &split.training,
        validation: &split.validation,
        whole: dataset.users.map(|_| graph),
        progress,
    };
    let mut trained = training::run(&task)?;

    let exam = Exam {
        dataset,
        split: &split,
        truth: graph::from_pairs(dataset.node_count(), &split.test),
        depth: depth(dataset),
        is_paper: settings.recipe == Recipe::Paper,
        progress,
    };
    let mut test = |name, bits: Option<f64>, method: &dyn RankingMethod| {
        let figures = row(table, name);
        figures.bits.0.extend(bits);
        exam.test(method, figures)
    };
    let with_classes = |embedding: FloatModel| {
        let fit = |labels| Classifier::fit(&embedding.vectors, labels, seed, progress);
        let classifier = split.known.labels.as_ref().map(fit).transpose();
        classifier.map(|classifier| FloatRanking {
            embedding,
            classifier,
        })
    };
    let stored = |model| StoredModel {
        model,
        left_out: task.first_kept() as u32,
        histories: graph,
    };

    let (floats, bits) = (&trained.learned.floats, trained.model.shape.code_bits());
    let float_bits = 32.0 * (floats.vectors.width() + 1) as f64;
    test("floats", Some(float_bits), &with_classes(floats.clone())?)?;
    let file = trained.model.to_bytes()?;
    trained.model.edges = None;
    let codes_alone = trained.model.to_bytes()?;
    test(
        "codes",
        Some(bits as f64),
        &stored(Model::open(&codes_alone)?),
    )?;
    if settings.with_edges {
        let edge_bits = 8.0 * (file.len() - codes_alone.len()) as f64 / dataset.node_count() as f64;
        test(
            "codes+edges",
            Some(bits as f64 + edge_bits),
            &stored(Model::open(&file)?),
        )?;
    }
    if protocol.baselines {
        let hash = sign_hash(
            &floats.vectors,
            bits,
            task.first_kept(),
            graph,
            seed.of("hash"),
        );
        test("sign-hash", Some(bits as f64), &with_classes(hash)?)?;
        test("popularity", None, &FloatRanking::popularity(graph))?;
        // A user and an item have no neighbour in common.
        if dataset.users.is_none() {
            test("adamic-adar", None, &AdamicAdar(graph))?;
        }
        test("pagerank", None, &PageRank::new(graph))?;
    }
    let codes = row(table, "codes");
    codes.seconds.0.push(trained.time.as_secs_f64());
    codes.step_seconds.0.push(trained.step_time.as_secs_f64());

    let steps = trained.learned.curve.last().map_or(0, |point| point.step);
    let (pairs, queries) = (split.test.len(), split.queries.len());
    progress.note(message!(
        "seed {}: {steps} steps; tested on {pairs} pairs, and on the top {} of {queries} nodes",
        settings.seed,
        exam.depth
    ));
    Ok(trained.learned)
}
