/* Starts a program on QEMU's MPS2 and MPS3 boards, where newlib does the rest by semihosting. With
 * -icount, the FPGA's counter ticks in step with the instructions. */
#include "emitted.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef COUNTER_ADDRESS
#define COUNTER_ADDRESS 0x40028018
#endif

enum {
    KNOWN_TRIPS = 1000000,
    WATCHED_WORDS = 8192 /* of the stack */
};

// NOLINTBEGIN(performance-no-int-to-ptr, bugprone-reserved-identifier, cert-dcl*)
#define COUNTER (*(volatile uint32_t *)COUNTER_ADDRESS)
#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xE000ED88)

void _start(void);

void *_sbrk(ptrdiff_t more);

/* newlib's own takes the heap to end at the stack, which on some boards lies below it. */
void *_sbrk(ptrdiff_t more)
{
    static _Alignas(16) char heap[8 << 20];
    static size_t used;
    if (used + (size_t)more > sizeof heap)
        return (void *)-1;
    used += (size_t)more;
    return heap + used - more;
}

static void reset(void)
{
    COPROCESSOR_ACCESS = 0xF00000;
    __asm__ volatile("dsb\n\tisb");
    _start();
}

static void fault(void)
{
    _Exit(3);
}

/* newlib moves the stack at once. */
static const struct {
    uintptr_t stack;
    void (*handlers[3])(void);
} vectors __attribute__((used, section(".vectors"))) = {0x20001000, {reset, fault, fault}};

static __attribute__((noinline)) uint32_t ticks_of_known_loop(void)
{
    uint32_t start = COUNTER, trips = KNOWN_TRIPS;
    __asm__ volatile("1: subs %0, #1\n\tbne 1b" : "+r"(trips) : : "cc");
    return COUNTER - start;
}

void run_net(net_fn *run, void *l1, void *dram, size_t l1_bytes)
{
    const uint32_t paint = 0x5EEDF00D, known = ticks_of_known_loop();
    volatile uint32_t *top, *word;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (word = top - WATCHED_WORDS; word < top; word++)
        *word = paint;
    uint32_t start = COUNTER;
    run(l1, dram);
    uint64_t ticks = COUNTER - start;
    for (word = top - WATCHED_WORDS; word < top && *word == paint;)
        word++;
    fprintf(stderr, "instructions %lu stack %lu l1 %lu\n",
            (unsigned long)(ticks * 2 * KNOWN_TRIPS / known),
            (unsigned long)(top - word) * sizeof paint, (unsigned long)l1_bytes);
}
// NOLINTEND(performance-no-int-to-ptr, bugprone-reserved-identifier, cert-dcl*)
