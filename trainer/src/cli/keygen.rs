//! `sneq keygen`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::files::{is_piped, say_written, uninterrupted};
use crate::signing::PrivateKey;

/// Make a key for signing models and monitors
#[derive(clap::Args)]
pub(super) struct Args {
    /// The private key to write, which only you can read. The public key goes to KEY.pub. Neither may exist
    #[arg(short, long, value_name = "KEY")]
    output: PathBuf,
}

pub(super) fn run(Args { output }: Args) -> Result<()> {
    ensure!(
        !is_piped(&output),
        "a key is two files, so it cannot go to standard output; name a file"
    );
    let key = PrivateKey::generate()?;
    uninterrupted(|| key.save(&output))?;
    say_written(&output, "the private key; keep it secret, and keep a copy");
    let public = format!("the public key {}", key.public());
    say_written(&PrivateKey::public_path(&output), &public);
    Ok(())
}
