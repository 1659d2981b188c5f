//! A query among the cells that a model's file holds.

use sneq_formats::model::StoredCells;

use crate::fixed::row;
use crate::retrieve::ranking::Ranking;
use crate::retrieve::scan::Scanner;
use crate::retrieve::vector::QueryVector;

/// Goes through the cells, best first, until it has seen `nodes` nodes and has all its answers.
#[inline(never)]
pub(in crate::retrieve) fn visit(
    cells: StoredCells<'_>,
    ranking: &mut Ranking<'_, '_>,
    scanner: &Scanner<'_>,
    nodes: u32,
) {
    let room = &mut [0; StoredCells::MAX];
    let scores = room.get_mut(..cells.biases.len()).unwrap_or_default();
    score(cells, &ranking.vector, scores);
    let mut seen = 0_u32;
    while (seen < nodes || ranking.best.vacancies() > 0)
        && let Some(cell) = take_best(scores)
    {
        let members = cells.members(cell).inspect(|_| seen = seen.wrapping_add(1));
        scanner.scan_list(ranking, members);
    }
}

/// Scores that outgrow 32 bits are scaled down.
fn score(cells: StoredCells<'_>, vector: &QueryVector<'_>, scores: &mut [i32]) {
    if vector.score_rows(cells.centres, cells.biases, scores) {
        return;
    }
    let shift = (u64::BITS - 31).saturating_sub(vector.score_bound.leading_zeros());
    for (cell, (score, &bias)) in scores.iter_mut().zip(cells.biases).enumerate() {
        let product = vector.dot(row(cells.centres, cell, vector.values.len()));
        let bias = i64::from(vector.weight) * i64::from(i32::from_le_bytes(bias));
        *score = ((2 * product + bias) >> shift) as i32;
    }
}

const TAKEN: i32 = i32::MIN;

/// The first of the cells that score most. Each later call gives another.
#[inline(never)]
fn take_best(scores: &mut [i32]) -> Option<usize> {
    let (mut best, mut most) = (usize::MAX, TAKEN);
    for (cell, &score) in scores.iter().enumerate() {
        if score > most {
            (best, most) = (cell, score);
        }
    }
    *scores.get_mut(best)? = TAKEN;
    Some(best)
}
