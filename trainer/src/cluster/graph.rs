//! What the shape of the nearest-neighbour graph says about the points.

use sneq_runtime::cluster::Clusterer;

#[derive(Clone, Copy, Debug)]
pub(crate) struct GraphShape {
    /// The share of a point's neighbours' neighbours that are linked to it, beyond what chance
    /// gives: near 0 where noise picks the neighbours, and about ⅓ or more on a curved surface.
    pub closure: f64,
    /// The parts that no link joins.
    pub pieces: usize,
}

impl GraphShape {
    /// `clusterer` has built the graph of `count` points.
    pub(super) fn of(clusterer: &Clusterer<'_>, count: usize) -> Self {
        let nearest: Vec<&[u16]> = (0..count)
            .map(|point| clusterer.neighbours(point))
            .collect();
        let nearest = |point: usize| nearest[point].iter().map(|&other| usize::from(other));
        let mut links = vec![Vec::new(); count];
        for point in 0..count {
            for other in nearest(point) {
                links[point].push(other);
                links[other].push(point);
            }
        }

        let (mut paths, mut closed, mut by_chance) = (0.0, 0.0, 0.0);
        let mut linked_to = vec![usize::MAX; count];
        for (point, links) in links.iter().enumerate() {
            let is_new =
                |&&other: &&usize| std::mem::replace(&mut linked_to[other], point) != point;
            let chance = (links.iter().filter(is_new).count() - 1) as f64 / (count as f64 - 2.0);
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
        GraphShape {
            closure: closure.max(0.0),
            pieces: pieces(&links),
        }
    }
}

fn pieces(links: &[Vec<usize>]) -> usize {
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
