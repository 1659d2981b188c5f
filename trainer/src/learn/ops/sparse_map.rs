//! A sparse matrix times a dense tensor, with its gradient.

use std::sync::Arc;

use candle_core::{Result, Tensor};
use sneq_input::{Sparse, SparseRows};
use sprs::CsMatI;

use super::attach::Output;
use super::engine::{OpForm, with_values};
use super::gathers::Gathers;
use super::lottery::{Draw, Lottery};
use crate::math::dense::Matrix;
use crate::math::random::Generator;

/// A sparse matrix and its transpose, prepared on the host, on any thread.
#[derive(Clone)]
pub(crate) struct SparseMap {
    forward: Product,
    backward: Product,
}

/// A sparse matrix, ready to multiply by.
#[derive(Clone)]
pub(crate) enum Product {
    Fused(Arc<Sparse>),
    /// With the entries that are dropped from it.
    Plain(Arc<Gathers>, Option<Draw>),
}

impl SparseMap {
    pub fn new(matrix: Sparse, form: OpForm) -> Self {
        SparseMap {
            backward: Product::new(matrix.transposed(), form),
            forward: Product::new(matrix, form),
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

impl Product {
    pub fn new(matrix: Sparse, form: OpForm) -> Self {
        match form {
            OpForm::Fused => Product::Fused(Arc::new(matrix)),
            OpForm::Plain => Product::Plain(Arc::new(Gathers::new(&matrix, None)), None),
        }
    }

    /// The product with `dense`, through which no gradient passes.
    pub fn times(&self, dense: &Tensor) -> Result<Tensor> {
        self.apply(&dense.detach())?.into_tensor()
    }

    fn apply(&self, dense: &Tensor) -> Result<Output> {
        match self {
            Product::Fused(matrix) => {
                let width = dense.dim(1)?;
                with_values(dense, |values| {
                    Output::Host(Matrix::sparse_product(matrix, values, width))
                })
            }
            Product::Plain(gathers, dropped) => {
                gathers.times(dense, dropped.as_ref()).map(Output::Device)
            }
        }
    }
}

/// A matrix from which each step drops other entries. The rest are scaled up to make up for them.
pub(crate) struct Dropout {
    scaled: Sparse,
    lottery: Arc<Lottery>,
    /// In the plain form, the matrix and its transpose, which stay on the device.
    resident: Option<[Arc<Gathers>; 2]>,
}

impl Dropout {
    pub fn new(matrix: &Sparse, share: f32, form: OpForm, random: &mut Generator) -> Self {
        let scaled = matrix.map(|value| value / (1.0 - share));
        let resident = (form == OpForm::Plain).then(|| {
            let (starts, columns, _) = scaled.clone().into_raw_storage();
            let tickets = CsMatI::new(
                scaled.shape(),
                starts,
                columns,
                Vec::from_iter(0..scaled.nnz() as u32),
            );
            let turned = tickets.transpose_view().to_csr();
            [(&scaled, tickets), (&scaled.transposed(), turned)]
                .map(|(matrix, tickets)| Arc::new(Gathers::new(matrix, Some(tickets.data()))))
        });
        Dropout {
            lottery: Lottery::new(scaled.nnz(), share.into(), random),
            scaled,
            resident,
        }
    }

    pub fn draw(&self, random: &mut Generator) -> SparseMap {
        let dropped = self.lottery.draw(random);
        let Some(resident) = self.resident.clone() else {
            let mut tosses = dropped.tosses().iter();
            let kept = self
                .scaled
                .filter_map(|_, _, value| (tosses.next() == Some(&0)).then_some(value));
            return SparseMap::new(kept, OpForm::Fused);
        };
        let [forward, backward] =
            resident.map(|gathers| Product::Plain(gathers, Some(dropped.clone())));
        SparseMap { forward, backward }
    }
}
