//! What keeps a node's index the same from one model to the next.

use sneq_formats::message::checksum;
use sneq_formats::model::ModelParts;

use crate::error::{Result, require};
use crate::model_file::ModelFile;

/// Each node's name, which is its index if the model stores none.
pub(crate) fn names(model: &ModelParts) -> Vec<String> {
    let indices = || (0..model.nodes()).map(|node| node.to_string()).collect();
    model.names.clone().unwrap_or_else(indices)
}

/// The CRC-32 of the number of users, and then of each name after its length.
fn stamp_of(model: &ModelParts) -> u32 {
    let mut bytes = model.users.to_le_bytes().to_vec();
    for name in names(model) {
        bytes.extend((name.len() as u32).to_le_bytes());
        bytes.extend(name.as_bytes());
    }
    checksum(&bytes)
}

/// Ends the model's stamps with that of the nodes it has now.
pub(crate) fn stamp(model: &mut ModelParts) {
    model.stamps.push(stamp_of(model));
    model.stamps.dedup();
}

impl ModelFile {
    /// The parts of a model that is to keep this one's indices. It needs the names, to tell which nodes are the same.
    pub(crate) fn editable(&self) -> Result<ModelParts> {
        let mut parts = ModelParts::from(self.view());
        if parts.stamps.is_empty() {
            // Such a model goes by its checksum, and a device may hold it with or without its names.
            parts.stamps = vec![self.without_names()?.view().stamp(), self.view().stamp()];
            stamp(&mut parts);
        }
        require!(parts.stamps.last() == Some(&stamp_of(&parts)), Model,
            "{self} was saved without its names, so its nodes cannot be told apart"; "name the copy that has them");
        Ok(parts)
    }
}
