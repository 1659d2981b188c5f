//! The real data that some unit tests read.

use std::io::Write;
use std::path::{Path, PathBuf};

/// The folder that `SNEQ_DATA` names, or `None`, with a notice, when that is not set.
pub(crate) fn folder() -> Option<PathBuf> {
    let folder = std::env::var_os("SNEQ_DATA");
    if folder.is_none() {
        // The test harness would swallow `eprintln!`.
        let notice = b"skipped: set SNEQ_DATA to test on real data\n";
        std::io::stderr().write_all(notice).unwrap();
    }
    Some(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("..")
            .join(folder?),
    )
}
