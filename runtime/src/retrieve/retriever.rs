//! The door to retrieval: a model and a workspace.

use sneq_formats::model::{Model, SIGNALS, Shape};

use super::best::{BestHits, Hit};
use super::cells::{Cells, stored};
use super::error::Error;
use super::linked::{Linked, TALLY_WORDS};
use super::query::{Filter, Query};
use super::ranking::Ranking;
use super::scan::{Method, Scanner};
use super::search::Search;
use super::vector::QueryVector;
use super::walk::{self, Graph, Hubs, MergeRoom, Walk};
use crate::wide::accelerated;

/// How to go through the codes. The answers are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scan {
    /// The least RAM: one table of M × K 16-bit entries.
    Small,
    /// An exact table, and with 16 words a codebook paired tables or SIMD: 160 more bytes a codebook.
    Fast,
}

impl Scan {
    /// The workspace that a [`Retriever`] needs for `model`. It is the same on every target.
    pub fn workspace_bytes(self, model: &Model<'_>) -> usize {
        let codes = match cfg!(feature = "links") && model.ranks_by_means() {
            true => self.workspace_bytes_with_links(model.shape()),
            false => self.workspace_bytes_for(model.shape()),
        };
        codes + 4 * walk_words(model)
    }

    /// The workspace for any model of `shape` that has no edges, order or links.
    pub const fn workspace_bytes_for(self, shape: Shape) -> usize {
        // One more word lets the workspace start at any address.
        4 * (1 + shape.dims() + self.table_words(shape)) + self.rounded_table_bytes(shape)
    }

    /// The workspace for any model of `shape` that has an order, links or both. No history needs more.
    pub const fn workspace_bytes_with_links(self, shape: Shape) -> usize {
        // The turn and the links are done with their room before the scan fills it with rounded tables.
        let words = if shape.dims() > TALLY_WORDS {
            shape.dims()
        } else {
            TALLY_WORDS
        };
        self.workspace_bytes_for(shape)
            + (4 * words).saturating_sub(self.rounded_table_bytes(shape))
    }

    const fn table_words(self, shape: Shape) -> usize {
        match self {
            Scan::Small => shape.total_words() / 2,
            Scan::Fast => shape.total_words(),
        }
    }

    const fn rounded_table_bytes(self, shape: Shape) -> usize {
        match (self, shape.words()) {
            (Scan::Fast, 16) => shape.codebooks() / 2 * 256,
            _ => 0,
        }
    }
}

fn walk_words(model: &Model<'_>) -> usize {
    model
        .edges()
        .map_or(0, |edges| walk::workspace_words(edges.beam()))
}

pub(super) fn start_walk<'a>(
    model: &Model<'a>,
    hubs: Option<&'a Hubs<'a>>,
    query: Query<'_>,
    room: &'a mut [u32],
) -> Option<(Walk<'a>, MergeRoom<'a>)> {
    let edges = model.edges().filter(|_| cfg!(feature = "edges"))?;
    let users = model.candidates().start;
    Some(Walk::new(Graph { edges, users, hubs }, query, room))
}

pub(super) fn follow_links<'a>(model: &Model<'a>, query: Query<'a>) -> Option<Linked<'a>> {
    let links = cfg!(feature = "links").then(|| model.links())??;
    Some(Linked::new(links, query))
}

/// Answers queries on one model, in a workspace that the caller owns.
///
/// With a model that has edges, it hides the query's known neighbours and adds evidence from short
/// walks to the scores. With one that has links, it adds theirs.
pub struct Retriever<'a> {
    pub(super) model: &'a Model<'a>,
    pub(super) vector: &'a mut [i32],
    deficits: &'a mut [u32],
    pub(super) walks: &'a mut [u32],
    pub(super) hubs: Option<&'a Hubs<'a>>,
    /// For the turn, then the links, then the scan's rounded tables.
    pub(super) spare: &'a mut [u32],
    pub(super) method: Method,
}

impl<'a> Retriever<'a> {
    /// Needs [`Scan::workspace_bytes`] of `workspace`, at any alignment. This is quick: all the work is in the queries.
    #[inline]
    pub fn new(model: &'a Model<'a>, scan: Scan, workspace: &'a mut [u8]) -> Result<Self, Error> {
        if model.edges().is_some() && !cfg!(feature = "edges") {
            return Err(Error::EdgesNotBuilt);
        }
        if model.ranks_by_means() && !cfg!(feature = "links") {
            return Err(Error::LinksNotBuilt);
        }
        let needed = scan.workspace_bytes(model);
        let carve = |workspace: &'a mut [u8]| {
            let (_, words, _) = bytemuck::pod_align_to_mut::<u8, u32>(workspace.get_mut(..needed)?);
            let (vector, words) = words.split_at_mut_checked(model.shape().dims())?;
            let (deficits, words) = words.split_at_mut_checked(scan.table_words(model.shape()))?;
            let (walks, spare) = words.split_at_mut_checked(walk_words(model))?;
            Some(Retriever {
                model,
                vector: bytemuck::cast_slice_mut(vector),
                deficits,
                walks,
                hubs: None,
                spare,
                method: match scan {
                    Scan::Small => Method::Plain,
                    Scan::Fast => Method::fastest(model.shape()),
                },
            })
        };
        carve(workspace).ok_or(Error::Workspace { needed })
    }

    /// Gives the same answers sooner, on a host, where a model's edges have hubs. Another model's index is not used.
    #[must_use]
    pub fn with_hubs(mut self, hubs: &'a Hubs<'a>) -> Self {
        self.hubs = Some(hubs).filter(|hubs| hubs.serve(self.model));
        self
    }

    /// The best `hits.len()` answers to `query`, by falling score and then rising index, or as many as exist.
    pub fn top_k<'hits>(
        &mut self,
        query: Query<'_>,
        filter: &Filter<'_>,
        hits: &'hits mut [Hit],
    ) -> Result<&'hits [Hit], Error> {
        // Moving the search out of its result would take its stack twice.
        match &mut self.search(query, filter, hits) {
            Ok(search) => Ok(search.finish_in_place()),
            Err(error) => Err(*error),
        }
    }

    /// [`top_k`](Self::top_k) among about `nodes` candidates: those of the cells that suit the query
    /// best, and more if they hold too few answers. Scores are exact, but a good node may be missed.
    pub fn approximate_top_k<'hits>(
        &mut self,
        cells: &Cells<'_>,
        nodes: u32,
        query: Query<'_>,
        filter: &Filter<'_>,
        hits: &'hits mut [Hit],
    ) -> Result<&'hits [Hit], Error> {
        if !cells.are_of(self.model) {
            return Err(Error::ForeignCells);
        }
        let mut search = self.search(query, filter, hits)?;
        Ok(search.finish_by(|ranking, scanner| cells.visit(ranking, scanner, nodes)))
    }

    /// [`approximate_top_k`](Self::approximate_top_k) with the cells in the model's own file, which take no
    /// workspace. A model that has none is searched whole.
    pub fn top_k_in_cells<'hits>(
        &mut self,
        nodes: u32,
        query: Query<'_>,
        filter: &Filter<'_>,
        hits: &'hits mut [Hit],
    ) -> Result<&'hits [Hit], Error> {
        match (self.model.cells(), &mut self.search(query, filter, hits)) {
            (Some(cells), Ok(search)) => {
                Ok(search
                    .finish_by(|ranking, scanner| stored::visit(cells, ranking, scanner, nodes)))
            }
            (None, Ok(search)) => Ok(search.finish_in_place()),
            (_, Err(error)) => Err(*error),
        }
    }

    /// Starts what [`top_k`](Self::top_k) does, for a caller who wants it done in steps.
    #[inline]
    pub fn search<'s, 'hits>(
        &'s mut self,
        query: Query<'s>,
        filter: &'s Filter<'s>,
        hits: &'hits mut [Hit],
    ) -> Result<Search<'s, 'hits>, Error> {
        let model = self.model;
        let vector = QueryVector::new(model, query, self.vector, self.spare)?;
        let (deficits, method) = (&mut *self.deficits, self.method);
        let table = accelerated(
            #[inline(always)]
            || method.table(model, &vector, deficits),
        );
        let best = BestHits::new(hits);
        let slack = table.slack(best.threshold());
        let (walk, merge_room) = start_walk(model, self.hubs, query, self.walks).unzip();
        let mut ranking = Ranking {
            model,
            query,
            filter,
            vector,
            table,
            walk,
            linked: [follow_links(model, query); _],
            best,
            slack,
            group_evidence: 0,
        };
        if let (Some(merge_room), None) = (merge_room, filter.only) {
            ranking.offer_reached(merge_room);
        }
        ranking.offer_linked(self.spare);
        if cfg!(feature = "taste") {
            ranking.offer_popular();
        }
        let scanner = Scanner::new(method, &table, self.spare);
        Ok(Search::new(ranking, scanner))
    }

    /// The score that [`top_k`](Self::top_k) gives `target`, whether or not it could be an answer.
    pub fn score(&mut self, query: Query<'_>, target: u32) -> Result<i64, Error> {
        Error::check_node(target, self.model.nodes())?;
        let vector = QueryVector::new(self.model, query, self.vector, self.spare)?;
        let score = vector.score(target) + vector.boost(target);
        let evidence = start_walk(self.model, self.hubs, query, self.walks)
            .map_or(0, |(walk, _)| walk.evidence_for(target));
        let linked =
            follow_links(self.model, query).map_or(0, |linked| linked.evidence_for(target, None));
        Ok(score + evidence + linked)
    }

    /// Calls `visit` with each node that walks from `source` reach, in rising order, and the signals
    /// of which its evidence is a weighted sum. A trainer fits the weights to them.
    pub fn for_each_reached(
        &mut self,
        source: u32,
        visit: impl FnMut(u32, &[i32; SIGNALS]),
    ) -> Result<(), Error> {
        Error::check_node(source, self.model.nodes())?;
        if let Some((walk, merge_room)) =
            start_walk(self.model, None, Query::Node(source), self.walks)
        {
            walk.for_each_signals(merge_room, visit);
        }
        Ok(())
    }

    /// The score of `node` in each class, in the order of the model's class names.
    pub fn class_scores(&mut self, node: u32) -> Result<impl Iterator<Item = i64>, Error> {
        let classes = self.model.classes().ok_or(Error::NoClasses)?;
        let own = QueryVector::of_node(self.model, node, self.vector)?;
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
