//! The three emulated cores.

use clap::ValueEnum;
use sneq_formats::board::Board;

use super::debian::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Core {
    /// Cortex-M4F, on `mps2-an386`
    M4,
    /// Cortex-M0 with 16 KiB of RAM, on `microbit`
    M0,
    /// RV32IMC, on `virt`
    Rv32,
}

impl Core {
    pub const ALL: [Core; 3] = [Core::M4, Core::M0, Core::Rv32];

    pub fn name(self) -> &'static str {
        match self {
            Core::M4 => "M4",
            Core::M0 => "M0",
            Core::Rv32 => "RV32",
        }
    }

    pub fn target(self) -> &'static str {
        match self {
            Core::M4 => "thumbv7em-none-eabihf",
            Core::M0 => "thumbv6m-none-eabi",
            Core::Rv32 => "riscv32imc-unknown-none-elf",
        }
    }

    /// The board, whose name is also QEMU's for the machine.
    pub fn board(self) -> Board {
        match self {
            Core::M4 => Board::MPS2_AN386,
            Core::M0 => Board::MICROBIT,
            Core::Rv32 => Board::VIRT,
        }
    }

    pub fn emulator(self) -> Program {
        match self {
            Core::M4 | Core::M0 => Program {
                name: "qemu-system-arm",
                packages: &["qemu-system-arm"],
            },
            Core::Rv32 => Program {
                name: "qemu-system-riscv32",
                packages: &["qemu-system-misc"],
            },
        }
    }
}
