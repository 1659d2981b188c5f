//! What the user asks of a monitor.

use sneq_formats::monitor::{Framing, MAX_STATES};
use sneq_input::{Recording, message};

use crate::error::{Error, Result};

/// How to make a monitor.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MonitorOptions {
    /// The rows in a window, from 8 to 32,768. With none, each row is already a point.
    pub window: Option<usize>,
    /// The rows from one window's start to the next one's. By default, a window.
    pub hop: Option<usize>,
    /// How many states to find, at most 32, or 0 for as many as there are.
    pub clusters: u8,
    /// The percentage of normal windows that may raise the alarm.
    pub false_alarms: f64,
    /// The RAM that a device has to learn in. By default, enough for 1,024 windows.
    pub ram: Option<usize>,
    /// Rows a second, for recordings that do not state it.
    pub rate: Option<u32>,
    /// Give every column of points the same spread.
    pub standardise: bool,
}

impl MonitorOptions {
    /// As many states as there are and 1% of false alarms, in windows of this length.
    pub fn new(window: impl Into<Option<usize>>) -> Self {
        MonitorOptions {
            window: window.into(),
            hop: None,
            clusters: 0,
            false_alarms: 1.0,
            ram: None,
            rate: None,
            standardise: false,
        }
    }

    /// Fails if a setting is out of range, or contradicts another.
    pub fn check(&self) -> Result<()> {
        let advice = match (self.window, self.hop) {
            (Some(window), _) if Framing::windows(1, window, 1).is_none() => {
                "give <window> from 8 to 32768 rows"
            }
            (Some(window), Some(hop)) if Framing::windows(1, window, hop).is_none() => {
                "give <hop> from 1 to 16777216 rows"
            }
            (None, Some(_)) => "<hop> goes with <window>",
            (Some(_), _) if self.standardise => {
                "leave out <standardise>: the features of a window do not depend on units"
            }
            _ if usize::from(self.clusters) > MAX_STATES => "give <clusters> from 1 to 32",
            _ if !(1e-4..=50.0).contains(&self.false_alarms) => {
                "give <false_alarms> a percentage from 0.0001 to 50"
            }
            _ if self.rate == Some(0) => "give a <rate> above 0",
            _ => return Ok(()),
        };
        Err(Error::Settings(
            message!("these settings cannot be used"; advice),
        ))
    }

    pub(super) fn framing(&self, recording: &Recording) -> Result<Framing> {
        self.check()?;
        let Recording { name, channels, .. } = recording;
        let (framing, limit, advice) = match self.window {
            Some(window) => (
                Framing::windows(*channels, window, self.hop.unwrap_or(window)),
                Framing::MAX_CHANNELS,
                "save it with a row a sample and a column a channel, or choose <columns>",
            ),
            None => (
                Framing::points(*channels),
                Framing::MAX_FEATURES,
                "choose <columns>, or save a row a sample and give <window>",
            ),
        };
        framing.ok_or_else(|| {
            Error::Settings(
                message!("{name} has {channels} values a row, and the limit is {limit}"; advice),
            )
        })
    }
}

/// How to watch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WatchOptions {
    /// The windows in a row that must agree before the state or the alarm changes. By default, 1.
    pub hold: u16,
    /// Whether to go on learning from normal windows.
    pub learn: bool,
    /// The RAM that a device has to learn in. By default, enough for 1,024 windows.
    pub ram: Option<usize>,
}

impl Default for WatchOptions {
    fn default() -> Self {
        WatchOptions {
            hold: 1,
            learn: false,
            ram: None,
        }
    }
}
