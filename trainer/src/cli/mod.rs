//! The command line: one module a command, each with its `Args` and its `run`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

#[cfg(feature = "train")]
mod add;
mod asking;
mod board;
mod classify;
mod cluster;
#[cfg(feature = "train")]
mod demo;
mod device;
#[cfg(feature = "train")]
mod eval;
mod export;
mod files;
#[cfg(feature = "train")]
mod graph_args;
mod inspect;
mod keygen;
mod manual;
mod monitor;
#[cfg(feature = "train")]
mod pack;
mod plan;
mod recommend;
mod remove;
mod report;
mod score;
#[cfg(feature = "train")]
mod settings_args;
mod sign;
mod table_args;
mod terminal;
#[cfg(feature = "train")]
mod train;

/// Graph recommendation and clustering for devices with kilobytes of RAM.
#[derive(Parser)]
#[command(name = "sneq", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to work on [default: one a core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    #[cfg(feature = "train")]
    Demo(demo::Args),
    #[cfg(feature = "train")]
    Train(train::Args),
    #[cfg(feature = "train")]
    Eval(eval::Args),
    #[cfg(feature = "train")]
    Add(add::Args),
    #[cfg(feature = "train")]
    Pack(pack::Args),
    Remove(remove::Args),
    Recommend(recommend::Args),
    Score(score::Args),
    Classify(classify::Args),
    Cluster(cluster::Args),
    Monitor(monitor::Args),
    Inspect(inspect::Args),
    Export(export::Args),
    Keygen(keygen::Args),
    Sign(sign::Args),
    Device(device::Args),
    /// List each clustering kernel's memory and predicted error
    Plan(plan::Args),
    /// Print a shell's completion script
    Completions(manual::CompletionsArgs),
    /// Print the man page, or write one for each command
    Man(manual::ManArgs),
}

/// Runs the command line: exit code 0 on success, 1 for bad input, 2 for bad usage.
pub fn main() -> ExitCode {
    main_with(std::env::args_os().collect()).into()
}

/// The same with other `arguments`, of which the first is the program's name. No other thread may be running.
pub fn main_with(arguments: Vec<OsString>) -> u8 {
    match run(Cli::parse_from(arguments)) {
        Ok(()) => 0,
        Err(error) if report::reader_left(&error) => 0,
        Err(error) => {
            terminal::complain(&error);
            1
        }
    }
}

fn run(cli: Cli) -> Result<()> {
    #[cfg(feature = "train")]
    limit_candle_threads(cli.threads);
    let threads = cli.threads.map_or(0, NonZeroUsize::get);
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()?;
    match cli.command {
        #[cfg(feature = "train")]
        Command::Demo(args) => demo::run(args),
        #[cfg(feature = "train")]
        Command::Train(args) => train::run(args),
        #[cfg(feature = "train")]
        Command::Eval(args) => eval::run(args),
        #[cfg(feature = "train")]
        Command::Add(args) => add::run(args),
        #[cfg(feature = "train")]
        Command::Pack(args) => pack::run(args),
        Command::Remove(args) => remove::run(args),
        Command::Plan(args) => plan::run(args),
        Command::Completions(args) => manual::completions(args),
        Command::Man(args) => manual::man(args),
        Command::Recommend(args) => recommend::run(args),
        Command::Score(args) => score::run(args),
        Command::Classify(args) => classify::run(args),
        Command::Cluster(args) => cluster::run(args),
        Command::Monitor(args) => monitor::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Export(args) => export::run(args),
        Command::Keygen(args) => keygen::run(args),
        Command::Sign(args) => sign::run(args),
        Command::Device(args) => device::run(args),
    }
}

/// Candle sizes its two pools from the environment alone. The second spins while it waits, which starves the first.
#[cfg(feature = "train")]
#[allow(unsafe_code)]
fn limit_candle_threads(threads: Option<NonZeroUsize>) {
    let first = threads.map(|threads| ("RAYON_NUM_THREADS", threads.to_string()));
    for (name, value) in first
        .into_iter()
        .chain([("CANDLE_NUM_THREADS", "1".into())])
    {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var(name, value) };
    }
}
