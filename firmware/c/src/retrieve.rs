//! Recommendations, pair scores and classes.

use core::ffi::c_void;
use core::mem::{MaybeUninit, offset_of};

use sneq_runtime::retrieve::{Error, Filter, Hit, Query, Retriever, Scan, Weighted};

use crate::foreign::{array, array_mut, put, status};
use crate::model::{SneqModel, opened};
use crate::status::*;

/// One node of a query.
#[repr(C)]
pub struct SneqMember {
    /// The node's index.
    pub node: u32,
    /// How much it counts: 1 for a single node, and negative for a dislike.
    pub weight: i16,
}

/// A recommended node.
#[repr(C)]
pub struct SneqHit {
    /// The node's index.
    pub node: u32,
    /// Higher is better.
    pub score: i64,
}

// Arrays of these are handed to the runtime as they are.
const _: () = {
    assert!(size_of::<SneqMember>() == size_of::<Weighted>());
    assert!(offset_of!(SneqMember, weight) == offset_of!(Weighted, weight));
    assert!(size_of::<SneqHit>() == size_of::<Hit>());
    assert!(offset_of!(SneqHit, score) == offset_of!(Hit, score));
};

/// Which nodes may be recommended. All zero allows every node. It applies inside the scan, so k answers come back
/// whenever k nodes pass.
#[repr(C)]
pub struct SneqFilter {
    /// If not null, only these nodes are allowed. Null allows every node, so set a list that may be empty with
    /// `sneq_filter_only`.
    pub only: *const u32,
    /// The length of `only`.
    pub only_count: usize,
    /// Nodes that are denied.
    pub except: *const u32,
    /// The length of `except`.
    pub except_count: usize,
    /// If not null, it is asked about each node that scores well enough.
    pub allows: Option<unsafe extern "C" fn(context: *mut c_void, node: u32) -> bool>,
    /// Passed to `allows`.
    pub context: *mut c_void,
}

/// Makes `filter` allow only the `count` `nodes`, which must outlast its use. A `count` of 0 allows none, whether or
/// not `nodes` is null, and so does a list that is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_filter_only(
    filter: Option<&mut SneqFilter>,
    nodes: *const u32,
    count: usize,
) -> SneqStatus {
    status(|| {
        let filter = filter.ok_or(SNEQ_ERROR_ARGUMENT)?;
        // SAFETY: the header's contract.
        let listed = unsafe { array(nodes, count) };
        // Even an empty slice starts somewhere other than null.
        let only = listed.unwrap_or_default();
        (filter.only, filter.only_count) = (only.as_ptr(), only.len());
        listed.map(drop)
    })
}

/// The workspace for queries on `model`, at any alignment: for the fast scan, or the least that will do. Each query
/// uses the fast scan if its workspace allows. The answers are the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_query_workspace_bytes(model: *const SneqModel, fast: bool) -> usize {
    let scan = if fast { Scan::Fast } else { Scan::Small };
    // SAFETY: the header's contract.
    unsafe { opened(model) }.map_or(0, |model| scan.workspace_bytes(model))
}

/// Writes the best `k` answers for a node or a weighted set to `hits`, by falling score and then rising index, and to
/// `found` how many exist. The members are never among them. `filter` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_top_k(
    model: *const SneqModel,
    workspace: *mut c_void,
    workspace_bytes: usize,
    members: *const SneqMember,
    member_count: usize,
    filter: Option<&SneqFilter>,
    hits: *mut SneqHit,
    k: usize,
    found: Option<&mut MaybeUninit<usize>>,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe {
        let found = found.ok_or(SNEQ_ERROR_ARGUMENT)?.write(0);
        let (query, hits) = (query(members, member_count)?, array_mut(hits.cast(), k)?);
        *found = top_k(
            retriever(model, workspace, workspace_bytes)?,
            query,
            filter,
            false,
            hits,
            Retriever::top_k,
        )?;
        Ok(())
    })
}

/// `sneq_top_k` for a `history` of nodes, oldest first. A model that was trained `--ordered` knows how much each age
/// counts, and in any other all count alike. With `allow_seen`, the history's own nodes may be answers. An empty
/// history gets the popular nodes, and a short one leans on them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_top_k_after(
    model: *const SneqModel,
    workspace: *mut c_void,
    workspace_bytes: usize,
    history: *const u32,
    history_count: usize,
    allow_seen: bool,
    filter: Option<&SneqFilter>,
    hits: *mut SneqHit,
    k: usize,
    found: Option<&mut MaybeUninit<usize>>,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe {
        let found = found.ok_or(SNEQ_ERROR_ARGUMENT)?.write(0);
        let (query, hits) = (
            Query::History(array(history, history_count)?),
            array_mut(hits.cast(), k)?,
        );
        *found = top_k(
            retriever(model, workspace, workspace_bytes)?,
            query,
            filter,
            allow_seen,
            hits,
            Retriever::top_k,
        )?;
        Ok(())
    })
}

/// Gives the score that `sneq_top_k` would give `target`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_score(
    model: *const SneqModel,
    workspace: *mut c_void,
    workspace_bytes: usize,
    members: *const SneqMember,
    member_count: usize,
    target: u32,
    score: Option<&mut MaybeUninit<i64>>,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe {
        let query = query(members, member_count)?;
        let scored = retriever(model, workspace, workspace_bytes)?.score(query, target);
        put(score, scored.map_err(of_query)?)
    })
}

/// Gives the index of the best class of `node`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_classify(
    model: *const SneqModel,
    workspace: *mut c_void,
    workspace_bytes: usize,
    node: u32,
    class_index: Option<&mut MaybeUninit<u32>>,
) -> SneqStatus {
    status(|| {
        // SAFETY: the header's contract.
        let mut retriever = unsafe { retriever(model, workspace, workspace_bytes) }?;
        put(class_index, retriever.classify(node).map_err(of_query)?)
    })
}

/// # Safety
///
/// The header's contract.
pub(crate) unsafe fn retriever<'a>(
    model: *const SneqModel,
    workspace: *mut c_void,
    bytes: usize,
) -> OrStatus<Retriever<'a>> {
    // SAFETY: the caller's promise.
    let (model, workspace) = unsafe { (opened(model)?, array_mut(workspace.cast(), bytes)?) };
    let fast_fits = Scan::Fast.workspace_bytes(model) <= bytes;
    let scan = if fast_fits { Scan::Fast } else { Scan::Small };
    Retriever::new(model, scan, workspace).map_err(of_query)
}

/// # Safety
///
/// The header's contract.
unsafe fn query<'a>(members: *const SneqMember, count: usize) -> OrStatus<Query<'a>> {
    // SAFETY: the caller's promise, and the types have one layout.
    Ok(match unsafe { array(members.cast(), count) }? {
        &[Weighted { node, weight: 1 }] => Query::Node(node),
        members => Query::Set(members),
    })
}

/// Fills `hits` by `search`, and returns how many exist.
///
/// # Safety
///
/// The header's contract.
pub(crate) unsafe fn top_k<'a, 'hits>(
    mut retriever: Retriever<'a>,
    query: Query<'_>,
    filter: Option<&SneqFilter>,
    allow_seen: bool,
    hits: &'hits mut [Hit],
    search: impl FnOnce(
        &mut Retriever<'a>,
        Query<'_>,
        &Filter<'_>,
        &'hits mut [Hit],
    ) -> Result<&'hits [Hit], Error>,
) -> OrStatus<usize> {
    // SAFETY: the caller's promise.
    unsafe {
        let mut allowed = Filter::default().allow_seen(allow_seen);
        let test;
        if let Some(filter) = filter {
            allowed = allowed.except(array(filter.except, filter.except_count)?);
            if !filter.only.is_null() {
                allowed = allowed.only(array(filter.only, filter.only_count)?);
            }
            if let Some(allows) = filter.allows {
                test = move |node| allows(filter.context, node);
                allowed = allowed.matching(&test);
            }
        }
        Ok(search(&mut retriever, query, &allowed, hits)
            .map_err(of_query)?
            .len())
    }
}
