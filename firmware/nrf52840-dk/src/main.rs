//! The firmware on a Nordic nRF52840 DK. It serves on the serial port of the board's own debugger.
#![no_std]
#![no_main]

mod debug_port;
mod flash;

use nrf52840_hal::gpio::{Level, p0};
use nrf52840_hal::uarte::{Baudrate, Parity, Pins, Uarte};
use nrf52840_hal::{Clocks, pac};
use sneq_app::{Link, OnChipFlash};
use {defmt_rtt as _, panic_probe as _};

use flash::BOARD;

#[cortex_m_rt::entry]
fn main() -> ! {
    let chip = defmt::unwrap!(pac::Peripherals::take());
    debug_port::keep_open(&chip.FICR, &chip.UICR, &chip.NVMC);
    // The internal oscillator is too loose for a dependable baud rate.
    let _clocks = Clocks::new(chip.CLOCK).enable_ext_hfosc();

    let port = p0::Parts::new(chip.P0);
    let pins = Pins {
        txd: port.p0_06.into_push_pull_output(Level::High).degrade(),
        rxd: port.p0_08.into_floating_input().degrade(),
        // The host waits for each reply, so there is no flow to control.
        rts: None,
        cts: None,
    };
    let uart = Uarte::new(chip.UARTE0, pins, Parity::EXCLUDED, Baudrate::BAUD115200);

    let flash = OnChipFlash(flash::Driver::new(chip.NVMC));
    let workspace = &mut [0; BOARD.workspace_bytes as usize];
    sneq_app::run(&BOARD, Uart(uart), flash, workspace)
}

struct Uart(Uarte<pac::UARTE0>);

impl Link for Uart {
    fn receive(&mut self) -> Option<u8> {
        let mut byte = [0];
        // A byte lost to a line error fails its frame's CRC, and the host sends the frame again.
        while self.0.read(&mut byte).is_err() {}
        Some(byte[0])
    }

    fn send(&mut self, frame: &[u8]) {
        // This fails only for bytes outside RAM, and frames are built on the stack.
        defmt::unwrap!(self.0.write(frame).ok());
    }
}
