//! `sneq device`: a board or an emulator that runs the firmware.

mod cluster;
mod queries;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use sneq_formats::message::Refusal;
use sneq_formats::model::Model;

use super::report::{self, Cell, Format, FormatArgs};
use crate::device::{Device, Status};
use crate::export::without_names;
use crate::query::ModelFile;

/// Send a model to a device that runs the firmware, query it, or have it cluster points
///
/// The link is not authenticated: whoever can write to the port can replace the model.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    port: PortArgs,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Args)]
struct PortArgs {
    /// A serial port such as /dev/ttyACM0 or COM3, the path of QEMU's socket, or tcp:HOST:PORT
    #[arg(long)]
    port: String,
    /// The serial port's speed
    #[arg(long, global = true, default_value_t = 115_200, value_parser = clap::value_parser!(u32).range(1..))]
    baud: u32,
    /// Give up when the device has been silent for this long
    #[arg(long, global = true, default_value = "10", value_name = "SECONDS", value_parser = seconds)]
    timeout: Duration,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the device's room, and the model that it uses
    Info(FormatArgs),
    /// Replace the model. If that is cut short, the old one stays
    Push(PushArgs),
    /// Print the device's best nodes for a node, or for a history
    Recommend(queries::RecommendArgs),
    /// Print the class that the device gives each node
    Classify(queries::ClassifyArgs),
    /// Send points, and print the clusters that the device finds
    Cluster(Box<cluster::Args>),
}

#[derive(clap::Args)]
struct PushArgs {
    /// The model file
    model: PathBuf,
    /// Leave out the nodes' names, so that nodes go by index
    #[arg(long)]
    no_names: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = (text.parse().ok()).filter(|seconds| (0.1..=86_400.0).contains(seconds));
    (seconds.map(Duration::from_secs_f64)).ok_or("give a number of seconds from 0.1 to 86400")
}

pub(crate) fn run(Args { port, action }: Args) -> Result<()> {
    match action {
        Action::Info(output) => port.with_device(|device| info(&device.status, output.format)),
        Action::Push(args) => push(&port, &args),
        Action::Recommend(args) => queries::recommend(&port, &args),
        Action::Classify(args) => queries::classify(&port, &args),
        Action::Cluster(args) => cluster::run(&port, &args),
    }
}

impl PortArgs {
    /// Runs `work` on the device. Errors name the port.
    fn with_device<T>(&self, work: impl FnOnce(&mut Device) -> Result<T>) -> Result<T> {
        Device::connect(&self.port, self.baud, self.timeout)
            .map_err(Into::into)
            .and_then(|mut device| work(&mut device))
            .with_context(|| format!("the device on {}", self.port))
    }
}

fn info(status: &Status, format: Format) -> Result<()> {
    let number = |value: u32| Cell::Integer(value.into());
    let mut rows = vec![
        ("board", Cell::Text(status.board.clone())),
        ("board_slot_bytes", number(status.room.slot_bytes)),
        ("board_points_bytes", number(status.points_bytes)),
        ("board_workspace_bytes", number(status.room.workspace_bytes)),
    ];
    match status.model {
        Ok(model) => rows.extend([
            ("nodes", number(model.nodes)),
            ("workspace_bytes", number(model.fast_workspace_bytes)),
            ("small_workspace_bytes", number(model.small_workspace_bytes)),
            ("file_bytes", number(model.bytes)),
            ("checksum", Cell::Text(format!("{:08x}", model.checksum))),
        ]),
        Err(fault) => eprintln!("note: {}", Refusal::NoModel(fault)),
    }
    let rows = (rows.into_iter()).map(|(name, value)| vec![Cell::Text(name.to_owned()), value]);
    report::print(format, &["property", "value"], rows)
}

fn push(port: &PortArgs, args: &PushArgs) -> Result<()> {
    let file = ModelFile::read(&args.model)?;
    let nameless;
    let mut model = file.open()?;
    if args.no_names {
        nameless = without_names(&model)?;
        model = Model::open(&nameless)?;
    }
    port.with_device(|device| {
        (device.status.room.check(&model))
            .with_context(|| format!("{} does not fit", args.model.display()))?;
        Ok(device.push(&model, super::terminal::progress())?)
    })?;
    eprintln!(
        "the device now uses model {:08x}: {} nodes in {} bytes",
        model.checksum(),
        model.nodes(),
        model.as_bytes().len()
    );
    Ok(())
}
