//! `sneq completions` and `sneq man`: the command line's definition, for shells and for `man`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, report};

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
    let command = Cli::command().disable_help_subcommand(true);
    let Some(folder) = args.folder else {
        return report::to_stdout(|out| clap_mangen::Man::new(command).render(out));
    };
    std::fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(command, &folder))
        .with_context(|| {
            format!(
                "cannot write the pages into {}; name a folder that you can write to",
                folder.display()
            )
        })
}
