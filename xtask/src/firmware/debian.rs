//! Emulators and C tools: the machine's own, else Debian's packages, unpacked into the cache.
//!
//! Unpacking needs no root and removes nothing, whereas installing QEMU can remove a newer `qemu-utils`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::shell::output;

/// A program, and the Debian packages that make it work.
#[derive(Clone, Copy)]
pub struct Program {
    /// For a library, the absolute path that shows it to be installed.
    pub name: &'static str,
    pub packages: &'static [&'static str],
}

/// The tree into which packages are unpacked.
pub struct Debian {
    folder: PathBuf,
}

impl Debian {
    pub fn new(cache: &Path) -> Debian {
        Debian {
            folder: cache.join("debian"),
        }
    }

    /// Fetches `program` unless the machine or the cache has it.
    pub fn require(&self, program: Program) -> Result<()> {
        let stamp = self
            .folder
            .join(format!("{}.unpacked", program.name.replace('/', "-")));
        if is_installed(program) || stamp.exists() {
            return Ok(());
        }
        eprintln!("Fetching {} from Debian", program.name);
        self.unpack(program.packages).with_context(|| {
            format!(
                "cannot fetch {}; install it and put it on PATH (Debian: {})",
                program.name,
                program.packages.join(" ")
            )
        })?;
        Ok(fs::write(stamp, "")?)
    }

    /// The root under which `program` finds its headers and libraries.
    pub fn root_of(&self, program: Program) -> PathBuf {
        if is_installed(program) {
            PathBuf::from("/")
        } else {
            self.root()
        }
    }

    /// Lets `command` find the unpacked programs and their libraries.
    pub fn expose_to(&self, mut command: Command) -> Result<Command> {
        let architecture = format!("lib/{}-linux-gnu", env::consts::ARCH);
        let (root, usr) = (self.root(), self.root().join("usr"));
        for (variable, folders) in [
            ("PATH", vec![usr.join("bin")]),
            (
                "LD_LIBRARY_PATH",
                vec![usr.join(&architecture), root.join(&architecture)],
            ),
        ] {
            let before = env::var_os(variable);
            let before = before.iter().flat_map(env::split_paths);
            command.env(variable, env::join_paths(before.chain(folders))?);
        }
        Ok(command)
    }

    fn root(&self) -> PathBuf {
        self.folder.join("root")
    }

    fn unpack(&self, packages: &[&str]) -> Result<()> {
        fs::create_dir_all(self.folder.join("lists/partial"))?;
        output(self.apt().arg("update"))?;
        let simulate = ["install", "--simulate", "--no-install-recommends"];
        let plan = output(self.apt().args(simulate).args(packages))?;

        let downloads = tempfile::tempdir_in(&self.folder)?;
        let mut download = self.apt();
        download.arg("download").args(new_packages(&plan));
        output(download.current_dir(&downloads))?;
        for package in fs::read_dir(&downloads)? {
            let mut extract = Command::new("dpkg-deb");
            extract.arg("--extract").arg(package?.path());
            output(extract.arg(self.root()))?;
        }
        Ok(())
    }

    /// `apt-get` with package lists of its own.
    fn apt(&self) -> Command {
        let folder = self.folder.display();
        let mut apt = Command::new("apt-get");
        apt.arg(format!("-oDir::State::Lists={folder}/lists"))
            .arg(format!("-oDir::Cache={folder}"))
            .arg("-oDebug::NoLocking=1");
        apt
    }
}

fn is_installed(program: Program) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program.name).exists())
}

/// The packages that apt's `plan` would add. Upgrades are left out: a second libc would not match the loader.
fn new_packages(plan: &str) -> impl Iterator<Item = &str> {
    plan.lines().filter_map(|line| {
        let (package, versions) = line.strip_prefix("Inst ")?.split_once(' ')?;
        versions.starts_with('(').then_some(package)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_packages_that_the_machine_lacks_are_unpacked() {
        let plan = "Remv qemu-utils [1:10.0.2]\n\
                    Inst libc6 [2.36-9] (2.36-10 Debian:12 [amd64])\n\
                    Inst libfdt1 (1.6.1-4 Debian:12 [amd64])\n\
                    Conf libfdt1 (1.6.1-4 Debian:12 [amd64])\n";
        assert_eq!(super::new_packages(plan).collect::<Vec<_>>(), ["libfdt1"]);
    }
}
