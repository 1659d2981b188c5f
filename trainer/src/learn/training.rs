//! A whole run: the checks, a recipe, the classes and the evidence.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use sneq_formats::model::{ModelParts, PopularParts};
use sneq_input::{Dataset, Sparse};

use super::checkpoints::Checkpoints;
use super::encoder::Encoder;
use super::evidence::EvidenceWeights;
use super::ops::Engine;
use super::settings::{LinkCount, Recipe, Settings};
use super::task::{Learned, TrainingRun, TrainingTask, VALIDATION_SHARE};
use super::{assemble, links, paper, popular, tuned};
use crate::catalogue;
use crate::error::{Result, require};
use crate::math::graph::tempered;
use crate::math::hold_out::hold_out;
use crate::math::random::Seed;
use crate::progress::Progress;

/// What [`train_with`] makes.
#[derive(Debug)]
#[non_exhaustive]
pub struct TrainedModel {
    /// The `.sneq` file.
    pub bytes: Vec<u8>,
    /// What codes new nodes later, if [`Settings::with_encoder`] asked for it.
    pub encoder: Option<Encoder>,
    /// The number of nodes in the model.
    pub nodes: usize,
    /// The size of a node's code.
    pub code_bits: usize,
    /// The number of links, of all nodes together.
    pub links: usize,
    /// How long training took.
    pub time: Duration,
}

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
pub fn train(dataset: &Dataset, settings: &Settings) -> anyhow::Result<Vec<u8>> {
    Ok(train_with(dataset, settings, Progress::SILENT)?.bytes)
}

/// [`train`] with a callback, a typed error, and the encoder if the settings ask for it.
///
/// # Errors
///
/// [`Error::Settings`](crate::Error::Settings) when the settings contradict each other or the graph, or the GPU cannot be had;
/// [`Error::DoesNotFit`](crate::Error::DoesNotFit) when no model fits the file's size; [`Error::Failed`](crate::Error::Failed) when training diverges.
pub fn train_with(
    dataset: &Dataset,
    settings: &Settings,
    progress: Progress<'_>,
) -> Result<TrainedModel> {
    let seed = Seed(settings.seed).of("validation");
    let held = hold_out(
        &dataset.adjacency,
        VALIDATION_SHARE,
        dataset.node_count(),
        seed,
    );
    let open = |folder: &Checkpoints| folder.open(fingerprint(dataset, settings), progress);
    let journal = settings.checkpoints.as_ref().map(open).transpose()?;
    let task = TrainingTask {
        dataset,
        settings,
        graph: &held.kept,
        validation: &held.pairs,
        whole: Some(&dataset.adjacency),
        journal: journal.as_ref(),
        progress,
    };
    if let Some(old) = &settings.from {
        old.check(dataset, settings.items_only)?;
        old.note_lost_direction(dataset, progress);
    }
    let mut run = run(&task)?;
    let encoder = settings.with_encoder.then(|| Encoder::fit(&task, &run));
    if let Some(old) = &settings.from {
        run.model = old.succeed(run.model, progress)?;
        catalogue::stamp(&mut run.model);
    }
    Ok(TrainedModel {
        bytes: run.model.to_bytes()?,
        encoder: encoder.transpose()?,
        nodes: run.model.nodes(),
        code_bits: run.model.shape.code_bits(),
        links: (run.model.links.iter().flat_map(|links| &links.lists))
            .map(Vec::len)
            .sum(),
        time: run.time,
    })
}

/// Raise it with any change to what a step does, so that no run goes on from the checkpoints of another recipe.
const RECIPES_REVISION: u32 = 1;

/// Of all that the steps of training depend on.
fn fingerprint(dataset: &Dataset, settings: &Settings) -> u64 {
    let hasher = &mut DefaultHasher::new();
    let bare = Settings {
        backend: Default::default(),
        with_encoder: false,
        from: None,
        checkpoints: None,
        ..settings.clone()
    };
    (
        (env!("CARGO_PKG_VERSION"), RECIPES_REVISION),
        format!("{bare:?}"),
        &dataset.names,
        dataset.users,
    )
        .hash(hasher);
    settings.from.hash(hasher);
    let attributes = dataset.attributes.as_ref().map(|all| &all.matrix);
    let labels = dataset.labels.as_ref().map(|all| &all.membership);
    for matrix in [
        Some(&dataset.adjacency),
        dataset.arcs.as_ref(),
        attributes,
        labels,
    ] {
        let bits =
            |matrix: &Sparse| Vec::from_iter(matrix.data().iter().map(|value| value.to_bits()));
        matrix
            .map(|matrix| (matrix.degrees(), matrix.indices(), bits(matrix)))
            .hash(hasher);
    }
    if let Some(histories) = &dataset.histories {
        (0..dataset.node_count()).for_each(|user| histories.targets(user).hash(hasher));
    }
    hasher.finish()
}

pub(crate) fn run(task: &TrainingTask) -> Result<TrainingRun> {
    run_on(task, &task.settings.backend.engine()?)
}

pub(super) fn run_on(task: &TrainingTask, engine: &Engine) -> Result<TrainingRun> {
    let (start, settings) = (Instant::now(), task.settings);
    settings.check()?;
    require!(task.graph.nnz() > 0, Settings,
        "the graph has no edge between two different nodes"; "training needs at least one");
    require!(!settings.items_only || task.dataset.users.is_some(), Settings,
        "the graph has no users to leave out"; "<items_only> needs a graph of users and items, so add <bipartite>");
    let is_ordered = task.dataset.histories.is_some();
    if is_ordered {
        settings.check_for_turn("order", "drop <recipe>, or <ordered> and <time_column>")?;
        require!(task.dataset.users.is_some(), Settings, "an order is that of each user's items, and the graph has no users";
            "add <bipartite>, or drop <ordered> and <time_column>");
    }
    if task.dataset.arcs.is_some() {
        settings.check_for_turn("direction", "drop <recipe> or <directed>")?;
    }
    assemble::account(task)?;
    let (mut model, learned) = match task.has_turn() || settings.links != LinkCount::NONE {
        true => links::learn(task, engine)?,
        false => learn_codes(task, engine)?,
    };
    let (graph, lean) = (task.whole.unwrap_or(task.graph), learned.lean);
    let crowd = popular::crowd(&model, task.dataset, graph, task.first_kept())?;
    model.popular = Some(PopularParts { lean, ..crowd });
    catalogue::stamp(&mut model);
    Ok(TrainingRun {
        model,
        learned,
        time: start.elapsed(),
        step_time: engine.stepping.get(),
    })
}

/// A model with no turn and no links.
fn learn_codes(task: &TrainingTask, engine: &Engine) -> Result<(ModelParts, Learned)> {
    let (settings, shape) = (task.settings, assemble::choose_shape(task, 0)?);
    let graph = tempered(task.graph);
    let learn = |whole| {
        let task = TrainingTask {
            graph: &graph,
            whole,
            ..*task
        };
        match settings.recipe {
            Recipe::Tuned => tuned::learn(&task, shape, engine),
            Recipe::Paper => paper::learn(&task, shape, engine),
        }
    };
    let whole = task.whole.map(tempered);
    let learned = learn(whole.as_deref())?;
    let mut model = assemble::model(task, &learned)?;
    if settings.with_edges {
        // The evidence is weighed against codes that have not seen the validation pairs.
        let blind = match task.whole {
            Some(_) => assemble::model(task, &learn(None)?)?,
            None => model.clone(),
        };
        EvidenceWeights::fit(blind, task.graph, task.validation, task.progress)?
            .store(&mut model, task.whole.unwrap_or(task.graph));
    }
    Ok((model, learned))
}
