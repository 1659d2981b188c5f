//! One channel of a window of interleaved samples.

/// Every `stride`th of `samples`, less their mean: so at most 65,535 in size.
#[derive(Clone, Copy)]
pub(super) struct Channel<'a> {
    samples: &'a [i16],
    stride: usize,
    /// The sum of the raw samples, of which there are at most 2¹⁵.
    pub sum: i32,
    mean: i32,
}

impl<'a> Channel<'a> {
    /// Channel `index` of `channels` in `window`, which has `rows` rows.
    #[inline(never)]
    pub fn new(window: &'a [i16], index: usize, channels: usize, rows: usize) -> Self {
        let raw = Self {
            samples: window.get(index..).unwrap_or_default(),
            stride: channels,
            sum: 0,
            mean: 0,
        };
        let sum = raw.from(0).fold(0, i32::wrapping_add);
        // Lifted above zero, where division rounds one way.
        let lifted = (sum + ((rows as i32) << 15)) as u32 + rows as u32 / 2;
        let mean = lifted.checked_div(rows as u32).unwrap_or(0) as i32 - (1 << 15);
        Self { sum, mean, ..raw }
    }

    /// The deviations from the mean, from row `row` on.
    #[inline(always)]
    pub fn from(self, row: usize) -> impl Iterator<Item = i32> {
        let mut place = row * self.stride;
        core::iter::from_fn(move || {
            let &sample = self.samples.get(place)?;
            place = place.wrapping_add(self.stride);
            Some(i32::from(sample).wrapping_sub(self.mean))
        })
    }
}
