//! What linking the runtime adds to a program: how much flash, and no panic, float routine or allocator.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};

use super::cores::Core;
use super::costs::Costs;
use super::toolchain::{Toolchain, built};
use crate::shell::output;

const PACKAGE: &str = "sneq-footprint";
/// The function that the panic handler calls, and that does not exist.
const PANIC_MARK: &str = "a_panic_is_reachable";
/// Part of the name of each of `core`'s functions that start a panic.
const PANICKING: &str = "4core9panicking";

/// The crate that verifies signatures. The compiler cannot rule out its bounds checks.
pub const VERIFIER: &str = "ed25519_compact";

const KERNELS: [&str; 4] = [
    "cluster-sign",
    "cluster-binary",
    "cluster-quantised",
    "cluster-neighbours",
];

pub fn check(toolchain: &Toolchain, core: Core, costs: &mut Costs) -> Result<()> {
    let target = core.target();
    // Says whether the programs can panic. If so, they are linked again, in a way that allows it.
    let link = |programs: &[&str], features: &str| {
        let build = |features: &str| {
            let mut cargo = toolchain.cargo("build", PACKAGE, target)?;
            cargo.args(programs.iter().flat_map(|name| ["--bin", name]));
            output(cargo.args(["--features", features]))
        };
        match build(features) {
            Err(error) if error.to_string().contains(PANIC_MARK) => {
                build(&format!("{features} allow-panics")).map(|_| true)
            }
            outcome => outcome.map(|_| false),
        }
    };
    let size = |name| flash_bytes(&built(target, name)).map(f64::from);

    ensure!(
        link(&["control"], "")?,
        "the check misses the panic in `control`"
    );
    let unwanted = unwanted_symbols(&built(target, "control"))?;
    let (panics, floats): (Vec<_>, Vec<_>) =
        unwanted.iter().partition(|name| name.contains(PANICKING));
    ensure!(
        !panics.is_empty() && !floats.is_empty(),
        "the check finds only {unwanted:?} in `control`"
    );

    let mut sized_can_panic = link(
        &[
            &["empty", "retrieve", "retrieve-small", "watch", "learn"],
            &KERNELS[..],
        ]
        .concat(),
        "",
    )?;
    let (empty, retrieve) = (size("empty")?, size("retrieve")?);
    costs.record("retrieve", core, retrieve - empty)?;
    costs.record("retrieve-small", core, size("retrieve-small")? - empty)?;
    costs.record("watch", core, size("watch")? - empty)?;
    costs.record("learn", core, size("learn")? - size("watch")?)?;
    for name in KERNELS {
        costs.record(name, core, size(name)? - retrieve)?;
    }

    for feature in ["edges", "links", "taste", "vectors"] {
        sized_can_panic |= link(&["retrieve"], feature)?;
        costs.record(feature, core, size("retrieve")? - retrieve)?;
    }

    let verify = toolchain.build(PACKAGE, "verify", "allow-panics", None, target)?;
    costs.record("verify-flash", core, size("verify")? - empty)?;
    let (places, linked) = (panic_places(&verify)?, symbols(&verify)?);
    ensure!(
        linked.iter().any(|name| name.contains(VERIFIER))
            && (places.iter()).all(|place| place.replace('-', "_").contains(VERIFIER)),
        "verifying can panic outside {VERIFIER}: {places:?}"
    );
    let mut unwanted = unwanted_symbols(&verify)?;
    unwanted.retain(|name| !name.contains(PANICKING));
    ensure!(unwanted.is_empty(), "verifying links {unwanted:?}");

    let can_panic = link(&["every-call"], "edges links taste vectors")?;
    let every_call = built(target, "every-call");
    if can_panic {
        bail!(
            "the runtime can panic at:\n  {}",
            panic_places(&every_call)?.join("\n  ")
        );
    }
    ensure!(
        !sized_can_panic,
        "the runtime can panic when it is built with only some of its features"
    );
    let unwanted = unwanted_symbols(&every_call)?;
    ensure!(unwanted.is_empty(), "the runtime links {unwanted:?}");
    Ok(())
}

/// The bytes of `program` that go into flash.
pub fn flash_bytes(program: &Path) -> Result<u32> {
    let bytes = fs::read(program)?;
    let elf = ElfFile32::<LittleEndian>::parse(&*bytes)?;
    let loaded =
        (elf.elf_program_headers().iter()).filter(|header| header.p_type(LittleEndian) == PT_LOAD);
    Ok(loaded.map(|header| header.p_filesz(LittleEndian)).sum())
}

/// The `Location`s among the constants of `program`: a pointer to a file's name, its length, and a line.
fn panic_places(program: &Path) -> Result<Vec<String>> {
    let bytes = fs::read(program)?;
    let elf = ElfFile32::<LittleEndian>::parse(&*bytes)?;
    let constants = elf.section_by_name(".rodata").context("no constants")?;
    let words: Vec<u32> = (constants.data()?.as_chunks().0.iter())
        .map(|&word| u32::from_le_bytes(word))
        .collect();
    let places = words.array_windows().filter_map(|&[name, length, line]| {
        let file = str::from_utf8(constants.data_range(name.into(), length.into()).ok()??).ok()?;
        file.ends_with(".rs").then(|| format!("{file}:{line}"))
    });
    Ok(places.collect())
}

/// The names of whatever is linked into `program`.
pub fn symbols(program: &Path) -> Result<Vec<String>> {
    let bytes = fs::read(program)?;
    let elf = ElfFile32::<LittleEndian>::parse(&*bytes)?;
    let names = elf.symbols().filter_map(|symbol| symbol.name().ok());
    Ok(names.map(String::from).collect())
}

/// The panics, float routines and allocator calls in `program`. The M0 and RV32 have no FPU, so any float needs one.
pub fn unwanted_symbols(program: &Path) -> Result<Vec<String>> {
    let names = symbols(program)?.into_iter();
    Ok(names.filter(|name| is_unwanted(name)).collect())
}

fn is_unwanted(symbol: &str) -> bool {
    // libgcc's names have `sf` or `df` for the type, and Arm's have `f` or `d` at one end.
    let is_float_routine = match (symbol.strip_prefix("__aeabi_"), symbol.strip_prefix("__")) {
        (Some(arm), _) => arm.starts_with(['f', 'd']) || arm.ends_with("2f") || arm.ends_with("2d"),
        (_, Some(gcc)) => !gcc.contains('_') && (gcc.contains("sf") || gcc.contains("df")),
        _ => false,
    };
    let parts = ["builtins5float", "__rust_alloc", "malloc", PANICKING];
    is_float_routine || parts.iter().any(|part| symbol.contains(part))
}
