//! Models on the host: their files, their names, and allocating wrappers round the runtime.

mod file;
mod npy;
mod recommender;
mod shortcut;

// Transitional.
pub(crate) use crate::names::{Directory, Side};
pub(crate) use crate::recommender::Recommender;
pub(crate) use file::ModelFile;
pub(crate) use npy::vectors_as_npy;
pub(crate) use recommender::top_k_of_each;
pub(crate) use shortcut::Shortcut;
