//! Why a model cannot be opened or written.

use core::fmt;

use super::container::VERSION;

/// Why a model cannot be opened or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The first bytes are all 0xFF, as erased flash is.
    Erased,
    /// The first bytes are all zero, as memory that was never loaded is.
    Blank,
    /// The bytes do not start with a model's magic.
    NotAModel,
    /// The file is of a format version that this reader does not know.
    Version {
        /// The file's version.
        found: u32,
        /// The newest version that this reader knows.
        supported: u32,
    },
    /// The bytes end before the model does.
    Truncated {
        /// The bytes that the model takes, as far as can be told.
        needed: usize,
        /// The bytes that were given.
        found: usize,
    },
    /// The bytes are not the ones that were written.
    Checksum,
    /// A section changes the answers, and this reader does not know it.
    UnknownSection(SectionName),
    /// A section is missing, repeated, or does not agree with the model's shape.
    BadSection(SectionName),
    /// The number of codebooks, words or dimensions is outside the format's limits.
    BadShape,
    /// The codebooks and biases are large enough for a score to overflow an `i32`.
    ScoreOverflow,
    /// The file would pass 4 GiB.
    TooLarge,
}

impl Error {
    pub(super) fn bad(section: &str) -> Self {
        Error::BadSection(SectionName::new(section.as_bytes()))
    }

    pub(super) fn version(found: u32) -> Self {
        Error::Version {
            found,
            supported: VERSION,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Erased => out.write_str("it starts with 0xFF bytes, like erased flash"),
            Error::Blank => out.write_str("it starts with zero bytes, like unwritten memory"),
            Error::NotAModel => out.write_str("it is not a sneq model"),
            Error::Version { found, supported } => write!(
                out,
                "it has format version {found}, and this reader supports version {supported}"
            ),
            Error::Truncated { needed, found } => {
                write!(
                    out,
                    "it is cut short: {found} bytes where it needs {needed}"
                )
            }
            Error::Checksum => out.write_str("it is damaged: its checksum does not match"),
            Error::UnknownSection(name) => {
                write!(
                    out,
                    "it needs the section `{name}`, which this reader does not know"
                )
            }
            Error::BadSection(name) => write!(out, "its section `{name}` is missing or malformed"),
            Error::BadShape => out.write_str(
                "a model has 1 to 64 codebooks, a power of two from 2 to 256 words in each, \
                 and 1 to 16384 dimensions",
            ),
            Error::ScoreOverflow => {
                out.write_str("its codebooks and biases could give a score beyond 32 bits")
            }
            Error::TooLarge => out.write_str("it would be larger than 4 GiB"),
        }
    }
}

impl core::error::Error for Error {}

/// The first bytes of a section's name, kept by value so that an error outlives the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// Aligned, it is copied by words, and firmware needs no `memcpy`.
#[repr(align(4))]
pub struct SectionName([u8; 12]);

impl SectionName {
    /// Keeps the first twelve bytes of `name`.
    pub fn new(name: &[u8]) -> Self {
        let mut kept = [0; 12];
        for (place, kept) in kept.iter_mut().enumerate() {
            *kept = name.get(place).copied().unwrap_or(0);
        }
        SectionName(kept)
    }
}

impl fmt::Display for SectionName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0.iter().take_while(|&&byte| byte != 0))
            .try_for_each(|byte| write!(out, "{}", byte.escape_ascii()))
    }
}
