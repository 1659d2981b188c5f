//! Taking nodes out of a model's lists, and putting them back.

use sneq_formats::model::{Gone, ModelParts};

use super::lists::NodeList;
use crate::error::Result;
use crate::model_file::ModelFile;
use crate::names::Side;
use crate::progress::Progress;

impl ModelFile {
    /// This model with `nodes` never recommended, here or in any that is trained from it. They keep their indices, and
    /// still count in a history.
    pub fn remove(&self, nodes: &NodeList, progress: Progress<'_>) -> Result<ModelFile> {
        self.edit(nodes, progress, |parts, node| {
            parts.standing.gone.insert(node, Gone::Removed)
        })
    }

    /// This model with `nodes` recommended again.
    pub fn restore(&self, nodes: &NodeList, progress: Progress<'_>) -> Result<ModelFile> {
        self.edit(nodes, progress, |parts, node| {
            parts.standing.gone.remove(&node)
        })
    }

    fn edit(
        &self,
        nodes: &NodeList,
        progress: Progress<'_>,
        change: fn(&mut ModelParts, u32) -> Option<Gone>,
    ) -> Result<ModelFile> {
        let mut parts = self.editable()?;
        let found = nodes.find(self.directory(), Side::Target, progress)?;
        // A list of withdrawn products may have some that never sold. A name that was typed is meant.
        let nodes = match nodes {
            NodeList::File(_) => {
                found.warn(progress);
                found.nodes
            }
            _ => found.all()?,
        };
        for node in nodes {
            change(&mut parts, node);
        }
        ModelFile::from_bytes(parts.to_bytes()?)
    }
}
