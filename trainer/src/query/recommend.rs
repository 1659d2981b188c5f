//! The best nodes for a node, or for a history.

use std::iter;

use sneq_input::{Sparse, SparseRows, file_name, message};
use sneq_runtime::retrieve::{Filter, Hit, Query, Weighted};

use super::answers::note_missing_users;
use super::batch::top_k_of_each;
use super::lists::{NodeList, PairList};
use crate::error::{Result, require};
use crate::model_file::ModelFile;
use crate::names::{Directory, Side};
use crate::progress::Progress;
use crate::recommender::Recommender;

/// About as many answers as are held in memory at once.
const ANSWERS_AT_ONCE: usize = 1 << 16;

/// What to make lists for. A query's own nodes are never in its list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Queries {
    /// A list for each node; in a model with users, they are users.
    Each(NodeList),
    /// One list for a history of nodes or items. A repeat counts again.
    Like(NodeList),
}

/// How long the lists are, and what they may hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecommendOptions {
    /// The length of a list, which is shorter only when no more nodes qualify.
    pub k: usize,
    /// Pairs to hide, in both directions. An unknown name is a warning.
    pub exclude: Option<PairList>,
    /// The only nodes to recommend. An unknown name is a warning.
    pub only: Option<NodeList>,
    /// The share of the nodes to search, above 0 and at most 1: those nearest each query. Not for a history.
    pub visit: Option<f64>,
}

impl RecommendOptions {
    /// The best `k` of all nodes.
    pub fn top(k: usize) -> Self {
        RecommendOptions {
            k,
            exclude: None,
            only: None,
            visit: None,
        }
    }
}

/// The list for one query.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recommendations {
    /// The node that it is for. A history has none.
    pub query: Option<String>,
    /// Best first.
    pub best: Vec<Recommendation>,
}

/// One node of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recommendation {
    /// Its index in the model.
    pub node: u32,
    /// Its id.
    pub name: String,
    /// Higher is better. Only the scores of one query are comparable.
    pub score: i64,
}

impl ModelFile {
    /// The best `k` nodes for one node or user.
    pub fn recommend_for(&self, name: &str, k: usize) -> Result<Vec<Recommendation>> {
        self.one_list(Queries::Each(NodeList::of([name])), k)
    }

    /// The best `k` nodes for a history of nodes or items.
    pub fn recommend_like(&self, history: &[&str], k: usize) -> Result<Vec<Recommendation>> {
        self.one_list(Queries::Like(NodeList::of(history.iter().copied())), k)
    }

    fn one_list(&self, query: Queries, k: usize) -> Result<Vec<Recommendation>> {
        let mut lists = self.recommend(&query, &RecommendOptions::top(k), Progress::SILENT)?;
        Ok(lists.next().expect("one query has one list")?.best)
    }

    /// Each query's list, in order. Every name is checked first; the lists are then worked out on every core, a
    /// batch at a time as they are taken. Stop at the first error, such as `progress` cancelling.
    pub fn recommend<'a>(
        &'a self,
        queries: &Queries,
        options: &RecommendOptions,
        progress: Progress<'a>,
    ) -> Result<Box<dyn Iterator<Item = Result<Recommendations>> + Send + 'a>> {
        let (model, directory) = (self.view(), self.directory());
        let (side, list) = match queries {
            Queries::Each(nodes) => (Side::Source, nodes),
            Queries::Like(history) => (Side::Target, history),
        };
        require!(
            (options.visit).is_none_or(|share| side == Side::Source && share > 0.0 && share <= 1.0),
            Settings,
            "that search cannot be cut short"; "<visit> takes a share above 0 and at most 1, and no history"
        );
        let names_askers = side == Side::Source && !matches!(list, NodeList::All);
        if names_askers || options.exclude.is_some() {
            note_missing_users(model, progress);
        }
        let nodes = list.find(directory, side, progress)?.all()?;
        let (k, visit) = (options.k, options.visit);
        let limits = Limits::new(self, options, progress)?;
        if let Queries::Like(_) = queries {
            let members = Vec::from_iter(nodes.iter().map(|&node| Weighted { node, weight: 1 }));
            let hidden =
                Vec::from_iter(nodes.iter().map(|&node| limits.hidden_from(node))).concat();
            let filter = limits.filter(&hidden);
            let hits = Recommender::new(model).top_k(Query::Set(&members), &filter, k)?;
            return Ok(Box::new(iter::once(Ok(named(directory, None, hits)))));
        }
        if directory.is_bipartite() && model.edges().is_none() && options.exclude.is_none() {
            progress.note(message!("users' own items are listed too"; "<exclude> with their ratings hides them"));
        }
        let batch = (ANSWERS_AT_ONCE / k.max(1)).max(16 * rayon::current_num_threads());
        let batches = (0..nodes.len()).step_by(batch).map(move |start| {
            let end = nodes.len().min(start + batch);
            let asking = &nodes[start..end];
            let filter = |node| limits.filter(limits.hidden_from(node));
            let lists = top_k_of_each(self, visit, asking, k, filter)?;
            progress.step("recommending", end, nodes.len())?;
            let name = |(&node, hits)| Ok(named(directory, Some(node), hits));
            Ok(asking.iter().zip(lists).map(name).collect())
        });
        let or_error = |lists: Result<_>| lists.unwrap_or_else(|error| vec![Err(error)]);
        Ok(Box::new(batches.flat_map(or_error)))
    }
}

/// What the lists may hold, by index.
struct Limits {
    /// A row of hidden nodes for each node.
    hidden: Option<Sparse>,
    only: Option<Vec<u32>>,
}

impl Limits {
    fn new(model: &ModelFile, options: &RecommendOptions, progress: Progress<'_>) -> Result<Self> {
        let (directory, nodes) = (model.directory(), model.view().nodes() as usize);
        let (mut hidden, mut only) = (None, None);
        if let Some(pairs) = &options.exclude {
            let found = pairs.find(directory, progress)?;
            found.warn(progress);
            let both_ways = |&[a, b]: &[u32; 2]| [(a, b, 1.0), (b, a, 1.0)];
            let entries = Vec::from_iter(found.nodes.as_chunks().0.iter().flat_map(both_ways));
            hidden = Some(Sparse::from_entries(nodes, nodes, entries, f32::max));
        }
        if let Some(list) = &options.only {
            let mut found = list.find(directory, Side::Target, progress)?;
            found.warn(progress);
            let list = match list {
                NodeList::File(file) => file_name(&file.path),
                _ => "the list".to_owned(),
            };
            require!(!found.nodes.is_empty() || found.unknown == 0, UnknownName,
                "{list} names nothing that the model can recommend"; "check that it lists one id a line");
            found.nodes.sort_unstable();
            found.nodes.dedup();
            only = Some(found.nodes);
        }
        Ok(Limits { hidden, only })
    }

    fn hidden_from(&self, node: u32) -> &[u32] {
        (self.hidden.as_ref()).map_or(&[], |hidden| hidden.columns(node as usize))
    }

    fn filter<'f>(&'f self, hidden: &'f [u32]) -> Filter<'f> {
        let filter = Filter::default().except(hidden);
        self.only.as_ref().map_or(filter, |only| filter.only(only))
    }
}

fn named(directory: &Directory<'_>, query: Option<u32>, hits: Vec<Hit>) -> Recommendations {
    let with_name = |Hit { node, score }| {
        let name = directory.name(node);
        Recommendation { node, name, score }
    };
    Recommendations {
        query: query.map(|node| directory.name(node)),
        best: hits.into_iter().map(with_name).collect(),
    }
}
