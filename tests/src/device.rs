//! A device for `sneq device` to talk to: the runtime's own serving loop, on a thread.

use std::io::{Read, Write};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::thread;

use sneq_formats::board::Board;
use sneq_runtime::serve::{Link, serve};
use sneq_runtime::store::{Anyone, PublicKey, RamFlash, Store, Trust};

/// What goes wrong on a connection.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// Nothing.
    None,
    /// One byte in so many is damaged, in each direction.
    Noise(usize),
    /// The device resets once, after so many bytes.
    Reset(usize),
    /// The cable is pulled after so many bytes.
    Unplug(usize),
}

/// A board's flash and RAM. The flash starts erased, and lasts from one connection to the next.
pub struct Device {
    board: Board,
    flash: Vec<u8>,
    key: Option<PublicKey>,
}

impl Device {
    /// A device with no model.
    pub fn new(board: Board) -> Device {
        let flash = vec![0xff; board.store_bytes() as usize];
        Device {
            board,
            flash,
            key: None,
        }
    }

    /// Takes only what `key` signed.
    pub fn with_key(self, key: [u8; 32]) -> Device {
        let key = Some(PublicKey(key));
        Device { key, ..self }
    }

    /// Serves on a Unix socket until the tests end.
    pub fn start(socket: &Path, board: Board) {
        Device::start_with(socket, board, Vec::new());
    }

    /// The same, with a fault for each of the first connections.
    pub fn start_with(socket: &Path, board: Board, faults: Vec<Fault>) {
        Device::new(board).listen(socket, faults);
    }

    /// The same, for this device.
    pub fn listen(mut self, socket: &Path, faults: Vec<Fault>) {
        let listener = UnixListener::bind(socket).expect("the socket is new");
        thread::spawn(move || {
            let mut faults = faults.into_iter();
            for stream in listener.incoming().flatten() {
                self.serve(stream, faults.next().unwrap_or(Fault::None));
            }
        });
    }

    /// Serves until `stream` ends.
    pub fn serve(&mut self, stream: impl Read + Write, fault: Fault) {
        match self.key {
            Some(key) => self.serve_trusting(key, stream, fault),
            None => self.serve_trusting(Anyone, stream, fault),
        }
    }

    fn serve_trusting(&mut self, trust: impl Trust, stream: impl Read + Write, fault: Fault) {
        let board = self.board;
        let mut store =
            Store::trusting(trust, RamFlash(&mut self.flash), board.slot_bytes as usize)
                .expect("the board has two slots");
        let workspace = &mut vec![0; board.workspace_bytes as usize];
        let wire = &mut Wire {
            stream,
            fault,
            received: 0,
            sent: 0,
        };
        serve(board.name, wire, &mut store, workspace);
        if let Fault::Reset(_) = fault {
            serve(board.name, wire, &mut store, workspace);
        }
    }
}

struct Wire<S> {
    stream: S,
    fault: Fault,
    received: usize,
    sent: usize,
}

impl Fault {
    fn passed(self, byte: u8, position: usize) -> u8 {
        byte ^ u8::from(matches!(self, Fault::Noise(period) if position.is_multiple_of(period)))
    }
}

impl<S: Read + Write> Link for Wire<S> {
    fn receive(&mut self) -> Option<u8> {
        self.received += 1;
        if [Fault::Reset(self.received), Fault::Unplug(self.received)].contains(&self.fault) {
            return None;
        }
        let mut byte = [0];
        self.stream.read_exact(&mut byte).ok()?;
        Some(self.fault.passed(byte[0], self.received))
    }

    fn send(&mut self, frame: &[u8]) {
        let bytes: Vec<u8> = (frame.iter().zip(self.sent + 1..))
            .map(|(&byte, position)| self.fault.passed(byte, position))
            .collect();
        self.sent += bytes.len();
        // A device cannot tell that the host has gone.
        let _ = self.stream.write_all(&bytes);
    }
}
