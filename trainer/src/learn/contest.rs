//! Softmax regression on which of several choices is right, by Newton's method.
//!
//! With a dozen weights it settles in a few passes and needs no rate. `candle_nn` has only first-order optimisers.

use nalgebra::{SMatrix, SVector};
use rayon::prelude::*;

/// The pull of each weight towards its prior, against contests that weigh one each.
const RIDGE: f64 = 1.0;
const MOST_STEPS: usize = 50;
/// A step that gains less log-likelihood than this is the last.
const SETTLED: f64 = 1e-3;

/// One of the choices in a contest.
pub(crate) struct Entrant<const N: usize> {
    pub features: [f32; N],
    /// The number of like choices that this one stands for.
    pub copies: f32,
    pub is_right: bool,
}

/// Choices that compete. Any number may be right.
pub(crate) type Contest<const N: usize> = Vec<Entrant<N>>;

/// Centres one feature in each contest and scales it to a spread of one. Returns the spread that it had.
pub(crate) fn standardise<const N: usize>(contests: &mut [Contest<N>], feature: usize) -> f64 {
    let (mut squares, mut count) = (0.0, 0.0);
    for contest in contests.iter_mut() {
        let mean = contest
            .iter()
            .map(|choice| choice.features[feature])
            .sum::<f32>()
            / contest.len() as f32;
        for choice in contest {
            choice.features[feature] -= mean;
            squares += f64::from(choice.features[feature]).powi(2);
            count += 1.0;
        }
    }
    let spread = if squares > 0.0 {
        (squares / count).sqrt()
    } else {
        1.0
    };
    contests
        .iter_mut()
        .flatten()
        .for_each(|choice| choice.features[feature] /= spread as f32);
    spread
}

/// The most probable weights.
pub(crate) fn fit<const N: usize>(contests: &[Contest<N>], prior: [f64; N]) -> [f64; N] {
    let prior = SVector::from(prior);
    let expand = |weights: &SVector<f64, N>| {
        // Summed in order, so that the number of threads changes nothing.
        let parts: Vec<_> = contests
            .par_iter()
            .filter_map(|contest| Expansion::of(contest, weights))
            .collect();
        parts
            .iter()
            .fold(Expansion::of_ridge(weights - prior), Expansion::plus)
    };
    let (mut weights, mut here) = (prior, expand(&prior));
    let mut length = 1.0;
    for _ in 0..MOST_STEPS {
        // The ridge keeps the curvature positive, unless a feature has overflowed.
        let Some(curvature) = here.curvature.cholesky() else {
            break;
        };
        let trial = weights - curvature.solve(&here.gradient) * length;
        let there = expand(&trial);
        let gain = here.loss - there.loss;
        if gain >= 0.0 {
            (weights, here, length) = (trial, there, 1.0);
        } else {
            length /= 4.0;
        }
        if gain.abs() < SETTLED {
            break;
        }
    }
    weights.into()
}

/// A loss, with its first and second derivatives.
struct Expansion<const N: usize> {
    loss: f64,
    gradient: SVector<f64, N>,
    curvature: SMatrix<f64, N, N>,
}

impl<const N: usize> Expansion<N> {
    /// For weights at these `offsets` from their priors.
    fn of_ridge(offsets: SVector<f64, N>) -> Self {
        Expansion {
            loss: RIDGE / 2.0 * offsets.norm_squared(),
            gradient: offsets * RIDGE,
            curvature: SMatrix::from_diagonal_element(RIDGE),
        }
    }

    /// The mean of −log p over the right choices, if there are any.
    fn of(contest: &Contest<N>, weights: &SVector<f64, N>) -> Option<Self> {
        let right = contest.iter().filter(|choice| choice.is_right).count() as f64;
        if right == 0.0 {
            return None;
        }
        let features = |choice: &Entrant<N>| SVector::from(choice.features.map(f64::from));
        let logit = |choice| features(choice).dot(weights);
        let logits: Vec<f64> = contest.iter().map(logit).collect();
        let top = logits.iter().copied().fold(f64::MIN, f64::max);
        let odds: Vec<f64> = (contest.iter().zip(&logits))
            .map(|(choice, logit)| f64::from(choice.copies) * (logit - top).exp())
            .collect();
        let total: f64 = odds.iter().sum();

        let mut mean = SVector::<f64, N>::zeros();
        let mut sum = Self {
            loss: top + total.ln(),
            gradient: SVector::zeros(),
            curvature: SMatrix::zeros(),
        };
        for ((choice, logit), odds) in contest.iter().zip(logits).zip(odds) {
            let (features, chance) = (features(choice), odds / total);
            let wanted = f64::from(choice.is_right) / right;
            sum.loss -= wanted * logit;
            sum.gradient.axpy(chance - wanted, &features, 1.0);
            mean.axpy(chance, &features, 1.0);
            sum.curvature.ger(chance, &features, &features, 1.0);
        }
        sum.curvature.ger(-1.0, &mean, &mean, 1.0);
        Some(sum)
    }

    fn plus(mut self, other: &Self) -> Self {
        self.loss += other.loss;
        self.gradient += other.gradient;
        self.curvature += other.curvature;
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_are_the_logarithms_of_the_odds() {
        // The first choice wins 6 times in 9, the second twice, and the third, which stands for two, once.
        let choices = [([1.0, 0.0], 1.0), ([0.0, 1.0], 1.0), ([0.0, 0.0], 2.0)];
        let contest = |winner| {
            let choice = |(index, (features, copies))| Entrant {
                features,
                copies,
                is_right: index == winner,
            };
            choices.into_iter().enumerate().map(choice).collect()
        };
        let contests: Vec<Contest<2>> = [0, 0, 0, 0, 0, 0, 1, 1, 2]
            .repeat(1000)
            .into_iter()
            .map(contest)
            .collect();
        let [first, second] = fit(&contests, [0.0, -20.0]);
        assert!(
            (first - 12f64.ln()).abs() < 0.05 && (second - 4f64.ln()).abs() < 0.05,
            "{first} {second}"
        );
    }

    #[test]
    fn with_no_evidence_the_prior_stands() {
        assert_eq!(fit(&[Vec::new()], [1.0, -2.0]), [1.0, -2.0]);
    }
}
