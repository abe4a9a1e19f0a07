/* A box of a kernel's loops: the parts of the tensors that it needs, and its ops. */
#ifndef WEFT_GRAPH_PIECE_H
#define WEFT_GRAPH_PIECE_H

#include "graph/cut.h"

typedef struct wf_cut_trips {
    const wf_cut *cut;
    wf_interval trips;
    wf_interval *parts; /* see wf_parts_along */
} wf_cut_trips;

typedef struct wf_kernel_piece {
    const wf_kernel *kernel;
    wf_cut_trips *loops; /* those that are cut, in any order */
    size_t loop_count;
    /* Of a cut sum. One that goes on takes the partial sums after the kernel's inputs, and one that
     * is unfinished gives them in place of its results. */
    bool goes_on, is_unfinished;
    bool *is_needed; /* by value */
} wf_kernel_piece;

/* Fills in the `parts` of the loops, which it copies. With none it is the whole kernel. */
wf_kernel_piece *wf_piece_of(wf_arena *arena, const wf_kernel *kernel, const wf_cut_trips *loops,
                             size_t loop_count);

/* Each gives NULL for all of the tensor, and else fills the storage and returns it. */
const wf_box *wf_part_of_value(const wf_kernel_piece *piece, size_t value, wf_box *storage);
const wf_box *wf_part_of_results(const wf_kernel_piece *piece, wf_box *storage);

/* The share of an op's trips that the piece runs. */
typedef struct wf_share {
    int64_t part, whole;
} wf_share;
wf_share wf_share_of_op(const wf_kernel_piece *piece, size_t place);

/* Appends bytes that are equal only for pieces of one kernel that wf_build_piece builds alike.
 * With `has_origins`, they leave out where an op that counts its trips begins. */
void wf_put_piece_form(wf_text *key, const wf_cut_trips *loop, bool has_origins);

/* Where an op that counts its trips begins, if only the running program knows. */
typedef struct wf_origin {
    size_t place, loop;
    weft_value *value;
} wf_origin;

typedef struct wf_piece_inputs {
    /* The needed parts. NULL for an input that is not needed, or for an immediate one that is to
     * be repeated in the piece. */
    weft_value *const *values;
    const wf_origin *origins;
    size_t origin_count;
} wf_piece_inputs;

/* Builds its ops, and returns what it gives. */
wf_value_vec wf_build_piece(wf_arena *arena, wf_cursor where, const wf_kernel_piece *piece,
                            wf_piece_inputs inputs);

#endif
