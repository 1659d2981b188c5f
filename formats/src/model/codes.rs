//! Codes in blocks of 32 nodes, laid out so that one load gives the same byte of every node.

use super::shape::Shape;

/// The nodes whose codes are stored together.
pub const BLOCK_NODES: usize = 32;

/// The bytes of one block.
pub(super) const fn block_bytes(shape: Shape) -> usize {
    shape.code_bits() * (BLOCK_NODES / 8)
}

/// The bytes of the `codes` section, whose last block is padded.
pub(super) fn section_bytes(shape: Shape, nodes: u32) -> Option<usize> {
    (nodes as usize)
        .div_ceil(BLOCK_NODES)
        .checked_mul(block_bytes(shape))
}

/// A node's code: the index of its word in each codebook.
#[derive(Clone, Debug, Default)]
pub struct Code<'a> {
    /// The planes of the node's block that are still to be read, then the block's tail.
    rest: &'a [u8],
    lane: usize,
    buffer: u32,
    buffered_bits: usize,
    word_bits: usize,
    words_left: usize,
}

impl<'a> Code<'a> {
    #[inline]
    pub(super) fn new(shape: Shape, codes: &'a [u8], node: u32) -> Self {
        let start = (node as usize / BLOCK_NODES).wrapping_mul(block_bytes(shape));
        let block = codes
            .get(start..)
            .and_then(|rest| rest.get(..block_bytes(shape)));
        Code {
            rest: block.unwrap_or_default(),
            lane: node as usize % BLOCK_NODES,
            buffer: 0,
            buffered_bits: 0,
            word_bits: shape.word_bits(),
            words_left: shape.codebooks(),
        }
    }

    /// The code's next eight bits. Those past its end are arbitrary.
    #[inline]
    fn next_byte(&mut self) -> u32 {
        if let Some((plane, rest)) = self.rest.split_first_chunk::<BLOCK_NODES>() {
            self.rest = rest;
            return u32::from(plane[self.lane % BLOCK_NODES]);
        }
        let tail_bits = self.rest.len() / (BLOCK_NODES / 8);
        let bit = self.lane * tail_bits;
        let byte = |index| self.rest.get(index).map_or(0, |&byte| u32::from(byte));
        (byte(bit / 8) | byte(bit / 8 + 1) << 8) >> (bit % 8)
    }
}

impl Iterator for Code<'_> {
    type Item = u8;

    #[inline]
    fn next(&mut self) -> Option<u8> {
        self.words_left = self.words_left.checked_sub(1)?;
        if self.buffered_bits < self.word_bits {
            self.buffer |= self.next_byte() << self.buffered_bits;
            self.buffered_bits += 8;
        }
        let word = self.buffer & ((1 << self.word_bits) - 1);
        self.buffer >>= self.word_bits;
        self.buffered_bits -= self.word_bits;
        Some(word as u8)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.words_left, Some(self.words_left))
    }
}

/// Packs codes of one byte a word into blocks.
#[cfg(feature = "alloc")]
pub(super) fn pack(shape: Shape, codes: &[u8]) -> alloc::vec::Vec<u8> {
    use bitvec::prelude::*;

    let blocks = codes.chunks(BLOCK_NODES * shape.codebooks());
    let mut packed = alloc::vec![0_u8; blocks.len() * block_bytes(shape)];
    let code = &mut bitarr![u8, Lsb0; 0; 8 * Shape::MAX_CODEBOOKS][..shape.code_bits()];
    for (block, codes) in packed.chunks_mut(block_bytes(shape)).zip(blocks) {
        for (lane, words) in codes.chunks(shape.codebooks()).enumerate() {
            for (field, &word) in code.chunks_mut(shape.word_bits()).zip(words) {
                field.store_le(word);
            }
            // A plane has eight bits of each code, and the tail has those that are left over.
            for (plane, bits) in block.chunks_mut(BLOCK_NODES).zip(code.chunks(8)) {
                let plane = plane.view_bits_mut::<Lsb0>();
                plane[lane * bits.len()..][..bits.len()].store_le(bits.load_le::<u8>());
            }
        }
    }
    packed
}
