//! Stands in for the byte-shuffle scan on cores that have none. Neither type has a value.

use core::marker::PhantomData;

use crate::retrieve::table::QueryTable;
use super::blocks::{Blocks, Survivors};

#[derive(Clone, Copy, Debug)]
pub(in crate::retrieve) enum Simd {}

impl Simd {
    pub(super) fn available() -> impl Iterator<Item = Self> {
        core::iter::empty()
    }
}

pub(in crate::retrieve) struct ShuffleTables<'a>(Simd, PhantomData<&'a mut [u8]>);

impl<'a> ShuffleTables<'a> {
    pub(super) fn new(simd: Simd, _: &'a mut [u8]) -> Self {
        match simd {}
    }

    pub(super) fn first_survivors(
        &mut self,
        _: Blocks<'_>,
        _: &QueryTable<'_>,
        _: u32,
    ) -> Option<Survivors> {
        match self.0 {}
    }
}
