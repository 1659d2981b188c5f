//! What a monitor was asked to be, which stays the same when it is refitted.

use super::framing::Framing;

/// The most states of a monitor.
pub const MAX_STATES: usize = 32;
/// The highest rate of false alarms that can be asked for, in millionths.
pub const MAX_FALSE_ALARMS: u32 = 500_000;

/// What a monitor was asked to be. Refits keep it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description<'a> {
    /// How the stream is cut into windows.
    pub framing: Framing,
    /// Rows a second, or 0 if unknown. No answer depends on it.
    pub rate: u32,
    /// The share of normal windows that may raise the alarm: 1 to [`MAX_FALSE_ALARMS`] millionths.
    pub false_alarms: u32,
    /// The states to find at first, up to [`MAX_STATES`], or 0 to choose their number.
    pub clusters: u8,
    /// For each channel, the offset and then the gain that turn a recording's value into a sample,
    /// as little-endian floats. Empty if values are samples already. The runtime only carries it.
    pub scale: &'a [[[u8; 4]; 2]],
}

impl<'a> Description<'a> {
    /// The length of the `monitor` section.
    pub(super) const BYTES: usize = 24;

    /// An unknown rate, 1% of false alarms, as many states as there are, and no scale.
    pub const fn new(framing: Framing) -> Self {
        Self {
            framing,
            rate: 0,
            false_alarms: 10_000,
            clusters: 0,
            scale: &[],
        }
    }

    /// With this [`rate`](field@Self::rate).
    pub const fn with_rate(self, rate: u32) -> Self {
        Self { rate, ..self }
    }

    /// With these [`false_alarms`](field@Self::false_alarms).
    pub const fn with_false_alarms(self, false_alarms: u32) -> Self {
        Self {
            false_alarms,
            ..self
        }
    }

    /// With these [`clusters`](field@Self::clusters).
    pub const fn with_clusters(self, clusters: u8) -> Self {
        Self { clusters, ..self }
    }

    /// With this [`scale`](field@Self::scale).
    pub const fn with_scale<'b>(self, scale: &'b [[[u8; 4]; 2]]) -> Description<'b> {
        Description {
            framing: self.framing,
            rate: self.rate,
            false_alarms: self.false_alarms,
            clusters: self.clusters,
            scale,
        }
    }

    /// Whether every field is within its limits.
    pub const fn is_valid(&self) -> bool {
        matches!(self.false_alarms, 1..=MAX_FALSE_ALARMS)
            && self.clusters as usize <= MAX_STATES
            && (self.scale.is_empty() || self.scale.len() == self.framing.channels())
    }

    pub(crate) fn read(section: &[u8], scale: &'a [u8]) -> Option<Self> {
        let fields: [[u8; 4]; 6] = *bytemuck::try_from_bytes(section).ok()?;
        let [channels, window, hop, rate, false_alarms, clusters] = fields.map(u32::from_le_bytes);
        let framing = match (window, hop) {
            (1, 1) => Framing::points(channels as usize),
            _ => Framing::windows(channels as usize, window as usize, hop as usize),
        };
        Some(Self {
            framing: framing?,
            rate,
            false_alarms,
            clusters: clusters.try_into().ok()?,
            scale: bytemuck::try_cast_slice(scale).ok()?,
        })
        .filter(Self::is_valid)
    }

    pub(crate) fn section(&self) -> [[u8; 4]; 6] {
        let framing = self.framing;
        [
            framing.channels() as u32,
            framing.window() as u32,
            framing.hop() as u32,
            self.rate,
            self.false_alarms,
            self.clusters.into(),
        ]
        .map(u32::to_le_bytes)
    }
}
