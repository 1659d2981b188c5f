//! How a vector from outside is brought to the place of a packed model's nodes.

use super::shape::Shape;

/// A model's `space` section, read in place. Values are on the scale of the words.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Space<'a> {
    /// The length that a vector is given first, or 0 if it keeps its own.
    pub length: u32,
    centre: &'a [[u8; 4]],
}

impl<'a> Space<'a> {
    #[inline]
    pub(super) fn read(shape: Shape, bytes: &'a [u8]) -> Option<Self> {
        let ([length, centre @ ..], []) = bytes.as_chunks() else {
            return None;
        };
        (centre.len() == shape.dims()).then(|| Space {
            length: u32::from_le_bytes(*length),
            centre,
        })
    }

    /// What is then taken from it, as it was from every node.
    pub fn centre(self) -> impl Iterator<Item = i32> {
        self.centre.iter().map(|&value| i32::from_le_bytes(value))
    }
}

/// The owned form of a [`Space`].
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpaceParts {
    /// The length that a vector is given first, or 0.
    pub length: u32,
    /// D values.
    pub centre: alloc::vec::Vec<i32>,
}

#[cfg(feature = "alloc")]
impl SpaceParts {
    pub(super) fn pack(&self) -> alloc::vec::Vec<u8> {
        let centre = self.centre.iter().flat_map(|value| value.to_le_bytes());
        self.length
            .to_le_bytes()
            .into_iter()
            .chain(centre)
            .collect()
    }
}

#[cfg(feature = "alloc")]
impl From<Space<'_>> for SpaceParts {
    fn from(space: Space<'_>) -> Self {
        SpaceParts {
            length: space.length,
            centre: space.centre().collect(),
        }
    }
}
