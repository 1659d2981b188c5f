//! A graph with its attributes and labels, as the readers hand it to the trainer.

use std::collections::HashMap;

use super::histories::Histories;
use super::sparse::{Sparse, SparseRows};
use crate::settings::Notation;

/// A graph, ready to train on. It comes from [`GraphFiles`](crate::GraphFiles) or a
/// [`DatasetBuilder`](crate::DatasetBuilder).
#[derive(Clone, Debug)]
pub struct Dataset {
    /// Each node's id as typed. In a bipartite graph a user and an item may share one.
    pub names: Vec<String>,
    /// A name to show for each node, empty where it has none.
    pub display_names: Option<Vec<String>>,
    /// Symmetric, with no loops; the weights are positive and finite.
    pub adjacency: Sparse,
    /// In a directed graph, a row has the nodes that its node points to. `adjacency` has the heavier way of each pair.
    pub arcs: Option<Sparse>,
    /// In a bipartite graph the users are the nodes below this count. Items come last, so that more can be added.
    pub users: Option<usize>,
    /// The edges again in order of time, where they have one.
    pub histories: Option<Histories>,
    /// What is known of the nodes apart from their edges.
    pub attributes: Option<Attributes>,
    /// The classes to learn.
    pub labels: Option<Labels>,
}

impl Dataset {
    /// The id of each node, at the index that a model gives it.
    ///
    /// Ids are in numeric order if all are plain integers, and else in order of first appearance. A bipartite
    /// graph has its users first and then its items, each in such an order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.names.len()
    }

    /// The number of pairs that an edge joins. In a directed graph, each direction counts.
    pub fn edge_count(&self) -> usize {
        (self.arcs.as_ref()).map_or(self.adjacency.nnz() / 2, Sparse::nnz)
    }

    /// The number of users, if the graph is bipartite.
    pub fn user_count(&self) -> Option<usize> {
        self.users
    }

    /// The index that each node has in `other`, if that has a node of its name and its side.
    pub fn places_in(&self, other: &Dataset) -> Vec<Option<u32>> {
        let places: HashMap<_, u32> = other.sided_names().zip(0..).collect();
        Vec::from_iter(self.sided_names().map(|name| places.get(&name).copied()))
    }

    fn sided_names(&self) -> impl Iterator<Item = (bool, &String)> {
        (0..self.node_count())
            .map(|node| Some(node) < self.users)
            .zip(&self.names)
    }
}

/// Node attributes as numbers.
#[derive(Clone, Debug)]
pub struct Attributes {
    /// One row a node, empty where it has none. Finite, and on the file's own scales.
    pub matrix: Sparse,
    /// A distinct key for each column, by which a later file's columns are matched to these.
    pub columns: Vec<String>,
    /// How their file was written.
    pub notation: Notation,
}

/// The classes of the nodes that have any.
#[derive(Clone, Debug)]
pub struct Labels {
    /// The name of each class.
    pub classes: Vec<String>,
    /// One row a node and one column a class: a node may have several, or none.
    pub membership: Sparse,
}

impl Labels {
    /// The nodes that have a class.
    pub fn labelled_nodes(&self) -> Vec<u32> {
        let is_labelled = |&node: &u32| !self.membership.columns(node as usize).is_empty();
        Vec::from_iter((0..self.membership.rows() as u32).filter(is_labelled))
    }
}
