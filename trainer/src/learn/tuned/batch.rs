//! What one step of the tuned recipe trains on.

use rand::Rng;
use rand::seq::index;
use sneq_input::{Sparse, SparseRows};

use crate::learn::ops::{
    Averaging, Contrast, ContrastGroup, Neighbourhoods, OpForm, Shares, SparseMap,
};
use crate::learn::order::{Sequences, recent_mean};
use crate::learn::semantic::{LabelBatch, LabelSampler};
use crate::learn::settings::RecipePart;
use crate::learn::task::TrainingTask;
use crate::math::graph::{self, Pair};
use crate::math::random::Generator;

/// A step hides one edge in so many, and learns to find those. Its cost is then linear in the graph's size,
/// and the number of steps hardly grows with it.
const EDGES_FOR_EACH_HIDDEN: usize = 10;
const ANCHORS_A_GROUP: usize = 256;
const RIVALS_A_GROUP: usize = 256;
const LABELLED_A_STEP: usize = 128;
const DROPOUT: f32 = 0.7;

/// What the network sees of the graph and the attributes.
pub(super) struct GraphView {
    pub attributes: Option<SparseMap>,
    pub averaging: Option<Averaging>,
    /// In a bipartite graph, replaces each user by the mean of their items, as a query by history does.
    pub histories: Option<Averaging>,
    /// With an order and outside the steps, replaces each user by a mean that favours the newest items.
    pub recent: Option<SparseMap>,
}

pub(super) struct TunedBatch {
    pub view: GraphView,
    pub contrast: Contrast,
    /// With an order, the mean of what came before some hidden edges. Row i is the contrast's anchor `nodes` + i.
    pub pasts: Option<SparseMap>,
    pub labelled: Option<(LabelBatch, SparseMap)>,
}

pub(super) struct TunedSampler<'a> {
    task: &'a TrainingTask<'a>,
    nodes: usize,
    attributes: Option<&'a Sparse>,
    /// The edges that a step may hide. With an order, they are those that follow another.
    edges: Vec<(Pair, f32)>,
    /// With an order, the histories, and the place in one of each of `edges`.
    order: Option<(Sequences, Vec<usize>)>,
    /// The nodes that an edge may lead to. One with no edge would only ever be pushed away.
    rivals: Vec<u32>,
    neighbourhoods: Neighbourhoods<'a>,
    labels: Option<LabelSampler<'a>>,
    form: OpForm,
}

/// The factor from a cosine to a logit. The more nodes a neighbour must stand out from, the larger.
pub(super) fn sharpness(nodes: usize) -> f32 {
    (nodes as f32).ln().max(6.0) + 2.0
}

impl<'a> TunedSampler<'a> {
    pub fn new(
        task: &'a TrainingTask<'a>,
        graph: &'a Sparse,
        attributes: Option<&'a Sparse>,
        form: OpForm,
    ) -> Self {
        let labels = task
            .dataset
            .labels
            .as_ref()
            .filter(|_| task.settings.has(RecipePart::Labels));
        let items = task.dataset.users.unwrap_or(0) as u32..graph.rows() as u32;
        let mut edges = Vec::new();
        let order = Sequences::within(task.dataset, graph).map(|sequences| {
            let mut places = Vec::new();
            for (user, history) in sequences.0.iter().enumerate() {
                for place in sequences.novelties(user) {
                    let weight = graph.get(user, history[place] as usize).copied();
                    edges.push(([user as u32, history[place]], weight.unwrap_or(1.0)));
                    places.push(place);
                }
            }
            (sequences, places)
        });
        if order.is_none() {
            edges.extend(graph::edges(graph));
        }
        TunedSampler {
            task,
            nodes: graph.rows(),
            attributes,
            edges,
            order,
            rivals: items
                .filter(|&node| !graph.columns(node as usize).is_empty())
                .collect(),
            neighbourhoods: Neighbourhoods::new(graph, form),
            labels: labels.and_then(LabelSampler::new),
            form,
        }
    }

    /// Every edge and every attribute.
    pub fn whole_view(&self) -> GraphView {
        let means = |(sequences, _): &(Sequences, _)| {
            SparseMap::new(sequences.means(self.nodes), self.form)
        };
        GraphView {
            recent: self.order.as_ref().map(means),
            ..self.view(&[], self.attributes.cloned())
        }
    }

    fn view(&self, hidden: &[(Pair, f32)], attributes: Option<Sparse>) -> GraphView {
        let with_loop = |_, degree: f32| {
            let share = (1.0 + degree).sqrt().recip();
            Shares {
                own: share * share,
                into: share,
                from: share,
            }
        };
        let histories = |users: usize| {
            self.neighbourhoods.averaging(hidden, |node, degree| {
                let (is_user, is_item) = (node < users && degree > 0.0, f32::from(node >= users));
                Shares {
                    own: is_item,
                    into: if is_user { degree.recip() } else { 0.0 },
                    from: is_item,
                }
            })
        };
        let averages = self.task.settings.has(RecipePart::Averaging);
        GraphView {
            attributes: attributes.map(|matrix| SparseMap::new(matrix, self.form)),
            averaging: averages.then(|| self.neighbourhoods.averaging(hidden, with_loop)),
            histories: self.task.dataset.users.map(histories),
            recent: None,
        }
    }

    pub fn draw(&self, random: &mut Generator) -> TunedBatch {
        let picks = index::sample(
            random,
            self.edges.len(),
            self.edges.len().div_ceil(EDGES_FOR_EACH_HIDDEN),
        );
        let edges: Vec<_> = picks.iter().map(|edge| self.edges[edge]).collect();
        let survivor =
            |_, _, value| (random.random::<f32>() >= DROPOUT).then_some(value / (1.0 - DROPOUT));
        let attributes = self.attributes.map(|matrix| matrix.filter_map(survivor));
        let labelled = self.labels.as_ref().map(|labels| {
            let batch = labels.draw(LABELLED_A_STEP, random);
            let pick = SparseMap::selection(batch.nodes.iter().copied(), self.nodes, self.form);
            (batch, pick)
        });
        let is_masked = self.task.settings.has(RecipePart::Masking);
        // The other half are found from all of their user's items, which keeps a small log from being learned by heart.
        let in_order = self.order.as_ref().map_or(0, |_| edges.len().div_ceil(2));
        let pasts = self.order.as_ref().map(|(sequences, places)| {
            let past = |edge: usize| {
                recent_mean(&sequences.0[self.edges[edge].0[0] as usize][..places[edge]])
            };
            SparseMap::new(
                Sparse::from_rows(self.nodes, picks.iter().take(in_order).map(past)),
                self.form,
            )
        });
        TunedBatch {
            view: self.view(if is_masked { &edges } else { &[] }, attributes),
            contrast: self.contrast(&edges, in_order, random),
            pasts,
            labelled,
        }
    }

    /// The first `pasts` of `edges` are to be found from what came before them, and not from their user.
    fn contrast(&self, edges: &[(Pair, f32)], pasts: usize, random: &mut Generator) -> Contrast {
        let users = self.task.dataset.users.unwrap_or(0) as u32;
        let directed = edges
            .iter()
            .flat_map(|&([a, b], weight)| [(a, b, weight), (b, a, weight)]);
        let mut pairs: Vec<_> = directed.filter(|pair| pair.1 >= users).collect();
        let rows = self.nodes + pasts;
        (self.nodes..rows)
            .zip(&mut pairs)
            .for_each(|(past, pair)| pair.0 = past as u32);
        let groups = pairs.len().div_ceil(ANCHORS_A_GROUP);
        let size = pairs.len() / groups;
        pairs.truncate(groups * size);
        let total: f32 = pairs.iter().map(|pair| pair.2).sum();
        let group = |pairs: &[(u32, u32, f32)]| ContrastGroup {
            anchors: pairs.iter().map(|pair| pair.0).collect(),
            partners: pairs.iter().map(|pair| pair.1).collect(),
            weights: pairs.iter().map(|pair| pair.2 / total).collect(),
            rivals: (0..RIVALS_A_GROUP)
                .map(|_| self.rivals[random.random_range(0..self.rivals.len())])
                .collect(),
        };
        Contrast::new(
            pairs.chunks(size).map(group).collect(),
            sharpness(self.nodes),
            rows,
            self.form,
        )
    }
}
