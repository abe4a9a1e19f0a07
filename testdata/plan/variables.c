/* Runs variables.ir three times, and writes only its first input. */
#include "net.h"

#include <stdio.h>

static _Alignas(NET_ALIGNMENT) char l1[NET_L1_BYTES + 1], dram[NET_DRAM_BYTES + 1];

int main(void)
{
    net_setup(l1, dram);
    for (int run = 1; run <= 3; run++) {
        int32_t *x = net_input(l1, dram, 0, NULL);
        x[0] = run;
        x[1] = -run;
        net_run(l1, dram);
        const int32_t *sum = net_output(l1, dram, 0, NULL), *last = net_output(l1, dram, 1, NULL);
        printf("sum %d %d, last %d %d\n", (int)sum[0], (int)sum[1], (int)last[0], (int)last[1]);
    }
    return 0;
}
