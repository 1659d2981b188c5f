//! Among points of few values, a k-d tree finds the only pairs that the runtime need compare.

use rayon::prelude::*;
use sneq_runtime::cluster::Strip;

/// Fewer points are compared with all the others sooner than a tree is built.
pub(super) const LEAST_POINTS: usize = 256;
const LEAF: usize = 16;
/// With so many times more points within a point's reach than it lists, they are copies, and a tree saves nothing.
const CROWD: usize = 8;

/// For each strip, in rising order, the points up to its last that a member may list or be listed by, if each lists
/// its `nearest`. `None` if there are too many.
pub(super) fn candidates(values: &[i16], dims: usize, nearest: usize) -> Option<Vec<Vec<u32>>> {
    let mut points = Vec::from_iter(values.chunks(dims).zip(0..));
    let origin = vec![0; dims];
    let longest = points
        .iter()
        .map(|(point, _)| squared_distance(point, &origin));
    // The runtime rounds each product to 29 bits of the longest, and then each distance to 11 bits of its own.
    let rounding = 12 * (longest.max()? >> 24);
    let reach = |distance: i64| distance.saturating_add((distance >> 9) + rounding);
    arrange(&mut points, 0);

    let most = CROWD * (nearest + 1);
    let pairs_of = |&(point, index): &Point| {
        let mut search = Search {
            point,
            // Itself among them.
            least: vec![i64::MAX; nearest + 1],
            found: Vec::new(),
            reach: &reach,
            most,
        };
        search.descend(&points, 0)?;
        let limit = search.limit();
        let near = search
            .found
            .into_iter()
            .filter(|&(distance, _)| distance <= limit);
        Some(Vec::from_iter(
            near.map(|(_, other)| (index.max(other), index.min(other))),
        ))
    };
    let pairs: Vec<_> = points.par_iter().map(pairs_of).collect::<Option<_>>()?;
    let mut strips = vec![Vec::new(); points.len().div_ceil(Strip::POINTS)];
    for &(later, earlier) in pairs.iter().flatten() {
        strips[later as usize / Strip::POINTS].push(earlier);
    }
    strips.par_iter_mut().for_each(|others| {
        others.sort_unstable();
        others.dedup();
    });
    Some(strips)
}

/// Its values and its index.
type Point<'a> = (&'a [i16], u32);

/// Puts the median along `axis` in the middle, and does so for each half along the next.
fn arrange(points: &mut [Point], axis: usize) {
    if points.len() > LEAF {
        let (low, (median, _), high) =
            points.select_nth_unstable_by_key(points.len() / 2, |(point, _)| point[axis]);
        let next = (axis + 1) % median.len();
        rayon::join(|| arrange(low, next), || arrange(high, next));
    }
}

fn squared_distance(one: &[i16], other: &[i16]) -> i64 {
    let differences = one
        .iter()
        .zip(other)
        .map(|(&a, &b)| i64::from(a) - i64::from(b));
    differences.map(|difference| difference * difference).sum()
}

struct Search<'a> {
    point: &'a [i16],
    /// The least squared distances so far, rising.
    least: Vec<i64>,
    /// Those that were within reach when they were met, and their points.
    found: Vec<(i64, u32)>,
    reach: &'a dyn Fn(i64) -> i64,
    most: usize,
}

impl Search<'_> {
    fn limit(&self) -> i64 {
        (self.reach)(self.least[self.least.len() - 1])
    }

    fn descend(&mut self, points: &[Point], axis: usize) -> Option<()> {
        if points.len() <= LEAF {
            return self.meet(points);
        }
        let (low, rest) = points.split_at(points.len() / 2);
        let (median, high) = rest.split_at(1);
        let offset = i64::from(self.point[axis]) - i64::from(median[0].0[axis]);
        let (near, far) = if offset < 0 { (low, high) } else { (high, low) };
        let next = (axis + 1) % self.point.len();
        self.descend(near, next)?;
        if offset * offset <= self.limit() {
            self.meet(median)?;
            self.descend(far, next)?;
        }
        Some(())
    }

    fn meet(&mut self, points: &[Point]) -> Option<()> {
        let mut limit = self.limit();
        for &(other, index) in points {
            let distance = squared_distance(self.point, other);
            if distance <= limit {
                self.found.push((distance, index));
                let place = self.least.partition_point(|&least| least <= distance);
                self.least.insert(place, distance);
                self.least.pop();
                limit = self.limit();
            }
        }
        if self.found.len() > 2 * self.most {
            self.found.retain(|&(distance, _)| distance <= limit);
            return (self.found.len() <= self.most).then_some(());
        }
        Some(())
    }
}
