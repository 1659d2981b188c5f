//! A graph with its attributes and labels, as the readers hand it to the trainer.

use super::sparse::{Sparse, SparseRows};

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
    /// In a bipartite graph the users are the nodes below this count. Items come last, so that more can be added.
    pub users: Option<usize>,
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

    /// The number of pairs that an edge joins.
    pub fn edge_count(&self) -> usize {
        self.adjacency.nnz() / 2
    }

    /// The number of users, if the graph is bipartite.
    pub fn user_count(&self) -> Option<usize> {
        self.users
    }
}

/// Node attributes as numbers.
#[derive(Clone, Debug)]
pub struct Attributes {
    /// One row a node, empty where it has none. Finite, and on the file's own scales.
    pub matrix: Sparse,
    /// A distinct key for each column, by which a later file's columns are matched to these.
    pub columns: Vec<String>,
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
