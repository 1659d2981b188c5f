//! The baselines that keep a list of neighbours for each item, and add up the lists of a history.

use rayon::prelude::*;
use sneq_input::{Dataset, Sparse, SparseRows};

use super::methods::{RankingMethod, Rules, rank_by_rows};
use super::pasts::past;
use crate::error::Result;
use crate::learn::direction;
use crate::learn::partners::{self, Discounts, Partner};
use crate::math::dense::Matrix;
use crate::math::graph::Pair;
use crate::progress::Progress;

/// The neighbours that item-kNN keeps for each item, and the most that a table does.
const NEAREST: usize = 100;
/// What each edge of a node adds to its score: enough only to fill a short list with popular nodes.
const FILLER: f32 = 1e-12;

/// Each item's partners, from which both baselines are cut.
pub(super) struct Neighbours<'a> {
    known: &'a Dataset,
    graph: &'a Sparse,
    partners: Vec<Vec<Partner>>,
}

/// A weight for each pair, and what they take to store.
pub(super) struct NeighbourLists<'a> {
    known: &'a Dataset,
    weights: Sparse,
    fillers: Vec<f32>,
    pub bytes: usize,
}

impl<'a> Neighbours<'a> {
    /// Counts them in `graph`, which has some or all of the edges of `known`.
    pub fn count(known: &'a Dataset, graph: &'a Sparse, progress: Progress) -> Result<Self> {
        let discount = if known.histories.is_some() { 0.2 } else { 0.3 };
        let partners = partners::best(
            known,
            graph,
            NEAREST,
            Discounts::of_partner(discount),
            progress,
        )?;
        Ok(Neighbours {
            known,
            graph,
            partners,
        })
    }

    fn items(&self) -> usize {
        self.graph.rows() - self.known.users.unwrap_or(0)
    }

    fn id_bits(&self) -> usize {
        self.items().next_power_of_two().ilog2().max(1) as usize
    }

    /// Every partner, with its affinity over the root of the item's own degree, as a float.
    pub fn item_knn(&self) -> NeighbourLists<'a> {
        let row = |source: usize| {
            let scale = (1.0 + self.graph.columns(source).len() as f32)
                .sqrt()
                .recip();
            self.partners[source]
                .iter()
                .map(|partner| (partner.node, scale * partner.affinity))
                .collect()
        };
        let pairs: usize = self.partners.iter().map(Vec::len).sum();
        self.lists(row, (pairs * (self.id_bits() + 32)).div_ceil(8))
    }

    /// As many ids for each item as fit in `bytes`, packed to the bit and with no weights: the r-th counts 1 / √r.
    pub fn table(&self, bytes: usize) -> NeighbourLists<'a> {
        let column_bits = self.items() * self.id_bits();
        let width = (8 * bytes / column_bits).min(NEAREST);
        let row = |source: usize| {
            let mut partners = self.partners[source].clone();
            partners.sort_by(|a, b| b.affinity.total_cmp(&a.affinity));
            let ranked = partners.iter().zip(1..=width);
            let mut row = Vec::from_iter(
                ranked.map(|(partner, rank)| (partner.node, (rank as f32).sqrt().recip())),
            );
            row.sort_by_key(|entry| entry.0);
            row
        };
        self.lists(row, (width * column_bits).div_ceil(8))
    }

    fn lists(&self, row: impl Fn(usize) -> Vec<(u32, f32)>, bytes: usize) -> NeighbourLists<'a> {
        let nodes = self.graph.rows();
        NeighbourLists {
            known: self.known,
            weights: Sparse::from_rows(nodes, (0..nodes).map(row)),
            fillers: Vec::from_iter(
                direction::popularity(self.known, self.graph)
                    .iter()
                    .map(|count| FILLER * count),
            ),
            bytes,
        }
    }
}

impl NeighbourLists<'_> {
    /// The items that stand for `node`, with weights that add up to 1. With an order, they fall as 1 / (1 + age).
    fn sources(&self, node: u32) -> Vec<(usize, f32)> {
        let past = past(self.known, node);
        let weight = |rank: usize| {
            if self.known.histories.is_some() {
                (rank as f32).recip()
            } else {
                1.0
            }
        };
        let total: f32 = (1..=past.len()).map(weight).sum();
        let ranked = past.iter().rev().zip(1..);
        ranked
            .map(|(&item, rank)| (item as usize, weight(rank) / total))
            .collect()
    }
}

impl RankingMethod for NeighbourLists<'_> {
    fn scores(&self, pairs: &[Pair]) -> Result<Vec<f64>> {
        let score = |&[a, b]: &Pair| {
            let part =
                |(source, share): (usize, f32)| Some(share * self.weights.get(source, b as usize)?);
            let sum: f32 = self.sources(a).into_iter().filter_map(part).sum();
            f64::from(sum + self.fillers[b as usize])
        };
        Ok(pairs.par_iter().map(score).collect())
    }

    fn rankings(&self, queries: &[u32], rules: &Rules) -> Result<Vec<Vec<u32>>> {
        Ok(rank_by_rows(queries, rules, |queries| {
            Matrix::from_rows(queries.len(), self.fillers.len(), |query, scores| {
                scores.copy_from_slice(&self.fillers);
                for (source, share) in self.sources(queries[query]) {
                    (self.weights.row(source))
                        .for_each(|(node, weight)| scores[node as usize] += share * weight);
                }
            })
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::DatasetBuilder;

    #[test]
    fn both_baselines_equal_a_worked_example() -> anyhow::Result<()> {
        // The users are nodes 0 and 1, and the items w, x, y and z are 2 to 5.
        let mut log = DatasetBuilder::bipartite();
        log.ordered()
            .edge("ann", "w")?
            .edge("ann", "x")?
            .edge("ann", "y")?
            .edge("bo", "z")?
            .edge("bo", "w")?;
        let log = log.build()?;
        let neighbours = Neighbours::count(&log, &log.adjacency, Progress::SILENT)?;
        let near = |found: Vec<f64>, expected: [f64; 2]| {
            found
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).abs() < 1e-6)
        };

        // Bo's w has two thirds of the weight. It was followed by x at a gap of 1, and by y at 2.
        let first = 2.0 / 3.0 / 3f64.sqrt() / 2f64.powf(0.2);
        assert!(near(
            neighbours.item_knn().scores(&[[1, 3], [1, 4]])?,
            [first, first / 2.0]
        ));
        // Four ids of two bits take a byte.
        let (narrow, wide) = (neighbours.table(1), neighbours.table(2));
        assert_eq!((narrow.bytes, wide.bytes), (1, 2));
        assert!(near(narrow.scores(&[[1, 3], [1, 4]])?, [2.0 / 3.0, 0.0]));
        assert!(near(
            wide.scores(&[[1, 3], [1, 4]])?,
            [2.0 / 3.0, 2.0 / 3.0 / 2f64.sqrt()]
        ));
        let rules = Rules {
            depth: 3,
            first_candidate: 2,
            hidden: Some(&log.adjacency),
        };
        assert_eq!(narrow.rankings(&[1], &rules)?, [[3, 4]]);
        Ok(())
    }
}
