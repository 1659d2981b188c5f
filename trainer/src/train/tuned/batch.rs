//! What one step of the tuned recipe trains on.

use rand::Rng;
use rand::seq::{IndexedRandom, index};

use super::prior::Prior;
use crate::graph::{self, Pair};
use crate::knob;
use crate::random::Generator;
use crate::sparse::Csr;
use crate::train::Job;
use crate::train::ops::{Averaging, Contrast, Form, Group, Neighbourhoods, Shares, SparseMap};
use crate::train::semantic::{LabelBatch, LabelSampler};
use crate::train::settings::Part;

const ANCHORS_A_GROUP: usize = 256;
const LABELLED_A_STEP: usize = 128;

/// What the encoder sees of the graph and the attributes.
pub(super) struct View {
    pub attributes: Option<SparseMap>,
    pub averaging: Option<Averaging>,
    /// In a bipartite graph, replaces each user by the mean of their items, as a query by history does.
    pub histories: Option<Averaging>,
}

pub(super) struct Batch {
    pub view: View,
    pub contrast: Contrast,
    pub labelled: Option<(LabelBatch, SparseMap)>,
}

pub(super) struct Sampler<'a> {
    job: &'a Job<'a>,
    graph: &'a Csr,
    attributes: Option<&'a Csr>,
    edges: Vec<(Pair, f32)>,
    neighbourhoods: Neighbourhoods<'a>,
    labels: Option<LabelSampler<'a>>,
    pub priors: Vec<f32>,
    form: Form,
}

impl<'a> Sampler<'a> {
    pub fn new(job: &'a Job<'a>, graph: &'a Csr, attributes: Option<&'a Csr>, form: Form) -> Self {
        Sampler {
            job,
            graph,
            attributes,
            edges: graph::edges(graph).collect(),
            neighbourhoods: Neighbourhoods::new(graph, form),
            labels: job
                .dataset
                .labels
                .as_ref()
                .filter(|_| job.settings.has(Part::Labels))
                .and_then(LabelSampler::new),
            priors: Prior::by_degree(job).of_degrees(graph),
            form,
        }
    }

    /// Every edge and every attribute.
    pub fn whole_view(&self) -> View {
        self.view(&[], self.attributes.cloned())
    }

    fn view(&self, hidden: &[(Pair, f32)], attributes: Option<Csr>) -> View {
        let lp = knob("loop", 1.0);
        let symmetric = |_, degree: f32| {
            let share = (lp + degree).sqrt().recip();
            Shares {
                own: lp * share * share,
                into: share,
                from: share,
            }
        };
        let histories = |users: usize| {
            self.neighbourhoods
                .averaging(hidden, |node, degree| match node < users {
                    true => Shares {
                        own: 0.0,
                        into: if degree > 0.0 { degree.recip() } else { 0.0 },
                        from: 0.0,
                    },
                    false => Shares {
                        own: 1.0,
                        into: 0.0,
                        from: 1.0,
                    },
                })
        };
        View {
            attributes: attributes.map(|matrix| SparseMap::new(matrix, self.form)),
            averaging: self
                .job
                .settings
                .has(Part::Averaging)
                .then(|| self.neighbourhoods.averaging(hidden, symmetric)),
            histories: self.job.dataset.users.map(histories),
        }
    }

    pub fn draw(&self, random: &mut Generator) -> Batch {
        let count = (self.edges.len() as f32 * knob("share", 0.1)).ceil() as usize;
        let edges: Vec<(Pair, f32)> = index::sample(random, self.edges.len(), count)
            .iter()
            .map(|edge| self.edges[edge])
            .collect();
        let dropout = knob("drop", 0.7);
        let attributes = self.attributes.map(|matrix| {
            matrix.filter_map(|_, _, value| {
                (random.random::<f32>() >= dropout).then_some(value / (1.0 - dropout))
            })
        });
        let hidden = if self.job.settings.has(Part::Masking) {
            &edges[..]
        } else {
            &[]
        };
        let labelled = self.labels.as_ref().map(|labels| {
            let batch = labels.draw(LABELLED_A_STEP, random);
            let pick =
                SparseMap::selection(batch.nodes.iter().copied(), self.graph.height(), self.form);
            (batch, pick)
        });
        Batch {
            view: self.view(hidden, attributes),
            contrast: self.contrast(&edges, random),
            labelled,
        }
    }

    fn contrast(&self, edges: &[(Pair, f32)], random: &mut Generator) -> Contrast {
        let first_candidate = self.job.dataset.users.unwrap_or(0) as u32;
        let directed = edges
            .iter()
            .flat_map(|&([a, b], weight)| [(a, b, weight), (b, a, weight)]);
        let mut pairs: Vec<(u32, u32, f32)> =
            directed.filter(|pair| pair.1 >= first_candidate).collect();
        let p2 = knob("p2", 0.0);
        for pair in &mut pairs {
            if random.random::<f32>() < p2 {
                let next = *self.graph.columns(pair.1 as usize).choose(random).unwrap();
                if next != pair.0 {
                    pair.1 = next;
                }
            }
        }
        let groups = pairs.len().div_ceil(ANCHORS_A_GROUP);
        let size = pairs.len() / groups;
        pairs.truncate(groups * size);
        let aw = knob("aw", 0.0);
        pairs.iter_mut().for_each(|pair| {
            pair.2 *= (self.graph.columns(pair.0 as usize).len() as f32).powf(-aw)
        });
        let total: f32 = pairs.iter().map(|pair| pair.2).sum();
        let sharpness = knob("sharp", 10.0);
        let pt = knob("pt", 0.0);
        let neg = knob("neg", 256.0) as usize;
        let with_offset = |node: u32| (node, pt * self.priors[node as usize] * sharpness / 2.0);
        let group = |pairs: &[(u32, u32, f32)]| Group {
            anchors: pairs.iter().map(|pair| pair.0).collect(),
            partners: pairs.iter().map(|pair| with_offset(pair.1)).collect(),
            weights: pairs.iter().map(|pair| pair.2 / total).collect(),
            rivals: (0..neg)
                .map(|_| {
                    with_offset(random.random_range(first_candidate..self.graph.height() as u32))
                })
                .collect(),
        };
        Contrast::new(
            pairs.chunks(size).map(group).collect(),
            sharpness,
            self.graph.height(),
            self.form,
        )
    }
}
