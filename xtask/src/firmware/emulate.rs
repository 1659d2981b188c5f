//! `cargo xtask qemu`: the firmware on an emulated board, for `sneq device` to talk to.

use std::env;
use std::os::unix::fs::FileTypeExt;
use std::path::{self, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::cores::Core;
use super::qemu::Machine;
use super::toolchain::{KEY_VARIABLE, Toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// The core to emulate
    #[arg(long, default_value = "m4")]
    core: Core,
    /// Where the UART appears
    #[arg(long, value_name = "PATH", default_value = "sneq.sock")]
    socket: PathBuf,
    /// Start with this image from `sneq export --as hex` in flash
    #[arg(long, value_name = "FILE")]
    hex: Option<PathBuf>,
    /// Build it with this public key, so that it takes only signed files [default: SNEQ_PUBLIC_KEY]
    #[arg(long, value_name = "KEY.pub")]
    key: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let socket = args.socket.display();
    // QEMU replaces whatever has that name.
    ensure!(
        (args.socket.metadata().ok()).is_none_or(|found| found.file_type().is_socket()),
        "{socket} exists and is no socket; choose another --socket"
    );
    let key = args
        .key
        .or_else(|| env::var_os(KEY_VARIABLE).map(PathBuf::from));
    let key = key.map(path::absolute).transpose()?;
    let mut machine = Machine::firmware(&Toolchain::new()?, args.core, key.as_deref())?;
    if let Some(image) = &args.hex {
        machine = machine.load_hex(&path::absolute(image)?);
    }
    let running = machine.serve(&args.socket, Stdio::inherit)?;
    let board = args.core.board().name;
    eprintln!(
        "{board} is running; try `sneq device --port {socket} info`, and stop it with Ctrl-C"
    );
    running.wait(Duration::MAX).map(drop)
}
