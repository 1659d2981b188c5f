//! Whether a model fits a board or a device.

use sneq_formats::board::Board;
use sneq_input::message;
use sneq_runtime::retrieve::Scan;

use crate::error::{Error, Result, require};
use crate::model_file::ModelFile;
use crate::monitor::MonitorFile;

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
    pub fn scan(self, model: &ModelFile) -> Option<Scan> {
        [Scan::Fast, Scan::Small]
            .into_iter()
            .find(|scan| scan.workspace_bytes(model.view()) <= self.workspace_bytes as usize)
    }

    /// Fails, with the remedy, unless `monitor` can be stored and can watch.
    pub fn check_monitor(self, monitor: &MonitorFile) -> Result<()> {
        let (needed, bytes) = (monitor.workspace_bytes(), monitor.view().as_bytes().len());
        require!(
            needed <= self.workspace_bytes as usize, DoesNotFit,
            "its window needs a workspace of {needed} bytes and there are {}", self.workspace_bytes; "fit with a shorter <window>"
        );
        require!(
            bytes <= self.slot_bytes as usize,
            DoesNotFit,
            "it takes {bytes} bytes of flash and a slot holds {}",
            self.slot_bytes
        );
        Ok(())
    }

    /// Fails, with the remedy, unless `model` can be stored and queried.
    pub fn check(self, model: &ModelFile) -> Result<()> {
        require!(
            self.scan(model).is_some(), DoesNotFit,
            "a query needs a workspace of {} bytes and there are {}",
            Scan::Small.workspace_bytes(model.view()),
            self.workspace_bytes; "train with fewer <words> or <dims>"
        );
        let (bytes, slot) = (model.view().as_bytes().len(), self.slot_bytes as usize);
        if bytes <= slot {
            return Ok(());
        }
        let (remedy, size) = match model.without_names()?.view().as_bytes().len() {
            nameless if nameless <= slot => ("with <no_names> it takes ", nameless),
            _ if model.cells_bytes() > 0 => {
                let room = slot.saturating_sub(model.cells_bytes());
                ("do without <with_cells>, or train with <max_size> ", room)
            }
            _ => ("train with <max_size> ", slot),
        };
        let why = message!("it takes {bytes} bytes of flash and a slot holds {slot}"; remedy);
        Err(Error::DoesNotFit(why.followed_by(size.to_string())))
    }
}
