//! `sneq pack`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use sneq_input::{file_name, message};

use super::files::{Files, say_written};
use super::table_args::{HEADING, TableArgs};
use super::terminal::progress;
use super::train;
use crate::cluster::PointFiles;
use crate::learn::{self, CodeSize, Metric, PackSettings};
use crate::query::{ListFile, NodeList};

/// Code vectors from anywhere, such as ALS or a sentence model, for a search of their nearest neighbours
#[derive(clap::Args)]
pub(super) struct Args {
    /// A row for each vector: .npy or .npz, whose row i is node i, or a table, which may have a column of ids
    vectors: PathBuf,
    /// The model to write; `-` for standard output
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// What makes two vectors near
    #[arg(long, value_enum, default_value_t)]
    metric: Metric,
    /// Bits a vector; a multiple of 4 up to 256 keeps the fast scans [default: 48]
    #[arg(long, value_name = "N", conflicts_with = "max_size")]
    bits: Option<usize>,
    /// Use the most bits at which the whole file fits in this size, such as 64KiB
    #[arg(long, value_name = "SIZE", value_parser = crate::parse_size)]
    max_size: Option<usize>,
    /// The vectors' ids, one a line in their order
    #[arg(long, value_name = "FILE", conflicts_with = "node_column")]
    ids: Option<PathBuf>,
    /// One seed gives the same bytes on any number of threads
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    table: TableArgs,
    /// The column or array of ids [default: found from a table]
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    node_column: Option<String>,
    /// The column or array whose text results show beside each id
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    name_column: Option<String>,
    /// The columns that are the vectors' values [default: those of numbers]
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = HEADING)]
    columns: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = HEADING)]
    ignore_columns: Vec<String>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mut files = Files::claim([&args.output], args.ids.iter().chain([&args.vectors]))?;
    let mut source = PointFiles::new(&args.vectors);
    source.table = args.table.options();
    (source.columns.node, source.columns.display_name) = (args.node_column, args.name_column);
    (source.columns.only, source.columns.ignored) = (args.columns, args.ignore_columns);
    let mut vectors = source.read_vectors(progress())?;
    if let Some(path) = args.ids {
        let mut ids = ListFile::new(path);
        ids.table = source.table;
        // The count tells a header from an id.
        ids.table.header = Some(false);
        let mut names = NodeList::File(ids.clone())
            .names(progress())?
            .unwrap_or_default();
        if names.len() == vectors.count() + 1 {
            progress().note(message!(
                "{}: took its first line for a header",
                file_name(&ids.path)
            ));
            names.remove(0);
        }
        let (listed, count) = (names.len(), vectors.count());
        ensure!(
            listed == count,
            "{}: it has {listed} ids for {count} vectors; give one a line, in their order",
            file_name(&ids.path)
        );
        vectors.names = Some(names);
    }
    let size = (args.bits.map(CodeSize::Bits)).or(args.max_size.map(CodeSize::FileBytes));
    let settings = PackSettings {
        metric: args.metric,
        size: size.unwrap_or(PackSettings::default().size),
        seed: args.seed,
    };
    let packed = learn::pack(&vectors, &settings, progress());
    let packed = packed.with_context(|| file_name(&args.vectors))?;
    let what = train::summary(&packed);
    files.put(&args.output, packed.bytes)?;
    files.write()?;
    say_written(&args.output, &what);
    Ok(())
}
