//! How a graph is split, and what is tested on it.

use sneq_input::{Dataset, Sparse, SparseRows, message};

use crate::error::{Result, require};
use crate::math::graph::Pair;
use crate::progress::Progress;

/// Which pairs are kept from training, to be tested on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SplitRule {
    /// A random tenth of the edges.
    Random,
    /// A random tenth of the edges of a directed dataset, while training is told no direction. An edge that is given both
    /// ways can then be tested one way and trained on the other, as in the code of the SNEQ paper's authors.
    Entries,
    /// The last new item of each user. It needs a dataset with an order.
    Last,
    /// The new items of the last tenth of the events. It needs a dataset with an order.
    Time,
    /// These pairs of the dataset's nodes, while all of its edges are trained on. A user comes before an item.
    Given(Vec<[u32; 2]>),
}

/// The settings of [`evaluate`](super::evaluate). Start from the default and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Protocol {
    /// The number of seeds, from that of the training settings on. A random split is drawn anew for each. 1 by default.
    pub runs: usize,
    /// The share of the labelled nodes whose labels training sees. 0.1 by default.
    pub label_share: f64,
    /// Sets the test pairs aside unused, and tests on other held-out pairs, to choose settings by.
    pub spare_test: bool,
    /// Tests the baselines too, as by default. On a large graph they take minutes.
    pub baselines: bool,
    /// By default `Last` for a dataset with an order, and else `Random`.
    pub split: Option<SplitRule>,
    /// The length of the lists that are judged. By default 10 for users and items, and else 50.
    pub k: Option<usize>,
}

impl Default for Protocol {
    fn default() -> Self {
        Protocol {
            runs: 1,
            label_share: 0.1,
            spare_test: false,
            baselines: true,
            split: None,
            k: None,
        }
    }
}

/// A row for each node, of the nodes that its edges lead to.
pub(super) fn known_edges(dataset: &Dataset) -> &Sparse {
    dataset.arcs.as_ref().unwrap_or(&dataset.adjacency)
}

/// Each edge of `graph` once. If `dataset` is directed, each entry is an edge.
pub(super) fn pairs_of(dataset: &Dataset, graph: &Sparse) -> impl Iterator<Item = Pair> {
    let entries = graph.entries().map(|(a, b, _)| [a, b]);
    entries.filter(|[a, b]| a < b || dataset.arcs.is_some())
}

impl SplitRule {
    /// The pairs of `test`, a graph of its own, whose nodes `dataset` has by name. A note counts the others.
    pub fn matching(
        test: &Dataset,
        dataset: &Dataset,
        progress: Progress<'_>,
    ) -> Result<SplitRule> {
        let places = test.places_in(dataset);
        let placed = |[a, b]: Pair| Some([places[a as usize]?, places[b as usize]?]);
        let pairs = Vec::from_iter(pairs_of(test, known_edges(test)).filter_map(placed));
        require!(!pairs.is_empty(), UnknownName, "no test pair joins two nodes of the training graph"; "check that both files use the same ids");
        let known = pairs
            .iter()
            .filter(|&&[a, b]| known_edges(dataset).contains(a, b))
            .count();
        let (all, unknown) = (test.edge_count(), test.edge_count() - pairs.len());
        if unknown + known > 0 {
            progress.note(message!("of the {all} test pairs, {unknown} have a node that training lacks and {known} are training edges; those are left out"));
        }
        Ok(SplitRule::Given(pairs))
    }

    pub(super) fn is_random(&self) -> bool {
        matches!(self, SplitRule::Random | SplitRule::Entries)
    }

    pub(super) fn usual(dataset: &Dataset) -> &'static SplitRule {
        match (&dataset.histories, dataset.users) {
            (Some(_), Some(_)) => &SplitRule::Last,
            _ => &SplitRule::Random,
        }
    }
}

impl Protocol {
    pub(super) fn depth(&self, dataset: &Dataset) -> usize {
        let usual = if dataset.users.is_some() { 10 } else { 50 };
        self.k.unwrap_or(usual)
    }

    pub(super) fn rule(&self, dataset: &Dataset) -> &SplitRule {
        self.split.as_ref().unwrap_or(SplitRule::usual(dataset))
    }

    pub(super) fn check(&self, dataset: &Dataset) -> Result<()> {
        require!(self.k != Some(0), Settings, "an empty list cannot be judged"; "<k> must be at least 1");
        match self.rule(dataset) {
            SplitRule::Random => {}
            SplitRule::Entries => {
                require!(dataset.arcs.is_some(), Settings,
                    "this split needs each edge as its file directs it"; "read the graph with <directed>");
                require!(dataset.histories.is_none(), Settings, "this split takes no account of order"; "drop <ordered> and <time_column>, or <split>");
            }
            SplitRule::Last | SplitRule::Time => {
                require!(dataset.histories.is_some() && dataset.users.is_some(), Settings,
                    "this split needs each user's items in order of time"; "add <ordered> or <time_column>, with <bipartite> or <lists>");
                let has_clock = dataset
                    .histories
                    .iter()
                    .all(|histories| histories.ranks(0).is_some());
                require!(has_clock || *self.rule(dataset) == SplitRule::Last, Settings,
                    "lists and baskets have no times, so they cannot be cut at a time"; "use <split> last, or a log with <time_column>");
            }
            SplitRule::Given(pairs) => {
                let nodes = dataset.node_count() as u32;
                let is_pair = |&[a, b]: &[u32; 2]| {
                    a.max(b) < nodes
                        && dataset
                            .users
                            .is_none_or(|users| a < users as u32 && b >= users as u32)
                };
                require!(
                    pairs.iter().all(is_pair),
                    Settings,
                    "a test pair is not two of the graph's nodes, with any user first"
                );
            }
        }
        let share = self.label_share;
        require!(self.runs > 0, Settings, "there is no run to evaluate"; "<runs> must be at least 1");
        require!(0.0 < share && share < 1.0, Settings, "{share} of the labels cannot be shown";
            "<label_share> must be above 0 and below 1");
        Ok(())
    }
}
