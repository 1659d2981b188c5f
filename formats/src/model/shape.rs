//! The sizes of a model's codebooks and codes.

use super::error::Error;

/// M codebooks of K words, each word a vector of `dims` int8 values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    codebooks: u8,
    word_bits: u8,
    dims: u16,
}

impl Shape {
    /// The most codebooks that a model may have.
    pub const MAX_CODEBOOKS: usize = 64;
    /// The most words that a codebook may have.
    pub const MAX_WORDS: usize = 256;
    /// The most dimensions that a word may have.
    pub const MAX_DIMS: usize = 16_384;

    /// Checks the sizes against the limits. `words` must be a power of two, and at least 2.
    pub const fn new(codebooks: usize, words: usize, dims: usize) -> Result<Self, Error> {
        let are_within_limits = matches!(codebooks, 1..=Self::MAX_CODEBOOKS)
            && matches!(words, 2..=Self::MAX_WORDS)
            && matches!(dims, 1..=Self::MAX_DIMS);
        if are_within_limits && words.is_power_of_two() {
            Ok(Shape {
                codebooks: codebooks as u8,
                word_bits: words.trailing_zeros() as u8,
                dims: dims as u16,
            })
        } else {
            Err(Error::BadShape)
        }
    }

    /// M, the number of codebooks. A code picks one word from each.
    pub const fn codebooks(self) -> usize {
        self.codebooks as usize
    }

    /// K, the number of words in a codebook.
    pub const fn words(self) -> usize {
        1 << self.word_bits
    }

    /// The length of a word, and of a node's decoded vector.
    pub const fn dims(self) -> usize {
        self.dims as usize
    }

    /// The bits that pick one word: log₂ K.
    pub const fn word_bits(self) -> usize {
        self.word_bits as usize
    }

    /// The bits of one node's code.
    pub const fn code_bits(self) -> usize {
        self.codebooks() * self.word_bits()
    }

    /// M × K: the words of all codebooks, and the entries of the bias table.
    pub const fn total_words(self) -> usize {
        self.codebooks() * self.words()
    }
}
