//! The costly steps of training, each in two forms that agree: a fused op for the CPU, and a twin
//! in plain tensor ops for CUDA.

mod adam;
mod attach;
mod averaging;
mod contrast;
mod sparse_map;
#[cfg(test)]
mod tests;
mod unit;

use std::cell::Cell;
use std::time::{Duration, Instant};

use candle_core::{CpuStorage, Device, Result, Storage, Tensor};

pub(crate) use adam::Parameter;
pub(crate) use averaging::{Averaging, Neighbourhoods, Shares};
pub(crate) use contrast::{Contrast, Group};
pub(crate) use sparse_map::SparseMap;

use crate::math::dense::Matrix;

/// Which of the two forms the ops take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Fused,
    Plain,
}

/// Where tensors live, and the form of the ops there.
#[derive(Clone, Debug)]
pub(crate) struct Engine {
    pub device: Device,
    pub form: Form,
    /// The time spent on training steps so far.
    pub stepping: Cell<Duration>,
}

impl Engine {
    pub fn new(device: Device, form: Form) -> Self {
        Engine {
            device,
            form,
            stepping: Cell::default(),
        }
    }

    /// Runs `steps` until the device has finished them, and counts their time.
    pub fn timed<R>(&self, steps: impl FnOnce() -> anyhow::Result<R>) -> anyhow::Result<R> {
        let start = Instant::now();
        let result = steps()?;
        self.device.synchronize()?;
        self.stepping.update(|spent| spent + start.elapsed());
        Ok(result)
    }

    pub fn upload(&self, matrix: Matrix) -> Result<Tensor> {
        upload(matrix, &self.device)
    }
}

fn upload(matrix: Matrix, device: &Device) -> Result<Tensor> {
    let shape = (matrix.height(), matrix.width());
    Tensor::from_vec(matrix.into_values(), shape, device)
}

pub(crate) fn download(tensor: &Tensor) -> Result<Matrix> {
    Ok(Matrix::new(
        tensor.flatten_all()?.to_vec1()?,
        tensor.dim(1)?,
    ))
}

/// Lends the values of a CPU tensor, row by row.
fn with_values<R>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> R) -> Result<R> {
    let tensor = tensor.detach().contiguous()?;
    let (storage, layout) = tensor.storage_and_layout();
    match &*storage {
        Storage::Cpu(CpuStorage::F32(values)) => Ok(read(
            &values[layout.start_offset()..][..tensor.elem_count()],
        )),
        _ => candle_core::bail!("a fused op needs f32 values on the CPU"),
    }
}
