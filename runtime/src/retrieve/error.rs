//! Why a query has no answer.

/// The sum of a set's |weight| may not pass this, so that its summed vector fits 32 bits.
pub const MAX_TOTAL_WEIGHT: u32 = (1 << 18) - 1;

/// Why a query has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The workspace is too small.
    #[error("the workspace must have {needed} bytes")]
    Workspace {
        /// The bytes that it must have.
        needed: usize,
    },
    /// The model has no such node.
    #[error("the model has no node at index {node}")]
    UnknownNode {
        /// The index that was asked for.
        node: u32,
    },
    /// A set's weights add up, in size, to more than [`MAX_TOTAL_WEIGHT`].
    #[error("the weights of a set may add up to at most {MAX_TOTAL_WEIGHT}")]
    TooMuchWeight,
    /// The model was trained without labels.
    #[error("the model has no classes")]
    NoClasses,
    /// The model has edges, and the runtime was built without its `edges` feature.
    #[error("the model has edges; build sneq-runtime with its `edges` feature")]
    EdgesNotBuilt,
    /// The cells were built for another model.
    #[error("the cells were built for another model")]
    ForeignCells,
    /// The model has an order or links, and the runtime was built without its `links` feature.
    #[error("the model has an order or links; build sneq-runtime with its `links` feature")]
    LinksNotBuilt,
    /// The history is empty, and the model does not say what is popular.
    #[error("there is no history, and the model does not say what is popular")]
    NothingPopular,
    /// A vector does not have the model's number of values.
    #[error("a vector must have {dims} values")]
    VectorLength {
        /// The values that it must have.
        dims: usize,
    },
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
