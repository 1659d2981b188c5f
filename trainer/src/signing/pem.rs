//! Reading a key's file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sneq_input::message;

use crate::error::{Error, Result};

/// Many times a key's length, and little of a file of another kind.
const MOST_BYTES: u64 = 4096;

fn front(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn read(path: &Path) -> Result<String> {
    front(path).map_err(|error| {
        Error::Key(
            message!("cannot read the key {}: {error}", path.display(); "`sneq keygen` makes one"),
        )
    })
}

/// Whether `path` is a plain file that starts as a key does.
pub(crate) fn is_key(path: &Path) -> bool {
    path.is_file() && front(path).is_ok_and(|text| text.trim_start().starts_with("-----BEGIN "))
}
