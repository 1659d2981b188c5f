//! Seeds. Each use draws from a stream of its own, so that no result depends on the order of work.

use rand::SeedableRng;
use rand::rngs::SmallRng;

pub(crate) type Generator = SmallRng;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Seed(pub u64);

impl Seed {
    /// The seed of the part called `purpose`.
    pub fn of(self, purpose: &str) -> Seed {
        purpose
            .bytes()
            .fold(self, |seed, byte| seed.at(usize::from(byte)))
    }

    /// The seed of the step, node or round `index`.
    pub fn at(self, index: usize) -> Seed {
        let mixed = (self.0 ^ self.0 >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Seed(
            (mixed ^ mixed >> 32)
                .wrapping_add(index as u64)
                .wrapping_add(1),
        )
    }

    pub fn generator(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }
}
