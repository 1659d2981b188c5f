//! `sneq demo`: watches a generated pump fail, then trains on Debian's programs, and shows what goes with three of them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files::Files;
use super::graph_args::summarised;
use super::report::{self, Cell, Format};
use super::terminal::{printable, progress, say, say_lines};
use crate::model_file::ModelFile;
use crate::monitor::{self, MonitorOptions, RecordingFiles, Verdict, WatchOptions, in_words};
use crate::{Settings, demo, learn};

const QUERIES: [&str; 3] = ["gimp", "git", "gdb"];
const HOLD: u16 = 3;
const SHOWN: usize = 10;

/// Watch a generated pump fail; train on Debian's programs, and show what goes with gimp, git and gdb
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write the example files, the monitor and the model
    #[arg(value_name = "DIR", default_value = "sneq-demo")]
    folder: PathBuf,
}

pub(crate) fn run(Args { folder }: Args) -> Result<()> {
    let graph = demo::write_examples(&folder)?;
    show_monitor(&folder)?;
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

/// Fits a monitor on the healthy pump, and prints what it makes of the failing one, a stretch a row.
fn show_monitor(folder: &Path) -> Result<()> {
    let paths = [demo::HEALTHY, demo::FAILING, demo::MONITOR].map(|name| folder.join(name));
    let [healthy, failing, made] = paths.each_ref().map(|path| for_a_shell(path));
    let mut files = Files::claim(&paths[2..], &paths[..2])?;
    say_lines(
        "Wrote the vibration of a generated pump, healthy and failing. Watching it as if by\n",
    );
    say(&format!(
        "  sneq monitor fit {healthy} --window {} -o {made}",
        demo::WINDOW
    ));
    say_lines(&format!(
        "  sneq monitor run {made} {failing} --hold {HOLD}\n"
    ));
    let recordings = RecordingFiles::new(&paths[..2]).read(progress())?;
    let monitor = monitor::fit(
        &recordings[..1],
        &MonitorOptions::new(demo::WINDOW),
        progress(),
    )?
    .monitor;
    let (view, options) = (
        monitor.view(),
        WatchOptions {
            hold: HOLD,
            ..WatchOptions::default()
        },
    );
    files.put(&paths[2], view.as_bytes())?;
    files.write()?;

    let verdicts = monitor.watch(&options)?.run(&recordings[1], progress())?;
    let (bytes, states) = (view.as_bytes().len(), view.states());
    report::to_stdout(|out| {
        writeln!(
            out,
            "From a monitor of {bytes} bytes, which found {states} states by itself:\n"
        )
    })?;
    let mut end = 0;
    let row = |stretch: &[Verdict]| {
        let (first, last) = (end, stretch[stretch.len() - 1]);
        end += stretch.len();
        let said = match last.alarm {
            true => format!("ALARM: {}", in_words(last.unusual, view.description().rate)),
            false => format!("state {}", last.state),
        };
        vec![
            Cell::Text(format!("{first} to {}", end - 1)),
            Cell::Text(said),
        ]
    };
    let stretches = verdicts
        .chunk_by(|one, next| one.alarm == next.alarm && (one.alarm || one.state == next.state));
    report::print(Format::Table, &["windows", "the pump"], stretches.map(row))?;
    report::to_stdout(|out| writeln!(out))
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
