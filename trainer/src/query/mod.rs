//! Models on the host: their files, their names, and allocating wrappers round the runtime.

mod directory;
mod file;
mod npy;
mod recommender;
mod shortcut;

pub(crate) use directory::{Directory, Side};
pub(crate) use file::ModelFile;
pub(crate) use npy::vectors_as_npy;
pub(crate) use recommender::{Recommender, top_k_of_each};
pub(crate) use shortcut::Shortcut;
