//! Writing a monitor, with no allocator.

use super::description::{Description, MAX_STATES};
use super::prototypes::{Prototype, Prototypes};
use super::sections::{MAX_BYTES, MONITOR, PROTOTYPES, SCALE, SECTIONS, STATES};
use crate::model::Error;
use crate::model::container::{self, HEADER_BYTES};

/// What a monitor file holds.
#[derive(Clone, Copy, Debug)]
pub struct MonitorParts<'a> {
    /// What the monitor was asked to be.
    pub description: Description<'a>,
    /// How many numbers have been given to states. One that a refit merged away has no prototypes.
    pub states: u8,
    /// A row for each prototype: its [head](Prototype::head), then its centre.
    pub prototypes: &'a [u8],
}

impl<'a> MonitorParts<'a> {
    /// A bound on the size of a file with `prototypes` prototypes.
    pub const fn file_bytes(description: &Description<'_>, prototypes: usize) -> usize {
        // A section's entry has its name, that name's length, a flag, and at most two bytes of length.
        let names = MONITOR.len() + STATES.len() + PROTOTYPES.len() + SCALE.len();
        let table = 1 + names + 4 * SECTIONS.len();
        let row = Prototype::HEAD_BYTES + description.framing.features();
        let contents = Description::BYTES + 1 + size_of_val(description.scale);
        HEADER_BYTES + table + contents + prototypes * row
    }

    /// How many prototypes are sure to fit a file.
    pub const fn max_prototypes(description: &Description<'_>) -> usize {
        let room = MAX_BYTES.saturating_sub(Self::file_bytes(description, 0));
        room / (Prototype::HEAD_BYTES + description.framing.features())
    }

    /// The prototypes, one by one.
    pub const fn rows(&self) -> Prototypes<'a> {
        Prototypes::new(self.prototypes, self.description.framing.features())
    }

    /// Writes the file at the start of `out`, and returns its length.
    pub fn write(&self, out: &mut [u8]) -> Result<usize, Error> {
        self.check()?;
        let description = self.description.section();
        let contents = [
            description.as_flattened(),
            &[self.states],
            self.prototypes,
            self.description.scale.as_flattened().as_flattened(),
        ];
        let mut length = HEADER_BYTES;
        let mut append = |bytes: &[u8]| {
            for (slot, &byte) in out.iter_mut().skip(length).zip(bytes) {
                *slot = byte;
            }
            length += bytes.len();
        };
        // Postcard's form of a list of sections.
        append(&[SECTIONS.len() as u8]);
        for (name, bytes) in SECTIONS.into_iter().zip(contents) {
            append(&[name.len() as u8]);
            append(name.as_bytes());
            append(&[u8::from(name != SCALE)]);
            match bytes.len() {
                short @ ..0x80 => append(&[short as u8]),
                long => append(&[long as u8 | 0x80, (long >> 7) as u8]),
            }
            append(bytes);
        }
        if length > MAX_BYTES {
            return Err(Error::bad(PROTOTYPES));
        }
        let (needed, found) = (length, out.len());
        container::stamp(
            out.get_mut(..length)
                .ok_or(Error::Truncated { needed, found })?,
        );
        Ok(length)
    }

    /// Whether the parts agree with each other.
    pub(super) fn check(&self) -> Result<(), Error> {
        let mut rows = self.rows();
        let is_sound = |row: Prototype| row.state < self.states && row.reach > 0;
        let malformed = if !self.description.is_valid() {
            MONITOR
        } else if !(1..=MAX_STATES).contains(&self.states.into()) {
            STATES
        } else if self.prototypes.is_empty() || !rows.all(is_sound) || !rows.as_bytes().is_empty() {
            PROTOTYPES
        } else {
            return Ok(());
        };
        Err(Error::bad(malformed))
    }
}
