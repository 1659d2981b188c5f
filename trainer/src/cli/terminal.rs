//! The library's progress, notes and errors on standard error.

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{Event, Message, Progress};

/// The stage under way. Its bar is drawn only on a terminal, and cleared when dropped.
static BAR: Mutex<Option<(&str, ProgressBar)>> = Mutex::new(None);

/// What every command gives the library.
pub(super) fn progress() -> Progress<'static> {
    Progress::new(&show)
}

/// Opens an input, whose reading shows a bar if it is long.
#[cfg(feature = "train")]
pub(super) fn open(path: &std::path::Path) -> sneq_input::Result<sneq_input::InputFile> {
    let report = |done, total| {
        show(Event::Step {
            stage: "reading",
            done,
            total,
        })
    };
    Ok(sneq_input::InputFile::open(path)?.reporting(report))
}

fn show(event: Event<'_>) -> ControlFlow<()> {
    match event {
        Event::Step { stage, done, total } => advance(stage, done, total),
        Event::Note(note) => say(&format!("note: {}", with_flags(note))),
        Event::Warning(warning) => say(&format!("warning: {}", with_flags(warning))),
    }
    ControlFlow::Continue(())
}

fn advance(stage: &'static str, done: usize, total: Option<usize>) {
    let mut shown = BAR.lock().unwrap_or_else(PoisonError::into_inner);
    shown.take_if(|(current, _)| *current != stage || total == Some(done));
    if total != Some(done) {
        let (_, bar) = shown.get_or_insert_with(|| (stage, new_bar(stage, total)));
        bar.set_position(done as u64);
    }
}

fn new_bar(stage: &'static str, total: Option<usize>) -> ProgressBar {
    let template = match total {
        Some(_) => "{prefix:>12} {wide_bar} {pos}/{len} {eta:>4}",
        None => "{prefix:>12} {spinner} step {pos}",
    };
    ProgressBar::new(total.unwrap_or(0) as u64)
        .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
        .with_prefix(stage)
        .with_finish(ProgressFinish::AndClear)
}

/// Removes the bar, before something else is printed.
pub(super) fn clear_bar() {
    BAR.lock().unwrap_or_else(PoisonError::into_inner).take();
}

/// Prints one line on standard error, with its control characters escaped. Use it in place of `eprintln!`, whose
/// panic on a closed pipe would lose the work.
pub(super) fn say(line: &str) {
    clear_bar();
    let _ = writeln!(std::io::stderr(), "{}", printable(line));
}

/// [`say`] for each line of `text`, whose line ends are all our own.
pub(super) fn say_lines(text: &str) {
    text.split('\n').for_each(say);
}

/// `message` with its settings spelled as flags.
pub(super) fn with_flags(message: &Message) -> String {
    message.spelled(|setting| match setting.len() {
        1 => format!("-{setting}"),
        _ => format!("--{}", setting.replace('_', "-")),
    })
}

/// Prints an error and its causes.
pub(super) fn complain(error: &anyhow::Error) {
    let causes = error.chain().map(|cause| {
        let ours = (cause.downcast_ref().map(crate::Error::message))
            .or_else(|| (cause.downcast_ref().map(sneq_input::Error::message)).cloned());
        ours.map_or_else(|| cause.to_string(), |message| with_flags(&message))
    });
    say(&format!("error: {}", causes.collect::<Vec<_>>().join(": ")));
}

/// `text` with its control characters escaped, so that a name cannot steer the terminal.
pub(super) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
