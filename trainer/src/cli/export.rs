//! `sneq export`: a model in the forms that other tools take.

use std::path::PathBuf;

use anyhow::Result;
use clap::error::ErrorKind;
use sneq_formats::board::Board;

use super::board;
use super::files::{Files, say_written};
use super::terminal::{progress, with_flags};
use crate::ModelFile;
use crate::export::{Export, Form, Symbol};
use crate::monitor::MonitorFile;

/// Write a model or a monitor as a flash image, as source code, or as vectors
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model or the monitor
    model: PathBuf,
    /// What to write
    #[arg(long = "as", value_enum, value_name = "FORM")]
    form: Form,
    /// The file to write; `-` for standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Check that the model fits this board's firmware, and address it to the first slot
    #[arg(long, value_parser = board::parser(), value_name = "NAME")]
    board: Option<Board>,
    /// Put this program in the image too: the ELF file that cargo built for the board, or a UF2 that holds it
    #[arg(
        long,
        value_name = "FILE",
        requires = "board",
        conflicts_with = "address"
    )]
    firmware: Option<PathBuf>,
    /// Where in flash the model goes, such as 0x20000
    #[arg(long, value_parser = number, value_name = "ADDR", conflicts_with = "board")]
    address: Option<u32>,
    /// The chip's UF2 family, such as 0xe48bff56 for the RP2040 [default: the board's]
    #[arg(long, value_parser = number, value_name = "ID")]
    uf2_family: Option<u32>,
    /// Leave out the nodes' names, so that nodes go by index: `--as names` lists them
    #[arg(long)]
    no_names: bool,
    /// With `--as npy`, end each row with its bias: the row's dot product with a query and a 1 then ranks as the codes do
    #[arg(long)]
    with_biases: bool,
    /// Add cells, with which firmware of your own can skip most nodes: a byte a node, and a few kilobytes
    #[arg(long)]
    with_cells: bool,
    /// The name of the C array; in capitals, its macros' prefix [default: sneq_model, or sneq_monitor]
    #[arg(long, value_name = "NAME")]
    symbol: Option<Symbol>,
}

fn number(text: &str) -> Result<u32, &'static str> {
    let text = text.to_lowercase().replace('_', "");
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        // 08000000 is a datasheet's hexadecimal, and would be misread as decimal.
        None if text.len() > 1 && text.starts_with('0') => {
            return Err("put 0x before a hexadecimal number");
        }
        None => text.parse(),
    }
    .map_err(|_| "expected a 32-bit number such as 0x20000 or 131072")
}

pub(crate) fn run(args: Args) -> Result<()> {
    let export = Export {
        board: args.board,
        address: args.address,
        firmware: args.firmware,
        uf2_family: args.uf2_family,
        symbol: args.symbol,
        with_biases: args.with_biases,
        with_cells: args.with_cells,
        ..Export::new(args.form, &args.output)
    };
    let misuse = export.check().err().map(|why| with_flags(&why.message()));
    let is_idle = args.form == Form::Names && args.no_names;
    if let Some(misuse) =
        misuse.or(is_idle.then(|| "--no-names would leave no names to write".into()))
    {
        clap::Error::raw(ErrorKind::ArgumentConflict, misuse + "\n").exit();
    }
    let mut files = Files::claim([&args.output], export.firmware.iter().chain([&args.model]))?;
    let (contents, what) = if MonitorFile::is_at(&args.model) {
        let file = MonitorFile::read(&args.model)?;
        let exported = export.monitor(&file, progress())?;
        super::monitor::warn_of_a_scale(&file);
        exported
    } else {
        let mut file = ModelFile::read(&args.model)?;
        if args.no_names {
            file = super::sign::without_names(&file)?;
        }
        export.model(&file, progress())?
    };
    files.put(&args.output, contents)?;
    files.write()?;
    say_written(&args.output, &what);
    Ok(())
}
