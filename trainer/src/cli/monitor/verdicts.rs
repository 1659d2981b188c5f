//! Verdicts as rows, all at once or as they come.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::cli::report::{self, Cell, Format, FormatArgs};
use crate::cli::terminal::say;
use crate::monitor::{MonitorFile, Recording, Unusual, Verdict, in_words};

const COLUMNS: [&str; 7] = [
    "recording",
    "window",
    "cluster",
    "novelty",
    "alarm",
    "channel",
    "unusual",
];
/// Those that CSV and JSON have unasked.
const PLAIN_COLUMNS: usize = 5;

#[derive(clap::Args, Clone, Copy)]
pub(in crate::cli) struct RowArgs {
    /// Add each window's most unusual channel, from 0, and its band. A table shows them for alarms anyway
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    output: FormatArgs,
}

pub(in crate::cli) struct Printer {
    format: Format,
    explains: bool,
    rate: u32,
    windows: usize,
    /// For each feature, the alarms in which it was the most unusual, and the last of them.
    alarms: BTreeMap<u8, (usize, Unusual)>,
}

impl Printer {
    pub fn new(args: RowArgs, monitor: &MonitorFile) -> Self {
        Printer {
            format: args.output.format,
            explains: args.explain,
            rate: monitor.view().description().rate,
            windows: 0,
            alarms: BTreeMap::new(),
        }
    }

    fn header(&self) -> &'static [&'static str] {
        let has_all = self.explains || self.format == Format::Table;
        &COLUMNS[..if has_all {
            COLUMNS.len()
        } else {
            PLAIN_COLUMNS
        }]
    }

    fn row(&mut self, recording: &str, window: usize, verdict: Verdict) -> Vec<Cell> {
        let Verdict {
            state,
            novelty,
            alarm,
            unusual,
            ..
        } = verdict;
        self.windows += 1;
        if alarm {
            let entry = self.alarms.entry(unusual.index).or_insert((0, unusual));
            *entry = (entry.0 + 1, unusual);
        }
        let mut cells = vec![
            Cell::Text(recording.to_owned()),
            Cell::Integer(window as i64),
            Cell::Integer(state.into()),
            Cell::Real(f64::from(novelty) / f64::from(Verdict::THRESHOLD), 3),
            Cell::Integer(alarm.into()),
        ];
        if self.explains || alarm {
            cells.extend([
                Cell::Integer(unusual.channel.into()),
                Cell::Text(in_words(unusual, self.rate)),
            ]);
        }
        cells.resize_with(self.header().len(), || Cell::Empty);
        cells
    }

    /// Prints the `verdicts` on each of `recordings`.
    pub fn print_all(mut self, recordings: &[Recording], verdicts: &[Vec<Verdict>]) -> Result<()> {
        let (format, header) = (self.format, self.header());
        let windows = (recordings.iter().zip(verdicts)).flat_map(|(recording, verdicts)| {
            verdicts
                .iter()
                .enumerate()
                .map(|window| (&recording.name, window))
        });
        report::print(
            format,
            header,
            windows.map(|(name, (window, &verdict))| self.row(name, window, verdict)),
        )?;
        self.summarise();
        Ok(())
    }

    /// Prints the next `verdicts` on standard input at once. No cell of theirs holds a quote.
    pub fn print_live(&mut self, verdicts: &[Verdict]) -> Result<()> {
        let (header, mut text) = (self.header(), String::new());
        for &verdict in verdicts {
            let window = self.windows;
            let cells = self.row("-", window, verdict);
            let shown = header
                .iter()
                .zip(&cells)
                .map(|(name, cell)| match (self.format, cell) {
                    (Format::Table, Cell::Text(text)) => format!("{text:<0$}", name.len()),
                    (Format::Table, _) => format!("{:>1$}", cell.to_string(), name.len()),
                    (Format::Csv, Cell::Text(text)) if text.contains(',') => format!("\"{text}\""),
                    (Format::Csv, _) => cell.to_string(),
                    (Format::Json, Cell::Text(text)) => format!("\"{name}\": \"{text}\""),
                    (Format::Json, _) => format!("\"{name}\": {cell}"),
                });
            let separator = match self.format {
                Format::Table => "  ",
                Format::Csv => ",",
                Format::Json => ", ",
            };
            let line = Vec::from_iter(shown).join(separator);
            text += &match (self.format, window) {
                (Format::Json, 0) => format!("[ {{{line}}}\n"),
                (Format::Json, _) => format!(", {{{line}}}\n"),
                (_, 0) => format!("{}\n{}\n", header.join(separator), line.trim_end()),
                _ => format!("{}\n", line.trim_end()),
            };
        }
        report::to_stdout(|out| out.write_all(text.as_bytes()))
    }

    /// Ends what [`print_live`](Self::print_live) began.
    pub fn end_live(self) -> Result<()> {
        if self.format == Format::Json {
            report::to_stdout(|out| writeln!(out, "]"))?;
        }
        self.summarise();
        Ok(())
    }

    fn summarise(&self) {
        let (windows, alarms) = (
            self.windows,
            self.alarms.values().map(|(count, _)| count).sum::<usize>(),
        );
        let percent = 100.0 * alarms as f64 / windows as f64;
        say(&format!(
            "alarms       {alarms} of {windows} windows ({percent:.1}%)"
        ));
        if let Some(&(count, unusual)) = self.alarms.values().max_by_key(|(count, _)| count) {
            let words = in_words(unusual, self.rate);
            say(&format!(
                "unusual      channel {}, {words} (in {count} of them)",
                unusual.channel
            ));
        }
    }
}
