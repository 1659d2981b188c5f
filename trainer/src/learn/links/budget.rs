//! The ways in which a file's bytes can be shared between codes and links.

use sneq_formats::model::{Links, Shape};

use crate::error::Result;
use crate::learn::assemble;
use crate::learn::settings::{CodeSize, LinkCount};
use crate::learn::task::TrainingTask;

/// The most that a section's name, flag and length take.
const SECTION_HEADER_BYTES: usize = 12;
/// The eighths of the longest code that fits which `auto` tries.
const EIGHTHS: [usize; 5] = [1, 2, 4, 6, 8];
/// The links a node that it tries where the file has no limit.
const UNLIMITED_COUNTS: [usize; 6] = [0, 1, 2, 4, 8, 16];

/// How many links a model may have. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct LinkRoom {
    pub links: usize,
    /// A node with much to say takes several times its share, but every node stores a count of this size.
    pub most_each: u8,
}

impl LinkRoom {
    fn new(links: usize, sources: usize) -> Self {
        let most_each = (4 * links / sources).next_power_of_two().clamp(8, 256) - 1;
        LinkRoom {
            links,
            most_each: most_each as u8,
        }
    }

    fn bytes(self, nodes: usize) -> usize {
        match self.links {
            0 => 0,
            links => {
                SECTION_HEADER_BYTES + Links::section_bytes(nodes as u32, links, self.most_each)
            }
        }
    }
}

/// A shape of code, and the numbers of links to choose from beside it, from few to many.
pub(super) struct ByteSplit {
    pub shape: Shape,
    pub rooms: Vec<LinkRoom>,
}

/// The splits that the settings allow, from short codes to long.
pub(super) fn splits(task: &TrainingTask) -> Result<Vec<ByteSplit>> {
    let all = task.dataset.node_count();
    let (nodes, sources) = (task.model_nodes(), all - task.dataset.users.unwrap_or(0));
    let each = |count: usize| LinkRoom::new(count * sources, sources);
    let limit = match (task.settings.links, task.settings.size) {
        (LinkCount::Auto, CodeSize::FileBytes(limit)) => limit,
        (LinkCount::Auto, _) => {
            let (shape, rooms) = (
                assemble::choose_shape(task, 0)?,
                UNLIMITED_COUNTS.map(each).to_vec(),
            );
            return Ok(vec![ByteSplit { shape, rooms }]);
        }
        (LinkCount::Each(count), _) => {
            let shape = assemble::choose_shape(task, each(count).bytes(nodes))?;
            return Ok(vec![ByteSplit {
                shape,
                rooms: vec![each(count)],
            }]);
        }
    };

    let (shapes, longest) = (
        task.settings.shapes()?,
        assemble::choose_shape(task, 0)?.codebooks(),
    );
    // The fast scans take codebooks in pairs.
    let mut lengths = EIGHTHS
        .map(|eighths| {
            (longest * eighths / 8)
                .next_multiple_of(2)
                .max(2)
                .min(longest)
        })
        .to_vec();
    lengths.dedup();
    let split = |codebooks: usize| {
        let shape = shapes[codebooks - 1];
        let spare = limit - assemble::file_bytes(task, shape)?;
        let (mut fits, mut too_many) = (0, LinkCount::MOST * sources + 1);
        while fits + 1 < too_many {
            let middle = fits.midpoint(too_many);
            match LinkRoom::new(middle, sources).bytes(nodes) <= spare {
                true => fits = middle,
                false => too_many = middle,
            }
        }
        Ok(ByteSplit {
            shape,
            rooms: vec![LinkRoom::new(fits, sources)],
        })
    };
    lengths.into_iter().map(split).collect()
}
