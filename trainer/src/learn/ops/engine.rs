//! Where tensors live, and moving them to and from the host's matrices.

use std::cell::Cell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use candle_core::{CpuStorage, Device, Result, Shape, Storage, Tensor, Var, WithDType};

use crate::error::Error;
use crate::math::dense::Matrix;

impl From<candle_core::Error> for Error {
    fn from(cause: candle_core::Error) -> Self {
        Error::failed(cause)
    }
}

/// Which of the two forms the ops take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OpForm {
    Fused,
    Plain,
}

/// Where tensors live, and the form of the ops there.
#[derive(Clone, Debug)]
pub(crate) struct Engine {
    pub device: Device,
    pub form: OpForm,
    /// The time spent on training steps so far.
    pub stepping: Cell<Duration>,
}

impl Engine {
    pub fn new(device: Device, form: OpForm) -> Self {
        Engine {
            device,
            form,
            stepping: Cell::default(),
        }
    }

    /// Runs `steps` until the device has finished them, and counts their time.
    pub fn timed<R>(&self, steps: impl FnOnce() -> crate::Result<R>) -> crate::Result<R> {
        let start = Instant::now();
        let result = steps()?;
        self.device.synchronize()?;
        self.stepping.update(|spent| spent + start.elapsed());
        Ok(result)
    }

    /// A table to train, from its first values.
    pub fn variable(&self, start: Matrix) -> Result<Var> {
        Var::from_tensor(&upload(start, &self.device)?)
    }
}

#[cfg(test)]
thread_local! {
    /// The bytes that this thread has given to [`send`].
    pub(crate) static SENT: Cell<usize> = const { Cell::new(0) };
}

/// The one way by which values go to the device, so that a test can count them.
pub(crate) fn send<T: WithDType>(
    values: Vec<T>,
    shape: impl Into<Shape>,
    device: &Device,
) -> Result<Tensor> {
    #[cfg(test)]
    SENT.set(SENT.get() + size_of_val(&values[..]));
    Tensor::from_vec(values, shape.into(), device)
}

/// Values that go to the device when they are first used, and stay there.
pub(super) struct Resident<T> {
    pub values: Vec<T>,
    sent: OnceLock<Tensor>,
}

impl<T: WithDType> Resident<T> {
    pub fn new(values: Vec<T>) -> Self {
        let sent = OnceLock::new();
        Resident { values, sent }
    }

    pub fn on(&self, device: &Device) -> Result<&Tensor> {
        if let Some(tensor) = self.sent.get() {
            return Ok(tensor);
        }
        let tensor = send(self.values.clone(), self.values.len(), device)?;
        Ok(self.sent.get_or_init(|| tensor))
    }
}

pub(super) fn upload(matrix: Matrix, device: &Device) -> Result<Tensor> {
    let shape = (matrix.height(), matrix.width());
    send(matrix.into_values(), shape, device)
}

pub(crate) fn download(tensor: &Tensor) -> Result<Matrix> {
    Ok(Matrix::new(
        tensor.flatten_all()?.to_vec1()?,
        tensor.dim(1)?,
    ))
}

/// Lends the values of a CPU tensor, row by row.
pub(super) fn with_values<R>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> R) -> Result<R> {
    let tensor = tensor.detach().contiguous()?;
    let (storage, layout) = tensor.storage_and_layout();
    match &*storage {
        Storage::Cpu(CpuStorage::F32(values)) => Ok(read(
            &values[layout.start_offset()..][..tensor.elem_count()],
        )),
        _ => candle_core::bail!("a fused op needs f32 values on the CPU"),
    }
}
