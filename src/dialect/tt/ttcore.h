/* Where a module of tt-mlir's describes its device. */
#ifndef WEFT_DIALECT_TT_TTCORE_H
#define WEFT_DIALECT_TT_TTCORE_H

#include "ir/op.h"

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

#endif
