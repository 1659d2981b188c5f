//! Training on part of a graph and testing on the rest, beside baselines. `docs/evaluation.md` has the protocol.

mod evaluation;
mod exam;
mod figures;
mod methods;
mod metrics;
#[cfg(test)]
mod new_nodes;
mod protocol;
mod split;

pub use evaluation::{Evaluation, evaluate};
pub use figures::{Measurement, MethodFigures};
pub use protocol::Protocol;
pub use split::SPLIT_FILES;
