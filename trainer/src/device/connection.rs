//! A device, and the exchanges that everything asked of it is made of.

use std::time::Duration;

use sneq_formats::message::{
    self, CHUNK_BYTES, MAX_HITS, MAX_MEMBERS, ModelFault, ModelInfo, Refusal, Reply, Request,
};
use sneq_formats::model::Model;
use sneq_input::message;
use sneq_runtime::retrieve::Hit;

use super::link::{Link, is_refusal, refused, unexpected};
use crate::error::{Result, require};
use crate::export::Room;
use crate::names::Side;
use crate::progress::Progress;

/// How often an exchange of several requests is started, if the device resets during it.
const ATTEMPTS: usize = 3;

/// A device that has answered.
pub struct Device {
    pub(super) link: Link,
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
        let status = status(&mut link)?;
        Ok(Device { link, status })
    }

    /// The model in use.
    pub fn model(&self) -> Result<ModelInfo> {
        (self.status.model).map_err(|fault| refused(Refusal::NoModel(fault), 0))
    }

    /// Replaces the model, and confirms that the new one is in use.
    pub fn push(&mut self, model: &Model<'_>, progress: Progress<'_>) -> Result<()> {
        let bytes = model.as_bytes();
        let length = bytes.len() as u32;
        self.despite_resets(progress, |device| {
            device.send(Request::BeginModel { length }, bytes, progress)?;
            device.order(Request::End)
        })?;
        self.status = status(&mut self.link)?;
        require!(
            self.model()?.checksum == model.checksum(),
            Device,
            "it took the model, but uses another; push it again"
        );
        Ok(())
    }

    /// The best `count` answers for one node, or for a history.
    pub fn recommend(&mut self, nodes: &[u32], count: usize) -> Result<Vec<Hit>> {
        require!(
            nodes.len() <= MAX_MEMBERS,
            Settings,
            "a request holds at most {MAX_MEMBERS} nodes, and the history has {}; give the latest",
            nodes.len()
        );
        let members: Vec<u8> = (nodes.iter())
            .flat_map(|&node| message::pack_member(node, 1))
            .collect();
        let mut hits = Vec::new();
        for skip in (0..count).step_by(MAX_HITS) {
            let request = Request::Recommend {
                members: &members,
                skip: skip.try_into().unwrap_or(u8::MAX),
                count: (count - skip).min(MAX_HITS) as u8,
            };
            match self.link.ask(request)? {
                Reply::Hits(page) => {
                    hits.extend(message::unpack_hits(page).map(|(node, score)| Hit { node, score }))
                }
                _ => return Err(unexpected()),
            }
        }
        Ok(hits)
    }

    /// The name of the class of `node`.
    pub fn classify(&mut self, node: u32) -> Result<String> {
        self.ask_name(Request::Classify { node })
    }

    /// The name of `node`, which is its index in a model without names.
    pub fn name(&mut self, node: u32) -> Result<String> {
        self.ask_name(Request::Name { node })
    }

    /// The node of this name, if there is one.
    pub fn find(&mut self, side: Side, name: &str) -> Result<Option<u32>> {
        require!(
            name.len() <= CHUNK_BYTES, Settings,
            "a request holds a name of at most {CHUNK_BYTES} bytes"; "give <names> MODEL"
        );
        let item = side == Side::Target;
        match self.link.ask(Request::Find { name, item }) {
            Ok(Reply::Node(node)) => Ok(Some(node)),
            Ok(_) => Err(unexpected()),
            Err(error) if is_refusal(&error, Refusal::UnknownNode) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn ask_name(&mut self, request: Request<'_>) -> Result<String> {
        match self.link.ask(request)? {
            Reply::Number(number) => Ok(number.to_string()),
            Reply::Text(text) => Ok(text.to_owned()),
            _ => Err(unexpected()),
        }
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
        for (offset, chunk) in (0..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES)) {
            self.order(Request::Data {
                offset,
                bytes: chunk,
            })?;
            progress.step("sending", offset as usize + chunk.len(), bytes.len())?;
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
    require!(
        info.version == message::VERSION,
        Device,
        "it speaks protocol version {}, and this sneq speaks {}; update the older of them",
        info.version,
        message::VERSION
    );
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
