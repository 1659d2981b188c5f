//! Recommendations, pair scores and classes from a model's codes, in exact integers.
//!
//! ```
//! # fn main() -> Result<(), Box<dyn core::error::Error>> {
//! # let file = sneq_formats::model::ModelParts::new(
//! #     sneq_formats::model::Shape::new(1, 2, 1)?, 1.0, vec![-3, 5], vec![0, 1, 1, 0, 1]).to_bytes()?;
//! # let flash: &[u8] = &file;
//! use sneq_runtime::model::Model;
//! use sneq_runtime::retrieve::{Filter, Hit, Query, Retriever, Scan};
//!
//! // No `std` and no allocator: the model is read in place, and the rest is on the stack.
//! let model = Model::open(flash)?;
//! let mut workspace = [0; 2560];
//! let mut retriever = Retriever::new(&model, Scan::Fast, &mut workspace)?;
//!
//! let mut hits = [Hit::default(); 2];
//! let best = retriever.top_k(Query::Node(1), &Filter::default().except(&[2]), &mut hits)?;
//! assert_eq!(best, [Hit { node: 4, score: 50 }, Hit { node: 0, score: -30 }]);
//! # Ok(()) }
//! ```

mod best;
mod error;
mod query;
mod search;
mod table;
mod vector;

use sneq_formats::model::{Model, Shape};

pub use best::Hit;
pub use error::Error;
pub use query::{Filter, MAX_TOTAL_WEIGHT, Query, Weighted};

use best::Best;
use search::Search;
use table::QueryTable;
use vector::QueryVector;

/// How to go through the codes. The answers are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scan {
    /// The least RAM: one table of M × K entries.
    Small,
    /// With 16 words a codebook, paired tables or SIMD, for 128 more bytes a codebook.
    Fast,
}

impl Scan {
    /// The workspace that a [`Retriever`] needs for `model`. It is the same on every target.
    pub fn workspace_bytes(self, model: &Model<'_>) -> usize {
        self.workspace_bytes_for(model.shape())
    }

    /// The workspace for any model of `shape` that has no edges.
    pub const fn workspace_bytes_for(self, shape: Shape) -> usize {
        // One more word lets the workspace start at any address.
        4 * (1 + shape.dims() + shape.total_words()) + self.rounded_table_bytes(shape)
    }

    const fn rounded_table_bytes(self, shape: Shape) -> usize {
        match (self, shape.words()) {
            (Scan::Fast, 16) => shape.codebooks().div_ceil(2) * 256,
            _ => 0,
        }
    }
}

/// Answers queries on one model, in a workspace that the caller owns.
pub struct Retriever<'a> {
    model: &'a Model<'a>,
    vector: &'a mut [i32],
    deficits: &'a mut [u32],
}

impl<'a> Retriever<'a> {
    /// Needs [`Scan::workspace_bytes`] of `workspace`, at any alignment. This is quick: all the work is in the queries.
    pub fn new(model: &'a Model<'a>, scan: Scan, workspace: &'a mut [u8]) -> Result<Self, Error> {
        let needed = scan.workspace_bytes(model);
        let carve = |workspace: &'a mut [u8]| {
            let (_, words, _) = bytemuck::pod_align_to_mut::<u8, u32>(workspace.get_mut(..needed)?);
            let (vector, words) = words.split_at_mut_checked(model.shape().dims())?;
            let (deficits, _) = words.split_at_mut_checked(model.shape().total_words())?;
            Some(Retriever {
                model,
                vector: bytemuck::cast_slice_mut(vector),
                deficits,
            })
        };
        carve(workspace).ok_or(Error::Workspace { needed })
    }

    /// The best `hits.len()` answers to `query`, by falling score and then rising index, or as many as exist.
    pub fn top_k<'hits>(
        &mut self,
        query: Query<'_>,
        filter: &Filter<'_>,
        hits: &'hits mut [Hit],
    ) -> Result<&'hits [Hit], Error> {
        let model = self.model;
        let vector = QueryVector::new(model, query, self.vector)?;
        let table = QueryTable::new(&vector, model.shape(), self.deficits);
        let best = Best::new(hits);
        let slack = table.slack(best.threshold());
        let mut search = Search {
            model,
            query,
            filter,
            vector,
            table,
            best,
            slack,
        };
        match filter.only {
            Some(nodes) => search.offer_list(nodes),
            None => model.candidates().for_each(|node| search.offer(node)),
        }
        Ok(search.best.into_sorted())
    }

    /// The score that [`top_k`](Self::top_k) gives `target`, whether or not it could be an answer.
    pub fn score(&mut self, query: Query<'_>, target: u32) -> Result<i64, Error> {
        Error::check_node(target, self.model.nodes())?;
        Ok(QueryVector::new(self.model, query, self.vector)?.score(target))
    }

    /// The score of `node` in each class, in the order of the model's class names.
    pub fn class_scores(&mut self, node: u32) -> Result<impl Iterator<Item = i64>, Error> {
        let classes = self.model.classes().ok_or(Error::NoClasses)?;
        let own = QueryVector::new(self.model, Query::Node(node), self.vector)?;
        Ok(classes
            .iter()
            .map(move |(vector, intercept)| own.dot(vector) + i64::from(intercept)))
    }

    /// The index of the class in which `node` scores best: the first, in a tie.
    pub fn classify(&mut self, node: u32) -> Result<u32, Error> {
        let mut best = (0, i64::MIN);
        for (class, score) in (0..).zip(self.class_scores(node)?) {
            if score > best.1 {
                best = (class, score);
            }
        }
        Ok(best.0)
    }
}
