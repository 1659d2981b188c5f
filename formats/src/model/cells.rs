//! The candidates in groups of near nodes, so that a device can skip most of them.

use super::container::u32_at;
use super::shape::Shape;

/// A byte of a list that passes over so many nodes, and names none.
const LONG_GAP: u8 = u8::MAX;

/// A model's `cells` section, read in place.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StoredCells<'a> {
    /// A row of D values for each cell. With its bias it is scored as a word is.
    pub centres: &'a [i8],
    /// A little-endian `i32` for each cell.
    pub biases: &'a [[u8; 4]],
    ends: &'a [u8],
    lists: &'a [u8],
}

impl<'a> StoredCells<'a> {
    /// The most cells in a model.
    pub const MAX: usize = 128;

    #[inline]
    pub(super) fn read(shape: Shape, bytes: &'a [u8]) -> Option<Self> {
        let (&count, rest) = bytes.split_first()?;
        let count = Some(usize::from(count)).filter(|count| (1..=Self::MAX).contains(count))?;
        let (centres, rest) = rest.split_at_checked(count * shape.dims())?;
        let (biases, rest) = rest.split_at_checked(4 * count)?;
        let (ends, lists) = rest.split_at_checked(4 * count)?;
        Some(StoredCells {
            centres: bytemuck::cast_slice(centres),
            biases: biases.as_chunks().0,
            ends,
            lists,
        })
    }

    /// The nodes of `cell`, in rising order.
    #[inline]
    pub fn members(self, cell: usize) -> impl Iterator<Item = u32> + use<'a> {
        let end = |cell| u32_at(self.ends, cell).unwrap_or(0) as usize;
        let list = self.lists.get(end(cell.wrapping_sub(1))..end(cell));
        let mut node = 0_u32;
        list.unwrap_or_default().iter().filter_map(move |&gap| {
            node = node.wrapping_add(gap.into());
            (gap != LONG_GAP).then_some(node)
        })
    }

    /// Whether the lists rise, and hold each of `candidates` once.
    pub(super) fn hold(self, candidates: core::ops::Range<u32>) -> bool {
        let mut lists: [_; StoredCells::MAX] =
            core::array::from_fn(|cell| self.members(cell).peekable());
        // The nodes are ticked off in runs, each in the bits of one word.
        let has_run = |start: u32| {
            let (length, mut found) = ((candidates.end - start).min(u128::BITS), 0_u128);
            for list in &mut lists {
                while let Some(node) = list.next_if(|node| node.wrapping_sub(start) < length) {
                    found |= 1 << (node - start);
                }
            }
            found.count_ones() == length
        };
        let cells = || (0..self.biases.len()).map(|cell| self.members(cell));
        cells().all(|members| members.is_sorted_by(|a, b| a < b))
            && cells().flatten().count() == candidates.len()
            && candidates.clone().step_by(u128::BITS as usize).all(has_run)
    }
}

/// One cell, in the owned form of a model.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellParts {
    /// D values, on a scale that all the cells share.
    pub centre: alloc::vec::Vec<i8>,
    /// On the same scale.
    pub bias: i32,
    /// In rising order. Every candidate is in one cell.
    pub members: alloc::vec::Vec<u32>,
}

#[cfg(feature = "alloc")]
impl CellParts {
    pub(super) fn pack(cells: &[Self], shape: Shape) -> Option<alloc::vec::Vec<u8>> {
        let mut parts: [alloc::vec::Vec<u8>; 5] = Default::default();
        let [count, centres, biases, ends, lists] = &mut parts;
        count.extend(Some(u8::try_from(cells.len()).ok()?).filter(|&count| count > 0));
        for cell in cells {
            let centre = Some(&cell.centre).filter(|centre| centre.len() == shape.dims())?;
            centres.extend_from_slice(bytemuck::cast_slice(centre));
            biases.extend(cell.bias.to_le_bytes());
            for (node, &before) in cell.members.iter().zip([0].iter().chain(&cell.members)) {
                let (gap, long) = (node.checked_sub(before)?, u32::from(LONG_GAP));
                lists.extend(
                    (0..gap / long)
                        .map(|_| LONG_GAP)
                        .chain([(gap % long) as u8]),
                );
            }
            ends.extend(u32::try_from(lists.len()).ok()?.to_le_bytes());
        }
        Some(parts.concat())
    }

    pub(super) fn of(stored: StoredCells<'_>, shape: Shape) -> alloc::vec::Vec<Self> {
        let cells = stored.centres.chunks(shape.dims()).zip(stored.biases);
        let owned = cells.enumerate().map(|(cell, (centre, &bias))| CellParts {
            centre: centre.to_vec(),
            bias: i32::from_le_bytes(bias),
            members: stored.members(cell).collect(),
        });
        owned.collect()
    }
}
