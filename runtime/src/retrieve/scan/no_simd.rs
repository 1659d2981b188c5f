//! Stands in for the byte-shuffle scan on cores that have none. Neither type has a value.

use core::marker::PhantomData;

use super::blocks::Blocks;
use crate::retrieve::ranking::Ranking;
use crate::retrieve::table::QueryTable;

#[derive(Clone, Copy, Debug)]
pub(in crate::retrieve) enum Simd {}

impl Simd {
    pub(super) fn available() -> impl Iterator<Item = Self> {
        core::iter::empty()
    }
}

pub(in crate::retrieve) struct ShuffleTables<'a>(Simd, PhantomData<&'a mut [u8]>);

impl<'a> ShuffleTables<'a> {
    pub(super) fn new(simd: Simd, _: &QueryTable<'_>, _: &'a mut [u8]) -> Self {
        match simd {}
    }

    pub(super) fn scan<'r, 'hits>(
        &mut self,
        _: &mut Ranking<'r, 'hits>,
        _: Blocks<'_>,
        _: impl Fn(&mut Ranking<'r, 'hits>, usize),
    ) {
        match self.0 {}
    }
}
