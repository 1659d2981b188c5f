//! The `sneq` command.

/// Training frees and takes large tensors at every step, which the system's allocator maps afresh each time.
#[cfg(feature = "train")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    sneq::run_command_line()
}
