//! The neighbours of many nodes as one rising stream, which takes no RAM for the nodes it reaches.

use sneq_formats::model::{Cursor, Edges};

use super::frontier::Source;
use crate::retrieve::heap;

/// A [`Cursor`], and the index of the source whose list it is in.
pub(super) type Strand = [u32; 4];

const SPENT: Strand = [u32::MAX; 4];

/// A heap of strands, with the lowest neighbour at its root.
pub(super) struct Merge<'a> {
    edges: Edges<'a>,
    strands: &'a mut [Strand],
}

impl<'a> Merge<'a> {
    /// `room` holds a strand for each source.
    pub fn new(edges: Edges<'a>, sources: &[Source], room: &'a mut [Strand]) -> Self {
        let mut count = 0;
        let lists = (0..)
            .zip(sources)
            .filter_map(|(source, &[node, _])| Some(strand(edges.first(node)?, source)));
        for (place, strand) in room.iter_mut().zip(lists) {
            (*place, count) = (strand, count + 1);
        }
        let mut merge = Merge {
            edges,
            strands: room.get_mut(..count).unwrap_or_default(),
        };
        for place in (0..count / 2).rev() {
            merge.sink(place, merge.strands.get(place).copied().unwrap_or(SPENT));
        }
        merge
    }

    /// The next node that is reached, after `arrive` has been given the index of each source next to it.
    pub fn next(&mut self, mut arrive: impl FnMut(usize)) -> Option<u32> {
        let &[node, ..] = self
            .strands
            .first()
            .filter(|&&[node, ..]| node != SPENT[0])?;
        while let Some(&[cursor @ .., source]) =
            self.strands.first().filter(|&&[next, ..]| next == node)
        {
            arrive(source as usize);
            self.sink(
                0,
                self.edges
                    .next(cursor.into())
                    .map_or(SPENT, |cursor| strand(cursor, source)),
            );
        }
        Some(node)
    }

    fn sink(&mut self, place: usize, strand: Strand) {
        heap::sink(self.strands, place, strand, |a, b| a[0] > b[0]);
    }
}

fn strand(cursor: Cursor, source: u32) -> Strand {
    let [neighbour, start, end] = cursor.into();
    [neighbour, start, end, source]
}
