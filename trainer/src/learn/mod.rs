//! Training: from a [`Dataset`](crate::Dataset) to a model's bytes, and adding nodes to that model later.
//!
//! [`train_with`] gives a model, and an [`Encoder`] on request. An [`Extender`] takes both and codes new nodes.
//! A [`Predecessor`] lets a new model keep an old one's indices, [`Checkpoints`] let a stopped run go on, and
//! [`pack`] codes vectors from elsewhere.
//!
//! The work runs on the current `rayon` pool, so `ThreadPool::install` bounds it. The exception is candle's
//! elementwise operations on large tensors, whose own threads spin while they wait. Start the program with
//! `CANDLE_NUM_THREADS=1` to turn those off, as the `sneq` command does.

mod assemble;
mod attributes;
mod checkpoints;
pub(crate) mod classes;
mod contest;
pub(crate) mod direction;
pub(crate) mod embedding;
mod encoder;
mod evidence;
mod extend;
mod link_rule;
mod links;
mod ops;
mod order;
mod pack;
mod paper;
pub(crate) mod partners;
mod popular;
mod predecessor;
mod prefetch;
pub(crate) mod quantise;
mod ridge;
mod room;
mod semantic;
mod settings;
pub(crate) mod task;
#[cfg(test)]
mod tests;
pub(crate) mod training;
mod trials;
mod tuned;
mod validation;

pub use checkpoints::Checkpoints;
pub use encoder::Encoder;
pub use extend::{ExtendedModel, Extender};
pub use pack::{Metric, PackSettings, pack};
pub use predecessor::Predecessor;
pub(crate) use settings::RecipePart;
pub use settings::{Backend, CodeSize, LinkCount, Recipe, Settings};
pub use training::{TrainedModel, train, train_with};
