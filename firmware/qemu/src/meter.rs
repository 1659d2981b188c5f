//! Exact counts of instructions and of stack, and their lines in the log.

use core::arch::asm;
use core::hint::black_box;

use crate::machine::{self, BOARD};

const PAINT: u32 = 0x5ac3_a53c;

unsafe extern "C" {
    /// The end of the statics, towards which the stack grows.
    static mut __sheap: u32;
}

/// Starts the counter, and checks it against a loop of known length.
pub fn start() {
    const ROUNDS: u32 = 50_000;
    machine::start_ticks();
    // SAFETY: the loop touches only its own register.
    let ((), counted) = instructions(|| unsafe {
        #[cfg(target_arch = "arm")]
        asm!("2: subs {0}, #1", "bne 2b", inout(reg) ROUNDS => _);
        #[cfg(target_arch = "riscv32")]
        asm!("2: addi {0}, {0}, -1", "bnez {0}, 2b", inout(reg) ROUNDS => _);
    });
    let error = counted.abs_diff(2 * u64::from(ROUNDS));
    defmt::assert!(
        error < 32,
        "counted {=u64} instructions; run QEMU with -icount",
        counted
    );
}

/// Runs `work`, which must take under 600 million instructions, and counts them.
#[inline(never)]
pub fn instructions<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let before = machine::ticks();
    let result = black_box(black_box(work)());
    let ticks = machine::ticks().wrapping_sub(before);
    (
        result,
        u64::from(ticks) * 1000 / machine::TICKS_PER_1000_INSTRUCTIONS,
    )
}

/// Runs `work`, and says how many bytes of stack it used.
#[inline(never)]
pub fn stack_bytes<T>(work: impl FnOnce() -> T) -> (T, usize) {
    #[inline(never)]
    fn in_its_own_frame<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    let top = paint_stack();
    let result = in_its_own_frame(work);
    (result, top - deepest_stack() as usize)
}

/// Marks the unused stack, and returns the address of its top.
#[inline(always)]
pub fn paint_stack() -> usize {
    let top: *mut u32;
    // SAFETY: the memory between the statics and the stack pointer is unused, and nothing here calls a function.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("mov {}, sp", out(reg) top);
        #[cfg(target_arch = "riscv32")]
        asm!("mv {}, sp", out(reg) top);
        let mut word = &raw mut __sheap;
        while word < top {
            word.write_volatile(PAINT);
            word = word.add(1);
        }
    }
    top as usize
}

/// The most RAM in use since [`paint_stack`]: the statics and the stack. All of it means that the stack overflowed.
pub fn peak_ram_bytes() -> usize {
    BOARD.ram_bytes as usize - (deepest_stack() as usize - &raw const __sheap as usize)
}

#[inline(always)]
fn deepest_stack() -> *const u32 {
    let mut word = &raw const __sheap;
    // SAFETY: the paint ends at a frame that is in use, at the latest.
    unsafe {
        while word.read_volatile() == PAINT {
            word = word.add(1);
        }
    }
    word
}

/// Logs a figure for `cargo xtask firmware`: `amount` for so many `units`.
pub fn report(name: &str, amount: u64, units: u64) {
    defmt::println!("cost {=str} {=u64} {=u64}", name, amount, units);
}
