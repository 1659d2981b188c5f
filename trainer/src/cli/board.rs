//! The `--board` flag, and a model set against a board.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sneq_formats::board::Board;
use sneq_formats::model::Model;
use sneq_runtime::retrieve::Scan;

use super::report::Cell;
use crate::export::{Room, without_names};

pub(super) fn parser() -> impl TypedValueParser<Value = Board> {
    PossibleValuesParser::new(Board::ALL.iter().map(|board| board.name)).try_map(|name| {
        let board = Board::ALL.iter().find(|board| board.name == name);
        board.copied().ok_or("there is no such board")
    })
}

/// The rows that `inspect --board` adds. If the model does not fit, a warning says what to do.
pub(super) fn comparison(model: &Model<'_>, board: &Board) -> Result<Vec<(String, Cell)>> {
    let (room, nameless) = (Room::from(board), without_names(model)?);
    let fits = match room.check(model) {
        Ok(()) => "yes",
        Err(why) => {
            eprintln!("warning: the model does not fit {}: {why}", board.name);
            (room.check(&Model::open(&nameless)?)).map_or("no", |()| "without names")
        }
    };
    let scan = match room.scan(model) {
        Some(Scan::Fast) => "fast",
        Some(_) => "small",
        None => "none",
    };
    let text = |text: &str| Cell::Text(text.to_owned());
    let bytes = |bytes: u32| Cell::Integer(bytes.into());
    let rows = [
        ("file_bytes_without_names", bytes(nameless.len() as u32)),
        ("board", text(board.name)),
        ("board_flash_bytes", bytes(board.flash_bytes)),
        ("board_slot_bytes", bytes(board.slot_bytes)),
        (
            "board_model_address",
            text(&format!("{:#010x}", board.model_address())),
        ),
        ("board_ram_bytes", bytes(board.ram_bytes)),
        ("board_workspace_bytes", bytes(board.workspace_bytes)),
        ("board_scan", text(scan)),
        ("fits", text(fits)),
    ];
    Ok(rows.map(|(name, value)| (name.to_owned(), value)).into())
}
