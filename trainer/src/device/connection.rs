//! A device, and the exchanges that everything asked of it is made of.

use std::time::Duration;

use sneq_formats::board::Board;
use sneq_formats::message::{CHUNK_BYTES, ModelFault, ModelInfo, Refusal, Reply, Request, VERSION};
use sneq_formats::monitor::MAX_BYTES;
use sneq_formats::signature::{ADDED_BYTES, KEY_BYTES};
use sneq_input::message;

use super::link::{Link, is_refusal, refused, unexpected};
use crate::error::{Error, Result, require};
use crate::export::Room;
use crate::model_file::ModelFile;
use crate::monitor::MonitorFile;
use crate::progress::Progress;
use crate::signing::PublicKey;

/// How often an exchange of several requests is started, if the device resets during it.
const ATTEMPTS: usize = 3;

/// A device that has answered. It is asked by name, as a [`ModelFile`] is.
pub struct Device {
    pub(super) link: Link,
    /// Where names are looked up, if not on the device.
    pub(super) copy: Option<ModelFile>,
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
    /// The monitor that it has in place of a model.
    pub monitor: Option<MonitorFile>,
}

impl Device {
    /// Opens a serial port, a socket's path or `tcp:HOST:PORT`. A call fails after `timeout` of silence.
    pub fn connect(port: &str, baud: u32, timeout: Duration) -> Result<Device> {
        Device::over(Link::open(port, baud, timeout)?)
    }

    fn over(mut link: Link) -> Result<Device> {
        let (status, copy) = (status(&mut link)?, None);
        // The requests so far were short enough for any bridge.
        link.pace.is_in_pieces = status.board == Board::NRF52840.name;
        Ok(Device { link, copy, status })
    }

    /// The model in use.
    pub fn model(&self) -> Result<ModelInfo> {
        require!(self.status.monitor.is_none(), Model, "it has a monitor, and no model"; "send one with `sneq device push`");
        (self.status.model).map_err(|fault| refused(Refusal::NoModel(fault), 0))
    }

    /// The key that its firmware was built with, if any, and the lowest release that it takes.
    pub fn key(&mut self) -> Result<Option<(PublicKey, u32)>> {
        match self.link.ask(Request::Key) {
            Ok(Reply::Key { key, release }) => {
                let key = <[u8; KEY_BYTES]>::try_from(key).map_err(|_| unexpected())?;
                Ok(Some((key.into(), release)))
            }
            Err(Error::Refused(Refusal::Unsupported, _)) => Ok(None),
            other => other.and(Err(unexpected())),
        }
    }

    /// Replaces the model, and confirms that the new one is in use. If that is cut short, the old one stays.
    pub fn push(&mut self, model: &ModelFile, progress: Progress<'_>) -> Result<()> {
        (self.status.room.check(model)).map_err(|why| why.at(format!("{model} does not fit")))?;
        if let Ok(old) = self.model()
            && old.checksum != model.view().checksum()
            && self
                .stamp()?
                .is_some_and(|stamp| !model.view().keeps(stamp))
        {
            progress.warn(message!("{model} does not keep the indices of the device's model, so a history stored there no longer fits";
                "to keep them, train with <from>"));
        }
        self.replace(model.view().as_bytes(), progress)?;
        require!(self.model()?.checksum == model.view().checksum(), Device,
            "it took the model, but uses another"; "push it again");
        Ok(())
    }

    /// What stands for its model's numbering of the nodes. `None` if its firmware is from before stamps.
    pub fn stamp(&mut self) -> Result<Option<u32>> {
        match self.ask_stamp(0) {
            Err(Error::Refused(Refusal::Unsupported, _)) => Ok(None),
            answer => Ok(Some(answer?.0)),
        }
    }

    /// Whether indices that were stored under `stamp` mean the same nodes in its model.
    pub fn keeps(&mut self, stamp: u32) -> Result<bool> {
        Ok(self.ask_stamp(stamp)?.1)
    }

    fn ask_stamp(&mut self, stored: u32) -> Result<(u32, bool)> {
        match self.link.ask(Request::Stamp { stored })? {
            Reply::Stamp { own, keeps } => Ok((own, keeps)),
            _ => Err(unexpected()),
        }
    }

    /// Sends a model or a monitor to the spare slot.
    pub(super) fn replace(&mut self, file: &[u8], progress: Progress<'_>) -> Result<()> {
        let length = file.len() as u32;
        self.despite_resets(progress, |device| {
            device.send(Request::BeginModel { length }, file, progress)?;
            device.order(Request::End)
        })?;
        self.refresh()
    }

    /// Asks again what it holds.
    pub(super) fn refresh(&mut self) -> Result<()> {
        (self.status, self.copy) = (status(&mut self.link)?, None);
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
    let mut status = Status {
        board: info.board.to_owned(),
        room: Room {
            slot_bytes: info.slot_bytes,
            workspace_bytes: info.workspace_bytes,
        },
        points_bytes: info.points_bytes,
        model: info.model,
        monitor: None,
    };
    link.workspace_bytes = status.room.workspace_bytes;
    // That is how a reader of models sees a monitor.
    if status.model == Err(ModelFault::UnknownSection) {
        status.monitor = read_monitor(link)?;
    }
    Ok(status)
}

fn read_monitor(link: &mut Link) -> Result<Option<MonitorFile>> {
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_BYTES + ADDED_BYTES {
        let offset = bytes.len() as u32;
        match link.ask(Request::ReadMonitor { offset }) {
            Ok(Reply::Bytes([])) => return MonitorFile::from_bytes(bytes).map(Some),
            Ok(Reply::Bytes(more)) => bytes.extend(more),
            Err(Error::Refused(Refusal::NoMonitor | Refusal::Unsupported, _)) => return Ok(None),
            other => return other.and(Err(unexpected())),
        }
    }
    Err(unexpected())
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{self, Read, Write};
    use std::os::unix::net::UnixStream;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use sneq_formats::model::{ModelParts, Shape};

    use super::*;

    /// A J-Link with its drive enabled. Each write is a packet.
    struct Bridge {
        wire: UnixStream,
        dropped: Arc<AtomicUsize>,
    }

    impl Read for Bridge {
        fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
            self.wire.read(bytes)
        }
    }

    impl Write for Bridge {
        fn write(&mut self, packet: &[u8]) -> io::Result<usize> {
            match packet.len() {
                ..=64 => self.wire.write_all(packet)?,
                _ => _ = self.dropped.fetch_add(1, Relaxed),
            }
            Ok(packet.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn long_frames_pass_a_bridge_that_drops_packets_over_64_bytes() {
        let codes = Vec::from_iter((0..200).map(|index| index % 16));
        let parts = ModelParts::new(Shape::new(2, 16, 8).unwrap(), 1.0, vec![1; 256], codes);
        let model = ModelFile::from_bytes(parts.to_bytes().unwrap()).unwrap();
        // The DK is known to have one. On another board, it shows by the frames that it drops.
        for (board, losses) in [(Board::NRF52840, 0), (Board::MICROBIT, 2)] {
            let (wire, far_end) = UnixStream::pair().unwrap();
            wire.set_read_timeout(Some(Duration::from_millis(20)))
                .unwrap();
            std::thread::spawn(move || {
                sneq_tests::Device::new(board).serve(far_end, sneq_tests::Fault::None)
            });
            let dropped = Arc::new(AtomicUsize::new(0));
            let bridge = Box::new(Bridge {
                wire,
                dropped: dropped.clone(),
            });
            let link = Link::over(bridge, 115_200, Duration::from_secs(60));
            let mut device = Device::over(link).unwrap();

            device.push(&model, Progress::SILENT).unwrap();
            let history = Request::History {
                nodes: &[0; 42 * 4],
                skip: 0,
                count: 1,
                allow_seen: false,
            };
            assert!(matches!(device.link.ask(history), Ok(Reply::Hits([_, ..]))));
            assert_eq!(dropped.load(Relaxed), losses);
        }
    }
}
