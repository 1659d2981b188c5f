//! The graph's edges, as lists of gaps, and the weights of the evidence drawn from them.

use super::container::{CHECKS_LISTS, take, u32_at};

/// The number of signals of which evidence is a weighted sum. The specification defines them.
pub const SIGNALS: usize = 13;

/// The lists that are reached from one entry of the index.
pub(super) const GROUP: u32 = 8;
/// The beam and the weights.
pub(super) const HEADER_WORDS: usize = 1 + SIGNALS;
const MAX_BEAM: u32 = 1024;

/// A model's undirected edges, read in place.
#[derive(Clone, Copy, Debug)]
pub struct Edges<'a> {
    pub(super) nodes: u32,
    /// The header, where each group's first list starts, and the lists.
    bytes: &'a [u8],
}

/// A place in a list of neighbours. It converts to and from plain integers, to be kept in a workspace.
#[derive(Clone, Copy, Debug)]
pub struct Cursor {
    neighbour: u32,
    /// Where the list's remaining gaps start and end.
    start: u32,
    end: u32,
}

impl Cursor {
    /// The neighbour at this place.
    pub fn neighbour(self) -> u32 {
        self.neighbour
    }
}

impl From<Cursor> for [u32; 3] {
    fn from(cursor: Cursor) -> Self {
        [cursor.neighbour, cursor.start, cursor.end]
    }
}

impl From<[u32; 3]> for Cursor {
    fn from([neighbour, start, end]: [u32; 3]) -> Self {
        Cursor {
            neighbour,
            start,
            end,
        }
    }
}

impl<'a> Edges<'a> {
    pub(super) fn new(nodes: u32, bytes: &'a [u8]) -> Self {
        Edges { nodes, bytes }
    }

    pub(super) fn is_valid(self) -> bool {
        (1..=MAX_BEAM as usize).contains(&self.beam()) && (!CHECKS_LISTS || self.has_whole_lists())
    }

    /// Whether the lists tile the section, and each rises through nodes of the model to its very end.
    fn has_whole_lists(self) -> bool {
        let mut end = 4 * (HEADER_WORDS + self.nodes.div_ceil(GROUP) as usize);
        for node in 0..self.nodes {
            let Some(list) = self.list_at(end) else {
                return false;
            };
            if node % GROUP == 0 && self.group_start(node) != Some(end) {
                return false;
            }
            let (mut read, mut next) = (list.start, self.first_of(node, list));
            while let Some(cursor) = next.filter(|cursor| cursor.neighbour < self.nodes) {
                (read, next) = (cursor.start, self.next(cursor));
            }
            if read != list.end {
                return false;
            }
            end = list.end as usize;
        }
        end == self.bytes.len()
    }

    /// The most nodes from which a walk goes on at each step. It fixes the RAM that evidence takes.
    pub fn beam(self) -> usize {
        u32_at(self.bytes, 0).unwrap_or(0) as usize
    }

    /// The weight of each signal.
    pub fn weights(self) -> impl Iterator<Item = i32> + use<'a> {
        (1..HEADER_WORDS).map_while(move |index| u32_at(self.bytes, index).map(u32::cast_signed))
    }

    /// The neighbours of `node`, in rising order.
    pub fn neighbours(self, node: u32) -> impl Iterator<Item = u32> + use<'a> {
        core::iter::successors(self.first(node), move |&cursor| self.next(cursor))
            .map(Cursor::neighbour)
    }

    /// The number of neighbours of `node`.
    pub fn degree(self, node: u32) -> u32 {
        let gaps = self.list(node).and_then(|list| self.gaps(list));
        // Only the last byte of a varint is below 0x80.
        let ends_a_gap = |byte: &u8| u32::from(!byte >> 7);
        gaps.unwrap_or_default().iter().map(ends_a_gap).sum()
    }

    /// The lowest neighbour of `node`.
    pub fn first(self, node: u32) -> Option<Cursor> {
        self.first_of(node, self.list(node)?)
    }

    /// The neighbour after `cursor`.
    #[inline]
    pub fn next(self, cursor: Cursor) -> Option<Cursor> {
        let (gap, rest) = self.step(cursor)?;
        let neighbour = cursor.neighbour.checked_add(gap)?.checked_add(1)?;
        Some(Cursor { neighbour, ..rest })
    }

    fn first_of(self, node: u32, list: Cursor) -> Option<Cursor> {
        let (zigzag, rest) = self.step(list)?;
        let offset = (zigzag >> 1) ^ (zigzag & 1).wrapping_neg();
        let neighbour = node.wrapping_add(offset);
        Some(Cursor { neighbour, ..rest })
    }

    #[inline]
    fn step(self, cursor: Cursor) -> Option<(u32, Cursor)> {
        let (value, rest) = take(self.gaps(cursor)?)?;
        let start = cursor.end - rest.len() as u32;
        Some((value, Cursor { start, ..cursor }))
    }

    #[inline]
    fn gaps(self, cursor: Cursor) -> Option<&'a [u8]> {
        self.bytes.get(cursor.start as usize..cursor.end as usize)
    }

    /// The whole list of `node`, with nothing read.
    fn list(self, node: u32) -> Option<Cursor> {
        let first = self.list_at(self.group_start(node).filter(|_| node < self.nodes)?)?;
        (0..node % GROUP).try_fold(first, |list, _| self.list_at(list.end as usize))
    }

    #[inline]
    fn list_at(self, place: usize) -> Option<Cursor> {
        let (length, rest) = take::<u32>(self.bytes.get(place..)?)?;
        let start = (self.bytes.len() - rest.len()) as u32;
        Some([0, start, start.checked_add(length)?].into())
    }

    fn group_start(self, node: u32) -> Option<usize> {
        Some(u32_at(self.bytes, HEADER_WORDS + (node / GROUP) as usize)? as usize)
    }
}
