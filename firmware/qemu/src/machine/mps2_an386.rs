//! `mps2-an386`: a Cortex-M4F with Arm's CMSDK peripherals.

use sneq_app::{Board, Link, MappedFlash};

use crate::hardware::{Register, sleep_until};

/// The machine's memory map.
pub const BOARD: Board = Board::MPS2_AN386;

/// The timer runs at 25 MHz, and `-icount shift=8` makes an instruction last 256 ns.
pub const TICKS_PER_1000_INSTRUCTIONS: u64 = 6400;

const TIMER_CONTROL: Register = Register(0x4000_0000);
const TIMER_VALUE: Register = Register(0x4000_0004);
const TIMER_RELOAD: Register = Register(0x4000_0008);

const UART_DATA: Register = Register(0x4000_4000);
const UART_STATE: Register = Register(0x4000_4004);
const UART_CONTROL: Register = Register(0x4000_4008);
const UART_CLEAR_INTERRUPT: Register = Register(0x4000_400c);
const UART_DIVISOR: Register = Register(0x4000_4010);
const SEND: u32 = 1;
const RECEIVE: u32 = 2;
const INTERRUPT_ON_RECEIVE: u32 = 8;
const UART_INTERRUPT: u32 = 0;

pub fn start_ticks() {
    TIMER_RELOAD.write(u32::MAX);
    TIMER_CONTROL.write(1);
}

pub fn ticks() -> u32 {
    // It counts down.
    !TIMER_VALUE.read()
}

/// The model slots and the points.
///
/// # Safety
///
/// Call it once, and not beside [`loaded`](crate::loaded).
pub unsafe fn flash() -> impl MappedFlash {
    // SAFETY: the caller's promise is the same.
    unsafe { crate::hardware::memory_as_flash(&BOARD) }
}

/// The first serial port.
pub struct Uart(());

impl Uart {
    /// Turns it on.
    pub fn start() -> Uart {
        UART_DIVISOR.write(25_000_000 / 115_200);
        UART_CONTROL.write(SEND | RECEIVE | INTERRUPT_ON_RECEIVE);
        // QEMU looks for input again only after a read.
        UART_DATA.read();
        Uart(())
    }
}

impl Link for Uart {
    fn receive(&mut self) -> Option<u8> {
        sleep_until(UART_INTERRUPT, || UART_STATE.read() & RECEIVE != 0);
        UART_CLEAR_INTERRUPT.write(RECEIVE);
        Some(UART_DATA.read() as u8)
    }

    fn send(&mut self, frame: &[u8]) {
        for &byte in frame {
            while UART_STATE.read() & SEND != 0 {}
            UART_DATA.write(byte.into());
        }
    }
}
