//! Least squares: on sparse rows, on dense ones, and for a line.

use nalgebra::DMatrix;
use sneq_input::{Sparse, SparseRows};

use crate::error::Result;
use crate::math::dense::{Matrix, add_scaled, dot};
use crate::progress::Progress;

/// The weight of the squared coefficients, for rows of unit length.
const PENALTY: f32 = 1.0;
const STEPS: usize = 40;

/// The W that minimises |rows × W − wanted|² + PENALTY · |W|², by conjugate gradients.
pub(crate) fn solve(rows: &Sparse, wanted: &Matrix, progress: Progress) -> Result<Matrix> {
    let (columns, width) = (rows.transposed(), wanted.width());
    let mut residual = Matrix::sparse_product(&columns, wanted.values(), width);
    let (mut solution, mut direction) = (Matrix::zeros(rows.cols(), width), residual.clone());
    let mut error = dot(residual.values(), residual.values());
    let negligible = 1e-10 * error;
    for step in 1..=STEPS {
        progress.step("regression", step, STEPS)?;
        if error <= negligible {
            break;
        }
        let mut image = Matrix::sparse_product(
            &columns,
            Matrix::sparse_product(rows, direction.values(), width).values(),
            width,
        );
        add_scaled(image.values_mut(), PENALTY, direction.values());
        let length = error / dot(direction.values(), image.values());
        add_scaled(solution.values_mut(), length, direction.values());
        add_scaled(residual.values_mut(), -length, image.values());
        let earlier = std::mem::replace(&mut error, dot(residual.values(), residual.values()));
        direction
            .values_mut()
            .iter_mut()
            .zip(residual.values())
            .for_each(|(along, residual)| *along = residual + error / earlier * *along);
    }
    Ok(solution)
}

/// The same for dense `rows` of few columns, solved exactly. Each row counts for its weight.
pub(crate) fn solve_dense(rows: &Matrix, wanted: &Matrix, weights: &[f32]) -> Matrix {
    let mut weighted = rows.clone();
    weighted.update_rows(|row, values| values.iter_mut().for_each(|value| *value *= weights[row]));
    let (columns, size) = (weighted.transposed(), rows.width());
    let products = |right: &Matrix| {
        let products = columns.product(right).into_values().into_iter();
        DMatrix::from_row_iterator(size, right.width(), products.map(f64::from))
    };
    let mut normal = products(rows);
    // The share of the diagonal outweighs the rounding of long sums.
    normal.set_diagonal(&(normal.diagonal() * 1.0001).add_scalar(PENALTY.into()));
    let solved = normal.lu().solve(&products(wanted));
    let solved = solved.unwrap_or_else(|| DMatrix::zeros(size, wanted.width()));
    let values = Vec::from_iter(solved.transpose().iter().map(|&value| value as f32));
    Matrix::new(values, wanted.width())
}

/// The intercept and slope of a line under most of `points`: their trend if it rises, lowered to their first quartile.
pub(crate) fn low_line(points: &[(f32, f32)]) -> [f32; 2] {
    let mean = |value: &dyn Fn(f64, f64) -> f64| {
        points
            .iter()
            .map(|&(x, y)| value(x.into(), y.into()))
            .sum::<f64>()
            / points.len() as f64
    };
    let (mean_x, mean_y) = (mean(&|x, _| x), mean(&|_, y| y));
    let slope =
        mean(&|x, y| (x - mean_x) * (y - mean_y)) / (mean(&|x, _| (x - mean_x).powi(2)) + 1e-6);
    let slope = slope.max(0.0) as f32;
    let mut intercepts: Vec<f32> = points.iter().map(|(x, y)| y - slope * x).collect();
    [
        *intercepts
            .select_nth_unstable_by(points.len() / 4, f32::total_cmp)
            .1,
        slope,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solutions_equal_worked_examples() {
        // The normal equations are 3a + b = 4 and a + 2b = 3.
        let rows =
            Sparse::from_entries(2, 2, vec![(0, 0, 1.0), (1, 0, 1.0), (1, 1, 1.0)], f32::max);
        let solution = solve(&rows, &Matrix::new(vec![1.0, 3.0], 1), Progress::SILENT).unwrap();
        assert!(
            solution
                .values()
                .iter()
                .all(|value| (value - 1.0).abs() < 1e-4),
            "{solution:?}"
        );
        let (rows, wanted) = (vec![1.0, 0.0, 1.0, 1.0], vec![1.0, 3.0]);
        let dense = solve_dense(&Matrix::new(rows, 2), &Matrix::new(wanted, 1), &[1.0; 2]);
        assert!(
            dense
                .values()
                .iter()
                .all(|value| (value - 1.0).abs() < 1e-3)
        );
        let [intercept, slope] = low_line(&[(0.0, 1.0), (1.0, 3.0), (2.0, 5.0)]);
        assert!((intercept - 1.0).abs() < 1e-4 && (slope - 2.0).abs() < 1e-4);
        assert_eq!(low_line(&[(1.0, 5.0), (2.0, 3.0), (3.0, 1.0)]), [1.0, 0.0]);
    }
}
