/* The device as a file writes it: weft.device, and tt-mlir's descriptors. */
#ifndef WEFT_TARGET_DEVICE_ATTR_H
#define WEFT_TARGET_DEVICE_ATTR_H

#include "ir/op.h"
#include "target/device.h"

/* Reads the weft.device that the op has. Reports what is wrong with it. */
bool wf_device_attr_read(wf_arena *arena, const weft_op *op, wf_device_spec *spec);
/* The preset, and the keys that differ from it. */
const wf_term *wf_device_attr(weft_module *module, const wf_device *device);

/* One of tt-mlir's attributes, and the op that has it; both NULL if there is none. */
typedef struct wf_device_source {
    const weft_op *op;
    const wf_term *attr;
} wf_device_source;

typedef struct wf_device_sources {
    wf_device_source system, workers, const_eval, usage_cap;
} wf_device_sources;

/* Replaces those that a module has itself, and says whether it has any. */
bool wf_device_sources_find(const weft_op *module, wf_device_sources *descriptors);
/* Reports what is wrong with them. */
bool wf_device_sources_read(wf_arena *arena, const wf_device_sources *descriptors,
                            wf_device_spec *spec);

#endif
