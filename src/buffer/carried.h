/* Follows the buffers of a copy in flight from name to name, as loops pass them on. When a trip
 * yields `%next, %this`, a copy that it made to %next is one to the next trip's %this. */
#ifndef WEFT_BUFFER_CARRIED_H
#define WEFT_BUFFER_CARRIED_H

#include "buffer/buffers.h"

typedef struct wf_carried wf_carried;
/* What the buffers of one copy are called now. NULL says nothing, which is always safe. */
typedef struct wf_aliases wf_aliases;

/* Needs the positions of wf_number_ops, and lasts as long as the buffers' arena. Ask it about one
 * function after another. */
wf_carried *wf_carried_of(const wf_buffers *buffers);

/* As the copy is issued. */
const wf_aliases *wf_aliases_of(wf_carried *carried, const weft_op *copy);
bool wf_same_aliases(const wf_aliases *a, const wf_aliases *b);

typedef enum wf_edge {
    WF_INTO_LOOP,    /* to the start of its first trip */
    WF_TO_NEXT_TRIP, /* from the end of a trip, also the last */
    WF_OUT_OF_LOOP,  /* from the start of the trip that does not run */
    WF_OUT_OF_CHOICE
} wf_edge;

/* After an edge of this block of a loop or a choice. */
const wf_aliases *wf_aliases_after(const wf_carried *carried, const wf_aliases *aliases,
                                   wf_edge edge, const weft_block *block);

/* Whether the buffer that the copy knew as `then` is surely not the one that `now` stands for. */
bool wf_is_other_buffer(wf_carried *carried, const wf_aliases *aliases, const wf_root *then,
                        const wf_root *now);

#endif
