//! The kernels: how each is built, multiplied by a vector, and extended to a new point.

mod coding;
mod linear;
mod neighbours;
mod product;
mod strips;

pub(super) use coding::{BINARY, QUANTISED_2, QUANTISED_3, QUANTISED_4, SIGN, SPARSE};
pub(super) use linear::Linear;
pub(super) use neighbours::{NEIGHBOURS, Neighbours, lists as neighbour_lists, vote};
pub(super) use strips::{header_bytes, indexed_bytes, strip_rows};

use super::job::Job;
use super::source::Source;
use super::workspace::Layout;

/// One kernel's code. It is reached only through a `Kernel`, so an unused one is not linked.
pub(super) trait Form: Sync {
    /// One step of building, from a cleared cursor on. Returns whether it was the last.
    fn build(&self, job: &mut Job, source: &mut dyn Source) -> bool;

    /// One step of adding K · `short` to `wide`, from a cleared cursor and a cleared `wide` on.
    /// Returns whether it was the last.
    fn multiply(
        &self,
        job: &mut Job,
        source: &mut dyn Source,
        workers: Option<&mut dyn Workers>,
    ) -> bool;

    /// The most bits that the values of `short` may have if the product is to fit `wide`.
    fn input_bits(&self, layout: &Layout) -> i32;

    /// What an eigenvalue of 1 is in the integers that `multiply` works with, in Q16.
    fn unit(&self, job: &Job) -> i64;

    /// The entry for a new point's `product` with point `other`, in Q16. A graph has none.
    fn new_entry(&self, _job: &Job, _product: i32, _other: usize) -> i64 {
        0
    }

    /// Gives `point` the label of an earlier point that is identical, where they could differ.
    fn join_twin(&self, _job: &mut Job, _source: &mut dyn Source, _point: usize) {}
}

/// A share of a product: `part(index, count, sums)` adds part `index` of `count` to `sums`.
pub type Part<'a> = dyn Fn(usize, usize, &mut [i32]) + Sync + 'a;

/// Threads that share the products with a stored kernel. The sums are exact, so the labels do not
/// depend on how many there are.
pub trait Workers {
    /// Picks a count, runs every part of that count, each on zeros of its own or on `sums`, and
    /// leaves their total in `sums`.
    fn add_up(&mut self, sums: &mut [i32], part: &Part);
}
