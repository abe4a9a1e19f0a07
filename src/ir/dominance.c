/* Lengauer and Tarjan's algorithm with path compression, in O(edges x log blocks) and without
 * recursion. Nodes are the reachable blocks, numbered from 1 in depth-first order; 0 is none. */
#include "ir/dominance.h"

typedef struct node {
    const weft_block *block;
    uint32_t parent, successors_seen; /* in the depth-first search */
    uint32_t semi, dominator;
    uint32_t ancestor, best; /* in the forest: best has the least semi on the way up to ancestor */
    uint32_t bucket, next_in_bucket;
    uint32_t next_number; /* for its next child in the dominator tree */
    WF_VEC(uint32_t) predecessors;
} node;

typedef struct graph {
    wf_arena *arena;
    node *nodes;
    uint32_t count;
    WF_VEC(uint32_t) path;
} graph;

/* Until the tree is numbered, a block's `first` holds its node. */
static uint32_t add_node(graph *g, const weft_block *block, uint32_t parent, wf_dominance *table)
{
    uint32_t n = ++g->count;
    g->nodes[n] = (node){.block = block, .parent = parent, .semi = n, .best = n};
    table[block->id] = (wf_dominance){n, 1};
    return n;
}

static void search(graph *g, const weft_block *entry, wf_dominance *table)
{
    for (uint32_t at = add_node(g, entry, 0, table); at;) {
        node *from = &g->nodes[at];
        const weft_op *last = from->block->last;
        if (!last || from->successors_seen == wf_successor_count(last)) {
            at = from->parent;
            continue;
        }
        const weft_block *successor = wf_successors(last)[from->successors_seen++];
        uint32_t known = table[successor->id].first;
        uint32_t to = known ? known : add_node(g, successor, at, table);
        WF_PUSH(g->arena, g->nodes[to].predecessors, at);
        at = known ? at : to;
    }
}

/* The node with the least semidominator from n up to, but without, its root in the forest. */
static uint32_t evaluate(graph *g, uint32_t n)
{
    node *nodes = g->nodes;
    for (uint32_t at = n; nodes[nodes[at].ancestor].ancestor; at = nodes[at].ancestor)
        WF_PUSH(g->arena, g->path, at);
    for (; g->path.count; g->path.count--) {
        node *below = &nodes[WF_LAST(g->path)];
        const node *above = &nodes[below->ancestor];
        if (nodes[above->best].semi < nodes[below->best].semi)
            below->best = above->best;
        below->ancestor = above->ancestor;
    }
    return nodes[n].best;
}

static void find_dominators(graph *g)
{
    node *nodes = g->nodes;
    for (uint32_t n = g->count; n > 1; n--) {
        node *current = &nodes[n], *parent = &nodes[current->parent];
        WF_EACH (const uint32_t, predecessor, current->predecessors) {
            uint32_t semi = nodes[evaluate(g, *predecessor)].semi;
            if (semi < current->semi)
                current->semi = semi;
        }
        current->next_in_bucket = nodes[current->semi].bucket;
        nodes[current->semi].bucket = n;
        current->ancestor = current->parent;
        for (uint32_t waiting = parent->bucket; waiting; waiting = nodes[waiting].next_in_bucket) {
            uint32_t best = evaluate(g, waiting);
            nodes[waiting].dominator =
                nodes[best].semi < nodes[waiting].semi ? best : current->parent;
        }
        parent->bucket = 0;
    }
    for (uint32_t n = 2; n <= g->count; n++)
        if (nodes[n].dominator != nodes[n].semi)
            nodes[n].dominator = nodes[nodes[n].dominator].dominator;
}

/* A dominator comes before all that it dominates, so two sweeps stand in for a walk. */
static void number_tree(const graph *g, wf_dominance *table)
{
    node *nodes = g->nodes;
    for (uint32_t n = g->count; n > 1; n--)
        table[nodes[nodes[n].dominator].block->id].count += table[nodes[n].block->id].count;
    for (uint32_t n = 1; n <= g->count; n++) {
        wf_dominance *range = &table[nodes[n].block->id];
        node *dominator = &nodes[nodes[n].dominator];
        range->first = dominator->next_number;
        dominator->next_number += range->count;
        nodes[n].next_number = range->first + 1;
    }
}

void wf_find_dominance(wf_arena *arena, const weft_region *region, wf_dominance *table)
{
    size_t block_count = 0;
    WF_EACH_BLOCK (block, region)
        block_count++;
    graph g = {.arena = arena, .nodes = WF_NEW_ARRAY(arena, node, block_count + 1)};
    search(&g, region->first, table);
    find_dominators(&g);
    number_tree(&g, table);
}
