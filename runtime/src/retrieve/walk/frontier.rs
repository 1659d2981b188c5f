//! The nodes from which a walk goes on.

/// A node, and the mass that it sends along each of its edges.
pub(super) type Sender = [u32; 2];

/// Sorts after every node, and sends less than any.
pub(super) const VACANT: Sender = [u32::MAX, 0];

/// Fills a slice with the senders that send most, in the order of their nodes.
pub(super) struct Frontier<'a> {
    senders: &'a mut [Sender],
    weakest: Sender,
}

impl<'a> Frontier<'a> {
    pub fn new(senders: &'a mut [Sender]) -> Self {
        senders.fill(VACANT);
        Frontier {
            senders,
            weakest: VACANT,
        }
    }

    /// Spreads `mass` over the edges of `node`, which `degree` counts only if the mass could be enough.
    /// Says whether it was.
    #[inline]
    pub fn admit(&mut self, node: u32, mass: u32, degree: impl FnOnce() -> u32) -> bool {
        let weakest = self.weakest;
        let is_enough = |&share: &u32| share > 0 && strength([node, share]) > strength(weakest);
        if is_enough(&mass)
            && let Some(share) = mass.checked_div(degree()).filter(is_enough)
        {
            self.replace_weakest(node, share);
            return true;
        }
        false
    }

    pub fn holds(&self, node: u32) -> bool {
        shares_of(self.senders, node).next().is_some()
    }

    fn replace_weakest(&mut self, node: u32, share: u32) {
        let is_weakest = |sender: &Sender| *sender == self.weakest;
        // The newcomer starts in its place, and moves to its own.
        let mut place = self.senders.iter().position(is_weakest).unwrap_or(0);
        while let Some(before) = place.checked_sub(1)
            && let Some([earlier, hole, ..]) = self.senders.get_mut(before..)
            && earlier[0] > node
        {
            (*hole, place) = (*earlier, before);
        }
        while let Some([hole, later, ..]) = self.senders.get_mut(place..)
            && later[0] < node
        {
            (*hole, place) = (*later, place + 1);
        }
        if let Some(hole) = self.senders.get_mut(place) {
            *hole = [node, share];
        }
        let weakest = (self.senders.iter().copied()).min_by_key(|&sender| strength(sender));
        self.weakest = weakest.unwrap_or(VACANT);
    }
}

/// Of two senders that send as much, the lower node is the stronger.
fn strength([node, share]: Sender) -> u64 {
    u64::from(share) << 32 | u64::from(!node)
}

/// What `node` sends from one frontier: once at most, unless a history repeats it.
pub(super) fn shares_of(senders: &[Sender], node: u32) -> impl Iterator<Item = u32> {
    let from_node = senders.get(senders.partition_point(|sender| sender[0] < node)..);
    (from_node.unwrap_or_default().iter())
        .map_while(move |&[own, share]| (own == node).then_some(share))
}
