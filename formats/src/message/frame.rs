//! Frames on the wire: a sequence number and a message in postcard, then a CRC-32, COBS-encoded between zeros.

use cobs::{DecodeResult, DecoderState};
use serde::{Deserialize, Serialize};

use super::CHUNK_BYTES;
use crate::CRC32;

const CRC_BYTES: usize = 4;
/// The longest frame before COBS: a chunk, and room for the fields around it.
const PLAIN_BYTES: usize = CHUNK_BYTES + 32;
/// The longest frame on the wire, with both zeros.
const WIRE_BYTES: usize = cobs::max_encoding_length(PLAIN_BYTES) + 2;

/// One message, ready to send.
#[derive(Clone, Debug)]
pub struct Frame {
    wire: [u8; WIRE_BYTES],
    length: usize,
}

impl Frame {
    /// Frames a [`Request`](super::Request) or a [`Reply`](super::Reply), unless it is too long.
    pub fn new(sequence: u32, message: &impl Serialize) -> Option<Frame> {
        let mut plain = [0; PLAIN_BYTES];
        let body = postcard::to_slice(&(sequence, message), &mut plain).ok()?;
        let (crc, body_bytes) = (CRC32.checksum(body), body.len());
        *plain.get_mut(body_bytes..)?.first_chunk_mut()? = crc.to_le_bytes();

        // The leading zero ends whatever noise came before, so that it cannot spoil this frame.
        let mut wire = [0; WIRE_BYTES];
        let plain = plain.get(..body_bytes + CRC_BYTES)?;
        let length = cobs::try_encode(plain, &mut wire[1..WIRE_BYTES - 1]).ok()? + 2;
        Some(Frame { wire, length })
    }

    /// The bytes to send.
    pub fn bytes(&self) -> &[u8] {
        self.wire.get(..self.length).unwrap_or_default()
    }
}

/// Finds the intact frames in a stream of bytes. Noise, and cut or oversized frames, are dropped.
#[derive(Debug)]
pub struct Receiver {
    cobs: DecoderState,
    plain: [u8; PLAIN_BYTES],
    /// Bytes of the frame that is arriving, counting any that did not fit.
    arrived: usize,
    /// Bytes of the intact frame that the last byte ended, or 0.
    intact: usize,
}

impl Receiver {
    /// A receiver that has seen nothing.
    pub const fn new() -> Receiver {
        Receiver {
            cobs: DecoderState::Idle,
            plain: [0; PLAIN_BYTES],
            arrived: 0,
            intact: 0,
        }
    }

    /// Takes the next byte, and says whether it ended an intact frame.
    pub fn push(&mut self, byte: u8) -> bool {
        self.intact = 0;
        match self.cobs.feed(byte) {
            Ok(DecodeResult::NoData) => {}
            Ok(DecodeResult::DataContinue(byte)) => {
                if let Some(place) = self.plain.get_mut(self.arrived) {
                    *place = byte;
                }
                self.arrived = self.arrived.saturating_add(1);
            }
            Ok(DecodeResult::DataComplete) => {
                let length = core::mem::take(&mut self.arrived);
                if (self.parts(length)).is_some_and(|(body, crc)| CRC32.checksum(body) == crc) {
                    self.intact = length;
                }
            }
            Err(_) => self.arrived = 0,
        }
        self.intact != 0
    }

    /// The sequence number of the frame that the last byte ended.
    pub fn sequence(&self) -> Option<u32> {
        postcard::from_bytes(self.parts(self.intact)?.0).ok()
    }

    /// That frame's CRC, which with its sequence number tells a retry from a new request.
    pub fn crc(&self) -> Option<u32> {
        Some(self.parts(self.intact)?.1)
    }

    /// That frame's message, unless this version does not know it.
    pub fn message<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        let (_, message): (u32, T) = postcard::from_bytes(self.parts(self.intact)?.0).ok()?;
        Some(message)
    }

    fn parts(&self, length: usize) -> Option<(&[u8], u32)> {
        let (body, crc) = self.plain.get(..length)?.split_last_chunk::<CRC_BYTES>()?;
        // Four zeros are the CRC of nothing, and noise would often pass as that.
        (!body.is_empty()).then_some((body, u32::from_le_bytes(*crc)))
    }
}

impl Default for Receiver {
    fn default() -> Receiver {
        Receiver::new()
    }
}
