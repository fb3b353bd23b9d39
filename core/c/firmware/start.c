// Start-up for a Cortex-M4F. What `main` returns ends the emulator.

#include <stdint.h>

#include "board.h"

// These are from board.ld.
extern char data_image[], data_start[], data_end[], bss_start[], end[];

int main(void);
// Only a program that prints with newlib has this.
__attribute__((weak)) void initialise_monitor_handles(void);

enum { SEMIHOSTING_WRITE = 0x04, SEMIHOSTING_EXIT = 0x18, SUCCESS = 0x20026, FAILURE = 0x20023 };

static void semihost(uint32_t operation, uintptr_t argument) {
    __asm__ volatile("mov r0, %0\n mov r1, %1\n bkpt 0xab" ::"r"(operation), "r"(argument)
                     : "r0", "r1", "memory");
}

void board_print(const char *text) { semihost(SEMIHOSTING_WRITE, (uintptr_t)text); }

static void fault(void) {
    board_print("the CPU faulted\n");
    semihost(SEMIHOSTING_EXIT, FAILURE);
}

void reset(void) {
    // The FPU is off until its coprocessors are given access.
    *(volatile uint32_t *)0xe000ed88 |= 0xfU << 20U;
    __asm__ volatile("dsb\n isb" ::: "memory");
    __builtin_memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    __builtin_memset(bss_start, 0, (uintptr_t)end - (uintptr_t)bss_start);
    if (initialise_monitor_handles) initialise_monitor_handles();
    semihost(SEMIHOSTING_EXIT, main() == 0 ? SUCCESS : FAILURE);
}

__attribute__((section(".vector_table"), used)) static void (*const VECTORS[])(void) = {
    reset, fault, fault};
