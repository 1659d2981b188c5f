//! The best nodes for a node, or for a history.

use std::iter;

use sneq_input::{Sparse, SparseRows, file_name, message};
use sneq_runtime::retrieve::{Filter, Hit, Query, Weighted};

use super::answers::note_missing_users;
use super::batch::{approximate_top_k_of_each, top_k_of_each};
use super::lists::{NodeList, PairList, Rows, every};
use crate::error::{Result, fail, require};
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
    pub fn recommend_like(
        &self,
        history: &[impl AsRef<str>],
        k: usize,
    ) -> Result<Vec<Recommendation>> {
        let history = NodeList::of(history.iter().map(AsRef::as_ref));
        self.one_list(Queries::Like(history), k)
    }

    fn one_list(&self, query: Queries, k: usize) -> Result<Vec<Recommendation>> {
        let mut lists = self.recommend(&query, &RecommendOptions::top(k), Progress::SILENT)?;
        Ok(lists.next().expect("one query has one list")?.best)
    }

    /// Each query's list, in order. Every name is checked first; the lists are then worked out on every core, a
    /// batch at a time as they are taken. If `progress` cancels, the last item is that error.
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
        let nodes = every(list.rows(directory, side, progress)?, directory)?;
        let search = Searcher::new(self, options, progress)?;
        if let Queries::Like(_) = queries {
            return Ok(Box::new(iter::once(Ok(search.like(&nodes)?))));
        }
        if directory.is_bipartite() && model.edges().is_none() && options.exclude.is_none() {
            progress.note(message!("users' own items are listed too"; "<exclude> with their ratings hides them"));
        }
        Ok(Box::new(search.each(nodes, progress)))
    }
}

/// [`RecommendOptions`] by index.
struct Searcher<'a> {
    model: &'a ModelFile,
    k: usize,
    visit: Option<f64>,
    /// A row of hidden nodes for each node.
    hidden: Option<Sparse>,
    only: Option<Vec<u32>>,
}

impl<'a> Searcher<'a> {
    fn new(
        model: &'a ModelFile,
        options: &RecommendOptions,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let (directory, nodes) = (model.directory(), model.view().nodes() as usize);
        let hidden = options.exclude.as_ref().map(|pairs| -> Result<_> {
            let (pairs, _) = known(pairs.rows(directory, progress)?, directory, progress);
            let entries = pairs.iter().flat_map(|&[a, b]| [(a, b, 1.0), (b, a, 1.0)]);
            Ok(Sparse::from_entries(
                nodes,
                nodes,
                entries.collect::<Vec<_>>(),
                f32::max,
            ))
        });
        let only = options.only.as_ref();
        Ok(Searcher {
            model,
            k: options.k,
            visit: options.visit,
            hidden: hidden.transpose()?,
            only: only
                .map(|list| allowed(list, directory, progress))
                .transpose()?,
        })
    }

    fn hidden_from(&self, node: u32) -> &[u32] {
        (self.hidden.as_ref()).map_or(&[], |hidden| hidden.columns(node as usize))
    }

    fn filter<'f>(&'f self, hidden: &'f [u32]) -> Filter<'f> {
        let filter = Filter::default().except(hidden);
        self.only.as_ref().map_or(filter, |only| filter.only(only))
    }

    fn like(&self, history: &[u32]) -> Result<Recommendations> {
        let members: Vec<_> = (history.iter().map(|&node| Weighted { node, weight: 1 })).collect();
        let hidden = history.iter().flat_map(|&node| self.hidden_from(node));
        let hidden: Vec<u32> = hidden.copied().collect();
        let mut recommender = Recommender::new(self.model.view());
        let hits = recommender.top_k(Query::Set(&members), &self.filter(&hidden), self.k)?;
        Ok(named(self.model.directory(), None, hits))
    }

    fn each(
        self,
        nodes: Vec<u32>,
        progress: Progress<'a>,
    ) -> impl Iterator<Item = Result<Recommendations>> {
        let batch = (ANSWERS_AT_ONCE / self.k.max(1)).max(16 * rayon::current_num_threads());
        let (mut given, mut ready) = (0, Vec::new().into_iter());
        iter::from_fn(move || {
            let &node = nodes.get(given)?;
            if ready.len() == 0 {
                let end = nodes.len().min(given + batch);
                let lists = self.top_k_of_each(&nodes[given..end]);
                match progress.step("recommending", end, nodes.len()).and(lists) {
                    Ok(lists) => ready = lists.into_iter(),
                    Err(error) => {
                        given = nodes.len();
                        return Some(Err(error));
                    }
                }
            }
            given += 1;
            Some(Ok(named(self.model.directory(), Some(node), ready.next()?)))
        })
    }

    fn top_k_of_each(&self, nodes: &[u32]) -> Result<Vec<Vec<Hit>>> {
        let filter = |node| self.filter(self.hidden_from(node));
        match self.visit {
            Some(share) => approximate_top_k_of_each(self.model, share, nodes, self.k, filter),
            None => top_k_of_each(self.model.view(), nodes, self.k, filter),
        }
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

fn allowed(list: &NodeList, directory: &Directory<'_>, progress: Progress<'_>) -> Result<Vec<u32>> {
    let rows = list.rows(directory, Side::Target, progress)?;
    let (mut nodes, unknown) = known(rows, directory, progress);
    if nodes.is_empty() && unknown > 0 {
        let list = match list {
            NodeList::File(file) => file_name(&file.path),
            _ => "the list".to_owned(),
        };
        fail!(UnknownName, "{list} names nothing that the model can recommend"; "check that it lists one id a line");
    }
    nodes.sort_unstable();
    nodes.dedup();
    Ok(nodes)
}

/// The rows whose names are known, and the number of others. A catalogue may well be ahead of the model.
fn known<T>(
    rows: Rows<'_, T>,
    directory: &Directory<'_>,
    progress: Progress<'_>,
) -> (Vec<T>, usize) {
    let (mut first, mut count) = (None, 0);
    let pass_over = |row: Result<T, _>| {
        count += usize::from(row.is_err());
        row.map_err(|unknown| _ = first.get_or_insert(unknown)).ok()
    };
    let rows = rows.filter_map(pass_over).collect();
    if let Some(first) = first {
        let others = format!("\n  rows passed over for an unknown name: {count}");
        progress.warn(first.explain(directory).message().followed_by(others));
    }
    (rows, count)
}
