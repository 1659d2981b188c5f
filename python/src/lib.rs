//! `sneq._sneq`, which the Python package calls. Each function reads its arguments and calls the library.

mod asking;
mod call;
mod cluster;
mod device;
mod errors;
mod export;
mod learn;
mod model;
mod monitor;
mod options;
mod reading;
mod signing;
mod source;

use std::ffi::OsString;

use pyo3::prelude::*;

/// As in the command: training frees and takes large tensors at every step.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `sneq` command, and returns its exit code.
#[pyfunction]
fn run_command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| sneq::run_command_line_with(arguments))
}

#[pymodule]
mod _sneq {
    #[pymodule_export]
    use super::{
        cluster::Clustering,
        device::Device,
        learn::{evaluate, pack, train},
        model::Model,
        monitor::{Monitor, Verdicts},
        run_command_line,
        signing::{check_signature_kept, keygen, sign, verify},
        source::Source,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
