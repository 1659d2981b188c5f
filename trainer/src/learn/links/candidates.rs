//! The pairs that could become links, and what is known of each.

use rayon::prelude::*;
use sneq_input::{Dataset, Sparse};

use crate::error::Result;
use crate::learn::direction;
use crate::learn::link_rule::TRAITS;
use crate::learn::order::Sequences;
use crate::learn::partners::{self, Discounts, Partner};
use crate::math::dense::{Matrix, dot};
use crate::progress::Progress;

/// A candidate must be common for its own degree to this power.
const DISCOUNTS: Discounts = Discounts::of_partner(0.25);

/// What is known of a pair. All but the share and the cosine are logarithms.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Traits {
    /// The weighted number of times that the two were together.
    pub count: f32,
    /// The share of that count in which the target came after the source.
    pub forwards: f32,
    /// The plain number of times over the weighted one.
    pub looseness: f32,
    pub source_degree: f32,
    pub target_degree: f32,
    /// What the codes make of the pair.
    pub cosine: f32,
    /// How many popular nodes the codes put near the source.
    pub crowding: f32,
    pub target_lateness: f32,
}

impl Traits {
    pub fn values(self) -> [f32; TRAITS] {
        [
            self.count,
            self.forwards,
            self.looseness,
            self.source_degree,
            self.target_degree,
            self.cosine,
            self.crowding,
            self.target_lateness,
        ]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub target: u32,
    pub traits: Traits,
}

/// Each node's candidates, by rising target, and two traits of the nodes themselves.
pub(super) struct Candidates {
    pub lists: Vec<Vec<Candidate>>,
    /// No list is longer.
    pub most_each: usize,
    /// ln(1 + degree).
    pub popularity: Vec<f32>,
    pub lateness: Vec<f32>,
}

impl Candidates {
    /// The `most_each` nodes that go most with each node of `graph`. The traits that need vectors wait for [`Self::place`].
    pub fn count(
        dataset: &Dataset,
        graph: &Sparse,
        most_each: usize,
        progress: Progress,
    ) -> Result<Self> {
        let (nodes, sequences) = (graph.rows(), Sequences::within(dataset, graph));
        let popularity = Vec::from_iter(
            direction::popularity(dataset, graph)
                .into_iter()
                .map(f32::ln_1p),
        );
        let lateness = sequences.map_or(vec![0.0; nodes], |sequences| sequences.lateness(nodes));
        let candidate = |source: usize, partner: Partner| Candidate {
            target: partner.node,
            traits: Traits {
                count: partner.count.ln(),
                forwards: partner.forwards / partner.count,
                looseness: (partner.times / partner.count).ln(),
                source_degree: popularity[source],
                target_degree: popularity[partner.node as usize],
                target_lateness: lateness[partner.node as usize],
                ..Traits::default()
            },
        };
        let partners = partners::best(dataset, graph, most_each, DISCOUNTS, progress)?;
        let lists = partners.into_iter().enumerate();
        let lists = lists
            .map(|(source, list)| {
                list.into_iter()
                    .map(|partner| candidate(source, partner))
                    .collect()
            })
            .collect();
        Ok(Candidates {
            lists,
            most_each,
            popularity,
            lateness,
        })
    }

    /// Sets the traits that come from the nodes' unit `vectors`, of which those from `first` on may be recommended.
    pub fn place(&mut self, vectors: &Matrix, first: usize) {
        const SAMPLE: usize = 1024;
        let stride = (vectors.height() - first).div_ceil(SAMPLE);
        let sample: Vec<u32> = (first as u32..vectors.height() as u32)
            .step_by(stride)
            .collect();
        let degrees: Vec<f32> = sample
            .iter()
            .map(|&node| self.popularity[node as usize].exp_m1().min(30.0))
            .collect();
        let columns = vectors.select(&sample).transposed();
        let sources = self.lists.par_iter_mut().enumerate();
        sources
            .filter(|(_, list)| !list.is_empty())
            .for_each(|(source, list)| {
                let mut nearness = vectors
                    .select(&[source as u32])
                    .product(&columns)
                    .into_values();
                nearness
                    .iter_mut()
                    .for_each(|cosine| *cosine = cosine.max(0.01).powi(8));
                let crowding = (0.15 + dot(&nearness, &degrees)).ln();
                for Candidate { target, traits } in list {
                    traits.cosine = dot(vectors.row(source), vectors.row(*target as usize));
                    traits.crowding = crowding;
                }
            });
    }
}
