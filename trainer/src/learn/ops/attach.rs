//! Joins a result that was computed outside candle's graph to it, with its own backward step.

use std::sync::Mutex;

use candle_core::backend::BackendStorage;
use candle_core::{
    CpuStorage, CudaStorage, CustomOp1, Layout, Result, Shape, Storage, Tensor, bail,
};

use super::engine::{download, upload};
use crate::math::dense::Matrix;

/// A finished result: on the host it moves into the graph, and on a device it is copied there.
pub(super) enum Output {
    Host(Matrix),
    Device(Tensor),
}

impl Output {
    /// The result as a function of `input`. `backward` takes the result and its gradient, and gives `input`'s.
    pub fn attach(
        self,
        input: &Tensor,
        backward: impl Fn(&Tensor, &Tensor) -> Result<Output> + Send + Sync + 'static,
    ) -> Result<Tensor> {
        input.apply_op1(Attached {
            output: Mutex::new(Some(self)),
            backward,
        })
    }

    pub fn into_tensor(self) -> Result<Tensor> {
        match self {
            Output::Host(matrix) => upload(matrix, &candle_core::Device::Cpu),
            Output::Device(tensor) => Ok(tensor),
        }
    }
}

struct Attached<F> {
    output: Mutex<Option<Output>>,
    backward: F,
}

impl<F> Attached<F> {
    fn take(&self) -> Option<Output> {
        self.output.lock().ok()?.take()
    }
}

impl<F: Fn(&Tensor, &Tensor) -> Result<Output>> CustomOp1 for Attached<F> {
    fn name(&self) -> &'static str {
        "attached"
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        let matrix = match self.take() {
            Some(Output::Host(matrix)) => matrix,
            Some(Output::Device(tensor)) => download(&tensor)?,
            None => bail!("an attached result was used twice"),
        };
        let shape = (matrix.height(), matrix.width()).into();
        Ok((CpuStorage::F32(matrix.into_values()), shape))
    }

    fn cuda_fwd(&self, _: &CudaStorage, _: &Layout) -> Result<(CudaStorage, Shape)> {
        if let Some(Output::Device(tensor)) = self.take()
            && let (storage, layout) = tensor.storage_and_layout()
            && let Storage::Cuda(storage) = &*storage
            && layout.contiguous_offsets() == Some((0, tensor.elem_count()))
        {
            return Ok((storage.try_clone(layout)?, tensor.shape().clone()));
        }
        bail!("an attached result must be whole, and on the GPU")
    }

    fn bwd(&self, _: &Tensor, result: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        (self.backward)(&result.detach(), gradient)?
            .into_tensor()
            .map(Some)
    }
}
