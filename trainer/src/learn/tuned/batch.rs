//! What one step of the tuned recipe trains on.

use std::sync::Arc;

use rand::seq::SliceRandom;
use sneq_input::{Sparse, SparseRows};

use super::rivals::Rivals;
use super::walks;
use crate::learn::direction::{outgoing, ways};
use crate::learn::ops::{
    Contrast, Draw, Dropout, EdgesInView, Lottery, Neighbourhoods, OpForm, SparseMap,
};
use crate::learn::order::{Sequences, recent_mean};
use crate::learn::semantic::{LabelBatch, LabelSampler};
use crate::learn::settings::RecipePart;
use crate::learn::task::TrainingTask;
use crate::math::graph::{self, Pair};
use crate::math::random::{Generator, Seed};

/// A step hides this share of the edges, and learns to find those. Its cost is then linear in the graph's size,
/// and the number of steps hardly grows with it.
const HIDDEN_SHARE: f64 = 0.1;
const LABELLED_A_STEP: usize = 128;
const DROPOUT: f32 = 0.7;

/// What the network sees of the graph and the attributes.
pub(super) struct GraphView {
    pub attributes: Option<SparseMap>,
    pub edges: EdgesInView,
    /// With an order and outside the steps, replaces each user by a mean that favours the newest items.
    pub recent: Option<SparseMap>,
}

pub(super) struct TunedBatch {
    pub view: GraphView,
    pub contrast: Contrast,
    /// The queries that are to be turned: what came before a hidden edge, or its source. Row i is the contrast's anchor
    /// `nodes` + i.
    pub pasts: Option<SparseMap>,
    pub walks: Option<Contrast>,
    pub labelled: Option<LabelBatch>,
}

pub(super) struct TunedSampler<'a> {
    task: &'a TrainingTask<'a>,
    graph: &'a Sparse,
    attributes: Option<(&'a Sparse, Dropout)>,
    /// The edges that a step may hide. With an order, they are those that follow another.
    edges: Vec<(Pair, f32)>,
    /// Which of them it does.
    hiding: Arc<Lottery>,
    /// In a directed graph, what each way of an edge weighs.
    arcs: Option<Sparse>,
    /// With an order, the histories, and the place in one of each of `edges`.
    order: Option<(Sequences, Vec<usize>)>,
    /// The nodes that an edge may lead to. One with no edge would only ever be pushed away.
    linked: Vec<u32>,
    rivals: Rivals,
    neighbourhoods: Neighbourhoods,
    labels: Option<LabelSampler<'a>>,
    form: OpForm,
}

impl<'a> TunedSampler<'a> {
    pub fn new(
        task: &'a TrainingTask<'a>,
        graph: &'a Sparse,
        attributes: Option<&'a Sparse>,
        form: OpForm,
    ) -> Self {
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
        let items = task.dataset.users.unwrap_or(0) as u32..graph.rows() as u32;
        let linked = Vec::from_iter(items.filter(|&node| !graph.columns(node as usize).is_empty()));
        let random = &mut Seed(task.settings.seed).of("lotteries").generator();
        TunedSampler {
            task,
            graph,
            attributes: attributes
                .map(|matrix| (matrix, Dropout::new(matrix, DROPOUT, form, random))),
            hiding: Lottery::new(edges.len(), HIDDEN_SHARE, random),
            neighbourhoods: Neighbourhoods::new(graph, edges.iter().map(|edge| edge.0), form),
            edges,
            arcs: (task.dataset.arcs.as_ref()).map(|_| outgoing(task.dataset, graph).into_owned()),
            order,
            rivals: Rivals::new(task, graph, &linked),
            linked,
            labels: LabelSampler::of(task),
            form,
        }
    }

    /// Every edge and every attribute.
    pub fn whole_view(&self) -> GraphView {
        let map = |matrix| SparseMap::new(matrix, self.form);
        GraphView {
            attributes: self
                .attributes
                .as_ref()
                .map(|&(matrix, _)| map(matrix.clone())),
            edges: self.neighbourhoods.without(None),
            recent: self
                .order
                .as_ref()
                .map(|(sequences, _)| map(sequences.means(self.graph.rows()))),
        }
    }

    pub fn draw(&self, random: &mut Generator) -> TunedBatch {
        let (
            TrainingTask {
                dataset, settings, ..
            },
            nodes,
        ) = (self.task, self.graph.rows());
        let (hidden, picks) = self.hide(random);
        let asked = |&pick: &usize| {
            let (edge, weight) = self.edges[pick];
            let own =
                |[from, to]: Pair| self.arcs.as_ref()?.get(from as usize, to as usize).copied();
            ways(dataset, edge).map(move |pair| (pair, own(pair).unwrap_or(weight)))
        };
        let mut pairs = Vec::from_iter(picks.iter().flat_map(asked));
        let pasts = self.pasts(&picks, &pairs);
        let rows = nodes + pasts.as_ref().map_or(0, Sparse::rows);
        (nodes..rows)
            .zip(&mut pairs)
            .for_each(|(past, pair)| pair.0[0] = past as u32);
        let takes_walks = self.attributes.is_none() && walks::suit(self.task);
        TunedBatch {
            view: GraphView {
                attributes: self
                    .attributes
                    .as_ref()
                    .map(|(_, dropout)| dropout.draw(random)),
                edges: self
                    .neighbourhoods
                    .without(settings.has(RecipePart::Masking).then_some(&hidden)),
                recent: None,
            },
            contrast: self.rivals.against(&pairs, rows, self.form, random),
            pasts: pasts.map(|pasts| SparseMap::new(pasts, self.form)),
            walks: takes_walks.then(|| {
                walks::draw(
                    self.graph,
                    &self.linked,
                    self.labels.as_ref(),
                    picks.len(),
                    self.form,
                    random,
                )
            }),
            labelled: self
                .labels
                .as_ref()
                .map(|labels| labels.draw(LABELLED_A_STEP, random)),
        }
    }

    /// A draw, and the places in `edges` of those that it hides.
    fn hide(&self, random: &mut Generator) -> (Draw, Vec<usize>) {
        // In a tiny graph, a draw may hide nothing.
        loop {
            let hidden = self.hiding.draw(random);
            let mut picks = Vec::from_iter(hidden.winners());
            if !picks.is_empty() {
                // In a large graph the edges' own order saves more cache misses than it costs.
                if !self.task.is_large() {
                    picks.shuffle(random);
                }
                return (hidden, picks);
            }
        }
    }

    /// A row for each of the first `pairs` that is to be found through the turn.
    fn pasts(&self, picks: &[usize], pairs: &[(Pair, f32)]) -> Option<Sparse> {
        let nodes = self.graph.rows();
        let Some((sequences, places)) = &self.order else {
            let sources = pairs.iter().map(|&([source, _], _)| [(source, 1.0)]);
            return self
                .task
                .has_turn()
                .then(|| Sparse::from_rows(nodes, sources));
        };
        let past = |&pick: &usize| {
            recent_mean(&sequences.0[self.edges[pick].0[0] as usize][..places[pick]])
        };
        // The other half are found from all of their user's items, which keeps a small log from being learned by heart.
        Some(Sparse::from_rows(
            nodes,
            picks[..picks.len().div_ceil(2)].iter().map(past),
        ))
    }
}
