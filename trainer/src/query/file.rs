//! Reading a model file, with errors that say what to do.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use sneq_formats::model::{Error, Model};

/// The bytes of a model file, which [`open`](Self::open) borrows.
pub(crate) struct ModelFile {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl ModelFile {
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
