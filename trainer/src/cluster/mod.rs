//! Clustering on the host: the runtime's own code, fed by threads and SIMD.
//!
//! Floats become integers once, in [`Data`]. From there on every sum is exact, so a device that is
//! given the same integers and the same [`Recipe`] finds the same labels.

mod agreement;
mod choice;
mod data;
mod fast;
mod figure;
mod graph;
mod recipe;
mod run;
mod scaling;
#[cfg(test)]
mod tests;

pub(crate) use agreement::Agreement;
pub(crate) use choice::cluster;
pub(crate) use data::{Data, Integers};
pub(crate) use figure::figure;
pub(crate) use recipe::{Family, Recipe, Request};
pub(crate) use run::Clustering;
