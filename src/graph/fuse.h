/* Which ops share a kernel. */
#ifndef WEFT_GRAPH_FUSE_H
#define WEFT_GRAPH_FUSE_H

#include "graph/graph.h"

typedef struct wf_fusion {
    wf_node *root, *main; /* `main` is NULL if all its ops are cheap */
    wf_node_vec nodes;    /* in source order */
    bool has_body;
} wf_fusion;

/* With all zeros, an op is joined only by the literals and scalars that its body needs. */
typedef struct wf_fusing {
    bool joins_ops;
    /* The kernels are to be tiled. So a fill joins its users in any case, a list of settings is an
     * input, and a reshape that would keep a dim whole stays a view. */
    bool is_for_tiles;
    const bool *stays_alone; /* by node, or NULL */
    /* The inputs of a concat that stays alone are made in their places within its result. */
    bool nests_concats;
} wf_fusing;

/* By node: the fusion that has it as its root, or NULL. Sets `is_global`, which is by node too, for
 * the literals that kernels read from memory. */
wf_fusion **wf_fuse(const wf_graph *graph, wf_fusing fusing, bool *is_global);

/* Whether its row explains it, it has results and no effect, and nothing fixes how its tensors are
 * stored. */
bool wf_is_plain_node(const wf_node *node);

#endif
