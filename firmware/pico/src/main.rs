//! The firmware on a Raspberry Pi Pico. It serves on UART0: GP0 sends and GP1 receives.
#![no_std]
#![no_main]

mod flash;

use rp2040_hal::fugit::RateExtU32;
use rp2040_hal::uart::{
    DataBits, Enabled, StopBits, UartConfig, UartDevice, UartPeripheral, ValidUartPinout,
};
use rp2040_hal::{Clock, Sio, Watchdog, clocks, gpio, pac};
use sneq_app::{Link, OnChipFlash};
use {defmt_rtt as _, panic_probe as _};

use flash::BOARD;
const CRYSTAL_HZ: u32 = 12_000_000;

#[unsafe(link_section = ".boot2")]
#[unsafe(no_mangle)]
#[used]
static BOOT2: [u8; 256] = rp2040_boot2::BOOT_LOADER_W25Q080;

#[rp2040_hal::entry]
fn main() -> ! {
    let mut chip = defmt::unwrap!(pac::Peripherals::take());
    let clocks = clocks::init_clocks_and_plls(
        CRYSTAL_HZ,
        chip.XOSC,
        chip.CLOCKS,
        chip.PLL_SYS,
        chip.PLL_USB,
        &mut chip.RESETS,
        &mut Watchdog::new(chip.WATCHDOG),
    );
    let clocks = defmt::unwrap!(clocks.ok());

    let bank = Sio::new(chip.SIO).gpio_bank0;
    let pins = gpio::Pins::new(chip.IO_BANK0, chip.PADS_BANK0, bank, &mut chip.RESETS);
    let pins = (pins.gpio0.into_function(), pins.gpio1.into_function());
    let config = UartConfig::new(115_200.Hz(), DataBits::Eight, None, StopBits::One);
    let uart = UartPeripheral::new(chip.UART0, pins, &mut chip.RESETS)
        .enable(config, clocks.peripheral_clock.freq());

    let uart = Uart(defmt::unwrap!(uart.ok()));
    let workspace = &mut [0; BOARD.workspace_bytes as usize];
    sneq_app::run(&BOARD, uart, OnChipFlash(flash::BootRom), workspace)
}

struct Uart<D: UartDevice, P: ValidUartPinout<D>>(UartPeripheral<Enabled, D, P>);

impl<D: UartDevice, P: ValidUartPinout<D>> Link for Uart<D, P> {
    fn receive(&mut self) -> Option<u8> {
        let mut byte = [0];
        // A byte lost to a line error fails its frame's CRC, and the host sends the frame again.
        while self.0.read_full_blocking(&mut byte).is_err() {}
        Some(byte[0])
    }

    fn send(&mut self, frame: &[u8]) {
        self.0.write_full_blocking(frame);
    }
}
