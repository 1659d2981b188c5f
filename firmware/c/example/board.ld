/* QEMU loads each section where it runs and starts with zeroed RAM, so no start-up copy is needed. */
MEMORY {
    FLASH : ORIGIN = FLASH_START, LENGTH = 4M
    RAM : ORIGIN = RAM_START, LENGTH = 192K
}

ENTRY(reset)
stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
    .text : {
        KEEP(*(.vectors))
        *(.text* .rodata* .srodata*)
    } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .data : { *(.data* .sdata*) } > RAM
    .bss : { *(.bss* .sbss* COMMON) } > RAM
    /* Where newlib's heap starts. */
    end = .;
}
