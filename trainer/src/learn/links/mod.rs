//! Models with an order, a direction or links: codes of the tuned recipe, links for what they miss, and a blend of the two.
//!
//! Everything is chosen on validation pairs, with codes and links that have not seen them. The last steps of
//! training and the links themselves then take in those pairs too.

mod blend;
mod budget;
mod candidates;
mod growth;
mod judge;
#[cfg(test)]
mod tests;

use sneq_formats::model::{ModelParts, Order, OrderParts, Shape};
use sneq_input::message;

use super::embedding::FloatModel;
use super::link_rule::LinkRule;
use super::ops::Engine;
use super::order::Sequences;
use super::quantise::{AdditiveCodes, quantise_roughly};
use super::settings::LinkCount;
use super::task::{Learned, TrainingTask};
use super::trials::{self, Marks, Trial};
use super::tuned::{self, Prior, TunedNetwork};
use super::{assemble, popular};
use crate::error::{Result, require};
use crate::math::dense::{Matrix, add_scaled};
use crate::math::graph::tempered;
use crate::math::random::Seed;
use blend::Blend;
use budget::{ByteSplit, LinkRoom};
use candidates::Candidates;
pub(super) use growth::Growth;
use judge::Judge;

/// Splits are compared after so many steps of training, with so many of a blend's dials fitted.
const SCREENING_STEPS: usize = 60;
const SCREENING_DIALS: usize = 3;
const SWEEPS: usize = 3;

/// Learns from a task whose weights are as given, and returns the whole model.
pub(super) fn learn(task: &TrainingTask, engine: &Engine) -> Result<(ModelParts, Learned)> {
    let whole = task.whole.unwrap_or(task.graph);
    let seed = Seed(task.settings.seed).of("validation");
    let newest = Sequences::within(task.dataset, whole).map(|all| all.hold_out_newest(whole, seed));
    let (graph, validation) = newest
        .as_ref()
        .map_or((task.graph, task.validation), |held| {
            (&held.kept, &held.pairs)
        });
    let (graph, whole) = (tempered(graph), tempered(whole));
    let task = &TrainingTask {
        graph: &graph,
        validation,
        whole: Some(&whole),
        ..*task
    };

    if let Some(sequences) = Sequences::within(task.dataset, &graph) {
        require!((0..sequences.0.len()).any(|user| !sequences.novelties(user).is_empty()), Settings,
            "no user has two different items, so there is no order to learn"; "check that the users are in the first column");
    }

    let splits = budget::splits(task)?;
    let attributes = tuned::scaled_attributes(task);
    let rooms = splits.iter().flat_map(|split| &split.rooms);
    let choices = rooms
        .map(|room| candidates_each(task, *room))
        .max()
        .unwrap_or(0);
    let mut bench = Bench {
        task,
        trials: trials::trials(task, &whole),
        candidates: Candidates::count(task.dataset, task.graph, choices, task.progress)?,
    };
    let start = |split: &ByteSplit, steps| {
        tuned::warmed(task, attributes.as_ref(), split.shape.dims(), steps, engine)
    };
    let (split, mut network, blend) = match &splits[..] {
        [split] => (split, start(split, SCREENING_STEPS)?.1, first_blend(task)),
        splits => bench.screen(splits, |split| start(split, SCREENING_STEPS))?,
    };
    let floats = network.warm_up(usize::MAX)?;
    let fit = bench.fit(split, floats, network.turn()?, blend, Effort::Full)?;
    let mut blind = fit.codes.clone().into_parts();
    let users = task.dataset.users.unwrap_or(0);
    fit.add_to(&mut blind, users, network.turn()?, &bench.candidates);
    let lean = popular::fit_lean(task, blind, &bench.trials)?;
    drop(bench);

    let floats = tuned::cooled(task, &mut network, attributes.as_ref())?;
    let mut candidates = Candidates::count(task.dataset, &whole, choices, task.progress)?;
    candidates.place(&floats.vectors, users);
    let (model, learned) = finish(task, split.shape, &fit, &candidates, floats, network)?;
    Ok((model, Learned { lean, ..learned }))
}

fn first_blend(task: &TrainingTask) -> Blend {
    Blend {
        is_directed: task.dataset.arcs.is_some(),
        ..Blend::usual(task.dataset.histories.is_some())
    }
}

/// How many candidates each node needs for a good choice.
fn candidates_each(task: &TrainingTask, room: LinkRoom) -> usize {
    let sources = task.dataset.node_count() - task.dataset.users.unwrap_or(0);
    if room.links == 0 {
        0
    } else {
        (3 * room.links / sources).max(32)
    }
}

/// What judges a network.
struct Bench<'a> {
    task: &'a TrainingTask<'a>,
    trials: Vec<Trial>,
    /// Of the graph without the trials.
    candidates: Candidates,
}

#[derive(Clone, Copy, PartialEq)]
enum Effort {
    Screening,
    Full,
}

/// What validation chose for one split.
struct Fit {
    prior: Prior,
    blend: Blend,
    room: LinkRoom,
    marks: Marks,
    /// The rough codes of the candidates, on which it was chosen.
    codes: AdditiveCodes,
}

impl Fit {
    /// Gives a `model` of the nodes from `first` on its order and its links. Returns the rule of any links.
    fn add_to(
        &self,
        model: &mut ModelParts,
        first: usize,
        turn: Option<Matrix>,
        candidates: &Candidates,
    ) -> Option<LinkRule> {
        let stored = |entry: &f32| (entry * Order::ONE as f32).round() as i8;
        model.order = turn.map(|turn| OrderParts {
            age_weights: self.blend.code_ages(),
            turn: turn.values().iter().map(stored).collect(),
        });
        let chosen = self.blend.choose(candidates, self.room);
        chosen.iter().find(|list| !list.is_empty())?;
        let mut links = self.blend.links(candidates, &chosen, model.scale.powi(2));
        links.lists.drain(..first);
        (links.lists.iter_mut().flatten()).for_each(|link| link.target -= first as u32);
        model.links = Some(links);
        Some(self.blend.rule(candidates, &chosen, self.room))
    }
}

/// The split at `place`, after a short training.
struct Screened<'a> {
    place: usize,
    network: TunedNetwork<'a>,
    fit: Fit,
}

impl<'a> Bench<'a> {
    /// Climbs from the middle of `splits` towards longer codes, or else shorter ones, while the trials gain.
    fn screen<'s>(
        &mut self,
        splits: &'s [ByteSplit],
        start: impl Fn(&ByteSplit) -> Result<(FloatModel, TunedNetwork<'a>)>,
    ) -> Result<(&'s ByteSplit, TunedNetwork<'a>, Blend)> {
        let mut try_out = |place: usize| {
            let (floats, network) = start(&splits[place])?;
            let turn = network.turn()?;
            let usual = first_blend(self.task);
            let fit = self.fit(&splits[place], floats, turn, usual, Effort::Screening)?;
            Result::<_>::Ok(Screened {
                place,
                network,
                fit,
            })
        };
        let middle = (splits.len() - 1) / 2;
        let mut best = try_out(middle)?;
        for direction in [1, -1] {
            while let Some(next) = best
                .place
                .checked_add_signed(direction)
                .filter(|&next| next < splits.len())
            {
                let rival = try_out(next)?;
                // Longer codes have more to gain from the rest of training, so shorter ones need a clear lead.
                let is_better = match direction {
                    1 => rival.fit.marks.mean() > best.fit.marks.mean(),
                    _ => rival.fit.marks.clearly_beat(&best.fit.marks),
                };
                if !is_better {
                    break;
                }
                best = rival;
            }
            if best.place != middle {
                break;
            }
        }
        Ok((&splits[best.place], best.network, best.fit.blend))
    }

    /// Fits a blend to the codes of `floats`, and takes the fewest links that more do not clearly beat.
    fn fit(
        &mut self,
        split: &ByteSplit,
        mut floats: FloatModel,
        turn: Option<Matrix>,
        blend: Blend,
        effort: Effort,
    ) -> Result<Fit> {
        let (task, seed) = (self.task, Seed(self.task.settings.seed));
        let first = task.dataset.users.unwrap_or(0);
        self.candidates.place(&floats.vectors, first);
        let prior = match effort {
            Effort::Screening => Prior::by_degree(task),
            Effort::Full => Prior::fit(task, &floats, seed.of("prior")),
        };
        // A fitted prior has its own weight for the degree.
        let blend = Blend {
            popularity: 0.0,
            ..blend
        };
        floats.bias = prior.of(task.dataset, task.graph, &floats.vectors);
        add_scaled(&mut floats.bias, 1.0, &blend.priors(&self.candidates));
        let targets = tuned::targets(task, task.graph, &floats);
        let codes = quantise_roughly(
            &targets,
            first,
            split.shape,
            seed.of("codes"),
            task.progress,
        )?;
        let judge = Judge::new(
            &self.trials,
            &self.candidates,
            codes.floats(first),
            turn.as_ref(),
            &blend,
            first,
        );

        let screen = |&room: &LinkRoom| {
            Ok((
                room,
                judge.fit(blend, room, SCREENING_DIALS, 1, task.progress)?,
            ))
        };
        let mut fits = split.rooms.iter().map(screen).collect::<Result<Vec<_>>>()?;
        let is_enough = |own: &Marks| !fits.iter().any(|(_, (_, other))| other.clearly_beat(own));
        let place = fits.iter().position(|(_, (_, marks))| is_enough(marks));
        let (room, (mut blend, mut marks)) = fits.swap_remove(place.unwrap_or(0));
        if effort == Effort::Full {
            (blend, marks) = judge.fit(blend, room, usize::MAX, SWEEPS, task.progress)?;
        }
        Ok(Fit {
            prior,
            blend,
            room,
            marks,
            codes,
        })
    }
}

/// Codes the final `floats`, and adds the order and the links.
fn finish(
    task: &TrainingTask,
    shape: Shape,
    fit: &Fit,
    candidates: &Candidates,
    mut floats: FloatModel,
    network: TunedNetwork,
) -> Result<(ModelParts, Learned)> {
    let whole = task.whole.unwrap_or(task.graph);
    floats.bias = fit.prior.of(task.dataset, whole, &floats.vectors);
    add_scaled(&mut floats.bias, 1.0, &fit.blend.priors(candidates));
    let mut targets = tuned::targets(task, whole, &floats);
    if let Some(sequences) = Sequences::within(task.dataset, whole) {
        // The runtime turns every query, so a user is stored unturned.
        targets.vectors = Matrix::sparse_product(
            &sequences.means(whole.rows()),
            floats.vectors.values(),
            shape.dims(),
        );
    }
    let turn = network.turn()?;
    let mut learned = Learned {
        quantised: tuned::final_codes(task, &targets, shape)?,
        floats,
        curve: network.course.curve,
        lean: 0,
        link_rule: None,
    };

    let mut model = assemble::model(task, &learned)?;
    learned.link_rule = fit.add_to(&mut model, task.first_kept(), turn, candidates);
    let lists = model.links.iter().flat_map(|links| &links.lists);
    let count: usize = lists.map(Vec::len).sum();
    if count > 0 && model.users > 0 {
        task.progress.note(message!("links start from items, so they serve a history and not a user's id, and this model is judged by histories";
            "ask with <like> or <histories>; <items_only> leaves the users out"));
    }
    if task.settings.links == LinkCount::Auto {
        let each = count as f64 / (model.nodes() - model.users as usize) as f64;
        task.progress.note(message!(
            "validation chose codes of {} bits and {each:.1} links a node",
            shape.code_bits()
        ));
    }
    Ok((model, learned))
}
