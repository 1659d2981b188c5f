//! One export: a form, its settings, and the checks that go with them.

use std::path::PathBuf;

use sneq_formats::board::Board;
use sneq_input::message;

use super::firmware::Firmware;
use super::fit::Room;
use super::image::{check_span, check_uf2_board, hex, uf2};
use super::source::{Embedded, Symbol, c_array, rust_module};
use super::tables::{names, vectors, vectors_with_biases};
use crate::error::{Error, Result, require};
use crate::model_file::ModelFile;
use crate::monitor::MonitorFile;
use crate::progress::Progress;
use crate::signing::warn_if_lost;

/// What an [`Export`] makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Form {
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

/// How to export a model or a monitor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    /// What to make.
    pub form: Form,
    /// The file that it is for. A C array is `static` in a header.
    pub path: PathBuf,
    /// The board that it must fit, in whose first slot it goes.
    pub board: Option<Board>,
    /// Where in flash it goes, with no board.
    pub address: Option<u32>,
    /// The board's program, as ELF or UF2, to put in the image too.
    pub firmware: Option<PathBuf>,
    /// The chip's UF2 family. By default, the board's.
    pub uf2_family: Option<u32>,
    /// The name of a C array.
    pub symbol: Option<Symbol>,
    /// Ends each vector with its bias.
    pub with_biases: bool,
    /// Adds [cells](ModelFile::with_cells) to a model for flash.
    pub with_cells: bool,
}

/// A file's contents, and a few words on them.
type Exported = (Vec<u8>, String);

impl Export {
    /// This form for the file at `path`, with nothing else set.
    pub fn new(form: Form, path: impl Into<PathBuf>) -> Self {
        Export {
            form,
            path: path.into(),
            board: None,
            address: None,
            firmware: None,
            uf2_family: None,
            symbol: None,
            with_biases: false,
            with_cells: false,
        }
    }

    /// Fails if a setting is missing, or if the form would ignore one.
    pub fn check(&self) -> Result<()> {
        use Form::{C, Hex, Names, Npy, Uf2};
        let (is_placed, has_firmware) = (self.place().is_some(), self.firmware.is_some());
        let odd = |advice| message!("these settings cannot be used"; advice);
        Err(Error::Settings(match self.form {
            _ if self.board.and(self.address).is_some() => {
                odd("give <board> or <address>, not both")
            }
            Hex | Uf2 if !is_placed => {
                message!("a flash image needs a place"; "give <board> or <address>")
            }
            Uf2 if self.board.is_some() && self.family().is_none() => {
                message!("this board has no UF2 bootloader"; "use <as> hex")
            }
            Npy | Names if is_placed => odd("<board> and <address> go with a form for flash"),
            Npy | Names if self.with_cells => odd("<with_cells> goes with a form for flash"),
            form if form != Uf2 && self.uf2_family.is_some() => {
                odd("<uf2_family> goes with <as> uf2")
            }
            form if form != Npy && self.with_biases => odd("<with_biases> goes with <as> npy"),
            form if !matches!(form, Hex | Uf2) && has_firmware => {
                odd("<firmware> goes with <as> uf2 or <as> hex")
            }
            _ if has_firmware && self.board.is_none() => odd("<firmware> goes with <board>"),
            form if form != C && self.symbol.is_some() => odd("<symbol> goes with <as> c"),
            _ => return Ok(()),
        }))
    }

    /// The file's contents for `file`, and a few words on them. Nothing is written.
    pub fn model(&self, file: &ModelFile, progress: Progress<'_>) -> Result<Exported> {
        let grouped = self.with_cells.then(|| file.with_cells()).transpose()?;
        if let Some(grouped) = &grouped {
            warn_if_lost(
                file,
                file.view().as_bytes(),
                grouped.view().as_bytes(),
                progress,
            );
            progress.note(message!(
                "the cells take {} bytes, and serve only firmware that calls `top_k_in_cells` or `sneq_ask_in_cells`",
                grouped.cells_bytes()
            ));
        }
        let file = grouped.as_ref().unwrap_or(file);
        self.check_fit(file, |room| room.check(file))?;
        let (model, nodes, dims) = (file.view(), file.view().nodes(), file.view().shape().dims());
        let (array, what) = match self.form {
            Form::Npy if self.with_biases => (
                vectors_with_biases(model),
                format!("{nodes} × {} floats, the last a bias", dims + 1),
            ),
            Form::Npy => (vectors(model), format!("{nodes} × {dims} floats")),
            Form::Names => return Ok((names(file.directory()), format!("{nodes} names"))),
            _ => return self.for_flash(model.into(), progress),
        };
        if model.ranks_by_means() {
            progress.note(message!(
                "the vectors leave out the model's order and links, or its directions, so they rank worse than it does"
            ));
        }
        Ok((array.map_err(|why| Error::Output(message!("{why}")))?, what))
    }

    /// The same for a monitor.
    pub fn monitor(&self, file: &MonitorFile, progress: Progress<'_>) -> Result<Exported> {
        require!(!matches!(self.form, Form::Npy | Form::Names), Settings,
            "{file} is a monitor, which has no nodes"; "use <as> hex, uf2, bin, c or rust");
        require!(!self.with_cells, Settings, "{file} is a monitor, which has no nodes"; "drop <with_cells>");
        self.check_fit(file, |room| room.check_monitor(file))?;
        self.for_flash((&file.view()).into(), progress)
    }

    fn place(&self) -> Option<u32> {
        (self.address).or(self.board.map(|board| board.model_address()))
    }

    fn family(&self) -> Option<u32> {
        (self.uf2_family).or(self.board.and_then(|board| board.uf2_family))
    }

    fn check_fit(
        &self,
        file: impl std::fmt::Display,
        fits: impl Fn(Room) -> Result<()>,
    ) -> Result<()> {
        self.check()?;
        let Some(board) = &self.board else {
            return Ok(());
        };
        if self.form == Form::Uf2 {
            check_uf2_board(board)?;
        }
        fits(board.into()).map_err(|why| why.at(format!("{file} does not fit {}", board.name)))
    }

    fn for_flash(&self, file: Embedded<'_>, progress: Progress<'_>) -> Result<Exported> {
        let (bytes, at) = (file.bytes(), self.place().unwrap_or(0));
        let mut what = format!("{} bytes of flash", bytes.len());
        if matches!(self.form, Form::Hex | Form::Uf2) {
            what += &format!(" at {at:#x}");
        }
        if let Some((path, board)) = self.firmware.as_ref().zip(self.board) {
            let firmware = Firmware::read(path, &board)?;
            let contents = match self.form {
                Form::Hex => firmware.hex(bytes)?.into(),
                _ => firmware.uf2(bytes, self.family())?,
            };
            return Ok((contents, format!("the firmware, and {what}")));
        }
        let contents = match self.form {
            Form::Hex => hex(bytes, at)?.into(),
            Form::Uf2 => uf2(bytes, at, self.family())?,
            Form::C => {
                let is_header =
                    (self.path.extension()).is_some_and(|end| end == "h" || end == "hpp");
                let symbol = self.symbol.clone().unwrap_or_else(|| file.symbol());
                c_array(file, self.place(), &symbol, is_header)?.into()
            }
            Form::Rust => rust_module(file, self.place())?.into(),
            _ => check_span(bytes, at).map(|()| bytes.to_vec())?,
        };
        if self.form == Form::Uf2 && self.family().is_none() {
            progress.warn(message!("some bootloaders, the RP2040's among them, ignore a file that has no family"; "give <uf2_family>"));
        }
        Ok((contents, what))
    }
}
