//! Writing a frame in pieces, for the serial bridge of Nordic's boards.
//!
//! While its drive is enabled, that J-Link drops or damages USB packets of over 64 bytes.

use std::io::{self, Write};
use std::thread;
use std::time::Duration;

/// Less than a full packet, which the host could join to the next.
const PIECE_BYTES: usize = 63;
/// With the start bit and the stop bit.
const BITS_A_BYTE: u32 = 10;

/// How frames are written to a port.
pub(super) struct Pace {
    /// How long a piece takes on the wire. To wait for that costs nothing, and keeps the pieces apart.
    piece_time: Duration,
    pub is_in_pieces: bool,
}

impl Pace {
    /// Whole frames, until told otherwise.
    pub fn new(baud: u32) -> Pace {
        let piece_bits = PIECE_BYTES as u32 * BITS_A_BYTE;
        Pace {
            piece_time: Duration::from_secs(piece_bits.into()) / baud.max(1),
            is_in_pieces: false,
        }
    }

    /// Takes note that `frame` has been sent again and again with no answer, perhaps through such a bridge.
    pub fn suspect(&mut self, frame: &[u8]) {
        self.is_in_pieces |= frame.len() > PIECE_BYTES;
    }

    pub fn write(&self, port: &mut impl Write, frame: &[u8]) -> io::Result<()> {
        if !self.is_in_pieces {
            return port.write_all(frame);
        }
        for (index, piece) in frame.chunks(PIECE_BYTES).enumerate() {
            if index > 0 {
                thread::sleep(self.piece_time);
            }
            port.write_all(piece)?;
        }
        Ok(())
    }
}
