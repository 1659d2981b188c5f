//! The firmware under QEMU. It also logs the most RAM that it has used.
#![no_std]
#![no_main]

use sneq_app::Link;
use sneq_qemu::{BOARD, Uart, entry, meter};

#[entry]
fn main() -> ! {
    meter::paint_stack();
    let uart = Metered {
        uart: Uart::start(),
        peak_bytes: 0,
    };
    // SAFETY: this is the only call.
    let flash = unsafe { sneq_qemu::flash() };
    sneq_app::run(
        &BOARD,
        uart,
        flash,
        &mut [0; sneq_app::workspace_bytes(&BOARD)],
    )
}

struct Metered {
    uart: Uart,
    peak_bytes: usize,
}

impl Link for Metered {
    fn receive(&mut self) -> Option<u8> {
        self.uart.receive()
    }

    fn send(&mut self, frame: &[u8]) {
        let peak_bytes = meter::peak_ram_bytes();
        if peak_bytes > self.peak_bytes {
            self.peak_bytes = peak_bytes;
            meter::report("firmware-ram", peak_bytes as u64, 1);
        }
        self.uart.send(frame);
    }
}
