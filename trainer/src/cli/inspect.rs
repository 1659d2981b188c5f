//! `sneq inspect`: what a model holds, and the memory it needs.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use sneq_formats::board::Board;
use sneq_runtime::retrieve::Scan;

use super::report::{self, Cell, FormatArgs};
use super::{board, terminal};
use crate::ModelFile;
use crate::export::Room;
use crate::monitor::MonitorFile;
use crate::signing::{self, PublicKey, Signature};

type Row = (&'static str, Cell);

/// Check a model or a monitor, and print what it holds and the memory it needs
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model or the monitor; or a key, to print its public half
    model: PathBuf,
    /// Set its flash and RAM against what this board's firmware has
    #[arg(long, value_parser = board::parser(), value_name = "NAME")]
    board: Option<Board>,
    /// Fail unless this public key signed it
    #[arg(long, value_name = "KEY.pub")]
    key: Option<PathBuf>,
    #[command(flatten)]
    stamp: StampArgs,
    #[command(flatten)]
    output: FormatArgs,
}

#[derive(clap::Args)]
pub(super) struct StampArgs {
    /// Say whether a history that was stored under this stamp, another model's, still fits
    #[arg(long, value_name = "STAMP", value_parser = |text: &str| u32::from_str_radix(text.trim_start_matches("0x"), 16))]
    pub stamp: Option<u32>,
}

/// The rows for a model's `own` stamp, and for whether it `keeps` the indices of the one that was asked about.
pub(super) fn stamp_rows(own: Option<u32>, keeps: Option<bool>) -> impl Iterator<Item = Row> {
    let own = own.map(|stamp| ("stamp", Cell::Text(format!("{stamp:08x}"))));
    let answer = |keeps| Cell::Text(if keeps { "yes" } else { "no" }.to_owned());
    own.into_iter()
        .chain(keeps.map(|keeps| ("history_fits", answer(keeps))))
}

pub(crate) fn run(args: Args) -> Result<()> {
    ensure!(
        args.stamp.stamp.is_none()
            || !(signing::is_key(&args.model) || MonitorFile::is_at(&args.model)),
        "{} is no model, and has no stamp; drop --stamp",
        args.model.display()
    );
    if signing::is_key(&args.model) {
        return report::print_properties(args.output.format, key_rows(&args)?);
    }
    if MonitorFile::is_at(&args.model) {
        let monitor = MonitorFile::read(&args.model)?;
        let mut rows = monitor_rows(&monitor);
        rows.extend(signature_rows(monitor.view().as_bytes(), &args)?);
        rows.extend(
            args.board
                .iter()
                .flat_map(|board| monitor_comparison(&monitor, board)),
        );
        return report::print_properties(args.output.format, rows);
    }
    let model = ModelFile::read(&args.model)?;
    let counts = model.describe();
    let count = |count: &usize| Cell::Integer(*count as i64);
    let mut rows = Vec::from_iter(counts.iter().map(|(name, value)| (&**name, count(value))));
    let checksum = format!("{:08x}", model.view().checksum());
    rows.push(("checksum", Cell::Text(checksum)));
    let keeps = args.stamp.stamp.map(|stamp| model.view().keeps(stamp));
    rows.extend(Vec::from_iter(stamp_rows(
        Some(model.view().stamp()),
        keeps,
    )));
    rows.extend(signature_rows(model.view().as_bytes(), &args)?);
    if let Some(board) = &args.board {
        rows.extend(comparison(&model, board)?);
    }
    report::print_properties(args.output.format, rows)
}

fn key_rows(args: &Args) -> Result<Vec<Row>> {
    ensure!(
        args.key.is_none() && args.board.is_none(),
        "{} is a key; --key and --board go with a model or a monitor",
        args.model.display()
    );
    let key = PublicKey::read(&args.model)?;
    let array = key.as_bytes().map(|byte| format!("{byte:#04x}")).join(", ");
    let rows = [
        ("kind", "key".to_owned()),
        ("key", key.to_string()),
        ("key_array", array),
    ];
    Ok(Vec::from(rows.map(|(name, text)| (name, Cell::Text(text)))))
}

/// The rows of a signed file. With `--key`, any other is an error.
fn signature_rows(file: &[u8], args: &Args) -> Result<Vec<Row>> {
    let mut verdict = "unchecked";
    if let Some(key) = &args.key {
        (PublicKey::read(key)?.verify(file)).with_context(|| args.model.display().to_string())?;
        verdict = "verified";
    }
    let rows = Signature::of(file).map(|signature| {
        [
            (
                "key",
                Cell::Text(PublicKey::from(*signature.key).to_string()),
            ),
            ("release", Cell::Integer(signature.release.into())),
            ("signature", Cell::Text(verdict.to_owned())),
        ]
    });
    Ok(rows.into_iter().flatten().collect())
}

/// The rows that `--board` adds. If the model does not fit, a warning says what to do.
fn comparison(model: &ModelFile, board: &Board) -> Result<Vec<Row>> {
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
    let mut rows = vec![("file_bytes_without_names", Cell::Integer(nameless as i64))];
    rows.extend(board_rows(board));
    rows.extend(
        [("board_scan", scan), ("fits", fits)]
            .map(|(name, text)| (name, Cell::Text(text.to_owned()))),
    );
    Ok(rows)
}

fn board_rows(board: &Board) -> [Row; 6] {
    let address = format!("{:#010x}", board.model_address());
    let bytes = |bytes: u32| Cell::Integer(bytes.into());
    [
        ("board", Cell::Text(board.name.to_owned())),
        ("board_flash_bytes", bytes(board.flash_bytes)),
        ("board_slot_bytes", bytes(board.slot_bytes)),
        ("board_model_address", Cell::Text(address)),
        ("board_ram_bytes", bytes(board.ram_bytes)),
        ("board_workspace_bytes", bytes(board.workspace_bytes)),
    ]
}

pub(super) fn monitor_rows(file: &MonitorFile) -> Vec<Row> {
    let (monitor, count) = (file.view(), |count: usize| Cell::Integer(count as i64));
    let (description, framing) = (monitor.description(), monitor.framing());
    let percent = f64::from(description.false_alarms) / 1e4;
    let decimals = percent
        .to_string()
        .split_once('.')
        .map_or(0, |(_, fraction)| fraction.len());
    vec![
        ("kind", Cell::Text("monitor".to_owned())),
        ("channels", count(framing.channels())),
        ("window", count(framing.window())),
        ("hop", count(framing.hop())),
        (
            "rate",
            if description.rate == 0 {
                Cell::Empty
            } else {
                count(description.rate as usize)
            },
        ),
        ("features", count(framing.features())),
        ("states", count(file.states().len())),
        ("prototypes", count(monitor.prototypes().count())),
        ("false_alarms_percent", Cell::Real(percent, decimals)),
        (
            "scale",
            Cell::Text(file.scale_in_words().unwrap_or_else(|| "none".to_owned())),
        ),
        ("workspace_bytes", count(file.workspace_bytes())),
        ("file_bytes", count(monitor.as_bytes().len())),
        (
            "checksum",
            Cell::Text(format!("{:08x}", monitor.checksum())),
        ),
    ]
}

fn monitor_comparison(monitor: &MonitorFile, board: &Board) -> Vec<Row> {
    let fits = Room::from(board).check_monitor(monitor).map_err(|why| {
        let place = format!("the monitor does not fit {}", board.name);
        terminal::progress().warn(why.message().at(place));
    });
    let kept = monitor.windows_kept(board.workspace_bytes as usize);
    let own = [
        (
            "board_learns_from_windows",
            Cell::Integer(kept.unwrap_or(0) as i64),
        ),
        ("fits", Cell::Text(fits.map_or("no", |()| "yes").to_owned())),
    ];
    board_rows(board).into_iter().chain(own).collect()
}
