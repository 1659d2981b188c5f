//! From revision 3 on, the chip locks its debug port at each power cycle, and only erasing everything unlocks it.

use nrf52840_hal::pac::{FICR, NVMC, UICR};

/// The letter of revision 3's build codes, as in `AAF0`.
const FIRST_LOCKING_BUILD: u8 = b'F';
const ERASED: u32 = u32::MAX;
/// Such a chip stays open if this is both in `UICR.APPROTECT` and in `APPROTECT.DISABLE`.
const OPEN: u32 = 0x5a;
/// The register is newer than the HAL.
const APPROTECT_DISABLE: *mut u32 = 0x4000_0558 as *mut u32;

/// Lets a probe in after the next power cycle too, unless the owner has locked the chip in its UICR.
pub fn keep_open(factory: &FICR, settings: &UICR, controller: &NVMC) {
    let [_, _, build, _] = factory.info.variant.read().bits().to_be_bytes();
    // An older chip is open while the word is erased, so it must not be written.
    if build < FIRST_LOCKING_BUILD {
        return;
    }
    if settings.approtect.read().bits() == ERASED {
        controller.config.write(|config| config.wen().wen());
        // SAFETY: this is the datasheet's `HwDisabled`.
        settings.approtect.write(|word| unsafe { word.bits(OPEN) });
        while controller.ready.read().ready().is_busy() {}
        controller.config.write(|config| config.wen().ren());
    }
    // SAFETY: these chips have the register, and it governs nothing but the debug port.
    unsafe { APPROTECT_DISABLE.write_volatile(settings.approtect.read().bits()) };
}
