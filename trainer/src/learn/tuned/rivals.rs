//! The nodes from which a hidden neighbour must stand out.

use rand::Rng;
use sneq_input::Sparse;

use crate::learn::direction;
use crate::learn::ops::{Contrast, ContrastGroup, OpForm};
use crate::learn::task::TrainingTask;
use crate::math::graph::Pair;
use crate::math::random::Generator;

const ANCHORS_A_GROUP: usize = 256;
const RIVALS_A_GROUP: usize = 256;
/// A large graph has many groups, and so can do with fewer rivals in each.
const LARGE_GRAPH_RIVALS: usize = 64;
/// Those few stand for so many times the root of the number of nodes.
const FIELD: f32 = 6.0;

/// The factor from a cosine to a logit. The more nodes a neighbour must stand out from, the larger.
pub(super) fn sharpness(nodes: usize) -> f32 {
    (nodes as f32).ln().max(6.0) + 2.0
}

pub(super) struct Rivals {
    /// Each node as often as it should be drawn.
    pool: Vec<u32>,
    each_group: usize,
    /// What each node's logit gains when it is the one to be found.
    head_starts: Vec<f32>,
}

impl Rivals {
    /// `linked` are the nodes that an edge may lead to. They are drawn evenly, but in a large graph by their degree,
    /// with a head start to match, so that the vectors need not learn what the prior will say.
    pub fn new(task: &TrainingTask, graph: &Sparse, linked: &[u32]) -> Self {
        if !task.is_large() {
            return Rivals {
                pool: linked.to_vec(),
                each_group: RIVALS_A_GROUP,
                head_starts: vec![0.0; graph.rows()],
            };
        }
        let counts = direction::popularity(task.dataset, graph);
        let copies = |&node: &u32| std::iter::repeat_n(node, 1 + counts[node as usize] as usize);
        let pool = Vec::from_iter(linked.iter().flat_map(copies));
        let nodes = linked.len() as f32;
        let each_stands_for = FIELD * nodes.sqrt() / LARGE_GRAPH_RIVALS as f32;
        let usual = pool.len() as f32 / nodes * each_stands_for;
        Rivals {
            head_starts: counts
                .iter()
                .map(|count| ((1.0 + count) / usual).ln())
                .collect(),
            each_group: LARGE_GRAPH_RIVALS,
            pool,
        }
    }

    /// The loss on these `pairs` of an anchor and its partner, each with its weight, in a tensor of so many `rows`.
    pub fn against(
        &self,
        pairs: &[(Pair, f32)],
        rows: usize,
        form: OpForm,
        random: &mut Generator,
    ) -> Contrast {
        let size = pairs.len() / pairs.len().div_ceil(ANCHORS_A_GROUP);
        let groups = pairs.chunks_exact(size);
        let total: f32 = groups.clone().flatten().map(|pair| pair.1).sum();
        let group = |pairs: &[(Pair, f32)]| ContrastGroup {
            anchors: pairs.iter().map(|pair| pair.0[0]).collect(),
            partners: pairs.iter().map(|pair| pair.0[1]).collect(),
            head_starts: pairs
                .iter()
                .map(|pair| self.head_starts[pair.0[1] as usize])
                .collect(),
            weights: pairs.iter().map(|pair| pair.1 / total).collect(),
            rivals: (0..self.each_group)
                .map(|_| self.pool[random.random_range(0..self.pool.len())])
                .collect(),
        };
        Contrast::new(
            groups.map(group).collect(),
            sharpness(self.head_starts.len()),
            rows,
            form,
        )
    }
}
