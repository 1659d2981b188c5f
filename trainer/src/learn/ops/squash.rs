//! The hyperbolic tangent of every value.

use candle_core::{Result, Tensor};

use super::attach::Output;
use super::engine::{OpForm, with_values};
use crate::math::dense::{Matrix, tanh};

impl OpForm {
    pub fn tanh(self, rows: &Tensor) -> Result<Tensor> {
        if self == OpForm::Plain {
            return rows.tanh();
        }
        let squashed = pairwise(rows, rows, |value, _| tanh(value))?;
        squashed.attach(rows, |squashed, gradient| {
            pairwise(squashed, gradient, |value, slope| {
                slope * (1.0 - value * value)
            })
        })
    }
}

#[inline(always)]
fn pairwise(
    first: &Tensor,
    second: &Tensor,
    join: impl Fn(f32, f32) -> f32 + Sync,
) -> Result<Output> {
    let (height, width) = first.dims2()?;
    with_values(first, |first| {
        with_values(second, |second| {
            Output::Host(Matrix::from_rows(
                height,
                width,
                #[inline(always)]
                |index, row| {
                    let pairs = first[index * width..].iter().zip(&second[index * width..]);
                    row.iter_mut()
                        .zip(pairs)
                        .for_each(|(value, (&a, &b))| *value = join(a, b));
                },
            ))
        })
    })?
}
