//! `sneq device monitor`: recordings are read and scaled as `sneq monitor` does, so the results are the same.

use std::path::PathBuf;

use anyhow::Result;

use super::PortArgs;
use crate::cli::files::Files;
use crate::cli::monitor::flags::{RecordingArgs, TeachingArgs, WatchingArgs};
use crate::cli::monitor::verdicts::{Printer, RowArgs};
use crate::cli::monitor::{in_brief, say_fitted, write};
use crate::cli::terminal::{progress, say};
use crate::monitor::MonitorFile;

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Feed it recordings of a healthy machine. The monitor that it learns replaces its model or monitor
    Fit {
        #[command(flatten)]
        teaching: TeachingArgs,
        #[command(flatten)]
        recordings: RecordingArgs,
    },
    /// Feed it recordings, and print its verdicts
    Run {
        #[command(flatten)]
        watching: WatchingArgs,
        #[command(flatten)]
        rows: RowArgs,
        #[command(flatten)]
        recordings: RecordingArgs,
    },
    /// Feed it recordings, and have it make the latest alarm normal
    Accept {
        /// The state that the alarm belongs to [default: a new one]
        #[arg(long, value_name = "N")]
        state: Option<u8>,
        #[command(flatten)]
        recordings: RecordingArgs,
    },
    /// Copy its monitor, with all that it has learned, to a file
    Pull {
        /// The file to write; `-` for standard output
        #[arg(long, short, value_name = "MONITOR")]
        output: PathBuf,
    },
}

pub(super) fn run(port: &PortArgs, action: Action) -> Result<()> {
    match action {
        Action::Fit {
            teaching,
            recordings,
        } => {
            let options = teaching.options(None);
            let recordings = recordings.files()?.read(progress())?;
            let fitted = port.with_device(|device| {
                Ok(device.fit_monitor(&recordings, &options, progress())?)
            })?;
            say_fitted(&fitted);
            say_in_use(&fitted.monitor);
        }
        Action::Run {
            watching,
            rows,
            recordings,
        } => {
            let recordings = recordings.files()?.read(progress())?;
            let (verdicts, printer) = port.with_device(|device| {
                let verdicts = device.watch(&recordings, &watching.options(None), progress())?;
                Ok((verdicts, Printer::new(rows, device.monitor()?)))
            })?;
            printer.print_all(&recordings, &verdicts)?;
        }
        Action::Accept { state, recordings } => {
            let recordings = recordings.files()?.read(progress())?;
            let accepted =
                port.with_device(|device| Ok(device.accept(&recordings, state, progress())?))?;
            say(&format!("the latest alarm is now state {}", accepted.state));
            say_in_use(&accepted.monitor);
        }
        Action::Pull { output } => {
            let outputs = Files::claim([&output], None::<PathBuf>)?;
            write(
                outputs,
                &output,
                &port.with_device(|device| Ok(device.monitor()?.clone()))?,
            )?;
        }
    }
    Ok(())
}

pub(super) fn say_in_use(monitor: &MonitorFile) {
    say(&format!("the device now uses {}", in_brief(monitor)));
}
