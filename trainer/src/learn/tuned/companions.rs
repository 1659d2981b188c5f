//! The pairs that have no edge and are most likely to gain one, since they share neighbours that few others have.

use sneq_input::Sparse;

use crate::error::Result;
use crate::learn::partners::{self, Discounts, Partner};
use crate::learn::settings::RecipePart;
use crate::learn::task::TrainingTask;
use crate::math::graph;

const MOST_EACH: usize = 16;
/// A shared neighbour counts one over its degree, which makes the resource-allocation index.
const DISCOUNTS: Discounts = Discounts {
    partner: 0.0,
    shared: 1.0,
};
/// A pair weighs that index, up to one, to this power: most of the weight goes to the few that are nearly sure.
const POWER: f32 = 2.5;

/// Those pairs of `graph` as a graph of their own. Only a large graph gains by them.
pub(super) fn of(task: &TrainingTask, graph: &Sparse) -> Result<Option<Sparse>> {
    if !task.is_large() || task.has_turn() || !task.settings.has(RecipePart::Companions) {
        return Ok(None);
    }
    let lists = partners::best(task.dataset, graph, MOST_EACH, DISCOUNTS, task.progress)?;
    let edges = (0..).zip(&lists).flat_map(|(node, list)| {
        list.iter().map(move |partner: &Partner| {
            ([node, partner.node], partner.count.min(1.0).powf(POWER))
        })
    });
    Ok(Some(graph::from_edges(graph.rows(), edges)).filter(|pairs| pairs.nnz() > 0))
}
