/* IR as text. */
#ifndef WEFT_IR_PRINT_H
#define WEFT_IR_PRINT_H

#include "ir/op.h"

typedef struct wf_print_options {
    bool generic;     /* no custom forms, which is the only safe way to print unverified IR */
    bool local_scope; /* aliases expanded in place, and not defined */
} wf_print_options;

typedef enum wf_print_status {
    WF_PRINTED,
    WF_PRINT_REFUSED, /* aliases expand past the limit: reported, and nothing was written */
    WF_PRINT_WRITE_FAILED
} wf_print_status;

/* Prints one op; the module's root prints as the whole file, with aliases and resources. */
wf_print_status wf_print(weft_op *op, wf_print_options options, weft_write_fn *write, void *user);

#endif
