//! `sneq monitor`: a machine's states, and alarms, from its recordings.

pub(super) mod flags;
pub(super) mod verdicts;

use std::path::{Path, PathBuf};

use anyhow::Result;
use sneq_input::counted;

use self::flags::{RecordingArgs, TeachingArgs, WatchingArgs};
use self::verdicts::{Printer, RowArgs};
use super::files::{Files, say_written};
use super::report::{self, Cell, FormatArgs};
use super::terminal::{progress, say};
use crate::monitor::{self, Fitted, MonitorFile, MonitorOptions, feature_name};

/// Learn a machine's states from its recordings, and raise an alarm at anything else
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Learn what is normal from recordings of a healthy machine
    Fit(FitArgs),
    /// Print each window's state, novelty and alarm. Standard input is followed as it arrives
    Run(RunArgs),
    /// Make the novel windows of some recordings normal
    Accept(AcceptArgs),
    /// Print the features of each window
    Features(FeaturesArgs),
}

#[derive(clap::Args)]
struct FitArgs {
    /// The monitor to write; `-` for standard output
    #[arg(long, short, value_name = "MONITOR")]
    output: PathBuf,
    #[command(flatten)]
    teaching: TeachingArgs,
    /// Learn as a device does in this much RAM, such as 11KiB [default: enough for 1024 windows]
    #[arg(long, value_name = "SIZE", value_parser = crate::parse_size)]
    ram: Option<usize>,
    #[command(flatten)]
    recordings: RecordingArgs,
}

#[derive(clap::Args)]
struct RunArgs {
    /// The monitor file
    monitor: PathBuf,
    #[command(flatten)]
    watching: WatchingArgs,
    /// With --learn, learn as a device does in this much RAM
    #[arg(long, value_name = "SIZE", value_parser = crate::parse_size, requires = "learn")]
    ram: Option<usize>,
    /// With --learn, write the monitor here at the end. It may be the one that was read
    #[arg(long, short, value_name = "MONITOR", requires = "learn")]
    output: Option<PathBuf>,
    /// Draw the states and the novelty over time
    #[arg(long, value_name = "SVG")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    rows: RowArgs,
    #[command(flatten)]
    recordings: RecordingArgs,
}

#[derive(clap::Args)]
struct AcceptArgs {
    /// The monitor file
    monitor: PathBuf,
    /// The monitor to write. It may be the one that was read
    #[arg(long, short, value_name = "MONITOR")]
    output: PathBuf,
    /// The state that the windows belong to [default: a new one]
    #[arg(long, value_name = "N")]
    state: Option<u8>,
    #[command(flatten)]
    recordings: RecordingArgs,
}

#[derive(clap::Args)]
struct FeaturesArgs {
    /// The rows in a window, from 8 to 32768
    #[arg(long, value_name = "N")]
    window: usize,
    /// The rows from one window's start to the next one's [default: the window]
    #[arg(long, value_name = "N")]
    hop: Option<usize>,
    /// Start each row with its recording and its window
    #[arg(long)]
    index: bool,
    #[command(flatten)]
    output: FormatArgs,
    #[command(flatten)]
    recordings: RecordingArgs,
}

pub(crate) fn run(Args { action }: Args) -> Result<()> {
    match action {
        Action::Fit(args) => fit(&args),
        Action::Run(args) => watch(&args),
        Action::Accept(args) => accept(&args),
        Action::Features(args) => features(&args),
    }
}

fn fit(args: &FitArgs) -> Result<()> {
    let (options, files) = (args.teaching.options(args.ram), args.recordings.files()?);
    let outputs = Files::claim([&args.output], &files.paths)?;
    let fitted = monitor::fit(&files.read(progress())?, &options, progress())?;
    say_fitted(&fitted);
    write(outputs, &args.output, &fitted.monitor)
}

fn watch(args: &RunArgs) -> Result<()> {
    let files = args.recordings.files()?;
    // The monitor is an input like the others, unless it is meant to be replaced.
    let is_replaced = (args.output.as_ref())
        .is_some_and(|path| same_file::is_same_file(path, &args.monitor).unwrap_or(false));
    let inputs = files
        .paths
        .iter()
        .chain((!is_replaced).then_some(&args.monitor));
    let mut outputs = Files::beside_results(args.output.iter().chain(&args.plot), inputs)?;
    let monitor = MonitorFile::read(&args.monitor)?;
    let mut watch = monitor.watch(&args.watching.options(args.ram))?;
    let mut printer = Printer::new(args.rows, &monitor);
    let mut drawn = Vec::new();
    // Whatever becomes of the rows, what was learned and drawn is written.
    let printed = if let Some(mut stream) = files.stream()? {
        let mut has_begun = false;
        let followed = (|| {
            while let Some(verdicts) = watch.follow(&mut stream, progress())? {
                has_begun |= !verdicts.is_empty();
                drawn.extend(verdicts.iter().filter(|_| args.plot.is_some()));
                printer.print_live(&verdicts)?;
            }
            anyhow::Ok(())
        })();
        match followed {
            Err(error) if !has_begun => return Err(error),
            followed => followed.and_then(|()| printer.end_live()),
        }
    } else {
        let recordings = files.read(progress())?;
        recordings.iter().try_for_each(|each| watch.check(each))?;
        let verdicts = recordings.iter().map(|each| watch.run(each, progress()));
        let verdicts = verdicts.collect::<Result<Vec<_>, _>>()?;
        drawn = verdicts.concat();
        printer.print_all(&recordings, &verdicts)
    };
    if let Some(path) = &args.plot {
        outputs.put(path, monitor.plot(&drawn))?;
    }
    match &args.output {
        Some(path) => rewrite(outputs, path, &monitor, &watch.monitor()?)?,
        None => outputs.write()?,
    }
    printed
}

fn accept(args: &AcceptArgs) -> Result<()> {
    let files = args.recordings.files()?;
    let outputs = Files::claim([&args.output], &files.paths)?;
    let monitor = MonitorFile::read(&args.monitor)?;
    let accepted = monitor.accept(&files.read(progress())?, args.state, progress())?;
    say(&format!(
        "the novel windows are now state {}",
        accepted.state
    ));
    rewrite(outputs, &args.output, &monitor, &accepted.monitor)
}

/// Writes `new`, which was learned from `old`.
fn rewrite(outputs: Files, path: &Path, old: &MonitorFile, new: &MonitorFile) -> Result<()> {
    crate::signing::warn_if_lost(
        old,
        old.view().as_bytes(),
        new.view().as_bytes(),
        progress(),
    );
    write(outputs, path, new)
}

fn features(args: &FeaturesArgs) -> Result<()> {
    let mut options = MonitorOptions::new(args.window);
    options.hop = args.hop;
    let options = flags::usable(options);
    let recordings = args.recordings.files()?.read(progress())?;
    let (framing, features) = monitor::features(&recordings, &options, progress())?;
    let names: Vec<String> = (0..)
        .map_while(|index| feature_name(framing, index))
        .collect();
    let first = if args.index { 0 } else { 2 };
    let header = ["recording", "window"]
        .into_iter()
        .chain(names.iter().map(String::as_str));
    let rows = recordings
        .iter()
        .zip(&features)
        .flat_map(|(recording, features)| {
            features
                .chunks(names.len())
                .zip(0..)
                .map(move |(features, window)| {
                    let index = [Cell::Text(recording.name.clone()), Cell::Integer(window)];
                    let values = features.iter().map(|&value| Cell::Integer(value.into()));
                    index.into_iter().chain(values).skip(first).collect()
                })
        });
    report::print(
        args.output.format,
        &Vec::from_iter(header.skip(first)),
        rows,
    )
}

pub(super) fn write(mut outputs: Files, path: &Path, monitor: &MonitorFile) -> Result<()> {
    outputs.put(path, monitor.view().as_bytes())?;
    outputs.write()?;
    say_written(path, &in_brief(monitor));
    Ok(())
}

/// As in `monitor 0a1b2c3d: 3 states in 1204 bytes`.
pub(super) fn in_brief(monitor: &MonitorFile) -> String {
    let (view, states) = (monitor.view(), counted(monitor.states().len(), "state"));
    format!(
        "monitor {:08x}, of {states} in {} bytes",
        view.checksum(),
        view.as_bytes().len()
    )
}

pub(super) fn say_fitted(
    Fitted {
        monitor,
        sizes,
        capacity,
        ..
    }: &Fitted,
) {
    let (framing, windows) = (monitor.view().framing(), sizes.iter().sum::<usize>());
    let kept = if windows > *capacity {
        format!("; {capacity} are kept at a time")
    } else {
        String::new()
    };
    let (rows, channels, features) = (framing.window(), framing.channels(), framing.features());
    say(&match framing.is_points() {
        true => format!("points       {windows} of {channels} values{kept}"),
        false => format!(
            "windows      {windows} of {rows} rows × {channels}, as {features} features{kept}"
        ),
    });
    say(&format!(
        "states       {}, of sizes {}",
        sizes.len(),
        Vec::from_iter(sizes.iter().map(usize::to_string)).join(", ")
    ));
}

/// Says so if firmware cannot give `monitor` its readings as they are.
pub(super) fn warn_of_a_scale(monitor: &MonitorFile) {
    if let Some(scale) = monitor.scale_in_words() {
        say(&format!(
            "warning: {monitor} was not fitted on a sensor's own integers, so firmware must scale each channel's value v: {scale}"
        ));
    }
}
