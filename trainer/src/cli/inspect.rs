//! `sneq inspect`: what a model holds, and the memory it needs.

use std::path::PathBuf;

use anyhow::Result;
use sneq_formats::board::Board;
use sneq_runtime::retrieve::Scan;

use super::report::{self, Cell, FormatArgs};
use super::{board, terminal};
use crate::ModelFile;
use crate::export::Room;

/// Check a model, and print what it holds and the memory it needs
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model file
    model: PathBuf,
    /// Set its flash and RAM against what this board's firmware has
    #[arg(long, value_parser = board::parser(), value_name = "NAME")]
    board: Option<Board>,
    #[command(flatten)]
    output: FormatArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let model = ModelFile::read(&args.model)?;
    let counts = model.describe();
    let count = |count: &usize| Cell::Integer(*count as i64);
    let mut rows = Vec::from_iter(counts.iter().map(|(name, value)| (&**name, count(value))));
    let checksum = format!("{:08x}", model.view().checksum());
    rows.push(("checksum", Cell::Text(checksum)));
    if let Some(board) = &args.board {
        rows.extend(comparison(&model, board)?);
    }
    report::print_properties(args.output.format, rows)
}

/// The rows that `--board` adds. If the model does not fit, a warning says what to do.
fn comparison(model: &ModelFile, board: &Board) -> Result<[(&'static str, Cell); 9]> {
    let (room, nameless) = (Room::from(board), model.without_names()?);
    let fits = match room.check(model) {
        Ok(()) => "yes",
        Err(why) => {
            let place = format!("the model does not fit {}", board.name);
            terminal::progress().warn(why.message().at(place));
            room.check(&nameless).map_or("no", |()| "without names")
        }
    };
    let scan = match room.scan(model) {
        Some(Scan::Fast) => "fast",
        Some(_) => "small",
        None => "none",
    };
    let nameless = nameless.view().as_bytes().len();
    let address = format!("{:#010x}", board.model_address());
    let bytes = |bytes: u32| Cell::Integer(bytes.into());
    Ok([
        ("file_bytes_without_names", bytes(nameless as u32)),
        ("board", Cell::Text(board.name.to_owned())),
        ("board_flash_bytes", bytes(board.flash_bytes)),
        ("board_slot_bytes", bytes(board.slot_bytes)),
        ("board_model_address", Cell::Text(address)),
        ("board_ram_bytes", bytes(board.ram_bytes)),
        ("board_workspace_bytes", bytes(board.workspace_bytes)),
        ("board_scan", Cell::Text(scan.to_owned())),
        ("fits", Cell::Text(fits.to_owned())),
    ])
}
