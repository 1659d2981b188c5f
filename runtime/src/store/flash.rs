//! The flash that a store needs, and writing to it from front to back.

use core::ops::Range;

use embedded_storage::nor_flash::{
    self, ErrorType, NorFlash, NorFlashError, NorFlashErrorKind, ReadNorFlash,
};

use super::error::Error;

/// The unit in which a store writes. A flash's own unit must divide it.
pub(super) const BLOCK_BYTES: usize = 256;
const ERASED: u8 = 0xff;

/// NOR flash that the processor can also read as memory, so that a model is used where it lies.
pub trait MappedFlash: NorFlash {
    /// The whole flash: the bytes that [`ReadNorFlash::read`] would copy.
    fn mapped(&self) -> &[u8];

    /// The bytes of `span`, or `None` if reading one of them would fault. A store reads in no other way.
    ///
    /// On flash with error correction, a word that lost power while it was written or erased raises a fault when it
    /// is read. There, read the span here with that fault held off, and look at the controller's flag.
    fn try_mapped(&self, span: Range<usize>) -> Option<&[u8]> {
        self.mapped().get(span)
    }
}

impl<F: MappedFlash> MappedFlash for &mut F {
    fn mapped(&self) -> &[u8] {
        F::mapped(self)
    }

    fn try_mapped(&self, span: Range<usize>) -> Option<&[u8]> {
        F::try_mapped(self, span)
    }
}

/// RAM that behaves as NOR flash with pages of 1 KiB, for emulators and tests.
#[derive(Debug)]
pub struct RamFlash<'a>(pub &'a mut [u8]);

impl RamFlash<'_> {
    fn span(&mut self, offset: u32, length: usize) -> impl Iterator<Item = &mut u8> {
        self.0.iter_mut().skip(offset as usize).take(length)
    }
}

impl ErrorType for RamFlash<'_> {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for RamFlash<'_> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        for (cell, byte) in self.span(offset, bytes.len()).zip(bytes) {
            *byte = *cell;
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl NorFlash for RamFlash<'_> {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 1024;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        for cell in self.span(from, (to - from) as usize) {
            *cell = ERASED;
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        for (cell, byte) in self.span(offset, bytes.len()).zip(bytes) {
            *cell &= byte;
        }
        Ok(())
    }
}

impl MappedFlash for RamFlash<'_> {
    fn mapped(&self) -> &[u8] {
        self.0
    }
}

/// Erases the page that starts at `offset`.
pub(super) fn erase_page<F: MappedFlash>(flash: &mut F, offset: usize) -> Result<(), Error> {
    let end = offset + F::ERASE_SIZE;
    let erased = flash.erase(offset as u32, end as u32);
    erased.map_err(|error| Error::Flash(error.kind()))?;
    read_back(flash, offset..end, |page| {
        page.iter().all(|&byte| byte == ERASED)
    })
}

/// A worn or protected page fails without telling the controller.
fn read_back(
    flash: &impl MappedFlash,
    span: Range<usize>,
    is_right: impl FnOnce(&[u8]) -> bool,
) -> Result<(), Error> {
    match flash.try_mapped(span) {
        Some(found) if is_right(found) => Ok(()),
        _ => Err(Error::Flash(NorFlashErrorKind::Other)),
    }
}

/// Fills the front of an area in order. Each page is erased as it is reached, so that no one call takes long.
#[derive(Debug)]
pub(crate) struct AreaWriter<'a, F> {
    pub(super) flash: &'a mut F,
    /// The announced bytes that are still to come.
    left: usize,
    /// The bytes that have come since the last whole block.
    block: heapless::Vec<u8, BLOCK_BYTES>,
    /// Where `block` goes.
    offset: usize,
    erased_to: usize,
}

impl<'a, F: MappedFlash> AreaWriter<'a, F> {
    /// Starts on `length` bytes. What `area` held is invalid from here on.
    pub(super) fn new(flash: &'a mut F, area: Range<usize>, length: usize) -> Result<Self, Error> {
        if length > area.len() || area.is_empty() {
            return Err(Error::TooLarge { room: area.len() });
        }
        erase_page(flash, area.start)?;
        Ok(AreaWriter {
            flash,
            left: length,
            block: heapless::Vec::new(),
            offset: area.start,
            erased_to: area.start + F::ERASE_SIZE,
        })
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if bytes.len() > self.left {
            return Err(Error::WrongLength);
        }
        for &byte in bytes {
            // Only a block that failed to be written is still full.
            (self.block.push(byte)).map_err(|_| Error::Flash(NorFlashErrorKind::Other))?;
            if self.block.is_full() || self.left == 1 {
                self.write_block()?;
            }
            self.left -= 1;
        }
        Ok(())
    }

    /// Fails unless every announced byte is in flash.
    pub(crate) fn check_whole(&self) -> Result<(), Error> {
        (self.left == 0).then_some(()).ok_or(Error::WrongLength)
    }

    fn write_block(&mut self) -> Result<(), Error> {
        while self.block.push(ERASED).is_ok() {}
        let (span, block) = (self.offset..self.offset + BLOCK_BYTES, &*self.block);
        while self.erased_to < span.end {
            erase_page(self.flash, self.erased_to)?;
            self.erased_to += F::ERASE_SIZE;
        }
        let written = self.flash.write(span.start as u32, block);
        written.map_err(|error| Error::Flash(error.kind()))?;
        read_back(self.flash, span, |found| found == block)?;
        self.block.clear();
        self.offset += BLOCK_BYTES;
        Ok(())
    }
}
