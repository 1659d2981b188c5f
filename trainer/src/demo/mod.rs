//! The demo's files: a generated machine, and a graph that `cargo xtask demo-data` derives from Debian's package index.

mod machine;

use std::fs;
use std::io::Read;
use std::path::Path;

use flate2::read::GzDecoder;
use sneq_input::GraphFiles;

pub(crate) use self::machine::WINDOW;
use crate::error::{Error, Result, require};
use crate::output;

pub(crate) const EDGES: &str = "edges.csv";
pub(crate) const TAGS: &str = "tags.csv";
pub(crate) const SECTIONS: &str = "sections.csv";
pub(crate) const MODEL: &str = "debian.sneq";
pub(crate) const HEALTHY: &str = "pump-healthy.wav";
pub(crate) const FAILING: &str = "pump-failing.wav";
pub(crate) const MONITOR: &str = "pump.sneq";
const CREDIT: &str = "CREDIT.txt";

/// Writes the example files into `folder`, unless that or the model would replace a file of the user's.
pub(crate) fn write_examples(folder: &Path) -> Result<GraphFiles> {
    let examples = [
        (CREDIT, include_bytes!("CREDIT.txt").to_vec()),
        (EDGES, gunzip(include_bytes!("edges.csv.gz"))?),
        (TAGS, gunzip(include_bytes!("tags.csv.gz"))?),
        (SECTIONS, gunzip(include_bytes!("sections.csv.gz"))?),
        (HEALTHY, machine::healthy()?),
        (FAILING, machine::failing()?),
    ];
    let written = examples.iter().map(|(name, bytes)| {
        (
            *name,
            fs::read(folder.join(name)).is_ok_and(|found| found == *bytes),
        )
    });
    for (name, is_the_demos) in written.chain(
        [(MODEL, CREDIT), (MONITOR, HEALTHY)]
            .map(|(made, mark)| (made, folder.join(mark).exists())),
    ) {
        let path = folder.join(name);
        require!(is_the_demos || !path.exists(), Output, "{} is not as the demo wrote it, and would be replaced", path.display();
            "name another folder, as in `sneq demo new-demo`");
    }
    output::create_folder(folder)?;
    for (name, bytes) in &examples {
        output::replace(&folder.join(name), bytes)?;
    }
    let mut graph = GraphFiles::new(folder.join(EDGES));
    (graph.features, graph.labels) = (Some(folder.join(TAGS)), Some(folder.join(SECTIONS)));
    Ok(graph)
}

fn gunzip(packed: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (GzDecoder::new(packed).read_to_end(&mut bytes)).map_err(Error::failed)?;
    Ok(bytes)
}
