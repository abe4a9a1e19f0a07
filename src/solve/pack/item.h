/* What the packer takes and gives. */
#ifndef WEFT_SOLVE_PACK_ITEM_H
#define WEFT_SOLVE_PACK_ITEM_H

#include "support/memory.h"

typedef struct wf_pack_item {
    int64_t start, end; /* live during [start, end), with start < end */
    int64_t size;       /* 0 or more; an empty item clashes with nothing */
    int64_t alignment;  /* 1 or more, and not always a power of two */
    bool pinned;        /* the address is given, and stays */
    int64_t address;    /* the answer, where not pinned */
} wf_pack_item;

typedef enum wf_pack_status {
    WF_PACK_FITS,
    WF_PACK_IMPOSSIBLE, /* proved: no packing exists */
    WF_PACK_GAVE_UP,    /* the effort ran out first */
} wf_pack_status;

#endif
