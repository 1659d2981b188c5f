//! A device, and the exchanges that everything asked of it is made of.

use std::time::Duration;

use sneq_formats::message::{CHUNK_BYTES, ModelFault, ModelInfo, Refusal, Reply, Request, VERSION};
use sneq_input::message;

use super::link::{Link, is_refusal, refused, unexpected};
use crate::error::{Result, require};
use crate::export::Room;
use crate::model_file::ModelFile;
use crate::progress::Progress;

/// How often an exchange of several requests is started, if the device resets during it.
const ATTEMPTS: usize = 3;

/// A device that has answered. It is asked by name, as a [`ModelFile`] is.
pub struct Device {
    pub(super) link: Link,
    /// Where names are looked up, if not on the device.
    pub(super) copy: Option<ModelFile>,
    pub(super) allows_seen: bool,
    /// What it said when it was connected, or last given a model.
    pub status: Status,
}

/// What a device says of itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The board's name.
    pub board: String,
    /// Its flash and RAM for a model.
    pub room: Room,
    /// Its flash for points.
    pub points_bytes: u32,
    /// The model in use, or why there is none.
    pub model: Result<ModelInfo, ModelFault>,
}

impl Device {
    /// Opens a serial port, a socket's path or `tcp:HOST:PORT`. A call fails after `timeout` of silence.
    pub fn connect(port: &str, baud: u32, timeout: Duration) -> Result<Device> {
        let mut link = Link::open(port, baud, timeout)?;
        let (status, copy) = (status(&mut link)?, None);
        Ok(Device {
            link,
            copy,
            allows_seen: false,
            status,
        })
    }

    /// The model in use.
    pub fn model(&self) -> Result<ModelInfo> {
        (self.status.model).map_err(|fault| refused(Refusal::NoModel(fault), 0))
    }

    /// Replaces the model, and confirms that the new one is in use. If that is cut short, the old one stays.
    pub fn push(&mut self, model: &ModelFile, progress: Progress<'_>) -> Result<()> {
        (self.status.room.check(model)).map_err(|why| why.at(format!("{model} does not fit")))?;
        let model = model.view();
        let bytes = model.as_bytes();
        let length = bytes.len() as u32;
        self.despite_resets(progress, |device| {
            device.send(Request::BeginModel { length }, bytes, progress)?;
            device.order(Request::End)
        })?;
        (self.status, self.copy) = (status(&mut self.link)?, None);
        require!(self.model()?.checksum == model.checksum(), Device,
            "it took the model, but uses another"; "push it again");
        Ok(())
    }

    /// Asks for something that is answered with `Done`.
    pub(super) fn order(&mut self, request: Request<'_>) -> Result<()> {
        match self.link.ask(request)? {
            Reply::Done => Ok(()),
            _ => Err(unexpected()),
        }
    }

    /// All of a transfer but its `End`.
    pub(super) fn send(
        &mut self,
        begin: Request<'_>,
        bytes: &[u8],
        progress: Progress<'_>,
    ) -> Result<()> {
        self.order(begin)?;
        let total = bytes.len();
        for (offset, bytes) in (0..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES)) {
            self.order(Request::Data { offset, bytes })?;
            progress.step("sending", offset as usize + bytes.len(), total)?;
        }
        Ok(())
    }

    pub(super) fn despite_resets<T>(
        &mut self,
        progress: Progress<'_>,
        exchange: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<T> {
        for _ in 1..ATTEMPTS {
            match exchange(self) {
                Err(error) if is_refusal(&error, Refusal::OutOfOrder) => {
                    progress.warn(message!("the device was reset; starting again"));
                }
                outcome => return outcome,
            }
        }
        exchange(self)
    }
}

fn status(link: &mut Link) -> Result<Status> {
    let Reply::Info(info) = link.ask(Request::Info)? else {
        return Err(unexpected());
    };
    require!(info.version == VERSION, Device,
        "it speaks protocol version {}, and this sneq speaks {VERSION}", info.version; "update the older of them");
    let status = Status {
        board: info.board.to_owned(),
        room: Room {
            slot_bytes: info.slot_bytes,
            workspace_bytes: info.workspace_bytes,
        },
        points_bytes: info.points_bytes,
        model: info.model,
    };
    link.workspace_bytes = status.room.workspace_bytes;
    Ok(status)
}
