//! `sneq sign`, and what other commands do to a signature.

use std::path::PathBuf;

use anyhow::Result;

use super::files::{Files, say_written};
use super::terminal::progress;
use crate::ModelFile;
use crate::monitor::MonitorFile;
use crate::signing::{PrivateKey, warn_if_lost};

/// Sign a model or a monitor, for firmware that was built with the public key
#[derive(clap::Args)]
pub(super) struct Args {
    /// The model or the monitor. Any signature that it has is replaced
    file: PathBuf,
    /// The private key that `sneq keygen` wrote
    #[arg(long, value_name = "KEY")]
    key: PathBuf,
    /// Your number for this file. A device refuses any below that of the file that it uses
    #[arg(long, value_name = "N")]
    release: u32,
    /// The file to write, which may be the same file; `-` for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub(super) fn run(args: Args) -> Result<()> {
    let keys = [&args.key, &PrivateKey::public_path(&args.key)];
    let mut files = Files::claim([&args.output], keys)?;
    let (key, release) = (PrivateKey::read(&args.key)?, args.release);
    let signed = match MonitorFile::is_at(&args.file) {
        true => key.sign(MonitorFile::read(&args.file)?.view().as_bytes(), release)?,
        false => key.sign(ModelFile::read(&args.file)?.view().as_bytes(), release)?,
    };
    let what = format!(
        "release {release} in {} bytes, signed by {}",
        signed.len(),
        key.public()
    );
    files.put(&args.output, signed)?;
    files.write()?;
    say_written(&args.output, &what);
    Ok(())
}

/// [`ModelFile::without_names`], with a warning if that costs the signature.
pub(super) fn without_names(model: &ModelFile) -> Result<ModelFile> {
    let nameless = model.without_names()?;
    warn_if_lost(
        model,
        model.view().as_bytes(),
        nameless.view().as_bytes(),
        progress(),
    );
    Ok(nameless)
}
