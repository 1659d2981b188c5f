//! The evidence that the links of a query's members give for other nodes.

use sneq_formats::model::{BANDS, LEVELS, Links, band};

use super::query::{Query, Weighted};

/// The least room in which evidence is added up. More only saves passes over the links.
pub(super) const TALLY_WORDS: usize = 256;
/// The members' shares add up to at most this, so a mass, which is shares times strengths, fits 32 bits.
const WHOLE: u32 = 1 << 24;

/// A node and its mass.
type Slot = [u32; 2];
/// No node has this index.
const VACANT: u32 = u32::MAX;

/// One query's view of the links.
#[derive(Clone, Copy)]
pub(super) struct Linked<'a> {
    links: Links<'a>,
    query: Query<'a>,
    /// A member's share for each unit of its weight.
    unit: u32,
    gain: u32,
}

impl<'a> Linked<'a> {
    pub fn new(links: Links<'a>, query: Query<'a>) -> Self {
        let total = sources(query, links.age_weights())
            .fold(0, |total, (_, weight)| weight.saturating_add(total));
        let liked = query.members().filter(|member| member.weight > 0).count();
        Linked {
            links,
            query,
            unit: WHOLE.checked_div(total).unwrap_or(0),
            gain: links.gain(band(liked.saturating_sub(1))),
        }
    }

    /// What the links add to the score of `node`, or only those `from` one member. It is never negative.
    #[inline(never)]
    pub fn evidence_for(&self, node: u32, from: Option<u32>) -> i64 {
        let mut sum = 0_u32;
        self.for_each_link(from, &mut |target, mass| {
            sum = sum.wrapping_add(if target == node { mass } else { 0 });
            true
        });
        self.evidence(sum)
    }

    /// Calls `visit` once for each node below `nodes` that a link leads to, with its evidence.
    ///
    /// Masses are added up in a hash table in `room`. Where they outgrow it, the nodes are taken a range at a time.
    pub fn for_each_target(&self, nodes: u32, room: &mut [u32], mut visit: impl FnMut(u32, i64)) {
        let slots = room.as_chunks_mut().0;
        let (mut start, mut span) = (0, nodes);
        while start < nodes && span > 0 {
            span = span.min(nodes - start);
            let Some(filled) = self.tally(start, span, slots) else {
                span /= 2;
                continue;
            };
            for &[node, mass] in slots.iter().filter(|slot| slot[0] != VACANT) {
                visit(node, self.evidence(mass));
            }
            start += span;
            if filled < slots.len() / 4 {
                span = span.saturating_mul(2);
            }
        }
    }

    /// Adds up the masses of the `span` nodes from `start` on, and counts those that have any, unless they are too many.
    fn tally(&self, start: u32, span: u32, slots: &mut [Slot]) -> Option<usize> {
        slots.fill([VACANT, 0]);
        let (size, mut filled) = (slots.len(), 0);
        // Probes stay short, and always end at a vacant slot.
        let limit = size - size / 8;
        self.for_each_link(None, &mut |target, mass| {
            if target.wrapping_sub(start) < span {
                let mut place = ((target.wrapping_mul(0x9E37_79B9) >> 16) as usize * size) >> 16;
                while let Some([node, sum]) = slots.get_mut(place) {
                    if *node == target || *node == VACANT {
                        filled += usize::from(*node == VACANT);
                        (*node, *sum) = (target, sum.wrapping_add(mass));
                        break;
                    }
                    place = place.checked_sub(1).unwrap_or(size - 1);
                }
            }
            filled < limit
        });
        (filled < limit).then_some(filled)
    }

    /// Calls `visit` with the target and the mass of each member's links, or of those `from` one, until it returns false.
    #[inline(never)]
    fn for_each_link(&self, from: Option<u32>, visit: &mut dyn FnMut(u32, u32) -> bool) {
        let strengths = self.links.strengths();
        let members = sources(self.query, self.links.age_weights());
        for (source, weight) in members.filter(|member| from.is_none_or(|node| node == member.0)) {
            for link in self.links.of(source) {
                let strength = u32::from(strengths[usize::from(link.level) % LEVELS]);
                if !visit(link.target, weight * self.unit * strength) {
                    return;
                }
            }
        }
    }

    fn evidence(&self, mass: u32) -> i64 {
        ((u64::from(mass) * u64::from(self.gain)) >> 32) as i64
    }
}

/// The members whose links count, with their weights.
fn sources<'a>(query: Query<'a>, ages: &'a [u8; BANDS]) -> impl Iterator<Item = (u32, u32)> {
    let members = query.members_by_age(Some(ages));
    members.filter_map(|Weighted { node, weight }| (weight > 0).then_some((node, weight as u32)))
}
