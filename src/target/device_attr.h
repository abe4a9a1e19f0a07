/* The device as a file writes it: weft.device, and tt-mlir's descriptors. */
#ifndef WEFT_TARGET_DEVICE_ATTR_H
#define WEFT_TARGET_DEVICE_ATTR_H

#include "dialect/tt/ttcore.h"
#include "target/device.h"

/* Reads the weft.device that the op has. Reports what is wrong with it. */
bool wf_device_attr_read(wf_arena *arena, const weft_op *op, wf_device_spec *spec);
/* The preset, and the keys that differ from it. */
const wf_term *wf_device_attr(weft_module *module, const wf_device *device);

/* With its aliases expanded. Empty if there is none, or it is too long. */
wf_str wf_descriptor_text(wf_arena *arena, wf_device_source descriptor);
/* Reads tt-mlir's descriptors. Reports what is wrong with them. */
bool wf_device_sources_read(wf_arena *arena, const wf_device_sources *descriptors,
                            wf_device_spec *spec);

#endif
