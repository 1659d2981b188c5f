//! Why a model cannot be opened or written.

use core::fmt;

/// Why a model cannot be opened or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The first bytes are all 0xFF, as erased flash is.
    #[error("it starts with 0xFF bytes, like erased flash")]
    Erased,
    /// The first bytes are all zero, as memory that was never loaded is.
    #[error("it starts with zero bytes, like unwritten memory")]
    Blank,
    /// The bytes do not start with a model's magic.
    #[error("it is not a sneq model")]
    NotAModel,
    /// The file is of a format version that this reader does not know.
    #[error("it has format version {found}, and this reader supports version {supported}")]
    Version {
        /// The file's version.
        found: u32,
        /// The newest version that this reader knows.
        supported: u32,
    },
    /// The bytes end before the model does.
    #[error("it is cut short: {found} bytes where it needs {needed}")]
    Truncated {
        /// The bytes that the model takes, as far as can be told.
        needed: usize,
        /// The bytes that were given.
        found: usize,
    },
    /// The bytes are not the ones that were written.
    #[error("it is damaged: its checksum does not match")]
    Checksum,
    /// A section changes the answers, and this reader does not know it.
    #[error("it needs the section `{0}`, which this reader does not know")]
    UnknownSection(SectionName),
    /// A section is missing, repeated, or does not agree with the model's shape.
    #[error("its section `{0}` is missing or malformed")]
    BadSection(SectionName),
    /// The number of codebooks, words or dimensions is outside the format's limits.
    #[error(
        "a model has 1 to 64 codebooks, a power of two from 2 to 256 words in each, \
         and 1 to 16384 dimensions"
    )]
    BadShape,
    /// The codebooks and biases are large enough for a score to overflow an `i32`.
    #[error("its codebooks and biases could give a score beyond 32 bits")]
    ScoreOverflow,
    /// The file would pass 4 GiB.
    #[error("it would be larger than 4 GiB")]
    TooLarge,
}

impl Error {
    pub(crate) fn bad(section: &str) -> Self {
        Error::BadSection(SectionName::new(section.as_bytes()))
    }
}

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

#[cfg(feature = "defmt")]
impl defmt::Format for SectionName {
    fn format(&self, out: defmt::Formatter<'_>) {
        let name = self.0.split(|&byte| byte == 0).next();
        defmt::write!(out, "{=[u8]:a}", name.unwrap_or_default());
    }
}
