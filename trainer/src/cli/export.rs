//! `sneq export`: a model in the forms that other tools take.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::error::ErrorKind;
use sneq_formats::board::Board;

use super::files::{Files, say_written};
use super::{board, terminal};
use crate::ModelFile;
use crate::export::{self, Embedded, Firmware, Room, Symbol};
use crate::monitor::MonitorFile;

/// Write a model or a monitor as a flash image, as source code, or as vectors
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model or the monitor
    model: PathBuf,
    /// What to write
    #[arg(long = "as", value_enum, value_name = "FORM")]
    form: ExportArg,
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
    /// The name of the C array; in capitals, its macros' prefix [default: sneq_model, or sneq_monitor]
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

pub(crate) fn run(mut args: Args) -> Result<()> {
    if let Some(misuse) = args.misuse() {
        clap::Error::raw(ErrorKind::ArgumentConflict, format!("{misuse}\n")).exit();
    }
    let mut files = Files::claim([&args.output], args.firmware.iter().chain([&args.model]))?;
    if let Some(board) = &args.board {
        if args.form == ExportArg::Uf2 {
            export::check_uf2_board(board)?;
        }
        args.address = Some(board.model_address());
        args.uf2_family = args.uf2_family.or(board.uf2_family);
    }
    let (contents, what) = match MonitorFile::is_at(&args.model) {
        true => args.of_monitor()?,
        false => args.of_model()?,
    };
    files.put(&args.output, contents)?;
    files.write()?;
    say_written(&args.output, &what);
    if args.form == ExportArg::Uf2 && args.uf2_family.is_none() {
        terminal::say(
            "warning: some bootloaders, the RP2040's among them, ignore a file that has no --uf2-family",
        );
    }
    Ok(())
}

/// A file's contents, and a few words on them.
type Written = (Vec<u8>, String);

impl Args {
    fn of_model(&self) -> Result<Written> {
        let mut file = ModelFile::read(&self.model)?;
        if self.no_names {
            file = super::sign::without_names(&file)?;
        }
        self.check_board(|room| room.check(&file))?;
        let (model, nodes) = (file.view(), file.view().nodes());
        if self.form == ExportArg::Npy && model.ranks_by_means() {
            terminal::say(
                "note: the vectors leave out the model's order and links, so they rank worse than it does",
            );
        }
        Ok(match self.form {
            ExportArg::Npy if self.with_biases => (
                export::vectors_with_biases(model)?,
                format!(
                    "{nodes} × {} floats, the last a bias",
                    model.shape().dims() + 1
                ),
            ),
            ExportArg::Npy => (
                export::vectors(model)?,
                format!("{nodes} × {} floats", model.shape().dims()),
            ),
            ExportArg::Names => (export::names(file.directory()), format!("{nodes} names")),
            _ => self.for_flash(model.into())?,
        })
    }

    fn of_monitor(&self) -> Result<Written> {
        let file = MonitorFile::read(&self.model)?;
        anyhow::ensure!(
            !matches!(self.form, ExportArg::Npy | ExportArg::Names),
            "{file} is a monitor, which has no nodes; use --as hex, uf2, bin, c or rust"
        );
        self.check_board(|room| room.check_monitor(&file))?;
        super::monitor::warn_of_a_scale(&file);
        self.for_flash((&file.view()).into())
    }

    fn check_board(&self, check: impl Fn(Room) -> crate::Result<()>) -> Result<()> {
        let misfit =
            |board: &Board| format!("{} does not fit {}", self.model.display(), board.name);
        (self.board.iter()).try_for_each(|board| check(board.into()).with_context(|| misfit(board)))
    }

    fn for_flash(&self, file: Embedded<'_>) -> Result<Written> {
        let (bytes, at) = (file.bytes(), self.address.unwrap_or(0));
        let mut what = format!("{} bytes of flash", bytes.len());
        if matches!(self.form, ExportArg::Hex | ExportArg::Uf2) {
            what += &format!(" at {at:#x}");
        }
        if let Some((path, board)) = self.firmware.as_ref().zip(self.board) {
            let firmware = Firmware::read(path, &board)?;
            let contents = match self.form {
                ExportArg::Hex => firmware.hex(bytes)?.into(),
                _ => firmware.uf2(bytes, self.uf2_family)?,
            };
            return Ok((contents, format!("the firmware, and {what}")));
        }
        let contents = match self.form {
            ExportArg::Hex => export::hex(bytes, at)?.into(),
            ExportArg::Uf2 => export::uf2(bytes, at, self.uf2_family)?,
            ExportArg::C => {
                let is_header =
                    (self.output.extension()).is_some_and(|end| end == "h" || end == "hpp");
                let symbol = self.symbol.clone().unwrap_or_else(|| file.symbol());
                export::c_array(file, self.address, &symbol, is_header)?.into()
            }
            ExportArg::Rust => export::rust_module(file, self.address)?.into(),
            _ => export::check_span(bytes, at).map(|()| bytes.to_vec())?,
        };
        Ok((contents, what))
    }

    /// A flag that is missing, or that the form would ignore.
    fn misuse(&self) -> Option<&'static str> {
        use ExportArg::{C, Hex, Names, Npy, Uf2};
        let is_placed = self.address.is_some() || self.board.is_some();
        let lacks_uf2 = |board: Board| self.uf2_family.or(board.uf2_family).is_none();
        Some(match self.form {
            Hex | Uf2 if !is_placed => "a flash image needs a place; give --board or --address",
            Uf2 if self.board.is_some_and(lacks_uf2) => {
                "this board has no UF2 bootloader; use --as hex"
            }
            Npy | Names if is_placed => "--board and --address go with a form for flash",
            Names if self.no_names => "--no-names would leave no names to write",
            form if form != Uf2 && self.uf2_family.is_some() => "--uf2-family goes with --as uf2",
            form if form != Npy && self.with_biases => "--with-biases goes with --as npy",
            form if !matches!(form, Hex | Uf2) && self.firmware.is_some() => {
                "--firmware goes with --as uf2 or --as hex"
            }
            form if form != C && self.symbol.is_some() => "--symbol goes with --as c",
            _ => return None,
        })
    }
}
