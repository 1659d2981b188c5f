//! Requests in and replies out, each request carried out at most once however often it is sent.

use sneq_formats::message::{Frame, Receiver, Refusal, Reply, Request};

/// About a tenth of a second on a small processor, and long beside the time that a `Working` frame takes.
const STEPS_BETWEEN_SIGNS_OF_LIFE: u8 = 16;

/// A stream of bytes to and from the host, such as a UART. It may lose or damage them.
pub trait Link {
    /// Waits for the next byte. `None` ends [`serve`](super::serve).
    fn receive(&mut self) -> Option<u8>;

    /// Sends a whole frame. Long work sends one between its steps, so this is also a place to feed a watchdog.
    fn send(&mut self, frame: &[u8]);

    /// Sees each reply before it is sent, to log it.
    fn observe(&mut self, _reply: &Reply<'_>) {}
}

/// Why an exchange ends early.
pub(super) enum Stop {
    /// The request that waits is to get this refusal.
    Refused(Refusal),
    /// The link has ended, or the request that waits belongs to another exchange.
    Abandoned,
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Stop::Refused(refusal)
    }
}

pub(super) struct Port<'a> {
    receiver: Receiver,
    replier: Replier<'a>,
    has_ended: bool,
}

impl<'a> Port<'a> {
    pub fn new(link: &'a mut dyn Link) -> Self {
        Port {
            receiver: Receiver::new(),
            replier: Replier {
                link,
                request: None,
                reply: None,
                steps: 0,
            },
            has_ended: false,
        }
    }

    /// [`any_request`](Self::any_request), for an exchange that is under way, which a request about a monitor or the key ends.
    pub fn request(&mut self) -> Result<(Request<'_>, &mut Replier<'a>), Stop> {
        match self.any_request()? {
            (
                Request::ReadMonitor { .. }
                | Request::Teach(_)
                | Request::Watch { .. }
                | Request::Key,
                _,
            ) => Err(Stop::Abandoned),
            waiting => Ok(waiting),
        }
    }

    /// The request that still waits for its reply, else the next one.
    pub fn any_request(&mut self) -> Result<(Request<'_>, &mut Replier<'a>), Stop> {
        while self.replier.request.is_none() || self.replier.reply.is_some() {
            while !self.take_byte().ok_or(Stop::Abandoned)? {}
            let request = self.receiver.sequence().zip(self.receiver.crc());
            if request == self.replier.request {
                self.replier.repeat();
            } else {
                (self.replier.request, self.replier.reply) = (request, None);
                if self.receiver.message::<Request<'_>>().is_none() {
                    self.replier.reply(Reply::Refused(Refusal::Unsupported));
                }
            }
        }
        let request = self.receiver.message().ok_or(Stop::Abandoned)?;
        Ok((request, &mut self.replier))
    }

    /// Says whether the next byte ends a frame. A link that has ended is not asked again.
    fn take_byte(&mut self) -> Option<bool> {
        let byte = (!self.has_ended).then(|| self.replier.link.receive())?;
        self.has_ended = byte.is_none();
        Some(self.receiver.push(byte?))
    }

    /// Counts a step of long work, and now and then tells the host to go on waiting.
    pub fn still_working(&mut self) {
        self.replier.still_working();
    }

    /// Answers the request that waits.
    pub fn reply(&mut self, reply: Reply<'_>) {
        self.replier.reply(reply);
    }

    /// Refuses it. The reply takes stack only for that moment.
    #[inline(never)]
    pub fn refuse(&mut self, refusal: &Refusal) {
        self.reply(Reply::Refused(*refusal));
    }
}

pub(super) struct Replier<'a> {
    link: &'a mut dyn Link,
    /// The sequence number and the CRC of the latest request.
    request: Option<(u32, u32)>,
    /// Its reply, kept in case that is lost and the host asks again.
    reply: Option<Frame>,
    steps: u8,
}

impl Replier<'_> {
    pub fn reply(&mut self, reply: Reply<'_>) {
        let Some((sequence, _)) = self.request else {
            return;
        };
        self.link.observe(&reply);
        for reply in [reply, Reply::Refused(Refusal::NameTooLong)] {
            self.reply = Frame::new(sequence, &reply);
            if self.reply.is_some() {
                break;
            }
        }
        self.repeat();
    }

    pub fn still_working(&mut self) {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(STEPS_BETWEEN_SIGNS_OF_LIFE) {
            self.reply(Reply::Working);
            self.reply = None;
        }
    }

    fn repeat(&mut self) {
        if let Some(frame) = &self.reply {
            self.link.send(frame.bytes());
        }
    }
}
