/* Which tensors of a graph share their memory: a reshape that moves no data is a view, and a result
 * that updates an operand in place lies where that did. */
#ifndef WEFT_GRAPH_ALIASES_H
#define WEFT_GRAPH_ALIASES_H

#include "graph/graph.h"

typedef struct wf_kernel wf_kernel;

typedef struct wf_reader {
    wf_kernel *kernel;
    size_t input;
} wf_reader;

/* Tensors in one memory. */
typedef struct wf_alias_set {
    wf_tensor *first;
    size_t index;
    size_t begin, end;           /* it holds its memory during the nodes [begin, end) */
    wf_space space;              /* DRAM unless it is settled */
    const wf_tensor *settled_by; /* the member that fixes the memory space, or NULL */
    bool is_pinned;              /* an op needs it outside L1 */
    bool is_result, is_updated;
    wf_tensor *updated; /* the newest member that is updated in place */

    /* Once the graph has kernels: */
    bool is_given;             /* it exists before the first kernel, and not by one */
    wf_kernel *writer;         /* of the first member, or NULL */
    WF_VEC(wf_reader) readers; /* in the order of the kernels */
    /* For a set that is made within a concat's result: that one's set, and the offset in
     * elements. */
    const struct wf_alias_set *outer;
    int64_t offset;
} wf_alias_set;
typedef WF_VEC(wf_alias_set *) wf_alias_sets;

/* Both take a tensor that needs its memory before the node `end`. */
wf_alias_set *wf_start_alias_set(const wf_graph *graph, wf_alias_sets *sets, wf_tensor *tensor,
                                 size_t end);
void wf_join_alias_set(wf_alias_set *set, wf_tensor *tensor, size_t end);

/* NULL, or why the tensor cannot lie where its source does. */
const char *wf_why_apart(const wf_graph *graph, const wf_tensor *source, const wf_tensor *tensor);
/* The tensor that a reshape would be a view of; NULL for any other node. */
wf_tensor *wf_reshaped_tensor(const wf_node *node);

#endif
