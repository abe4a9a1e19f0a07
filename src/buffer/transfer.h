/* What a copy op moves, and how long that takes. */
#ifndef WEFT_BUFFER_TRANSFER_H
#define WEFT_BUFFER_TRANSFER_H

#include "buffer/effects.h"
#include "solve/strided/transfer_shape.h"
#include "target/device.h"

/* One transfer of a copy: the op itself, or regions that continue each other. */
typedef struct wf_transfer {
    weft_value *source, *target; /* values whose views hold all of it */
    size_t parts;                /* how many of the op's parts it joins */
    int64_t elements;            /* may be WF_UNKNOWN */
    bool has_shape;              /* false if a size or a stride is dynamic */
    wf_transfer_shape shape;     /* simplified */
} wf_transfer;

/* The transfer that starts at part `first` of a copy of any kind. */
void wf_transfer_at(const wf_buffers *buffers, const weft_op *copy, size_t first,
                    wf_transfer *transfer);

/* Each is WF_UNKNOWN where it depends on something dynamic, which an offset never makes it. */
typedef struct wf_traffic {
    int64_t bytes; /* of the wider side, if it casts */
    int64_t runs;
    int64_t dram_bytes; /* read from DRAM plus written to it */
} wf_traffic;

/* What a copy moves. A box of a tiled buffer moves in whole tiles, padding included.
 * Of any other view only the elements move. */
wf_traffic wf_copy_traffic(const wf_buffers *buffers, const weft_op *copy);
/* The DRAM bytes that a compute streams: none without `stream_cycles`, else its `stream_bytes`, or
 * else each of its ins and outs in DRAM once. */
int64_t wf_streamed_bytes(const wf_buffers *buffers, const wf_device *device,
                          const weft_op *compute);

/* The device's estimate in cycles for one of its transfers, or WF_UNKNOWN. */
int64_t wf_estimate_transfer(const wf_buffers *buffers, const wf_device *device,
                             const weft_op *copy, const wf_transfer *transfer);
/* The sum of those. */
int64_t wf_estimate_copy(const wf_buffers *buffers, const wf_device *device, const weft_op *copy);
/* Its `cycles`, or else the estimate. */
int64_t wf_copy_cycles(const wf_buffers *buffers, const wf_device *device, const weft_op *copy);

#endif
