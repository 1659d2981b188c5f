//! A machine whose states are blobs of features, and ways to drive a learner.

extern crate std;

mod guarding;
mod teaching;
mod watching;

use std::vec;
use std::vec::Vec;

use super::*;
use crate::fixed::Random;
use crate::testing::{gaussian, seeded};

const FEATURES: usize = 16;
const NOISE: f64 = 3.0;
const DESCRIPTION: Description = Description::new(Framing::points(FEATURES).unwrap());

type Window = [i8; FEATURES];

struct Machine {
    centres: Vec<[f64; FEATURES]>,
    random: Random,
}

impl Machine {
    fn new(seed: u32) -> Self {
        let mut random = Random(seed);
        let centre = |_| core::array::from_fn(|_| 15.0 * gaussian(&mut random));
        let centres = (0..40).map(centre).collect();
        Self { centres, random }
    }

    fn window(&mut self, state: usize) -> Window {
        self.shifted(state, 0.0)
    }

    /// A window of `state`, with `shift` added to every feature.
    fn shifted(&mut self, state: usize, shift: f64) -> Window {
        self.centres[state]
            .map(|centre| (centre + shift + NOISE * gaussian(&mut self.random)).round() as i8)
    }

    /// `count` windows of the first `states` states in turn.
    fn windows(&mut self, count: usize, states: usize) -> Vec<Window> {
        (0..count)
            .map(|index| self.window(index % states))
            .collect()
    }

    /// One of the first `states` states: state 0 nine times in ten.
    fn mostly_first(&mut self, states: usize) -> usize {
        match self.random.below(10) {
            0 => 1 + self.random.below(states as i64 - 1) as usize,
            _ => 0,
        }
    }

    /// The verdicts of `file` on `count` new windows of `state`.
    fn verdicts(&mut self, file: &[u8], state: usize, count: usize) -> Vec<Verdict> {
        let monitor = Monitor::open(file).unwrap();
        (0..count)
            .map(|_| judge(&monitor, &self.window(state)).unwrap())
            .collect()
    }

    /// The number that `file` gives to each of the first `states` states, all of whose windows agree.
    fn numbers(&mut self, file: &[u8], states: usize) -> Vec<u8> {
        let number = |state| {
            let verdicts = self.verdicts(file, state, 30);
            assert!(
                verdicts
                    .iter()
                    .all(|verdict| verdict.state == verdicts[0].state),
                "state {state} is split"
            );
            verdicts[0].state
        };
        (0..states).map(number).collect()
    }

    fn share_of_alarms(&mut self, file: &[u8], state: usize) -> f64 {
        let verdicts = self.verdicts(file, state, 1000);
        verdicts.iter().filter(|verdict| verdict.alarm).count() as f64 / 1000.0
    }
}

/// Memory full of rubbish.
fn memory(description: &Description, windows: usize) -> Vec<u8> {
    vec![0xA7; Learner::memory_bytes(description, windows)]
}

/// Shows a learner a window, and ends any refit that this starts.
fn show(learner: &mut Learner, window: &[i8]) -> Option<Verdict> {
    let verdict = learner.observe(window);
    while learner.step() == Progress::Working {}
    verdict
}

fn file(learner: &mut Learner) -> Vec<u8> {
    learner.monitor().unwrap().as_bytes().to_vec()
}

fn teach<W: AsRef<[i8]>>(description: Description, memory: &mut [u8], windows: &[W]) -> Vec<u8> {
    let mut learner = Learner::new(description, memory).unwrap();
    for window in windows {
        show(&mut learner, window.as_ref());
    }
    learner.finish_teaching().unwrap();
    while learner.step() == Progress::Working {}
    assert!(!learner.is_being_taught());
    file(&mut learner)
}

fn taught<W: AsRef<[i8]>>(description: Description, capacity: usize, windows: &[W]) -> Vec<u8> {
    teach(description, &mut memory(&description, capacity), windows)
}

fn resumed<'m>(file: &[u8], memory: &'m mut [u8]) -> Learner<'m> {
    Learner::resume(&Monitor::open(file).unwrap(), memory).unwrap()
}

fn sorted(mut numbers: Vec<u8>) -> Vec<u8> {
    numbers.sort();
    numbers
}
