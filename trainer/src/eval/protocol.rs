//! How a graph is split, and what is tested on it.

use crate::error::{Result, require};

/// The settings of [`evaluate`](super::evaluate). Start from the default and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Protocol {
    /// The number of seeds, from that of the training settings on, each with a split of its own. 1 by default.
    pub runs: usize,
    /// The share of the labelled nodes whose labels training sees. 0.1 by default.
    pub label_share: f64,
    /// Sets the test pairs aside unused, and tests on other held-out pairs, to choose settings by.
    pub spare_test: bool,
    /// Tests the baselines too, as by default. On a large graph they take minutes.
    pub baselines: bool,
}

impl Default for Protocol {
    fn default() -> Self {
        Protocol {
            runs: 1,
            label_share: 0.1,
            spare_test: false,
            baselines: true,
        }
    }
}

impl Protocol {
    pub(super) fn check(&self) -> Result<()> {
        let share = self.label_share;
        require!(self.runs > 0, Settings, "there is no run to evaluate"; "<runs> must be at least 1");
        require!(0.0 < share && share < 1.0, Settings, "{share} of the labels cannot be shown";
            "<label_share> must be above 0 and below 1");
        Ok(())
    }
}
