//! What is asked: a node, a history, a weighted set or a vector, and which nodes may be answers.

use sneq_formats::model::{BANDS, band};

/// One node of a weighted set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Weighted {
    /// The node's index.
    pub node: u32,
    /// How much it counts. A negative weight is a dislike.
    pub weight: i16,
}

/// A history, and what its owner has turned down.
#[cfg(feature = "taste")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Taste<'a> {
    /// Nodes, oldest first.
    pub history: &'a [u32],
    /// Each counts against the nodes that are like it, as much as an average member of the history counts for them.
    pub dislikes: &'a [u32],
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
    /// Nodes with weights of the caller's choice, for which b scores Σ wᵢ · score(i→b). A dislike takes
    /// nothing from the bias.
    Set(&'a [Weighted]),
    /// Nodes, oldest first. An ordered model knows how much each age counts; in any other, each has weight 1.
    ///
    /// With the `taste` feature, an empty history gets the popular nodes, and a short one leans on them.
    History(&'a [u32]),
    /// A history with dislikes.
    #[cfg(feature = "taste")]
    Taste(&'a Taste<'a>),
    /// A vector v, for which b scores 2 v·b + bias(b). Each value is the real one divided by the model's
    /// [scale](sneq_formats::model::Model::scale); any scale will do where the model was packed for cosines or dot products.
    #[cfg(feature = "vectors")]
    Vector(&'a [i32]),
}

impl<'a> Query<'a> {
    /// The history and the dislikes of a query that has a history.
    #[inline(always)]
    pub(super) fn lists(self) -> Option<[&'a [u32]; 2]> {
        match self {
            Query::History(nodes) => Some([nodes, &[]]),
            #[cfg(feature = "taste")]
            Query::Taste(taste) => Some([taste.history, taste.dislikes]),
            _ => None,
        }
    }

    pub(super) fn members(self) -> impl Iterator<Item = Weighted> {
        self.members_by_age(None)
    }

    /// The members, of which those of a history take their weights from `ages`.
    pub(super) fn members_by_age(
        self,
        ages: Option<&[u8; BANDS]>,
    ) -> impl Iterator<Item = Weighted> {
        let [history, dislikes] = self.lists().unwrap_or_default();
        let liked = (0..history.len()).filter_map(|index| self.member(index, ages, 0));
        let total = || {
            liked.fold(0, |sum: u32, member| {
                sum.saturating_add(member.weight as u32)
            })
        };
        let dislike = if dislikes.is_empty() {
            0
        } else {
            average(total(), history.len())
        };
        (0..usize::MAX).map_while(move |index| self.member(index, ages, dislike as i16))
    }

    /// Firmware with these features has many callers.
    #[cfg_attr(
        all(target_os = "none", any(feature = "taste", feature = "links")),
        inline(never)
    )]
    fn member(&self, index: usize, ages: Option<&[u8; BANDS]>, dislike: i16) -> Option<Weighted> {
        let [history, dislikes] = match *self {
            Query::Node(node) => return (index == 0).then_some(Weighted { node, weight: 1 }),
            Query::Set(members) => return members.get(index).copied(),
            _ => self.lists()?,
        };
        // A lone member has weight 1, so that it scores exactly as that node does.
        let ages = ages.filter(|_| cfg!(feature = "links") && history.len() > 1);
        let of_age = |age| {
            ages.and_then(|ages| ages.get(band(age)))
                .map_or(1, |&weight| weight.into())
        };
        let (node, weight) = match history.get(index) {
            Some(&node) => (node, of_age(history.len() - 1 - index)),
            None => (*dislikes.get(index - history.len())?, -dislike),
        };
        Some(Weighted { node, weight })
    }

    pub(super) fn contains(self, node: u32) -> bool {
        // `contains` is unrolled, which costs flash.
        let is_in = |nodes: &[u32]| nodes.iter().rposition(|&own| own == node).is_some();
        match self {
            Query::Node(own) => own == node,
            Query::Set(members) => members.iter().any(|member| member.node == node),
            _ => {
                (self.lists()).is_some_and(|[history, dislikes]| is_in(history) || is_in(dislikes))
            }
        }
    }
}

/// The weight of an average one of a history's `count` members, and at least 1.
pub(super) fn average(total: u32, count: usize) -> u32 {
    total.checked_div(count as u32).unwrap_or(0).max(1)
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
