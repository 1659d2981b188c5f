//! What is asked: a node or a weighted set, and which nodes may be answers.

use super::error::{Error, MAX_TOTAL_WEIGHT};

/// One node of a weighted set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Weighted {
    /// The node's index.
    pub node: u32,
    /// How much it counts. A negative weight is a dislike.
    pub weight: i16,
}

/// The source of a recommendation. Its own nodes are never among the answers.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Query<'a> {
    /// One node a, for which b scores 2 a·b + bias(b).
    Node(u32),
    /// A history, for which b scores Σ wᵢ · score(i→b).
    Set(&'a [Weighted]),
}

impl Query<'_> {
    pub(super) fn members(self) -> impl Iterator<Item = Weighted> {
        let count = match self {
            Query::Node(_) => 1,
            Query::Set(members) => members.len(),
        };
        (0..count).map_while(move |index| match self {
            Query::Node(node) => Some(Weighted { node, weight: 1 }),
            Query::Set(members) => members.get(index).copied(),
        })
    }

    pub(super) fn contains(self, node: u32) -> bool {
        match self {
            Query::Node(own) => own == node,
            Query::Set(members) => members.iter().any(|member| member.node == node),
        }
    }

    /// Σ w and Σ |w|, once every member is known to be one of the model's `nodes`.
    pub(super) fn weights(self, nodes: u32) -> Result<(i32, u32), Error> {
        let (mut sum, mut size) = (0, 0);
        for Weighted { node, weight } in self.members() {
            Error::check_node(node, nodes)?;
            sum += i32::from(weight);
            size += u32::from(weight.unsigned_abs());
            if size > MAX_TOTAL_WEIGHT {
                return Err(Error::TooMuchWeight);
            }
        }
        Ok((sum, size))
    }
}

/// Which nodes may be recommended. The default allows every candidate.
///
/// It applies inside the scan, so k answers come back whenever k nodes pass. Lists may be in any
/// order and hold repeats, and nodes in them that the model lacks are passed over.
#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    pub(super) only: Option<&'a [u32]>,
    except: &'a [u32],
    test: Option<&'a dyn Fn(u32) -> bool>,
}

impl<'a> Filter<'a> {
    /// Allows these nodes alone. Only they are scored, so a short list is quick.
    #[must_use]
    pub fn only(mut self, nodes: &'a [u32]) -> Self {
        self.only = Some(nodes);
        self
    }

    /// Denies these nodes.
    #[must_use]
    pub fn except(mut self, nodes: &'a [u32]) -> Self {
        self.except = nodes;
        self
    }

    /// Allows the nodes that pass `test`, which is asked only about those that score well enough.
    #[must_use]
    pub fn matching(mut self, test: &'a dyn Fn(u32) -> bool) -> Self {
        self.test = Some(test);
        self
    }

    /// Whether a node that is being scored may be an answer.
    pub(super) fn allows(&self, node: u32) -> bool {
        !self.except.contains(&node) && self.test.is_none_or(|test| test(node))
    }
}
