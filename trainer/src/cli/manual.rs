//! `sneq completions` and `sneq man`: the command line's definition, for shells and for `man`.

use std::path::PathBuf;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::files::Files;
use super::{Cli, report};
use crate::output;

#[derive(clap::Args)]
pub(crate) struct CompletionsArgs {
    /// The shell to complete in
    shell: Shell,
}

#[derive(clap::Args)]
pub(crate) struct ManArgs {
    /// Write a page for each command into this folder, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub(crate) fn completions(args: CompletionsArgs) -> Result<()> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "sneq", &mut script);
    report::to_stdout(|out| out.write_all(&script))
}

pub(crate) fn man(args: ManArgs) -> Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    let Some(folder) = args.folder else {
        return report::to_stdout(|out| Man::new(command).render(out));
    };
    command.build();
    let (mut commands, mut pages) = (vec![&command], Vec::new());
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands());
        let (page, mut text) = (Man::new(command.clone()), Vec::new());
        page.render(&mut text)?;
        pages.push((folder.join(page.get_filename()), text));
    }
    output::create_folder(&folder)?;
    let mut files = Files::claim(pages.iter().map(|page| &page.0), None::<PathBuf>)?;
    for (path, text) in pages {
        files.put(&path, text)?;
    }
    files.write()
}
