//! How fast the tuned recipe trains, and for how long.

use crate::learn::embedding::Course;
use crate::learn::task::TrainingTask;

/// Training stalls after so many steps in which validation gains less than so many points.
const PATIENCE: usize = 50;
pub(super) const LEAST_GAIN: f32 = 0.1;
/// A turn is learned after a pause in which validation may well fall.
const FEWEST_TURNED_STEPS: usize = 160;
/// For a graph too small to spare validation pairs.
pub(super) const UNVALIDATED_STEPS: usize = 60;

pub(super) struct Pace {
    /// Of the free vectors.
    pub rate: f32,
    pub steps_a_check: usize,
    /// The limits of the steps at the full rate.
    fewest_steps: usize,
    pub most_steps: usize,
    /// The steps at a falling rate, for each of those.
    cooling: f32,
}

impl Pace {
    pub fn of(task: &TrainingTask) -> Self {
        let fewest_steps = if task.has_turn() {
            FEWEST_TURNED_STEPS
        } else {
            0
        };
        match task.is_large() {
            false => Pace {
                rate: 0.03,
                steps_a_check: 10,
                fewest_steps,
                most_steps: 300,
                cooling: 0.5,
            },
            // A step then averages much noise away, and a check costs as much as several.
            true => Pace {
                rate: 0.06,
                steps_a_check: 50,
                fewest_steps,
                most_steps: 100,
                cooling: 1.0,
            },
        }
    }

    /// The step at which training has stalled, unless validation gains before it.
    pub fn stall(&self, course: &Course) -> usize {
        self.fewest_steps.max(course.best.1 + PATIENCE)
    }

    /// The steps in all, after so many at the full rate.
    pub fn with_cooling(&self, steps: usize) -> usize {
        steps + (steps as f32 * self.cooling) as usize
    }
}
