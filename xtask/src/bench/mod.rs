//! `cargo xtask bench`: measures sneq beside its peers, and rewrites the tables of `docs/benchmarks.md`, and
//! the paper's in `docs/evaluation.md`.

mod clustering;
mod cost;
mod evaluation;
mod graphs;
mod histories;
mod monitoring;
mod page;
mod paper;
mod python;
mod quality;
mod query;
mod sweeps;
mod vectors;

use std::cell::OnceCell;
use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::shell::{build_sneq, root};

#[derive(clap::Args)]
pub struct Args {
    /// The sections to measure [default: all]
    sections: Vec<Section>,
    /// Threads, for sneq and its peers alike
    #[arg(long, default_value = "2")]
    threads: NonZeroUsize,
    /// Measure this binary [default: a release build of this checkout]
    #[arg(long, value_name = "FILE")]
    sneq: Option<PathBuf>,
    /// The cargo profile of what is built to be measured
    #[arg(long, default_value = "release")]
    profile: String,
    /// Print the tables, and leave the docs as they are
    #[arg(long)]
    dry_run: bool,
}

/// A part of a page, between `<!-- begin NAME -->` and `<!-- end NAME -->`.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// What comes next in a history, at 6 to 24 bytes an item, against a table, ALS, EASE and published figures
    Histories,
    /// Links, rankings and classes at 48 bits, against every peer
    Quality,
    /// The same on the 317,080-node graph
    Large,
    /// Films for a user's history, against ALS
    Ratings,
    /// Votes and citations, with their directions and without
    Directed,
    /// Quality from 32 to 256 bits
    Bits,
    /// F1 with 2 to 10% of the labels
    Labels,
    /// What each part of the tuned recipe adds
    Parts,
    /// The paper's recipe beside the paper's Tables 2 to 4, under our split and the authors'
    Paper,
    /// What each of its losses adds
    PaperLosses,
    /// Recall of packed vectors from 32 to 256 bits, against OPQ and LSQ
    Vectors,
    /// From an edge list to a model, against node2vec and faiss
    Time,
    /// The time to train on the 317,080-node graph, against an earlier release
    SpeedUp,
    /// Time and memory on large graphs
    Scale,
    /// Time and memory to read 50 million rows of Parquet
    LongLog,
    /// A query over floats, hashes and codes, against faiss
    Query,
    /// Queries that skip most nodes, and `recommend --all`
    Cells,
    /// `top_k` from Python, against the same call in Rust
    Python,
    /// Every clustering kernel on six sets of points, against scikit-learn
    ClusterAccuracy,
    /// The binarised and 2-bit kernels with a threshold for each row, or with diffusion
    ClusterVariants,
    /// Clustering 2,048 and 10,000 images and 20,000 points in a plane, against scikit-learn
    ClusterSpeed,
    /// Clustering's error and density against its threshold
    ClusterCurves,
    /// States and alarms on three machines, against scikit-learn
    Monitoring,
}

impl Section {
    fn page(self) -> PathBuf {
        root().join(match self {
            Section::Paper | Section::PaperLosses => "docs/evaluation.md",
            _ => "docs/benchmarks.md",
        })
    }

    /// The section's Markdown.
    fn measure(self, bench: &Bench) -> Result<String> {
        match self {
            Section::Histories => histories::measure(bench),
            Section::Quality => quality::small_graphs(bench),
            Section::Large => quality::large_graph(bench),
            Section::Ratings => quality::ratings(bench),
            Section::Directed => quality::directed(bench),
            Section::Paper => paper::tables(bench),
            Section::PaperLosses => paper::losses(bench),
            Section::SpeedUp => cost::speed_up(bench),
            Section::Bits => sweeps::bits(bench),
            Section::Labels => sweeps::labels(bench),
            Section::Parts => sweeps::parts(bench),
            Section::Vectors => vectors::table(bench),
            Section::Time => cost::time(bench),
            Section::Scale => cost::scale(bench),
            Section::LongLog => python::long_log(bench),
            Section::Python => python::top_k(bench),
            Section::Query => query::scans(bench),
            Section::Cells => query::cells(bench),
            Section::ClusterAccuracy => clustering::accuracy(bench),
            Section::ClusterVariants => clustering::variants(bench),
            Section::ClusterSpeed => clustering::speed(bench),
            Section::Monitoring => monitoring::tables(bench),
            Section::ClusterCurves => clustering::curves(bench),
        }
    }
}

/// What every section is given.
pub struct Bench {
    pub threads: usize,
    profile: String,
    binary: OnceCell<PathBuf>,
    dry_run: bool,
}

impl Bench {
    /// The file `name` under `SNEQ_DATA`.
    pub fn data(&self, name: &str) -> Result<PathBuf> {
        let remedy = || {
            format!(
                "set SNEQ_DATA to a folder that holds {name}; docs/benchmarks.md lists the data"
            )
        };
        let path = PathBuf::from(std::env::var_os("SNEQ_DATA").with_context(remedy)?).join(name);
        ensure!(path.exists(), remedy());
        Ok(std::path::absolute(path)?)
    }

    /// Writes `docs/figures/NAME.svg`, and returns the Markdown that shows it.
    pub fn figure(&self, name: &str, description: &str, svg: &str) -> Result<String> {
        if !self.dry_run {
            let folder = root().join("docs/figures");
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("{name}.svg")), svg)?;
        }
        Ok(format!("![{description}](figures/{name}.svg)"))
    }

    /// `sneq COMMAND --threads N`.
    pub fn sneq(&self, command: &str) -> Result<Command> {
        self.sneq_on(command, self.threads)
    }

    /// The same, on another number of threads.
    pub fn sneq_on(&self, command: &str, threads: usize) -> Result<Command> {
        let binary = match self.binary.get() {
            Some(binary) => binary,
            None => {
                let built = build_sneq(&self.profile)?;
                self.binary.get_or_init(|| built)
            }
        };
        let mut sneq = Command::new(binary);
        sneq.arg(command).arg(format!("--threads={threads}"));
        Ok(sneq)
    }
}

pub fn run(args: Args) -> Result<()> {
    let binary = args.sneq.map(std::path::absolute).transpose()?;
    let bench = Bench {
        threads: args.threads.get(),
        profile: args.profile,
        dry_run: args.dry_run,
        binary: binary.map_or_else(OnceCell::new, OnceCell::from),
    };
    let mut failures = Vec::new();
    for section in Section::value_variants() {
        if !args.sections.is_empty() && !args.sections.contains(section) {
            continue;
        }
        let value = section.to_possible_value().expect("no section is hidden");
        let (name, started) = (value.get_name(), Instant::now());
        // A late failure should not cost the sections that follow.
        let tables = match section.measure(&bench) {
            Ok(tables) => tables,
            Err(error) => {
                failures.push(format!("{name}: {error:#}"));
                continue;
            }
        };
        eprintln!("{name}: measured in {:.0?}", started.elapsed());
        let body = format!(
            "{}\n\n<sub>`cargo xtask bench {name}`, on {}.</sub>",
            tables.trim_end(),
            machine()
        );
        println!("{body}\n");
        if !args.dry_run {
            let page = section.page();
            fs::write(
                &page,
                page::with_section(&fs::read_to_string(&page)?, name, &body)?,
            )?;
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

/// The number of cores, and on Linux their name.
fn machine() -> String {
    let processors = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = processors
        .lines()
        .find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    format!(
        "{cores} cores of {}",
        name.map_or(std::env::consts::ARCH, |name| name.1)
    )
}
