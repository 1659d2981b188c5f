//! Reading a key's file.

use std::path::Path;

use sneq_input::message;

use crate::error::{Error, Result};
use crate::output::{front, has_pem};

pub(super) fn read(path: &Path) -> Result<String> {
    front(path).map_err(|error| {
        Error::Key(
            message!("cannot read the key {}: {error}", path.display(); "`sneq keygen` makes one"),
        )
    })
}

/// Whether `path` is a plain file that holds a key.
pub(crate) fn is_key(path: &Path) -> bool {
    has_pem(path, "KEY")
}
