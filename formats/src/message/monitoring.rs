//! A monitor as it is asked for, and what it says of a window.

use serde::{Deserialize, Serialize};

use crate::monitor::Description;

/// A [`Description`] on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson<'a> {
    /// The bytes of a file's `monitor` section.
    description: &'a [u8],
    /// Those of its `scale` section.
    scale: &'a [u8],
}

impl<'a> Lesson<'a> {
    /// The most channels whose scale fits in a frame.
    pub const MAX_SCALED_CHANNELS: usize = 31;

    /// `section` is room for the description's bytes.
    pub fn new(description: &Description<'a>, section: &'a mut [u8; 24]) -> Self {
        *section = bytemuck::cast(description.section());
        Self {
            description: section,
            scale: description.scale.as_flattened().as_flattened(),
        }
    }

    /// `None` if a field is beyond its limits.
    pub fn description(&self) -> Option<Description<'a>> {
        Description::read(self.description, self.scale)
    }
}

/// What a device says of one window: the runtime's `Verdict`, with its unusual feature by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Finding {
    /// The state.
    pub state: u8,
    /// In thousandths of the threshold.
    pub novelty: u32,
    /// Whether the alarm is raised.
    pub alarm: bool,
    /// The index of the most unusual feature.
    pub feature: u8,
    /// How far that is above normal.
    pub excess: i16,
}
