//! `sneq export`: a model in the forms that other tools take.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::error::ErrorKind;
use sneq_formats::board::Board;
use sneq_formats::model::Model;

use super::board;
use super::report::{self, Cell};
use crate::export::{self, Linkage, Room};
use crate::output;
use crate::query::{Directory, ModelFile, vectors_as_npy};

/// Write a model as a flash image, as source code, or as vectors
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model file
    model: PathBuf,
    /// What to write
    #[arg(long = "as", value_enum, value_name = "FORM")]
    form: Form,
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
    #[arg(long, value_parser = identifier, value_name = "NAME")]
    symbol: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Form {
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

fn identifier(text: &str) -> Result<String, &'static str> {
    let is_valid = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && (text.chars()).all(|each| each.is_ascii_alphanumeric() || each == '_');
    (is_valid.then(|| text.to_owned())).ok_or("expected a letter, then letters, digits and `_`")
}

pub(crate) fn run(args: Args) -> Result<()> {
    if let Some(misuse) = args.misuse() {
        clap::Error::raw(ErrorKind::ArgumentConflict, format!("{misuse}\n")).exit();
    }
    output::check_output(&args.output, [args.model.as_path()])?;
    let file = ModelFile::read(&args.model)?;
    let nameless;
    let mut model = file.open()?;
    if args.no_names {
        nameless = export::without_names(&model)?;
        model = Model::open(&nameless)?;
    }
    if let Some(board) = &args.board {
        (Room::from(board).check(&model))
            .with_context(|| format!("{} does not fit {}", args.model.display(), board.name))?;
    }
    output::replace(&args.output, &args.contents(&model)?)?;

    let what = match (args.form, args.address()) {
        (Form::Npy, _) => format!("{} × {} floats", model.nodes(), model.shape().dims()),
        (Form::Names, _) => format!("{} names", model.nodes()),
        (Form::Hex | Form::Uf2, Some(address)) => {
            format!("{} bytes of flash at {address:#x}", model.as_bytes().len())
        }
        _ => format!("{} bytes of flash", model.as_bytes().len()),
    };
    let output = report::printable(&args.output.display().to_string());
    eprintln!("wrote {output}: {what}");
    if args.form == Form::Uf2 && args.family().is_none() {
        eprintln!(
            "warning: some bootloaders, the RP2040's among them, ignore a file that has no --uf2-family"
        );
    }
    Ok(())
}

impl Args {
    fn address(&self) -> Option<u32> {
        self.address
            .or(self.board.map(|board| board.model_address()))
    }

    fn family(&self) -> Option<u32> {
        (self.uf2_family).or(self.board.and_then(|board| board.uf2_family))
    }

    /// A flag that is missing, or that the form would ignore.
    fn misuse(&self) -> Option<&'static str> {
        let is_placed = self.address().is_some();
        Some(match self.form {
            Form::Hex | Form::Uf2 if !is_placed => {
                "a flash image needs a place; give --board or --address"
            }
            Form::Uf2 if self.board.is_some() && self.family().is_none() => {
                "this board has no UF2 bootloader; use --as hex"
            }
            Form::Npy | Form::Names if is_placed => {
                "--board and --address go with a form for flash"
            }
            Form::Names if self.no_names => "--no-names would leave no names to write",
            form if form != Form::Uf2 && self.uf2_family.is_some() => {
                "--uf2-family goes with --as uf2"
            }
            form if form != Form::C && self.symbol.is_some() => "--symbol goes with --as c",
            _ => return None,
        })
    }

    fn contents(&self, model: &Model<'_>) -> Result<Vec<u8>> {
        let (bytes, address) = (model.as_bytes(), self.address());
        let place = || address.context("give --board or --address");
        Ok(match self.form {
            Form::Hex => export::hex(bytes, place()?)?.into(),
            Form::Uf2 => export::uf2(bytes, place()?, self.family())?,
            Form::Bin => bytes.to_vec(),
            Form::C => {
                let linkage = match self.output.extension().and_then(|ending| ending.to_str()) {
                    Some("h" | "hpp") => Linkage::Internal,
                    _ => Linkage::External,
                };
                let symbol = self.symbol.as_deref().unwrap_or("sneq_model");
                export::c_array(model, address, symbol, linkage).into()
            }
            Form::Rust => export::rust_module(model, address).into(),
            Form::Npy => vectors_as_npy(model),
            Form::Names => names_as_csv(model)?,
        })
    }
}

fn names_as_csv(model: &Model<'_>) -> Result<Vec<u8>> {
    let directory = Directory::new(model);
    let mut header = vec!["index", "node"];
    header.extend(directory.is_bipartite().then_some("kind"));
    header.extend(directory.has_display_names().then_some("name"));
    let rows = (0..model.nodes()).map(|node| {
        let is_item = model.candidates().contains(&node);
        let kind = if is_item { "item" } else { "user" };
        let mut row = vec![Cell::Integer(node.into()), Cell::Text(directory.name(node))];
        row.extend((directory.is_bipartite()).then(|| Cell::Text(kind.to_owned())));
        row.extend(
            (directory.has_display_names()).then(|| Cell::Text(directory.display_name(node))),
        );
        row
    });
    Ok(output::csv(&header, rows))
}
