//! The envelope of a model or a monitor: a fixed header, then a postcard sequence of named sections.

use serde::{Deserialize, Serialize};

use super::error::Error;
use crate::checksum::checksum;

pub(crate) const MAGIC: [u8; 4] = *b"SNEQ";
const VERSION: u32 = 1;
/// The magic, the version, the file's length and the checksum of what follows them.
pub(crate) const HEADER_BYTES: usize = 16;
/// Whether opening reads every list of names, neighbours and links. Their readers are safe on any bytes,
/// and the checksum has ruled out damage, so firmware saves the 1.7 KB of flash.
pub(super) const CHECKS_LISTS: bool = cfg!(not(target_os = "none"));

pub(super) const SHAPE: &str = "shape";
pub(super) const WORDS: &str = "words";
pub(super) const CODES: &str = "codes";
pub(super) const BIAS: &str = "bias";
pub(super) const NAMES: &str = "names";
pub(super) const DISPLAY: &str = "display";
pub(super) const CLASSES: &str = "classes";
pub(super) const EDGES: &str = "edges";
pub(super) const ORDER: &str = "order";
pub(super) const LINKS: &str = "links";
pub(super) const ITEMS_ONLY: &str = "items-only";
pub(super) const GONE: &str = "gone";
pub(super) const POPULAR: &str = "popular";
pub(super) const STAMPS: &str = "stamps";
pub(super) const SPACE: &str = "space";
pub(super) const CELLS: &str = "cells";
#[cfg(feature = "alloc")]
pub(super) const LEDGER: &str = "ledger";
const TABLE: &str = "table";

/// One named part of a model file.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Section<'a> {
    /// The section's name, in ASCII.
    pub name: &'a [u8],
    /// Whether a reader that does not know the section must refuse the file.
    pub required: bool,
    /// The section's contents.
    pub bytes: &'a [u8],
}

/// The contents of the `shape` section.
#[derive(Serialize)]
pub(super) struct ShapeSection {
    pub nodes: u32,
    pub users: u32,
    /// Codebooks, words and dimensions.
    pub sizes: [u32; 3],
    pub scale: f32,
}

impl ShapeSection {
    /// The derived reader would take five times the flash.
    pub fn read(mut bytes: &[u8]) -> Option<Self> {
        let mut fields = [0; 5];
        for field in &mut fields {
            (*field, bytes) = take(bytes)?;
        }
        let [nodes, users, sizes @ ..] = fields;
        // By its bits, so that no float routine is linked.
        let bits = u32::from_le_bytes(bytes.try_into().ok()?);
        let is_valid = users < nodes && (1..f32::INFINITY.to_bits()).contains(&bits);
        is_valid.then_some(ShapeSection {
            nodes,
            users,
            sizes,
            scale: f32::from_bits(bits),
        })
    }
}

/// Checks the header and the checksum, and returns the file without whatever follows its end.
pub(crate) fn check(bytes: &[u8]) -> Result<&[u8], Error> {
    let truncated = |needed| Error::Truncated {
        needed,
        found: bytes.len(),
    };
    match bytes.first_chunk() {
        Some(&MAGIC) | None => {}
        Some([0xFF, 0xFF, 0xFF, 0xFF]) => return Err(Error::Erased),
        Some([0, 0, 0, 0]) => return Err(Error::Blank),
        Some(_) => return Err(Error::NotAModel),
    }
    let ([_magic, version, length, crc, ..], _) = bytes.as_chunks() else {
        return Err(truncated(HEADER_BYTES));
    };
    let (version, length) = (u32::from_le_bytes(*version), u32::from_le_bytes(*length));
    if version != VERSION {
        let (found, supported) = (version, VERSION);
        return Err(Error::Version { found, supported });
    }
    let file = bytes
        .get(..length as usize)
        .ok_or(truncated(length as usize))?;
    match file.get(HEADER_BYTES..) {
        Some(body) if checksum(body) == u32::from_le_bytes(*crc) => Ok(file),
        _ => Err(Error::Checksum),
    }
}

/// The length that a model or a monitor which starts with `header` says it has. Nothing else is checked.
#[inline]
pub fn stated_length(header: &[u8]) -> Option<usize> {
    let length = u32_at(header, 2).filter(|_| header.first_chunk() == Some(&MAGIC))?;
    Some(length as usize)
}

/// The checksum in the header of a checked file.
pub(crate) fn stated_checksum(file: &[u8]) -> u32 {
    u32_at(file, 3).unwrap_or(0)
}

/// Calls `visit` on each section of a checked file.
pub(crate) fn visit_sections<'a>(
    file: &'a [u8],
    mut visit: impl FnMut(Section<'a>) -> Result<(), Error>,
) -> Result<(), Error> {
    let body = file.get(HEADER_BYTES..).unwrap_or_default();
    let (count, mut rest) = take::<u32>(body).ok_or_else(|| Error::bad(TABLE))?;
    for _ in 0..count {
        let section;
        (section, rest) = take(rest).ok_or_else(|| Error::bad(TABLE))?;
        visit(section)?;
    }
    if rest.is_empty() {
        Ok(())
    } else {
        Err(Error::bad(TABLE))
    }
}

/// Entry `index` of a table of little-endian integers.
#[inline]
pub(super) fn u32_at(table: &[u8], index: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*table.as_chunks().0.get(index)?))
}

/// Reads one postcard value, and returns it with the bytes after it.
pub(super) fn take<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<(T, &'a [u8])> {
    postcard::take_from_bytes(bytes).ok()
}

/// Appends one postcard value.
#[cfg(feature = "alloc")]
pub(super) fn put(bytes: &mut alloc::vec::Vec<u8>, value: &(impl Serialize + ?Sized)) {
    *bytes = postcard::to_extend(value, core::mem::take(bytes))
        .expect("plain values of known length serialise");
}

/// A whole file of `sections`.
#[cfg(feature = "alloc")]
pub(crate) fn seal(sections: &[Section<'_>]) -> Result<alloc::vec::Vec<u8>, Error> {
    let mut file = alloc::vec![0; HEADER_BYTES];
    put(&mut file, sections);
    u32::try_from(file.len()).map_err(|_| Error::TooLarge)?;
    stamp(&mut file);
    Ok(file)
}

/// Fills in the header of `file`, whose sections are written.
pub(crate) fn stamp(file: &mut [u8]) {
    let length = file.len() as u32;
    if let Some((header, body)) = file.split_first_chunk_mut::<HEADER_BYTES>() {
        let fields = [u32::from_le_bytes(MAGIC), VERSION, length, checksum(body)];
        *header = bytemuck::cast(fields.map(u32::to_le_bytes));
    }
}
