//! What is asked: a node, a history or a weighted set, and which nodes may be answers.

use sneq_formats::model::{BANDS, band};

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

/// The source of a recommendation. Its own nodes are not among the answers, unless the filter
/// [allows them](Filter::allow_seen).
///
/// The scores below are those of a model with no order and no links. `docs/model-format.md` has the others.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Query<'a> {
    /// One node a, for which b scores 2 a·b + bias(b).
    Node(u32),
    /// Nodes with weights of the caller's choice, for which b scores Σ wᵢ · score(i→b).
    Set(&'a [Weighted]),
    /// Nodes, oldest first. An ordered model knows how much each age counts; in any other, each has weight 1.
    History(&'a [u32]),
}

impl Query<'_> {
    pub(super) fn members(self) -> impl Iterator<Item = Weighted> {
        self.members_by_age(None)
    }

    /// The members, of which those of a history take their weights from `ages`.
    pub(super) fn members_by_age(
        self,
        ages: Option<&[u8; BANDS]>,
    ) -> impl Iterator<Item = Weighted> {
        let count = match self {
            Query::Node(_) => 1,
            Query::Set(members) => members.len(),
            Query::History(nodes) => nodes.len(),
        };
        (0..count).map_while(move |index| match self {
            Query::Node(node) => Some(Weighted { node, weight: 1 }),
            Query::Set(members) => members.get(index).copied(),
            Query::History(nodes) => {
                // A lone member has weight 1, so that it scores exactly as that node does.
                let ages = ages.filter(|_| cfg!(feature = "links") && count > 1);
                let weight = ages.and_then(|ages| ages.get(band(count - 1 - index)));
                Some(Weighted {
                    node: *nodes.get(index)?,
                    weight: weight.map_or(1, |&weight| weight.into()),
                })
            }
        })
    }

    pub(super) fn contains(self, node: u32) -> bool {
        match self {
            Query::Node(own) => own == node,
            Query::Set(members) => members.iter().any(|member| member.node == node),
            // `contains` is unrolled, which costs flash.
            Query::History(nodes) => nodes.iter().rposition(|&own| own == node).is_some(),
        }
    }

    /// Σ w and Σ |w|, once every member is known to be one of the model's `nodes`.
    pub(super) fn weights(
        self,
        nodes: u32,
        ages: Option<&[u8; BANDS]>,
    ) -> Result<(i32, u32), Error> {
        let (mut sum, mut size) = (0, 0);
        for Weighted { node, weight } in self.members_by_age(ages) {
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
    pub(super) allows_seen: bool,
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

    /// Whether to allow the query's own nodes, and their neighbours in a model with edges: for things that are bought again.
    #[must_use]
    pub fn allow_seen(mut self, is_allowed: bool) -> Self {
        self.allows_seen = is_allowed;
        self
    }

    /// Whether a node that is being scored may be an answer.
    pub(super) fn allows(&self, node: u32) -> bool {
        !self.except.contains(&node) && self.test.is_none_or(|test| test(node))
    }
}
