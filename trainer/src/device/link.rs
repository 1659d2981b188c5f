//! One request and its reply, over a link that may lose either.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use sneq_formats::message::{Frame, ModelFault, Receiver, Refusal, Reply, Request};
use sneq_formats::signature::SignatureFault;
use sneq_input::message;

use super::pace::Pace;
use super::port::{self, Port};
use crate::error::{Error, Result, fail, require};

/// The wait before the first resend. It then doubles, up to a quarter of the timeout.
const FIRST_WAIT: Duration = Duration::from_millis(250);
/// A device that resets in the middle of long work starts it again each time it is asked.
const MOST_SILENCES_AT_WORK: usize = 8;
/// After so many, the length of a frame may be why it is not answered.
const SUSPICIOUS_SILENCES: usize = 2;

pub(super) struct Link {
    port: Box<dyn Port>,
    pub pace: Pace,
    timeout: Duration,
    receiver: Receiver,
    sequence: u32,
    /// Bytes that have arrived and that the receiver has not seen.
    unread: std::vec::IntoIter<u8>,
    /// Whether any byte has arrived since the last intact frame.
    heard_noise: bool,
    /// The RAM that the device has said it has, for a refusal to name.
    pub workspace_bytes: u32,
}

impl Link {
    pub fn open(name: &str, baud: u32, timeout: Duration) -> Result<Link> {
        let port = port::open(name, baud, timeout).map_err(|error| {
            let remedy = match error.kind() {
                ErrorKind::PermissionDenied => "join the group that owns it, often `dialout`",
                ErrorKind::ConnectionRefused => "start the emulator first",
                _ => "name a serial port such as /dev/ttyACM0, a socket, or tcp:HOST:PORT",
            };
            Error::Device(message!("cannot open the port: {error}"; remedy))
        })?;
        Ok(Link::over(port, baud, timeout))
    }

    pub fn over(port: Box<dyn Port>, baud: u32, timeout: Duration) -> Link {
        Link {
            port,
            pace: Pace::new(baud),
            timeout,
            receiver: Receiver::new(),
            // The device would take a request with the last run's number for a resend.
            sequence: rand::random(),
            unread: Default::default(),
            heard_noise: false,
            workspace_bytes: 0,
        }
    }

    /// Sends `request` until it is answered. A refusal is an [`Error::Refused`].
    pub fn ask(&mut self, request: Request<'_>) -> Result<Reply<'_>> {
        self.sequence = self.sequence.wrapping_add(1);
        let Some(frame) = Frame::new(self.sequence, &request) else {
            fail!(Device, "the request is too long");
        };
        let longest_wait = self.timeout / 4;
        let mut wait = FIRST_WAIT.min(longest_wait);
        let mut last_heard = Instant::now();
        let (mut is_working, mut silences, mut silences_at_work) = (false, 0, 0);
        self.send(&frame)?;
        loop {
            if !self.receive(wait)? {
                if last_heard.elapsed() >= self.timeout {
                    return Err(self.timed_out());
                }
                silences += 1;
                if silences == SUSPICIOUS_SILENCES {
                    self.pace.suspect(frame.bytes());
                }
                silences_at_work += usize::from(std::mem::take(&mut is_working));
                require!(silences_at_work <= MOST_SILENCES_AT_WORK, Device,
                    "it keeps falling silent at work"; "check its log for resets, or raise <timeout>");
                self.send(&frame)?;
                wait = (2 * wait).min(longest_wait);
            } else if self.receiver.message() == Some(Reply::Working) {
                (last_heard, wait, is_working) = (Instant::now(), self.timeout / 2, true);
            } else {
                break;
            }
        }
        match self.receiver.message() {
            Some(Reply::Refused(refusal)) => Err(refused(refusal, self.workspace_bytes)),
            Some(reply) => Ok(reply),
            None => fail!(Device, "its reply is unknown to this version"; "use a newer sneq"),
        }
    }

    fn send(&mut self, frame: &Frame) -> Result<()> {
        (self.pace.write(&mut self.port, frame.bytes())).map_err(lost)
    }

    /// Waits for a frame that answers the latest request, and says whether one came.
    fn receive(&mut self, wait: Duration) -> Result<bool> {
        let started = Instant::now();
        loop {
            for byte in self.unread.by_ref() {
                self.heard_noise = !self.receiver.push(byte);
                if self.receiver.sequence() == Some(self.sequence) {
                    return Ok(true);
                }
            }
            if started.elapsed() >= wait {
                return Ok(false);
            }
            let mut arrived = vec![0; 512];
            match self.port.read(&mut arrived) {
                Ok(0) => fail!(Device, "the connection was lost"; RECONNECT),
                Ok(length) => {
                    arrived.truncate(length);
                    self.unread = arrived.into_iter();
                }
                Err(error) => match error.kind() {
                    ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted => {}
                    _ => return Err(lost(error)),
                },
            }
        }
    }

    fn timed_out(&self) -> Error {
        let cause = if self.heard_noise {
            "bytes came, but no valid frame; check <baud>, and that it runs sneq's firmware"
        } else {
            "check its power, its wiring and <baud>, or raise <timeout> if it is busy"
        };
        Error::Device(message!("timed out with no reply in {:?}", self.timeout; cause))
    }
}

const RECONNECT: &str = "check the cable, or that the emulator still runs";

fn lost(error: std::io::Error) -> Error {
    Error::Device(message!("the connection was lost: {error}"; RECONNECT))
}

/// `refusal` with its remedy.
pub(super) fn refused(refusal: Refusal, workspace_bytes: u32) -> Error {
    use ModelFault::{UnknownSection, Version};
    let remedy = match refusal {
        Refusal::Unsupported => {
            "update its firmware, and build that with all the runtime's features"
        }
        Refusal::BadModel(Version { .. } | UnknownSection)
        | Refusal::NoModel(Version { .. } | UnknownSection) => "update its firmware",
        Refusal::NoModel(_) => "send one with `sneq device push`",
        Refusal::NoMonitor => {
            "send one with `sneq device push`, or teach it with `sneq device monitor fit`"
        }
        Refusal::BadSignature(SignatureFault::Older { .. }) => {
            "to go back to it, sign it again with a higher <release>"
        }
        Refusal::BadSignature(SignatureFault::Altered) => "get it again from whoever signed it",
        Refusal::BadSignature(_) => {
            "run `sneq sign` on it, with the key that `sneq device info` names"
        }
        Refusal::SignedOnly => "fit or accept on the host, then sign the monitor and push it",
        Refusal::NoAlarm => "end the recordings with the windows that raise it",
        Refusal::NothingPopular => "train it again, or give a history",
        Refusal::NoClasses => "train it with <labels>",
        Refusal::NameTooLong => "give <names> MODEL",
        Refusal::TooLarge { .. } => "send fewer points, or keep only a <sketch> of each",
        Refusal::Workspace { .. } => "use fewer points, or leave the choice to <kernel> auto",
        _ => "check its power and its log, and try again",
    };
    let message = match refusal {
        Refusal::Workspace { .. } => message!("{refusal}, and has {workspace_bytes}"; remedy),
        _ => message!("{refusal}"; remedy),
    };
    Error::Refused(refusal, message)
}

pub(super) fn is_refusal(error: &Error, refusal: Refusal) -> bool {
    matches!(error, Error::Refused(reason, _) if *reason == refusal)
}

/// The error for a reply of the wrong kind.
pub(super) fn unexpected() -> Error {
    let advice = "check that it runs sneq's firmware, and that the port does not echo";
    Error::Device(message!("its reply does not fit the request"; advice))
}
