//! Points that a function fetches, as from external flash.

use super::dot::strip_products;
use super::interface::{Source, Strip};
use crate::cluster::error::Error;
use crate::fixed::{row_mut, split};

/// Points that the caller's function fetches, as from flash that is not memory-mapped.
///
/// It keeps a strip in its buffer, so building a kernel fetches one point for every eight pairs.
pub struct Reader<'a, F> {
    count: usize,
    cache: StripCache<'a>,
    fetch: F,
}

impl<'a> Reader<'a, ()> {
    /// The length of the buffer for points of `dims` values.
    pub const fn buffer_len(dims: usize) -> usize {
        dims.saturating_mul(Strip::POINTS + 1)
    }
}

impl<'a, F: FnMut(usize, &mut [i16])> Reader<'a, F> {
    /// `count` points of `dims` values, where `fetch(index, values)` writes one to `values`.
    pub fn new(count: usize, dims: usize, buffer: &'a mut [i16], fetch: F) -> Result<Self, Error> {
        let cache = StripCache::new(dims, buffer)?;
        Ok(Self {
            count,
            cache,
            fetch,
        })
    }
}

impl<F: FnMut(usize, &mut [i16])> Source for Reader<'_, F> {
    fn count(&self) -> usize {
        self.count
    }

    fn dims(&self) -> usize {
        self.cache.other.len()
    }

    fn read(&mut self, index: usize, values: &mut [i16]) {
        (self.fetch)(index, values);
    }

    fn products(&mut self, strip: Strip, other: usize) -> [i64; Strip::POINTS] {
        self.cache
            .products(strip, other, self.count, &mut self.fetch)
    }
}

/// The values of one strip and of one other point.
pub(super) struct StripCache<'a> {
    other: &'a mut [i16],
    strip: &'a mut [i16],
    first: Option<usize>,
}

impl<'a> StripCache<'a> {
    pub fn new(dims: usize, buffer: &'a mut [i16]) -> Result<Self, Error> {
        let length = Reader::buffer_len(dims);
        let needed = length.saturating_mul(size_of::<i16>());
        let buffer = buffer.get_mut(..length);
        let (other, strip) = split(buffer.ok_or(Error::WorkspaceTooSmall { needed })?, dims);
        let first = None;
        Ok(Self {
            other,
            strip,
            first,
        })
    }

    pub fn forget(&mut self) {
        self.first = None;
    }

    pub fn products(
        &mut self,
        strip: Strip,
        other: usize,
        count: usize,
        fetch: &mut dyn FnMut(usize, &mut [i16]),
    ) -> [i64; Strip::POINTS] {
        if self.first.replace(strip.first) != Some(strip.first) {
            for (lane, index) in (strip.first..count).take(Strip::POINTS).enumerate() {
                fetch(index, row_mut(self.strip, lane, self.other.len()));
            }
        }
        fetch(other, self.other);
        strip_products(self.strip, self.other, strip.narrow)
    }
}
