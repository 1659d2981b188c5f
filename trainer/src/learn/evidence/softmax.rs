//! Softmax regression on which of several choices is right, by Newton's method.

use rayon::prelude::*;

/// The pull of each weight towards its prior, against contests that weigh one each.
const RIDGE: f64 = 1.0;
const MOST_STEPS: usize = 50;
/// A step that gains less log-likelihood than this is the last.
const SETTLED: f64 = 1e-3;

pub(crate) struct Choice<const N: usize> {
    pub features: [f32; N],
    /// The number of like choices that this one stands for.
    pub copies: f32,
    pub is_right: bool,
}

/// Choices that compete. Any number may be right.
pub(crate) type Contest<const N: usize> = Vec<Choice<N>>;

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
    let expand = |weights: &[f64; N]| {
        // Summed in order, so that the number of threads changes nothing.
        let parts: Vec<_> = contests
            .par_iter()
            .filter_map(|contest| Expansion::of(contest, weights))
            .collect();
        parts
            .iter()
            .fold(Expansion::of_ridge(weights, &prior), Expansion::plus)
    };
    let (mut weights, mut here) = (prior, expand(&prior));
    let mut length = 1.0;
    for _ in 0..MOST_STEPS {
        let step = here.newton_step();
        let trial = std::array::from_fn(|index| weights[index] - length * step[index]);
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
    weights
}

/// A loss, with its first and second derivatives.
struct Expansion<const N: usize> {
    loss: f64,
    gradient: [f64; N],
    curvature: [[f64; N]; N],
}

impl<const N: usize> Expansion<N> {
    fn of_ridge(weights: &[f64; N], prior: &[f64; N]) -> Self {
        let offsets: [f64; N] = std::array::from_fn(|index| weights[index] - prior[index]);
        Expansion {
            loss: RIDGE / 2.0 * offsets.iter().map(|offset| offset * offset).sum::<f64>(),
            gradient: offsets.map(|offset| RIDGE * offset),
            curvature: std::array::from_fn(|row| {
                std::array::from_fn(|column| if row == column { RIDGE } else { 0.0 })
            }),
        }
    }

    /// The mean of −log p over the right choices, if there are any.
    fn of(contest: &Contest<N>, weights: &[f64; N]) -> Option<Self> {
        let right = contest.iter().filter(|choice| choice.is_right).count() as f64;
        if right == 0.0 {
            return None;
        }
        let logit = |choice: &Choice<N>| {
            choice
                .features
                .iter()
                .zip(weights)
                .map(|(&x, weight)| f64::from(x) * weight)
                .sum()
        };
        let logits: Vec<f64> = contest.iter().map(logit).collect();
        let top = logits.iter().copied().fold(f64::MIN, f64::max);
        let odds: Vec<f64> = contest
            .iter()
            .zip(&logits)
            .map(|(choice, logit)| f64::from(choice.copies) * (logit - top).exp())
            .collect();
        let total: f64 = odds.iter().sum();

        let mut mean = [0.0; N];
        let mut sum = Expansion {
            loss: top + total.ln(),
            gradient: [0.0; N],
            curvature: [[0.0; N]; N],
        };
        for ((choice, logit), odds) in contest.iter().zip(logits).zip(odds) {
            let (features, chance) = (choice.features.map(f64::from), odds / total);
            let wanted = f64::from(choice.is_right) / right;
            sum.loss -= wanted * logit;
            add_scaled(&mut sum.gradient, chance - wanted, &features);
            add_scaled(&mut mean, chance, &features);
            for (row, feature) in sum.curvature.iter_mut().zip(features) {
                add_scaled(row, chance * feature, &features);
            }
        }
        for (row, value) in sum.curvature.iter_mut().zip(mean) {
            add_scaled(row, -value, &mean);
        }
        Some(sum)
    }

    fn plus(mut self, other: &Self) -> Self {
        self.loss += other.loss;
        add_scaled(&mut self.gradient, 1.0, &other.gradient);
        for (row, other) in self.curvature.iter_mut().zip(&other.curvature) {
            add_scaled(row, 1.0, other);
        }
        self
    }

    /// Solves curvature × step = gradient. The ridge keeps every pivot positive.
    fn newton_step(&self) -> [f64; N] {
        let (mut matrix, mut step) = (self.curvature, self.gradient);
        for pivot in 0..N {
            let pivot_row = matrix[pivot];
            for row in (0..N).filter(|&row| row != pivot) {
                let factor = matrix[row][pivot] / pivot_row[pivot];
                add_scaled(&mut matrix[row], -factor, &pivot_row);
                step[row] -= factor * step[pivot];
            }
        }
        std::array::from_fn(|row| step[row] / matrix[row][row])
    }
}

fn add_scaled<const N: usize>(sum: &mut [f64; N], factor: f64, values: &[f64; N]) {
    sum.iter_mut()
        .zip(values)
        .for_each(|(sum, value)| *sum += factor * value);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_are_the_logarithms_of_the_odds() {
        // The first choice wins 6 times in 9, the second twice, and the third, which stands for two, once.
        let choices = [([1.0, 0.0], 1.0), ([0.0, 1.0], 1.0), ([0.0, 0.0], 2.0)];
        let contest = |winner| {
            let choice = |(index, (features, copies))| Choice {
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
