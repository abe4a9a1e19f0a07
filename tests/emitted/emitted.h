/* How main.c runs an emitted network, on the host or on a board. */
#ifndef WEFT_TESTS_EMITTED_H
#define WEFT_TESTS_EMITTED_H

#include <stddef.h>

typedef void net_fn(void *l1, void *dram);

/* host.c and board.c each have one. */
void run_net(net_fn *run, void *l1, void *dram, size_t l1_bytes);

#endif
