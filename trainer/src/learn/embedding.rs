//! Trained floats, and the record of how training went.

use candle_core::Tensor;

use crate::error::{Result, require};
use crate::math::dense::{Matrix, add_scaled};

/// Floats that score as a model does: score(a→b) = 2 (T a)·b + bias(b).
#[derive(Clone)]
pub(crate) struct FloatModel {
    pub vectors: Matrix,
    pub bias: Vec<f32>,
    /// T, in a directed graph. With an order, the users' rows are turned already.
    pub turn: Option<Matrix>,
}

impl FloatModel {
    pub fn new(vectors: Matrix, bias: Vec<f32>) -> Self {
        FloatModel {
            vectors,
            bias,
            turn: None,
        }
    }

    /// The vectors with which `nodes` ask.
    pub fn queries(&self, nodes: &[u32]) -> Matrix {
        let own = self.vectors.select(nodes);
        match &self.turn {
            Some(turn) => own.product(&turn.transposed()),
            None => own,
        }
    }

    /// From rows of a vector and then its bias.
    pub fn from_rows(rows: &Matrix) -> Self {
        let dims = rows.width() - 1;
        let vector = |node, row: &mut [f32]| row.copy_from_slice(&rows.row(node)[..dims]);
        let bias = rows.rows().map(|row| row[dims]).collect();
        FloatModel::new(Matrix::from_rows(rows.height(), dims, vector), bias)
    }

    /// A row for each of `nodes`: its vector, and then its bias.
    pub fn rows(&self, nodes: &[u32]) -> Matrix {
        let dims = self.vectors.width();
        Matrix::from_rows(nodes.len(), dims + 1, |place, row| {
            row[..dims].copy_from_slice(self.vectors.row(nodes[place] as usize));
            row[dims] = self.bias[nodes[place] as usize];
        })
    }

    /// A function that gives a row of every node's score for each of its queries.
    pub fn scorer(&self) -> impl Fn(&[u32]) -> Matrix + Sync {
        let mut doubled = self.vectors.transposed();
        doubled
            .values_mut()
            .iter_mut()
            .for_each(|value| *value *= 2.0);
        move |queries| {
            let mut scores = self.queries(queries).product(&doubled);
            scores.update_rows(|_, row| add_scaled(row, 1.0, &self.bias));
            scores
        }
    }
}

/// One point of the training curve.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct CurvePoint {
    pub step: usize,
    /// The mean since the last point.
    pub loss: f32,
    /// NDCG with no cut-off on the validation pairs, while there are any.
    pub validation: Option<f32>,
}

impl CurvePoint {
    /// The `losses` of the steps since the last one wait on the device until now, since reading one stalls a GPU.
    pub(super) fn after(step: usize, losses: &[Tensor], validation: Option<f32>) -> Result<Self> {
        let loss = Tensor::stack(losses, 0)?.mean_all()?.to_scalar::<f32>()?;
        check_finite(&[loss])?;
        Ok(CurvePoint {
            step,
            loss,
            validation,
        })
    }
}

/// How far a network has come.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Course {
    pub curve: Vec<CurvePoint>,
    /// The best validation score so far, and its step.
    pub best: (f32, usize),
}

impl Course {
    pub fn steps(&self) -> usize {
        self.curve.last().map_or(0, |point| point.step)
    }
}

/// Fails if training diverged.
pub(super) fn check_finite(values: &[f32]) -> Result<()> {
    require!(values.iter().all(|value| value.is_finite()), Failed, "training diverged, so no model was written";
        "check the weights and attributes for extreme values, or try another <seed>");
    Ok(())
}
