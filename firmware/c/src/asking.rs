//! Dislikes, vectors, reasons and variety.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use sneq_runtime::retrieve::{Error, Filter, Hit, Query, Retriever, Taste, Variety};

use crate::foreign::{array, array_mut, put, status};
use crate::model::SneqModel;
use crate::retrieve::{SneqFilter, SneqHit, retriever, top_k};
use crate::status::*;

/// What is asked. All zero asks for the popular nodes.
#[repr(C)]
pub struct SneqQuery {
    /// Nodes, oldest first.
    pub history: *const u32,
    /// The length of `history`.
    pub history_count: usize,
    /// Nodes that count against the ones like them.
    pub dislikes: *const u32,
    /// The length of `dislikes`.
    pub dislike_count: usize,
    /// If not null, this is the query in place of those lists. Each value is the real one divided by
    /// `sneq_model_scale`; any scale will do where the model was packed for cosines or dot products.
    pub vector: *const i32,
    /// The length of `vector`, which must be `sneq_model_dims`.
    pub vector_length: usize,
    /// Whether the nodes of those lists may be answers.
    pub allow_seen: bool,
}

impl SneqQuery {
    /// # Safety
    ///
    /// The header's contract.
    unsafe fn with<T>(&self, work: impl FnOnce(Query<'_>) -> OrStatus<T>) -> OrStatus<T> {
        // SAFETY: the caller's promise.
        unsafe {
            let taste = &Taste {
                history: array(self.history, self.history_count)?,
                dislikes: array(self.dislikes, self.dislike_count)?,
            };
            let vector = array(self.vector, self.vector_length)?;
            work(if self.vector.is_null() {
                Query::Taste(taste)
            } else {
                Query::Vector(vector)
            })
        }
    }
}

/// `sneq_top_k` for any `query`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_ask(
    model: *const SneqModel,
    workspace: *mut c_void,
    workspace_bytes: usize,
    query: Option<&SneqQuery>,
    filter: Option<&SneqFilter>,
    hits: *mut SneqHit,
    k: usize,
    found: Option<&mut MaybeUninit<usize>>,
) -> SneqStatus {
    let room = (model, workspace, workspace_bytes);
    // SAFETY: the header's contract.
    unsafe { ask(room, query, filter, (hits, k), found, Retriever::top_k) }
}

/// `sneq_ask` among about so many `nodes`: those of the cells that suit the query best. Scores are exact, but a good
/// node may be missed. A model that was not exported `--with-cells` is searched whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_ask_in_cells(
    model: *const SneqModel,
    workspace: *mut c_void,
    workspace_bytes: usize,
    nodes: u32,
    query: Option<&SneqQuery>,
    filter: Option<&SneqFilter>,
    hits: *mut SneqHit,
    k: usize,
    found: Option<&mut MaybeUninit<usize>>,
) -> SneqStatus {
    let room = (model, workspace, workspace_bytes);
    // SAFETY: the header's contract.
    unsafe {
        ask(
            room,
            query,
            filter,
            (hits, k),
            found,
            |retriever, query, filter, hits| retriever.top_k_in_cells(nodes, query, filter, hits),
        )
    }
}

/// Answers `query` by `search`. A program links only the search that it calls.
///
/// # Safety
///
/// The header's contract.
unsafe fn ask<'a, 'hits>(
    (model, workspace, workspace_bytes): (*const SneqModel, *mut c_void, usize),
    query: Option<&SneqQuery>,
    filter: Option<&SneqFilter>,
    (hits, k): (*mut SneqHit, usize),
    found: Option<&mut MaybeUninit<usize>>,
    search: impl FnOnce(
        &mut Retriever<'a>,
        Query<'_>,
        &Filter<'_>,
        &'hits mut [Hit],
    ) -> Result<&'hits [Hit], Error>,
) -> SneqStatus {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let found = found.ok_or(SNEQ_ERROR_ARGUMENT)?.write(0);
        let (asked, hits) = (
            query.ok_or(SNEQ_ERROR_ARGUMENT)?,
            array_mut(hits.cast(), k)?,
        );
        let retriever = retriever(model, workspace, workspace_bytes)?;
        *found =
            asked.with(|query| top_k(retriever, query, filter, asked.allow_seen, hits, search))?;
        Ok(())
    })
}

/// Gives the node of the query's history that counted most for `node`. With no history, there is none to be found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_explain(
    model: *const SneqModel,
    workspace: *mut c_void,
    workspace_bytes: usize,
    query: Option<&SneqQuery>,
    node: u32,
    reason: Option<&mut MaybeUninit<u32>>,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe {
        let mut retriever = retriever(model, workspace, workspace_bytes)?;
        let asked = query.ok_or(SNEQ_ERROR_ARGUMENT)?;
        let found = asked.with(|query| retriever.explain(query, node).map_err(of_query))?;
        put(reason, found.ok_or(SNEQ_ERROR_NOT_FOUND)?)
    })
}

/// How many hits to ask for, so that `sneq_diversify` picks the `k` that `sneq recommend --diverse` does: at most
/// 4 k + 10.
#[unsafe(no_mangle)]
pub extern "C" fn sneq_diverse_pool(k: usize, percent: u8) -> usize {
    Variety::percent(percent).pool(k)
}

/// Picks `k` of the `count` best `hits`, trading score for variety by `percent`, from 0 to 100. They are moved to the
/// front, best first, and `found` is how many exist. With a `percent` above 0, that is at most 1,000.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sneq_diversify(
    model: *const SneqModel,
    workspace: *mut c_void,
    workspace_bytes: usize,
    hits: *mut SneqHit,
    count: usize,
    k: usize,
    percent: u8,
    found: Option<&mut MaybeUninit<usize>>,
) -> SneqStatus {
    // SAFETY: the header's contract.
    status(|| unsafe {
        let found = found.ok_or(SNEQ_ERROR_ARGUMENT)?.write(0);
        let (pool, variety) = (array_mut(hits.cast(), count)?, Variety::percent(percent));
        *found = retriever(model, workspace, workspace_bytes)?
            .diversify(pool, k, variety)
            .len();
        Ok(())
    })
}
