//! `virt`: an RV32IMC with a 16550 UART behind the platform interrupt controller.

use riscv::register::{mie, minstret};
use sneq_app::{Board, Link, MappedFlash};

use crate::hardware::Register;

/// The machine's memory map.
pub const BOARD: Board = Board::VIRT;

/// Under `-icount shift=0`, `minstret` counts instructions.
pub const TICKS_PER_1000_INSTRUCTIONS: u64 = 1000;

const UART_DATA: *mut u8 = 0x1000_0000 as _;
const UART_INTERRUPTS: *mut u8 = 0x1000_0001 as _;
const UART_STATUS: *mut u8 = 0x1000_0005 as _;
const RECEIVED: u8 = 0x01;
const CAN_SEND: u8 = 0x20;

const UART_INTERRUPT: usize = 10;
const UART_PRIORITY: Register = Register(0x0c00_0000 + 4 * UART_INTERRUPT);
const ENABLED_INTERRUPTS: Register = Register(0x0c00_2000);
const CLAIM: Register = Register(0x0c20_0004);

pub fn start_ticks() {}

pub fn ticks() -> u32 {
    minstret::read() as u32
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

/// The serial port.
pub struct Uart(());

impl Uart {
    /// Turns it on.
    pub fn start() -> Uart {
        ENABLED_INTERRUPTS.write(1 << UART_INTERRUPT);
        UART_PRIORITY.write(1);
        // SAFETY: the machine has this register. Interrupts stay off as a whole, so this one only ends a sleep.
        unsafe {
            UART_INTERRUPTS.write_volatile(RECEIVED);
            mie::set_mext();
        }
        Uart(())
    }

    fn has(&self, status: u8) -> bool {
        // SAFETY: the machine has this register.
        unsafe { UART_STATUS.read_volatile() & status != 0 }
    }
}

impl Link for Uart {
    fn receive(&mut self) -> Option<u8> {
        while !self.has(RECEIVED) {
            riscv::asm::wfi();
            CLAIM.write(CLAIM.read());
        }
        // SAFETY: the machine has this register.
        Some(unsafe { UART_DATA.read_volatile() })
    }

    fn send(&mut self, frame: &[u8]) {
        for &byte in frame {
            while !self.has(CAN_SEND) {}
            // SAFETY: the machine has this register.
            unsafe { UART_DATA.write_volatile(byte) };
        }
    }
}
