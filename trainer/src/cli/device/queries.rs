//! `sneq device recommend` and `classify`, which print what their namesakes on the host do.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ArgGroup;
use sneq_formats::message::MAX_RANK;
use sneq_formats::model::Model;

use super::PortArgs;
use crate::cli::report::{self, Cell, FormatArgs};
use crate::device::Device;
use crate::export::without_names;
use crate::query::{Directory, ModelFile, Side};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("queries").required(true), allow_negative_numbers = true)]
pub(super) struct RecommendArgs {
    /// The nodes to recommend for; users, in a bipartite model
    #[arg(group = "queries", value_name = "NODE")]
    nodes: Vec<String>,
    /// Give one list for a history of up to 42 nodes or items, which are left out of it
    #[arg(long, group = "queries", num_args = 1.., value_name = "NODE")]
    like: Vec<String>,
    /// The length of each list, at most 100
    #[arg(short, default_value_t = 10, value_parser = clap::value_parser!(u8).range(..=MAX_RANK as i64))]
    k: u8,
    #[command(flatten)]
    names: NameArgs,
    #[command(flatten)]
    output: FormatArgs,
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct ClassifyArgs {
    /// The nodes to classify; items, in a bipartite model
    #[arg(required = true, value_name = "NODE")]
    nodes: Vec<String>,
    #[command(flatten)]
    names: NameArgs,
    #[command(flatten)]
    output: FormatArgs,
}

#[derive(clap::Args)]
struct NameArgs {
    /// Take the nodes' names from this copy of the model, if the device has it without them
    #[arg(long, value_name = "MODEL")]
    names: Option<PathBuf>,
}

pub(super) fn recommend(port: &PortArgs, args: &RecommendArgs) -> Result<()> {
    let rows = args.names.with_device(port, |named| {
        let mut queries = Vec::new();
        for name in &args.nodes {
            queries.push((Some(name), vec![named.find(Side::Source, name)?]));
        }
        if !args.like.is_empty() {
            let history = args.like.iter().map(|name| named.find(Side::Target, name));
            queries.push((None, history.collect::<Result<_>>()?));
        }
        let mut rows = Vec::new();
        for (query, nodes) in queries {
            for (rank, hit) in (1..).zip(named.device.recommend(&nodes, args.k.into())?) {
                rows.push(vec![
                    query.cloned().map_or(Cell::Empty, Cell::Text),
                    Cell::Integer(rank),
                    Cell::Text(named.name(hit.node)?),
                    Cell::Integer(hit.score),
                ]);
            }
        }
        Ok(rows)
    })?;
    let header = ["query", "rank", "node", "score"];
    report::print(args.output.format, &header, rows)
}

pub(super) fn classify(port: &PortArgs, args: &ClassifyArgs) -> Result<()> {
    let rows: Vec<_> = args.names.with_device(port, |named| {
        let row = |name: &String| {
            let node = named.find(Side::Target, name)?;
            let label = named.device.classify(node)?;
            Ok(vec![Cell::Text(name.clone()), Cell::Text(label)])
        };
        args.nodes.iter().map(row).collect()
    })?;
    report::print(args.output.format, &["node", "label"], rows)
}

impl NameArgs {
    fn with_device<T>(
        &self,
        port: &PortArgs,
        work: impl FnOnce(&mut Named<'_>) -> Result<T>,
    ) -> Result<T> {
        let file = self.names.as_deref().map(ModelFile::read).transpose()?;
        let copy = file.as_ref().map(ModelFile::open).transpose()?;
        port.with_device(|device| {
            let in_use = device.model()?;
            if let Some((copy, path)) = copy.as_ref().zip(self.names.as_ref()) {
                let nameless = Model::open(&without_names(copy)?)?.checksum();
                ensure!(
                    [copy.checksum(), nameless].contains(&in_use.checksum),
                    "it uses another model than {}; push that one, or name the right one",
                    path.display()
                );
            }
            work(&mut Named {
                device,
                directory: copy.as_ref().map(Directory::new),
                nodes: in_use.nodes,
            })
        })
    }
}

/// A device, and the names of its nodes: those in the host's copy of the model, else its own.
struct Named<'a> {
    device: &'a mut Device,
    directory: Option<Directory<'a>>,
    nodes: u32,
}

impl Named<'_> {
    fn find(&mut self, side: Side, name: &str) -> Result<u32> {
        match &self.directory {
            Some(directory) => Ok(directory.find(side, name)?),
            None => self.device.find(side, name)?.with_context(|| {
                format!(
                    "its model has no node `{name}`; if it has no names, give an index below {} or --names MODEL",
                    self.nodes
                )
            }),
        }
    }

    fn name(&mut self, node: u32) -> Result<String> {
        ensure!(node < self.nodes, "its model has changed; ask again");
        match &self.directory {
            Some(directory) => Ok(directory.name(node)),
            None => Ok(self.device.name(node)?),
        }
    }
}
