//! How a model's links were chosen, so that nodes which come later get theirs in the same way.

use serde::{Deserialize, Serialize};
use sneq_formats::model::LEVELS;

/// The numbers that describe a pair of nodes.
pub(super) const TRAITS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LinkRule {
    /// The weights of a pair's traits in its worth, and the least worth that got a link.
    pub worth: [f32; TRAITS],
    pub least_worth: f32,
    /// Their weights in the logarithm of its strength.
    pub strength: [f32; TRAITS],
    pub levels: Levels,
    /// The most links of one node.
    pub most_each: u8,
    /// The candidates that each node had.
    pub choices: usize,
}

/// Even steps over the logarithms of the links' strengths.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Levels {
    mean: f32,
    step: f32,
}

impl Levels {
    const MIDDLE: f32 = (LEVELS - 1) as f32 / 2.0;

    pub fn of(logarithms: &[f32]) -> Self {
        let mean_of = |value: &dyn Fn(f32) -> f32| {
            let sum: f64 = logarithms.iter().map(|&each| f64::from(value(each))).sum();
            (sum / logarithms.len().max(1) as f64) as f32
        };
        let mean = mean_of(&|each| each);
        // About the step at which eight levels lose least of a normal variable.
        let step = 0.65 * mean_of(&|each| (each - mean).powi(2)).sqrt();
        Levels {
            mean,
            step: step.max(1e-3),
        }
    }

    pub fn nearest(&self, logarithm: f32) -> u8 {
        let level = (logarithm - self.mean) / self.step + Self::MIDDLE;
        level.round().clamp(0.0, 2.0 * Self::MIDDLE) as u8
    }

    /// Against a typical link's.
    pub fn strength(&self, level: usize) -> f32 {
        ((level as f32 - Self::MIDDLE) * self.step).exp()
    }
}
