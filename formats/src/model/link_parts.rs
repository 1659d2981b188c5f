//! The owned form of a model's links, and its writer.

use alloc::vec::Vec;

use bitvec::prelude::*;

use super::links::{GROUP, LEVEL_BITS, LEVELS, Link, Links, PADDING, bits_for};
use super::order::BANDS;

/// A model's links as plain vectors. The default has no list, and gives no evidence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LinkParts {
    /// Each node's links, by rising target: at most [`Links::MAX_EACH`].
    pub lists: Vec<Vec<Link>>,
    /// The strength of a link of each level.
    pub strengths: [u8; LEVELS],
    /// How much the links of a history's member count, by the [`band`](super::band) of its age.
    pub age_weights: [u8; BANDS],
    /// The score that a mean strength of 256 would add, by the band of the query's oldest member.
    pub gains: [u32; BANDS],
}

impl LinkParts {
    /// The section's bytes, unless a list is missing or does not fit its fields.
    pub(super) fn pack(&self, nodes: usize) -> Option<Vec<u8>> {
        let links = || self.lists.iter().flatten();
        let most_each = u8::try_from(self.lists.iter().map(Vec::len).max()?).ok()?;
        let fits = |link: &Link| (link.target as usize) < nodes && usize::from(link.level) < LEVELS;
        if self.lists.len() != nodes || !links().all(fits) {
            return None;
        }
        let (count_bits, target_bits) = (bits_for(most_each.into()), bits_for(nodes as u32 - 1));
        let mut bytes = [&[count_bits as u8], &self.strengths[..], &self.age_weights].concat();
        bytes.extend(self.gains.iter().flat_map(|gain| gain.to_le_bytes()));
        let mut total = 0;
        for group in self.lists.chunks(GROUP) {
            bytes.extend(u32::try_from(total).ok()?.to_le_bytes());
            total += group.iter().map(Vec::len).sum::<usize>();
        }

        let counts = (self.lists.iter()).map(|list| (list.len() as u32, count_bits));
        let links =
            links().flat_map(|link| [(link.level.into(), LEVEL_BITS), (link.target, target_bits)]);
        let start = bytes.len();
        bytes.resize(Links::section_bytes(nodes as u32, total, most_each), 0);
        let end = bytes.len() - PADDING;
        let mut rest = bytes[start..end].view_bits_mut::<Lsb0>();
        for (value, bits) in counts.chain(links).filter(|&(_, bits)| bits > 0) {
            rest[..bits].store_le(value);
            rest = &mut rest[bits..];
        }
        Some(bytes)
    }
}

impl From<Links<'_>> for LinkParts {
    fn from(links: Links<'_>) -> Self {
        LinkParts {
            lists: (0..links.nodes)
                .map(|node| links.of(node).collect())
                .collect(),
            strengths: *links.strengths(),
            age_weights: *links.age_weights(),
            gains: core::array::from_fn(|band| links.gain(band)),
        }
    }
}
