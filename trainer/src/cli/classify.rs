//! `sneq classify`: the best class of each node.

use std::path::PathBuf;

use anyhow::Result;

use super::report::{self, Cell, FormatArgs};
use super::terminal;
use crate::ModelFile;
use crate::query::NodeList;

/// Print the best class of each node
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Args {
    /// A model that was trained with labels
    model: PathBuf,
    /// The nodes to classify; items, in a bipartite model [default: all]
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    #[command(flatten)]
    output: FormatArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let model = ModelFile::read(&args.model)?;
    let nodes = match args.nodes[..] {
        [] => NodeList::All,
        _ => NodeList::Names(args.nodes),
    };
    let classes = model.classify(&nodes, terminal::progress())?;
    // Only the table, which people read, has titles.
    let is_shown = args.output.format == report::Format::Table;
    let titles = Some(model.directory()).filter(|names| is_shown && names.has_display_names());
    let mut header = vec!["node", "label"];
    header.extend(titles.map(|_| "name"));
    let rows = classes.into_iter().map(|(node, label)| {
        let mut row = vec![Cell::Text(model.directory().name(node)), Cell::Text(label)];
        row.extend(titles.map(|titles| Cell::Text(titles.display_name(node))));
        row
    });
    report::print(args.output.format, &header, rows)
}
