//! Queries whose lists outgrow a frame. They wait at the start of the workspace, and the answers follow them.

use sneq_formats::message::{self, Lists, MAX_HITS, MAX_RANK, Refusal, Reply};
use sneq_formats::model::Model;

use super::ranks::{Record, for_each_rank, refusal, retriever};
use crate::fixed;
use crate::retrieve::{Entry, Filter, Hit, Query, Retriever, Variety};

/// What is wanted of a query.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    /// A page of its list.
    List {
        k: u8,
        skip: u8,
        allow_seen: bool,
        variety: Variety,
    },
    /// The member that counted most for this node.
    Reason(u32),
}

/// The workspace, and how much of it holds lists.
pub(super) struct Asking<'a> {
    workspace: &'a mut [u8],
    filled: usize,
}

impl<'a> Asking<'a> {
    pub fn new(workspace: &'a mut [u8]) -> Self {
        let filled = 0;
        Asking { workspace, filled }
    }

    pub fn room(&self) -> usize {
        self.workspace.len()
    }

    /// The whole workspace. The lists are lost.
    pub fn clear(&mut self) -> &mut [u8] {
        self.filled = 0;
        self.workspace
    }

    pub fn put(&mut self, offset: usize, bytes: &[u8]) -> Result<Reply<'static>, Refusal> {
        if offset != 0 && offset != self.filled {
            return Err(Refusal::OutOfOrder);
        }
        let end = offset + bytes.len();
        let (words, _) = take_words(self.workspace, end.div_ceil(4))?;
        fixed::copy(
            fixed::split(bytemuck::cast_slice_mut(words), offset).1,
            bytes,
        );
        self.filled = end;
        Ok(Reply::Done)
    }

    /// Answers a request about the `lists` that were put.
    #[inline(never)]
    pub fn answer(&mut self, model: &Model<'_>, lists: Lists, wanted: Wanted) -> Answer<'_> {
        let pool = match wanted {
            Wanted::List { k, .. } if usize::from(k) > MAX_RANK => return Err(Refusal::OutOfRange),
            Wanted::List { k, variety, .. } => variety.pool(k.into()),
            Wanted::Reason(_) if cfg!(feature = "reasons") => 0,
            Wanted::Reason(_) => return Err(Refusal::Unsupported),
        };
        self.with_query(
            model,
            lists,
            4 * pool,
            |retriever, query, denied, room| match wanted {
                Wanted::Reason(node) => {
                    let reason = retriever.explain(query, node).map_err(refusal)?;
                    Ok(reason.map_or(Reply::Done, Reply::Node))
                }
                Wanted::List {
                    k,
                    skip,
                    allow_seen,
                    variety,
                } => {
                    let (ranked, records) = fixed::split(room, pool);
                    let records: &mut [Record] =
                        bytemuck::cast_slice_mut(records).as_chunks_mut().0;
                    let filter = Filter::default().except(denied).allow_seen(allow_seen);
                    let mut keep = |rank, hit| fixed::put(records, rank, Record::of(hit));
                    let found = for_each_rank(retriever, query, filter, ranked, &mut keep)?;
                    let picks = retriever.pick(fixed::split(records, found).0, k.into(), variety);
                    let rest = picks.get(skip.into()..).unwrap_or_default();
                    Ok(Reply::Hits(
                        rest.get(..MAX_HITS).unwrap_or(rest).as_flattened(),
                    ))
                }
            },
        )
    }

    /// Calls `work` with a retriever, the query, the denied nodes and so many `spare` words.
    #[inline(always)]
    fn with_query<'s>(
        &'s mut self,
        model: &Model<'_>,
        lists: Lists,
        spare: usize,
        work: impl FnOnce(&mut Retriever<'_>, Query<'_>, &[u32], &'s mut [u32]) -> Answer<'s>,
    ) -> Answer<'s> {
        let lengths = [lists.history, lists.dislikes, lists.denied, lists.vector];
        let listed: usize = lengths.into_iter().map(usize::from).sum();
        if self.filled < 4 * listed {
            return Err(Refusal::OutOfOrder);
        }
        self.filled = 4 * listed;
        let room = self.workspace.len();
        let (words, rest) = take_words(self.workspace, listed + spare)?;
        let taken = (room - rest.len()) as u32;
        let mut retriever = retriever(model, rest).map_err(|why| match why {
            Refusal::Workspace { needed } => Refusal::Workspace {
                needed: needed + taken,
            },
            _ => why,
        })?;
        let (history, words) = fixed::split(words, lists.history.into());
        let (dislikes, words) = fixed::split(words, lists.dislikes.into());
        let (denied, words) = fixed::split(words, lists.denied.into());
        let (vector, spare) = fixed::split(words, lists.vector.into());
        #[cfg(feature = "taste")]
        let taste = &crate::retrieve::Taste { history, dislikes };
        let query = match (&*dislikes, &*vector) {
            ([], []) => match *history {
                [node] if lists.is_node => Query::Node(node),
                _ => Query::History(history),
            },
            #[cfg(feature = "taste")]
            (_, []) => Query::Taste(taste),
            #[cfg(feature = "vectors")]
            (_, [_, ..]) => Query::Vector(bytemuck::cast_slice(vector)),
            #[cfg(not(all(feature = "taste", feature = "vectors")))]
            _ => return Err(Refusal::Unsupported),
        };
        work(&mut retriever, query, denied, spare)
    }
}

type Answer<'a> = Result<Reply<'a>, Refusal>;

/// The first `count` whole words of `workspace`, and the bytes after them.
#[inline(never)]
fn take_words(workspace: &mut [u8], count: usize) -> Result<(&mut [u32], &mut [u8]), Refusal> {
    let (before, words, _) = bytemuck::pod_align_to_mut::<u8, u32>(workspace);
    let needed = (before.len() + 4 * count) as u32;
    let (words, rest) = (words.split_at_mut_checked(count)).ok_or(Refusal::Workspace { needed })?;
    Ok((words, bytemuck::cast_slice_mut(rest)))
}

impl Entry for Record {
    #[inline(never)]
    fn hit(&self) -> Hit {
        let (node, score) = message::unpack_hits(self).next().unwrap_or_default();
        Hit { node, score }
    }

    #[inline(never)]
    fn of(hit: Hit) -> Self {
        message::pack_hit(hit.node, hit.score)
    }
}
