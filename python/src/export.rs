//! A model or a monitor in the forms that other tools take.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sneq::export::{self, Embedded, Room, Symbol};
use sneq::input::message;
use sneq::monitor::MonitorFile;
use sneq::{Error, ModelFile, Outputs, Progress, Result};
use sneq_formats::board::Board;

use crate::options::{Options, not_both};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Hex,
    Uf2,
    Bin,
    C,
    Rust,
    Npy,
    Names,
}

/// Each form's name, and the endings of the files that have it.
const FORMS: [(&str, Form, &[&str]); 7] = [
    ("hex", Form::Hex, &["hex"]),
    ("uf2", Form::Uf2, &["uf2"]),
    ("bin", Form::Bin, &["bin"]),
    ("c", Form::C, &["c", "h", "hpp"]),
    ("rust", Form::Rust, &["rs"]),
    ("npy", Form::Npy, &["npy"]),
    ("names", Form::Names, &["csv"]),
];

pub struct Export {
    path: PathBuf,
    form: Form,
    board: Option<Board>,
    address: Option<u32>,
    uf2_family: Option<u32>,
    symbol: Option<Symbol>,
}

impl Export {
    pub fn new(path: PathBuf, options: &Bound<'_, PyDict>) -> PyResult<Self> {
        let ends_so = |ending: &&str| path.extension().is_some_and(|own| own == *ending);
        let by_ending = FORMS.iter().find(|form| form.2.iter().any(ends_so));
        let export = Options::read(options, |options| {
            let form = options.choice("form", &FORMS.map(|(name, form, _)| (name, form)))?;
            let unknown =
                || PyValueError::new_err("the ending of `path` shows no form; pass `form`");
            let boards = Vec::from_iter(Board::ALL.iter().map(|&board| (board.name, board)));
            let (board, word) = (options.choice("board", &boards)?, || 0..=u32::MAX.into());
            let address = options.count("address", word())?;
            not_both([("board", board.is_some()), ("address", address.is_some())])?;
            Ok(Export {
                path: path.clone(),
                form: form.or(by_ending.map(|form| form.1)).ok_or_else(unknown)?,
                board,
                address: address.or(board.map(|board| board.model_address())),
                uf2_family: (options.count("uf2_family", word())?)
                    .or(board.and_then(|board| board.uf2_family)),
                symbol: options.parsed("symbol", "a name that C leaves free", |text| {
                    text.parse().ok()
                })?,
            })
        })?;
        Err(PyValueError::new_err(match export.form {
            Form::Hex | Form::Uf2 if export.address.is_none() => {
                "a flash image needs a place; pass `board` or `address`"
            }
            Form::Uf2 if export.board.is_some() && export.uf2_family.is_none() => {
                "this `board` has no UF2 bootloader; write hex"
            }
            Form::Npy | Form::Names if export.address.is_some() => {
                "`board` and `address` go with a form for flash"
            }
            form if form != Form::C && export.symbol.is_some() => "`symbol` goes with the form 'c'",
            _ => return Ok(export),
        }))
    }

    pub fn model(&self, model: &ModelFile, progress: Progress<'_>) -> Result<()> {
        (self.board.iter()).try_for_each(|board| Room::from(board).check(model))?;
        let contents = match self.form {
            Form::Npy => {
                export::vectors(model.view()).map_err(|why| Error::Output(message!("{why}")))?
            }
            Form::Names => export::names(model.directory()),
            _ => self.for_flash(model.view().into())?,
        };
        self.write(contents, progress)
    }

    pub fn monitor(&self, monitor: &MonitorFile, progress: Progress<'_>) -> Result<()> {
        (self.board.iter()).try_for_each(|board| Room::from(board).check_monitor(monitor))?;
        self.write(self.for_flash((&monitor.view()).into())?, progress)
    }

    fn for_flash(&self, file: Embedded<'_>) -> Result<Vec<u8>> {
        let (bytes, at) = (file.bytes(), self.address.unwrap_or(0));
        Ok(match self.form {
            Form::Hex => export::hex(bytes, at)?.into(),
            Form::Uf2 => export::uf2(bytes, at, self.uf2_family)?,
            Form::Bin => export::check_span(bytes, at).map(|()| bytes.to_vec())?,
            Form::C => {
                let is_header =
                    (self.path.extension()).is_some_and(|end| end == "h" || end == "hpp");
                let symbol = self.symbol.clone().unwrap_or_else(|| file.symbol());
                export::c_array(file, self.address, &symbol, is_header)?.into()
            }
            Form::Rust => export::rust_module(file, self.address)?.into(),
            Form::Npy | Form::Names => {
                return Err(Error::Settings(
                    message!("a monitor has no nodes"; "choose a <form> for flash"),
                ));
            }
        })
    }

    fn write(&self, contents: Vec<u8>, progress: Progress<'_>) -> Result<()> {
        let mut outputs = Outputs::claim(&[&self.path], &[], progress)?;
        outputs.put(&self.path, contents)?;
        outputs.replace()
    }
}
