//! A file's columns, as the frame that was saved had them.

use itertools::Itertools;
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::ColumnDescriptor;
use serde_json::Value;

/// Where a column's values are.
#[derive(Clone, Debug)]
pub enum Origin {
    /// In the file's column of this index.
    Leaf { index: usize, is_list: bool },
    /// In the name of a folder.
    Partition(String),
    /// Nowhere: pandas keeps an index that counts as its start and its step.
    Range(i64, i64),
}

/// The name and the origin of each column. The index of pandas comes first, as in its CSV.
pub fn columns(file: &FileMetaData, partitions: &[(String, String)]) -> Vec<(String, Origin)> {
    let leaves = file.schema_descr().columns().iter().enumerate();
    let mut stored = Vec::from_iter(leaves.map(|(index, leaf)| {
        let is_list = leaf.max_rep_level() > 0;
        (name(leaf), Origin::Leaf { index, is_list })
    }));
    for (name, value) in partitions {
        if stored.iter().all(|(own, _)| own != name) {
            stored.push((name.clone(), Origin::Partition(value.clone())));
        }
    }
    let mut take = |level: &Value| match level.as_str() {
        Some(name) => {
            let (name, origin) = stored.remove(stored.iter().position(|own| own.0 == name)?);
            let is_unnamed = name.starts_with("__index_level_");
            Some((if is_unnamed { String::new() } else { name }, origin))
        }
        None => {
            let [start, stop, step] = ["start", "stop", "step"].map(|key| level[key].as_i64());
            let (name, start, step) = (level["name"].as_str()?, start?, step?);
            // Each part of a frame has the range of the whole, which then says nothing of its own rows.
            let length =
                (stop?.checked_sub(start)?.unsigned_abs()).div_ceil(step.unsigned_abs().max(1));
            (length == file.num_rows() as u64)
                .then(|| (name.to_owned(), Origin::Range(start, step)))
        }
    };
    let mut columns = Vec::from_iter(index_levels(file).iter().filter_map(&mut take));
    columns.append(&mut stored);
    columns
}

/// `address.city` for a field of a struct, and `tags` for `tags.list.element`.
fn name(leaf: &ColumnDescriptor) -> String {
    const OF_LISTS: [&str; 7] = [
        "list",
        "element",
        "item",
        "array",
        "array_element",
        "bag",
        "key_value",
    ];
    let parts = leaf.path().parts();
    let is_own = |&(depth, part): &(usize, &String)| {
        // In `events.list.element.item`, the last is a field.
        let is_field = depth == 0 || (depth > 2 && OF_LISTS[1..].contains(&&*parts[depth - 1]));
        leaf.max_rep_level() == 0 || is_field || !OF_LISTS.contains(&part.as_str())
    };
    let own = parts.iter().enumerate().filter(is_own);
    own.map(|(_, part)| part.trim()).join(".")
}

fn index_levels(file: &FileMetaData) -> Vec<Value> {
    let levels = || {
        let entry = file
            .key_value_metadata()?
            .iter()
            .find(|entry| entry.key == "pandas")?;
        let about: Value = serde_json::from_str(entry.value.as_ref()?).ok()?;
        about.get("index_columns")?.as_array().cloned()
    };
    levels().unwrap_or_default()
}
