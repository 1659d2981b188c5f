//! How a stream of samples is cut into windows, and what is measured in each.

/// The samples in one Fourier transform. Bin b is at b / `FRAME` of the sample rate.
pub const FRAME: usize = 128;

/// How a stream is cut into windows. It fixes the features too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Framing {
    channels: u16,
    window: u16,
    hop: u32,
}

/// What one number of a window's features measures, in one channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Feature {
    /// The power in a band, in quarters of a doubling (0.75 dB).
    Band {
        /// The band's first bin: see [`FRAME`].
        from: u8,
        /// The bin after its last.
        to: u8,
    },
    /// The size of the mean against the variation about it: a tilt, or a steady load.
    Level,
    /// How much of the variation comes in spikes.
    Spikiness,
    /// The correlation with the channel before, which for the first is the last.
    Coupling,
    /// The sample itself, where each row is already a point.
    Value,
}

impl Framing {
    /// The shortest window, in samples of one channel.
    pub const MIN_WINDOW: usize = 8;
    /// The longest window.
    pub const MAX_WINDOW: usize = 1 << 15;
    /// The most channels of a signal that is cut into windows.
    pub const MAX_CHANNELS: usize = 32;
    /// The most features of a window, and so the most values of a point.
    pub const MAX_FEATURES: usize = 256;

    /// Windows of `window` rows of `channels` samples, one starting every `hop` rows. `None` beyond
    /// the limits, or for a hop outside 1 to 2²⁴.
    pub const fn windows(channels: usize, window: usize, hop: usize) -> Option<Self> {
        let fits = matches!(channels, 1..=Self::MAX_CHANNELS)
            && matches!(window, Self::MIN_WINDOW..=Self::MAX_WINDOW)
            && matches!(hop, 1..=0x100_0000);
        Self::new_if(fits, channels, window, hop)
    }

    /// Rows that are already points of `values` features each, from −128 to 127.
    pub const fn points(values: usize) -> Option<Self> {
        Self::new_if(matches!(values, 1..=Self::MAX_FEATURES), values, 1, 1)
    }

    const fn new_if(fits: bool, channels: usize, window: usize, hop: usize) -> Option<Self> {
        if !fits {
            return None;
        }
        Some(Self {
            channels: channels as u16,
            window: window as u16,
            hop: hop as u32,
        })
    }

    /// The samples in a row.
    pub const fn channels(self) -> usize {
        self.channels as usize
    }

    /// The rows in a window: 1 for points.
    pub const fn window(self) -> usize {
        self.window as usize
    }

    /// The rows from one window's start to the next one's.
    pub const fn hop(self) -> usize {
        self.hop as usize
    }

    /// Whether each row is already a point.
    pub const fn is_points(self) -> bool {
        self.window == 1
    }

    /// The bins at which bands meet. More channels get fewer bands, which leaves room for prototypes.
    pub const fn band_edges(self) -> &'static [u8] {
        match self.channels {
            ..=2 => &[
                0, 2, 4, 7, 10, 13, 16, 20, 24, 28, 32, 37, 42, 47, 52, 58, 64,
            ],
            3..=4 => &[0, 2, 5, 10, 17, 26, 37, 50, 64],
            5.. => &[0, 2, 5, 12, 28, 64],
        }
    }

    /// The features of one channel: its bands, level, spikiness and, among several, coupling.
    pub const fn features_per_channel(self) -> usize {
        if self.is_points() {
            1
        } else {
            self.band_edges().len() + 1 + (self.channels > 1) as usize
        }
    }

    /// The features of a window, which come channel after channel.
    pub const fn features(self) -> usize {
        self.features_per_channel() * self.channels()
    }

    /// The channel of feature `index`, and what it measures there.
    pub fn feature(self, index: usize) -> Option<(usize, Feature)> {
        let each = self.features_per_channel();
        let (channel, place) = (index.checked_div(each)?, index.checked_rem(each)?);
        let feature = match self.band_edges().get(place..) {
            _ if self.is_points() => Feature::Value,
            Some(&[from, to, ..]) => Feature::Band { from, to },
            Some([_]) => Feature::Level,
            Some([]) => Feature::Spikiness,
            None => Feature::Coupling,
        };
        (channel < self.channels()).then_some((channel, feature))
    }
}
