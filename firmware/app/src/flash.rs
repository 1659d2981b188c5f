//! A chip's own flash, from the first model slot to its end.

use core::ops::Range;

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use sneq_formats::board::Board;
use sneq_runtime::store::MappedFlash;

/// What differs between chips. Offsets count from [`Board::model_address`], and are in range and aligned.
///
/// # Safety
///
/// That flash must be readable as memory, and change only through these calls.
pub unsafe trait Controller {
    /// The memory map.
    const BOARD: Board;
    /// The least that can be written.
    const WRITE_BYTES: usize;

    /// Erases the page at `offset`.
    fn erase_page(&mut self, offset: u32);

    /// Writes `bytes` at `offset`.
    fn write(&mut self, offset: u32, bytes: &[u8]);

    /// Whether `span` can be read with no fault. Flash with error correction needs this: see
    /// [`MappedFlash::try_mapped`].
    fn is_readable(&self, _span: Range<usize>) -> bool {
        true
    }
}

/// The flash behind a [`Controller`], as the runtime's store wants it.
pub struct OnChipFlash<C>(pub C);

impl<C: Controller> MappedFlash for OnChipFlash<C> {
    fn mapped(&self) -> &[u8] {
        let start = C::BOARD.model_address() as *const u8;
        // SAFETY: the controller promises that this is readable, and changes only through `&mut self`.
        unsafe { core::slice::from_raw_parts(start, self.capacity()) }
    }

    fn try_mapped(&self, span: Range<usize>) -> Option<&[u8]> {
        let bytes = self.mapped().get(span.clone())?;
        self.0.is_readable(span).then_some(bytes)
    }
}

impl<C> ErrorType for OnChipFlash<C> {
    type Error = NorFlashErrorKind;
}

impl<C: Controller> ReadNorFlash for OnChipFlash<C> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        let found = self.try_mapped(offset as usize..offset as usize + bytes.len());
        bytes.copy_from_slice(found.ok_or(NorFlashErrorKind::Other)?);
        Ok(())
    }

    fn capacity(&self) -> usize {
        C::BOARD.store_bytes() as usize
    }
}

impl<C: Controller> NorFlash for OnChipFlash<C> {
    const WRITE_SIZE: usize = C::WRITE_BYTES;
    const ERASE_SIZE: usize = C::BOARD.page_bytes as usize;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        for offset in (from..to).step_by(Self::ERASE_SIZE) {
            self.0.erase_page(offset);
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        self.0.write(offset, bytes);
        Ok(())
    }
}
