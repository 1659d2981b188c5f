//! What each user did, in order of time.

use crate::settings::Repeats;

/// Each source's targets from the oldest to the newest, with repeats.
///
/// ```
/// let histories = sneq_input::Histories::new(4, vec![(0, 2), (1, 2), (0, 3)], Some(vec![9.0, 7.0, 5.0]));
/// assert_eq!(histories.targets(0), [3, 2]);
/// assert_eq!(histories.ranks(0), Some(&[0, 2][..]));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Histories {
    /// Where each node's events start, and then their number.
    starts: Vec<u32>,
    targets: Vec<u32>,
    pub(super) ranks: Option<Vec<u32>>,
    /// How the events of one pair make up the weight of its edge.
    pub repeats: Repeats,
}

impl Histories {
    /// From `(source, target)` events, which keep their order where `times` are equal or not given.
    ///
    /// # Panics
    ///
    /// If a source is not below `nodes`, or an event has no time.
    pub fn new(nodes: usize, events: Vec<(u32, u32)>, times: Option<Vec<f64>>) -> Self {
        let mut order = Vec::from_iter(0..events.len() as u32);
        if let Some(times) = times {
            // Adding zero makes −0 equal to 0.
            let time = |&event: &u32| times[event as usize] + 0.0;
            order.sort_by(|a, b| time(a).total_cmp(&time(b)));
        }
        let mut starts = vec![0; nodes + 1];
        for &(source, _) in &events {
            starts[source as usize + 1] += 1;
        }
        for node in 0..nodes {
            starts[node + 1] += starts[node];
        }
        let mut free = starts.clone();
        let (mut targets, mut ranks) = (vec![0; events.len()], vec![0; events.len()]);
        for (rank, event) in (0..).zip(order) {
            let (source, target) = events[event as usize];
            let place = &mut free[source as usize];
            (targets[*place as usize], ranks[*place as usize]) = (target, rank);
            *place += 1;
        }
        Histories {
            starts,
            targets,
            ranks: Some(ranks),
            repeats: Repeats::default(),
        }
    }

    /// The number of events of all sources.
    pub fn event_count(&self) -> usize {
        self.targets.len()
    }

    /// The nodes that `source` came to, oldest first.
    pub fn targets(&self, source: usize) -> &[u32] {
        self.part(&self.targets, source)
    }

    /// For each of [`targets`](Self::targets), the number of events of any source that came before it.
    ///
    /// It is `None` for lists and baskets, which order each user's items and no more.
    pub fn ranks(&self, source: usize) -> Option<&[u32]> {
        Some(self.part(self.ranks.as_ref()?, source))
    }

    fn part<'a>(&self, all: &'a [u32], source: usize) -> &'a [u32] {
        &all[self.starts[source] as usize..self.starts[source + 1] as usize]
    }
}
