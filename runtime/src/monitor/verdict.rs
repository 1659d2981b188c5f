//! What a monitor says of one window.

use sneq_formats::message::Finding;
use sneq_formats::monitor::{Feature, Framing, Monitor};

use super::distance::{Nearest, nearest};
use crate::fixed::{divide, root};

/// A prototype that is this near to the end of the range was made from clipped values itself.
const NEAR_THE_LIMIT: i16 = 16;

/// What a monitor says of one window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Verdict {
    /// The state of the nearest prototype.
    pub state: u8,
    /// The distance to that prototype, in thousandths of the distance at which the alarm is raised.
    pub novelty: u32,
    /// Whether the novelty is above [`THRESHOLD`](Self::THRESHOLD). A [`Hold`](super::Hold) delays it.
    pub alarm: bool,
    /// Where the window differs most from that prototype.
    pub unusual: Unusual,
}

/// The feature in which a window differs most from what is normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Unusual {
    /// Its place among the window's features.
    pub index: u8,
    /// The channel, from 0.
    pub channel: u8,
    /// What is measured there.
    pub feature: Feature,
    /// How far it is above normal, in the feature's own steps.
    pub excess: i16,
}

/// The verdict on a window's `features`. `None` unless they are as many as the monitor's framing gives.
pub fn judge(monitor: &Monitor<'_>, features: &[i8]) -> Option<Verdict> {
    let nearest = nearest(monitor.prototypes(), features, |_, _| true)?;
    Verdict::new(monitor.framing(), features, &nearest)
}

impl Verdict {
    /// The highest novelty that raises no alarm.
    pub const THRESHOLD: u32 = 1000;

    pub(super) fn new(framing: Framing, features: &[i8], nearest: &Nearest) -> Option<Self> {
        let prototype = &nearest.prototype;
        if features.len() != prototype.centre.len() {
            return None;
        }
        let (mut place, mut excess, mut is_clipped) = (0, 0_i16, false);
        for (index, (&value, &normal)) in features.iter().zip(prototype.centre).enumerate() {
            let gap = i16::from(value) - i16::from(normal);
            if gap.abs() > excess.abs() {
                (place, excess) = (index, gap);
            }
            is_clipped |= matches!(value, i8::MIN | i8::MAX) && gap.abs() > NEAR_THE_LIMIT;
        }
        // Rounded up, so that it passes the threshold exactly when the distance passes the reach.
        let scaled = i64::from(nearest.distance) * i64::from(Self::THRESHOLD).pow(2);
        let novelty = match scaled {
            0 => 0,
            _ => root(divide(scaled - 1, prototype.reach.into())) as u32 + 1,
        };
        // A point's value may lie any way beyond where it was clipped.
        let novelty =
            novelty.max(2 * Self::THRESHOLD * u32::from(is_clipped && framing.is_points()));
        let finding = Finding {
            state: prototype.state,
            novelty,
            alarm: novelty > Self::THRESHOLD,
            feature: place as u8,
            excess,
        };
        Self::from_finding(finding, framing)
    }

    /// As a device sent it. `None` if `framing` has no such feature.
    pub fn from_finding(finding: Finding, framing: Framing) -> Option<Self> {
        let (channel, feature) = framing.feature(finding.feature.into())?;
        Some(Self {
            state: finding.state,
            novelty: finding.novelty,
            alarm: finding.alarm,
            unusual: Unusual {
                index: finding.feature,
                channel: channel as u8,
                feature,
                excess: finding.excess,
            },
        })
    }
}

impl From<Verdict> for Finding {
    fn from(verdict: Verdict) -> Self {
        Self {
            state: verdict.state,
            novelty: verdict.novelty,
            alarm: verdict.alarm,
            feature: verdict.unusual.index,
            excess: verdict.unusual.excess,
        }
    }
}
