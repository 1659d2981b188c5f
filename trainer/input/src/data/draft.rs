//! A graph while it is being read, before its nodes have their final order.

use std::collections::HashMap;

use indexmap::IndexSet;
use itertools::Itertools;

use super::dataset::{Attributes, Dataset, Labels};
use super::histories::Histories;
use super::names::NameSet;
use super::sparse::{Sparse, SparseRows, merge_repeats};
use crate::error::Result;
use crate::settings::{Layout, Notation, Repeats};

/// Fewer rows than these take too little memory to merge early.
const FEWEST_MERGED: usize = if cfg!(test) { 1 << 6 } else { 1 << 20 };

#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// The first end of each edge, in a bipartite graph.
    pub users: Option<NameSet>,
    /// Every other node: those that attributes, labels and display names describe.
    pub nodes: NameSet,
    /// In the order given. A weight is NaN until [`Draft::fill_blank_weights`].
    edges: Vec<(u32, u32, f32)>,
    /// Negative weights, such as goods sent back, which only a sum takes off.
    returns: Vec<(u32, u32, f32)>,
    /// No edge will have a time or an order, so repeats are joined as they come, and memory follows the distinct pairs.
    pub merges_early: bool,
    /// The pairs of merged rows that had no weight, with how many times the mean each will weigh.
    blanks: Vec<(u32, u32, f32)>,
    /// The rows that the last merging left, and those that all mergings took away.
    rows_left: usize,
    rows_merged: usize,
    /// One for each edge, or none.
    times: Vec<f64>,
    /// Edges with no time were given from the oldest to the newest.
    pub is_ordered: bool,
    /// An edge leads from its first end to its second.
    pub is_directed: bool,
    pub layout: Layout,
    pub repeats: Repeats,
    dropped: Dropped,
    /// The stored key of each attribute.
    pub columns: IndexSet<String>,
    pub notation: Notation,
    /// Node, column and value.
    pub attributes: Vec<(u32, u32, f32)>,
    classes: NameSet,
    /// Node and class.
    labels: Vec<(u32, u32)>,
    pub display_names: Vec<(u32, String)>,
}

/// Rows that gave no edge of their own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dropped {
    /// In either direction, unless the graph is directed.
    pub repeats: usize,
    pub are_repeats_summed: bool,
    pub loops: usize,
    pub not_positive: usize,
}

impl Draft {
    pub fn new(bipartite: bool) -> Self {
        Draft {
            users: bipartite.then(NameSet::default),
            ..Draft::default()
        }
    }

    /// The names of edges' first ends.
    pub fn sources(&mut self) -> &mut NameSet {
        self.users.as_mut().unwrap_or(&mut self.nodes)
    }

    /// Whether an edge is the same from either end.
    pub fn is_symmetric(&self) -> bool {
        self.users.is_none() && !self.is_directed
    }

    /// The numbers of an edge's ends, which become nodes.
    pub fn ends(&mut self, source: &str, target: &str) -> Result<(u32, u32)> {
        Ok((self.sources().add(source)?, self.nodes.add(target)?))
    }

    pub fn add_edge(&mut self, source: &str, target: &str, weight: f32) -> Result<()> {
        let ends = self.ends(source, target)?;
        self.link(ends, weight, None);
        Ok(())
    }

    /// Joins a number from [`Draft::sources`] to one from `nodes`.
    pub fn link(&mut self, (source, target): (u32, u32), weight: f32, time: Option<f64>) {
        if self.users.is_none() && source == target {
            self.dropped.loops += 1;
        } else if weight > 0.0 || weight.is_nan() {
            self.edges.push((source, target, weight));
            self.times.extend(time);
        } else if weight < 0.0 && self.repeats == Repeats::Sum {
            self.returns.push((source, target, weight));
        } else {
            self.dropped.not_positive += 1;
        }
        if self.merges_early && self.rows() >= FEWEST_MERGED.max(2 * self.rows_left) {
            self.merge();
        }
    }

    fn rows(&self) -> usize {
        self.edges.len() + self.returns.len() + self.blanks.len()
    }

    fn merge(&mut self) {
        let (before, repeats, is_symmetric) = (self.rows(), self.repeats, self.is_symmetric());
        let blanks = self.edges.extract_if(.., |edge| edge.2.is_nan());
        (self.blanks).extend(blanks.map(|(source, target, _)| (source, target, 1.0)));
        for rows in [&mut self.edges, &mut self.returns, &mut self.blanks] {
            if is_symmetric {
                (rows.iter_mut()).for_each(|(a, b, _)| (*a, *b) = (*a.min(b), *a.max(b)));
            }
            merge_repeats(rows, |a, b| repeats.join(a, b));
        }
        self.rows_left = self.rows();
        self.rows_merged += before - self.rows_left;
    }

    pub fn fill_blank_weights(&mut self, weight: f32) {
        let blanks = self.edges.iter_mut().filter(|edge| edge.2.is_nan());
        blanks.for_each(|edge| edge.2 = weight);
        let filled = |(source, target, times)| (source, target, f32::min(times * weight, f32::MAX));
        self.edges.extend(self.blanks.drain(..).map(filled));
    }

    pub fn is_partly_timed(&self) -> bool {
        (1..self.edges.len()).contains(&self.times.len())
    }

    /// The edges whose source has an earlier edge of the same time.
    pub fn tied_edges(&self) -> usize {
        let timed = self.edges.iter().zip(&self.times);
        let moments = timed.map(|(edge, time)| (edge.0, time.to_bits()));
        self.times.len() - moments.sorted_unstable().dedup().count()
    }

    pub fn has_edges(&self) -> bool {
        !self.edges.is_empty()
    }

    pub fn add_label(&mut self, node: u32, class: &str) -> Result<()> {
        self.labels.push((node, self.classes.add(class)?));
        Ok(())
    }

    /// Drops every row of the edges whose returns leave nothing.
    fn drop_returned(&mut self) {
        let is_symmetric = self.is_symmetric();
        let pair = |&(a, b, _): &(u32, u32, f32)| {
            if !is_symmetric || a < b {
                [a, b]
            } else {
                [b, a]
            }
        };
        let mut sums: HashMap<_, f32> = self.returns.iter().map(|row| (pair(row), 0.0)).collect();
        for row in self.edges.iter().chain(&self.returns) {
            // Returns count a hair more, so that rounding leaves nothing of 0.1 + 0.2 − 0.3.
            sums.entry(pair(row))
                .and_modify(|sum| *sum += row.2.min(row.2 * 1.0001));
        }
        sums.retain(|_, sum| *sum <= 0.0);
        self.dropped.not_positive += sums.len();
        let stays = |row: &(u32, u32, f32)| !sums.contains_key(&pair(row));
        let mut rows = self.edges.iter();
        self.times.retain(|_| rows.next().is_some_and(stays));
        self.edges.retain(stays);
        self.returns.retain(stays);
    }

    /// Orders the nodes, and joins repeated edges.
    pub fn finish(mut self) -> (Dataset, Dropped) {
        if !self.returns.is_empty() {
            self.drop_returned();
        }
        let is_bipartite = self.users.is_some();
        let (mut names, user_places) = self.users.unwrap_or_default().into_ordered();
        let (others, places) = self.nodes.into_ordered();
        let users = is_bipartite.then_some(names.len());
        let place = |node: u32| user_places.len() as u32 + places[node as usize];
        let source_places = if is_bipartite { &user_places } else { &places };
        names.extend(others);
        let count = names.len();

        let rows = self.rows_merged + self.edges.len() + self.returns.len();
        let placed =
            |(source, target, weight)| (source_places[source as usize], place(target), weight);
        let edges = Vec::from_iter(self.edges.into_iter().map(placed));
        let times = Some(self.times).filter(|times| !times.is_empty());
        let histories = (self.is_ordered || times.is_some()).then(|| {
            let events = edges.iter().map(|&(source, target, _)| (source, target));
            let mut histories = Histories::new(count, events.collect(), times);
            histories.ranks.take_if(|_| self.layout != Layout::Edges);
            histories.repeats = self.repeats;
            histories
        });
        let all = edges
            .into_iter()
            .chain(self.returns.into_iter().map(placed));
        let join = |a, b| self.repeats.join(a, b);
        let (adjacency, arcs) = if self.is_directed {
            let arcs = Sparse::from_entries(count, count, all.collect(), join);
            (arcs.undirected(), Some(arcs))
        } else {
            let both_ways = all.flat_map(|(a, b, weight)| [(a, b, weight), (b, a, weight)]);
            (
                Sparse::from_entries(count, count, both_ways.collect(), join),
                None,
            )
        };
        self.dropped.are_repeats_summed = self.repeats == Repeats::Sum;

        let by_node = |mut entries: Vec<(u32, u32, f32)>, width| {
            (entries.iter_mut()).for_each(|(node, ..)| *node = place(*node));
            Sparse::from_entries(count, width, entries, |_, last| last)
        };
        let attributes = (!self.columns.is_empty()).then(|| Attributes {
            matrix: by_node(self.attributes, self.columns.len()),
            columns: Vec::from_iter(self.columns),
            notation: self.notation,
        });
        let (classes, class_places) = self.classes.into_ordered();
        let member = |&(node, class): &(u32, u32)| (node, class_places[class as usize], 1.0);
        let labels = (!classes.is_empty()).then(|| Labels {
            membership: by_node(self.labels.iter().map(member).collect(), classes.len()),
            classes,
        });
        let display_names = (!self.display_names.is_empty()).then(|| {
            let mut shown = vec![String::new(); count];
            for (node, name) in self.display_names {
                shown[place(node) as usize] = name;
            }
            shown
        });
        let dataset = Dataset {
            names,
            display_names,
            adjacency,
            arcs,
            users,
            histories,
            attributes,
            labels,
        };
        self.dropped.repeats = rows - dataset.edge_count();
        (dataset, self.dropped)
    }
}
