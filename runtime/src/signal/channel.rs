//! One channel of a window of interleaved samples.

use crate::fixed::at;

/// Sample `index` of every row of `window`, less their mean: so at most 65,535 in size.
#[derive(Clone, Copy)]
pub(super) struct Channel<'a> {
    window: &'a [i16],
    index: usize,
    channels: u16,
    /// The sum of the raw samples, of which there are at most 2¹⁵.
    pub sum: i32,
    mean: i32,
}

impl<'a> Channel<'a> {
    /// Channel `index` of `channels` in `window`, which has `rows` rows.
    #[inline(never)]
    pub fn new(window: &'a [i16], index: usize, channels: usize, rows: usize) -> Self {
        let raw = Self {
            window,
            index,
            channels: channels as u16,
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
        let mut place = row * usize::from(self.channels) + self.index;
        core::iter::from_fn(move || {
            let &sample = self.window.get(place)?;
            place = place.wrapping_add(self.channels.into());
            Some(i32::from(sample).wrapping_sub(self.mean))
        })
    }

    /// The same two by two. The check here spares a loop over them any other.
    #[inline(always)]
    pub fn pairs_from(self, row: usize) -> Option<impl Iterator<Item = [i32; 2]>> {
        let (channels, index) = (usize::from(self.channels), self.index);
        let rows = self
            .window
            .get(row * channels..)
            .filter(|_| index < channels)?;
        let deviation =
            move |rows: &[i16], place| i32::from(at(rows, place)).wrapping_sub(self.mean);
        let pairs = rows.chunks_exact(2 * channels.max(1));
        Some(pairs.map(move |rows| [deviation(rows, index), deviation(rows, channels + index)]))
    }

    /// The sum of the products of its deviations with those of `other`, a channel of the same window.
    #[inline(never)]
    pub fn product(self, other: Self) -> i64 {
        let channels = usize::from(self.channels);
        if self.index >= channels || other.index >= channels {
            return 0;
        }
        let deviation =
            |row: &[i16], of: Self| i64::from(i32::from(at(row, of.index)).wrapping_sub(of.mean));
        (self.window.chunks_exact(channels)).fold(0, |sum: i64, row| {
            sum.wrapping_add(deviation(row, self).wrapping_mul(deviation(row, other)))
        })
    }
}
