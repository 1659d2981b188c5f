//! The few numbers that decide which links are kept, and how much they and each age count.

use rayon::prelude::*;
use sneq_formats::model::{BANDS, LEVELS, Link, LinkParts, band};

use super::budget::LinkRoom;
use super::candidates::{Candidate, Candidates, Traits};
use crate::learn::link_rule::{Levels, LinkRule, TRAITS};
use crate::math::dense::dot;

/// What validation fits. Scores are those of the trained embedding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Blend {
    pub is_ordered: bool,
    pub is_directed: bool,
    /// The logarithm of what a typical link adds to a score, for a query of one node.
    pub gain: f32,
    /// The links of a history count for its total weight to this power less.
    pub damping: f32,
    /// A member counts for (1 + age) to these powers less.
    pub code_decay: f32,
    pub link_decay: f32,
    /// What [`Candidates::popularity`] and [`Candidates::lateness`] add to a node's prior.
    pub popularity: f32,
    pub lateness: f32,
    /// The weights of the traits in the logarithm of a link's strength.
    pub strength: [f32; TRAITS],
    /// Their weights in a link's worth, by which the best are kept.
    pub worth: [f32; TRAITS],
}

/// One number of a [`Blend`], and the first step by which to try changing it.
pub(super) type Dial<'a> = (&'a mut f32, f32);

impl Blend {
    /// Where the search starts, and what data too small to validate on gets.
    pub fn usual(is_ordered: bool) -> Self {
        let either = |ordered: f32, unordered: f32| if is_ordered { ordered } else { unordered };
        let strength = Traits {
            count: 0.6,
            forwards: either(1.0, 0.0),
            source_degree: -0.5,
            target_degree: either(-0.15, 0.0),
            cosine: either(1.0, 0.0),
            crowding: either(0.0, -0.2),
            target_lateness: either(0.5, 0.0),
            ..Traits::default()
        };
        let worth = Traits {
            count: 1.0,
            source_degree: either(0.0, -0.6),
            target_degree: either(-0.05, -0.25),
            cosine: either(2.0, 0.0),
            target_lateness: either(0.5, 0.0),
            ..Traits::default()
        };
        Blend {
            is_ordered,
            is_directed: false,
            gain: 0.0,
            damping: 0.5,
            code_decay: either(1.0, 0.0),
            link_decay: either(1.0, 0.0),
            popularity: 0.0,
            lateness: either(0.2, 0.0),
            strength: strength.values(),
            worth: worth.values(),
        }
    }

    /// The dials that have an effect, those with the most first.
    pub fn dials(&mut self, has_links: bool) -> Vec<Dial<'_>> {
        let (ordered, linked) = (f32::from(self.is_ordered), f32::from(has_links));
        let steps = Traits {
            count: 0.25,
            forwards: 0.5 * f32::from(self.is_ordered || self.is_directed),
            looseness: 0.3,
            source_degree: 0.2,
            target_degree: 0.2,
            cosine: 1.0,
            crowding: 0.25,
            target_lateness: 0.5 * ordered,
        };
        let steps = steps.values().map(|step| step * linked);
        let mut dials = vec![
            (&mut self.gain, 0.4 * linked),
            (&mut self.popularity, 0.04),
            (&mut self.lateness, 0.1 * ordered),
            (&mut self.code_decay, 0.3 * ordered),
            (&mut self.link_decay, 0.4 * ordered * linked),
            (&mut self.damping, 0.15 * linked),
        ];
        // Only the order of worths matters, so the count's weight can stay.
        dials.extend(self.worth.iter_mut().zip(steps).skip(1));
        dials.extend(self.strength.iter_mut().zip(steps));
        dials.retain(|dial| dial.1 > 0.0);
        dials
    }

    /// How much each age counts for the codes. With an order, the oldest fade whatever the decay, so that a history
    /// of tens of thousands stays within the weight that a query may have.
    pub fn code_ages(&self) -> [u8; BANDS] {
        let mut weights = age_weights(self.code_decay);
        for (weight, ages) in weights.iter_mut().zip(bands()).filter(|_| self.is_ordered) {
            *weight = as_byte(64.0 / ages.end as f32).min(*weight);
        }
        weights
    }

    /// What each node's prior gains.
    pub fn priors(&self, candidates: &Candidates) -> Vec<f32> {
        let traits = candidates.popularity.iter().zip(&candidates.lateness);
        traits
            .map(|(popularity, lateness)| self.popularity * popularity + self.lateness * lateness)
            .collect()
    }

    /// The candidates of the most worth that fit in `room`, as their places in each node's list.
    pub fn choose(&self, candidates: &Candidates, room: LinkRoom) -> Vec<Vec<u16>> {
        let falling = |a: &f32, b: &f32| b.total_cmp(a);
        let best_of = |list: &Vec<Candidate>| {
            let worth = |candidate: &Candidate| dot(&self.worth, &candidate.traits.values());
            let mut best: Vec<(f32, u16)> = list.iter().map(worth).zip(0..).collect();
            if best.len() > room.most_each.into() {
                best.select_nth_unstable_by(room.most_each.into(), |a, b| falling(&a.0, &b.0));
                best.truncate(room.most_each.into());
            }
            best
        };
        let lists: Vec<_> = candidates.lists.par_iter().map(best_of).collect();
        let mut worths: Vec<f32> = lists.iter().flatten().map(|entry| entry.0).collect();
        let (mut floor, mut ties) = (f32::NEG_INFINITY, 0);
        if worths.len() > room.links {
            let (kept, first_out, _) = worths.select_nth_unstable_by(room.links, falling);
            (floor, ties) = (
                *first_out,
                kept.iter().filter(|&worth| worth == first_out).count(),
            );
        }
        let mut is_kept = |worth: f32| {
            let takes_a_tie = worth == floor && ties > 0;
            ties -= usize::from(takes_a_tie);
            worth > floor || takes_a_tie
        };
        let places = |list: Vec<(f32, u16)>| {
            let kept = list.iter().filter(|entry| is_kept(entry.0));
            let mut places: Vec<u16> = kept.map(|entry| entry.1).collect();
            places.sort_unstable();
            places
        };
        lists.into_iter().map(places).collect()
    }

    /// The rule that `chosen` follows.
    pub fn rule(&self, candidates: &Candidates, chosen: &[Vec<u16>], room: LinkRoom) -> LinkRule {
        let worths = weigh(&self.worth, candidates, chosen);
        LinkRule {
            worth: self.worth,
            least_worth: worths.into_iter().fold(f32::MAX, f32::min),
            strength: self.strength,
            levels: Levels::of(&weigh(&self.strength, candidates, chosen)),
            most_each: room.most_each,
            choices: candidates.most_each,
        }
    }

    /// The `chosen` links as a model stores them, where one unit of its scores stands for `unit`.
    pub fn links(&self, candidates: &Candidates, chosen: &[Vec<u16>], unit: f32) -> LinkParts {
        let strengths = weigh(&self.strength, candidates, chosen);
        let levels = Levels::of(&strengths);
        let mut strengths = strengths.into_iter();
        let mut link = |candidate: &Candidate| Link {
            target: candidate.target,
            level: levels.nearest(strengths.next().unwrap_or_default()),
        };
        let strongest = levels.strength(LEVELS - 1);
        let age_weights = age_weights(self.link_decay);

        // The runtime takes a mean over the history, so the gain gives back the total weight.
        let (mut gains, mut total) = ([0; BANDS], 0.0);
        for (band, ages) in bands().enumerate() {
            let weight = f32::from(age_weights[band]) / 255.0 * ages.len() as f32;
            let typical = total + weight * (0.5 + 0.5 / ages.len() as f32);
            let gain = self.gain.exp() * strongest * typical.powf(1.0 - self.damping);
            (gains[band], total) = ((gain * 256.0 / 255.0 / unit) as u32, total + weight);
        }
        LinkParts {
            lists: (picked(candidates, chosen).map(|list| list.map(&mut link).collect())).collect(),
            strengths: std::array::from_fn(|level| as_byte(levels.strength(level) / strongest)),
            age_weights,
            gains,
        }
    }
}

/// Each node's `chosen` candidates.
fn picked<'a>(
    candidates: &'a Candidates,
    chosen: &'a [Vec<u16>],
) -> impl Iterator<Item = impl Iterator<Item = &'a Candidate>> {
    let lists = candidates.lists.iter().zip(chosen);
    lists.map(|(list, places)| places.iter().map(|&place| &list[usize::from(place)]))
}

/// The weighted sum of the traits of each of them.
fn weigh(weights: &[f32; TRAITS], candidates: &Candidates, chosen: &[Vec<u16>]) -> Vec<f32> {
    let links = picked(candidates, chosen).flatten();
    links
        .map(|link| dot(weights, &link.traits.values()))
        .collect()
}

/// The ages of each band. The last is given an end like the others'.
fn bands() -> impl Iterator<Item = std::ops::Range<usize>> {
    let start = |wanted| (0..4096).find(|&age| band(age) == wanted).unwrap_or(4096);
    (0..BANDS).map(move |band| start(band)..start(band + 1))
}

/// The weight of each band of ages, where that of an age is (1 + age) to the power −`decay`.
fn age_weights(decay: f32) -> [u8; BANDS] {
    let mut weights = [0; BANDS];
    for (weight, ages) in weights.iter_mut().zip(bands()) {
        *weight = as_byte(((ages.start + ages.end + 1) as f32 / 2.0).powf(-decay.max(0.0)));
    }
    weights
}

fn as_byte(share: f32) -> u8 {
    (255.0 * share).round().max(1.0) as u8
}
