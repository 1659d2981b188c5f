//! Places vectors in the plane so that each lies near its nearest others.
//!
//! The two strongest directions of an embedding pile its classes on one another. This follows LargeVis
//! instead: neighbours attract, and random pairs repel.

use rand::Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use crate::math::dense::{Matrix, dot, normalise};
use crate::math::ranking::best;

const NEIGHBOURS: usize = 15;
const ROUNDS: usize = 2000;
/// The random points that push a point away, for each neighbour that pulls it.
const RIVALS: usize = 3;

type Place = (f64, f64);

/// A place for each row. Takes time in the square of their number.
pub(super) fn in_two_dimensions(mut vectors: Matrix, random: &mut impl Rng) -> Vec<Place> {
    vectors.update_rows(|_, row| normalise(row));
    let neighbours: Vec<_> = (0..vectors.height())
        .into_par_iter()
        .map(|row| nearest(&vectors, row))
        .collect();
    let mut places: Vec<Place> = neighbours
        .iter()
        .map(|_| (random.random(), random.random()))
        .collect();
    for round in 0..ROUNDS {
        let rate = 1.0 - round as f64 / ROUNDS as f64;
        // With less repulsion at first, groups gather whole before they spread.
        let rivals = if round < ROUNDS / 4 { 1 } else { RIVALS };
        for (point, near) in neighbours.iter().enumerate() {
            let Some(neighbour) = near.choose(random).map(|&row| row as usize) else {
                continue;
            };
            let pull = |squared: f64| -rate / (1.0 + squared);
            (places[point], places[neighbour]) = (
                moved(places[point], places[neighbour], pull),
                moved(places[neighbour], places[point], pull),
            );
            for _ in 0..rivals {
                let rival = places[random.random_range(0..places.len())];
                places[point] = moved(places[point], rival, |squared| {
                    rate / ((0.05 + squared) * (1.0 + squared))
                });
            }
        }
    }
    places
}

/// `place` after a step away from `other`, by a share of their gap that depends on its squared length.
fn moved(place: Place, other: Place, share: impl Fn(f64) -> f64) -> Place {
    let gap = (place.0 - other.0, place.1 - other.1);
    let share = share(gap.0 * gap.0 + gap.1 * gap.1);
    (place.0 + share * gap.0, place.1 + share * gap.1)
}

/// The other rows with the largest inner products.
fn nearest(vectors: &Matrix, row: usize) -> Vec<u32> {
    let products: Vec<f32> = vectors.rows().map(|x| dot(vectors.row(row), x)).collect();
    best(&products, NEIGHBOURS, |other| other as usize != row)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Seed;

    #[test]
    fn groups_that_no_plane_separates_come_apart() {
        const GROUPS: usize = 8;
        let random = &mut Seed(1).generator();
        let mut vectors = Matrix::random(GROUPS * 25, GROUPS, 0.1, random);
        vectors.update_rows(|row, vector| vector[row % GROUPS] += 1.0);
        let places = in_two_dimensions(vectors, random);
        for (point, place) in places.iter().enumerate() {
            let distance =
                |other: usize| (places[other].0 - place.0).hypot(places[other].1 - place.1);
            let others = (0..places.len()).filter(|&other| other != point);
            let closest = others.min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            assert_eq!(closest.map(|other| other % GROUPS), Some(point % GROUPS));
        }
    }

    #[test]
    fn few_or_equal_vectors_get_finite_places() {
        for rows in [1, 2, 40] {
            let places = in_two_dimensions(Matrix::zeros(rows, 4), &mut Seed(0).generator());
            assert_eq!(places.len(), rows);
            assert!(places.iter().all(|place| (place.0 + place.1).is_finite()));
        }
    }
}
