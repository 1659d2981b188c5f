//! Why a query has no answer.

use core::fmt;

use super::MAX_TOTAL_WEIGHT;

/// Why a query has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The workspace is too small.
    Workspace {
        /// The bytes that it must have.
        needed: usize,
    },
    /// The model has no such node.
    UnknownNode {
        /// The index that was asked for.
        node: u32,
    },
    /// A set's weights add up, in size, to more than [`MAX_TOTAL_WEIGHT`].
    TooMuchWeight,
    /// The model was trained without labels.
    NoClasses,
    /// The model has edges, and the runtime was built without its `edges` feature.
    EdgesNotBuilt,
    /// The cells were built for another model.
    ForeignCells,
}

impl Error {
    pub(super) fn check_node(node: u32, nodes: u32) -> Result<(), Self> {
        if node < nodes {
            Ok(())
        } else {
            Err(Error::UnknownNode { node })
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Workspace { needed } => write!(out, "the workspace must have {needed} bytes"),
            Error::UnknownNode { node } => write!(out, "the model has no node at index {node}"),
            Error::TooMuchWeight => write!(
                out,
                "the weights of a set may add up to at most {MAX_TOTAL_WEIGHT}"
            ),
            Error::EdgesNotBuilt => {
                out.write_str("the model has edges; build sneq-runtime with its `edges` feature")
            }
            Error::ForeignCells => out.write_str("the cells were built for another model"),
            Error::NoClasses => out.write_str("the model has no classes"),
        }
    }
}

impl core::error::Error for Error {}
