//! `sneq device recommend` and `classify`, which print what their namesakes on the host do.

use std::path::PathBuf;

use anyhow::Result;
use sneq_formats::message::MAX_RANK;

use super::port::PortArgs;
use crate::ModelFile;
use crate::cli::asking::AskingArgs;
use crate::cli::report::{self, Cell, FormatArgs};
use crate::cli::terminal;
use crate::device::Device;

#[derive(clap::Args)]
pub(super) struct RecommendArgs {
    /// The length of each list, at most 100
    #[arg(short, default_value_t = 10, value_parser = clap::value_parser!(u8).range(..=MAX_RANK as i64))]
    k: u8,
    #[command(flatten)]
    names: NameArgs,
    #[command(flatten)]
    asking: AskingArgs,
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
    let (queries, options) = (
        args.asking.queries()?,
        args.asking.options(args.k.into(), false),
    );
    let ask =
        |device: &mut Device| Ok(device.recommend(&queries, &options, terminal::progress())?);
    args.asking
        .print(&options, args.names.with_device(port, ask)?)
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
