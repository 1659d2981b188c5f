//! Requests in and replies out, each request carried out at most once however often it is sent.

use sneq_formats::message::{Frame, Receiver, Refusal, Reply, Request};

use super::Link;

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
            },
            has_ended: false,
        }
    }

    /// The request that still waits for its reply, else the next one. `None` when the link ends.
    pub fn request(&mut self) -> Option<(Request<'_>, &mut Replier<'a>)> {
        while self.replier.request.is_none() || self.replier.reply.is_some() {
            while !self.take_byte()? {}
            let request = self.receiver.sequence().zip(self.receiver.crc());
            if request == self.replier.request {
                self.replier.repeat();
            } else {
                (self.replier.request, self.replier.reply) = (request, None);
                if self.receiver.message::<Request<'_>>().is_none() {
                    self.replier.reply(Err(Refusal::Unsupported));
                }
            }
        }
        Some((self.receiver.message()?, &mut self.replier))
    }

    /// Says whether the next byte ends a frame. A link that has ended is not asked again.
    fn take_byte(&mut self) -> Option<bool> {
        let byte = (!self.has_ended).then(|| self.replier.link.receive())?;
        self.has_ended = byte.is_none();
        Some(self.receiver.push(byte?))
    }

    /// Tells the host to go on waiting.
    pub fn still_working(&mut self) {
        self.replier.reply(Ok(Reply::Working));
        self.replier.reply = None;
    }

    /// Answers the request that waits.
    pub fn reply(&mut self, outcome: Result<Reply<'_>, Refusal>) {
        self.replier.reply(outcome);
    }
}

pub(super) struct Replier<'a> {
    link: &'a mut dyn Link,
    /// The sequence number and the CRC of the latest request.
    request: Option<(u32, u32)>,
    /// Its reply, kept in case that is lost and the host asks again.
    reply: Option<Frame>,
}

impl Replier<'_> {
    pub fn reply(&mut self, outcome: Result<Reply<'_>, Refusal>) {
        let Some((sequence, _)) = self.request else {
            return;
        };
        let reply = outcome.unwrap_or_else(Reply::Refused);
        self.link.observe(&reply);
        for reply in [reply, Reply::Refused(Refusal::NameTooLong)] {
            self.reply = Frame::new(sequence, &reply);
            if self.reply.is_some() {
                break;
            }
        }
        self.repeat();
    }

    fn repeat(&mut self) {
        if let Some(frame) = &self.reply {
            self.link.send(frame.bytes());
        }
    }
}
