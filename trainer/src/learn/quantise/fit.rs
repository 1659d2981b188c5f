//! Fitting codebooks to vectors whose codes are known, and the first codes to start from.

use rand::Rng;
use sneq_formats::model::Shape;

use super::codebooks::sums;
use crate::math::dense::{Matrix, add_scaled, dot};
use crate::math::random::Generator;

/// Moves the rows of `table`, one codebook at a time, towards the least-squares fit of `wanted` by their sums.
pub(super) fn least_squares(
    table: &mut Matrix,
    shape: Shape,
    codes: &[u8],
    wanted: &Matrix,
    weights: &[f32],
    sweeps: usize,
) {
    let (codebooks, words) = (shape.codebooks(), shape.words());
    let mut residuals = sums(table, shape, codes);
    residuals.update_rows(|node, row| {
        row.iter_mut()
            .zip(wanted.row(node))
            .for_each(|(sum, wanted)| *sum = wanted - *sum)
    });
    for book in (0..sweeps).flat_map(|_| 0..codebooks) {
        let picks: Vec<u8> = codes
            .iter()
            .skip(book)
            .step_by(codebooks)
            .copied()
            .collect();
        let shifts = means(&residuals, weights, &picks, words);
        subtract(&mut residuals, &shifts, &picks);
        (0..words)
            .for_each(|word| add_scaled(table.row_mut(book * words + word), 1.0, shifts.row(word)));
    }
}

/// `words` centres of `residuals` by k-means, and each row's pick. The centres are then taken out of the rows.
pub(super) fn peel(
    residuals: &mut Matrix,
    weights: &[f32],
    words: usize,
    random: &mut Generator,
) -> (Matrix, Vec<u8>) {
    let starts: Vec<u32> = (0..words)
        .map(|_| random.random_range(0..residuals.height() as u32))
        .collect();
    let mut centres = residuals.select(&starts);
    let mut picks = Vec::new();
    for _ in 0..8 {
        picks = nearest(residuals, &centres);
        centres = means(residuals, weights, &picks, words);
    }
    subtract(residuals, &centres, &picks);
    (centres, picks)
}

fn nearest(rows: &Matrix, centres: &Matrix) -> Vec<u8> {
    let squares: Vec<f32> = centres.rows().map(|centre| dot(centre, centre)).collect();
    let pick = |products: &[f32]| {
        let distances = squares
            .iter()
            .zip(products)
            .map(|(square, product)| square - 2.0 * product);
        distances
            .enumerate()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0, |(word, _)| word as u8)
    };
    rows.product(&centres.transposed())
        .rows()
        .map(pick)
        .collect()
}

/// The weighted mean of the rows that picked each word, and zeros for a word that none did.
fn means(rows: &Matrix, weights: &[f32], picks: &[u8], words: usize) -> Matrix {
    let mut means = Matrix::zeros(words, rows.width());
    let mut counts = vec![0.0f32; words];
    for ((row, &word), &weight) in rows.rows().zip(picks).zip(weights) {
        add_scaled(means.row_mut(word.into()), weight, row);
        counts[usize::from(word)] += weight;
    }
    means.update_rows(|word, sum| {
        sum.iter_mut()
            .for_each(|value| *value /= counts[word].max(f32::MIN_POSITIVE))
    });
    means
}

fn subtract(rows: &mut Matrix, centres: &Matrix, picks: &[u8]) {
    rows.update_rows(|node, row| add_scaled(row, -1.0, centres.row(picks[node].into())));
}
