//! How far from a clustered point a new one may lie, and still be nothing unusual.

use super::arena::view;
use super::fit::Fit;
use super::newcomer::{distance_from_probe, probe};
use super::source::Source;
use crate::fixed::at;

/// A point reaches as far as this many other places.
const PLACES: usize = 5;
/// A point reaches at most this many times as far, in squares, as the one at the end of its reach.
const MOST_SPARSER: i64 = 9;

/// A point and its copies.
#[derive(Clone, Copy)]
struct Place {
    distance: i64,
    first: usize,
    size: usize,
}

/// A raw squared distance. That of a point that stands apart is set by the points that it stands
/// apart from, and not by the gap.
pub(super) fn reach(fit: &mut Fit, source: &mut dyn Source, point: usize) -> i64 {
    let edge = edge(fit, source, point);
    let beyond = self::edge(fit, source, edge.first).distance;
    // Rounding alone can move a point by a step in every value.
    let rounding = fit.layout.dims as i64;
    (edge.distance.min(MOST_SPARSER * beyond)).max(rounding)
}

/// The farthest of the [`PLACES`] nearest to `point`, or a nearer one within which half of its cluster lies.
fn edge(fit: &mut Fit, source: &mut dyn Source, point: usize) -> Place {
    source.read(point, probe(fit));
    let mut nearest = [Place {
        distance: i64::MAX,
        first: point,
        size: 0,
    }; PLACES + 1];
    let mut cluster_size = 0;
    for other in 0..fit.layout.points {
        let mut place = Place {
            distance: distance_from_probe(fit, source, other, fit.centring.peak),
            first: other,
            size: 1,
        };
        let (labels, lengths): (&[u8], _) =
            (view(fit.memory.per_point16), &*fit.memory.per_point32);
        cluster_size += usize::from(at(labels, other) == at(labels, point));
        for held in &mut nearest {
            // Few but copies are as far from `point` and as far from the mean.
            let key = |place: &Place| (place.distance, at(lengths, place.first));
            if key(held) == key(&place) {
                held.size += place.size;
                break;
            } else if key(&place) < key(held) {
                core::mem::swap(held, &mut place);
            }
        }
    }
    let mean_size = fit.layout.points.checked_div(fit.layout.clusters);
    let half = cluster_size.min(mean_size.unwrap_or(0)).max(2) / 2;
    let (mut edge, mut within) = (nearest[0], 0);
    for place in nearest.into_iter().filter(|place| place.size > 0) {
        if within <= half && within < cluster_size {
            (edge, within) = (place, within + place.size);
        }
    }
    edge
}
