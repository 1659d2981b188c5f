//! The GPU against the CPU, with one binary and the same splits.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{output, root};

#[derive(clap::Args)]
pub struct Args {
    /// The graph to train on [default: the demo's, with its attributes and labels]
    graph: Option<PathBuf>,
    /// A CUDA build to check, in place of a new one
    #[arg(long)]
    binary: Option<PathBuf>,
    /// The recipes to train with; `ordered` reads the graph as a log of users and items, and `directed` as arrows
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "tuned,paper,ordered,directed"
    )]
    recipes: Vec<String>,
    /// Seeds on each back end
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(2..))]
    runs: u32,
    /// Training steps, for a quicker check [default: each recipe's own]
    #[arg(long)]
    steps: Option<u32>,
}

/// The CPU is held to the cores that the docs' other times are for.
const BACKENDS: [&str; 2] = ["--backend cuda", "--backend cpu --threads 2"];
/// Two seeds can agree by chance, so the spread is taken to be at least this many points.
const LEAST_SPREAD: f64 = 0.2;

pub fn run(args: Args) -> Result<()> {
    let binary = args.binary.map_or_else(super::build, Ok)?;
    let demo = |name: &str| root().join("trainer/src/demo").join(name);
    let graph = args.graph.map(|graph| vec![graph]).unwrap_or_else(|| {
        vec![
            demo("edges.csv.gz"),
            "--features".into(),
            demo("tags.csv.gz"),
            "--labels".into(),
            demo("sections.csv.gz"),
        ]
    });
    println!(
        "| Recipe | Back end | AUC | NDCG | Training steps, s | All of training, s |\n|---|---|---|---|---|---|"
    );
    let steps = (args.steps).map_or_else(String::new, |steps| format!(" --steps {steps}"));
    let mut shortfalls = Vec::new();
    for recipe in &args.recipes {
        let flags = match recipe.as_str() {
            "ordered" => "--bipartite --ordered".to_owned(),
            "directed" => "--directed".to_owned(),
            recipe => format!("--recipe {recipe}"),
        };
        let [gpu, cpu] = BACKENDS.map(|backend| {
            codes_row(
                &binary,
                &graph,
                &format!("{flags} --runs {} {backend}{steps}", args.runs),
            )
        });
        let (gpu, cpu) = (gpu?, cpu?);
        let figure = |row: &Value, column: &str| row[column].as_f64().unwrap_or(f64::NAN);
        for (name, row) in [("GPU", &gpu), ("2 CPU cores", &cpu)] {
            let [auc, auc_sd, ndcg, ndcg_sd, steps, all] = [
                "auc",
                "auc_sd",
                "ndcg",
                "ndcg_sd",
                "step_seconds",
                "seconds",
            ]
            .map(|column| figure(row, column));
            println!(
                "| {recipe} | {name} | {auc:.2} ± {auc_sd:.2} | {ndcg:.2} ± {ndcg_sd:.2} | {steps:.1} | {all:.1} |"
            );
        }
        let [steps, all] =
            ["step_seconds", "seconds"].map(|column| figure(&cpu, column) / figure(&gpu, column));
        println!("| {recipe} | CPU ÷ GPU | | | {steps:.1} × | {all:.1} × |");
        for metric in ["auc", "ndcg"] {
            // Three seeds' range is about twice their standard deviation.
            let spread = (2.0 * figure(&cpu, &format!("{metric}_sd"))).max(LEAST_SPREAD);
            let is_level = figure(&gpu, metric) >= figure(&cpu, metric) - spread;
            shortfalls.extend((!is_level).then(|| format!("{recipe} {metric}")));
        }
    }
    ensure!(
        shortfalls.is_empty(),
        "the GPU is below the CPU by more than the spread between seeds in: {}",
        shortfalls.join(", ")
    );
    println!("\nThe GPU reaches the CPU's quality within the spread between seeds.");
    Ok(())
}

fn codes_row(binary: &Path, graph: &[PathBuf], flags: &str) -> Result<Value> {
    let mut eval = Command::new(binary);
    eval.arg("eval")
        .args(graph)
        .args(["--no-baselines", "--format", "json"])
        .args(flags.split(' '));
    let rows: Vec<Value> = serde_json::from_str(
        &output(&mut eval)
            .context("a CUDA build needs NVIDIA's driver, cuBLAS and cuRAND on the library path")?,
    )?;
    rows.into_iter()
        .find(|row| row["method"] == "codes")
        .context("eval printed no row for the codes")
}
