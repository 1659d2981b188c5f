//! The neighbours of many nodes as one rising stream, which takes no RAM for the nodes it reaches.

use sneq_formats::model::{Cursor, Edges};

use super::frontier::Sender;
use super::hubs::{Broadcast, USES_HUBS};
use crate::retrieve::heap;

/// A [`Cursor`], and the index of the sender whose list it is in.
pub(super) type ListHead = [u32; 4];

const SPENT: ListHead = [u32::MAX; 4];

/// A heap of heads, with the lowest neighbour at its root.
pub(super) struct Merge<'a> {
    edges: Edges<'a>,
    heads: &'a mut [ListHead],
    /// Senders whose lists are left out. They still send to the nodes that the others reach.
    broadcast: Option<&'a Broadcast<'a>>,
}

impl<'a> Merge<'a> {
    /// `room` holds a head for each sender.
    pub fn new(
        edges: Edges<'a>,
        senders: &[Sender],
        broadcast: Option<&'a Broadcast<'a>>,
        room: &'a mut [ListHead],
    ) -> Self {
        let mut count = 0;
        let is_left_out =
            |node| USES_HUBS && broadcast.is_some_and(|those| those.hubs.bit(node).is_some());
        let lists = (0..)
            .zip(senders)
            .filter(|&(_, &[node, _])| !is_left_out(node))
            .filter_map(|(sender, &[node, _])| Some(head(edges.first(node)?, sender)));
        for (place, head) in room.iter_mut().zip(lists) {
            (*place, count) = (head, count + 1);
        }
        let mut merge = Merge {
            edges,
            heads: room.get_mut(..count).unwrap_or_default(),
            broadcast,
        };
        for place in (0..count / 2).rev() {
            merge.sink(place, merge.heads.get(place).copied().unwrap_or(SPENT));
        }
        merge
    }

    /// The next node that is reached, after `arrive` has been given the index of each sender next to it.
    pub fn next(&mut self, mut arrive: impl FnMut(usize)) -> Option<u32> {
        let &[node, ..] = (self.heads.first()).filter(|&&[node, ..]| node != SPENT[0])?;
        while let Some(&[cursor @ .., sender]) =
            self.heads.first().filter(|&&[next, ..]| next == node)
        {
            arrive(sender as usize);
            let next = self.edges.next(cursor.into());
            self.sink(0, next.map_or(SPENT, |cursor| head(cursor, sender)));
        }
        if USES_HUBS && let Some(broadcast) = self.broadcast {
            broadcast.reach(node, arrive);
        }
        Some(node)
    }

    fn sink(&mut self, place: usize, head: ListHead) {
        heap::sink(self.heads, place, head, |a, b| a[0] > b[0]);
    }
}

fn head(cursor: Cursor, sender: u32) -> ListHead {
    let [neighbour, start, end] = cursor.into();
    [neighbour, start, end, sender]
}
