//! Requests that only read the model. It is opened once for a whole run of them.

use heapless::Vec;
use sneq_formats::message::{
    self, Info, MAX_HITS, MAX_MEMBERS, MAX_RANK, ModelFault, ModelInfo, Refusal, Reply, Request,
};
use sneq_formats::model::{Model, Name};

use super::asking::{Asking, Wanted};
use super::port::{Port, Stop};
use super::ranks::{Record, for_each_rank, refusal, retriever};
use crate::retrieve::{Entry, Filter, Query, Retriever, Scan, Variety, Weighted};
use crate::store::{MappedFlash, Store, Trust};

type PackedHits = Vec<Record, MAX_HITS>;

#[inline(never)]
pub(super) fn answer<F: MappedFlash>(
    port: &mut Port<'_>,
    board: &str,
    store: &Store<F, impl Trust>,
    workspace: &mut [u8],
) -> Result<(), Stop> {
    let opened = store.model().map_err(ModelFault::from);
    let model = opened.as_ref().map_err(|&fault| Refusal::NoModel(fault));
    let (packed, asking) = (&mut PackedHits::new(), &mut Asking::new(workspace));
    loop {
        let (request, replier) = port.request()?;
        let answer = match request {
            Request::Info => Ok(Reply::Info(Info {
                version: message::VERSION,
                board,
                slot_bytes: store.slot_bytes() as u32,
                points_bytes: store.points().len() as u32,
                workspace_bytes: asking.room() as u32,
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
                answer_set(
                    &mut retriever(model, asking.clear())?,
                    members,
                    page,
                    packed,
                )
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
                answer_history(&mut retriever(model, asking.clear())?, nodes, page, packed)
            }),
            Request::Classify { node } => model.and_then(|model| {
                let class = retriever(model, asking.clear())?.classify(node);
                let (class, classes) = (class.map_err(refusal)?, model.classes());
                name(classes.and_then(|classes| classes.names().get(class)))
            }),
            Request::Find { name, item } => model.and_then(|model| find(model, name.into(), item)),
            Request::Name { node } => model.and_then(|model| name(model.names().get(node))),
            Request::Put { offset, bytes } => asking.put(offset as usize, bytes),
            Request::Ask {
                lists,
                k,
                skip,
                allow_seen,
                diverse,
            } => {
                let variety = Variety::percent(diverse);
                let wanted = Wanted::List {
                    k,
                    skip,
                    allow_seen,
                    variety,
                };
                model.and_then(|model| asking.answer(model, lists, wanted))
            }
            Request::Explain { lists, node } => {
                model.and_then(|model| asking.answer(model, lists, Wanted::Reason(node)))
            }
            Request::Title { node } => model.and_then(|model| name(model.title(node))),
            Request::Stamp { stored } => model.map(|model| Reply::Stamp {
                own: model.stamp(),
                keeps: model.keeps(stored),
            }),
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
    let ranked = &mut [0; MAX_RANK][..skip + count];
    let filter = Filter::default().allow_seen(page.allow_seen);
    packed.clear();
    for_each_rank(retriever, query, filter, ranked, &mut |rank, hit| {
        // The page has room for every rank that is left.
        let _ = (rank >= skip).then(|| packed.push(Record::of(hit)));
    })?;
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
