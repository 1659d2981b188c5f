//! The owned form of a model's edges, and its writer.

use alloc::vec::Vec;

use super::container::put;
use super::edges::{Edges, GROUP, HEADER_WORDS, SIGNALS};

/// A model's edges as plain vectors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EdgeParts {
    /// Each node's neighbours, in rising order. An edge is in the lists of both its ends.
    pub neighbours: Vec<Vec<u32>>,
    /// The most nodes from which a walk goes on at each step: 1 to 1,024.
    pub beam: u32,
    /// The weight of each signal, in units of the score.
    pub weights: [i32; SIGNALS],
}

impl EdgeParts {
    /// The section's bytes, unless the lists are not those of an undirected graph of `nodes` nodes.
    pub(super) fn pack(&self, nodes: usize) -> Option<Vec<u8>> {
        let list_of = |node: u32| self.neighbours.get(node as usize);
        let links = |from, to| list_of(from).is_some_and(|list| list.binary_search(&to).is_ok());
        let mut lists = self.neighbours.iter().zip(0u32..);
        let is_undirected = lists.clone().all(|(list, node)| {
            list.is_sorted_by(|a, b| a < b) && list.iter().all(|&neighbour| links(neighbour, node))
        });
        if self.neighbours.len() != nodes || !is_undirected {
            return None;
        }
        let lists_start = 4 * (HEADER_WORDS + nodes.div_ceil(GROUP as usize));
        let mut words = Vec::from([self.beam]);
        words.extend(self.weights.map(i32::cast_unsigned));
        let (mut bytes, mut gaps) = (Vec::new(), Vec::new());
        for (list, node) in &mut lists {
            words.extend((node % GROUP == 0).then_some((lists_start + bytes.len()) as u32));
            gaps.clear();
            if let Some(first) = list.first() {
                put(&mut gaps, &first.wrapping_sub(node).cast_signed());
            }
            list.array_windows()
                .for_each(|[before, after]| put(&mut gaps, &(after - before - 1)));
            put(&mut bytes, &gaps.as_slice());
        }
        let header = words.into_iter().flat_map(u32::to_le_bytes);
        Some(header.chain(bytes).collect())
    }
}

impl From<Edges<'_>> for EdgeParts {
    fn from(edges: Edges<'_>) -> Self {
        let mut weights = edges.weights();
        EdgeParts {
            neighbours: (0..edges.nodes)
                .map(|node| edges.neighbours(node).collect())
                .collect(),
            beam: edges.beam() as u32,
            weights: core::array::from_fn(|_| weights.next().unwrap_or(0)),
        }
    }
}
