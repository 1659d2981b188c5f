//! The C library: its header is current, and its examples and tests give the host's answers, both from the checkout
//! and from the package, unpacked elsewhere.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::c_answers::Answers;
use super::c_package::{self, CMAKE};
use super::cores::Core;
use super::costs::Costs;
use super::debian::Program;
use super::footprint::{VERIFIER, flash_bytes, symbols, unwanted_symbols};
use super::inputs::Inputs;
use super::qemu::Machine;
use super::toolchain::{Toolchain, in_firmware_workspace, target_folder};
use crate::shell::{output, root};

pub const ARM_GCC: Program = Program {
    name: "arm-none-eabi-gcc",
    packages: &["gcc-arm-none-eabi"],
};
const NEWLIB: Program = Program {
    name: "/usr/lib/arm-none-eabi/newlib",
    packages: &["libnewlib-arm-none-eabi"],
};
const RISCV_GCC: Program = Program {
    name: "riscv64-unknown-elf-gcc",
    packages: &["gcc-riscv64-unknown-elf"],
};
const PKG_CONFIG: Program = Program {
    name: "pkgconf",
    packages: &["pkgconf-bin"],
};
const SANITISERS: &str = "-fsanitize=address,undefined -fno-sanitize-recover=all";

/// The programs that need no C library. `update` alone verifies signatures.
const BARE_PROGRAMS: [&str; 6] = ["example", "next", "monitor", "api", "store", "update"];

/// Each library of the package that is emulated, the core whose QEMU runs it, and that QEMU's further arguments.
#[rustfmt::skip]
const EMULATED: [(&str, Core, &[&str]); 4] = [
    ("cortex-m0", Core::M0, &["-global", "nrf51-soc.sram-size=196608", "-global", "nrf51-soc.flash-size=4194304"]),
    ("cortex-m4f", Core::M4, &[]),
    ("cortex-m33", Core::M4, &["-machine", "mps2-an505"]),
    ("rv32imc", Core::Rv32, &[]),
];

pub fn check_header(toolchain: &Toolchain, rewrite: bool) -> Result<()> {
    let library = root().join("firmware/c");
    let header = output(toolchain.tool("c-header")?.arg(&library))?;
    let path = library.join("include/sneq.h");
    if rewrite {
        fs::write(&path, &header)?;
    }
    ensure!(
        fs::read_to_string(&path)? == header,
        "{} is out of date; run `cargo xtask firmware c --write-header`",
        path.display()
    );
    Ok(())
}

pub fn check(toolchain: &Toolchain, inputs: &Inputs, costs: &mut Costs) -> Result<()> {
    let answers = &Answers::prepare(inputs)?;
    toolchain.require(ARM_GCC)?;
    check_checkout(toolchain, inputs, answers, costs).context("from the checkout")?;

    let elsewhere = tempfile::tempdir()?;
    let archive = c_package::make(toolchain, &target_folder())?;
    output(
        Command::new("tar")
            .arg("-xf")
            .arg(archive)
            .current_dir(&elsewhere),
    )?;
    let package = &elsewhere.path().join(c_package::name());
    for emulated @ (cpu, ..) in EMULATED {
        check_emulated(toolchain, inputs, answers, package, emulated).context(cpu)?;
    }
    check_host(toolchain, inputs, answers, package).context("on this computer")
}

/// Configures the examples of `library` into `folder` with `settings`, and builds them.
fn build(
    cmake: impl Fn() -> Result<Command>,
    inputs: &Inputs,
    (library, folder): (&Path, &Path),
    settings: &[String],
) -> Result<()> {
    let mut configure = cmake()?;
    configure.arg("-S").arg(library.join("example"));
    configure.arg("-B").arg(folder).args(settings);
    output(configure.arg(format!("-DMODEL_FOLDER={}", inputs.path("").display())))?;
    output(cmake()?.arg("--build").arg(folder)).map(drop)
}

/// The verifier's one constant of 32 bytes.
const GROUP_ORDER: &str = "sc_reject_noncanonical1L";

/// CMake runs cargo, and the programs have no C library.
fn check_checkout(
    toolchain: &Toolchain,
    inputs: &Inputs,
    answers: &Answers,
    costs: &mut Costs,
) -> Result<()> {
    let (core, folder) = (Core::M4, &target_folder().join("c"));
    let cmake = || {
        let mut cmake = toolchain.cross(toolchain.command(CMAKE)?, core.target())?;
        in_firmware_workspace(&mut cmake);
        Ok(cmake)
    };
    // With the package's features, so that cargo builds it once.
    let cargo_folder = format!("-DSNEQ_CARGO_FOLDER={}", target_folder().display());
    let settings = [cargo_folder, "-DSNEQ_EDGES=ON".into()];
    build(
        cmake,
        inputs,
        (&root().join("firmware/c"), folder),
        &settings,
    )?;
    c_package::check_exports(&folder.join("sneq/libsneq.a"))?;

    let mut linked = Vec::new();
    for name in BARE_PROGRAMS {
        let program = &folder.join(name);
        answers.check(name, &Machine::plain(toolchain, core, program)?.run()?)?;
        let own = symbols(program)?;
        if name != "update" {
            let mut unwanted = unwanted_symbols(program)?;
            // Constants of one size share a section, which the linker keeps whole.
            let is_verifying =
                |name: &&String| name.contains(VERIFIER) && !name.contains(GROUP_ORDER);
            unwanted.extend(own.iter().find(is_verifying).cloned());
            ensure!(unwanted.is_empty(), "`{name}` links {unwanted:?}");
        }
        linked.extend(own);
    }
    // Only if they link every function does their lack of panics speak for the whole library.
    for name in c_package::declared()? {
        ensure!(linked.contains(&name), "no C program calls {name}");
    }
    let model_bytes = fs::metadata(inputs.with_cells(&inputs.demo_model()?)?)?.len();
    let code_bytes = u64::from(flash_bytes(&folder.join("example"))?) - model_bytes;
    costs.record("c-example", core, code_bytes as f64)
}

/// Unpacked, newlib lacks the links by which GCC finds it.
pub fn newlib_flags(toolchain: &Toolchain) -> Result<String> {
    let usr = toolchain.require(NEWLIB)?.join("usr");
    Ok(format!(
        "-isystem {0}/include/newlib -B{0}/lib/arm-none-eabi/newlib/",
        usr.display()
    ))
}

/// On Arm the programs link newlib.
fn check_emulated(
    toolchain: &Toolchain,
    inputs: &Inputs,
    answers: &Answers,
    package: &Path,
    (cpu, core, qemu_arguments): (&str, Core, &[&str]),
) -> Result<()> {
    let mut settings = vec![format!("-DBOARD={cpu}")];
    let mut programs = Vec::from(BARE_PROGRAMS);
    if core == Core::Rv32 {
        toolchain.require(RISCV_GCC)?;
    } else {
        let flags = newlib_flags(toolchain)?;
        settings.extend(["C", "CXX"].map(|language| format!("-DCMAKE_{language}_FLAGS={flags}")));
        settings.push("-DNEWLIB=ON".into());
        programs.push("libc");
    }
    let folder = &package.with_file_name(cpu);
    build(
        || toolchain.command(CMAKE),
        inputs,
        (package, folder),
        &settings,
    )?;
    programs.into_iter().try_for_each(|name| {
        let machine = Machine::plain(toolchain, core, &folder.join(name))?;
        let printed = machine.with_arguments(qemu_arguments).run();
        answers.check(name, &printed.context(name)?)
    })
}

/// Under the sanitisers by CMake, and from C++ by pkg-config.
fn check_host(
    toolchain: &Toolchain,
    inputs: &Inputs,
    answers: &Answers,
    package: &Path,
) -> Result<()> {
    let folder = &package.with_file_name("host");
    let flags = ["C", "CXX"].map(|language| format!("-DCMAKE_{language}_FLAGS={SANITISERS}"));
    let settings = [&flags[..], &["-DBOARD=host".into()]].concat();
    build(
        || toolchain.command(CMAKE),
        inputs,
        (package, folder),
        &settings,
    )?;
    for name in BARE_PROGRAMS.into_iter().chain(["libc"]) {
        answers.check(name, &output(&mut Command::new(folder.join(name)))?)?;
    }

    let mut pkg_config = toolchain.command(PKG_CONFIG)?;
    pkg_config.env("PKG_CONFIG_PATH", package.join("lib/host/pkgconfig"));
    let flags = output(pkg_config.args(["--cflags", "--libs", "sneq"]))?;
    let (mut compile, program) = (Command::new("c++"), folder.join("by-pkg-config"));
    compile.args(["tests/libc.cpp", "example/host.c", "-Iexample", "-I"]);
    compile.arg(inputs.path("")).args(flags.split_whitespace());
    output(compile.arg("-o").arg(&program).current_dir(package))?;
    answers.check("libc", &output(&mut Command::new(program))?)
}
