//! The runs of an evaluation: a split, training, and an exam for each method.

use sneq_formats::model::{Model, ModelParts};
use sneq_input::{Dataset, SparseRows, message};

use super::exam::Exam;
use super::figures::{MethodFigures, row};
use super::methods::{AdamicAdar, FloatRanking, PageRank, RankingMethod, StoredModel, sign_hash};
use super::neighbours::Neighbours;
use super::protocol::{Protocol, SplitRule};
use super::split::{SPLIT_FILES, Split};
use super::test_pairs::as_graph;
use super::verdict::{CODES, POPULARITY, TABLE, pronounce, whole_model};
use crate::error::{Result, require};
use crate::learn::classes::Classifier;
use crate::learn::embedding::{CurvePoint, FloatModel};
use crate::learn::quantise::AdditiveCodes;
use crate::learn::task::{Learned, TrainingTask};
use crate::learn::{Recipe, Settings, training};
use crate::math::random::Seed;
use crate::progress::Progress;

/// What [`evaluate`] found.
pub struct Evaluation<'a> {
    pub(crate) dataset: &'a Dataset,
    protocol: Protocol,
    first_seed: u64,
    methods: Vec<MethodFigures>,
    /// The first run's training curve and codes.
    pub(crate) curve: Vec<CurvePoint>,
    pub(crate) codes: AdditiveCodes,
}

impl Evaluation<'_> {
    /// The model's floats, its codes, then any others.
    pub fn methods(&self) -> &[MethodFigures] {
        &self.methods
    }

    /// The depth at which NDCG and recall are cut off.
    pub fn depth(&self) -> usize {
        self.protocol.depth(self.dataset)
    }

    /// The first run's split as CSV files, each with its name, for other tools to be tested on.
    pub fn split_files(&self) -> impl Iterator<Item = (&'static str, Vec<u8>)> + use<> {
        // It follows from the seed, so it takes no memory during the later runs.
        let split = Split::new(self.dataset, &self.protocol, eval_seed(self.first_seed));
        SPLIT_FILES.into_iter().zip(split.files())
    }
}

/// Trains on part of `dataset`, and tests the model and the baselines on the rest. The last note or warning to
/// `progress` says whether the model beats a neighbour table of its size.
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
    protocol.check(dataset)?;
    let mut methods = Vec::new();
    let mut run_number = |index: usize| {
        let seed = settings.seed.wrapping_add(index as u64);
        let settings = Settings {
            seed,
            ..settings.clone()
        };
        run(dataset, &settings, protocol, &mut methods, progress)
    };
    let (curve, codes, queries) =
        run_number(0).map(|(first, queries)| (first.curve, first.quantised, queries))?;
    (1..protocol.runs).try_for_each(|index| run_number(index).map(drop))?;
    pronounce(
        &methods,
        settings,
        protocol.depth(dataset),
        queries,
        progress,
    );
    Ok(Evaluation {
        dataset,
        protocol: protocol.clone(),
        first_seed: settings.seed,
        methods,
        curve,
        codes,
    })
}

fn eval_seed(seed: u64) -> Seed {
    Seed(seed).of("eval")
}

/// One seed's run, whose figures go into `table`. It also returns the number of lists that it judged.
fn run(
    dataset: &Dataset,
    settings: &Settings,
    protocol: &Protocol,
    table: &mut Vec<MethodFigures>,
    progress: Progress,
) -> Result<(Learned, usize)> {
    let seed = eval_seed(settings.seed);
    let split = Split::new(dataset, protocol, seed);
    match protocol.rule(dataset) {
        SplitRule::Time => {
            require!(!split.test.is_empty(), Settings,
            "no user turns to a new item in the last tenth of the events, after an earlier one"; "test on each user's last item with <split> last");
        }
        SplitRule::Entries => {
            require!(!settings.with_edges, Settings, "stored edges would hide the test pairs whose mirrors are among them";
                "drop <with_edges> or <split>");
            let mirrored = split
                .test
                .iter()
                .filter(|&&[a, b]| split.training.contains(a, b));
            progress.note(message!(
                "{} of the {} test pairs have their mirror in training",
                mirrored.count(),
                split.test.len()
            ));
        }
        SplitRule::Given(_) if !protocol.spare_test => {
            require!(!split.test.is_empty(), Settings,
            "no test pair is left: each is a training edge too, or its user has none"; "give <test> a file of other pairs of the same users");
        }
        _ => {}
    }
    require!(!split.non_edges.is_empty(), Settings,
        "the graph is too small or too dense to test on: that needs an edge that its nodes can spare, and a pair with no edge";
        "it can still be trained on");
    require!(settings.from.is_none(), Settings, "an earlier model has seen the pairs that would be tested on"; "drop <from>");
    let graph = split.learnable();
    let task = TrainingTask {
        dataset: &split.known,
        settings,
        graph: &split.training,
        validation: &split.validation,
        whole: dataset.users.map(|_| graph),
        journal: None,
        progress,
    };
    let trained = training::run(&task)?;

    let exam = Exam {
        dataset,
        split: &split,
        truth: as_graph(dataset, &split.test),
        depth: protocol.depth(dataset).min(dataset.node_count()),
        is_paper: settings.recipe == Recipe::Paper,
        progress,
    };
    let mut test = |name, size: Option<Size>, method: &dyn RankingMethod| {
        let figures = row(table, name);
        figures.bits.0.extend(size.map(|size| size.bits));
        figures.bytes.0.extend(size.map(|size| size.bytes as f64));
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
    let nodes = trained.model.nodes();
    let each = |bits: usize| {
        Some(Size {
            bits: bits as f64,
            bytes: (nodes * bits).div_ceil(8),
        })
    };

    let (floats, bits) = (&trained.learned.floats, trained.model.shape.code_bits());
    test(
        "floats",
        each(32 * (floats.vectors.width() + 1)),
        &with_classes(floats.clone())?,
    )?;
    let mut codes_alone = trained.model.clone();
    (codes_alone.edges, codes_alone.links) = (None, None);
    let (code_bytes, bytes) = (ranking_bytes(&codes_alone)?, ranking_bytes(&trained.model)?);
    let mut test_stored = |name, model: &ModelParts, bytes: usize| {
        let bits = bits as f64 + 8.0 * (bytes - code_bytes) as f64 / nodes as f64;
        let file = model.to_bytes()?;
        let stored = StoredModel {
            model: Model::open(&file)?,
            left_out: task.first_kept() as u32,
            known: &split.known,
        };
        test(name, Some(Size { bits, bytes }), &stored)
    };
    test_stored(CODES, &codes_alone, code_bytes)?;
    if whole_model(settings) != CODES {
        test_stored(whole_model(settings), &trained.model, bytes)?;
    }
    if protocol.baselines {
        // These two take no account of order, and are too slow for every user.
        let is_random = protocol.rule(dataset).is_random();
        if is_random {
            let hash = sign_hash(
                &floats.vectors,
                bits,
                task.first_kept(),
                graph,
                seed.of("hash"),
            );
            test("sign-hash", each(bits), &with_classes(hash)?)?;
        }
        test(
            POPULARITY,
            None,
            &FloatRanking::popularity(&split.known, graph),
        )?;
        // A user and an item have no neighbour in common.
        if dataset.users.is_none() {
            test("adamic-adar", None, &AdamicAdar(graph))?;
        }
        if is_random {
            test("pagerank", None, &PageRank::new(graph))?;
        }
    }
    // Lists of neighbours leave out every known edge, and so the mirrors that the model may rank.
    if protocol.baselines && *protocol.rule(dataset) != SplitRule::Entries {
        let neighbours = Neighbours::count(&split.known, graph, progress)?;
        let items = (dataset.node_count() - dataset.users.unwrap_or(0)) as f64;
        for (name, lists) in [
            ("item-knn", neighbours.item_knn()),
            (TABLE, neighbours.table(bytes)),
        ] {
            let size = Size {
                bits: 8.0 * lists.bytes as f64 / items,
                bytes: lists.bytes,
            };
            test(name, Some(size), &lists)?;
        }
    }
    let codes = row(table, CODES);
    codes.seconds.0.push(trained.time.as_secs_f64());
    codes.step_seconds.0.push(trained.step_time.as_secs_f64());

    let steps = trained.learned.curve.last().map_or(0, |point| point.step);
    let (pairs, queries) = (split.test.len(), split.queries.len());
    progress.note(message!(
        "seed {}: {steps} steps; tested on {pairs} pairs, and on the top {} of {queries} nodes",
        settings.seed,
        exam.depth
    ));
    Ok((trained.learned, queries))
}

/// What a method stores for each node, and in all.
#[derive(Clone, Copy)]
struct Size {
    bits: f64,
    bytes: usize,
}

/// The size of the file without what ranking does not need.
fn ranking_bytes(model: &ModelParts) -> Result<usize> {
    let mut bare = model.clone();
    (bare.names, bare.display_names, bare.classes) = (None, None, Vec::new());
    Ok(bare.to_bytes()?.len())
}
