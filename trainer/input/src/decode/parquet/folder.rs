//! The folders that Spark, DuckDB, Polars and pyarrow write a table to.

use std::path::{Path, PathBuf};

use crate::decode::file::in_natural_order;
use crate::error::Result;

const AS_PLAIN: &str = "write the table's rows to plain Parquet";
/// What shows that a folder's files are not simply its rows, with the cause and the remedy.
const MARKS: [(&str, &str, &str); 3] = [
    (
        "_delta_log",
        "a Delta table, whose files may hold deleted rows",
        AS_PLAIN,
    ),
    (
        ".hoodie",
        "a Hudi table, whose files may hold deleted rows",
        AS_PLAIN,
    ),
    (
        "_temporary",
        "the work of a job that has not finished",
        "wait for it, or run it again",
    ),
];

/// The paths within `folder` of its parts, at any depth, with `part-2` before `part-10`.
pub fn parts(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut parts, mut waiting) = (Vec::new(), vec![PathBuf::new()]);
    let unreadable = |why| fault!(Unreadable, "{why}");
    while let Some(inner) = waiting.pop() {
        for entry in folder.join(&inner).read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let (path, name) = (inner.join(entry.file_name()), entry.file_name());
            let name = name.to_string_lossy();
            if let Some((_, what, remedy)) = MARKS.into_iter().find(|mark| mark.0 == name) {
                fail!("{} shows that it is {what}", path.display(); remedy);
            }
            // Hadoop's rule for `_SUCCESS`, `_metadata` and `.crc` files, and its marks for folders in S3.
            let is_hidden = name.starts_with('.') || (name.starts_with('_') && !name.contains('='));
            if is_hidden || name.ends_with("$folder$") {
                continue;
            }
            // Links to folders are not followed, as they can form a circle.
            match entry.file_type().map_err(unreadable)?.is_dir() {
                true => waiting.push(path),
                false => parts.push(path),
            }
        }
    }
    parts.sort_by_cached_key(|path| in_natural_order(path));
    Ok(parts)
}

/// The columns that Hive's layout keeps in the folders above `part`, as in `year=2024/`.
pub fn partitions(part: &Path) -> Vec<(String, String)> {
    let partition = |folder: &std::ffi::OsStr| {
        let (name, value) = folder.to_str()?.split_once('=')?;
        let is_null = matches!(value, "__HIVE_DEFAULT_PARTITION__" | "NULL");
        Some((unescaped(name), unescaped(if is_null { "" } else { value })))
    };
    let folders = part.parent().into_iter().flatten();
    folders.filter_map(partition).collect()
}

fn unescaped(text: &str) -> String {
    (percent_encoding::percent_decode_str(text).decode_utf8_lossy()).into_owned()
}
