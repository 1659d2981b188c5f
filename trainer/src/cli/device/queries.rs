//! `sneq device recommend` and `classify`, which print what their namesakes on the host do.

use std::path::PathBuf;

use anyhow::Result;
use clap::ArgGroup;
use sneq_formats::message::MAX_RANK;

use super::port::PortArgs;
use crate::ModelFile;
use crate::cli::recommend;
use crate::cli::report::{self, Cell, FormatArgs};
use crate::device::Device;
use crate::query::Recommendations;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("queries").required(true), allow_negative_numbers = true)]
pub(super) struct RecommendArgs {
    /// The nodes to recommend for; users, in a bipartite model
    #[arg(group = "queries", value_name = "NODE")]
    nodes: Vec<String>,
    /// Give one list for a history of up to 42 nodes or items, oldest first, which are left out of it
    #[arg(long, group = "queries", num_args = 1.., value_name = "NODE")]
    like: Vec<String>,
    /// The length of each list, at most 100
    #[arg(short, default_value_t = 10, value_parser = clap::value_parser!(u8).range(..=MAX_RANK as i64))]
    k: u8,
    /// Let a list hold its query's own nodes, for things that are bought again
    #[arg(long)]
    allow_seen: bool,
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
    let lists = args.names.with_device(port, |device| {
        let (mut lists, k) = (Vec::new(), args.k.into());
        device.allow_seen(args.allow_seen);
        for name in &args.nodes {
            let (query, best) = (Some(name.clone()), device.recommend_for(name, k)?);
            lists.push(Recommendations { query, best });
        }
        if !args.like.is_empty() {
            let history = Vec::from_iter(args.like.iter().map(String::as_str));
            let best = device.recommend_like(&history, k)?;
            lists.push(Recommendations { query: None, best });
        }
        Ok(lists)
    })?;
    recommend::print(args.output.format, None, lists)
}

pub(super) fn classify(port: &PortArgs, args: &ClassifyArgs) -> Result<()> {
    let rows: Vec<_> = args.names.with_device(port, |device| {
        let row = |name: &String| {
            Ok([name.clone(), device.classify(name)?]
                .map(Cell::Text)
                .into())
        };
        args.nodes.iter().map(row).collect()
    })?;
    report::print(args.output.format, &["node", "label"], rows)
}

impl NameArgs {
    fn with_device<T>(
        &self,
        port: &PortArgs,
        work: impl FnOnce(&mut Device) -> Result<T>,
    ) -> Result<T> {
        let copy = self.names.as_ref().map(ModelFile::read).transpose()?;
        port.with_device(|device| {
            copy.map_or(Ok(()), |copy| device.use_names(copy))?;
            work(device)
        })
    }
}
