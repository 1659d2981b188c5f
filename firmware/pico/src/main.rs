//! The firmware on a Raspberry Pi Pico. It serves on its USB port, and on UART0: GP0 sends and GP1 receives.
#![no_std]
#![no_main]

mod flash;
mod inbox;
mod ports;
mod uart;
mod usb;

use rp2040_hal::usb::UsbBus;
use rp2040_hal::{Clock, Sio, Watchdog, clocks, gpio, pac};
use sneq_app::OnChipFlash;
use {defmt_rtt as _, panic_probe as _};

use flash::BOARD;
use ports::Ports;
use uart::Uart;
use usb::Usb;

const CRYSTAL_HZ: u32 = 12_000_000;
/// The Pico does not wire the cable's power to the USB controller.
const ASSUME_USB_POWER: bool = true;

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
    let uart = Uart::start(
        chip.UART0,
        (pins.gpio0.reconfigure(), pins.gpio1.reconfigure()),
        clocks.peripheral_clock.freq(),
        &mut chip.RESETS,
    );
    let usb = Usb::start(UsbBus::new(
        chip.USBCTRL_REGS,
        chip.USBCTRL_DPRAM,
        clocks.usb_clock,
        ASSUME_USB_POWER,
        &mut chip.RESETS,
    ));

    let ports = Ports::new(uart, usb);
    let workspace = &mut [0; BOARD.workspace_bytes as usize];
    sneq_app::run(&BOARD, ports, OnChipFlash(flash::BootRom), workspace)
}
