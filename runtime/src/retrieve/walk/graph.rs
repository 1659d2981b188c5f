//! A model's edges, with their index if there is one.

use sneq_formats::model::Edges;

use super::frontier::Sender;
use super::hubs::{Broadcast, Hubs, USES_HUBS};

#[derive(Clone, Copy)]
pub(in crate::retrieve) struct Graph<'a> {
    pub edges: Edges<'a>,
    /// The number of the model's users.
    pub users: u32,
    pub hubs: Option<&'a Hubs<'a>>,
}

impl<'a> Graph<'a> {
    /// On bare metal this is plainly `None`, so nothing of the index is linked.
    #[inline(always)]
    pub(super) fn hubs(&self) -> Option<&'a Hubs<'a>> {
        if USES_HUBS { self.hubs } else { None }
    }

    #[inline]
    pub(super) fn degree(&self, node: u32) -> u32 {
        match self.hubs() {
            Some(hubs) => hubs.degree(node),
            None => self.edges.degree(node),
        }
    }

    /// If `node` is a hub, a test for its neighbours that spares going through them.
    #[inline(always)]
    pub(super) fn next_to_hub(&self, node: u32) -> Option<impl Fn(u32) -> bool + use<'a>> {
        let hubs = self.hubs()?;
        hubs.bit(node)
            .map(|bit| move |other| hubs.mask(other) & bit != 0)
    }

    /// The hubs among `senders`, if it is quicker to leave them to the index.
    #[inline(always)]
    pub(super) fn broadcast(&self, senders: &[Sender]) -> Option<Broadcast<'a>> {
        Broadcast::new(self.hubs()?, senders)
    }
}
