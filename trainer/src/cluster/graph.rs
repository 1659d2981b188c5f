//! What the shape of the nearest-neighbour graph says about the points.

use sneq_runtime::cluster::Clusterer;

pub(super) struct NeighbourGraph {
    /// For each point, those that it lists and those that list it.
    links: Vec<Vec<usize>>,
    /// The share of a point's neighbours' neighbours that are linked to it, beyond what chance
    /// gives: near 0 where noise picks the neighbours, and about ⅓ or more on a curved surface.
    pub closure: f64,
}

impl NeighbourGraph {
    /// `clusterer` has built the graph of `count` points.
    pub fn of(clusterer: &Clusterer<'_>, count: usize) -> Self {
        let nearest: Vec<&[u16]> = (0..count)
            .map(|point| clusterer.neighbours(point))
            .collect();
        let is_copy = |point: usize| matches!(*nearest[point], [first, second, ..] if first == second && usize::from(first) != point);
        let nearest = |point: usize| {
            let others = nearest[point].iter().map(|&other| usize::from(other));
            others.filter(move |&other| other != point)
        };
        let mut links = vec![Vec::new(); count];
        for point in 0..count {
            for other in nearest(point) {
                links[point].push(other);
                links[other].push(point);
            }
        }

        let (mut paths, mut closed, mut by_chance) = (0.0, 0.0, 0.0);
        let mut linked_to = vec![usize::MAX; count];
        let places = (0..count).filter(|&point| !is_copy(point)).count() as f64;
        for (point, links) in links
            .iter()
            .enumerate()
            .filter(|(point, _)| !is_copy(*point))
        {
            let is_new =
                |&&other: &&usize| std::mem::replace(&mut linked_to[other], point) != point;
            let others = links.iter().filter(|&&other| !is_copy(other));
            let chance = (others.filter(is_new).count() as f64 - 1.0) / (places - 2.0);
            for end in nearest(point).flat_map(nearest).filter(|&end| end != point) {
                paths += 1.0;
                closed += f64::from(u8::from(linked_to[end] == point));
                by_chance += chance;
            }
        }
        let closure = if paths > by_chance {
            (closed - by_chance) / (paths - by_chance)
        } else {
            0.0
        };
        let closure = closure.max(0.0);
        NeighbourGraph { links, closure }
    }

    /// Newman's modularity: the share of links that stay within a cluster, beyond what chance gives.
    pub fn modularity(&self, labels: &[u8]) -> f64 {
        let (mut within, mut ends) = (0, [0; 256]);
        for (links, &label) in self.links.iter().zip(labels) {
            within += links
                .iter()
                .filter(|&&other| labels[other] == label)
                .count();
            ends[usize::from(label)] += links.len();
        }
        let total = ends.iter().sum::<usize>().max(1) as f64;
        let by_chance: f64 = ends.iter().map(|&ends| (ends as f64 / total).powi(2)).sum();
        within as f64 / total - by_chance
    }

    /// The parts that no link joins.
    pub fn pieces(&self) -> usize {
        let links = &self.links;
        let mut is_seen = vec![false; links.len()];
        let mut pieces = 0;
        for start in 0..links.len() {
            pieces += usize::from(!is_seen[start]);
            let mut waiting = vec![start];
            while let Some(point) = waiting.pop() {
                if !std::mem::replace(&mut is_seen[point], true) {
                    waiting.extend(&links[point]);
                }
            }
        }
        pieces
    }
}
