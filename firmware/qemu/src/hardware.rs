//! What the machines have in common.

/// A peripheral's register, by its address.
#[derive(Clone, Copy)]
pub struct Register(pub usize);

impl Register {
    pub fn read(self) -> u32 {
        // SAFETY: `machine` names only registers that the machine has.
        unsafe { (self.0 as *const u32).read_volatile() }
    }

    pub fn write(self, value: u32) {
        // SAFETY: as for reading.
        unsafe { (self.0 as *mut u32).write_volatile(value) }
    }
}

/// The machine's memory after the program, as flash.
///
/// # Safety
///
/// As for `flash`.
#[cfg(not(machine = "microbit"))]
pub unsafe fn memory_as_flash(board: &sneq_app::Board) -> sneq_runtime::store::RamFlash<'static> {
    let (start, length) = (board.model_address(), board.store_bytes());
    // SAFETY: the machine has this memory, and the caller promises that nothing else refers to it.
    let memory = unsafe { core::slice::from_raw_parts_mut(start as *mut u8, length as usize) };
    sneq_runtime::store::RamFlash(memory)
}

/// Sleeps until `is_ready`, which interrupt `number` announces. It is never taken, so it needs no handler.
#[cfg(target_arch = "arm")]
pub fn sleep_until(number: u32, is_ready: impl Fn() -> bool) {
    const SET_ENABLED: Register = Register(0xe000_e100);
    const CLEAR_PENDING: Register = Register(0xe000_e280);
    while !is_ready() {
        cortex_m::interrupt::disable();
        SET_ENABLED.write(1 << number);
        cortex_m::asm::wfi();
        CLEAR_PENDING.write(1 << number);
    }
}
