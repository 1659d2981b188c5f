//! A sparse matrix times a dense tensor, with its gradient.

use std::sync::{Arc, OnceLock};

use candle_core::{Device, Result, Tensor};
use sneq_input::{Sparse, SparseRows};

use super::attach::Output;
use super::engine::{OpForm, with_values};
use crate::math::dense::Matrix;

/// A sparse matrix and its transpose, prepared on the host, on any thread.
#[derive(Clone)]
pub(crate) struct SparseMap {
    forward: Arc<Product>,
    backward: Arc<Product>,
}

impl SparseMap {
    pub fn new(matrix: Sparse, form: OpForm) -> Self {
        let backward = Arc::new(Product::new(matrix.transposed(), form));
        SparseMap {
            forward: Arc::new(Product::new(matrix, form)),
            backward,
        }
    }

    /// For a matrix that is its own transpose.
    pub fn symmetric(matrix: Sparse, form: OpForm) -> Self {
        let forward = Arc::new(Product::new(matrix, form));
        SparseMap {
            backward: forward.clone(),
            forward,
        }
    }

    /// The map that picks `rows` from a tensor of `height` rows.
    pub fn selection(rows: impl IntoIterator<Item = u32>, height: usize, form: OpForm) -> Self {
        let rows = rows.into_iter().map(|row| [(row, 1.0)]);
        SparseMap::new(Sparse::from_rows(height, rows), form)
    }

    pub fn apply(&self, dense: &Tensor) -> Result<Tensor> {
        let backward = self.backward.clone();
        self.forward
            .apply(&dense.detach())?
            .attach(dense, move |_, gradient| backward.apply(gradient))
    }
}

enum Product {
    Fused(Sparse),
    /// CUDA's `index_add` runs on one thread a column, so the plain form only ever gathers.
    Plain(Vec<Level>),
}

impl Product {
    fn new(matrix: Sparse, form: OpForm) -> Self {
        match form {
            OpForm::Fused => Product::Fused(matrix),
            OpForm::Plain => Product::Plain(levels(matrix)),
        }
    }

    fn apply(&self, dense: &Tensor) -> Result<Output> {
        match self {
            Product::Fused(matrix) => {
                let width = dense.dim(1)?;
                with_values(dense, |values| {
                    Output::Host(Matrix::sparse_product(matrix, values, width))
                })
            }
            Product::Plain(levels) => levels
                .iter()
                .try_fold(dense.contiguous()?, |sums, level| level.apply(&sums))
                .map(Output::Device),
        }
    }
}

/// The index at which `index_select` gives zeros.
const NOTHING: u32 = u32::MAX;
/// The entries that one level adds up.
const LANES: usize = 4;

/// Gathers rows, scales them, and adds up each run of `lanes`. The rows are listed lane by lane.
struct Level {
    lanes: usize,
    rows: Vec<u32>,
    /// `None` when every weight is one.
    weights: Option<Vec<f32>>,
    uploaded: OnceLock<(Tensor, Option<Tensor>)>,
}

/// Cuts the rows into runs of equal length, then sums each row's runs in the same way, until one is left.
fn levels(mut matrix: Sparse) -> Vec<Level> {
    let mut levels = Vec::new();
    while matrix.max_outer_nnz() > 1 {
        let rows = 0..matrix.rows();
        let runs: Vec<_> = rows
            .flat_map(|row| {
                matrix
                    .columns(row)
                    .chunks(LANES)
                    .zip(matrix.values(row).chunks(LANES))
            })
            .collect();
        levels.push(Level::new(&runs, LANES));
        let mut end = 0;
        let runs_of = |row: usize| {
            let first = end;
            end += matrix.columns(row).len().div_ceil(LANES) as u32;
            (first..end).map(|run| (run, 1.0))
        };
        matrix = Sparse::from_rows(runs.len(), (0..matrix.rows()).map(runs_of));
    }
    let rows: Vec<_> = (0..matrix.rows())
        .map(|row| (matrix.columns(row), matrix.values(row)))
        .collect();
    levels.push(Level::new(&rows, 1));
    levels
}

impl Level {
    fn new(runs: &[(&[u32], &[f32])], lanes: usize) -> Self {
        let places = || (0..lanes).flat_map(|lane| runs.iter().map(move |run| (lane, run)));
        let is_weighted = runs
            .iter()
            .any(|run| run.1.iter().any(|&weight| weight != 1.0));
        Level {
            lanes,
            rows: places()
                .map(|(lane, run)| run.0.get(lane).copied().unwrap_or(NOTHING))
                .collect(),
            weights: is_weighted.then(|| {
                places()
                    .map(|(lane, run)| run.1.get(lane).copied().unwrap_or(0.0))
                    .collect()
            }),
            uploaded: OnceLock::new(),
        }
    }

    fn upload(&self, device: &Device) -> Result<&(Tensor, Option<Tensor>)> {
        if let Some(uploaded) = self.uploaded.get() {
            return Ok(uploaded);
        }
        let rows = Tensor::from_slice(&self.rows, self.rows.len(), device)?;
        let weights = self
            .weights
            .as_ref()
            .map(|weights| Tensor::from_slice(weights, (weights.len(), 1), device));
        let uploaded = (rows, weights.transpose()?);
        Ok(self.uploaded.get_or_init(|| uploaded))
    }

    fn apply(&self, dense: &Tensor) -> Result<Tensor> {
        let (rows, weights) = self.upload(dense.device())?;
        let mut sums = dense.index_select(rows, 0)?;
        if let Some(weights) = weights {
            sums = sums.broadcast_mul(weights)?;
        }
        for _ in 0..self.lanes.ilog2() {
            let half = sums.dim(0)? / 2;
            sums = (sums.narrow(0, 0, half)? + sums.narrow(0, half, half)?)?;
        }
        Ok(sums)
    }
}
