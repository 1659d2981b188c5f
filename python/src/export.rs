//! The arguments of an export, and the writing of its file.

use std::path::{Path, PathBuf};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sneq::export::{Export, Form};
use sneq::{Outputs, Progress};
use sneq_formats::board::Board;

use crate::call::call;
use crate::options::Options;

fn form_of(path: &Path) -> Option<Form> {
    Some(match path.extension()?.to_str()? {
        "hex" => Form::Hex,
        "uf2" => Form::Uf2,
        "bin" => Form::Bin,
        "c" | "h" | "hpp" => Form::C,
        "rs" => Form::Rust,
        "npy" => Form::Npy,
        "csv" => Form::Names,
        _ => return None,
    })
}

/// Writes to `path` what `make` gives for the export that `options` ask for.
pub fn export(
    reporter: &Bound<'_, PyAny>,
    path: PathBuf,
    options: &Bound<'_, PyDict>,
    make: impl FnOnce(&Export, Progress<'_>) -> sneq::Result<(Vec<u8>, String)> + Send,
) -> PyResult<()> {
    let export = Options::read(options, |options| {
        let unknown = || PyValueError::new_err("the ending of `path` shows no form; pass `form`");
        let form = options.variant("form")?.or(form_of(&path));
        let mut export = Export::new(form.ok_or_else(unknown)?, &path);
        let boards = Vec::from_iter(Board::ALL.iter().map(|&board| (board.name, board)));
        export.board = options.choice("board", &boards)?;
        export.address = options.count("address", 0..=u32::MAX.into())?;
        export.firmware = options.typed("firmware", "a path")?;
        export.uf2_family = options.count("uf2_family", 0..=u32::MAX.into())?;
        export.symbol = options.parsed("symbol", "a name that C leaves free", |text| {
            text.parse().ok()
        })?;
        export.with_biases = options.flag("with_biases")?;
        export.with_cells = options.flag("with_cells")?;
        Ok(export)
    })?;
    call(reporter, |progress, _| {
        let mut outputs =
            Outputs::claim(&[&path], export.firmware.as_deref().as_slice(), progress)?;
        outputs.put(&path, make(&export, progress)?.0)?;
        outputs.replace()
    })
}
