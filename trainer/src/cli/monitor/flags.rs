//! The flags that `sneq monitor` and `sneq device monitor` share.

use std::path::PathBuf;

use anyhow::Result;
use clap::error::ErrorKind;

use crate::cli::cluster::count_or_auto;
use crate::cli::table_args::{HEADING, TableArgs};
use crate::cli::terminal::{progress, with_flags};
use crate::monitor::{MonitorOptions, RecordingFiles, WatchOptions};

#[derive(clap::Args)]
pub(in crate::cli) struct RecordingArgs {
    /// WAV, tables or .npy, with a row a sample and a column a channel; folders of them; `-` for standard input
    #[arg(value_name = "RECORDING", required = true)]
    recordings: Vec<PathBuf>,
    #[command(flatten)]
    table: TableArgs,
    /// The columns that are channels, by name or by number from 1 [default: those of numbers]
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = HEADING)]
    columns: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = HEADING)]
    ignore_columns: Vec<String>,
    /// A column of classes, which is no channel
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    label_column: Option<String>,
}

impl RecordingArgs {
    /// With each folder's files in its place.
    pub fn files(&self) -> Result<RecordingFiles> {
        let mut files = RecordingFiles::new(&self.recordings);
        files.table = self.table.options();
        files.columns.only = self.columns.clone();
        files.columns.ignored = self.ignore_columns.clone();
        files.columns.label = self.label_column.clone();
        Ok(files.listed(progress())?)
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct TeachingArgs {
    /// The rows in a window, from 8 to 32768. Without it, each row is already a point
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// The rows from one window's start to the next one's [default: the window]
    #[arg(long, value_name = "N")]
    hop: Option<usize>,
    /// How many states to find, from 1 to 32, or `auto` for as many as there are
    #[arg(long, short = 'k', value_name = "K|auto", default_value = "auto", value_parser = |text: &str| count_or_auto(text, 1..=32))]
    clusters: u8,
    /// The percentage of normal windows that may raise the alarm
    #[arg(long, value_name = "PERCENT", default_value = "1", value_parser = |text: &str| text.trim_end_matches('%').parse::<f64>())]
    false_alarms: f64,
    /// Rows a second, for recordings that do not state it. It puts bands in Hz
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
    /// With no --window, give every column the same spread, for values in different units
    #[arg(long, alias = "standardize")]
    standardise: bool,
}

impl TeachingArgs {
    pub fn options(&self, ram: Option<usize>) -> MonitorOptions {
        usable(MonitorOptions {
            window: self.window,
            hop: self.hop,
            clusters: self.clusters,
            false_alarms: self.false_alarms,
            ram,
            rate: self.rate,
            standardise: self.standardise,
        })
    }
}

/// Exits as for any bad usage if a flag is out of range or contradicts another.
pub(super) fn usable(options: MonitorOptions) -> MonitorOptions {
    if let Err(error) = options.check() {
        clap::Error::raw(
            ErrorKind::ValueValidation,
            with_flags(&error.message()) + "\n",
        )
        .exit();
    }
    options
}

#[derive(clap::Args)]
pub(in crate::cli) struct WatchingArgs {
    /// Change the state or the alarm only once this many windows in a row agree
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    hold: u16,
    /// Go on learning from normal windows: follow slow drift, and find states that were too rare
    #[arg(long)]
    learn: bool,
}

impl WatchingArgs {
    pub fn options(&self, ram: Option<usize>) -> WatchOptions {
        let (hold, learn) = (self.hold, self.learn);
        WatchOptions { hold, learn, ram }
    }
}
