//! `microbit`: an nRF51822, a Cortex-M0 with 16 KiB of RAM and a flash controller.

use sneq_app::{Board, Controller, Link, MappedFlash, OnChipFlash};

use crate::hardware::{Register, sleep_until};

/// The machine's memory map.
pub const BOARD: Board = Board::MICROBIT;

/// The timer runs at 16 MHz, and `-icount shift=8` makes an instruction last 256 ns.
pub const TICKS_PER_1000_INSTRUCTIONS: u64 = 4096;

const TIMER_START: Register = Register(0x4000_8000);
const TIMER_CAPTURE: Register = Register(0x4000_8040);
const TIMER_WIDTH: Register = Register(0x4000_8508);
const TIMER_PRESCALER: Register = Register(0x4000_8510);
const TIMER_CAPTURED: Register = Register(0x4000_8540);
const WIDTH_32_BITS: u32 = 3;

const UART_START_RECEIVING: Register = Register(0x4000_2000);
const UART_START_SENDING: Register = Register(0x4000_2008);
const UART_RECEIVED: Register = Register(0x4000_2108);
const UART_SENT: Register = Register(0x4000_211c);
const UART_SET_INTERRUPTS: Register = Register(0x4000_2304);
const UART_ENABLE: Register = Register(0x4000_2500);
const UART_INPUT: Register = Register(0x4000_2518);
const UART_OUTPUT: Register = Register(0x4000_251c);
const ENABLED: u32 = 4;
const INTERRUPT_ON_RECEIVE: u32 = 4;
const UART_INTERRUPT: u32 = 2;

const FLASH_READY: Register = Register(0x4001_e400);
const FLASH_MODE: Register = Register(0x4001_e504);
const FLASH_ERASE_PAGE: Register = Register(0x4001_e508);
const READING: u32 = 0;
const WRITING: u32 = 1;
const ERASING: u32 = 2;

pub fn start_ticks() {
    TIMER_WIDTH.write(WIDTH_32_BITS);
    TIMER_PRESCALER.write(0);
    TIMER_START.write(1);
}

pub fn ticks() -> u32 {
    TIMER_CAPTURE.write(1);
    TIMER_CAPTURED.read()
}

/// The model slots and the points.
///
/// # Safety
///
/// Call it once, and not beside [`loaded`](crate::loaded).
pub unsafe fn flash() -> impl MappedFlash {
    OnChipFlash(Nvmc)
}

struct Nvmc;

impl Nvmc {
    fn write_in_mode(&mut self, mode: u32, register: Register, value: u32) {
        FLASH_MODE.write(mode);
        register.write(value);
        while FLASH_READY.read() == 0 {}
        FLASH_MODE.write(READING);
        // The compiler cannot know that an erase changes memory.
        core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::SeqCst);
    }
}

// SAFETY: the flash is always mapped, and `flash` makes the only controller.
unsafe impl Controller for Nvmc {
    const BOARD: Board = BOARD;
    const WRITE_BYTES: usize = 4;

    fn erase_page(&mut self, offset: u32) {
        self.write_in_mode(ERASING, FLASH_ERASE_PAGE, BOARD.model_address() + offset);
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) {
        let addresses = ((BOARD.model_address() + offset) as usize..).step_by(Self::WRITE_BYTES);
        for (address, &word) in addresses.zip(bytes.as_chunks().0) {
            self.write_in_mode(WRITING, Register(address), u32::from_le_bytes(word));
        }
    }
}

/// The serial port.
pub struct Uart(());

impl Uart {
    /// Turns it on.
    pub fn start() -> Uart {
        UART_ENABLE.write(ENABLED);
        UART_SET_INTERRUPTS.write(INTERRUPT_ON_RECEIVE);
        UART_START_SENDING.write(1);
        UART_START_RECEIVING.write(1);
        Uart(())
    }
}

impl Link for Uart {
    fn receive(&mut self) -> Option<u8> {
        sleep_until(UART_INTERRUPT, || UART_RECEIVED.read() != 0);
        UART_RECEIVED.write(0);
        Some(UART_INPUT.read() as u8)
    }

    fn send(&mut self, frame: &[u8]) {
        for &byte in frame {
            UART_SENT.write(0);
            UART_OUTPUT.write(byte.into());
            while UART_SENT.read() == 0 {}
        }
    }
}
