/* Start-up and output for QEMU's Arm and RISC-V machines, by semihosting and without a C library. */
#include "board.h"

enum { WRITE_TEXT = 0x04, EXIT = 0x20, APPLICATION_EXIT = 0x20026 };

int main(void);

#ifdef __riscv
static void semihost(uint32_t operation, const void *argument) {
    register uint32_t a0 __asm__("a0") = operation;
    register const void *a1 __asm__("a1") = argument;
    /* The three must be uncompressed, and in one page. */
    __asm__ volatile(".balign 16\n .option push\n .option norvc\n slli zero, zero, 31\n ebreak\n srai zero, zero, 7\n"
                     ".option pop"
                     : "+r"(a0)
                     : "r"(a1)
                     : "memory");
}
#else
static void semihost(uint32_t operation, const void *argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}
#endif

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
#ifdef __ARM_FP
    /* Code for the hard-float ABI may move integers through the FPU's registers, so it must be on. */
    *(volatile uint32_t *)0xe000ed88 |= 0xfu << 20;
    __asm__ volatile("dsb\n isb" ::: "memory");
#endif
    stop(main());
}

#ifdef __riscv
__asm__(".pushsection .vectors, \"ax\"\n la sp, stack_top\n tail reset\n .popsection");
#else
extern char stack_top[];

static void fault(void) {
    print("fault\n");
    stop(1);
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
#endif

/* GCC calls these of its own accord, even with no C library. */
#if !__STDC_HOSTED__
void *memset(void *to, int value, __SIZE_TYPE__ length) {
    for (volatile char *byte = to; length > 0; length--) {
        *byte++ = (char)value;
    }
    return to;
}

void *memcpy(void *to, const void *from, __SIZE_TYPE__ length) {
    while (length-- > 0) {
        ((volatile char *)to)[length] = ((const char *)from)[length];
    }
    return to;
}
#endif
