//! The memory maps of the boards that the bundled firmware runs on.
//!
//! The firmware's linker scripts and the `sneq` command both come from this table, so they cannot disagree.
//! Flash holds, in this order: the program, model slot A, model slot B, and the points sent for clustering.

const KIB: u32 = 1024;

/// Where the bundled firmware keeps things on one board. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Board {
    /// The name that `--board` takes.
    pub name: &'static str,
    /// The address of the first byte of flash.
    pub flash_address: u32,
    /// All flash.
    pub flash_bytes: u32,
    /// Flash set aside for the program.
    pub program_bytes: u32,
    /// Each of the two model slots.
    pub slot_bytes: u32,
    /// The least that the flash can erase.
    pub page_bytes: u32,
    /// The address of the first byte of RAM.
    pub ram_address: u32,
    /// All RAM that the firmware uses.
    pub ram_bytes: u32,
    /// RAM for queries and clustering. The rest is the stack and the log.
    pub workspace_bytes: u32,
    /// The chip's UF2 family, if it has one.
    pub uf2_family: Option<u32>,
}

impl Board {
    /// Raspberry Pi Pico: RP2040, Cortex-M0+.
    pub const PICO: Board = Board {
        name: "pico",
        flash_address: 0x1000_0000,
        flash_bytes: 2048 * KIB,
        program_bytes: 128 * KIB,
        slot_bytes: 512 * KIB,
        page_bytes: 4 * KIB,
        ram_address: 0x2000_0000,
        ram_bytes: 256 * KIB,
        workspace_bytes: 240 * KIB,
        uf2_family: Some(0xe48b_ff56),
    };

    /// Nordic nRF52840 DK: Cortex-M4F.
    pub const NRF52840: Board = Board {
        name: "nrf52840",
        flash_address: 0,
        flash_bytes: 1024 * KIB,
        slot_bytes: 256 * KIB,
        uf2_family: Some(0xada5_2840),
        ..Board::PICO
    };

    /// BBC micro:bit V1: nRF51822, Cortex-M0.
    pub const MICROBIT: Board = Board {
        name: "microbit",
        flash_address: 0,
        flash_bytes: 256 * KIB,
        program_bytes: 96 * KIB,
        slot_bytes: 64 * KIB,
        page_bytes: KIB,
        ram_address: 0x2000_0000,
        ram_bytes: 16 * KIB,
        workspace_bytes: 11 * KIB,
        uf2_family: None,
    };

    /// QEMU's Cortex-M4F, held to 192 KiB of RAM.
    pub const MPS2_AN386: Board = Board {
        name: "mps2-an386",
        flash_address: 0,
        flash_bytes: 4096 * KIB,
        ram_bytes: 192 * KIB,
        workspace_bytes: 184 * KIB,
        uf2_family: None,
        ..Board::PICO
    };

    /// QEMU's RISC-V machine as an RV32IMC, with the same sizes.
    pub const VIRT: Board = Board {
        name: "virt",
        flash_address: 0x8000_0000,
        ram_address: 0x8040_0000,
        ..Board::MPS2_AN386
    };

    /// Every board above.
    pub const ALL: &[Board] = &[
        Board::PICO,
        Board::NRF52840,
        Board::MICROBIT,
        Board::MPS2_AN386,
        Board::VIRT,
    ];

    /// The address of slot A, where a programmer puts a model.
    pub const fn model_address(&self) -> u32 {
        self.flash_address + self.program_bytes
    }

    /// The address of the points.
    pub const fn points_address(&self) -> u32 {
        self.model_address() + 2 * self.slot_bytes
    }

    /// The flash after the program: both slots and the points.
    pub const fn store_bytes(&self) -> u32 {
        self.flash_bytes - self.program_bytes
    }
}
