//! Where training starts: from the graph's slow modes, or from an earlier model's vectors.

use sneq_input::Sparse;

use crate::error::Result;
use crate::learn::ridge;
use crate::learn::task::TrainingTask;
use crate::math::dense::{Matrix, add_scaled, dot, normalise};
use crate::math::graph;

const SMOOTHING_ROUNDS: usize = 20;

/// The free vectors: any old ones, or else the `drawn` ones, averaged and whitened by turns.
pub(super) fn free(task: &TrainingTask, drawn: Matrix) -> Result<Matrix> {
    let mut vectors = drawn;
    if let Some(old) = &task.settings.from {
        // New nodes start short, so that they take after their neighbours.
        (vectors.values_mut().iter_mut()).for_each(|value| *value /= 16.0);
        old.lend_vectors(task.dataset, &mut vectors);
        return Ok(vectors);
    }
    let degrees = graph::degrees(task.graph);
    for round in 1..=SMOOTHING_ROUNDS {
        task.progress.step("smoothing", round, SMOOTHING_ROUNDS)?;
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
