//! The `--board` flag.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sneq_formats::board::Board;

pub(super) fn parser() -> impl TypedValueParser<Value = Board> {
    PossibleValuesParser::new(Board::ALL.iter().map(|board| board.name)).try_map(|name| {
        let board = Board::ALL.iter().find(|board| board.name == name);
        board.copied().ok_or("there is no such board")
    })
}
