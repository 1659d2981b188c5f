//! Set-up, firmware runs and benchmarks: `cargo xtask --help`.

use anyhow::Result;
use clap::Parser;

mod api;
mod bench;
mod cuda;
mod demo_data;
mod firmware;
mod install;
mod python;
mod shell;
mod wheel;

/// Chores of the sneq repository.
#[derive(Parser)]
enum Task {
    /// Check that the public API still has all that the last release had
    Api,
    /// Measure sneq beside its peers, and rewrite the tables of docs/benchmarks.md
    Bench(bench::Args),
    /// Make an archive of the C library, for programs that are built with no Rust
    CPackage(firmware::c_package::Args),
    /// Build and check the CUDA trainer
    #[command(subcommand)]
    Cuda(cuda::Task),
    /// Derive the demo's graph from apt's list of Debian's packages
    DemoData(demo_data::Args),
    /// Install sneq from git and from its packages, and run each one's demo
    InstallCheck,
    /// Run ruff on all Python, and mypy on all but the tests
    LintPython,
    /// Build the Python package, test it, and install it from its wheel and from git
    Python(wheel::Args),
    /// Build the firmware, run it in emulators, and check its answers and its budgets
    Firmware(firmware::Args),
    /// Run the firmware in QEMU, with its UART on a socket for `sneq device`
    Qemu(firmware::emulate::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Api => api::check(),
        Task::Bench(args) => bench::run(args),
        Task::CPackage(args) => firmware::c_package::run(args),
        Task::Cuda(task) => cuda::run_task(task),
        Task::DemoData(args) => demo_data::run(&args),
        Task::InstallCheck => install::check(),
        Task::LintPython => python::lint(),
        Task::Python(args) => wheel::check(&args),
        Task::Firmware(args) => firmware::run(args),
        Task::Qemu(args) => firmware::emulate::run(args),
    }
}
