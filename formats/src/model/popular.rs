//! What most people choose: the answer to no history, and what a short one leans on.

use super::shape::Shape;

/// A model's `popular` section, read in place. It describes the *crowd*, a made-up member of a query.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Popular<'a> {
    /// The members that the crowd counts for in a history shorter than [`Popular::SHORT`].
    pub lean: u8,
    /// The crowd's vector, on the scale of the words.
    pub vector: &'a [i8],
    /// What the crowd adds to the scores of the most popular nodes.
    pub boosts: Boosts<'a>,
}

/// A few nodes, in rising order, each with an addition to its score.
#[derive(Clone, Copy, Debug, Default)]
pub struct Boosts<'a>(&'a [[[u8; 4]; 2]]);

impl<'a> Popular<'a> {
    /// A history of this many members does not lean on the crowd.
    pub const SHORT: usize = 16;

    #[inline]
    pub(super) fn read(shape: Shape, bytes: &'a [u8]) -> Option<Self> {
        let (&lean, rest) = bytes.split_first()?;
        let (vector, boosts) = rest.split_at_checked(shape.dims())?;
        Some(Popular {
            lean,
            vector: bytemuck::cast_slice(vector),
            boosts: Boosts(bytemuck::try_cast_slice(boosts).ok()?),
        })
    }
}

impl Boosts<'_> {
    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Each node with its boost.
    pub fn iter(self) -> impl Iterator<Item = [u32; 2]> {
        self.0.iter().map(|pair| pair.map(u32::from_le_bytes))
    }

    /// The boost of `node`, which is 0 for most.
    pub fn of(self, node: u32) -> u32 {
        let place = (self.0).binary_search_by_key(&node, |pair| u32::from_le_bytes(pair[0]));
        let pair = place.ok().and_then(|place| self.0.get(place));
        pair.map_or(0, |pair| u32::from_le_bytes(pair[1]))
    }

    pub(super) fn are_valid(self, nodes: u32) -> bool {
        let listed = self.iter().map(|[node, _]| node);
        listed.chain([nodes]).is_sorted_by(|a, b| a < b)
    }
}

/// The owned form of [`Popular`].
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PopularParts {
    /// The members that the crowd counts for in a short history.
    pub lean: u8,
    /// D values.
    pub vector: alloc::vec::Vec<i8>,
    /// Nodes, in rising order, with their boosts.
    pub boosts: alloc::vec::Vec<[u32; 2]>,
}

#[cfg(feature = "alloc")]
impl PopularParts {
    pub(super) fn pack(&self, shape: Shape) -> Option<alloc::vec::Vec<u8>> {
        let mut bytes = [&[self.lean], bytemuck::cast_slice(&self.vector)].concat();
        bytes.extend(self.boosts.iter().flatten().flat_map(|n| n.to_le_bytes()));
        (self.vector.len() == shape.dims()).then_some(bytes)
    }
}

#[cfg(feature = "alloc")]
impl From<Popular<'_>> for PopularParts {
    fn from(popular: Popular<'_>) -> Self {
        PopularParts {
            lean: popular.lean,
            vector: popular.vector.to_vec(),
            boosts: popular.boosts.iter().collect(),
        }
    }
}
