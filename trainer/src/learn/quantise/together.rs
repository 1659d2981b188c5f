//! Coding nodes so that those which should find each other err alike.
//!
//! A score depends on the difference between two nodes, so an error that they share costs that pair nothing. Nodes are
//! coded a few at a time, and each aims off by the errors of its companions that have their codes.

use rand::seq::SliceRandom;
use sneq_input::{Sparse, SparseRows};

use super::beam;
use super::codebooks::{Codebooks, Targets};
use crate::error::Result;
use crate::math::dense::{Matrix, add_scaled};
use crate::math::random::Seed;
use crate::progress::Progress;

/// Enough that few companions fall in the same one.
const TURNS: usize = 40;
/// What a node's own place weighs, against its companions'.
const OWN_WEIGHT: f32 = 0.005;
/// It also moves this share of the way towards them.
const PULL: f32 = 0.15;

/// The code of each target, by a beam of this `width`.
pub(super) fn encode(
    books: &Codebooks,
    targets: &Targets,
    companions: &Sparse,
    width: usize,
    seed: Seed,
    progress: Progress,
) -> Result<Vec<u8>> {
    let (vectors, length) = (&targets.vectors, books.shape.codebooks());
    let mut order = Vec::from_iter(0..vectors.height() as u32);
    order.shuffle(&mut seed.generator());
    let mut codes = vec![0; order.len() * length];
    let (mut decoded, mut is_coded) = (
        Matrix::zeros(order.len(), vectors.width()),
        vec![false; order.len()],
    );
    let turns = order.chunks(order.len().div_ceil(TURNS));
    // The first pass, with a narrower beam, gives every node companions to go by in the second.
    let passes = [width / 2, width]
        .into_iter()
        .flat_map(|width| turns.clone().map(move |nodes| (nodes, width)));
    for (turn, (nodes, width)) in (1..).zip(passes) {
        let mut aims = targets.select(nodes);
        aims.vectors.update_rows(|place, aim| {
            let node = nodes[place] as usize;
            let coded = companions
                .row(node)
                .filter(|&(other, _)| is_coded[other as usize]);
            let total = OWN_WEIGHT + coded.clone().map(|(_, weight)| weight).sum::<f32>();
            for (other, weight) in coded {
                let share = weight / total;
                add_scaled(aim, share, decoded.row(other as usize));
                add_scaled(aim, share * (PULL - 1.0), vectors.row(other as usize));
                add_scaled(aim, -share * PULL, vectors.row(node));
            }
        });
        let found = beam::encode(books, &aims, width);
        for ((&node, code), vector) in nodes
            .iter()
            .zip(found.chunks(length))
            .zip(books.decode(&found).rows())
        {
            codes[node as usize * length..][..length].copy_from_slice(code);
            decoded.row_mut(node as usize).copy_from_slice(vector);
            is_coded[node as usize] = true;
        }
        progress.step("codes", turn, 2 * turns.len())?;
    }
    Ok(codes)
}

#[cfg(test)]
mod tests {
    use sneq_formats::model::Shape;

    use super::super::quantise;
    use super::*;
    use crate::learn::embedding::FloatModel;
    use crate::math::dense::dot;
    use crate::math::graph;

    #[test]
    fn companions_end_nearer_than_strangers_who_were_as_near() -> Result<()> {
        // Twins, of which the first half are companions.
        let random = &mut Seed(1).generator();
        let (centres, mut vectors) = (
            Matrix::random(1000, 8, 0.35, random),
            Matrix::random(2000, 8, 0.05, random),
        );
        vectors.update_rows(|node, row| add_scaled(row, 1.0, centres.row(node / 2)));
        let companions = graph::from_pairs(
            2000,
            &Vec::from_iter((0..500).map(|twin| [2 * twin, 2 * twin + 1])),
        );
        let targets = Targets::of(FloatModel::new(vectors, vec![0.0; 2000]));
        let fitted = quantise(
            &targets,
            Some(&companions),
            Shape::new(3, 16, 8).unwrap(),
            Seed(0),
            Progress::SILENT,
        )?;
        let decoded = fitted.floats(0).vectors;
        let gap = |twin: usize| {
            let mut gap = decoded.row(2 * twin).to_vec();
            add_scaled(&mut gap, -1.0, decoded.row(2 * twin + 1));
            dot(&gap, &gap)
        };
        let [near, far] = [0..500, 500..1000].map(|twins| twins.map(gap).sum::<f32>());
        assert!(near < 0.5 * far, "{near} against {far}");
        Ok(())
    }
}
