//! `sneq demo`: trains on Debian's programs, and shows what goes with three of them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files::Files;
use super::graph_args::summarised;
use super::report::{self, Cell, Format};
use super::terminal::{printable, progress, say, say_lines};
use crate::model_file::ModelFile;
use crate::{Settings, demo, learn};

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
    let graph = demo::write_examples(&folder)?;
    let path = folder.join(demo::MODEL);
    let mut files = Files::claim([&path], None::<PathBuf>)?;
    let [edges, tags, sections, model] = [demo::EDGES, demo::TAGS, demo::SECTIONS, demo::MODEL]
        .map(|name| for_a_shell(&folder.join(name)));
    say_lines(
        "Wrote Debian's programs, with their relations, tags and sections. Training as if by\n",
    );
    say_lines(&format!(
        "  sneq train {edges} --features {tags} \\\n    --labels {sections} -o {model}\n"
    ));
    let dataset = summarised(graph.load()?);
    say("");
    let trained = learn::train_with(&dataset, &Settings::default(), progress())?;
    let file = ModelFile::from_bytes(trained.bytes)?;
    files.put(&path, file.view().as_bytes())?;
    files.write()?;

    show_answers(&file)?;
    say_lines("\nTry next:\n");
    say(&format!("  sneq recommend {model} --like inkscape gimp"));
    say(&format!("  sneq classify {model} mutt nmap"));
    say(&format!("  sneq inspect {model} --board pico"));
    Ok(())
}

/// Prints each query's best programs, side by side.
fn show_answers(file: &ModelFile) -> Result<()> {
    let answer = |name: &&str| file.recommend_for(name, SHOWN);
    let lists: Vec<_> = QUERIES.iter().map(answer).collect::<Result<_, _>>()?;
    let bits = file.view().shape().code_bits();
    report::to_stdout(|out| writeln!(out, "From {bits} bits a program, in integers:\n"))?;
    let header = QUERIES.map(|name| format!("what goes with {name}"));
    let row = |rank: usize| {
        lists
            .iter()
            .map(move |best| Cell::Text(best[rank].name.clone()))
    };
    let rows = (0..SHOWN).map(|rank| row(rank).collect());
    report::print(Format::Table, &header.each_ref().map(String::as_str), rows)
}

/// `path` as one word of a command that can be pasted.
fn for_a_shell(path: &Path) -> String {
    let text = printable(&path.to_string_lossy());
    if text
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-".contains(c))
    {
        text
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
