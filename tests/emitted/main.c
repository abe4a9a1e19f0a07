/* Runs an emitted net.c twice on fixed data, and prints a checksum of each output. The data and the
 * checksums are those of tests/native/main.awk. tests/run-c builds it, and writes tensors.h. */
#include "emitted.h"

#include "tensors.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FACTOR UINT32_C(1664525)

/* Elements of every type get values from -128 to 127. */
#define FILL(index, type)                                              \
    {                                                                  \
        size_t bytes;                                                  \
        void *items = net_input(l1, dram, index, &bytes);              \
        uint32_t state = ((index) + 1) * 7919;                         \
        for (size_t i = 0; i < bytes / sizeof(type); i++) {            \
            state = state * FACTOR + 1013904223;                       \
            ((type *)items)[i] = (type)(int8_t)(uint8_t)(state >> 24); \
        }                                                              \
    }

#define PRINT(index, type)                                                        \
    {                                                                             \
        size_t bytes;                                                             \
        const type *items = net_output(l1, dram, index, &bytes);                  \
        uint32_t state = 1;                                                       \
        for (size_t i = 0; i < bytes / sizeof(type); i++) {                       \
            state = state * FACTOR + _Generic(*items, float                       \
                                              : bits_of((float)items[i]), default \
                                              : (uint32_t)(int64_t)items[i]);     \
            state ^= state >> 24;                                                 \
            if (getenv("SHOW_VALUES"))                                            \
                printf("%.9g ", (double)items[i]);                                \
        }                                                                         \
        printf("%" PRId32 "\n", (int32_t)state);                                  \
    }

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Of exactly that size, so that a sanitizer sees a step outside it. */
static char *block_of(size_t bytes)
{
    char *block = bytes ? malloc(bytes) : NULL;
    if (bytes && !block)
        abort();
    return block ? memset(block, 0xA5, bytes) : NULL;
}

int main(void)
{
    char *l1 = block_of(NET_L1_BYTES), *dram = block_of(NET_DRAM_BYTES);
    CONSTANT_INPUTS(FILL)
    net_setup(l1, dram);
    for (int run = 0; run < 2; run++) {
        OTHER_INPUTS(FILL)
        run_net(net_run, l1, dram, NET_L1_BYTES);
    }
    OUTPUTS(PRINT)
    free(l1);
    free(dram);
    return 0;
}
