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
    Ok(Engine::new(device, Form::Plain))
}
