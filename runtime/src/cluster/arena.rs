//! Carving aligned arrays out of the caller's bytes.

use bytemuck::Pod;

use crate::fixed::split;

/// Every array starts at a multiple of this many bytes.
pub(crate) const ALIGNMENT: usize = 8;

/// The bytes that `count` values of `T` take, with the padding after them.
pub(crate) const fn span<T>(count: usize) -> usize {
    // `next_multiple_of` branches, which over all arrays costs a small core 200 bytes of flash.
    (count * size_of::<T>() + ALIGNMENT - 1) & !(ALIGNMENT - 1)
}

/// Takes `count` values from the front of `bytes`, which is aligned and stays so.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn take<'m, T: Pod>(bytes: &mut &'m mut [u8], count: usize) -> &'m mut [T] {
    let (front, rest) = split(core::mem::take(bytes), span::<T>(count));
    *bytes = rest;
    cast(split(front, count * size_of::<T>()).0)
}

/// `values` as another type, or nothing if they are not aligned for it.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn cast<A: Pod, B: Pod>(values: &mut [A]) -> &mut [B] {
    bytemuck::try_cast_slice_mut(values).unwrap_or_default()
}

/// [`cast`], to read only.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn view<A: Pod, B: Pod>(values: &[A]) -> &[B] {
    bytemuck::try_cast_slice(values).unwrap_or_default()
}

/// `bytes` from their first aligned one, which is at most seven on.
pub(crate) fn aligned(bytes: &mut [u8]) -> &mut [u8] {
    let padding = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
    split(bytes, padding).1
}
