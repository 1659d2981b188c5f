//! The demo's graph, derived from apt's list of Debian's packages.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::shell::{output, root};

const PROGRAM_TAG: &str = "role::program";
const RELATIONS: [&str; 4] = ["Depends", "Recommends", "Suggests", "Enhances"];

#[derive(clap::Args)]
pub struct Args {
    /// The Debian release to read, which apt's sources must list
    #[arg(long, default_value = "bookworm")]
    codename: String,
}

/// A package tagged as a program.
struct Program<'list> {
    section: &'list str,
    tags: Vec<&'list str>,
    related: Vec<&'list str>,
}

/// Rewrites the three files in `trainer/src/demo`.
pub fn run(args: &Args) -> Result<()> {
    for (name, text) in tables(&package_list(&args.codename)?) {
        let path = root().join(format!("trainer/src/demo/{name}.gz"));
        let mut file = GzEncoder::new(File::create(&path)?, Compression::best());
        file.write_all(text.as_bytes())?;
        let bytes = file.finish()?.metadata()?.len();
        let rows = text.lines().count() - 1;
        println!("{}: {rows} rows, {bytes} bytes", path.display());
    }
    Ok(())
}

/// The `Packages` file of the release's main component.
fn package_list(codename: &str) -> Result<String> {
    let paths = output(
        Command::new("apt-get")
            .args(["indextargets", "--format", "$(FILENAME)"])
            .args(["Identifier: Packages", "Origin: Debian", "Component: main"])
            .arg(format!("Codename: {codename}")),
    )?;
    let path = paths.lines().next().with_context(|| {
        format!("apt has no list for Debian {codename}; run `apt-get update`, or pass --codename")
    })?;
    let list = output(Command::new("/usr/lib/apt/apt-helper").args(["cat-file", path]))?;
    ensure!(list.contains(PROGRAM_TAG), "{path} has no tags");
    // A line that starts with a space continues the field above it.
    Ok(list.replace("\n ", " "))
}

/// The edge list, attributes and labels of the programs that are related to another.
fn tables(list: &str) -> [(&'static str, String); 3] {
    let programs: BTreeMap<_, _> = list.split("\n\n").filter_map(program).collect();
    let mut pairs = BTreeSet::new();
    let mut edges = "package,related\n".to_owned();
    for (&name, program) in &programs {
        for &other in &program.related {
            let pair = [name.min(other), name.max(other)];
            if other != name && programs.contains_key(other) && pairs.insert(pair) {
                edges += &format!("{name},{other}\n");
            }
        }
    }
    let mut tags = "package,tags\n".to_owned();
    let mut sections = "package,section\n".to_owned();
    for name in pairs.into_iter().flatten().collect::<BTreeSet<_>>() {
        tags += &format!("{name},{}\n", programs[name].tags.join("|"));
        sections += &format!("{name},{}\n", programs[name].section);
    }
    [
        ("edges.csv", edges),
        ("tags.csv", tags),
        ("sections.csv", sections),
    ]
}

fn program(stanza: &str) -> Option<(&str, Program<'_>)> {
    let fields: BTreeMap<_, _> = stanza
        .lines()
        .filter_map(|line| line.split_once(": "))
        .collect();
    let mut tags: Vec<_> = fields.get("Tag")?.split(',').map(str::trim).collect();
    tags.remove(tags.iter().position(|&tag| tag == PROGRAM_TAG)?);
    let related = (RELATIONS.iter().filter_map(|name| fields.get(name)))
        .flat_map(|relation| relation.split([',', '|']))
        // `perl:any (>= 5.36)` names `perl`.
        .filter_map(|choice| choice.trim().split([' ', ':']).next())
        .collect();
    let section = *fields.get("Section")?;
    // A metapackage lists hundreds of programs that have little to do with each other.
    if matches!(section, "metapackages" | "tasks") || tags.contains(&"role::metapackage") {
        return None;
    }
    let program = Program {
        section,
        tags,
        related,
    };
    Some((fields.get("Package")?, program))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_related_programs_are_kept_and_each_pair_once() {
        let list = "Package: gitk\nDepends: libtk, git:any (>= 2) | tig\nSection: vcs\n\
                    Tag: devel::rcs, role::program, uitoolkit::tk\n\n\
                    Package: git\nSuggests: gitk, git\nSection: vcs\nTag: role::program\n\n\
                    Package: tig\nSection: utils\nTag: role::program, devel::rcs\n\n\
                    Package: libtk\nSection: libs\nTag: role::shared-lib\n\n\
                    Package: all\nDepends: git\nSection: metapackages\nTag: role::program\n\n\
                    Package: alone\nSection: games\nTag: role::program\n";
        assert_eq!(
            super::tables(list).map(|(_, text)| text),
            [
                "package,related\ngit,gitk\ngitk,tig\n",
                "package,tags\ngit,\ngitk,devel::rcs|uitoolkit::tk\ntig,devel::rcs\n",
                "package,section\ngit,vcs\ngitk,vcs\ntig,utils\n",
            ]
        );
    }
}
