//! What is asked for, and what comes back, on the host or from a device.

use sneq_runtime::retrieve::Variety;

use super::histories::HistoryList;
use super::lists::{NodeList, PairList};
use crate::cluster::PointSet;
use crate::error::{Result, require};

/// What to make lists for. A query's own nodes are not in its list, unless the options allow them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Queries {
    /// A list for each node; in a model with users, they are users.
    Each(NodeList),
    /// One list for a history of nodes or items, oldest first. A repeat counts again. An empty history gets the
    /// popular nodes, and a short one leans on them.
    Like(NodeList),
    /// A list for each history. Unknown items are skipped with a note, and a history of no others gets the popular nodes.
    Histories(HistoryList),
    /// A list for each vector, which goes by its row from 0.
    Vectors(PointSet),
}

/// How long the lists are, and what they may hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecommendOptions {
    /// The length of a list, which is shorter only when no more nodes qualify.
    pub k: usize,
    /// Pairs to hide, both ways unless the model is directed. An unknown name is a warning.
    pub exclude: Option<PairList>,
    /// The only nodes to recommend. An unknown name is a warning.
    pub only: Option<NodeList>,
    /// The share of the nodes to search, above 0 and at most 1: those nearest each query. Not for a history.
    pub visit: Option<f64>,
    /// Lets a list hold its query's own nodes, and their neighbours in a model with edges.
    pub allow_seen: bool,
    /// Nodes that every query counts against, and that no list holds. Not for vectors.
    pub dislikes: Vec<String>,
    /// Nodes never to recommend. An unknown name is a warning.
    pub without: Option<NodeList>,
    /// How much score to trade for variety, from 0 to 1, in lists of at most 1,000.
    pub diverse: f64,
    /// Gives each answer its [`Reason`].
    pub explain: bool,
    /// Gives each answer its title.
    pub titles: bool,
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
            dislikes: Vec::new(),
            without: None,
            diverse: 0.0,
            explain: false,
            titles: false,
        }
    }

    /// Checks the options against `queries`, and returns [`diverse`](Self::diverse) in hundredths.
    pub(crate) fn check(&self, queries: &Queries) -> Result<u8> {
        let is_near = matches!(queries, Queries::Each(_) | Queries::Vectors(_));
        require!(
            (self.visit).is_none_or(|share| is_near && share > 0.0 && share <= 1.0),
            Settings,
            "that search cannot be cut short"; "<visit> takes a share above 0 and at most 1, and no history"
        );
        require!((0.0..=1.0).contains(&self.diverse), Settings,
            "the amount of variety is from 0 to 1, not {}", self.diverse; "try <diverse> 0.3");
        require!(self.diverse == 0.0 || self.k <= Variety::MAX_HITS, Settings,
            "a varied list has at most {} nodes", Variety::MAX_HITS; "lower <k>, or drop <diverse>");
        require!(self.dislikes.is_empty() || !matches!(queries, Queries::Vectors(_)), Settings,
            "a vector takes no dislikes"; "deny those nodes with <without>");
        Ok((100.0 * self.diverse).round() as u8)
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
    /// Its title, if the options asked for titles and it has one; else empty.
    pub title: String,
    /// Why it is listed, if the options asked and something was liked.
    pub because: Option<Reason>,
}

/// The member of a history that counted most for a [`Recommendation`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reason {
    /// Its index in the model.
    pub node: u32,
    /// Its id.
    pub name: String,
    /// Its title, if the options asked for titles and it has one; else empty.
    pub title: String,
}
