//! The Pico's flash, written through the boot ROM.

use cortex_m::interrupt;
use rp2040_flash::flash::{flash_range_erase, flash_range_program};
use sneq_app::{Board, Controller};

pub const BOARD: Board = Board::PICO;

const PROGRAM_PAGE_BYTES: usize = 256;
/// Brings back the fast read mode after each change.
const RERUN_BOOT2: bool = true;

/// `main` makes the only one.
pub struct BootRom;

// SAFETY: the flash is mapped whenever these calls are not running, and nothing else writes it.
unsafe impl Controller for BootRom {
    const BOARD: Board = BOARD;
    const WRITE_BYTES: usize = PROGRAM_PAGE_BYTES;

    fn erase_page(&mut self, offset: u32) {
        let address = BOARD.program_bytes + offset;
        // SAFETY: with interrupts off, no DMA and core 1 asleep in ROM, nothing else reads the flash.
        interrupt::free(|_| unsafe { flash_range_erase(address, BOARD.page_bytes, RERUN_BOOT2) });
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) {
        let addresses = (BOARD.program_bytes + offset..).step_by(PROGRAM_PAGE_BYTES);
        for (address, &page) in addresses.zip(bytes.as_chunks::<PROGRAM_PAGE_BYTES>().0) {
            // `bytes` may lie in flash, which cannot be read meanwhile, so the copy in RAM must stay.
            let page = core::hint::black_box(page);
            // SAFETY: as for erasing.
            interrupt::free(|_| unsafe { flash_range_program(address, &page, RERUN_BOOT2) });
        }
    }
}
