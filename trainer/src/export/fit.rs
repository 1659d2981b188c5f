//! Whether a model fits a board or a device.

use anyhow::{Result, bail, ensure};
use sneq_formats::board::Board;
use sneq_formats::model::Model;
use sneq_runtime::retrieve::Scan;

use super::without_names;

/// What a board, or a device that has been asked, has for a model.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Room {
    /// The largest model that its flash holds.
    pub slot_bytes: u32,
    /// Its RAM for queries and clustering.
    pub workspace_bytes: u32,
}

impl From<&Board> for Room {
    fn from(board: &Board) -> Room {
        Room {
            slot_bytes: board.slot_bytes,
            workspace_bytes: board.workspace_bytes,
        }
    }
}

impl Room {
    /// The quickest scan of `model` that the workspace allows.
    pub fn scan(self, model: &Model<'_>) -> Option<Scan> {
        [Scan::Fast, Scan::Small]
            .into_iter()
            .find(|scan| scan.workspace_bytes(model) <= self.workspace_bytes as usize)
    }

    /// Fails, with the remedy, unless `model` can be stored and queried.
    pub fn check(self, model: &Model<'_>) -> Result<()> {
        ensure!(
            self.scan(model).is_some(),
            "a query needs a workspace of {} bytes and there are {}; train with fewer --words or --dims",
            Scan::Small.workspace_bytes(model),
            self.workspace_bytes
        );
        let (bytes, slot) = (model.as_bytes().len(), self.slot_bytes as usize);
        if bytes <= slot {
            return Ok(());
        }
        let remedy = match without_names(model)?.len() {
            nameless if nameless <= slot => format!("with --no-names it takes {nameless}"),
            _ => format!("train with --max-size {slot}"),
        };
        bail!("it takes {bytes} bytes of flash and a slot holds {slot}; {remedy}")
    }
}
