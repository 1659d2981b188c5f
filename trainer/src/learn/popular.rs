//! The `popular` section: a crowd that ranks the nodes by their number of edges, and how far a short history leans on it.

use std::cmp::Reverse;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use sneq_formats::model::{Model, ModelParts, PopularParts};
use sneq_input::{Dataset, Sparse, SparseRows};
use sneq_runtime::retrieve::{Filter, Query};

use super::direction;
use super::quantise::Codebooks;
use super::task::TrainingTask;
use super::trials::{Marks, Trial};
use super::validation::FEWEST_PAIRS;
use crate::error::Result;
use crate::math::dense::add_scaled;
use crate::math::random::Seed;
use crate::recommender::Recommender;

/// What the logarithm of a node's count of edges adds to a trained score: about the softmax's own slope.
const SLOPE: f32 = 0.18;
/// The leans that are tried, on histories cut to these lengths, for lists of this depth.
const LEANS: [u8; 6] = [0, 1, 2, 3, 5, 8];
const LENGTHS: [usize; 3] = [1, 3, 9];
const DEPTH: usize = 20;

/// How many of so many `candidates` are in the exact order of popularity: at most a sixteenth of a byte for each,
/// but for a first screenful.
pub(super) fn listed(candidates: usize) -> usize {
    (candidates / 128).clamp(20, 100).min(candidates)
}

/// The crowd of `graph`, for a `model` of its nodes from `first` on.
pub(super) fn crowd(
    model: &ModelParts,
    dataset: &Dataset,
    graph: &Sparse,
    first: usize,
) -> Result<PopularParts> {
    let counts = direction::popularity(dataset, graph);
    let count = |node: u32| counts[first + node as usize] as usize;
    let mut nodes = Vec::from_iter(model.users..model.nodes() as u32);
    let vector = typical_query(model, graph, first);
    nodes.sort_by_key(|&node| Reverse(count(node)));
    nodes.truncate(listed(nodes.len()));

    // What the vector alone makes of them. Names, edges and links play no part in that.
    let mut bare = ModelParts::new(model.shape, 1.0, model.words.clone(), model.codes.clone());
    (bare.bias, bare.order, bare.users) = (model.bias.clone(), model.order.clone(), model.users);
    let mut crowd = PopularParts {
        lean: 0,
        vector,
        boosts: Vec::new(),
    };
    bare.popular = Some(crowd.clone());
    let file = bare.to_bytes()?;
    let view = Model::open(&file)?;
    let (mut recommender, nobody) = (Recommender::new(&view), Query::History(&[]));
    let rival = recommender.top_k(nobody, &Filter::default().except(&nodes), 1)?;

    let slope = f64::from(SLOPE / model.scale.powi(2));
    let worth = |node: u32| (slope * (count(node) as f64).ln_1p()) as i64;
    let mut shortfalls = Vec::new();
    for &node in &nodes {
        shortfalls.push((
            node,
            worth(node) - recommender.retriever().score(nobody, node)?,
        ));
    }
    // The least lift at which no boost is negative, and the last of them beats every other node.
    let over_rival =
        (rival.iter().zip(nodes.last())).map(|(hit, &last)| hit.score + 1 - worth(last));
    let lifts = shortfalls.iter().map(|(_, shortfall)| -shortfall);
    let lift = lifts.chain(over_rival).max().unwrap_or(0);
    let boost =
        |&(node, shortfall): &(u32, i64)| [node, (shortfall + lift).try_into().unwrap_or(u32::MAX)];
    crowd.boosts.extend(shortfalls.iter().map(boost));
    crowd.boosts.sort_unstable();
    Ok(crowd)
}

/// The mean, over all who have any edge, of the mean of their candidates' vectors.
fn typical_query(model: &ModelParts, graph: &Sparse, first: usize) -> Vec<i8> {
    let decoded = Codebooks::of_model(model).decode(&model.codes);
    let (mut sum, mut total) = (vec![0.0; decoded.width()], f32::MIN_POSITIVE);
    for node in model.users as usize..model.nodes() {
        let askers = graph.columns(first + node).iter();
        let share: f32 =
            (askers.map(|&asker| 1.0 / graph.columns(asker as usize).len() as f32)).sum();
        add_scaled(&mut sum, share, decoded.row(node));
        total += share;
    }
    let peak = sum
        .iter()
        .fold(0.0, |peak: f32, value| peak.max(value.abs()));
    let unit = (total * model.scale).max(peak / f32::from(i8::MAX));
    sum.iter()
        .map(|value| (value / unit).round() as i8)
        .collect()
}

/// The least lean that a greater one does not clearly beat on short histories. `blind` is a model of the items
/// alone, which has not seen the `trials`.
pub(super) fn fit_lean(task: &TrainingTask, mut blind: ModelParts, trials: &[Trial]) -> Result<u8> {
    let (Some(users), true) = (task.dataset.users, task.validation.len() >= FEWEST_PAIRS) else {
        return Ok(0);
    };
    // Each trial takes a scan for every lean and length.
    let most = ((1 << 25) / blind.nodes()).clamp(256, 2048);
    let seed = Seed(task.settings.seed).of("lean");
    let of_items = |(place, trial): (usize, &Trial)| {
        let items = |nodes: &[u32]| Vec::from_iter(nodes.iter().map(|node| node - users as u32));
        let mut history = items(&trial.history);
        if task.dataset.histories.is_none() {
            history.shuffle(&mut seed.at(place).generator());
        }
        Trial {
            history,
            known: items(&trial.known),
            targets: items(&trial.targets),
        }
    };
    let trials = Vec::from_iter(trials.iter().take(most).enumerate().map(of_items));
    let crowd = crowd(&blind, task.dataset, task.graph, users)?;
    let mut marks = Vec::new();
    for lean in LEANS {
        task.progress.step("leaning", marks.len(), LEANS.len())?;
        blind.popular = Some(PopularParts {
            lean,
            ..crowd.clone()
        });
        let file = blind.to_bytes()?;
        let model = Model::open(&file)?;
        let each = trials
            .par_iter()
            .map_init(|| Recommender::new(&model), mark);
        marks.push(Marks(each.collect::<Result<_>>()?));
    }
    let is_enough = |own: &Marks| !marks.iter().any(|other| other.clearly_beat(own));
    Ok(LEANS[marks.iter().position(is_enough).unwrap_or(0)])
}

/// A trial's NDCG, summed over the lengths.
fn mark(recommender: &mut Recommender<'_>, trial: &Trial) -> Result<f32> {
    let gain = |rank: usize| (2.0 + rank as f32).log2().recip();
    let (filter, mut sum) = (Filter::default().except(&trial.known), 0.0);
    for length in LENGTHS {
        let newest = &trial.history[trial.history.len().saturating_sub(length)..];
        let hits = recommender.top_k(Query::History(newest), &filter, DEPTH)?;
        let found = (0..hits.len()).filter(|&rank| trial.targets.contains(&hits[rank].node));
        sum += found.map(gain).sum::<f32>();
    }
    Ok(sum / (0..trial.targets.len().min(DEPTH)).map(gain).sum::<f32>())
}
