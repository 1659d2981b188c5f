//! The caller's flash, as the runtime's store wants it.

use core::ffi::c_void;
use core::ops::Range;
use core::slice;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use sneq_runtime::store::MappedFlash;

use crate::status::*;

/// NOR flash that can be read as memory, and that erases to 0xFF. Offsets count from `start`. Each call returns true if
/// it worked, once reading shows its result: empty any cache first.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SneqFlash {
    /// The first byte of slot A, at the start of a page. Slot B follows it.
    pub start: *const c_void,
    /// The bytes of each slot: whole pages, and a multiple of 256.
    pub slot_bytes: usize,
    /// The bytes that `erase` clears.
    pub page_bytes: usize,
    /// Erases the page at `offset`.
    pub erase: Option<unsafe extern "C" fn(context: *mut c_void, offset: usize) -> bool>,
    /// Writes 256 bytes at a multiple of 256, once after each erase. `bytes` is in RAM, at any alignment.
    pub write: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            offset: usize,
            bytes: *const u8,
            length: usize,
        ) -> bool,
    >,
    /// Null, unless the flash corrects errors and faults on a word that lost power. Then it says whether these bytes
    /// can be read, and no others are.
    pub is_readable:
        Option<unsafe extern "C" fn(context: *mut c_void, offset: usize, length: usize) -> bool>,
    /// Passed to all three.
    pub context: *mut c_void,
}

/// A [`SneqFlash`] that has passed its checks, and whose maker keeps the header's contract.
pub(crate) struct Flash(SneqFlash);

impl Flash {
    /// # Safety
    ///
    /// The header's contract.
    pub(crate) unsafe fn new(flash: Option<&SneqFlash>) -> OrStatus<Flash> {
        let is_sound = |flash: &&SneqFlash| {
            let is_whole = flash.slot_bytes.checked_rem(flash.page_bytes) == Some(0);
            let fits = flash.slot_bytes <= i32::MAX as usize / 2;
            is_whole
                && fits
                && !flash.start.is_null()
                && flash.erase.is_some()
                && flash.write.is_some()
        };
        flash
            .filter(is_sound)
            .map(|&flash| Flash(flash))
            .ok_or(SNEQ_ERROR_ARGUMENT)
    }

    pub(crate) fn slot_bytes(&self) -> usize {
        self.0.slot_bytes
    }
}

fn worked(outcome: bool) -> Result<(), NorFlashErrorKind> {
    outcome.then_some(()).ok_or(NorFlashErrorKind::Other)
}

impl MappedFlash for Flash {
    fn mapped(&self) -> &[u8] {
        self.try_mapped(0..self.capacity()).unwrap_or_default()
    }

    fn try_mapped(&self, span: Range<usize>) -> Option<&[u8]> {
        let (flash, length) = (&self.0, span.end.checked_sub(span.start)?);
        // SAFETY: the header's contract, and the span lies within the two slots.
        unsafe {
            let is_readable = span.end <= self.capacity()
                && (flash.is_readable).is_none_or(|ask| ask(flash.context, span.start, length));
            is_readable
                .then(|| slice::from_raw_parts(flash.start.cast::<u8>().add(span.start), length))
        }
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        let found = self.try_mapped(offset as usize..(offset as usize).saturating_add(bytes.len()));
        bytes.copy_from_slice(found.ok_or(NorFlashErrorKind::Other)?);
        Ok(())
    }

    fn capacity(&self) -> usize {
        2 * self.0.slot_bytes
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 256;
    /// The true size is not known until the program runs. A store erases a slot from front to back, so each page is
    /// erased when its first byte is asked for, and the rest of it is clear by then.
    const ERASE_SIZE: usize = 256;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        let Flash(flash) = *self;
        let erase = flash.erase.ok_or(NorFlashErrorKind::Other)?;
        let first = (from as usize).checked_next_multiple_of(flash.page_bytes);
        let mut page = first.ok_or(NorFlashErrorKind::OutOfBounds)?;
        while page < to as usize {
            // SAFETY: the header's contract.
            worked(unsafe { erase(flash.context, page) })?;
            page += flash.page_bytes;
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        let (context, offset) = (self.0.context, offset as usize);
        let write = self.0.write.ok_or(NorFlashErrorKind::Other)?;
        // SAFETY: the header's contract.
        worked(unsafe { write(context, offset, bytes.as_ptr(), bytes.len()) })
    }
}
