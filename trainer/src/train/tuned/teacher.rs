//! The teacher: the networks' vectors and short walks, weighed on the validation pairs. It is too large
//! for a device, so it only writes a shortlist for each node, for the student to learn.

use rand::Rng;
use rand::seq::index;
use rayon::prelude::*;

use super::keep_largest;
use super::tmpfit::{Choice, Contest, fit};
use super::walks::{Reached, Walks};
use crate::dense::{Matrix, add_scaled, dot, softmax, vectorised};
use crate::graph::Pair;
use crate::random::{Generator, Seed};
use crate::sparse::Csr;
use crate::train::ops::Entry;
use crate::train::{Job, Part};
use crate::{knob, progress};

/// The features of a pair: a cosine from each network, the candidate's degree, then the evidence of the walks.
const NETWORKS: usize = 2;
const DEGREE: usize = NETWORKS;
const FEATURES: usize = DEGREE + 1 + EVIDENCE;
const EVIDENCE: usize = 5;
pub(super) type Weights = [f32; FEATURES];

/// The candidates that keep their evidence.
const MOST_REACHED: usize = 128;
const NODES_A_POOL: usize = 64;

pub(super) struct Teacher<'a> {
    walks: Walks<'a>,
    /// Each network's vectors.
    networks: &'a [Matrix],
    log_degrees: Vec<f32>,
    has_walks: bool,
}

/// Nodes drawn to stand for all those that no walk reaches.
struct Pool {
    nodes: Vec<u32>,
    columns: Vec<Matrix>,
    log_degrees: Vec<f32>,
    /// The logarithm of the number of nodes that each stands for.
    offset: f32,
}

#[derive(Clone, Copy)]
struct Candidate {
    node: u32,
    logit: f32,
    /// The logarithm of the number of nodes that it stands for.
    offset: f32,
}

impl<'a> Teacher<'a> {
    pub fn new(job: &Job, graph: &'a Csr, networks: &'a [Matrix]) -> Self {
        let walks = Walks::new(graph);
        let log_degree = |degree: &f32| {
            if job.settings.has(Part::Prior) {
                degree.ln_1p()
            } else {
                0.0
            }
        };
        Teacher {
            log_degrees: walks.degrees.iter().map(log_degree).collect(),
            walks,
            networks,
            has_walks: job.settings.has(Part::Walks),
        }
    }

    fn nodes(&self) -> usize {
        self.log_degrees.len()
    }

    /// The weights that best pick out the `validation` pairs, which the teacher must not have seen.
    pub fn weigh(&self, validation: &[Pair], seed: Seed) -> Weights {
        const MOST_PAIRS: usize = 2048;
        const RIVALS: usize = 200;
        let mut prior: Weights = [0.0; FEATURES];
        prior[..self.networks.len()].fill(8.0 / self.networks.len() as f32);
        prior[DEGREE..].fill(0.3);
        let pairs: Vec<Pair> = validation
            .iter()
            .take(MOST_PAIRS)
            .flat_map(|&[a, b]| [[a, b], [b, a]])
            .collect();
        let contests = |places: &mut Vec<u32>, (block, pairs): (usize, &[Pair])| {
            let random = &mut seed.at(block).generator();
            let pool = self.pool(random);
            let logits = self.pool_logits(
                &pool,
                &pairs.iter().map(|pair| pair[0]).collect::<Vec<_>>(),
                &prior,
            );
            let contest = |(&[source, target], logits): (&Pair, &[f32])| {
                let reached = self.reached(source, places);
                let mut rivals = self.candidates(source, &reached, &pool, logits, &prior, places);
                rivals.retain(|rival| rival.node != target);
                let choice = |node: u32, offset: f32| {
                    let chances = reached
                        .iter()
                        .find(|reached| reached.0 == node)
                        .map_or_else(Default::default, |reached| reached.1);
                    Choice {
                        features: self.features(source, (node, chances)),
                        copies: offset.exp(),
                        is_right: node == target,
                    }
                };
                let rivals = thinned(rivals, RIVALS, random)
                    .into_iter()
                    .map(|rival| choice(rival.node, rival.offset));
                rivals.chain([choice(target, 0.0)]).collect()
            };
            pairs
                .iter()
                .zip(logits.rows())
                .map(contest)
                .collect::<Vec<Contest<FEATURES>>>()
        };
        let blocks = pairs
            .par_chunks(NODES_A_POOL)
            .enumerate()
            .map_init(|| vec![0; self.nodes()], contests);
        fit(
            &blocks.flatten_iter().collect::<Vec<_>>(),
            prior.map(f64::from),
        )
        .map(|weight| weight as f32)
    }

    /// A list of `length` entries for each node. The graph must have more nodes than that.
    pub fn shortlists(&self, weights: &Weights, length: usize, seed: Seed) -> Vec<Entry> {
        let mut entries = vec![
            Entry {
                node: 0,
                offset: 0.0,
                share: 0.0
            };
            self.nodes() * length
        ];
        let bar = progress::bar("shortlists", self.nodes());
        let (nb, ne, aw) = (knob("nb", 0.0), knob("ne", 0.5), knob("aw", 0.0));
        let fill = |places: &mut Vec<u32>, (block, lists): (usize, &mut [Entry])| {
            let random = &mut seed.at(block).generator();
            let sources: Vec<u32> = ((block * NODES_A_POOL) as u32..)
                .take(lists.len() / length)
                .collect();
            let pool = self.pool(random);
            let logits = self.pool_logits(&pool, &sources, weights);
            for ((&source, logits), list) in sources
                .iter()
                .zip(logits.rows())
                .zip(lists.chunks_mut(length))
            {
                let strangers = self.candidates(
                    source,
                    &self.reached(source, places),
                    &pool,
                    logits,
                    weights,
                    places,
                );
                let mut candidates = thinned(strangers, length, random);
                let total = log_total(&candidates).max(-1e3);
                let neighbours = self.walks.graph.row(source as usize);
                let level = total + nb - ne * self.walks.degrees[source as usize].ln();
                candidates.extend(neighbours.map(|(node, weight)| Candidate {
                    node,
                    logit: level + weight.ln(),
                    offset: 0.0,
                }));
                let candidates = thinned(candidates, length, random);
                let total = log_total(&candidates)
                    - aw * (self.walks.degrees[source as usize].ln_1p() - 1.5);
                let entry = |&Candidate {
                                 node,
                                 logit,
                                 offset,
                             }| Entry {
                    node,
                    offset,
                    share: (logit + offset - total).exp(),
                };
                list.iter_mut()
                    .zip(&candidates)
                    .for_each(|(place, candidate)| *place = entry(candidate));
            }
            bar.inc(sources.len() as u64);
        };
        let blocks = entries.par_chunks_mut(NODES_A_POOL * length).enumerate();
        blocks
            .with_min_len(self.nodes() / (256 * NODES_A_POOL))
            .for_each_init(|| vec![0; self.nodes()], fill);
        entries
    }

    /// Every node of a small graph, and a sample of a large one, so that the cost stays linear.
    fn pool(&self, random: &mut Generator) -> Pool {
        let size = (knob("pool", 4e8) as usize / self.nodes())
            .max(1024)
            .min(self.nodes());
        let nodes: Vec<u32> = index::sample(random, self.nodes(), size)
            .iter()
            .map(|node| node as u32)
            .collect();
        Pool {
            columns: self
                .networks
                .iter()
                .map(|vectors| vectors.select(&nodes).transposed())
                .collect(),
            log_degrees: nodes
                .iter()
                .map(|&node| self.log_degrees[node as usize])
                .collect(),
            offset: (self.nodes() as f32 / size as f32).ln(),
            nodes,
        }
    }

    fn pool_logits(&self, pool: &Pool, sources: &[u32], weights: &Weights) -> Matrix {
        let mut logits = Matrix::from_rows(sources.len(), pool.nodes.len(), |_, row| {
            add_scaled(row, weights[DEGREE], &pool.log_degrees)
        });
        for ((vectors, columns), &weight) in self.networks.iter().zip(&pool.columns).zip(weights) {
            let askers = Matrix::from_rows(sources.len(), vectors.width(), |index, row| {
                add_scaled(row, weight, vectors.row(sources[index] as usize))
            });
            crate::dense::multiply_add(logits.values_mut(), askers.values(), columns);
        }
        logits
    }

    /// The strangers that walks from `source` reach most.
    fn reached(&self, source: u32, places: &mut [u32]) -> Vec<Reached> {
        let mut reached = self
            .walks
            .from(source, places)
            .split_off(1 + self.walks.graph.columns(source as usize).len());
        keep_largest(&mut reached, MOST_REACHED, |(_, chances)| {
            chances.iter().sum()
        });
        reached
    }

    /// The nodes that are not neighbours of `source`: those `reached`, and the rest of the pool.
    fn candidates(
        &self,
        source: u32,
        reached: &[Reached],
        pool: &Pool,
        logits: &[f32],
        weights: &Weights,
        marks: &mut [u32],
    ) -> Vec<Candidate> {
        let known = || {
            reached
                .iter()
                .map(|reached| &reached.0)
                .chain(self.walks.graph.columns(source as usize))
                .chain([&source])
        };
        let near = |&reached: &Reached| Candidate {
            node: reached.0,
            logit: dot(&self.features(source, reached), weights),
            offset: 0.0,
        };
        let mut candidates = Vec::with_capacity(reached.len() + logits.len());
        candidates.extend(reached.iter().map(near));
        known().for_each(|&node| marks[node as usize] = 1);
        let far = pool
            .nodes
            .iter()
            .zip(logits)
            .filter(|(node, _)| marks[**node as usize] == 0);
        candidates.extend(far.map(|(&node, &logit)| Candidate {
            node,
            logit,
            offset: pool.offset,
        }));
        known().for_each(|&node| marks[node as usize] = 0);
        candidates
    }

    fn features(&self, source: u32, (node, [_, two, three, four]): Reached) -> [f32; FEATURES] {
        let (source, node, mut features) = (source as usize, node as usize, [0.0; FEATURES]);
        for (feature, vectors) in features.iter_mut().zip(self.networks) {
            *feature = dot(vectors.row(source), vectors.row(node));
        }
        features[DEGREE] = self.log_degrees[node];
        if self.has_walks && two + three + four > 0.0 {
            // Times the source's degree, a chance is the same from either end.
            let (own, other) = (self.walks.degrees[source], self.walks.degrees[node]);
            let all = (two + three + four) * own;
            let evidence = [
                f32::from(two > 0.0),
                (8.0 * own * two).ln_1p(),
                (30.0 * own * three).ln_1p(),
                (100.0 * all).ln_1p(),
                (20.0 * all / (own * other).sqrt()).ln_1p(),
            ];
            features[DEGREE + 1..].copy_from_slice(&evidence);
        }
        features
    }
}

/// ln Σ exp(logit + offset).
fn log_total(candidates: &[Candidate]) -> f32 {
    let mut masses: Vec<f32> = candidates
        .iter()
        .map(|candidate| candidate.logit + candidate.offset)
        .collect();
    vectorised(
        #[inline(always)]
        || softmax(&mut masses, f32::MIN),
    )
}

/// A priority sample of `count`: the likely candidates for certain, and others that stand for the rest without bias.
fn thinned(candidates: Vec<Candidate>, count: usize, random: &mut Generator) -> Vec<Candidate> {
    if candidates.len() <= count {
        return candidates;
    }
    let claim = |candidate: &Candidate| *GAMMA * candidate.logit + candidate.offset;
    let mut ranked: Vec<(f32, Candidate)> = Vec::with_capacity(4 * count);
    let mut floor = f32::MIN;
    for candidate in candidates {
        let luck = 1.0 - random.random::<f32>();
        // The bits of a float are nearly its logarithm, which rules out most candidates cheaply.
        let most_lift =
            (1f32.to_bits() - luck.to_bits()) as f32 * (std::f32::consts::LN_2 / 8_388_608.0);
        if claim(&candidate) + most_lift >= floor {
            ranked.push((claim(&candidate) - luck.ln(), candidate));
            if ranked.len() == 4 * count {
                keep_largest(&mut ranked, count + 1, |ranked| ranked.0);
                floor = ranked[count].0;
            }
        }
    }
    keep_largest(&mut ranked, count + 1, |ranked| ranked.0);
    let threshold = ranked
        .iter()
        .map(|ranked| ranked.0)
        .fold(f32::MAX, f32::min);
    keep_largest(&mut ranked, count, |ranked| ranked.0);
    let widened = |(_, candidate): (f32, Candidate)| Candidate {
        offset: candidate.offset + (threshold - claim(&candidate)).max(0.0),
        ..candidate
    };
    ranked.into_iter().map(widened).collect()
}

static GAMMA: std::sync::LazyLock<f32> = std::sync::LazyLock::new(|| knob("gamma", 1.0));
