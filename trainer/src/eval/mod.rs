//! Training on part of a graph and testing on the rest, beside baselines. `docs/evaluation.md` has the protocol.

mod evaluation;
mod exam;
mod figures;
mod methods;
mod metrics;
mod neighbours;
#[cfg(test)]
mod new_nodes;
mod pasts;
mod protocol;
mod split;
mod test_pairs;
mod verdict;

pub use evaluation::{Evaluation, evaluate};
pub use figures::{Measurement, MethodFigures};
pub use protocol::{Protocol, SplitRule};
pub use split::SPLIT_FILES;
