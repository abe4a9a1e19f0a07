/* What the rules for shards need to know of a function's chip, and of the version of tt-mlir that
 * wrote its file. */
#ifndef WEFT_SHARD_CHIP_H
#define WEFT_SHARD_CHIP_H

#include "target/device_lookup.h"
#include "target/tensor_spec.h"

typedef struct wf_chip {
    const wf_device *device;
    int64_t rows, columns; /* of cores; 0 unless the grid has two dims */
    /* The file describes this device itself. Otherwise it is a default or comes from --device, and
     * what does not fit it is no fault of the file's. */
    bool is_files_own;
    int64_t banks;    /* of DRAM, or 0 if the file does not say */
    int64_t l1_bytes; /* on each core, for tensors and kernels' buffers together */
    wf_grid_spelling spelling;
    bool needs_core_ranges;    /* the file's version of tt-mlir refuses shards without them */
    bool reshards_have_config; /* its to_memory_config takes a memory_config */
} wf_chip;

typedef struct wf_chips {
    wf_devices devices;
    wf_map by_device;
    wf_grid_spelling spelling; /* of the file's layouts */
    bool has_core_ranges, has_memory_config, has_plain_reshard;
} wf_chips;

wf_chips wf_chips_of(wf_arena *arena, weft_module *module);
/* For any op. NULL after an error in the device. */
const wf_chip *wf_chip_of(wf_chips *chips, const weft_op *op);

#endif
