//! An index that spares walks the long lists of a graph's hubs.
//!
//! Nodes of one degree that are next to the same hubs get the same from them, so a walk treats each such *group* once.

use core::ops::Range;

use heapless::Vec;
use sneq_formats::model::{BLOCK_NODES, Edges, Model};

use super::frontier::{Frontier, Sender};
use crate::retrieve::copied::{CopiedCodes, planes};
use crate::retrieve::error::Error;
use crate::retrieve::heap;

/// A graph that needs the index does not fit a microcontroller, which is spared the code.
pub(in crate::retrieve) const USES_HUBS: bool = cfg!(not(target_os = "none"));

/// One for each bit of a mask.
const MOST_HUBS: usize = u32::BITS as usize;
/// Each hub may be in the three frontiers of both flows. Firmware has no stack to spare for them.
const MOST_SENDING: usize = if USES_HUBS { 6 * MOST_HUBS } else { 0 };
/// A hub has at least so many neighbours, and at least one node in so many.
const LEAST_DEGREE: u32 = if cfg!(test) { 4 } else { 64 };
const LEAST_SHARE: u32 = 256;
/// A group costs a walk about as much as so many neighbours do. Tests use the index on the smallest graphs.
const GROUP_COST: u64 = if cfg!(test) { 0 } else { 2 };

/// A model's nodes, grouped by the hubs next to them, for [`Retriever::with_hubs`](crate::retrieve::Retriever::with_hubs).
///
/// Without it, a walk that passes a hub takes time for each of the hub's neighbours. The answers are the same.
/// It is built in RAM, and threads can share it.
pub struct Hubs<'a> {
    checksum: u32,
    /// Each hub and its degree, in the order of the nodes. Its place is its bit.
    hubs: [Sender; MOST_HUBS],
    /// For each node, the bits of the hubs next to it, and its degree.
    kinds: &'a [[u32; 2]],
    /// Where each group ends in `copied`.
    ends: &'a [u32],
    pub(in crate::retrieve) copied: CopiedCodes<'a>,
}

impl<'a> Hubs<'a> {
    /// The memory that [`new`](Self::new) needs: 22 bytes a node at 48 bits, and none for a model without edges.
    pub fn bytes(model: &Model<'_>) -> usize {
        let nodes = model.edges().map_or(0, |_| u64::from(model.nodes()));
        let codes = nodes.next_multiple_of(BLOCK_NODES as u64) * planes(model.shape()) as u64;
        // One more word lets the memory start at any address.
        usize::try_from(4 * (4 * nodes + nodes.min(1)) + codes).unwrap_or(usize::MAX)
    }

    /// Builds the index in `memory`, at any alignment, in about the time of a sort of the nodes.
    pub fn new(model: &Model<'_>, memory: &'a mut [u8]) -> Result<Self, Error> {
        let mut hubs = Hubs {
            checksum: model.checksum(),
            hubs: [[0; 2]; MOST_HUBS],
            kinds: &[],
            ends: &[],
            copied: CopiedCodes::default(),
        };
        let needed = Hubs::bytes(model);
        let memory = memory
            .get_mut(..needed)
            .ok_or(Error::Workspace { needed })?;
        model
            .edges()
            .and_then(|edges| hubs.build(model, edges, memory));
        Ok(hubs)
    }

    /// Leaves the index empty if there is no hub.
    fn build(&mut self, model: &Model<'_>, edges: Edges<'_>, memory: &'a mut [u8]) -> Option<()> {
        let count = model.nodes() as usize;
        let (_, words, _) = bytemuck::pod_align_to_mut::<u8, u32>(memory);
        let (kinds, words) = words.split_at_mut_checked(2 * count)?;
        let (nodes, words) = words.split_at_mut_checked(count)?;
        let (ends, codes) = words.split_at_mut_checked(count)?;
        let kinds: &mut [[u32; 2]] = kinds.as_chunks_mut().0;

        let (mut largest, mut any) = (Frontier::new(&mut self.hubs), false);
        for (node, kind) in (0..).zip(&mut *kinds) {
            *kind = [0, edges.degree(node)];
            if kind[1] >= LEAST_DEGREE.max(model.nodes() / LEAST_SHARE) {
                any |= largest.admit(node, kind[1], || 1);
            }
        }
        any.then_some(())?;
        for (bit, &[hub, _]) in self.hubs.iter().enumerate() {
            for neighbour in edges.neighbours(hub) {
                kinds.get_mut(neighbour as usize)?[0] |= 1 << bit;
            }
        }

        let kinds = &*kinds;
        let group = |node: u32| {
            let [mask, degree] = kinds.get(node as usize).copied().unwrap_or_default();
            // Nodes that no hub reaches get nothing, whatever their degree.
            (
                model.candidates().contains(&node),
                mask,
                if mask == 0 { 0 } else { degree },
            )
        };
        (0..)
            .zip(&mut *nodes)
            .for_each(|(node, place)| *place = node);
        heap::sort(nodes, |&a, &b| (group(a), a) < (group(b), b));
        // `chunk_by` has a path to a panic.
        let mut groups = 0;
        for (place, &node) in nodes.iter().enumerate() {
            if nodes.get(place + 1).map(|&next| group(next)) != Some(group(node)) {
                *ends.get_mut(groups)? = place as u32 + 1;
                groups += 1;
            }
        }
        (self.kinds, self.ends) = (kinds, ends.get(..groups)?);
        self.copied = CopiedCodes::new(model, nodes, bytemuck::cast_slice_mut(codes));
        Some(())
    }

    /// Whether it is of `model`, and that has hubs.
    pub(in crate::retrieve) fn serve(&self, model: &Model<'_>) -> bool {
        self.checksum == model.checksum() && !self.ends.is_empty()
    }

    pub(super) fn mask(&self, node: u32) -> u32 {
        self.kinds.get(node as usize).map_or(0, |kind| kind[0])
    }

    pub(super) fn degree(&self, node: u32) -> u32 {
        self.kinds.get(node as usize).map_or(0, |kind| kind[1])
    }

    /// The bit of `node`, if it is a hub.
    pub(super) fn bit(&self, node: u32) -> Option<u32> {
        (self.degree(node) >= LEAST_DEGREE).then_some(())?;
        let place = self.hubs.binary_search_by_key(&node, |hub| hub[0]).ok()?;
        Some(1 << place)
    }

    /// Each group's places in `copied`, its first member, and all its members in rising order.
    pub(super) fn groups(&self) -> impl Iterator<Item = (Range<usize>, u32, &[u32])> {
        self.ends.iter().scan(0, |start, &end| {
            let places = core::mem::replace(start, end as usize)..end as usize;
            let members = self.copied.nodes.get(places.clone())?;
            Some((places, *members.first()?, members))
        })
    }
}

/// The hubs among some senders.
pub(super) struct Broadcast<'a> {
    pub hubs: &'a Hubs<'a>,
    /// Each one's bit, and its index among the senders.
    senders: Vec<[u32; 2], MOST_SENDING>,
}

impl<'a> Broadcast<'a> {
    /// `None` if their lists are quicker to go through than the groups.
    pub fn new(hubs: &'a Hubs<'a>, all: &[Sender]) -> Option<Self> {
        let (mut senders, mut neighbours) = (Vec::new(), 0);
        for (index, &[node, _]) in (0..).zip(all) {
            if let Some(bit) = hubs.bit(node) {
                senders.push([bit, index]).ok()?;
                neighbours += u64::from(hubs.degree(node));
            }
        }
        (neighbours > GROUP_COST * hubs.ends.len() as u64).then_some(Broadcast { hubs, senders })
    }

    /// Gives `arrive` the index of each one that is next to `node`.
    #[inline]
    pub fn reach(&self, node: u32, mut arrive: impl FnMut(usize)) {
        let mask = self.hubs.mask(node);
        let next_to = self.senders.iter().filter(|[bit, _]| mask & bit != 0);
        next_to.for_each(|&[_, index]| arrive(index as usize));
    }
}
