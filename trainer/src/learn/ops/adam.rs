//! Adam, on a whole table or on the rows that a batch touched.

use std::sync::Mutex;

use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Tensor, Var, bail};
use candle_nn::Optimizer;
use rayon::prelude::*;

use super::engine::{OpForm, send, with_values};
use crate::math::dense::vectorised;

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.99;
const EPSILON: f32 = 1e-8;
/// Added to the moments, which would otherwise decay into slow subnormal numbers.
const FLOOR: f32 = 1e-30;

/// An optimiser that works in place, and can update some rows alone.
pub(crate) struct Adam {
    tables: Vec<(Var, AdamMoments)>,
    rate: f64,
    steps: i32,
}

/// The running means of the gradient and of its square.
enum AdamMoments {
    Fused(Mutex<[Vec<f32>; 2]>),
    Plain([Tensor; 2]),
}

impl Optimizer for Adam {
    /// The learning rate, and the form of the update.
    type Config = (f64, OpForm);

    fn new(tables: Vec<Var>, (rate, form): Self::Config) -> Result<Self> {
        let at_rest = |table: Var| {
            let zeros = || table.zeros_like()?.contiguous();
            let moments = match form {
                OpForm::Fused => {
                    AdamMoments::Fused(Mutex::new([(); 2].map(|()| vec![0.0; table.elem_count()])))
                }
                OpForm::Plain => AdamMoments::Plain([zeros()?, zeros()?]),
            };
            Ok((table, moments))
        };
        let tables = tables.into_iter().map(at_rest).collect::<Result<_>>()?;
        Ok(Adam {
            tables,
            rate,
            steps: 0,
        })
    }

    fn step(&mut self, gradients: &GradStore) -> Result<()> {
        let rate = self.next_rate();
        self.tables.iter_mut().try_for_each(|(table, moments)| {
            moments.update(table, None, gradient_of(table, gradients)?, rate)
        })
    }

    fn learning_rate(&self) -> f64 {
        self.rate
    }

    fn set_learning_rate(&mut self, rate: f64) {
        self.rate = rate;
    }
}

impl Adam {
    /// Updates some distinct, ascending `rows` of its one table, by a `gradient` that is as small as they are.
    pub fn step_rows(&mut self, rows: &[u32], gradient: Tensor) -> Result<()> {
        let rate = self.next_rate();
        let (table, moments) = &mut self.tables[0];
        moments.update(table, Some(rows), gradient, rate)
    }

    /// Each table, and then its two moments.
    pub fn state(&self) -> Result<Vec<Tensor>> {
        let mut state = Vec::new();
        for (table, moments) in &self.tables {
            state.push(table.as_detached_tensor());
            match moments {
                AdamMoments::Fused(moments) => {
                    for values in &*moments.lock().expect("no update panics") {
                        state.push(Tensor::from_slice(values, table.shape(), table.device())?);
                    }
                }
                AdamMoments::Plain(moments) => state.extend(moments.clone()),
            }
        }
        Ok(state)
    }

    /// Goes back to the [`state`](Self::state) that it had after so many `steps`.
    pub fn restore(&mut self, state: &[Tensor], steps: usize) -> Result<()> {
        if state.len() != 3 * self.tables.len() {
            bail!("it holds another network");
        }
        for ((table, moments), [values, mean, square]) in
            self.tables.iter_mut().zip(state.as_chunks().0)
        {
            let here = |saved: &Tensor| saved.reshape(table.shape())?.to_device(table.device());
            let flat = |saved| here(saved)?.flatten_all()?.to_vec1();
            table.set(&here(values)?)?;
            *moments = match moments {
                AdamMoments::Fused(_) => {
                    AdamMoments::Fused(Mutex::new([flat(mean)?, flat(square)?]))
                }
                AdamMoments::Plain(_) => AdamMoments::Plain([here(mean)?, here(square)?]),
            };
        }
        self.steps = steps as i32;
        Ok(())
    }

    /// Counts a step, and corrects its rate for the moments' start at zero.
    fn next_rate(&mut self) -> f32 {
        self.steps += 1;
        self.rate as f32 * (1.0 - SQUARE_DECAY.powi(self.steps)).sqrt()
            / (1.0 - MEAN_DECAY.powi(self.steps))
    }
}

impl AdamMoments {
    fn update(
        &mut self,
        variable: &Var,
        rows: Option<&[u32]>,
        gradient: Tensor,
        rate: f32,
    ) -> Result<()> {
        let table = variable.as_detached_tensor();
        match (self, rows) {
            (AdamMoments::Fused(moments), _) => with_values(&gradient, |gradient| {
                table.inplace_op1(&FusedStep {
                    moments,
                    rows,
                    gradient,
                    rate,
                })
            })?,
            (AdamMoments::Plain(moments), None) => {
                let [values, mean, square] =
                    plain_step([&table, &moments[0], &moments[1]], &gradient, rate)?;
                *moments = [mean, square];
                variable.set(&values)
            }
            (AdamMoments::Plain([mean, square]), Some(rows)) => {
                let rows = send(rows.to_vec(), rows.len(), table.device())?;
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
pub(crate) fn gradient_of(variable: &Var, gradients: &GradStore) -> Result<Tensor> {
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
        let mut spans = (values.chunks_mut(span))
            .zip(means.chunks_mut(span))
            .zip(squares.chunks_mut(span));
        let touched: Vec<_> = match self.rows {
            None => spans.collect(),
            Some(rows) => {
                let mut passed = 0;
                let skip_to = |&row: &u32| {
                    spans.nth((row - std::mem::replace(&mut passed, row + 1)) as usize)
                };
                rows.iter().filter_map(skip_to).collect()
            }
        };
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
