//! The host's side of the protocol in `docs/protocol.md`.

mod clustering;
mod link;
mod port;

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use sneq_formats::message::{
    self, CHUNK_BYTES, MAX_HITS, MAX_MEMBERS, ModelFault, ModelInfo, Refusal, Reply, Request,
};
use sneq_formats::model::Model;
use sneq_runtime::retrieve::Hit;

use crate::export::Room;
use crate::progress;
use crate::query::Side;
use link::Link;

/// How often an exchange of several requests is started, if the device resets during it.
const ATTEMPTS: usize = 3;

/// A device that has answered.
pub(crate) struct Device {
    link: Link,
    pub status: Status,
}

/// What a device says of itself.
pub(crate) struct Status {
    pub board: String,
    pub room: Room,
    pub points_bytes: u32,
    pub model: Result<ModelInfo, ModelFault>,
}

impl Device {
    pub fn connect(port: &str, baud: u32, timeout: Duration) -> Result<Device> {
        let mut link = Link::open(port, baud, timeout)?;
        let status = status(&mut link)?;
        Ok(Device { link, status })
    }

    /// The model in use.
    pub fn model(&self) -> Result<ModelInfo> {
        (self.status.model).map_err(|fault| {
            let refusal = Refusal::NoModel(fault);
            anyhow!("{refusal}; send one with `sneq device push`")
        })
    }

    /// Replaces the model, and confirms that the new one is in use.
    pub fn push(&mut self, model: &Model<'_>) -> Result<()> {
        let bytes = model.as_bytes();
        let length = bytes.len() as u32;
        self.despite_resets(|device| {
            device.send(Request::BeginModel { length }, bytes)?;
            device.order(Request::End)
        })?;
        self.status = status(&mut self.link)?;
        ensure!(
            self.model()?.checksum == model.checksum(),
            "it took the model, but uses another; push it again"
        );
        Ok(())
    }

    /// The best `count` answers for one node, or for a history.
    pub fn recommend(&mut self, nodes: &[u32], count: usize) -> Result<Vec<Hit>> {
        ensure!(
            nodes.len() <= MAX_MEMBERS,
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
                skip: skip.try_into()?,
                count: (count - skip).min(MAX_HITS) as u8,
            };
            match self.link.ask(request)? {
                Reply::Hits(page) => {
                    hits.extend(message::unpack_hits(page).map(|(node, score)| Hit { node, score }))
                }
                _ => bail!(UNEXPECTED),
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
        ensure!(
            name.len() <= CHUNK_BYTES,
            "a request holds a name of at most {CHUNK_BYTES} bytes; give --names MODEL"
        );
        let item = side == Side::Target;
        match self.link.ask(Request::Find { name, item }) {
            Ok(Reply::Node(node)) => Ok(Some(node)),
            Ok(_) => bail!(UNEXPECTED),
            Err(error) if is_refusal(&error, Refusal::UnknownNode) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn ask_name(&mut self, request: Request<'_>) -> Result<String> {
        match self.link.ask(request)? {
            Reply::Number(number) => Ok(number.to_string()),
            Reply::Text(text) => Ok(text.to_owned()),
            _ => bail!(UNEXPECTED),
        }
    }

    /// Asks for something that is answered with `Done`.
    fn order(&mut self, request: Request<'_>) -> Result<()> {
        ensure!(self.link.ask(request)? == Reply::Done, UNEXPECTED);
        Ok(())
    }

    /// All of a transfer but its `End`.
    fn send(&mut self, begin: Request<'_>, bytes: &[u8]) -> Result<()> {
        self.order(begin)?;
        let bar = progress::bar("sending", bytes.len());
        for (offset, bytes) in (0..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES)) {
            self.order(Request::Data { offset, bytes })?;
            bar.inc(bytes.len() as u64);
        }
        Ok(())
    }

    fn despite_resets<T>(&mut self, exchange: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        for _ in 1..ATTEMPTS {
            match exchange(self) {
                Err(error) if is_refusal(&error, Refusal::OutOfOrder) => {
                    eprintln!("warning: the device was reset; starting again");
                }
                outcome => return outcome,
            }
        }
        exchange(self)
    }
}

const UNEXPECTED: &str = "its reply does not fit the request; check that it runs sneq's firmware, \
                          and that the port does not echo";

fn status(link: &mut Link) -> Result<Status> {
    let Reply::Info(info) = link.ask(Request::Info)? else {
        bail!(UNEXPECTED);
    };
    ensure!(
        info.version == message::VERSION,
        "it speaks protocol version {}, and this sneq speaks {}; update the older of them",
        info.version,
        message::VERSION
    );
    Ok(Status {
        board: info.board.to_owned(),
        room: Room {
            slot_bytes: info.slot_bytes,
            workspace_bytes: info.workspace_bytes,
        },
        points_bytes: info.points_bytes,
        model: info.model,
    })
}

fn is_refusal(error: &anyhow::Error, refusal: Refusal) -> bool {
    error.downcast_ref() == Some(&refusal)
}
