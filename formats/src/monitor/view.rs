//! The checked view of a monitor's bytes.

use super::description::Description;
use super::framing::Framing;
use super::parts::MonitorParts;
use super::prototypes::Prototypes;
use super::sections::{MAX_BYTES, MONITOR, PROTOTYPES, SECTIONS};
use crate::model::{Error, Section, SectionName, container};
use crate::signature;

/// A monitor, read in place from flash or memory at any alignment.
///
/// [`Monitor::open`] checks it once, and no method panics.
#[derive(Clone, Copy, Debug)]
pub struct Monitor<'a> {
    file: &'a [u8],
    parts: MonitorParts<'a>,
}

impl<'a> Monitor<'a> {
    /// Whether `bytes` start as a monitor does and a model does not. They may still be damaged.
    pub fn is_monitor(bytes: &[u8]) -> bool {
        // After the header come the number of sections, and the first one's name with its length.
        let name = bytes.get(container::HEADER_BYTES + 1..).unwrap_or_default();
        bytes.starts_with(&container::MAGIC) && name.starts_with(b"\x07monitor")
    }

    /// Checks `bytes`, which may go on past the monitor's end.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let monitor = Self::read(container::check(bytes)?)?;
        monitor.parts.check()?;
        Ok(monitor)
    }

    fn read(file: &'a [u8]) -> Result<Self, Error> {
        if !Self::is_monitor(file) {
            return Err(Error::bad(MONITOR));
        }
        let (mut found, mut most_bytes) = ([None; SECTIONS.len()], MAX_BYTES);
        container::visit_sections(file, |section| {
            let mut known = SECTIONS.iter().zip(&mut found);
            match known.find(|(name, _)| name.as_bytes() == section.name) {
                Some((name, Some(_))) => return Err(Error::bad(name)),
                Some((_, slot)) => *slot = Some(section.bytes),
                None if section.required => {
                    return Err(Error::UnknownSection(SectionName::new(section.name)));
                }
                None if section.name == signature::SECTION.as_bytes() => {
                    most_bytes = MAX_BYTES + signature::ADDED_BYTES;
                }
                None => {}
            }
            Ok(())
        })?;
        if file.len() > most_bytes {
            return Err(Error::bad(PROTOTYPES));
        }
        let [description, states, prototypes, scale] = found.map(Option::unwrap_or_default);
        let parts = MonitorParts {
            description: Description::read(description, scale).ok_or(Error::bad(MONITOR))?,
            states: states.try_into().map_or(0, u8::from_le_bytes),
            prototypes,
        };
        Ok(Monitor { file, parts })
    }

    /// The file's bytes, without whatever followed its end.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.file
    }

    /// The CRC-32 in the file's header, which tells one monitor from another.
    pub fn checksum(&self) -> u32 {
        container::stated_checksum(self.file)
    }

    /// Calls `visit` on every section of the file, known or not.
    pub fn for_each_section(&self, mut visit: impl FnMut(Section<'a>)) {
        // Opening has been through the table, so it holds no error.
        let _ = container::visit_sections(self.file, |section| {
            visit(section);
            Ok(())
        });
    }

    /// What it holds, as it would be written.
    pub fn parts(&self) -> MonitorParts<'a> {
        self.parts
    }

    /// What it was asked to be.
    pub fn description(&self) -> Description<'a> {
        self.parts.description
    }

    /// How its stream is cut into windows.
    pub fn framing(&self) -> Framing {
        self.parts.description.framing
    }

    /// How many numbers have been given to states, from 0 on.
    pub fn states(&self) -> usize {
        self.parts.states.into()
    }

    /// Its prototypes: one or more.
    pub fn prototypes(&self) -> Prototypes<'a> {
        self.parts.rows()
    }
}
