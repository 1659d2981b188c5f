//! The nRF52840's flash, written through the HAL.

use embedded_storage::nor_flash::NorFlash;
use nrf52840_hal::nvmc::{Nvmc, NvmcError};
use nrf52840_hal::pac::NVMC;
use sneq_app::{Board, Controller};

pub const BOARD: Board = Board::NRF52840;

/// The HAL's driver holds the flash as `&mut`, which would forbid reading a model in place. So one is made for each
/// change, and taken apart after it.
pub struct Driver(Option<NVMC>);

impl Driver {
    pub fn new(controller: NVMC) -> Driver {
        Driver(Some(controller))
    }

    fn change(&mut self, change: impl FnOnce(&mut Nvmc<NVMC>) -> Result<(), NvmcError>) {
        let (start, length) = (
            BOARD.model_address() as *mut u8,
            BOARD.store_bytes() as usize,
        );
        // SAFETY: readers borrow `self`, so there are none, and the slice ends with this call.
        let flash = unsafe { core::slice::from_raw_parts_mut(start, length) };
        let mut driver = Nvmc::new(defmt::unwrap!(self.0.take()), flash);
        // It fails only on ranges that the caller has ruled out.
        defmt::unwrap!(change(&mut driver).ok());
        self.0 = Some(driver.free().0);
    }
}

// SAFETY: the flash is always mapped, and this owns the only peripheral that can write it.
unsafe impl Controller for Driver {
    const BOARD: Board = BOARD;
    const WRITE_BYTES: usize = Nvmc::<NVMC>::WRITE_SIZE;

    fn erase_page(&mut self, offset: u32) {
        self.change(|driver| driver.erase(offset, offset + BOARD.page_bytes));
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) {
        self.change(|driver| driver.write(offset, bytes));
    }
}
