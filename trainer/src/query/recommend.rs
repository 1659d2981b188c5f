//! The best nodes for a node, or for a history.

use sneq_input::{Sparse, SparseRows, file_name, message, quoted};
use sneq_runtime::retrieve::{Filter, Hit, Query};

use super::answers::note_missing_users;
use super::batch::top_k_of_each;
use super::histories::HistoryList;
use super::lists::{NodeList, PairList};
use crate::error::{Result, require};
use crate::model_file::ModelFile;
use crate::names::{Directory, Side};
use crate::progress::Progress;
use crate::recommender::LONGEST_HISTORY;

/// About as many answers as are held in memory at once.
const ANSWERS_AT_ONCE: usize = 1 << 16;

/// What to make lists for. A query's own nodes are not in its list, unless the options allow them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Queries {
    /// A list for each node; in a model with users, they are users.
    Each(NodeList),
    /// One list for a history of nodes or items, oldest first. A repeat counts again.
    Like(NodeList),
    /// A list for each history. Unknown items are skipped with a note, and a history of no others gets no list.
    Histories(HistoryList),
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
    /// Lets a list hold its query's own nodes, and their neighbours in a model with edges.
    pub allow_seen: bool,
}

impl RecommendOptions {
    /// The best `k` of all nodes.
    pub fn top(k: usize) -> Self {
        RecommendOptions {
            k,
            exclude: None,
            only: None,
            visit: None,
            allow_seen: false,
        }
    }
}

/// The list for one query.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recommendations {
    /// The node that it is for, or the name of one of many histories.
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

    /// The best `k` nodes for a history of nodes or items, oldest first.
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
        let is_each = matches!(queries, Queries::Each(_));
        require!(
            (options.visit).is_none_or(|share| is_each && share > 0.0 && share <= 1.0),
            Settings,
            "that search cannot be cut short"; "<visit> takes a share above 0 and at most 1, and no history"
        );
        let names_askers = is_each && !matches!(queries, Queries::Each(NodeList::All));
        if names_askers || options.exclude.is_some() {
            note_missing_users(model, progress);
        }
        let askers = queries.find(directory, progress)?;
        if model.ranks_by_means() {
            askers.iter().try_for_each(Asker::check_length)?;
        }
        let (k, visit) = (options.k, options.visit);
        let limits = Limits::new(self, options, progress)?;
        let lists_own = model.edges().is_none() && options.exclude.is_none() && !options.allow_seen;
        if is_each && directory.is_bipartite() && lists_own {
            progress.note(message!("users' own items are listed too"; "<exclude> with their ratings hides them"));
        }
        let batch = (ANSWERS_AT_ONCE / k.max(1)).max(16 * rayon::current_num_threads());
        let batches = (0..askers.len()).step_by(batch).map(move |start| {
            let end = askers.len().min(start + batch);
            let asking = &askers[start..end];
            let queries = Vec::from_iter(asking.iter().map(Asker::query));
            let hidden = Vec::from_iter(
                asking
                    .iter()
                    .map(|asker| limits.hidden_from(asker, directory)),
            );
            let lists = top_k_of_each(self, visit, &queries, k, |place| {
                limits.filter(&hidden[place])
            })?;
            progress.step("recommending", end, askers.len())?;
            let name =
                |(asker, hits): (&Asker, _)| Ok(named(directory, asker.name(directory), hits));
            Ok(asking.iter().zip(lists).map(name).collect())
        });
        let or_error = |lists: Result<_>| lists.unwrap_or_else(|error| vec![Err(error)]);
        Ok(Box::new(batches.flat_map(or_error)))
    }
}

/// One query, by index.
enum Asker {
    Node(u32),
    History(Option<String>, Vec<u32>),
}

impl Asker {
    fn query(&self) -> Query<'_> {
        match self {
            Asker::Node(node) => Query::Node(*node),
            Asker::History(_, members) => Query::History(members),
        }
    }

    fn check_length(&self) -> Result<()> {
        if let Asker::History(name, items) = self {
            require!(items.len() <= LONGEST_HISTORY, Settings,
                "{} has {} items, and this model takes {LONGEST_HISTORY}", name.as_deref().map_or("the history".into(), quoted), items.len();
                "keep the newest");
        }
        Ok(())
    }

    fn name(&self, directory: &Directory<'_>) -> Option<String> {
        match self {
            Asker::Node(node) => Some(directory.name(*node)),
            Asker::History(name, _) => name.clone(),
        }
    }
}

impl Queries {
    fn find(&self, directory: &Directory<'_>, progress: Progress<'_>) -> Result<Vec<Asker>> {
        let nodes = |list: &NodeList, side| list.find(directory, side, progress)?.all();
        Ok(match self {
            Queries::Each(list) => nodes(list, Side::Source)?
                .into_iter()
                .map(Asker::Node)
                .collect(),
            Queries::Like(list) => vec![Asker::History(None, nodes(list, Side::Target)?)],
            Queries::Histories(list) => {
                let histories = list.find(directory, progress)?.into_iter();
                histories
                    .map(|(name, items)| Asker::History(Some(name), items))
                    .collect()
            }
        })
    }
}

/// What the lists may hold, by index.
struct Limits {
    /// A row of hidden nodes for each node.
    hidden: Option<Sparse>,
    only: Option<Vec<u32>>,
    allow_seen: bool,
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
        Ok(Limits {
            hidden,
            only,
            allow_seen: options.allow_seen,
        })
    }

    /// The partners of the query's nodes among the hidden pairs, and those of the user whose history it is.
    fn hidden_from(&self, asker: &Asker, directory: &Directory<'_>) -> Vec<u32> {
        let Some(hidden) = &self.hidden else {
            return Vec::new();
        };
        let (user, members) = match asker {
            Asker::Node(node) => (Some(*node), &[][..]),
            Asker::History(name, members) => {
                let name = name.as_ref().filter(|_| directory.is_bipartite());
                (
                    name.and_then(|name| directory.get(Side::Source, name)),
                    &members[..],
                )
            }
        };
        let partners = |&node: &u32| hidden.columns(node as usize);
        user.iter()
            .chain(members)
            .flat_map(partners)
            .copied()
            .collect()
    }

    fn filter<'f>(&'f self, hidden: &'f [u32]) -> Filter<'f> {
        let filter = Filter::default().except(hidden).allow_seen(self.allow_seen);
        self.only.as_ref().map_or(filter, |only| filter.only(only))
    }
}

fn named(directory: &Directory<'_>, query: Option<String>, hits: Vec<Hit>) -> Recommendations {
    let with_name = |Hit { node, score }| {
        let name = directory.name(node);
        Recommendation { node, name, score }
    };
    Recommendations {
        query,
        best: hits.into_iter().map(with_name).collect(),
    }
}
