//! What both graphs share: the product with W A W, whose weights are in Q15 of (neighbours)^−½.

use crate::cluster::arena::take;
use crate::cluster::fit::Fit;
use crate::cluster::workspace::Layout;

/// The bits that the product keeps after the point. With m neighbours a hub's sum, weighted, is
/// below √(2¹⁶ · m) · 2¹⁴.
fn output_bits(layout: &Layout) -> u32 {
    if layout.neighbours < 16 { 7 } else { 4 }
}

pub(super) fn unit(layout: &Layout) -> i64 {
    i64::from((layout.neighbours as u32) << (output_bits(layout) + 16))
}

/// `add_neighbours(layout, kernel, values, sums)` adds A · `values` to `sums`.
pub(super) fn multiply(
    fit: &mut Fit,
    add_neighbours: impl FnOnce(&Layout, &[u8], &[i16], &mut [i32]),
) {
    let (layout, memory) = (&fit.layout, &mut fit.memory);
    let mut rest = layout.spectrum(memory.scratch).rest;
    let weights: &[i16] = take(&mut rest, layout.points);
    let weighted: &mut [i16] = take(&mut rest, layout.points);
    for ((weighted, &weight), &x) in weighted.iter_mut().zip(weights).zip(&*memory.per_point16) {
        let product = i32::from(weight).wrapping_mul(x.into());
        *weighted = (product.wrapping_add(1 << 14) >> 15) as i16;
    }
    add_neighbours(layout, memory.kernel, weighted, memory.per_point32);
    let down = 15 - output_bits(layout);
    for (sum, &weight) in memory.per_point32.iter_mut().zip(weights) {
        *sum = (i64::from(*sum).wrapping_mul(weight.into()) >> down) as i32;
    }
}
