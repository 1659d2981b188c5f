//! QEMU's three machines: their UART, flash and instruction counter. The log leaves by semihosting, which only
//! an emulator or a debugger answers.
#![no_std]

mod hardware;
mod machine;
pub mod meter;
pub mod queries;

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
use defmt_semihosting as _;
pub use machine::{BOARD, Uart, flash};
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;

/// What QEMU's loader put where the model slots are.
pub fn loaded() -> &'static [u8] {
    let (start, length) = (BOARD.model_address(), BOARD.store_bytes());
    // SAFETY: the machine has this memory, and only the holder of `flash` may change it.
    unsafe { core::slice::from_raw_parts(start as *const u8, length as usize) }
}

/// Ends the emulator with success.
pub fn exit() -> ! {
    semihosting::process::exit(0)
}

#[panic_handler]
fn panic(panic: &core::panic::PanicInfo) -> ! {
    let place = panic.location().map(|place| (place.file(), place.line()));
    defmt::error!("panicked at {}", place);
    semihosting::process::exit(1)
}

#[cfg(target_arch = "arm")]
#[cortex_m_rt::exception]
unsafe fn HardFault(frame: &cortex_m_rt::ExceptionFrame) -> ! {
    defmt::error!("hard fault at {=u32:#x}", frame.pc());
    semihosting::process::exit(1)
}

#[cfg(target_arch = "riscv32")]
#[unsafe(export_name = "ExceptionHandler")]
extern "C" fn exception(_: &riscv_rt::TrapFrame) -> ! {
    defmt::error!("exception at {=usize:#x}", riscv::register::mepc::read());
    semihosting::process::exit(1)
}
