//! A device's lists, asked for as the host's are.

use sneq_formats::message::{
    self, CHUNK_BYTES, Lists, MAX_HITS, MAX_MEMBERS, MAX_RANK, Refusal, Reply, Request,
};
use sneq_input::{counted, message};

use super::connection::Device;
use super::link::{is_refusal, unexpected};
use crate::error::{Error, Result, fail, require};
use crate::names::Side;
use crate::progress::Progress;
use crate::query::{
    NodeList, Queries, Reason, RecommendOptions, Recommendation, Recommendations, whole_vectors,
};

/// One query by index, in the lists that a device takes.
#[derive(Clone, Default)]
struct Asking {
    history: Vec<u32>,
    dislikes: Vec<u32>,
    denied: Vec<u32>,
    vector: Vec<i32>,
    /// Whether the history is one node that asks for itself, and so does not lean on what is popular.
    is_node: bool,
    diverse: u8,
}

/// Nodes with their scores.
type Hits = Vec<(u32, i64)>;

impl Device {
    /// The best `k` nodes, up to 100, for one node or user.
    pub fn recommend_for(&mut self, name: &str, k: usize) -> Result<Vec<Recommendation>> {
        self.one_list(Queries::Each(NodeList::of([name])), k)
    }

    /// The best `k` nodes, up to 100, for a history of nodes or items, oldest first. With none, they are the popular ones.
    pub fn recommend_like(&mut self, history: &[&str], k: usize) -> Result<Vec<Recommendation>> {
        self.one_list(Queries::Like(NodeList::of(history.iter().copied())), k)
    }

    fn one_list(&mut self, query: Queries, k: usize) -> Result<Vec<Recommendation>> {
        let mut lists = self.recommend(&query, &RecommendOptions::top(k), Progress::SILENT)?;
        Ok(lists.swap_remove(0).best)
    }

    /// What [`ModelFile::recommend`](crate::ModelFile::recommend) gives, for lists of up to 100. Many histories at
    /// once, `exclude`, `only` and `visit` are for the host alone, and vectors need [`use_names`](Self::use_names).
    pub fn recommend(
        &mut self,
        queries: &Queries,
        options: &RecommendOptions,
        progress: Progress<'_>,
    ) -> Result<Vec<Recommendations>> {
        require!(options.k <= MAX_RANK, Settings, "a device ranks at most {MAX_RANK} nodes"; "lower <k>");
        require!(options.exclude.is_none() && options.only.is_none() && options.visit.is_none(), Settings,
            "a device cannot narrow its search so"; "drop <exclude>, <only> and <visit>; <without> denies nodes");
        let shared = Asking {
            diverse: options.check(queries)?,
            dislikes: self.find_all(Side::Target, &options.dislikes)?,
            denied: self.denied(options, progress)?,
            ..Asking::default()
        };
        let mut lists = Vec::new();
        for (query, asking) in self.askings(queries, &shared, progress)? {
            let best = self.despite_resets(progress, |device| device.list(&asking, options))?;
            lists.push(Recommendations { query, best });
        }
        let mut titles = lists
            .iter()
            .flat_map(|list| &list.best)
            .map(|found| &found.title)
            .peekable();
        if options.titles && titles.peek().is_some() && titles.all(String::is_empty) {
            progress.warn(message!("none of these has a title there"; "if its model has no names, give <names> MODEL"));
        }
        Ok(lists)
    }

    fn askings(
        &mut self,
        queries: &Queries,
        shared: &Asking,
        progress: Progress<'_>,
    ) -> Result<Vec<(Option<String>, Asking)>> {
        let liking = |history, is_node| Asking {
            history,
            is_node,
            ..shared.clone()
        };
        match queries {
            Queries::Each(list) => {
                let names = names(list, progress)?;
                let nodes = self.find_all(Side::Source, &names)?;
                let ask =
                    |(name, node)| (Some(name), liking(vec![node], shared.dislikes.is_empty()));
                Ok(names.into_iter().zip(nodes).map(ask).collect())
            }
            Queries::Like(list) => {
                let history = self.find_all(Side::Target, &names(list, progress)?)?;
                Ok(vec![(None, liking(history, false))])
            }
            Queries::Vectors(points) => {
                let Some(copy) = &self.copy else {
                    fail!(Settings, "vectors are scaled by the host's copy of the model"; "give <names> MODEL");
                };
                let ask = |(row, vector): (usize, _)| {
                    (
                        Some(row.to_string()),
                        Asking {
                            vector,
                            ..shared.clone()
                        },
                    )
                };
                Ok(whole_vectors(copy, points)?
                    .into_iter()
                    .enumerate()
                    .map(ask)
                    .collect())
            }
            Queries::Histories(_) => {
                fail!(Settings, "a device takes one history at a time"; "give it with <like>")
            }
        }
    }

    fn find_all(&mut self, side: Side, names: &[String]) -> Result<Vec<u32>> {
        names.iter().map(|name| self.find(side, name)).collect()
    }

    fn denied(&mut self, options: &RecommendOptions, progress: Progress<'_>) -> Result<Vec<u32>> {
        let listed = options.without.as_ref().map(|list| names(list, progress));
        let (mut denied, mut unknown) = (Vec::new(), Vec::new());
        // Even where a list may hold what was liked, it holds no dislike.
        let dislikes = options.dislikes.iter().filter(|_| options.allow_seen);
        for name in listed.transpose()?.iter().flatten().chain(dislikes) {
            match self.find(Side::Target, name) {
                Err(Error::UnknownName(why)) => unknown.push(why),
                node => denied.push(node?),
            }
        }
        if let Some(first) = unknown.first() {
            let others = format!(" (passed over {})", counted(unknown.len(), "unknown name"));
            progress.warn(first.clone().followed_by(others));
        }
        Ok(denied)
    }

    fn list(&mut self, asking: &Asking, options: &RecommendOptions) -> Result<Vec<Recommendation>> {
        let hits = self.hits(asking, options)?;
        let lists = options.explain.then(|| self.put(asking)).transpose()?;
        let title = |device: &mut Self, node| match options.titles {
            true => device.title(node),
            false => Ok(String::new()),
        };
        let named = |(node, score)| {
            let because = match lists
                .map(|lists| self.link.ask(Request::Explain { lists, node }))
                .transpose()?
            {
                Some(Reply::Node(node)) => Some(Reason {
                    node,
                    name: self.name(node)?,
                    title: title(self, node)?,
                }),
                Some(Reply::Done) | None => None,
                Some(_) => return Err(unexpected()),
            };
            Ok(Recommendation {
                node,
                name: self.name(node)?,
                score,
                title: title(self, node)?,
                because,
            })
        };
        hits.into_iter().map(named).collect()
    }

    /// By the plainest request that says it all, which older firmware knows, and which takes no workspace.
    fn hits(&mut self, asking: &Asking, options: &RecommendOptions) -> Result<Hits> {
        let (k, allow_seen, diverse) = (options.k as u8, options.allow_seen, asking.diverse);
        let Asking {
            history,
            dislikes,
            denied,
            vector,
            ..
        } = asking;
        let is_plain =
            dislikes.is_empty() && denied.is_empty() && vector.is_empty() && diverse == 0;
        let count = |skip: u8| (k - skip).min(MAX_HITS as u8);
        let members = &Vec::from_iter(
            history
                .iter()
                .flat_map(|&node| message::pack_member(node, 1)),
        );
        let as_set = |skip| Request::Recommend {
            members,
            skip,
            count: count(skip),
        };
        if is_plain && asking.is_node && !allow_seen {
            return self.pages(k, as_set);
        }
        if is_plain && !asking.is_node && history.len() <= MAX_MEMBERS {
            let nodes = &Vec::from_iter(history.iter().flat_map(|node| node.to_le_bytes()));
            return match self.pages(k, |skip| Request::History {
                nodes,
                skip,
                count: count(skip),
                allow_seen,
            }) {
                // Firmware that does not know histories holds no ordered model, so to it they are sets.
                Err(error)
                    if is_refusal(&error, Refusal::Unsupported)
                        && !allow_seen
                        && !history.is_empty() =>
                {
                    self.pages(k, as_set)
                }
                hits => hits,
            };
        }
        let lists = self.put(asking)?;
        (self.pages(k, |skip| Request::Ask {
            lists,
            k,
            skip,
            allow_seen,
            diverse,
        }))
        .map_err(with_remedy)
    }

    fn pages<'a>(&mut self, k: u8, from: impl Fn(u8) -> Request<'a>) -> Result<Hits> {
        let mut hits = Vec::new();
        for skip in (0..k).step_by(MAX_HITS) {
            match self.link.ask(from(skip))? {
                Reply::Hits(page) => hits.extend(message::unpack_hits(page)),
                _ => return Err(unexpected()),
            }
        }
        Ok(hits)
    }

    fn put(&mut self, asking: &Asking) -> Result<Lists> {
        let lists = [
            &asking.history[..],
            &asking.dislikes,
            &asking.denied,
            bytemuck::cast_slice(&asking.vector),
        ];
        let [Ok(history), Ok(dislikes), Ok(denied), Ok(vector)] =
            lists.map(|list| list.len().try_into())
        else {
            fail!(Settings, "a device takes lists of at most {} nodes", u16::MAX; SHORTEN);
        };
        let bytes = Vec::from_iter(
            lists
                .into_iter()
                .flatten()
                .flat_map(|word| word.to_le_bytes()),
        );
        for (offset, bytes) in (0..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES)) {
            self.order(Request::Put { offset, bytes })
                .map_err(with_remedy)?;
        }
        Ok(Lists {
            history,
            dislikes,
            denied,
            vector,
            is_node: asking.is_node,
        })
    }
}

fn names(list: &NodeList, progress: Progress<'_>) -> Result<Vec<String>> {
    let all = || Error::Settings(message!("a device is asked about nodes by name"; "list them"));
    list.names(progress)?.ok_or_else(all)
}

const SHORTEN: &str = "shorten the history or the lists, lower <k>, or drop <diverse>";

/// A query's lists and answers share the workspace with its scan.
fn with_remedy(error: Error) -> Error {
    match error {
        Error::Refused(refusal @ Refusal::Workspace { .. }, why) => {
            Error::Refused(refusal, why.advise(SHORTEN))
        }
        _ => error,
    }
}
