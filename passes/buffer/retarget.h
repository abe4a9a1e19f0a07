/* Waits and addresses are safe only on the device that they were made for. */
#ifndef WEFT_PASSES_BUFFER_RETARGET_H
#define WEFT_PASSES_BUFFER_RETARGET_H

#include "passes/manager/pass.h"

/* A pass that may record a device calls this first. Where the --device flag differs from what the
 * file says, it redoes the waits and addresses that the new device makes unsafe. It looks at every
 * function, since a record on a module covers them all. False after reporting an error. */
bool wf_retarget(wf_pass_run *run);

#endif
