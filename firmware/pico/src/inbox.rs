//! What a port's interrupt has received, until the application asks for it.

use core::cell::RefCell;

use cortex_m::interrupt::{self, Mutex};
use heapless::Deque;

/// More than the longest frame.
pub const QUEUE_BYTES: usize = 512;
const FRAME_END: u8 = 0;

/// Gives a frame out only once all of it is there, so that bytes from one port never land inside the other's frame.
pub struct Inbox(Mutex<RefCell<Queue>>);

struct Queue {
    bytes: Deque<u8, QUEUE_BYTES>,
    frame_ends: usize,
}

impl Inbox {
    pub const fn new() -> Inbox {
        Inbox(Mutex::new(RefCell::new(Queue {
            bytes: Deque::new(),
            frame_ends: 0,
        })))
    }

    pub fn put(&self, bytes: &[u8]) {
        self.with_queue(|queue| {
            for &byte in bytes {
                if queue.bytes.push_back(byte).is_ok() {
                    queue.frame_ends += usize::from(byte == FRAME_END);
                } else {
                    // It is noise, or a request that the host has repeated during long work and will repeat again.
                    queue.bytes.clear();
                    queue.frame_ends = 0;
                }
            }
        });
    }

    pub fn take(&self) -> Option<u8> {
        self.with_queue(|queue| {
            let byte = (queue.frame_ends > 0).then(|| queue.bytes.pop_front())??;
            queue.frame_ends -= usize::from(byte == FRAME_END);
            Some(byte)
        })
    }

    fn with_queue<T>(&self, change: impl FnOnce(&mut Queue) -> T) -> T {
        interrupt::free(|alone| change(&mut self.0.borrow(alone).borrow_mut()))
    }
}
