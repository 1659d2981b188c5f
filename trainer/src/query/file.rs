//! Reading a model file, with errors that say what to do.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use sneq_formats::model::{Error, Model};

/// Enough of a file to tell whether it is a model, and how long.
const FIRST_BYTES: u64 = 4096;

/// The bytes of a model file, which [`open`](Self::open) borrows.
pub(crate) struct ModelFile {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl ModelFile {
    /// Reads no further than the header says, so a huge file of another kind costs nothing.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> std::io::Result<Vec<u8>> {
            let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            file.by_ref().take(FIRST_BYTES).read_to_end(&mut bytes)?;
            if let Err(Error::Truncated { needed, found }) = Model::open(&bytes) {
                file.take((needed - found) as u64).read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        let bytes = read().with_context(|| format!("cannot read the model {}", path.display()))?;
        Ok(Self::from_bytes(path, bytes))
    }

    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Self {
        let path = path.to_owned();
        ModelFile { path, bytes }
    }

    pub fn open(&self) -> Result<Model<'_>> {
        Model::open(&self.bytes).map_err(|error| {
            let remedy = match error {
                Error::NotAModel | Error::Erased | Error::Blank => {
                    "name a file that `sneq train` wrote"
                }
                Error::Version { .. } | Error::UnknownSection(_) => "use a newer sneq",
                _ => "copy it again from its source, or train it again",
            };
            anyhow!(
                "cannot open the model {}: {error}; {remedy}",
                self.path.display()
            )
        })
    }
}
