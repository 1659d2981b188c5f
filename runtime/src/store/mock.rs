//! A flash that loses power after a chosen number of bytes, and small models to put in it.

extern crate std;

use core::ops::Range;
use std::vec::Vec;

use ed25519_compact::{KeyPair, Seed};
use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use sneq_formats::model::{ModelParts, Shape};
use sneq_formats::signature;

use super::{MappedFlash, PublicKey};

pub const SLOT_BYTES: usize = 2048;

/// A model whose length, from one page of 1 KiB to two, and whose contents depend on `seed`.
pub fn parts(seed: u8) -> ModelParts {
    let noise =
        |count: usize| (0..count).map(move |at| (at * at / 7 + at * usize::from(seed)) as u8);
    let words = noise(4 * 16 * 4).map(|byte| byte as i8).collect();
    let nodes = 400 + 50 * usize::from(seed % 4);
    let codes = noise(4 * nodes).map(|byte| byte % 16).collect();
    ModelParts::new(Shape::new(4, 16, 4).unwrap(), 1.0, words, codes)
}

pub fn model(seed: u8) -> Vec<u8> {
    parts(seed).to_bytes().unwrap()
}

fn key_pair(signer: u8) -> KeyPair {
    KeyPair::from_seed(Seed::new([signer; 32]))
}

pub fn key(signer: u8) -> PublicKey {
    PublicKey(*key_pair(signer).pk)
}

pub fn signed(file: &[u8], signer: u8, release: u32) -> Vec<u8> {
    let KeyPair { pk, sk } = key_pair(signer);
    signature::sign(file, &pk, release, |message| *sk.sign(message, None)).unwrap()
}

/// `file` with one bit of byte `at` changed, and the checksum made right again.
pub fn altered(file: &[u8], at: usize) -> Vec<u8> {
    let mut file = file.to_vec();
    file[at] ^= 1;
    let checksum = sneq_formats::message::checksum(&file[16..]);
    file[12..16].copy_from_slice(&checksum.to_le_bytes());
    file
}

/// NOR flash with pages of `PAGE` bytes: two slots, and two more for points.
#[derive(Clone)]
pub struct Flash<const PAGE: usize = 1024> {
    pub bytes: Vec<u8>,
    /// The bytes that can still be written or erased. The next is left half changed.
    pub power: usize,
    /// Whether each write and erase goes from its last byte to its first.
    pub backwards: bool,
    /// A byte that never changes, and does not say so.
    pub stuck: Option<usize>,
    /// Whether it corrects errors, so that a word which lost power faults when it is read, until it is erased.
    pub has_ecc: bool,
    /// The first byte of each such word.
    pub torn: Vec<usize>,
}

impl<const PAGE: usize> Flash<PAGE> {
    pub fn holding(a: &[u8], b: &[u8]) -> Self {
        let mut bytes = std::vec![0xff; 4 * SLOT_BYTES];
        bytes[..a.len()].copy_from_slice(a);
        bytes[SLOT_BYTES..][..b.len()].copy_from_slice(b);
        Flash {
            bytes,
            power: usize::MAX,
            backwards: false,
            stuck: None,
            has_ecc: false,
            torn: Vec::new(),
        }
    }

    fn is_torn(&self, span: &Range<usize>) -> bool {
        (self.torn.iter()).any(|&word| word < span.end && span.start < word + Self::WRITE_SIZE)
    }

    fn change(&mut self, offset: usize, new: &[u8]) -> Result<(), NorFlashErrorKind> {
        for step in 0..new.len() {
            let index = if self.backwards {
                new.len() - 1 - step
            } else {
                step
            };
            let cell = &mut self.bytes[offset + index];
            if self.power == 0 {
                *cell = *cell & 0xaa | new[index] & 0x55;
                let word = (offset + index) / Self::WRITE_SIZE * Self::WRITE_SIZE;
                self.torn.extend(self.has_ecc.then_some(word));
                return Err(NorFlashErrorKind::Other);
            }
            self.power -= 1;
            if self.stuck != Some(offset + index) {
                *cell = new[index];
            }
        }
        Ok(())
    }
}

impl<const PAGE: usize> ErrorType for Flash<PAGE> {
    type Error = NorFlashErrorKind;
}

impl<const PAGE: usize> ReadNorFlash for Flash<PAGE> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(&self.bytes[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl<const PAGE: usize> NorFlash for Flash<PAGE> {
    const WRITE_SIZE: usize = 8;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to).expect("an erase is aligned and in range");
        self.change(from as usize, &std::vec![0xff; (to - from) as usize])?;
        (self.torn).retain(|&word| !(from..to).contains(&(word as u32)));
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len()).expect("a write is aligned and in range");
        let before = &self.bytes[offset as usize..][..bytes.len()];
        assert!(
            before.iter().all(|&byte| byte == 0xff),
            "a write follows an erase"
        );
        self.change(offset as usize, bytes)
    }
}

impl<const PAGE: usize> MappedFlash for Flash<PAGE> {
    fn mapped(&self) -> &[u8] {
        assert!(self.torn.is_empty(), "a torn word raises a fault");
        &self.bytes
    }

    fn try_mapped(&self, span: Range<usize>) -> Option<&[u8]> {
        self.bytes
            .get(span.clone())
            .filter(|_| !self.is_torn(&span))
    }
}

/// The model that a device would start with.
pub fn at_start(flash: &mut impl MappedFlash) -> Option<Vec<u8>> {
    let store = super::Store::new(flash, SLOT_BYTES).unwrap();
    store.model().ok().map(|model| model.as_bytes().to_vec())
}
