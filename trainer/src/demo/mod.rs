//! The demo's graph, which `cargo xtask demo-data` derives from Debian's package index.

use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;

use crate::output;

pub(crate) const EDGES: &str = "edges.csv";
pub(crate) const TAGS: &str = "tags.csv";
pub(crate) const SECTIONS: &str = "sections.csv";
pub(crate) const MODEL: &str = "debian.sneq";
const CREDIT: &str = "CREDIT.txt";

/// Writes the example files into `folder`, unless that or the model would replace a file of the user's.
pub(crate) fn write_examples(folder: &Path) -> Result<()> {
    let examples = [
        (CREDIT, include_bytes!("CREDIT.txt").to_vec()),
        (EDGES, gunzip(include_bytes!("edges.csv.gz"))?),
        (TAGS, gunzip(include_bytes!("tags.csv.gz"))?),
        (SECTIONS, gunzip(include_bytes!("sections.csv.gz"))?),
    ];
    let spare = |name: &str, is_the_demos: bool| {
        let path = folder.join(name);
        ensure!(
            is_the_demos || !path.exists(),
            "{} is not as the demo wrote it, and would be replaced; name another folder, as in `sneq demo new-demo`",
            path.display()
        );
        Ok(())
    };
    for (name, bytes) in &examples {
        spare(
            name,
            fs::read(folder.join(name)).is_ok_and(|found| found == *bytes),
        )?;
    }
    spare(MODEL, folder.join(CREDIT).exists())?;
    fs::create_dir_all(folder).with_context(|| {
        format!(
            "cannot create {}; name a folder that you can write to",
            folder.display()
        )
    })?;
    examples
        .iter()
        .try_for_each(|(name, bytes)| Ok(output::replace(&folder.join(name), bytes)?))
}

fn gunzip(packed: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    GzDecoder::new(packed).read_to_end(&mut bytes)?;
    Ok(bytes)
}
