//! The UART and the USB port as one link. A reply leaves by the port that brought its request.

use sneq_app::Link;

use crate::uart::Uart;
use crate::usb::Usb;

pub struct Ports {
    uart: Uart,
    usb: Usb,
    /// Where the latest byte came from.
    is_on_usb: bool,
}

impl Ports {
    pub fn new(uart: Uart, usb: Usb) -> Ports {
        let is_on_usb = false;
        Ports {
            uart,
            usb,
            is_on_usb,
        }
    }
}

impl Link for Ports {
    fn receive(&mut self) -> Option<u8> {
        loop {
            // An inbox runs dry only between frames, so the port changes only there.
            for is_on_usb in [self.is_on_usb, !self.is_on_usb] {
                let byte = match is_on_usb {
                    true => self.usb.take(),
                    false => self.uart.take(),
                };
                if byte.is_some() {
                    self.is_on_usb = is_on_usb;
                    return byte;
                }
            }
            // This returns at once if an interrupt has come since the last time.
            cortex_m::asm::wfe();
        }
    }

    fn send(&mut self, frame: &[u8]) {
        match self.is_on_usb {
            true => self.usb.send(frame),
            false => self.uart.send(frame),
        }
    }
}
