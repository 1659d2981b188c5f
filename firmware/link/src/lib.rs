//! Writes a board's linker script from a build script.

use std::path::PathBuf;
use std::{env, fs};

pub use sneq_formats::board::Board;

/// The RP2040 starts from a loader of this size at the front of its flash.
const BOOT2_BYTES: u32 = 256;

/// Links the package's programs for `board`. One that would reach into the model slots fails to link.
pub fn link_for(board: &Board) {
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo runs the build script"));
    let is_riscv = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "riscv32");
    fs::write(folder.join("memory.x"), memory_map(board, is_riscv)).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-search={}", folder.display());
    // cortex-m-rt's script includes the map by itself.
    if is_riscv {
        println!("cargo::rustc-link-arg=-Tmemory.x");
    }
    println!("cargo::rustc-link-arg=-Tlink.x");
}

/// Adds the table of defmt's messages.
pub fn link_log() {
    println!("cargo::rustc-link-arg=-Tdefmt.x");
}

/// The QEMU machine that runs the target being built.
pub fn emulated_board() -> Board {
    match env::var("TARGET").as_deref() {
        Ok("thumbv7em-none-eabihf") => Board::MPS2_AN386,
        Ok("thumbv6m-none-eabi") => Board::MICROBIT,
        Ok("riscv32imc-unknown-none-elf") => Board::VIRT,
        _ => panic!("no emulated board has this target; build with `cargo xtask firmware`"),
    }
}

fn memory_map(board: &Board, is_riscv: bool) -> String {
    let boot_bytes = if *board == Board::PICO {
        BOOT2_BYTES
    } else {
        0
    };
    let regions = [
        ("BOOT2", board.flash_address, boot_bytes),
        (
            "FLASH",
            board.flash_address + boot_bytes,
            board.program_bytes - boot_bytes,
        ),
        ("RAM", board.ram_address, board.ram_bytes),
    ];
    let mut script = String::from("MEMORY {\n");
    for (name, origin, length) in regions.into_iter().filter(|region| region.2 > 0) {
        script += &format!("  {name} : ORIGIN = {origin:#x}, LENGTH = {length:#x}\n");
    }
    script += "}\n";
    if boot_bytes > 0 {
        script += "EXTERN(BOOT2)\n\
                   SECTIONS { .boot2 ORIGIN(BOOT2) : { KEEP(*(.boot2)) } > BOOT2 } INSERT BEFORE .text;\n";
    }
    if is_riscv {
        for part in ["TEXT", "RODATA"] {
            script += &format!("REGION_ALIAS(\"REGION_{part}\", FLASH);\n");
        }
        for part in ["DATA", "BSS", "HEAP", "STACK"] {
            script += &format!("REGION_ALIAS(\"REGION_{part}\", RAM);\n");
        }
    }
    script
}
