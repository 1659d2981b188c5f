//! The nRF52840 DK's HEX image in Renode.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sneq_formats::board::Board;

use super::bench::Bench;
use super::emulator::Emulator;
use super::files::PLAIN;
use super::story;
use crate::firmware::cores::Core;
use crate::firmware::costs::Costs;
use crate::firmware::inputs::Inputs;
use crate::firmware::serving::Rig;
use crate::firmware::toolchain::Toolchain;
use crate::shell::root;

const PACKAGE: &str = "sneq-nrf52840-dk";
/// Renode asks for all of .NET's SDK, and needs only this of it.
const RENODE: [&str; 2] = ["renode-cli=1.16.1", "dotnet-runtime=10.0.0"];
const MODEL: [&str; 3] = ["Nrf52840Flash.cs", "Nrf52840Uarte.cs", "nrf52840.repl"];

const UICR_APPROTECT: u32 = 0x1000_1208;
const APPROTECT_DISABLE: u32 = 0x4000_0558;
const ERASED: u32 = u32::MAX;
const OPEN: u32 = 0x5a;

pub fn check(toolchain: &Toolchain, inputs: &Inputs, costs: &mut Costs) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let socket = folder.path().join("uart");
    let bench = Bench {
        board: Board::NRF52840,
        firmware: toolchain.build(PACKAGE, PACKAGE, "", None, Core::M4.target())?,
        form: "hex",
        emulator: Emulator::start(renode(toolchain, folder.path(), &socket)?)?,
        rig: Rig { inputs, socket },
        deepest_stack: None,
    };
    let own = |bench: &mut Bench<'_>| {
        debug_port(bench)?;
        with_a_key(toolchain, bench).context("with a key")
    };
    story::check(toolchain, bench, own, Core::M4, costs)
}

/// The image that is built with a key refuses what that did not sign, on the host and on the board.
fn with_a_key(toolchain: &Toolchain, bench: &mut Bench<'_>) -> Result<()> {
    let key = bench.rig.inputs.path("board.key.pub");
    if !key.exists() {
        bench.rig.host("keygen -o board.key")?;
    }
    for (release, model) in PLAIN.iter().enumerate() {
        (bench.rig).host(&format!(
            "sign {model} --key board.key --release {release} -o board-{release}.sneq"
        ))?;
    }
    // The stack so far is measured by the symbols of the image that ran.
    bench.restart()?;
    let deepest = bench.deepest_stack.take();
    bench.firmware = toolchain.build(PACKAGE, PACKAGE, "", Some(&key), Core::M4.target())?;
    let is_refused =
        |outcome: Result<()>, why| outcome.is_err_and(|said| said.to_string().contains(why));
    ensure!(
        is_refused(bench.install(PLAIN[0]), "is not signed"),
        "an unsigned model went into its image"
    );
    bench.install("board-0.sneq")?;
    bench.deepest_stack = deepest;
    bench.rig.device("push board-1.sneq")?;
    bench.restart()?;
    let older = bench.rig.device("push board-0.sneq").map(drop);
    ensure!(is_refused(older, "older"), "it took an older release");
    story::recommends_from(bench, PLAIN[1])
}

/// Renode, with the UART on a pseudo-terminal at `port`, and all its own files in `folder`.
fn renode(toolchain: &Toolchain, folder: &Path, port: &Path) -> Result<Command> {
    let prefix = (toolchain.conda("renode", &RENODE)).context("cannot fetch Renode")?;
    // Its scripts cannot name a path that has spaces, as a checkout's may.
    for file in MODEL {
        fs::copy(root().join("xtask/emulators").join(file), folder.join(file))?;
    }
    let ([flash, uart, chip], port) = (MODEL, port.display());
    let script = format!(
        "include @{flash}\n\
         include @{uart}\n\
         mach create\n\
         machine LoadPlatformDescription @{chip}\n\
         logLevel 3\n\
         emulation CreateUartPtyTerminal \"cable\" \"{port}\"\n\
         connector Connect uart0 cable\n"
    );
    fs::write(folder.join("start.resc"), script)?;

    let mut renode = Command::new(prefix.join("lib/dotnet/dotnet"));
    renode.arg(prefix.join("libexec/renode-cli/Renode.dll"));
    renode.args(["--console", "--disable-gui", "--plain", "start.resc"]);
    renode.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    renode.envs(["XDG_CONFIG_HOME", "TMPDIR"].map(|name| (name, folder)));
    renode.current_dir(folder);
    Ok(renode)
}

/// A chip of revision 3 is left open to a probe, an older one is left alone, and one that its owner locked stays so.
fn debug_port(bench: &mut Bench<'_>) -> Result<()> {
    for (variant, before, expected) in [
        ("AAF0", ERASED, [OPEN, OPEN]),
        ("AAF0", OPEN, [OPEN, OPEN]),
        ("AAF0", 0xffff_ff00, [0xffff_ff00; 2]),
        ("AAD0", ERASED, [ERASED, 0]),
    ] {
        let code = u32::from_be_bytes(variant.as_bytes().try_into()?);
        (bench.emulator).order(&format!("Chip {code:#x} {before:#x}"))?;
        bench.restart()?;
        bench.rig.device("info")?;
        let found = [
            bench.emulator.peek_word(UICR_APPROTECT)?,
            bench.emulator.peek_word(APPROTECT_DISABLE)?,
        ];
        ensure!(
            found == expected,
            "on an {variant} with {before:#x} in UICR.APPROTECT, that and APPROTECT.DISABLE are {found:x?}"
        );
    }
    Ok(())
}
