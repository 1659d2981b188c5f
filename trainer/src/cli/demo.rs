//! `sneq demo`: trains on Debian's programs, and shows what goes with three of them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use sneq_runtime::retrieve::Filter;

use super::report::{self, Cell, Format};
use crate::query::{Directory, ModelFile, Side, top_k_of_each};
use crate::{GraphFiles, Settings, demo, output};

const QUERIES: [&str; 3] = ["gimp", "git", "gdb"];
const SHOWN: usize = 10;

/// Train on Debian's programs, and show what goes with gimp, git and gdb
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write the example files and the model
    #[arg(value_name = "DIR", default_value = "sneq-demo")]
    folder: PathBuf,
}

pub(crate) fn run(Args { folder }: Args) -> Result<()> {
    demo::write_examples(&folder)?;
    let path = folder.join(demo::MODEL);
    output::check_output(&path, [])?;
    let [edges, tags, sections, model] = [demo::EDGES, demo::TAGS, demo::SECTIONS, demo::MODEL]
        .map(|name| for_a_shell(&folder.join(name)));
    eprintln!(
        "Wrote Debian's programs, with their relations, tags and sections. Training as if by\n"
    );
    eprintln!("  sneq train {edges} --features {tags} \\\n    --labels {sections} -o {model}\n");

    let mut graph = GraphFiles::new(folder.join(demo::EDGES));
    graph.features = Some(folder.join(demo::TAGS));
    graph.labels = Some(folder.join(demo::SECTIONS));
    let (dataset, summary) = graph.read()?;
    eprintln!("{}\n", report::printable_lines(&summary.to_string()));
    output::replace(&path, &crate::train(&dataset, &Settings::default())?)?;

    show_answers(&ModelFile::read(&path)?)?;
    eprintln!("\nTry next:\n");
    eprintln!("  sneq recommend {model} --like inkscape gimp");
    eprintln!("  sneq classify {model} mutt nmap");
    eprintln!("  sneq inspect {model} --board pico");
    Ok(())
}

/// Prints each query's best programs, side by side.
fn show_answers(file: &ModelFile) -> Result<()> {
    let model = file.open()?;
    let directory = Directory::new(&model);
    let queries = QUERIES
        .iter()
        .map(|name| directory.find(Side::Source, name));
    let lists = top_k_of_each(
        &model,
        &queries.collect::<Result<Vec<_>, _>>()?,
        SHOWN,
        |_| Filter::default(),
    )?;
    let bits = model.shape().code_bits();
    report::to_stdout(|out| writeln!(out, "From {bits} bits a program, in integers:\n"))?;
    let header = QUERIES.map(|name| format!("what goes with {name}"));
    let rows = (0..SHOWN).map(|rank| {
        lists
            .iter()
            .map(|hits| Cell::Text(directory.name(hits[rank].node)))
            .collect()
    });
    report::print(Format::Table, &header.each_ref().map(String::as_str), rows)
}

/// `path` as one word of a command that can be pasted.
fn for_a_shell(path: &Path) -> String {
    let text = report::printable(&path.to_string_lossy());
    if text
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-".contains(c))
    {
        text
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
