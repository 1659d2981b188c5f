//! Adam, on a whole table or on the rows that a batch touched.

use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Tensor, Var, bail};
use rayon::prelude::*;
use std::sync::Mutex;

use super::{Engine, Form, with_values};
use crate::math::dense::{Matrix, vectorised};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.99;
const EPSILON: f32 = 1e-8;
/// Added to the moments, which would otherwise decay into slow subnormal numbers.
const FLOOR: f32 = 1e-30;

/// A trained table with its optimiser's state.
pub(crate) struct Parameter {
    table: Var,
    moments: Moments,
    steps: i32,
}

/// The running means of the gradient and of its square.
enum Moments {
    Fused(Mutex<[Vec<f32>; 2]>),
    Plain([Tensor; 2]),
}

impl Parameter {
    pub fn new(start: Matrix, engine: &Engine) -> Result<Self> {
        let table = Var::from_tensor(&engine.upload(start)?)?;
        let zeros = || table.zeros_like()?.contiguous();
        let moments = match engine.form {
            Form::Fused => {
                Moments::Fused(Mutex::new([(); 2].map(|()| vec![0.0; table.elem_count()])))
            }
            Form::Plain => Moments::Plain([zeros()?, zeros()?]),
        };
        Ok(Parameter {
            table,
            moments,
            steps: 0,
        })
    }

    pub fn tensor(&self) -> &Tensor {
        self.table.as_tensor()
    }

    /// A copy of some distinct, ascending rows, whose gradient stays as small as they are.
    pub fn lend_rows(&self, rows: &[u32]) -> Result<Var> {
        let rows = Tensor::from_slice(rows, rows.len(), self.table.device())?;
        Var::from_tensor(&self.table.as_tensor().detach().index_select(&rows, 0)?)
    }

    pub fn step(&mut self, gradients: &GradStore, rate: f32) -> Result<()> {
        self.update(None, gradient_of(&self.table, gradients)?, rate)
    }

    /// Updates only the `rows` that were lent as `lent`.
    pub fn step_rows(
        &mut self,
        rows: &[u32],
        lent: &Var,
        gradients: &GradStore,
        rate: f32,
    ) -> Result<()> {
        self.update(Some(rows), gradient_of(lent, gradients)?, rate)
    }

    fn update(&mut self, rows: Option<&[u32]>, gradient: Tensor, rate: f32) -> Result<()> {
        self.steps += 1;
        let rate = rate * (1.0 - SQUARE_DECAY.powi(self.steps)).sqrt()
            / (1.0 - MEAN_DECAY.powi(self.steps));
        let table = self.table.as_tensor().detach();
        match (&mut self.moments, rows) {
            (Moments::Fused(moments), _) => with_values(&gradient, |gradient| {
                table.inplace_op1(&FusedStep {
                    moments,
                    rows,
                    gradient,
                    rate,
                })
            })?,
            (Moments::Plain(moments), None) => {
                let [values, mean, square] =
                    plain_step([&table, &moments[0], &moments[1]], &gradient, rate)?;
                *moments = [mean, square];
                self.table.set(&values)
            }
            (Moments::Plain([mean, square]), Some(rows)) => {
                let rows = Tensor::from_slice(rows, rows.len(), table.device())?;
                let tables = [&table, &*mean, &*square];
                let [values, mean, square] = tables.map(|table| table.index_select(&rows, 0));
                let updated = plain_step([&values?, &mean?, &square?], &gradient, rate)?;
                let places = rows
                    .unsqueeze(1)?
                    .broadcast_as(gradient.shape())?
                    .contiguous()?;
                tables
                    .iter()
                    .zip(&updated)
                    .try_for_each(|(table, updated)| table.scatter_set(&places, updated, 0))
            }
        }
    }
}

/// Some of candle's ops silently pass no gradient, so a missing one is an error.
fn gradient_of(variable: &Var, gradients: &GradStore) -> Result<Tensor> {
    match gradients.get(variable) {
        Some(gradient) => Ok(gradient.detach()),
        None => bail!(
            "a parameter of shape {:?} got no gradient",
            variable.shape()
        ),
    }
}

fn plain_step(
    [values, mean, square]: [&Tensor; 3],
    gradient: &Tensor,
    rate: f32,
) -> Result<[Tensor; 3]> {
    let blend = |old: &Tensor, new: &Tensor, decay: f32| {
        old.affine(decay.into(), FLOOR.into())? + new.affine((1.0 - decay).into(), 0.0)?
    };
    let (mean, square) = (
        blend(mean, gradient, MEAN_DECAY)?,
        blend(square, &gradient.sqr()?, SQUARE_DECAY)?,
    );
    let change = (&mean / (square.sqrt()? + f64::from(EPSILON))?)?;
    Ok([(values - (change * f64::from(rate))?)?, mean, square])
}

struct FusedStep<'a> {
    moments: &'a Mutex<[Vec<f32>; 2]>,
    rows: Option<&'a [u32]>,
    gradient: &'a [f32],
    rate: f32,
}

impl InplaceOp1 for FusedStep<'_> {
    fn name(&self) -> &'static str {
        "adam"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        let (CpuStorage::F32(values), Ok(mut moments)) = (storage, self.moments.lock()) else {
            bail!("Adam needs f32 values")
        };
        let [means, squares] = &mut *moments;
        let span = if self.rows.is_some() {
            layout.dims()[1]
        } else {
            4096
        };
        let spans = values
            .chunks_mut(span)
            .zip(means.chunks_mut(span))
            .zip(squares.chunks_mut(span));
        let mut wanted = self.rows.map(|rows| rows.iter().peekable());
        let mut is_touched = |row: &u32| {
            wanted
                .as_mut()
                .is_none_or(|rows| rows.next_if_eq(&row).is_some())
        };
        let touched: Vec<_> = (0..)
            .zip(spans)
            .filter(|(row, _)| is_touched(row))
            .map(|(_, span)| span)
            .collect();
        let rate = self.rate;
        touched
            .into_par_iter()
            .zip(self.gradient.par_chunks(span))
            .for_each(|(((values, means), squares), gradient)| {
                vectorised(
                    #[inline(always)]
                    || {
                        for (((value, mean), square), &slope) in
                            values.iter_mut().zip(means).zip(squares).zip(gradient)
                        {
                            *mean = *mean * MEAN_DECAY + FLOOR + slope * (1.0 - MEAN_DECAY);
                            *square = *square * SQUARE_DECAY
                                + FLOOR
                                + slope * slope * (1.0 - SQUARE_DECAY);
                            *value -= rate * *mean / (square.sqrt() + EPSILON);
                        }
                    },
                );
            });
        Ok(())
    }
}
