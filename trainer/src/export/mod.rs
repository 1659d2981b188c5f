//! A model in the forms that programmers, bootloaders and compilers take.

mod fit;
mod image;
mod source;

use std::borrow::Cow;

use anyhow::Result;
use sneq_formats::model::{Model, ModelParts};

pub use fit::Room;
pub(crate) use image::{hex, uf2};
pub(crate) use source::{Linkage, c_array, rust_module};

/// The file of `model` without its nodes' names and display names. Classes keep theirs.
pub(crate) fn without_names<'a>(model: &Model<'a>) -> Result<Cow<'a, [u8]>> {
    if !model.has_names() && model.display_names().is_none() {
        return Ok(model.as_bytes().into());
    }
    let mut parts = ModelParts::from(model);
    (parts.names, parts.display_names) = (None, None);
    Ok(parts.to_bytes()?.into())
}
