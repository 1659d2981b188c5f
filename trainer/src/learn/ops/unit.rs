//! Scaling rows to unit length.

use candle_core::{Result, Tensor};

use super::attach::Output;
use super::engine::{OpForm, with_values};
use crate::math::dense::{Matrix, add_scaled, dot};

/// Added to squared lengths, so that a row of zeros has a gradient.
const SOFTENING: f32 = 1e-10;

impl OpForm {
    pub fn unit_rows(self, rows: &Tensor) -> Result<Tensor> {
        let (height, width) = rows.dims2()?;
        if self == OpForm::Plain {
            // A product sums each row and spreads the sum along it, in one kernel.
            let ones = Tensor::ones((width, width), rows.dtype(), rows.device())?.contiguous()?;
            return rows / (rows.sqr()?.matmul(&ones)? + f64::from(SOFTENING))?.sqrt()?;
        }
        let (scales, unit) = with_values(rows, |values| {
            let row = |index: usize| &values[index * width..][..width];
            let scales = Matrix::from_rows(height, 1, |index, scale| {
                scale[0] = (dot(row(index), row(index)) + SOFTENING).sqrt().recip();
            });
            let unit = Matrix::from_rows(height, width, |index, unit| {
                add_scaled(unit, scales.values()[index], row(index))
            });
            (scales, unit)
        })?;
        Output::Host(unit).attach(rows, move |unit, gradient| {
            with_values(unit, |unit| {
                with_values(gradient, |gradient| {
                    Output::Host(Matrix::from_rows(height, width, |index, across| {
                        let [unit, gradient] =
                            [unit, gradient].map(|values| &values[index * width..][..width]);
                        let scale = scales.values()[index];
                        add_scaled(across, scale, gradient);
                        add_scaled(across, -scale * dot(unit, gradient), unit);
                    }))
                })
            })?
        })
    }
}
