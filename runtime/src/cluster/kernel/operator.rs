//! What the eigensolver and new points need of a kernel.

use crate::cluster::fit::Fit;
use crate::cluster::source::Source;
use crate::cluster::workspace::Layout;

/// One kernel's code. It is reached only through a `Kernel`, so an unused one is not linked.
pub(in crate::cluster) trait Operator: Sync {
    /// One step of building, from a cleared cursor on. Returns whether it was the last.
    fn build(&self, fit: &mut Fit, source: &mut dyn Source) -> bool;

    /// One step of adding K · `per_point16` to `per_point32`, from a cleared cursor and a cleared `per_point32` on.
    /// Returns whether it was the last.
    fn multiply(
        &self,
        fit: &mut Fit,
        source: &mut dyn Source,
        workers: Option<&mut dyn Workers>,
    ) -> bool;

    /// The most bits that the values of `per_point16` may have if the product is to fit `per_point32`.
    fn input_bits(&self, layout: &Layout) -> i32;

    /// What an eigenvalue of 1 is in the integers that `multiply` works with, in Q16.
    fn unit(&self, fit: &Fit) -> i64;

    /// The entry for a new point's `product` with point `other`, in Q16. A graph has none.
    fn new_entry(&self, _fit: &Fit, _product: i32, _other: usize) -> i64 {
        0
    }

    /// Gives points that took no part in the products their entries of the eigenvectors.
    fn complete_vectors(&self, _fit: &mut Fit) {}

    /// One step of improving k-means' labels, from a cleared cursor on. Returns whether it was the last.
    fn settle(&self, _fit: &mut Fit, _source: &mut dyn Source) -> bool {
        true
    }

    /// Gives `point` the label of an earlier point that is identical, where they could differ.
    fn join_twin(&self, _fit: &mut Fit, _source: &mut dyn Source, _point: usize) {}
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
