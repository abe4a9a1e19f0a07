/* Which device an op is for. The --device flag wins over weft.device on the function or the
 * modules around it, the nearest first; that wins over tt-mlir's descriptors, and those over the
 * default. A source that names no preset changes only the keys that it gives. */
#ifndef WEFT_TARGET_DEVICE_LOOKUP_H
#define WEFT_TARGET_DEVICE_LOOKUP_H

#include "dialect/tt/ttcore.h"
#include "support/map.h"
#include "target/device.h"

/* Remembers what each module says, for one run of a pass. Start one as {.arena = arena}. */
typedef struct wf_devices {
    wf_arena *arena;
    wf_map scopes;
    const wf_device_spec *flag;
} wf_devices;

/* For any op, the root too. Lasts as long as the arena. NULL after an error, which is reported
 * the first time only. */
const wf_device *wf_device_of(wf_devices *devices, const weft_op *op);
/* Both are for an op whose device was found. Whether the file names or describes that device, and
 * --device leaves its cores and its L1 as they are. */
bool wf_is_files_own_device(wf_devices *devices, const weft_op *op);
/* The descriptors of tt-mlir's that stand around the op. */
const wf_device_sources *wf_device_sources_of(wf_devices *devices, const weft_op *op);
/* Makes the file itself say which device the function is for, in weft.device on its module or,
 * without one, on the function. An attribute that already says so stays as written. */
bool wf_device_record(wf_devices *devices, weft_op *func);

#endif
