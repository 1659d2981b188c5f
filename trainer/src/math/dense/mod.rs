//! Dense float matrices on the host. No result depends on the number of threads.

mod kernels;

use nalgebra::{Cholesky, DMatrix};
use rand::Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use sneq_input::{Sparse, SparseRows};

pub(crate) use kernels::{
    add_rows, add_scaled, dot, normalise, softmax, tanh, vectorised, warm_cache,
};

/// The rows that one thread takes at a time.
pub(crate) const ROWS_A_TASK: usize = 256;

/// A matrix stored row by row, with at least one column.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Matrix {
    values: Vec<f32>,
    width: usize,
}

impl Matrix {
    pub fn new(values: Vec<f32>, width: usize) -> Self {
        debug_assert!(values.len().is_multiple_of(width));
        Matrix { values, width }
    }

    pub fn zeros(height: usize, width: usize) -> Self {
        Matrix::new(vec![0.0; height * width], width)
    }

    /// Normal values with mean zero.
    pub fn random(height: usize, width: usize, deviation: f32, random: &mut impl Rng) -> Self {
        let values =
            (0..height * width).map(|_| deviation * random.sample::<f32, _>(StandardNormal));
        Matrix::new(values.collect(), width)
    }

    /// Fills each row, in parallel, from its index. Rows start as zeros.
    #[inline(always)]
    pub fn from_rows(height: usize, width: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let mut matrix = Matrix::zeros(height, width);
        matrix.update_rows(fill);
        matrix
    }

    /// Changes each row, in parallel.
    #[inline(always)]
    pub fn update_rows(&mut self, update: impl Fn(usize, &mut [f32]) + Sync) {
        let width = self.width;
        self.values
            .par_chunks_mut(ROWS_A_TASK * width)
            .enumerate()
            .for_each(|(task, rows)| {
                vectorised(
                    #[inline(always)]
                    || {
                        for (offset, row) in rows.chunks_exact_mut(width).enumerate() {
                            update(task * ROWS_A_TASK + offset, row);
                        }
                    },
                );
            });
    }

    /// `sparse` times the matrix whose rows of `width` values are `dense`.
    pub fn sparse_product(sparse: &Sparse, dense: &[f32], width: usize) -> Self {
        Matrix::from_rows(
            sparse.rows(),
            width,
            #[inline(always)]
            |row, sum| add_rows(sum, dense, sparse.row(row)),
        )
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub fn into_values(self) -> Vec<f32> {
        self.values
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.width..][..self.width]
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    /// The chosen rows, in the order given.
    pub fn select(&self, rows: &[u32]) -> Self {
        Matrix::gather(&self.values, self.width, rows)
    }

    /// The chosen rows of the matrix whose rows of `width` values are `dense`.
    pub fn gather(dense: &[f32], width: usize, rows: &[u32]) -> Self {
        let mut values = Vec::with_capacity(rows.len() * width);
        for &row in rows {
            values.extend_from_slice(&dense[row as usize * width..][..width]);
        }
        Matrix::new(values, width)
    }

    /// The matrix must have a row.
    pub fn transposed(&self) -> Self {
        let mut values = Vec::with_capacity(self.values.len());
        for column in 0..self.width {
            values.extend(self.rows().map(|row| row[column]));
        }
        Matrix::new(values, self.height())
    }

    pub fn product(&self, right: &Matrix) -> Self {
        let mut product = Matrix::zeros(self.height(), right.width);
        (product.values.par_chunks_mut(ROWS_A_TASK * right.width))
            .zip(self.values.par_chunks(ROWS_A_TASK * self.width))
            .for_each(|(sums, rows)| multiply_add(sums, rows, right));
        product
    }

    /// The mean of the rows.
    pub fn mean(&self) -> Vec<f32> {
        let mut sums = vec![0.0f64; self.width];
        for row in self.rows() {
            sums.iter_mut()
                .zip(row)
                .for_each(|(sum, &value)| *sum += f64::from(value));
        }
        sums.iter()
            .map(|sum| (sum / self.height().max(1) as f64) as f32)
            .collect()
    }

    /// These rows under the rotation or reflection that brings them nearest to those of `goal`.
    pub fn rotated_towards(&self, goal: &Matrix) -> Self {
        let products = self
            .transposed()
            .product(goal)
            .values
            .into_iter()
            .map(f64::from);
        let parts = DMatrix::from_row_iterator(self.width, self.width, products).svd(true, true);
        let rotation = (parts.u.zip(parts.v_t)).map(|(left, right)| (left * right).transpose());
        let rotation = rotation.expect("both sides were asked for");
        self.product(&Matrix::new(
            rotation.iter().map(|&value| value as f32).collect(),
            self.width,
        ))
    }

    /// Centres the columns, then mixes them until they are uncorrelated and of variance one.
    pub fn whitened(mut self) -> Self {
        let mean = self.mean();
        self.update_rows(|_, row| add_scaled(row, -1.0, &mean));
        let width = self.width;
        let parts: Vec<Matrix> = (self.values.par_chunks(16 * ROWS_A_TASK * width))
            .map(|rows| {
                let part = Matrix::new(rows.to_vec(), width);
                part.transposed().product(&part)
            })
            .collect();
        let covariance = DMatrix::from_fn(width, width, |row, column| {
            let terms = parts.iter().map(|part| f64::from(part.row(row)[column]));
            terms.sum::<f64>() / self.height() as f64
        });
        self.product(&whitening(&covariance).transposed())
    }
}

/// `sums += left × right`, where `sums` and `left` are rows laid end to end.
#[inline(always)]
pub(crate) fn multiply_add(sums: &mut [f32], left: &[f32], right: &Matrix) {
    kernels::multiply_add(sums, left, &right.values, right.width);
}

/// The inverse of the Cholesky factor, with a row of zeros for each axis that adds nothing to the earlier ones.
fn whitening(covariance: &DMatrix<f64>) -> Matrix {
    let width = covariance.nrows();
    // An axis with no variance left gets the greatest, which takes it out of every later axis.
    let factor = Cholesky::new_with_substitute(covariance.clone(), f64::MAX)
        .expect("the substitute is positive")
        .unpack();
    let mut inverse = DMatrix::identity(width, width);
    factor.solve_lower_triangular_unchecked_mut(&mut inverse);
    Matrix::from_rows(width, width, |axis, row| {
        if factor[(axis, axis)].powi(2) > 1e-4 * covariance[(axis, axis)] {
            (0..width).for_each(|column| row[column] = inverse[(axis, column)] as f32);
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Seed;

    #[test]
    fn products_equal_the_naive_sums_at_any_size() {
        let random = &mut Seed(2).generator();
        for case in 0..200 {
            let [height, inner, width] = [(); 3].map(|()| random.random_range(1..45));
            let width = if case % 50 == 0 { width + 2020 } else { width };
            let left = Matrix::random(height, inner, 1.0, random);
            let right = Matrix::random(inner, width, 1.0, random);
            let sparse =
                Sparse::from_rows(inner, left.rows().map(|row| (0..).zip(row.iter().copied())));
            let by_rows = Matrix::sparse_product(&sparse, right.values(), width);
            let (product, columns) = (left.product(&right), right.transposed());
            for (row, column) in
                (0..height).flat_map(|row| (0..width).map(move |column| (row, column)))
            {
                let naive: f32 = (0..inner)
                    .map(|at| left.row(row)[at] * right.row(at)[column])
                    .sum();
                assert!((product.row(row)[column] - naive).abs() < 1e-4);
                assert!((dot(left.row(row), columns.row(column)) - naive).abs() < 1e-4);
                assert!((by_rows.row(row)[column] - naive).abs() < 1e-4);
            }
        }
    }

    #[test]
    fn a_rotation_is_undone() {
        let goal = Matrix::random(50, 2, 1.0, &mut Seed(3).generator());
        let rotated = goal.product(&Matrix::new(vec![0.6, 0.8, -0.8, 0.6], 2));
        let back = rotated.rotated_towards(&goal);
        assert!((back.values().iter().zip(goal.values())).all(|(a, b)| (a - b).abs() < 1e-4));
    }

    #[test]
    fn whitening_leaves_an_identity_covariance_and_drops_a_repeated_column() {
        let random = &mut Seed(1).generator();
        let mut mixed =
            Matrix::random(5000, 4, 1.0, random).product(&Matrix::random(4, 4, 3.0, random));
        mixed.update_rows(|_, row| row[1] = row[0] + 7.0);
        let white = mixed.whitened();
        let covariance = white.transposed().product(&white);
        for (index, value) in covariance.values().iter().enumerate() {
            let expected = f32::from([0, 10, 15].contains(&index));
            assert!((value / 5000.0 - expected).abs() < 1e-2, "{covariance:?}");
        }
    }
}
