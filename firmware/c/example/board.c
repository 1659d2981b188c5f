/* Start-up and output for QEMU's mps2-an386, by semihosting and without a C library. */
#include "board.h"

enum { WRITE_TEXT = 0x04, EXIT = 0x20, APPLICATION_EXIT = 0x20026 };

int main(void);

static void semihost(uint32_t operation, const void *argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void print(const char *text) {
    semihost(WRITE_TEXT, text);
}

void print_number(int64_t number) {
    char text[21];
    char *first = text + sizeof text;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    *--first = '\0';
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (number < 0) {
        *--first = '-';
    }
    print(first);
}

void stop(int exit_code) {
    const uint32_t reason[] = {APPLICATION_EXIT, (uint32_t)exit_code};
    for (;;) {
        semihost(EXIT, reason);
    }
}

void reset(void) {
    /* Code for the hard-float ABI may move integers through the FPU's registers, so it must be on. */
    *(volatile uint32_t *)0xe000ed88 |= 0xfu << 20;
    __asm__ volatile("dsb\n isb" ::: "memory");
    stop(main());
}

static void fault(void) {
    print("fault\n");
    stop(1);
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {reset, fault, fault};
