//! `sneq export`: a model in the forms that other tools take.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::error::ErrorKind;
use sneq_formats::board::Board;

use super::{board, terminal};
use crate::export::{Export, Linkage, Room, Symbol};
use crate::{ModelFile, output};

/// Write a model as a flash image, as source code, or as vectors
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model file
    model: PathBuf,
    /// What to write
    #[arg(long = "as", value_enum, value_name = "FORM")]
    form: ExportArg,
    /// The file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Check that the model fits this board's firmware, and address it to the first slot
    #[arg(long, value_parser = board::parser(), value_name = "NAME")]
    board: Option<Board>,
    /// Where in flash the model goes, such as 0x20000
    #[arg(long, value_parser = number, value_name = "ADDR", conflicts_with = "board")]
    address: Option<u32>,
    /// The chip's UF2 family, such as 0xe48bff56 for the RP2040 [default: the board's]
    #[arg(long, value_parser = number, value_name = "ID")]
    uf2_family: Option<u32>,
    /// Leave out the nodes' names, so that nodes go by index: `--as names` lists them
    #[arg(long)]
    no_names: bool,
    /// The name of the C array; in capitals, its macros' prefix [default: sneq_model]
    #[arg(long, value_name = "NAME")]
    symbol: Option<Symbol>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ExportArg {
    /// Intel HEX, for a programmer
    Hex,
    /// UF2, to copy to a bootloader's drive
    Uf2,
    /// The model's own bytes
    Bin,
    /// A C array, with its sizes as macros; `static` if FILE ends in .h
    C,
    /// A Rust module, with its sizes as constants
    Rust,
    /// The decoded vectors for NumPy, one row a node
    Npy,
    /// Each node's index and name, as CSV
    Names,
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
    let export = args.export().unwrap_or_else(|misuse| {
        clap::Error::raw(ErrorKind::ArgumentConflict, format!("{misuse}\n")).exit()
    });
    output::check_output(&args.output, [args.model.as_path()])?;
    let mut model = ModelFile::read(&args.model)?;
    if args.no_names {
        model = model.without_names()?;
    }
    if let Some(board) = &args.board {
        (Room::from(board).check(&model))
            .with_context(|| format!("{model} does not fit {}", board.name))?;
    }
    output::replace(&args.output, &model.export(&export)?)?;

    let (model, bytes) = (model.view(), model.view().as_bytes().len());
    let what = match export {
        Export::Npy => format!("{} × {} floats", model.nodes(), model.shape().dims()),
        Export::Names => format!("{} names", model.nodes()),
        Export::Hex { address } | Export::Uf2 { address, .. } => {
            format!("{bytes} bytes of flash at {address:#x}")
        }
        _ => format!("{bytes} bytes of flash"),
    };
    let output = terminal::printable(&args.output.display().to_string());
    terminal::say(&format!("wrote {output}: {what}"));
    if let Export::Uf2 { family: None, .. } = export {
        terminal::say(
            "warning: some bootloaders, the RP2040's among them, ignore a file that has no --uf2-family",
        );
    }
    Ok(())
}

impl Args {
    /// Fails if a flag is missing, or would be ignored.
    fn export(&self) -> Result<Export, &'static str> {
        let address = (self.address).or(self.board.map(|board| board.model_address()));
        let family = (self.uf2_family).or(self.board.and_then(|board| board.uf2_family));
        let place = address.ok_or("a flash image needs a place; give --board or --address");
        let linkage = match self.output.extension().and_then(|ending| ending.to_str()) {
            Some("h" | "hpp") => Linkage::Internal,
            _ => Linkage::External,
        };
        let symbol = self.symbol.clone().unwrap_or_default();
        let export = match self.form {
            ExportArg::Hex => Export::Hex { address: place? },
            ExportArg::Uf2 => Export::Uf2 {
                address: place?,
                family,
            },
            ExportArg::Bin => Export::Bin,
            ExportArg::C => Export::C {
                address,
                symbol,
                linkage,
            },
            ExportArg::Rust => Export::Rust { address },
            ExportArg::Npy => Export::Npy,
            ExportArg::Names => Export::Names,
        };
        Err(match export {
            Export::Uf2 { family: None, .. } if self.board.is_some() => {
                "this board has no UF2 bootloader; use --as hex"
            }
            Export::Npy | Export::Names if address.is_some() => {
                "--board and --address go with a form for flash"
            }
            Export::Names if self.no_names => "--no-names would leave no names to write",
            _ if self.form != ExportArg::Uf2 && self.uf2_family.is_some() => {
                "--uf2-family goes with --as uf2"
            }
            _ if self.form != ExportArg::C && self.symbol.is_some() => "--symbol goes with --as c",
            _ => return Ok(export),
        })
    }
}
