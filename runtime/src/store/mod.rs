//! A model or a monitor in flash, which can be replaced without a moment in which the device has none.
//!
//! The flash holds two slots, A and B, and each holds a plain model file. There is one rule: **the model is the
//! one in A if that opens, else the one in B.** An update writes the slot that is not in use.
//!
//! - Into A, the new model takes over once all of it is there, as its checksum fails until then.
//! - Into B, it is checked first, and takes over when A's first page is erased.
//!
//! A monitor counts as a model here, and either replaces the other.
//!
//! So whenever power fails, the old model or the new one is there. And a programmer that writes a model at the
//! start of the flash always replaces the model, whatever updates came before.
//!
//! ```
//! use sneq_runtime::store::{Error, MappedFlash, Store};
//!
//! fn install<F: MappedFlash>(store: &mut Store<F>, file: &[u8]) -> Result<(), Error> {
//!     let mut update = store.update(file.len())?;
//!     for packet in file.chunks(20) {
//!         update.write(packet)?;
//!     }
//!     update.commit()
//! }
//! ```

mod error;
mod flash;
#[cfg(test)]
pub(crate) mod mock;
#[cfg(test)]
mod tests;

use core::ops::Range;

use sneq_formats::model::{self, Model, SectionName};
use sneq_formats::monitor::Monitor;

pub use error::Error;
use flash::{AreaWriter, BLOCK_BYTES, erase_page};
pub use flash::{MappedFlash, RamFlash};

/// Two model slots at the start of a flash. What follows them is for the points that [`serve`](crate::serve) is sent.
#[derive(Debug)]
pub struct Store<F> {
    flash: F,
    slot_bytes: usize,
}

impl<F: MappedFlash> Store<F> {
    /// A store with slots of `slot_bytes`. Nothing is written, and blank flash needs no formatting.
    pub fn new(flash: F, slot_bytes: usize) -> Result<Self, Error> {
        const {
            assert!(
                BLOCK_BYTES.is_multiple_of(F::WRITE_SIZE) && F::ERASE_SIZE.is_power_of_two(),
                "the flash must write in units that divide 256 bytes, and erase in a power of two"
            );
        }
        let fits = (1..=flash.mapped().len() / 2).contains(&slot_bytes);
        if !fits || !slot_bytes.is_multiple_of(Self::UNIT) {
            return Err(Error::Layout);
        }
        Ok(Store { flash, slot_bytes })
    }

    /// What every area is a multiple of.
    const UNIT: usize = F::ERASE_SIZE.next_multiple_of(BLOCK_BYTES);

    /// The largest model that fits.
    pub fn slot_bytes(&self) -> usize {
        self.slot_bytes
    }

    /// Opens the model in use. That reads all of it, so keep the result between queries.
    ///
    /// If a monitor is in use, the error is that its section `monitor` is unknown.
    pub fn model(&self) -> Result<Model<'_>, model::Error> {
        open(&self.flash, self.slot_a()).or_else(|in_a| {
            if open_monitor(&self.flash, self.slot_a()).is_ok() {
                return Err(in_a);
            }
            open(&self.flash, self.slot_b()).map_err(|in_b| match in_a {
                // An empty A is usual, so B's fault says more.
                model::Error::Erased | model::Error::Blank => in_b,
                _ => in_a,
            })
        })
    }

    /// Opens the monitor in use. `None` if a model is, or nothing.
    pub fn monitor(&self) -> Option<Monitor<'_>> {
        let slot = match check(&self.flash, self.slot_a()) {
            Ok(()) => self.slot_a(),
            Err(_) => self.slot_b(),
        };
        open_monitor(&self.flash, slot).ok()
    }

    /// Puts `file`, a whole model or monitor, to use in one [`update`](Self::update).
    pub fn save(&mut self, file: &[u8]) -> Result<(), Error> {
        let mut update = self.update(file.len())?;
        update.write(file)?;
        update.commit()
    }

    /// Starts to replace the model with a file of `length` bytes.
    pub fn update(&mut self, length: usize) -> Result<Update<'_, F>, Error> {
        let slot = match check(&self.flash, self.slot_a()) {
            Ok(()) => self.slot_b(),
            Err(_) => self.slot_a(),
        };
        let writer = AreaWriter::new(&mut self.flash, slot.clone(), length)?;
        Ok(Update { writer, slot })
    }

    /// Gives the flash back.
    pub fn into_flash(self) -> F {
        self.flash
    }

    /// The flash after the slots.
    pub(crate) fn points(&self) -> &[u8] {
        let points = self.flash.mapped().get(self.points_area());
        points.unwrap_or_default()
    }

    /// Starts to write `length` bytes after the slots.
    pub(crate) fn write_points(&mut self, length: usize) -> Result<AreaWriter<'_, F>, Error> {
        let area = self.points_area();
        AreaWriter::new(&mut self.flash, area, length)
    }

    fn slot_a(&self) -> Range<usize> {
        0..self.slot_bytes
    }

    fn slot_b(&self) -> Range<usize> {
        self.slot_bytes..2 * self.slot_bytes
    }

    fn points_area(&self) -> Range<usize> {
        2 * self.slot_bytes..self.flash.mapped().len() / Self::UNIT * Self::UNIT
    }
}

fn open(flash: &impl MappedFlash, slot: Range<usize>) -> Result<Model<'_>, model::Error> {
    let model = Model::open(flash.mapped().get(slot).unwrap_or_default())?;
    // A model that this build cannot query must not replace one that it can.
    if !cfg!(feature = "edges") && model.edges().is_some() {
        return Err(model::Error::UnknownSection(SectionName::new(b"edges")));
    }
    if !cfg!(feature = "links") && model.ranks_by_means() {
        return Err(model::Error::UnknownSection(SectionName::new(b"links")));
    }
    Ok(model)
}

fn open_monitor(flash: &impl MappedFlash, slot: Range<usize>) -> Result<Monitor<'_>, model::Error> {
    Monitor::open(flash.mapped().get(slot).unwrap_or_default())
}

/// Whether `slot` holds a model or a monitor.
fn check(flash: &impl MappedFlash, slot: Range<usize>) -> Result<(), model::Error> {
    if Monitor::is_monitor(flash.mapped().get(slot.clone()).unwrap_or_default()) {
        open_monitor(flash, slot).map(drop)
    } else {
        open(flash, slot).map(drop)
    }
}

/// A model on its way into the spare slot. If it is dropped, the old model stays unless all of the new one is in A.
#[derive(Debug)]
#[must_use = "an update counts once it is committed"]
pub struct Update<'a, F> {
    writer: AreaWriter<'a, F>,
    slot: Range<usize>,
}

impl<F: MappedFlash> Update<'_, F> {
    /// Appends any number of bytes, erasing pages as they are reached. After an error, start again.
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.writer.write(bytes)
    }

    /// Checks the new model and makes it the one in use.
    pub fn commit(self) -> Result<(), Error> {
        self.writer.check_whole()?;
        let is_slot_b = self.slot.start != 0;
        check(self.writer.flash, self.slot).map_err(Error::Model)?;
        if is_slot_b {
            erase_page(self.writer.flash, 0)?;
        }
        Ok(())
    }
}
