//! `sneq device`: a board or an emulator that runs the firmware.

mod cluster;
mod monitor;
mod port;
mod queries;

use std::path::PathBuf;

use anyhow::Result;
use sneq_formats::message::Refusal;

use super::inspect::{StampArgs, stamp_rows};
use super::report::{self, Cell, FormatArgs};
use super::terminal;
use crate::ModelFile;
use crate::device::Device;
use crate::monitor::MonitorFile;
use port::PortArgs;

/// Send a model to a device that runs the firmware, query it, or have it cluster points or watch a machine
///
/// The link is not authenticated: whoever can write to the port can replace the model, unless the firmware was
/// built with a key.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    port: PortArgs,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the device's room, and the model that it uses
    Info(InfoArgs),
    /// Replace the model or the monitor with either. If that is cut short, the old one stays
    Push(PushArgs),
    /// Print the device's best nodes for a node, a history or a vector
    Recommend(Box<queries::RecommendArgs>),
    /// Print the class that the device gives each node
    Classify(queries::ClassifyArgs),
    /// Send points, and print the clusters that the device finds
    Cluster(Box<cluster::Args>),
    /// Feed it raw samples, to learn a monitor from or to watch
    Monitor {
        #[command(subcommand)]
        action: Box<monitor::Action>,
    },
}

#[derive(clap::Args)]
struct InfoArgs {
    #[command(flatten)]
    stamp: StampArgs,
    #[command(flatten)]
    output: FormatArgs,
}

#[derive(clap::Args)]
struct PushArgs {
    /// The model or the monitor
    model: PathBuf,
    /// Leave out the nodes' names, so that nodes go by index. A signature goes with them
    #[arg(long)]
    no_names: bool,
}

pub(crate) fn run(Args { port, action }: Args) -> Result<()> {
    match action {
        Action::Info(args) => port.with_device(|device| info(device, &args)),
        Action::Push(args) => push(&port, &args),
        Action::Recommend(args) => queries::recommend(&port, &args),
        Action::Classify(args) => queries::classify(&port, &args),
        Action::Monitor { action } => monitor::run(&port, *action),
        Action::Cluster(args) => cluster::run(&port, &args),
    }
}

fn info(device: &mut Device, args: &InfoArgs) -> Result<()> {
    let own = device.model().map_or(Ok(None), |_| device.stamp())?;
    let keeps = args
        .stamp
        .stamp
        .map(|stamp| device.keeps(stamp))
        .transpose()?;
    let (key, status) = (device.key()?, &device.status);
    let number = |value: u32| Cell::Integer(value.into());
    let mut rows = vec![
        ("board", Cell::Text(status.board.clone())),
        ("board_slot_bytes", number(status.room.slot_bytes)),
        ("board_points_bytes", number(status.points_bytes)),
        ("board_workspace_bytes", number(status.room.workspace_bytes)),
    ];
    if let Some((key, release)) = key {
        rows.push(("board_key", Cell::Text(key.to_string())));
        if status.model.is_ok() || status.monitor.is_some() {
            rows.push(("release", number(release)));
        }
    }
    match (status.model, &status.monitor) {
        (_, Some(monitor)) => rows.extend(super::inspect::monitor_rows(monitor)),
        (Ok(model), _) => rows.extend([
            ("nodes", number(model.nodes)),
            ("workspace_bytes", number(model.fast_workspace_bytes)),
            ("small_workspace_bytes", number(model.small_workspace_bytes)),
            ("file_bytes", number(model.bytes)),
            ("checksum", Cell::Text(format!("{:08x}", model.checksum))),
        ]),
        (Err(fault), _) => terminal::say(&format!("note: {}", Refusal::NoModel(fault))),
    }
    rows.extend(stamp_rows(own, keeps));
    report::print_properties(args.output.format, rows)
}

fn push(port: &PortArgs, args: &PushArgs) -> Result<()> {
    if MonitorFile::is_at(&args.model) {
        let file = MonitorFile::read(&args.model)?;
        port.with_device(|device| Ok(device.push_monitor(&file, terminal::progress())?))?;
        monitor::say_in_use(&file);
        return Ok(());
    }
    let mut model = ModelFile::read(&args.model)?;
    if args.no_names {
        model = super::sign::without_names(&model)?;
    }
    port.with_device(|device| Ok(device.push(&model, terminal::progress())?))?;
    let model = model.view();
    terminal::say(&format!(
        "the device now uses model {:08x}: {} nodes in {} bytes",
        model.checksum(),
        model.nodes(),
        model.as_bytes().len()
    ));
    Ok(())
}
