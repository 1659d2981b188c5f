//! Where training starts: from the graph's slow modes, or from an earlier model's vectors.

use sneq_input::Sparse;

use crate::error::Result;
use crate::learn::ridge;
use crate::learn::task::TrainingTask;
use crate::math::dense::{Matrix, add_scaled, dot, normalise};
use crate::math::graph;

const SMOOTHING_ROUNDS: usize = 20;
const LARGE_GRAPH_ROUNDS: usize = 40;
/// Old vectors have seen the validation pairs, which would then mislead. Averaging over the other edges blurs that.
const BLURRING_ROUNDS: usize = 4;

/// The free vectors, from any old ones or else from the `drawn` ones.
pub(super) fn free(task: &TrainingTask, mut drawn: Matrix) -> Result<Matrix> {
    let Some(old) = &task.settings.from else {
        return smoothed(
            task,
            drawn,
            if task.is_large() {
                LARGE_GRAPH_ROUNDS
            } else {
                SMOOTHING_ROUNDS
            },
        );
    };
    // New nodes start short, so that they take after their neighbours.
    (drawn.values_mut().iter_mut()).for_each(|value| *value /= 16.0);
    old.lend_vectors(task.dataset, &mut drawn);
    Ok(smoothed(task, drawn.clone(), BLURRING_ROUNDS)?.rotated_towards(&drawn))
}

/// `vectors`, averaged over neighbours and whitened by turns.
fn smoothed(task: &TrainingTask, mut vectors: Matrix, rounds: usize) -> Result<Matrix> {
    let degrees = graph::degrees(task.graph);
    for round in 1..=rounds {
        task.progress.step("smoothing", round, rounds)?;
        let mut sums = Matrix::sparse_product(task.graph, vectors.values(), vectors.width());
        sums.update_rows(|node, row| {
            add_scaled(row, 1.0, vectors.row(node));
            row.iter_mut()
                .for_each(|value| *value /= 1.0 + degrees[node]);
        });
        vectors = sums.whitened();
        vectors.update_rows(|_, row| normalise(row));
    }
    Ok(vectors)
}

/// The map from `attributes` in a network that has no free vectors: `drawn`, turned towards any old vectors.
pub(super) fn projection(
    task: &TrainingTask,
    attributes: &Sparse,
    mut drawn: Matrix,
) -> Result<Matrix> {
    if let Some(old) = &task.settings.from {
        let mut vectors = Matrix::zeros(attributes.rows(), drawn.width());
        old.lend_vectors(task.dataset, &mut vectors);
        let map = ridge::solve(attributes, &vectors, task.progress)?;
        let length = |matrix: &Matrix| dot(matrix.values(), matrix.values()).sqrt();
        let factor = length(&drawn) / length(&map).max(f32::EPSILON);
        add_scaled(drawn.values_mut(), factor, map.values());
    }
    Ok(drawn)
}
