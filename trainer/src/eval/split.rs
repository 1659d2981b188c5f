//! One run's division of a graph into what training sees and what it is tested on.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use sneq_input::{Dataset, Labels, Sparse, SparseRows};

use super::protocol::{Protocol, SplitRule, known_edges};
use super::test_pairs;
use crate::csv::csv;
use crate::learn::task::VALIDATION_SHARE;
use crate::math::graph::{self, Pair};
use crate::math::hold_out::{HeldOut, hold_out};
use crate::math::random::Seed;

/// Ranking is tested on a sample of the nodes when more than this have a test pair.
const MOST_QUERIES: usize = 5000;
/// The other splits are those of published figures, which count every user.
const MOST_QUERIES_IF_NOT_RANDOM: usize = 50_000;

/// The names of the files of [`Evaluation::split_files`](super::Evaluation::split_files).
pub const SPLIT_FILES: [&str; 6] = [
    "train.csv",
    "validation.csv",
    "test.csv",
    "non-edges.csv",
    "queries.csv",
    "labelled.csv",
];

pub(super) struct Split {
    /// The graph without its test pairs, and with the labels that training may see.
    pub known: Dataset,
    /// The directions of those edges, where they are kept from training.
    untold_arcs: Option<Sparse>,
    /// The known edges without the validation pairs.
    pub training: Sparse,
    pub validation: Vec<Pair>,
    pub test: Vec<Pair>,
    /// How many of them AUC is measured on.
    pub scored: usize,
    /// As many pairs again, none of them an edge, unless the graph has too few such.
    pub non_edges: Vec<Pair>,
    /// The nodes whose rankings are tested, in order.
    pub queries: Vec<u32>,
    /// The nodes whose labels training does not see, in random order.
    pub unlabelled: Vec<u32>,
}

impl Split {
    pub fn new(dataset: &Dataset, protocol: &Protocol, seed: Seed) -> Self {
        let (graph, nodes) = (&dataset.adjacency, dataset.node_count());
        let rule = protocol.rule(dataset);
        let (mut known, mut test) = test_pairs::take(dataset, rule, seed.of("test"));
        let tested = graph::from_pairs(nodes, &test);
        if protocol.spare_test {
            let rule = if let SplitRule::Given(_) = rule {
                SplitRule::usual(dataset)
            } else {
                rule
            };
            (known, test) = test_pairs::take(&known, rule, seed.of("trial"));
        }
        if !rule.is_random() {
            // Where only the first pairs are scored, they must stand for all.
            test.shuffle(&mut seed.of("order").generator());
        }
        // With an order, training holds out the newest items itself.
        let share = match known.histories {
            Some(_) => 0.0,
            None => VALIDATION_SHARE * graph.nnz() as f64 / known.adjacency.nnz() as f64,
        };
        let HeldOut {
            kept: training,
            pairs: validation,
        } = hold_out(&known.adjacency, share, nodes, seed.of("validation"));

        let asking_ends = if dataset.arcs.is_some() { 1 } else { 2 };
        let mut queries: Vec<u32> = test
            .iter()
            .flat_map(|pair| &pair[..asking_ends])
            .copied()
            .filter(|&node| (node as usize) < dataset.users.unwrap_or(nodes))
            .collect();
        queries.sort_unstable();
        queries.dedup();
        queries.shuffle(&mut seed.of("queries").generator());
        queries.truncate(match rule.is_random() {
            true => MOST_QUERIES,
            false => MOST_QUERIES_IF_NOT_RANDOM,
        });
        queries.sort_unstable();

        let (labels, unlabelled) = dataset
            .labels
            .as_ref()
            .map(|labels| hide(labels, protocol.label_share, seed.of("labels")))
            .unzip();
        let scored = match rule.is_random() {
            true => test.len(),
            false => test.len().min(MOST_QUERIES_IF_NOT_RANDOM),
        };
        Split {
            non_edges: non_edges(dataset, &tested, &test[..scored], seed.of("non-edges")),
            untold_arcs: known.arcs.take_if(|_| *rule == SplitRule::Entries),
            known: Dataset { labels, ..known },
            unlabelled: unlabelled.unwrap_or_default(),
            training,
            validation,
            test,
            scored,
            queries,
        }
    }

    /// For each node, the others that are left out of its list.
    pub fn hidden(&self) -> &Sparse {
        self.untold_arcs
            .as_ref()
            .unwrap_or(known_edges(&self.known))
    }

    /// The one or two rows that stand for a known edge in a file.
    fn as_given(&self, [a, b]: Pair) -> impl Iterator<Item = Pair> {
        let is_directed = self.untold_arcs.is_some() || self.known.arcs.is_some();
        let is_given = move |&[from, to]: &Pair| {
            (from < to || is_directed) && self.hidden().contains(from, to)
        };
        [[a, b], [b, a]].into_iter().filter(is_given)
    }

    /// The contents of [`SPLIT_FILES`].
    pub fn files(&self) -> [Vec<u8>; 6] {
        let name = |node: u32| &self.known.names[node as usize];
        let pairs = |pairs: &[Pair]| {
            csv(
                &["source", "target"],
                pairs.iter().map(|pair| pair.map(name)),
            )
        };
        let is_weighted = self.hidden().data().iter().any(|&weight| weight != 1.0);
        let header = &["source", "target", "weight"][..2 + usize::from(is_weighted)];
        let edge = |([a, b], weight): (Pair, f32)| {
            [name(a).clone(), name(b).clone(), weight.to_string()]
                .into_iter()
                .take(header.len())
        };
        let labelled = self.known.labels.iter().flat_map(|labels| {
            (labels.membership.entries())
                .map(|(node, class, _)| [name(node), &labels.classes[class as usize]])
        });
        let weighed = |[a, b]: Pair| {
            (
                [a, b],
                *self.hidden().get(a as usize, b as usize).unwrap_or(&1.0),
            )
        };
        let training: Vec<Pair> = match &self.known.histories {
            Some(_) => (test_pairs::events(&self.known).into_iter())
                .map(Pair::from)
                .collect(),
            None => (graph::edges(&self.training))
                .flat_map(|(edge, _)| self.as_given(edge))
                .collect(),
        };
        [
            csv(header, training.into_iter().map(weighed).map(edge)),
            pairs(&Vec::from_iter(
                self.validation.iter().flat_map(|&edge| self.as_given(edge)),
            )),
            pairs(&self.test),
            pairs(&self.non_edges),
            csv(&["node"], self.queries.iter().map(|&node| [name(node)])),
            csv(&["node", "label"], labelled),
        ]
    }

    /// The edges that a method may learn from. Where users and items are tested, validation is the method's own affair.
    pub fn learnable(&self) -> &Sparse {
        if self.known.users.is_some() {
            &self.known.adjacency
        } else {
            &self.training
        }
    }
}

/// The labels of a `share` of the labelled nodes, and the other labelled nodes.
fn hide(labels: &Labels, share: f64, seed: Seed) -> (Labels, Vec<u32>) {
    let mut shown = labels.labelled_nodes();
    shown.shuffle(&mut seed.generator());
    let hidden = shown.split_off((shown.len() as f64 * share).ceil() as usize);
    shown.sort_unstable();
    let membership = labels
        .membership
        .filter_map(|node, _, value| shown.binary_search(&node).is_ok().then_some(value));
    (
        Labels {
            classes: labels.classes.clone(),
            membership,
        },
        hidden,
    )
}

/// Pairs that are drawn like the `test` pairs, so that a method gains nothing by knowing which nodes have no edge: a
/// tested user and a tested item, or any two nodes that have edges. None is an edge of `dataset` or of `hidden`.
fn non_edges(dataset: &Dataset, hidden: &Sparse, test: &[Pair], seed: Seed) -> Vec<Pair> {
    const TRIES_A_PAIR: usize = 100;
    let (graph, random) = (&dataset.adjacency, &mut seed.generator());
    let targets = dataset.users.unwrap_or(0) as u32..dataset.node_count() as u32;
    let linked = (targets.clone()).filter(|&node| !graph.columns(node as usize).is_empty());
    let tested = dataset
        .users
        .map(|_| Vec::from_iter(test.iter().map(|pair| pair[1])));
    // In a tiny graph, the likelier ends may make no pair that is not an edge.
    let pools = tested
        .into_iter()
        .chain([linked.collect(), targets.collect()]);
    let mut drawn = pools.map(|ends| {
        let draw = |_| {
            let user = dataset
                .users
                .and_then(|_| test.choose(random))
                .map(|pair| pair[0]);
            let mut end = || ends[random.random_range(0..ends.len() as u32) as usize];
            [user.unwrap_or_else(&mut end), end()]
        };
        let is_pair = |a, b| a < b || (a > b && dataset.arcs.is_some());
        let is_non_edge =
            |&[a, b]: &Pair| is_pair(a, b) && !graph.contains(a, b) && !hidden.contains(a, b);
        let pairs = (0..TRIES_A_PAIR * test.len()).map(draw).filter(is_non_edge);
        Vec::from_iter(pairs.take(test.len()))
    });
    drawn.find(|pairs| !pairs.is_empty()).unwrap_or_default()
}
