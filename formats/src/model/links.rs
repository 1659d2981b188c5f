//! Directed links, packed to the bit, and the weights of the evidence drawn from them.

use super::container::u32_at;
use super::order::BANDS;

/// The number of strengths from which each link takes one.
pub const LEVELS: usize = 8;
pub(super) const LEVEL_BITS: usize = LEVELS.ilog2() as usize;
/// The nodes that share an entry of the index.
pub(super) const GROUP: usize = 32;
/// Zeros after the last link, so that any field can be read with one load of eight bytes.
pub(super) const PADDING: usize = 7;

/// One link of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    /// The node that it leads to.
    pub target: u32,
    /// Which of the [`LEVELS`] strengths it has.
    pub level: u8,
}

/// A model's links, read in place.
#[derive(Clone, Copy, Debug)]
pub struct Links<'a> {
    pub(super) nodes: u32,
    count_bits: usize,
    target_bits: usize,
    strengths: &'a [u8; LEVELS],
    age_weights: &'a [u8; BANDS],
    gains: &'a [u8; 4 * BANDS],
    /// The number of links before each group.
    index: &'a [u8],
    /// Every node's count, then every link.
    fields: &'a [u8],
}

/// The bits that it takes to write `value`.
pub(super) const fn bits_for(value: u32) -> usize {
    (u32::BITS - value.leading_zeros()) as usize
}

impl<'a> Links<'a> {
    /// The most links that a node may have.
    pub const MAX_EACH: usize = u8::MAX as usize;

    pub(super) fn read(nodes: u32, bytes: &'a [u8]) -> Option<Self> {
        let (&count_bits, rest) = bytes.split_first().filter(|(bits, _)| **bits <= 8)?;
        let (strengths, rest) = rest.split_first_chunk()?;
        let (age_weights, rest) = rest.split_first_chunk()?;
        let (gains, rest) = rest.split_first_chunk()?;
        let (index, fields) = rest.split_at_checked(4 * (nodes as usize).div_ceil(GROUP))?;
        Some(Links {
            nodes,
            count_bits: count_bits.into(),
            target_bits: bits_for(nodes.saturating_sub(1)),
            strengths,
            age_weights,
            gains,
            index,
            fields,
        })
    }

    /// The size of a section with `links` links in all, of which no node has more than `most_each`.
    pub const fn section_bytes(nodes: u32, links: usize, most_each: u8) -> usize {
        let counts = nodes as u64 * bits_for(most_each as u32) as u64;
        let link_bits = bits_for(nodes.saturating_sub(1)) + LEVEL_BITS;
        let fields = (counts + links as u64 * link_bits as u64).div_ceil(8) as usize;
        1 + LEVELS + 5 * BANDS + 4 * (nodes as usize).div_ceil(GROUP) + fields + PADDING
    }

    /// Whether the index agrees with the counts, the links fill the section, and each list rises through nodes.
    pub(super) fn is_valid(&self) -> bool {
        let mut links = 0;
        for node in 0..self.nodes as usize {
            if node % GROUP == 0 && u32_at(self.index, node / GROUP) != u32::try_from(links).ok() {
                return false;
            }
            links += self.count(node);
        }
        let rises = |node| {
            let targets = self.of(node).map(|link| link.target);
            targets.chain([self.nodes]).is_sorted_by(|a, b| a < b)
        };
        self.fields.len() == self.bit_of(links).div_ceil(8) + PADDING && (0..self.nodes).all(rises)
    }

    /// The strength of a link of each level.
    pub fn strengths(&self) -> &'a [u8; LEVELS] {
        self.strengths
    }

    /// How much the links of a history's member count, by the [`band`](super::band) of its age.
    pub fn age_weights(&self) -> &'a [u8; BANDS] {
        self.age_weights
    }

    /// The score that a mean strength of 256 would add, where the query's oldest member is in `band`.
    pub fn gain(&self, band: usize) -> u32 {
        u32_at(self.gains, band).unwrap_or(0)
    }

    /// The links of `node`, by rising target.
    #[inline]
    pub fn of(&self, node: u32) -> impl ExactSizeIterator<Item = Link> + use<'a> {
        let (links, place) = (*self, node as usize);
        let count = if node < self.nodes {
            self.count(place)
        } else {
            0
        };
        let first = self.bit_of(self.links_before(place));
        (0..count).map(move |link| {
            let start = first.wrapping_add(link * links.link_bits());
            let field = links.bits_from(start) & ((1 << links.link_bits()) - 1);
            Link {
                target: (field >> LEVEL_BITS) as u32,
                level: field as u8 % LEVELS as u8,
            }
        })
    }

    fn links_before(&self, node: usize) -> usize {
        let before_group = u32_at(self.index, node / GROUP).unwrap_or(0) as usize;
        let mut sum = 0;
        // Three counts at a time: they fit 32 bits, which small cores shift cheaply.
        let (mut next, mask) = (node - node % GROUP, (1 << self.count_bits) - 1);
        while next < node {
            let taken = (node - next).min(3);
            let mut counts = self.bits_from(next.wrapping_mul(self.count_bits)) as u32;
            counts &= (1 << (taken * self.count_bits)) - 1;
            while counts != 0 {
                sum += counts & mask;
                counts >>= self.count_bits;
            }
            next += taken;
        }
        before_group.wrapping_add(sum as usize)
    }

    #[inline]
    fn count(&self, node: usize) -> usize {
        self.bits_from(node.wrapping_mul(self.count_bits)) as usize & ((1 << self.count_bits) - 1)
    }

    #[inline]
    fn link_bits(&self) -> usize {
        self.target_bits + LEVEL_BITS
    }

    /// Where the link after so many others starts.
    #[inline]
    fn bit_of(&self, links: usize) -> usize {
        let counts = (self.nodes as usize).wrapping_mul(self.count_bits);
        counts.wrapping_add(links.wrapping_mul(self.link_bits()))
    }

    /// At least 57 bits, from `start` on. This is a query's innermost loop, and `bitvec`'s loads can panic.
    #[inline]
    fn bits_from(&self, start: usize) -> u64 {
        let window = self.fields.get(start / 8..).and_then(<[u8]>::first_chunk);
        window.map_or(0, |&window| u64::from_le_bytes(window) >> (start % 8))
    }
}
