//! Frames on the wire: a sequence number and a message in postcard, then a CRC-32, COBS-encoded between zeros.

use core::mem::take;

use cobs::{DecodeResult, DecoderState};
use heapless::Vec;
use serde::{Deserialize, Serialize};

use super::exchange::CHUNK_BYTES;
use super::{decoder, encoder};
use crate::checksum::checksum;

const CRC_BYTES: usize = 4;
/// The longest frame before COBS: a chunk, and room for the fields around it.
const PLAIN_BYTES: usize = CHUNK_BYTES + 32;
/// The longest frame on the wire, with both zeros.
const WIRE_BYTES: usize = cobs::max_encoding_length(PLAIN_BYTES) + 2;

/// One message, ready to send.
#[derive(Clone, Debug)]
pub struct Frame(Vec<u8, WIRE_BYTES, u16>);

impl Frame {
    /// Frames a [`Request`](super::Request) or a [`Reply`](super::Reply), unless it is too long.
    pub fn new(sequence: u32, message: &impl Serialize) -> Option<Frame> {
        let mut plain = [0; PLAIN_BYTES];
        let body = encoder::to_slice(&(sequence, message), &mut plain).ok()?;
        let (crc, body_bytes) = (checksum(body), body.len());
        *plain.get_mut(body_bytes..)?.first_chunk_mut()? = crc.to_le_bytes();

        // The leading zero ends whatever noise came before, so that it cannot spoil this frame.
        let mut wire = Vec::new();
        wire.resize(WIRE_BYTES, 0).ok()?;
        let plain = plain.get(..body_bytes + CRC_BYTES)?;
        let encoded_bytes = cobs::try_encode(plain, wire.get_mut(1..WIRE_BYTES - 1)?).ok()?;
        // After a last run of exactly 254 bytes, cobs 0.3 leaves a 1 beyond the end that it reports.
        wire.truncate(encoded_bytes + 1);
        wire.push(0).ok()?;
        Some(Frame(wire))
    }

    /// The bytes to send.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// Finds the intact frames in a stream of bytes. Noise, and cut or oversized frames, are dropped.
#[derive(Debug)]
pub struct Receiver {
    cobs: DecoderState,
    plain: Vec<u8, PLAIN_BYTES, u16>,
    /// Whether the frame that is arriving has outgrown `plain`.
    is_oversized: bool,
    /// Whether the last byte ended an intact frame, which `plain` then holds.
    is_intact: bool,
}

impl Receiver {
    /// A receiver that has seen nothing.
    pub const fn new() -> Receiver {
        Receiver {
            cobs: DecoderState::Idle,
            plain: Vec::new(),
            is_oversized: false,
            is_intact: false,
        }
    }

    /// Takes the next byte, and says whether it ended an intact frame.
    pub fn push(&mut self, byte: u8) -> bool {
        if take(&mut self.is_intact) {
            self.plain.clear();
        }
        match self.cobs.feed(byte) {
            Ok(DecodeResult::NoData) => {}
            Ok(DecodeResult::DataContinue(byte)) => {
                self.is_oversized |= self.plain.push(byte).is_err()
            }
            end => {
                let is_whole = !take(&mut self.is_oversized) && end.is_ok();
                self.is_intact = is_whole && self.has_right_crc();
                if !self.is_intact {
                    self.plain.clear();
                }
            }
        }
        self.is_intact
    }

    /// The sequence number of the frame that the last byte ended.
    pub fn sequence(&self) -> Option<u32> {
        decoder::from_bytes(self.parts()?.0).ok()
    }

    /// That frame's CRC, which with its sequence number tells a retry from a new request.
    pub fn crc(&self) -> Option<u32> {
        Some(self.parts()?.1)
    }

    /// That frame's message, unless this version does not know it.
    pub fn message<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        let (_, message): (u32, T) = decoder::from_bytes(self.parts()?.0).ok()?;
        Some(message)
    }

    fn parts(&self) -> Option<(&[u8], u32)> {
        let (body, crc) = self.plain.split_last_chunk().filter(|_| self.is_intact)?;
        Some((body, u32::from_le_bytes(*crc)))
    }

    fn has_right_crc(&self) -> bool {
        // Four zeros are the CRC of nothing, and noise would often pass as that.
        (self.plain.split_last_chunk())
            .is_some_and(|(body, crc)| !body.is_empty() && checksum(body).to_le_bytes() == *crc)
    }
}

impl Default for Receiver {
    fn default() -> Receiver {
        Receiver::new()
    }
}
