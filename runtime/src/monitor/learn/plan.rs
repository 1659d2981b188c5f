//! How many windows, states and prototypes a learner's memory holds.

use sneq_formats::monitor::{Description, MonitorParts, Prototype};

use super::draft::Draft;
use crate::cluster::arena::{ALIGNMENT, span};
use crate::cluster::{Kernel, Settings};
use crate::signal::Extractor;

pub(super) const MIN_CAPACITY: usize = 16;
pub(super) const MAX_CAPACITY: usize = 1024;
/// More prototypes than these cost time, and catch no more faults.
const MAX_PROTOTYPES: usize = 72;
/// The most states that are found unasked.
const MAX_CHOSEN: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub features: usize,
    /// The windows in the store.
    pub capacity: usize,
    /// The most prototypes, those of accepted states included.
    pub rows: usize,
    /// The novel windows that are kept in case they are accepted.
    pub episode: usize,
    pub workspace_bytes: usize,
    /// The length of the extractor's buffer.
    pub buffer_len: usize,
    scale_bytes: usize,
}

const fn lesser(one: usize, other: usize) -> usize {
    if one < other { one } else { other }
}

const fn greater(one: usize, other: usize) -> usize {
    if one > other { one } else { other }
}

/// How many prototypes to place among `windows` windows.
pub(super) const fn prototypes_for(windows: usize) -> usize {
    lesser(windows / 4, MAX_PROTOTYPES)
}

/// How to find `clusters` states among `windows` windows, or for 0 as many as there are, up to `rows`.
pub(super) const fn clustering(windows: usize, clusters: usize, rows: usize) -> Settings {
    let kernel = Kernel::adjacency(windows);
    match clusters {
        0 => Settings::up_to(kernel, lesser(lesser(windows / 8, MAX_CHOSEN), rows)),
        _ => Settings::new(kernel, clusters),
    }
}

impl Plan {
    /// For a store of `capacity` windows, and a monitor that has `prototypes` already.
    pub const fn new(description: &Description<'_>, capacity: usize, prototypes: usize) -> Self {
        let (features, clusters) = (
            description.framing.features(),
            description.clusters as usize,
        );
        let placed = greater(greater(prototypes_for(capacity), clusters), prototypes);
        let in_a_file = lesser(MonitorParts::max_prototypes(description), u8::MAX as usize);
        let rows = lesser(placed + placed / 4, in_a_file);
        let clustering = match clusters {
            1 => 0,
            _ => {
                clustering(capacity, clusters, greater(rows, 2)).workspace_bytes(capacity, features)
            }
        };
        let drafting = Draft::bytes(capacity, rows, features);
        let file = MonitorParts::file_bytes(description, rows);
        Self {
            features,
            capacity,
            rows,
            episode: greater(lesser(capacity / 8, 64), 8),
            workspace_bytes: greater(greater(clustering, drafting), file),
            buffer_len: Extractor::buffer_len(description.framing),
            scale_bytes: size_of_val(description.scale),
        }
    }

    /// The plan with the largest store that fits `bytes`, or else the bytes that the smallest takes.
    pub fn within(
        description: &Description,
        prototypes: usize,
        bytes: usize,
    ) -> Result<Self, usize> {
        let least = greater(MIN_CAPACITY, description.clusters.into());
        let mut needed = 0;
        for capacity in (least..MAX_CAPACITY + 1).rev() {
            let plan = Self::new(description, capacity, prototypes);
            needed = plan.bytes();
            if needed <= bytes {
                return Ok(plan);
            }
        }
        Err(needed)
    }

    pub const fn table_bytes(&self) -> usize {
        self.rows * (Prototype::HEAD_BYTES + self.features)
    }

    /// At any alignment.
    pub const fn bytes(&self) -> usize {
        let store = span::<i8>(self.capacity * self.features)
            + span::<u8>(self.capacity)
            + span::<u16>(self.rows + 1)
            + span::<u8>(self.rows);
        ALIGNMENT - 1
            + span::<i16>(self.buffer_len)
            + span::<u8>(self.scale_bytes)
            + span::<u8>(self.table_bytes())
            + store
            + span::<i8>(self.episode * self.features)
            + span::<u8>(self.capacity)
            + span::<u8>(self.workspace_bytes)
    }
}
