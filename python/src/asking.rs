//! What `recommend` takes and gives, on the host and on a device alike.

use pyo3::prelude::*;
use sneq::Progress;
use sneq::cluster::PointFiles;
use sneq::query::{HistoryList, NodeList, Queries, RecommendOptions, Recommendations};

use crate::call::Line;
use crate::options::Options;
use crate::source::Source;

/// A query's name; then its nodes' indices, names and scores, and the index and name of each one's reason.
pub type List = (
    Option<String>,
    Vec<u32>,
    Vec<String>,
    Vec<i64>,
    Vec<Option<(u32, String)>>,
);

pub struct Asking {
    /// The arguments that could hold an unknown id.
    pub arguments: String,
    pub options: RecommendOptions,
    queries: Queries,
    vectors: Option<Py<Source>>,
}

impl Asking {
    /// The queries are one of `node`, `nodes`, `like`, `histories` and `vectors`, or else every node.
    pub fn read(given: &mut Options) -> PyResult<Self> {
        let mut names = |name| PyResult::Ok(given.typed(name, "ids")?.map(NodeList::Names));
        let [node, nodes, like] = [names("node")?, names("nodes")?, names("like")?];
        let (only, without) = (names("only")?, names("without")?);
        let (argument, queries) = match (node, like, given.typed("histories", "lists of ids")?) {
            (Some(node), ..) => ("node", Queries::Each(node)),
            (_, Some(like), _) => ("like", Queries::Like(like)),
            (.., Some(all)) => ("histories", Queries::Histories(HistoryList::Names(all))),
            _ => ("nodes", Queries::Each(nodes.unwrap_or(NodeList::All))),
        };
        let mut options = RecommendOptions::top(given.count("k", 0..=u64::MAX)?.unwrap_or(10));
        (options.only, options.without) = (only, without);
        options.dislikes = given.typed("dislike", "ids")?.unwrap_or_default();
        options.allow_seen = given.flag("allow_seen")?;
        options.diverse = given.number("diverse")?.unwrap_or(0.0);
        options.explain = given.flag("explain")?;
        options.visit = given.number("visit")?;
        let others = [
            ("dislike", !options.dislikes.is_empty()),
            ("only", options.only.is_some()),
        ];
        let others = others
            .into_iter()
            .filter(|other| other.1)
            .map(|other| other.0);
        Ok(Asking {
            arguments: Vec::from_iter([argument].into_iter().chain(others)).join(" or "),
            options,
            queries,
            vectors: given.typed("vectors", "vectors")?,
        })
    }

    pub fn queries(
        &mut self,
        progress: Progress<'_>,
        line: &Line,
    ) -> sneq::Result<(&Queries, &RecommendOptions)> {
        if let Some(source) = self.vectors.take() {
            let file = source.get().open(line)?;
            self.queries =
                Queries::Vectors(PointFiles::default().read_vectors_in(&file, progress)?);
        }
        Ok((&self.queries, &self.options))
    }
}

pub fn unzipped(list: Recommendations) -> List {
    let parts = list.best.into_iter().map(|found| {
        let because = found.because.map(|why| (why.node, why.name));
        (found.node, found.name, found.score, because)
    });
    let (nodes, names, scores, reasons) = parts.collect();
    (list.query, nodes, names, scores, reasons)
}
