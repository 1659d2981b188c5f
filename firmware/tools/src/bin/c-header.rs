//! `c-header CRATE`: prints the C header of the library in the folder CRATE.

use std::path::PathBuf;
use std::{env, io};

use anyhow::{Context, Error, Result};
use cbindgen::{Builder, Config};

fn main() -> Result<()> {
    let library = PathBuf::from(env::args_os().nth(1).context("name the crate's folder")?);
    let config = Config::from_file(library.join("cbindgen.toml")).map_err(Error::msg)?;
    let builder = Builder::new().with_config(config);
    let header = builder.with_src(library.join("src/lib.rs")).generate()?;
    header.write(io::stdout());
    Ok(())
}
