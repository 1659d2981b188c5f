//! Requests that only read the model. It is opened once for a whole run of them.

use heapless::Vec;
use sneq_formats::message::{
    self, Info, MAX_HITS, MAX_MEMBERS, MAX_RANK, ModelFault, ModelInfo, Refusal, Reply, Request,
};
use sneq_formats::model::{Model, Name};

use super::port::{Port, Stop};
use crate::retrieve::{Error, Filter, Hit, Query, Retriever, Scan, Weighted};
use crate::store::{MappedFlash, Store, Trust};

/// The ranks that one scan finds. Later ones take another, since all of them at once would fill a small chip's stack.
const SCAN_HITS: usize = 2 * MAX_HITS;

type PackedHits = Vec<[u8; 12], MAX_HITS>;

#[inline(never)]
pub(super) fn answer<F: MappedFlash>(
    port: &mut Port<'_>,
    board: &str,
    store: &Store<F, impl Trust>,
    workspace: &mut [u8],
) -> Result<(), Stop> {
    let opened = store.model().map_err(ModelFault::from);
    let model = opened.as_ref().map_err(|&fault| Refusal::NoModel(fault));
    let packed = &mut PackedHits::new();
    loop {
        let (request, replier) = port.request()?;
        let answer = match request {
            Request::Info => Ok(Reply::Info(Info {
                version: message::VERSION,
                board,
                slot_bytes: store.slot_bytes() as u32,
                points_bytes: store.points().len() as u32,
                workspace_bytes: workspace.len() as u32,
                model: opened.as_ref().map(describe).map_err(|&fault| fault),
            })),
            Request::Recommend {
                members,
                skip,
                count,
            } => model.and_then(|model| {
                let page = Page {
                    skip,
                    count,
                    allow_seen: false,
                };
                answer_set(&mut retriever(model, workspace)?, members, page, packed)
            }),
            Request::History {
                nodes,
                skip,
                count,
                allow_seen,
            } => model.and_then(|model| {
                let page = Page {
                    skip,
                    count,
                    allow_seen,
                };
                answer_history(&mut retriever(model, workspace)?, nodes, page, packed)
            }),
            Request::Classify { node } => model.and_then(|model| {
                let class = retriever(model, workspace)?.classify(node);
                let (class, classes) = (class.map_err(refusal)?, model.classes());
                name(classes.and_then(|classes| classes.names().get(class)))
            }),
            Request::Find { name, item } => model.and_then(|model| find(model, name.into(), item)),
            Request::Name { node } => model.and_then(|model| name(model.names().get(node))),
            Request::BeginModel { .. }
            | Request::BeginPoints { .. }
            | Request::Cluster { .. }
            | Request::BeginStream { .. } => return Err(Stop::Abandoned),
            _ => Err(Refusal::OutOfOrder),
        };
        replier.reply(answer.unwrap_or_else(Reply::Refused));
    }
}

fn describe(model: &Model<'_>) -> ModelInfo {
    ModelInfo {
        checksum: model.checksum(),
        bytes: model.as_bytes().len() as u32,
        nodes: model.nodes(),
        fast_workspace_bytes: Scan::Fast.workspace_bytes(model) as u32,
        small_workspace_bytes: Scan::Small.workspace_bytes(model) as u32,
    }
}

fn retriever<'a>(model: &'a Model<'a>, workspace: &'a mut [u8]) -> Result<Retriever<'a>, Refusal> {
    let fast_fits = Scan::Fast.workspace_bytes(model) <= workspace.len();
    let scan = if fast_fits { Scan::Fast } else { Scan::Small };
    Retriever::new(model, scan, workspace).map_err(refusal)
}

/// Which ranks of a list to send, and whether the query's own nodes are in it.
#[derive(Clone, Copy)]
struct Page {
    skip: u8,
    count: u8,
    allow_seen: bool,
}

#[inline(never)]
fn answer_set<'a>(
    retriever: &mut Retriever<'_>,
    members: &[u8],
    page: Page,
    packed: &'a mut PackedHits,
) -> Result<Reply<'a>, Refusal> {
    let mut set = Vec::<_, MAX_MEMBERS>::new();
    for (node, weight) in message::unpack_members(members) {
        (set.push(Weighted { node, weight })).map_err(|_| Refusal::OutOfRange)?;
    }
    let query = match *set {
        [Weighted { node, weight: 1 }] => Query::Node(node),
        _ => Query::Set(&set),
    };
    recommend(retriever, query, page, packed)
}

#[inline(never)]
fn answer_history<'a>(
    retriever: &mut Retriever<'_>,
    nodes: &[u8],
    page: Page,
    packed: &'a mut PackedHits,
) -> Result<Reply<'a>, Refusal> {
    let mut history = Vec::<_, MAX_MEMBERS>::new();
    for &node in nodes.as_chunks().0 {
        (history.push(u32::from_le_bytes(node))).map_err(|_| Refusal::OutOfRange)?;
    }
    recommend(retriever, Query::History(&history), page, packed)
}

#[inline(never)]
fn recommend<'a>(
    retriever: &mut Retriever<'_>,
    query: Query<'_>,
    page: Page,
    packed: &'a mut PackedHits,
) -> Result<Reply<'a>, Refusal> {
    let (skip, count) = (usize::from(page.skip), usize::from(page.count));
    if count > MAX_HITS || skip + count > MAX_RANK {
        return Err(Refusal::OutOfRange);
    }
    let hits = &mut [Hit::default(); SCAN_HITS];
    let mut ranked = Vec::<u32, MAX_RANK>::new();
    packed.clear();
    loop {
        let wanted = SCAN_HITS.min(skip + count - ranked.len());
        let filter = Filter::default()
            .except(&ranked)
            .allow_seen(page.allow_seen);
        let best = (retriever.top_k(query, &filter, &mut hits[..wanted])).map_err(refusal)?;
        for hit in best {
            if ranked.len() >= skip {
                let record = message::pack_hit(hit.node, hit.score);
                packed.push(record).map_err(|_| Refusal::OutOfRange)?;
            }
            ranked.push(hit.node).map_err(|_| Refusal::OutOfRange)?;
        }
        if best.len() < SCAN_HITS || ranked.len() == skip + count {
            break;
        }
    }
    Ok(Reply::Hits(packed.as_flattened()))
}

fn find(model: &Model<'_>, name: Name<'_>, item: bool) -> Result<Reply<'static>, Refusal> {
    let first = if item { model.candidates().start } else { 0 };
    let node = model.names().find(name, first..model.nodes());
    node.map(Reply::Node).ok_or(Refusal::UnknownNode)
}

fn name(name: Option<Name<'_>>) -> Result<Reply<'_>, Refusal> {
    Ok(match name.ok_or(Refusal::UnknownNode)? {
        Name::Number(number) => Reply::Number(number),
        Name::Text(text) => Reply::Text(text),
    })
}

fn refusal(error: Error) -> Refusal {
    match error {
        Error::Workspace { needed } => Refusal::Workspace {
            needed: needed as u32,
        },
        Error::UnknownNode { .. } => Refusal::UnknownNode,
        Error::EdgesNotBuilt | Error::LinksNotBuilt => Refusal::NoModel(ModelFault::UnknownSection),
        Error::NoClasses => Refusal::NoClasses,
        _ => Refusal::OutOfRange,
    }
}
