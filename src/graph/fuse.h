/* Which ops share a kernel. */
#ifndef WEFT_GRAPH_FUSE_H
#define WEFT_GRAPH_FUSE_H

#include "graph/graph.h"

typedef struct wf_fusion {
    wf_node *root, *main; /* `main` is NULL if all its ops are cheap */
    wf_node_vec nodes;    /* in source order */
    bool has_body;
} wf_fusion;

/* By node: the fusion that has it as its root, or NULL. Sets `is_global`, which is by node too, for
 * the literals that kernels read from memory. Without `fuse`, an op is joined only by the literals
 * and scalars that its body needs. */
wf_fusion **wf_fuse(const wf_graph *graph, bool fuse, bool *is_global);

/* Whether it has one result and no effect, and nothing fixes how its tensors are stored. */
bool wf_is_plain_node(const wf_node *node);

#endif
