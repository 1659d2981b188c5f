//! A random share of a graph's edges or of its attributes, which a step names by one number.

use std::sync::Arc;

use candle_core::{Device, Result, Tensor};
use rand::Rng;

use super::engine::Resident;
use crate::math::random::Generator;

/// A ticket that is never drawn. It is the index at which `index_select` gives zeros.
pub(crate) const NO_TICKET: u32 = u32::MAX;
/// Enough places for a window to start at that no two steps are likely to share one.
const WINDOWS: usize = 1 << 20;

/// One long row of coin tosses. A draw is a window on it, so a device that has the row needs only the window's start.
pub(crate) struct Lottery {
    tickets: usize,
    tosses: Resident<u8>,
}

/// The tickets that one step drew.
#[derive(Clone)]
pub(crate) struct Draw {
    lottery: Arc<Lottery>,
    start: usize,
}

impl Lottery {
    /// Each of so many `tickets` is drawn with this `chance`.
    pub fn new(tickets: usize, chance: f64, random: &mut Generator) -> Arc<Self> {
        let tosses = (0..tickets + WINDOWS).map(|_| u8::from(random.random_bool(chance)));
        Arc::new(Lottery {
            tickets,
            tosses: Resident::new(tosses.collect()),
        })
    }

    pub fn draw(self: &Arc<Self>, random: &mut Generator) -> Draw {
        Draw {
            lottery: self.clone(),
            start: random.random_range(0..WINDOWS),
        }
    }
}

impl Draw {
    /// For each ticket, 1 if it was drawn and else 0.
    pub fn tosses(&self) -> &[u8] {
        &self.lottery.tosses.values[self.start..][..self.lottery.tickets]
    }

    /// The drawn tickets, in rising order.
    pub fn winners(&self) -> impl Iterator<Item = usize> {
        (self.tosses().iter().enumerate())
            .filter_map(|(ticket, &toss)| (toss == 1).then_some(ticket))
    }

    /// [`Self::tosses`] as a column of floats on `device`.
    pub(super) fn column(&self, device: &Device) -> Result<Tensor> {
        let all = self.lottery.tosses.on(device)?;
        all.narrow(0, self.start, self.lottery.tickets)?
            .unsqueeze(1)?
            .to_dtype(candle_core::DType::F32)
    }
}
