//! `cargo xtask install-check`: both ways to install give a `sneq` that works outside the checkout.
//!
//! The builds share this checkout's build folder and dev profile, so candle is not compiled again.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::shell::{self, cache, output, root};

/// The crates that are published, the program last.
const CRATES: [&str; 5] = [
    "sneq-formats",
    "sneq-runtime",
    "sneq-input",
    "sneq-chart",
    "sneq",
];
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn check() -> Result<()> {
    // The paths stay the same, so that each run's build products replace the last one's.
    let folder = cache()?.join("install-check");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    let check = Check::new(folder)?;
    let from_git = check.demo(&check.install_from_git()?)?;
    let from_packages = check.demo(&check.install_from_packages()?)?;
    ensure!(
        from_git == from_packages,
        "the two installations trained different models"
    );
    println!("Both installations ran the demo, and trained the same model.");
    Ok(fs::remove_dir_all(&check.folder)?)
}

/// Makes a repository in `folder` that holds the working tree as a commit would, and returns its URL.
pub fn snapshot(folder: &Path) -> Result<String> {
    let repository = folder.join("sneq.git");
    output(
        Command::new("git")
            .args(["init", "--bare"])
            .arg(&repository),
    )?;
    for step in [
        "add --all",
        "commit --no-gpg-sign --no-verify --message=Snapshot",
    ] {
        let mut git = Command::new("git");
        git.env("GIT_DIR", &repository)
            .env("GIT_WORK_TREE", root())
            .env_remove("GIT_INDEX_FILE");
        // The same files make the same commit, whose checkout is then reused.
        for role in ["AUTHOR", "COMMITTER"] {
            for (field, value) in [
                ("NAME", "sneq"),
                ("EMAIL", "sneq@localhost"),
                ("DATE", "@0 +0000"),
            ] {
                git.env(format!("GIT_{role}_{field}"), value);
            }
        }
        output(git.args(step.split(' ')).current_dir(root()))?;
    }
    Ok(format!("file://{}", repository.display()))
}

struct Check {
    folder: PathBuf,
    /// Cargo's settings for both builds.
    config: PathBuf,
    build_folder: String,
}

impl Check {
    fn new(folder: PathBuf) -> Result<Check> {
        // A package leaves the workspace's profiles behind.
        let manifest = fs::read_to_string(root().join("Cargo.toml"))?;
        let profiles = manifest
            .find("[profile.")
            .context("Cargo.toml has no profiles")?;
        let config = folder.join("profiles.toml");
        fs::write(&config, &manifest[profiles..])?;
        Ok(Check {
            folder,
            config,
            build_folder: shell::build_folder()?,
        })
    }

    fn install_from_git(&self) -> Result<PathBuf> {
        self.install("from-git", &["--git", &snapshot(&self.folder)?, "sneq"])
    }

    /// Installs from the `.crate` files alone. The libraries stand in for their published copies.
    fn install_from_packages(&self) -> Result<PathBuf> {
        let mut package = shell::cargo();
        package
            .args([
                "package",
                "--quiet",
                "--no-verify",
                "--allow-dirty",
                "--target-dir",
            ])
            .arg(&self.folder);
        shell::run(package.args(CRATES.map(|name| format!("--package={name}"))))?;
        let unpacked = CRATES.map(|name| self.folder.join(format!("{name}-{VERSION}")));
        for (name, unpacked) in CRATES.iter().zip(&unpacked) {
            // With the archive's own dates, cargo would take changed files for old ones.
            let archive = format!("package/{name}-{VERSION}.crate");
            output(
                Command::new("tar")
                    .args(["-xmzf", &archive])
                    .current_dir(&self.folder),
            )?;
            for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
                let is_whole =
                    fs::read(unpacked.join(file)).ok() == Some(fs::read(root().join(file))?);
                ensure!(is_whole, "the package {name} lacks {file}");
            }
        }
        let [libraries @ .., program] = &unpacked;
        let patches: Vec<_> = (CRATES.iter().zip(libraries))
            .map(|(name, path)| format!("--config=patch.crates-io.{name}.path={path:?}"))
            .collect();
        // Points the lock file at the libraries, and keeps every other version in it.
        output(
            shell::cargo()
                .args(["update", "--workspace"])
                .args(&patches)
                .current_dir(program),
        )?;
        let source = format!("--path={}", program.display());
        let source: Vec<_> = [&source]
            .into_iter()
            .chain(&patches)
            .map(String::as_str)
            .collect();
        self.install("from-packages", &source)
    }

    fn install(&self, name: &str, source: &[&str]) -> Result<PathBuf> {
        let home = self.folder.join(name);
        let mut cargo = shell::cargo();
        cargo
            .args(["install", "--locked", "--profile=dev", "--config"])
            .arg(&self.config);
        // As in a user's release build. Dependencies have them off already.
        cargo
            .args(
                ["debug-assertions", "overflow-checks"]
                    .map(|checks| format!("--config=profile.dev.{checks}=false")),
            )
            .args(source)
            .arg("--root")
            .arg(&home);
        cargo.arg("--target-dir").arg(self.folder.join("target"));
        cargo.args(["--force", "--message-format=json-render-diagnostics"]);
        cargo.env("CARGO_BUILD_BUILD_DIR", &self.build_folder);
        cargo.current_dir(&self.folder).stderr(Stdio::inherit());
        // Cargo never checks the files of a git checkout, and so takes its build of an earlier snapshot for this one's.
        let reused = reused_libraries(&output(&mut cargo)?);
        if !reused.is_empty() {
            reused.iter().try_for_each(fs::remove_file)?;
            output(&mut cargo)?;
        }
        Ok(home.join("bin/sneq"))
    }

    /// Runs the demo in an empty folder, asks its model a question, and returns the model.
    fn demo(&self, sneq: &Path) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let run = |line: &str| {
            output(
                Command::new(sneq)
                    .args(line.split(' '))
                    .current_dir(&folder)
                    .env_clear(),
            )
        };
        run("demo")?;
        let answers = run("recommend sneq-demo/debian.sneq gimp --format csv")?;
        ensure!(
            answers.contains("gimp,10,"),
            "{} answered:\n{answers}",
            sneq.display()
        );
        Ok(fs::read(folder.path().join("sneq-demo/debian.sneq"))?)
    }
}

/// The files of our own libraries that cargo's `messages` say it did not compile.
fn reused_libraries(messages: &str) -> Vec<PathBuf> {
    let messages = serde_json::Deserializer::from_str(messages).into_iter::<serde_json::Value>();
    let mut files = Vec::new();
    for message in messages
        .flatten()
        .filter(|message| message["fresh"] == true)
    {
        let target = &message["target"];
        if target["kind"][0] == "lib"
            && CRATES
                .iter()
                .any(|name| target["name"] == name.replace('-', "_"))
        {
            let names = message["filenames"].as_array().into_iter().flatten();
            files.extend(names.filter_map(|name| name.as_str().map(PathBuf::from)));
        }
    }
    files
}
