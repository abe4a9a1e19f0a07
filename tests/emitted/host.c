/* The latest DMA that emitted C must put up with: a copy spoils its target as it starts, and reads
 * its source only once it is waited for. */
#include "emitted.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MOST_IN_FLIGHT = 1 << 16
};

typedef struct transfer {
    char *to;
    const char *from;
    size_t bytes, rows;
    ptrdiff_t to_stride, from_stride;
} transfer;

static transfer queue[MOST_IN_FLIGHT];
static size_t started, ended;

void weft_dma_start(void *to, const void *from, size_t bytes, size_t rows, ptrdiff_t to_stride,
                    ptrdiff_t from_stride);
void weft_dma_wait(size_t pending);

void weft_dma_wait(size_t pending)
{
    for (; started - ended > pending; ended++) {
        const transfer *t = &queue[ended % MOST_IN_FLIGHT];
        for (ptrdiff_t row = 0; row < (ptrdiff_t)t->rows; row++)
            memmove(t->to + row * t->to_stride, t->from + row * t->from_stride, t->bytes);
    }
}

/* Only a copy with none ahead of it may spoil its target, which an earlier one may yet read. */
void weft_dma_start(void *to, const void *from, size_t bytes, size_t rows, ptrdiff_t to_stride,
                    ptrdiff_t from_stride)
{
    weft_dma_wait(MOST_IN_FLIGHT - 1);
    for (ptrdiff_t row = 0; started == ended && row < (ptrdiff_t)rows; row++)
        memset((char *)to + row * to_stride, 0x5A, bytes);
    queue[started++ % MOST_IN_FLIGHT] = (transfer){to, from, bytes, rows, to_stride, from_stride};
}

void run_net(net_fn *run, void *l1, void *dram, size_t l1_bytes)
{
    clock_t start = clock();
    run(l1, dram);
    fprintf(stderr, "seconds %.6f l1 %zu\n", (double)(clock() - start) / CLOCKS_PER_SEC, l1_bytes);
    if (started != ended) {
        fputs("a copy is still in flight\n", stderr);
        abort();
    }
}
