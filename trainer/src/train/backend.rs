//! Choosing the device.

use anyhow::{Context, Result, ensure};
use candle_core::Device;

use super::Backend;
use super::ops::{Engine, Form};

impl Backend {
    pub(crate) fn engine(self) -> Result<Engine> {
        let cpu = Engine::new(Device::Cpu, Form::Fused);
        match self {
            Backend::Cpu => Ok(cpu),
            Backend::Cuda => cuda(),
            Backend::Auto => Ok(cuda().unwrap_or(cpu)),
        }
    }
}

fn cuda() -> Result<Engine> {
    ensure!(
        cfg!(feature = "cuda"),
        "this sneq was built for the CPU alone; for a GPU, run `cargo xtask cuda build` in a checkout, \
         or install with `--features cuda` where the CUDA toolkit is"
    );
    let device = Device::new_cuda(0)
        .context("cannot open a CUDA GPU; check `nvidia-smi`, or use --backend cpu")?;
    #[cfg(feature = "cuda")]
    make_allocation_cheap(device.as_cuda_device()?)?;
    Ok(Engine::new(device, Form::Plain))
}

/// Every op allocates its result. By default that makes two events, and freed memory goes back to the driver.
#[cfg(feature = "cuda")]
#[allow(unsafe_code)]
fn make_allocation_cheap(device: &candle_core::CudaDevice) -> Result<()> {
    use candle_core::cuda::cudarc::driver::{result, sys::CUmemPool_attribute};

    // SAFETY: events order one stream after another, and all of training runs on this thread's stream.
    unsafe { device.disable_event_tracking() };
    let mut bytes_kept = u64::MAX;
    // SAFETY: the device is open, and this attribute is a u64.
    unsafe {
        let pool = result::device::get_mem_pool(device.cuda_stream().context().cu_device())?;
        let attribute = CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        result::mem_pool::set_attribute(pool, attribute, (&raw mut bytes_kept).cast())?;
    }
    Ok(())
}
