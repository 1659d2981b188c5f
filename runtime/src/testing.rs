//! What the tests of several modules share.

use crate::fixed::Random;

/// The same `cases` on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn gaussian(random: &mut Random) -> f64 {
    (0..12)
        .map(|_| f64::from(random.next()) / 2_f64.powi(32))
        .sum::<f64>()
        - 6.0
}
