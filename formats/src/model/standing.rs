//! What has happened to single nodes since they were trained.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use bitvec::prelude::*;

use super::container::{GONE, LEDGER, put, take};
use super::view::Model;

/// The nodes that are out of the ordinary, by index. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// The nodes that are never recommended.
    pub gone: BTreeMap<u32, Gone>,
    /// The nodes that were coded after training, each with the number of edges that it was coded from.
    pub added: BTreeMap<u32, u32>,
}

/// Why a node is never recommended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Gone {
    /// It was taken out, and stays out until it is put back.
    Removed,
    /// The data no longer had it. It is back when the data has it again.
    Absent,
}

/// The `ledger` section: the absent nodes, then the added ones with their edges.
type Ledger = (Vec<u32>, Vec<(u32, u32)>);

impl Standing {
    /// `None` if the ledger is malformed.
    pub(super) fn read(model: &Model<'_>) -> Option<Self> {
        let (absent, added) = match model.section(LEDGER) {
            [] => Ledger::default(),
            bytes => take(bytes).filter(|(_, rest)| rest.is_empty())?.0,
        };
        let gone = model.section(GONE).view_bits::<Lsb0>().iter_ones();
        let gone = gone
            .map(|node| node as u32)
            .filter(|&node| node < model.nodes());
        let mut gone = BTreeMap::from_iter(gone.map(|node| (node, Gone::Removed)));
        for node in absent {
            *gone.get_mut(&node)? = Gone::Absent;
        }
        let added = BTreeMap::from_iter(added);
        (added.keys().all(|&node| node < model.nodes())).then_some(Standing { gone, added })
    }

    /// The `gone` section, unless a node is not below `nodes`.
    pub(super) fn pack_gone(&self, nodes: usize) -> Option<Vec<u8>> {
        let end = (self.gone.keys().next_back()).map_or(0, |&last| last as usize + 1);
        let mut bytes = (end <= nodes).then(|| alloc::vec![0_u8; end.div_ceil(8)])?;
        let bits = bytes.view_bits_mut::<Lsb0>();
        (self.gone.keys()).for_each(|&node| bits.set(node as usize, true));
        Some(bytes)
    }

    pub(super) fn pack_ledger(&self) -> Vec<u8> {
        let absent = self.gone.iter().filter(|(_, why)| **why == Gone::Absent);
        let ledger: Ledger = (
            absent.map(|(&node, _)| node).collect(),
            self.added.clone().into_iter().collect(),
        );
        let mut bytes = Vec::new();
        if ledger != Ledger::default() {
            put(&mut bytes, &ledger);
        }
        bytes
    }
}
