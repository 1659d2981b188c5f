//! Ranking the trials as the runtime would, quickly enough to fit a [`Blend`] by trying.

use rayon::prelude::*;
use sneq_formats::model::{BANDS, LinkParts, band};

use super::blend::Blend;
use super::budget::LinkRoom;
use super::candidates::Candidates;
use crate::error::Result;
use crate::learn::embedding::FloatModel;
use crate::learn::trials::{Marks, Trial};
use crate::math::dense::{Matrix, add_scaled, dot, vectorised};
use crate::math::ranking::best;
use crate::progress::Progress;

/// A target earns nothing below this rank.
const DEPTH: usize = 40;
/// Only so many of the best by the codes, and the nodes that links lead to, are ranked again for each blend.
const SHORTLIST: usize = 2 * DEPTH;
const FEW_TRIALS: f32 = 2000.0;
/// The score that one unit of the links' gains stands for here.
const UNIT: f32 = 1e-5;

/// Codes that have not seen the trials.
pub(super) struct Judge<'a> {
    trials: &'a [Trial],
    candidates: &'a Candidates,
    /// The decoded vectors, and their biases without what a blend adds to them.
    codes: FloatModel,
    /// Each node's vector as a query, doubled.
    asking: Matrix,
    shortlists: Vec<Vec<u32>>,
}

/// Whether `marks` lead by enough to change a blend. Few trials must be clear, or the blend would fit their noise.
fn improves(marks: &Marks, others: &Marks) -> bool {
    marks.lead(others, (FEW_TRIALS / marks.0.len() as f32).clamp(0.3, 1.0))
}

impl<'a> Judge<'a> {
    /// `codes` were made with the priors of `blend`. The nodes from `first` on may be recommended.
    pub fn new(
        trials: &'a [Trial],
        candidates: &'a Candidates,
        mut codes: FloatModel,
        turn: Option<&Matrix>,
        blend: &Blend,
        first: usize,
    ) -> Self {
        let mut asking = turn.map_or(codes.vectors.clone(), |turn| {
            codes.vectors.product(&turn.transposed())
        });
        asking
            .values_mut()
            .iter_mut()
            .for_each(|value| *value *= 2.0);
        let answers: Vec<u32> = (first as u32..codes.bias.len() as u32).collect();
        let (columns, ages) = (
            codes.vectors.select(&answers).transposed(),
            blend.code_ages(),
        );
        let shortlist = |trials: &[Trial]| {
            let queries = trials
                .iter()
                .flat_map(|trial| mean(&asking, &trial.history, &ages));
            let mut scores = Matrix::new(queries.collect(), asking.width()).product(&columns);
            scores.update_rows(|_, row| add_scaled(row, 1.0, &codes.bias[first..]));
            let leaders = |(trial, scores): (&Trial, &[f32])| {
                let is_new = |place| trial.known.binary_search(&answers[place as usize]).is_err();
                best(scores, SHORTLIST, is_new)
                    .iter()
                    .map(|&place| answers[place as usize])
                    .collect()
            };
            trials
                .iter()
                .zip(scores.rows())
                .map(leaders)
                .collect::<Vec<_>>()
        };
        let shortlists = trials.par_chunks(8).flat_map_iter(shortlist).collect();
        add_scaled(&mut codes.bias, -1.0, &blend.priors(candidates));
        Judge {
            trials,
            candidates,
            codes,
            asking,
            shortlists,
        }
    }

    /// Turns each of the first `dials` in turn for as long as that gains, `sweeps` times with ever finer steps.
    pub fn fit(
        &self,
        mut blend: Blend,
        room: LinkRoom,
        dials: usize,
        sweeps: usize,
        progress: Progress,
    ) -> Result<(Blend, Marks)> {
        let has_links = room.links > 0;
        let dials = dials.min(blend.dials(has_links).len());
        let mut chosen = blend.choose(self.candidates, room);
        let mut marks = self.marks(&blend, &chosen);
        for turn in 0..sweeps * dials {
            progress.step("blending", turn + 1, sweeps * dials)?;
            let (fineness, start) = (0.6_f32.powi((turn / dials) as i32), blend);
            for direction in [-fineness, fineness] {
                loop {
                    let mut other = blend;
                    let (value, step) = other.dials(has_links).swap_remove(turn % dials);
                    *value += direction * step;
                    let choice =
                        (other.worth != blend.worth).then(|| other.choose(self.candidates, room));
                    let earned = self.marks(&other, choice.as_ref().unwrap_or(&chosen));
                    if !improves(&earned, &marks) {
                        break;
                    }
                    (blend, marks, chosen) = (other, earned, choice.unwrap_or(chosen));
                }
                if blend != start {
                    break;
                }
            }
        }
        Ok((blend, marks))
    }

    fn marks(&self, blend: &Blend, chosen: &[Vec<u16>]) -> Marks {
        let mut bias = blend.priors(self.candidates);
        add_scaled(&mut bias, 1.0, &self.codes.bias);
        let (links, ages) = (
            blend.links(self.candidates, chosen, UNIT),
            blend.code_ages(),
        );
        let stretch = self
            .trials
            .len()
            .div_ceil(rayon::current_num_threads())
            .max(1);
        let stretches = self
            .trials
            .par_chunks(stretch)
            .zip(self.shortlists.par_chunks(stretch));
        let marks = stretches.flat_map_iter(|(trials, shortlists)| {
            let mut field = Field::new(bias.len());
            let (links, ages, bias) = (&links, &ages, &bias);
            trials
                .iter()
                .zip(shortlists)
                .map(move |(trial, shortlist)| {
                    field.enter(trial, shortlist, links);
                    if !trial
                        .targets
                        .iter()
                        .any(|&target| field.score_of(target).is_some())
                    {
                        return 0.0;
                    }
                    let query = mean(&self.asking, &trial.history, ages);
                    vectorised(
                        #[inline(always)]
                        || {
                            for (node, score) in &mut field.entrants {
                                let node = *node as usize;
                                *score += dot(&query, self.codes.vectors.row(node)) + bias[node];
                            }
                        },
                    );
                    field.mark(&trial.targets)
                })
        });
        Marks(marks.collect())
    }
}

/// The mean of a history's `vectors`, weighted by age.
fn mean(vectors: &Matrix, history: &[u32], ages: &[u8; BANDS]) -> Vec<f32> {
    let mut sum = vec![0.0; vectors.width()];
    for (node, share) in shares(history, ages) {
        add_scaled(&mut sum, share, vectors.row(node));
    }
    sum
}

/// Each member of a history, and its share of their weight.
fn shares(history: &[u32], ages: &[u8; BANDS]) -> impl Iterator<Item = (usize, f32)> {
    let weights = (0..history.len()).map(|age| f32::from(ages[band(age)]));
    let unit = weights.clone().sum::<f32>().recip();
    history
        .iter()
        .rev()
        .zip(weights)
        .map(move |(&node, weight)| (node as usize, weight * unit))
}

/// The nodes that could reach the top in one trial, with their scores.
struct Field {
    entrants: Vec<(u32, f32)>,
    /// Each node's place among the entrants, where it is one.
    places: Vec<u32>,
}

impl Field {
    fn new(nodes: usize) -> Self {
        Field {
            entrants: Vec::new(),
            places: vec![0; nodes],
        }
    }

    /// Starts a trial, with each entrant's evidence as its score.
    fn enter(&mut self, trial: &Trial, shortlist: &[u32], links: &LinkParts) {
        self.entrants.clear();
        shortlist.iter().for_each(|&node| self.add(node, 0.0));
        let gain = links.gains[band(trial.history.len().saturating_sub(1))] as f32 * UNIT / 256.0;
        for (source, share) in shares(&trial.history, &links.age_weights) {
            for link in &links.lists[source] {
                self.add(
                    link.target,
                    gain * share * f32::from(links.strengths[usize::from(link.level)]),
                );
            }
        }
        for &node in &trial.known {
            if let Some(place) = self.place_of(node) {
                self.entrants[place].1 = f32::NEG_INFINITY;
            }
        }
    }

    fn add(&mut self, node: u32, evidence: f32) {
        match self.place_of(node) {
            Some(place) => self.entrants[place].1 += evidence,
            None => {
                self.places[node as usize] = self.entrants.len() as u32;
                self.entrants.push((node, evidence));
            }
        }
    }

    fn place_of(&self, node: u32) -> Option<usize> {
        let place = self.places[node as usize] as usize;
        (self.entrants.get(place)?.0 == node).then_some(place)
    }

    fn score_of(&self, node: u32) -> Option<f32> {
        Some(self.entrants[self.place_of(node)?].1)
    }

    /// The mean over `targets` of a credit that falls smoothly from 1 at the top, between NDCG's and recall's.
    fn mark(&self, targets: &[u32]) -> f32 {
        let height = |rank: usize| 1.0 / (8 + rank.min(DEPTH)) as f32 - 1.0 / (8 + DEPTH) as f32;
        let credit = |&target: &u32| {
            let own = self.score_of(target)?;
            let is_ahead =
                |&&(node, score): &&(u32, f32)| score > own || (score == own && node < target);
            Some(height(self.entrants.iter().filter(is_ahead).count()) / height(0))
        };
        targets.iter().filter_map(credit).sum::<f32>() / targets.len().min(10) as f32
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use sneq_formats::model::{Model, Order, OrderParts, Shape};
    use sneq_runtime::retrieve::{Filter, Query};

    use super::*;
    use crate::learn::links::candidates::{Candidate, Traits};
    use crate::learn::quantise::{AdditiveCodes, Codebooks};
    use crate::math::random::Seed;
    use crate::recommender::Recommender;

    #[test]
    fn marks_are_those_of_the_runtime_s_ranks() {
        const NODES: u32 = 300;
        let (random, shape) = (&mut Seed(2).generator(), Shape::new(6, 16, 8).unwrap());
        let books = Codebooks {
            shape,
            words: Matrix::random(96, 8, 0.15, random),
            bias: Matrix::random(1, 96, 0.1, random).into_values(),
        };
        let codes = (0..6 * NODES).map(|_| random.random_range(0..16)).collect();
        let mut parts = AdditiveCodes { books, codes }.into_parts();
        let turn: Vec<i8> = (0..64).map(|_| random.random_range(-40..40)).collect();
        let mut candidate = |target| Candidate {
            target,
            traits: Traits {
                count: random.random_range(0.0..3.0),
                ..Traits::default()
            },
        };
        let lists =
            (0..NODES).map(|node| (node % 29..NODES).step_by(29).map(&mut candidate).collect());
        let candidates = Candidates {
            most_each: usize::MAX,
            lists: lists.collect(),
            popularity: vec![0.0; NODES as usize],
            lateness: vec![0.0; NODES as usize],
        };
        let (blend, room) = (
            Blend::usual(true),
            LinkRoom {
                links: 900,
                most_each: 7,
            },
        );
        let chosen = blend.choose(&candidates, room);
        parts.links = Some(blend.links(&candidates, &chosen, parts.scale.powi(2)));
        parts.order = Some(OrderParts {
            age_weights: blend.code_ages(),
            turn: turn.clone(),
        });

        // The runtime's answer at a rank is each trial's target.
        let file = parts.to_bytes().unwrap();
        let model = Model::open(&file).unwrap();
        let trial = |length: usize| {
            let history: Vec<u32> = (0..=length % 30)
                .map(|_| random.random_range(0..NODES))
                .collect();
            let best = Recommender::new(&model)
                .top_k(Query::History(&history), &Filter::default(), 8)
                .unwrap();
            let mut known = history.clone();
            known.sort_unstable();
            Trial {
                history,
                known,
                targets: vec![best[length % 8].node],
            }
        };
        let trials: Vec<Trial> = (0..200).map(trial).collect();
        let books = Codebooks::of_model(&parts);
        let codes = FloatModel::new(books.decode(&parts.codes), books.biases(&parts.codes));
        let turn = Matrix::new(
            turn.iter()
                .map(|&entry| f32::from(entry) / Order::ONE as f32)
                .collect(),
            8,
        );
        let Marks(marks) =
            Judge::new(&trials, &candidates, codes, Some(&turn), &blend, 0).marks(&blend, &chosen);
        let credit = |rank: usize| (48.0 / (8 + rank) as f32 - 1.0) / 5.0;
        // The runtime rounds its query, which swaps a few near ties.
        let same = (0..200).filter(|&trial| (marks[trial] - credit(trial % 8)).abs() < 1e-5);
        assert!(same.clone().count() >= 170, "{}", same.count());
    }
}
