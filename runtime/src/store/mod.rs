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
//! A store that is [`trusting`](Store::trusting) a key has another rule: **the model is the highest release that the
//! key signed, and A's in a tie.** It verifies when it is made and when an update is committed, and at no other time
//! does its model change. The slot in use is never written, so the release never falls.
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
mod signed_tests;
mod slot;
#[cfg(test)]
mod tests;
mod trust;

use core::ops::Range;

use sneq_formats::model::{self, Model};
use sneq_formats::monitor::Monitor;
use sneq_formats::signature::{KEY_BYTES, Signature, SignatureFault};

pub use error::Error;
use flash::{AreaWriter, BLOCK_BYTES, erase_page};
pub use flash::{MappedFlash, RamFlash};
use slot::{file, open_model, open_monitor};
pub use trust::{Anyone, PublicKey, Trust};

/// Two model slots at the start of a flash. What follows them is for the points that [`serve`](crate::serve) is sent.
#[derive(Debug)]
pub struct Store<F, T = Anyone> {
    flash: F,
    slot_bytes: usize,
    trust: T,
    /// With a key, the file in use.
    verified: Option<Verified>,
}

#[derive(Clone, Copy, Debug)]
struct Verified {
    is_in_b: bool,
    release: u32,
}

impl<F: MappedFlash> Store<F> {
    /// A store with slots of `slot_bytes`. Nothing is written, and blank flash needs no formatting.
    pub fn new(flash: F, slot_bytes: usize) -> Result<Self, Error> {
        Self::trusting(Anyone, flash, slot_bytes)
    }
}

impl<F: MappedFlash, T: Trust> Store<F, T> {
    /// As [`new`](Store::new), for the files that `trust` allows. With a key, this verifies the one to use.
    pub fn trusting(trust: T, flash: F, slot_bytes: usize) -> Result<Self, Error> {
        const {
            assert!(
                BLOCK_BYTES.is_multiple_of(F::WRITE_SIZE) && F::ERASE_SIZE.is_power_of_two(),
                "the flash must write in units that divide 256 bytes, and erase in a power of two"
            );
        }
        let fits = (1..=flash.capacity() / 2).contains(&slot_bytes);
        if !fits || !slot_bytes.is_multiple_of(Self::UNIT) {
            return Err(Error::Layout);
        }
        let mut store = Store {
            flash,
            slot_bytes,
            trust,
            verified: None,
        };
        if store.key().is_some() {
            store.verified = store.highest_release();
        }
        Ok(store)
    }

    /// Verifying is slow, so the slot that claims the higher release goes first, and usually alone.
    fn highest_release(&self) -> Option<Verified> {
        let file = |is_in_b| file(&self.flash, self.slot(is_in_b)).ok();
        let (in_a, in_b) = (file(false), file(true));
        let claim = |file: Option<&[u8]>| Some(Signature::of(file?)?.release);
        let b_leads = claim(in_b) > claim(in_a);
        [b_leads, !b_leads].into_iter().find_map(|is_in_b| {
            let file = if is_in_b { in_b } else { in_a };
            let release = self.trust.release_of(file?).ok()?;
            Some(Verified { is_in_b, release })
        })
    }

    /// What every area is a multiple of.
    const UNIT: usize = F::ERASE_SIZE.next_multiple_of(BLOCK_BYTES);

    /// The largest model that fits.
    pub fn slot_bytes(&self) -> usize {
        self.slot_bytes
    }

    /// The key that must have signed its files, if it has one.
    pub fn key(&self) -> Option<&[u8; KEY_BYTES]> {
        self.trust.key()
    }

    /// With a key, the release in use, below which updates are refused.
    pub fn release(&self) -> Option<u32> {
        self.verified.map(|verified| verified.release)
    }

    /// Opens the model in use. That reads all of it, so keep the result between queries.
    ///
    /// If a monitor is in use, the error is that its section `monitor` is unknown. With a key, slots that hold nothing
    /// signed by it count as erased.
    pub fn model(&self) -> Result<Model<'_>, model::Error> {
        if self.key().is_some() {
            return open_model(&self.flash, self.slot_in_use().ok_or(model::Error::Erased)?);
        }
        open_model(&self.flash, self.slot(false)).or_else(|in_a| {
            if open_monitor(&self.flash, self.slot(false)).is_ok() {
                return Err(in_a);
            }
            open_model(&self.flash, self.slot(true)).map_err(|in_b| match in_a {
                // An empty A is usual, so B's fault says more.
                model::Error::Erased | model::Error::Blank => in_b,
                _ => in_a,
            })
        })
    }

    /// Opens the monitor in use. `None` if a model is, or nothing.
    pub fn monitor(&self) -> Option<Monitor<'_>> {
        open_monitor(&self.flash, self.slot_in_use()?).ok()
    }

    /// Puts `file`, a whole model or monitor, to use in one [`update`](Self::update).
    pub fn save(&mut self, file: &[u8]) -> Result<(), Error> {
        let mut update = self.update(file.len())?;
        update.write(file)?;
        update.commit()
    }

    /// Starts to replace the model with a file of `length` bytes.
    pub fn update(&mut self, length: usize) -> Result<Update<'_, F, T>, Error> {
        self.update_in(
            self.slot_in_use().is_some_and(|slot| slot.start == 0),
            length,
        )
    }

    /// [`update`](Self::update), for a program that still reads the file in slot B. With no key, an abandoned update
    /// may have left a whole file in A, which would make B the spare slot.
    pub fn update_beside_b(&mut self, length: usize) -> Result<Update<'_, F, T>, Error> {
        match self.key().is_none() && file(&self.flash, self.slot(true)).is_ok() {
            true => self.update_in(false, length),
            false => self.update(length),
        }
    }

    fn update_in(&mut self, is_b: bool, length: usize) -> Result<Update<'_, F, T>, Error> {
        let slot = self.slot(is_b);
        Ok(Update {
            writer: AreaWriter::new(&mut self.flash, slot.clone(), length)?,
            slot,
            trust: &self.trust,
            verified: &mut self.verified,
        })
    }

    /// Gives the flash back.
    pub fn into_flash(self) -> F {
        self.flash
    }

    /// The flash after the slots.
    pub(crate) fn points(&self) -> Range<usize> {
        2 * self.slot_bytes..self.flash.capacity() / Self::UNIT * Self::UNIT
    }

    /// The first `length` bytes there, unless some are torn.
    pub(crate) fn read_points(&self, length: usize) -> Option<&[u8]> {
        let start = self.points().start;
        self.flash.try_mapped(start..start.checked_add(length)?)
    }

    /// Starts to write `length` bytes after the slots.
    pub(crate) fn write_points(&mut self, length: usize) -> Result<AreaWriter<'_, F>, Error> {
        let area = self.points();
        AreaWriter::new(&mut self.flash, area, length)
    }

    fn slot(&self, is_b: bool) -> Range<usize> {
        let start = if is_b { self.slot_bytes } else { 0 };
        start..start + self.slot_bytes
    }

    /// With no key, that is B whenever A does not open.
    fn slot_in_use(&self) -> Option<Range<usize>> {
        Some(self.slot(match self.key() {
            Some(_) => self.verified?.is_in_b,
            None => file(&self.flash, self.slot(false)).is_err(),
        }))
    }
}

/// A model on its way into the spare slot.
///
/// If it is dropped, the old model stays. Only with all of it written may the new one take over: at once if it is in
/// A and there is no key; with a key, once the next store has verified it.
#[derive(Debug)]
#[must_use = "an update counts once it is committed"]
pub struct Update<'a, F, T = Anyone> {
    writer: AreaWriter<'a, F>,
    slot: Range<usize>,
    trust: &'a T,
    verified: &'a mut Option<Verified>,
}

impl<F: MappedFlash, T: Trust> Update<'_, F, T> {
    /// Appends any number of bytes, erasing pages as they are reached. After an error, start again.
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.writer.write(bytes)
    }

    /// Checks the new model, with its signature if there is a key, and makes it the one in use.
    pub fn commit(mut self) -> Result<(), Error> {
        self.commit_in_place()
    }

    /// Spares the stack a copy of the update, under the kilobytes that verifying takes.
    pub(crate) fn commit_in_place(&mut self) -> Result<(), Error> {
        self.writer.check_whole()?;
        let (flash, is_in_b) = (&mut *self.writer.flash, self.slot.start != 0);
        let file = file(flash, self.slot.clone()).map_err(Error::Model)?;
        if self.trust.key().is_none() {
            return if is_in_b {
                erase_page(flash, 0)
            } else {
                Ok(())
            };
        }

        let accepted = self.verified.map_or(0, |verified| verified.release);
        let release = self.trust.release_of(file).and_then(|release| {
            let is_new = (release >= accepted).then_some(release);
            is_new.ok_or(SignatureFault::Older { accepted })
        });
        // The loser is erased, so that damage to the winner cannot bring it to life. Should that fail, a lower release still loses.
        match release {
            Ok(release) => {
                *self.verified = Some(Verified { is_in_b, release });
                erase_page(flash, if is_in_b { 0 } else { self.slot.end })
            }
            Err(fault) => erase_page(flash, self.slot.start).and(Err(Error::Signature(fault))),
        }
    }
}
