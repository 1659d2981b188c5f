//! UART0, at 115,200 baud.

use core::cell::RefCell;

use cortex_m::interrupt::{Mutex, free};
use rp2040_hal::fugit::{HertzU32, RateExtU32};
use rp2040_hal::gpio::bank0::{Gpio0, Gpio1};
use rp2040_hal::gpio::{FunctionUart, Pin, PullNone, PullUp};
use rp2040_hal::pac::{Interrupt, NVIC, RESETS, UART0, interrupt};
use rp2040_hal::uart::{DataBits, Reader, StopBits, UartConfig, UartPeripheral, Writer};

use crate::inbox::Inbox;

const FIFO_BYTES: usize = 32;

/// With nothing wired to it, the receiving pin is pulled up to the level of an idle line.
type Pins = (
    Pin<Gpio0, FunctionUart, PullNone>,
    Pin<Gpio1, FunctionUart, PullUp>,
);

static READER: Mutex<RefCell<Option<Reader<UART0, Pins>>>> = Mutex::new(RefCell::new(None));
static INBOX: Inbox = Inbox::new();

pub struct Uart(Writer<UART0, Pins>);

impl Uart {
    pub fn start(device: UART0, pins: Pins, clock: HertzU32, resets: &mut RESETS) -> Uart {
        let config = UartConfig::new(115_200.Hz(), DataBits::Eight, None, StopBits::One);
        let uart = UartPeripheral::new(device, pins, resets).enable(config, clock);
        let (mut reader, writer) = defmt::unwrap!(uart.ok()).split();
        reader.enable_rx_interrupt();
        free(|alone| READER.borrow(alone).replace(Some(reader)));
        // SAFETY: no critical section rests on this mask.
        unsafe { NVIC::unmask(Interrupt::UART0_IRQ) };
        Uart(writer)
    }

    pub fn take(&self) -> Option<u8> {
        INBOX.take()
    }

    pub fn send(&self, frame: &[u8]) {
        self.0.write_full_blocking(frame);
    }
}

#[interrupt]
fn UART0_IRQ() {
    let mut bytes = [0; FIFO_BYTES];
    let length = free(|alone| {
        let reader = READER.borrow(alone).borrow();
        // Bytes lost to a line error fail their frame's CRC, and the host sends the frame again.
        reader.as_ref()?.read_raw(&mut bytes).ok()
    });
    INBOX.put(&bytes[..length.unwrap_or(0)]);
}
