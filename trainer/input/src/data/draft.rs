//! A graph while it is being read, before its nodes have their final order.

use indexmap::IndexSet;

use super::dataset::{Attributes, Dataset, Labels};
use super::names::NameSet;
use super::sparse::{Sparse, SparseRows};
use crate::error::Result;

#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// The first end of each edge, in a bipartite graph.
    pub users: Option<NameSet>,
    /// Every other node: those that attributes, labels and display names describe.
    pub nodes: NameSet,
    edges: Vec<(u32, u32, f32)>,
    dropped: Dropped,
    /// The stored key of each attribute.
    pub columns: IndexSet<String>,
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
    /// In either direction.
    pub repeats: usize,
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

    /// The numbers of an edge's ends, which become nodes.
    pub fn ends(&mut self, source: &str, target: &str) -> Result<(u32, u32)> {
        Ok((self.sources().add(source)?, self.nodes.add(target)?))
    }

    pub fn add_edge(&mut self, source: &str, target: &str, weight: f32) -> Result<()> {
        let ends = self.ends(source, target)?;
        self.link(ends, weight);
        Ok(())
    }

    /// Joins a number from [`Draft::sources`] to one from `nodes`.
    pub fn link(&mut self, (source, target): (u32, u32), weight: f32) {
        if self.users.is_none() && source == target {
            self.dropped.loops += 1;
        } else if weight > 0.0 {
            self.edges.push((source, target, weight));
        } else {
            self.dropped.not_positive += 1;
        }
    }

    pub fn has_edges(&self) -> bool {
        !self.edges.is_empty()
    }

    pub fn add_label(&mut self, node: u32, class: &str) -> Result<()> {
        self.labels.push((node, self.classes.add(class)?));
        Ok(())
    }

    /// Orders the nodes, and keeps the largest weight of each repeated edge.
    pub fn finish(mut self) -> (Dataset, Dropped) {
        let is_bipartite = self.users.is_some();
        let (mut names, user_places) = self.users.unwrap_or_default().into_ordered();
        let (others, places) = self.nodes.into_ordered();
        let users = is_bipartite.then_some(names.len());
        let place = |node: u32| user_places.len() as u32 + places[node as usize];
        let source_places = if is_bipartite { &user_places } else { &places };
        names.extend(others);
        let count = names.len();

        let rows = self.edges.len();
        let both_ways = self.edges.into_iter().flat_map(|(source, target, weight)| {
            let (source, target) = (source_places[source as usize], place(target));
            [(source, target, weight), (target, source, weight)]
        });
        let adjacency = Sparse::from_entries(count, count, both_ways.collect(), f32::max);
        self.dropped.repeats = rows - adjacency.nnz() / 2;

        let by_node = |mut entries: Vec<(u32, u32, f32)>, width| {
            (entries.iter_mut()).for_each(|(node, ..)| *node = place(*node));
            Sparse::from_entries(count, width, entries, |_, last| last)
        };
        let attributes = (!self.columns.is_empty()).then(|| Attributes {
            matrix: by_node(self.attributes, self.columns.len()),
            columns: Vec::from_iter(self.columns),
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
            users,
            attributes,
            labels,
        };
        (dataset, self.dropped)
    }
}
