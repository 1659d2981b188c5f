//! `sneq inspect`: what a model holds, and the memory it needs.

use std::path::PathBuf;

use anyhow::Result;
use sneq_formats::board::Board;
use sneq_formats::model::Model;
use sneq_runtime::retrieve::Scan;

use super::board;
use super::report::{self, Cell, FormatArgs};
use crate::query::ModelFile;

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
    let file = ModelFile::read(&args.model)?;
    let model = file.open()?;
    let mut rows = properties(&model);
    if let Some(board) = &args.board {
        rows.extend(board::comparison(&model, board)?);
    }
    let rows = rows
        .into_iter()
        .map(|(property, value)| vec![Cell::Text(property), value]);
    report::print(args.output.format, &["property", "value"], rows)
}

fn properties(model: &Model<'_>) -> Vec<(String, Cell)> {
    let shape = model.shape();
    let counts = [
        ("nodes", model.nodes() as usize),
        ("users", model.candidates().start as usize),
        ("items_only", usize::from(model.is_items_only())),
        (
            "classes",
            model
                .classes()
                .map_or(0, |classes| classes.count() as usize),
        ),
        ("code_bits", shape.code_bits()),
        ("codebooks", shape.codebooks()),
        ("words", shape.words()),
        ("dims", shape.dims()),
        ("workspace_bytes", Scan::Fast.workspace_bytes(model)),
        ("small_workspace_bytes", Scan::Small.workspace_bytes(model)),
        ("file_bytes", model.as_bytes().len()),
    ];
    let mut rows: Vec<_> = counts
        .map(|(property, count)| (property.to_owned(), Cell::Integer(count as i64)))
        .into();
    model.for_each_section(|section| {
        rows.push((
            format!("{}_section_bytes", section.name.escape_ascii()),
            Cell::Integer(section.bytes.len() as i64),
        ));
    });
    rows.push((
        "checksum".to_owned(),
        Cell::Text(format!("{:08x}", model.checksum())),
    ));
    rows
}
