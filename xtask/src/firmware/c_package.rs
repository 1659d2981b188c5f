//! `cargo xtask c-package`: the C library as an archive whose user needs no Rust.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

use super::debian::Program;
use super::toolchain::{Toolchain, in_firmware_workspace, target_folder};
use crate::shell::{self, output, root};

pub const CMAKE: Program = Program {
    name: "cmake",
    packages: &["cmake", "make"],
};
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each library's folder, and Rust's name for its processor unless that is this computer's.
const CPUS: [(&str, Option<&str>); 5] = [
    ("cortex-m0", Some("thumbv6m-none-eabi")),
    ("cortex-m4f", Some("thumbv7em-none-eabihf")),
    ("cortex-m33", Some("thumbv8m.main-none-eabihf")),
    ("rv32imc", Some("riscv32imc-unknown-none-elf")),
    ("host", None),
];

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write the archive in [default: firmware/target]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let archive = make(
        &Toolchain::new()?,
        &args.output.unwrap_or_else(target_folder),
    )?;
    println!("{}", archive.display());
    Ok(())
}

/// The archive's one folder.
pub fn name() -> String {
    format!("sneq-c-{VERSION}")
}

/// Writes the archive in `folder`, and returns its path.
pub fn make(toolchain: &Toolchain, folder: &Path) -> Result<PathBuf> {
    ensure!(
        OS == "linux",
        "the package is made on Linux, where the host's library is ELF too"
    );
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let (draft, source) = (tempfile::tempdir_in(folder)?, root().join("firmware/c"));
    let package = draft.path().join(name());
    for part in ["include", "example", "tests"] {
        copy_files(&source.join(part), &package.join(part), "")?;
    }
    copy_files(root(), &package, "LICENSE")?;
    let fill_in = |template: &str, place: &Path, cpu: &str| {
        let text = fs::read_to_string(source.join("package").join(template))?;
        let text = text.replace("@VERSION@", VERSION).replace("@CPU@", cpu);
        fs::create_dir_all(place)?;
        let cpus = CPUS.map(|(cpu, _)| cpu).join(", ");
        fs::write(place.join(template), text.replace("@CPUS@", &cpus))
    };
    fill_in("README.md", &package, "")?;
    for template in ["sneq-config.cmake", "sneq-config-version.cmake"] {
        fill_in(template, &package.join("lib/cmake/sneq"), "")?;
    }
    for (cpu, target) in CPUS {
        let place = package.join("lib").join(cpu);
        fill_in("sneq.pc", &place.join("pkgconfig"), cpu)?;
        let (built, library) = (build(toolchain, target, &package)?, place.join("libsneq.a"));
        let mut hide = toolchain.command(CMAKE)?;
        hide.arg(format!("-DBUILT={}", built.display()));
        hide.arg(format!("-DLIBRARY={}", library.display()));
        hide.args(target.map(|target| format!("-DRUST_TARGET={target}")));
        output(hide.arg("-P").arg(source.join("hide-symbols.cmake")))?;
        check_exports(&library)?;
    }

    let file = format!("{}-{ARCH}-{OS}.tar.gz", name());
    let mut tar = Command::new("tar");
    tar.args([
        "--sort=name",
        "--owner=0",
        "--group=0",
        "--numeric-owner",
        "-czf",
        &file,
        &name(),
    ]);
    output(tar.current_dir(&draft))?;
    fs::rename(draft.path().join(&file), folder.join(&file))?;
    Ok(folder.join(file))
}

/// Builds the library for any model, and gives `package` the licences of the crates that it took.
fn build(toolchain: &Toolchain, target: Option<&str>, package: &Path) -> Result<PathBuf> {
    let mut cargo = match target {
        Some(target) => toolchain.cargo("build", "sneq-c", target)?,
        None => {
            let mut cargo = shell::cargo();
            cargo.args(["build", "--release", "--package", "sneq-c"]);
            in_firmware_workspace(&mut cargo).env_remove("RUSTFLAGS");
            cargo
        }
    };
    cargo.args(["--locked", "--features", "edges links"]);
    let messages = output(cargo.args(["--message-format", "json-render-diagnostics"]))?;
    let built = target_folder().join(target.unwrap_or_default());
    for message in serde_json::Deserializer::from_str(&messages).into_iter::<serde_json::Value>() {
        let message = message?;
        let path = |value: &serde_json::Value| value.as_str().map(PathBuf::from);
        // On the host, that includes the crates that only build scripts use.
        let is_linked = path(&message["filenames"][0]).is_some_and(|file| {
            file.starts_with(&built) && file.extension() == Some("rlib".as_ref())
        });
        if let Some(mut source) = path(&message["manifest_path"]).filter(|_| is_linked)
            && source.pop()
            && !source.starts_with(root())
        {
            let name = source.file_name().context("a crate has a folder")?;
            copy_files(&source, &package.join("licences").join(name), "LICEN")?;
        }
    }
    Ok(built.join("release/libsneq.a"))
}

/// Copies the files of `from` whose names start with `prefix`.
fn copy_files(from: &Path, to: &Path, prefix: &str) -> Result<()> {
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.path().is_file() && entry.file_name().to_string_lossy().starts_with(prefix) {
            fs::create_dir_all(to)?;
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// The functions that the header declares, in order of name.
pub fn declared() -> Result<Vec<String>> {
    let header = fs::read_to_string(root().join("firmware/c/include/sneq.h"))?;
    let words = header
        .split([' ', '*', '\n'])
        .filter(|word| word.starts_with("sneq_"));
    let mut names =
        Vec::from_iter(words.filter_map(|word| Some(word.split_once('(')?.0.to_owned())));
    names.sort();
    Ok(names)
}

/// Fails unless `library` exports the header's functions, and nothing else.
pub fn check_exports(library: &Path) -> Result<()> {
    let (bytes, declared) = (fs::read(library)?, declared()?);
    let mut exported = Vec::new();
    for member in ArchiveFile::parse(&*bytes)?.members() {
        for symbol in object::File::parse(member?.data(&*bytes)?)?.symbols() {
            if symbol.is_global() && !symbol.is_undefined() {
                exported.push(symbol.name()?.to_owned());
            }
        }
    }
    let extra = exported.iter().filter(|name| !declared.contains(name));
    let missing = declared.iter().filter(|name| !exported.contains(name));
    let (extra, missing) = (Vec::from_iter(extra.take(10)), Vec::from_iter(missing));
    ensure!(
        extra.is_empty() && missing.is_empty(),
        "{} exports {extra:?} beyond the header, and lacks {missing:?}",
        library.display()
    );
    Ok(())
}
