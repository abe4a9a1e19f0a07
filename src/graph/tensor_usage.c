#include "graph/tensor_usage.h"

#include "graph/tensor_graph.h"

/* From one node to another, both included. */
typedef struct lifetime {
    const wf_tensor *tensor;
    size_t begin, last;
    int64_t bytes;
} lifetime;
typedef WF_VEC(lifetime) lifetime_vec;

static bool frees_its_tensors(const wf_tensor_graph *graph)
{
    WF_EACH (const wf_node, node, graph->nodes)
        if (node->kind == WF_NODE_DEALLOCATE)
            return true;
    return false;
}

static lifetime_vec l1_lifetimes(const wf_tensor_graph *graph)
{
    lifetime_vec lifetimes = {0};
    bool is_explicit = frees_its_tensors(graph);
    WF_EACH (wf_tensor *, each, graph->tensors) {
        const wf_tensor *tensor = *each;
        if (tensor->space != WF_SPACE_L1 || !tensor->home)
            continue;
        lifetime life = {tensor, tensor->begin, tensor->home->last,
                         wf_reserved_bytes(tensor->storage, graph->device)};
        if (is_explicit)
            life.last = tensor->freed_by ? (size_t)(tensor->freed_by - graph->nodes.items)
                                         : graph->nodes.count - 1;
        if (is_explicit || tensor->home->ruler == tensor)
            WF_PUSH(graph->arena, lifetimes, life);
    }
    return lifetimes;
}

/* What begins and what ends at a node. */
typedef struct change {
    int64_t taken, freed;
    int64_t unknown; /* the change in how many live tensors have no known size */
} change;

static change *changes_of(const wf_tensor_graph *graph, lifetime_vec lifetimes)
{
    change *changes = WF_NEW_ARRAY(graph->arena, change, graph->nodes.count + 1);
    WF_EACH (const lifetime, life, lifetimes) {
        change *first = &changes[life->begin], *after = &changes[life->last + 1];
        if (life->bytes == WF_UNKNOWN) {
            first->unknown++;
            after->unknown--;
        } else {
            first->taken = wf_add(first->taken, life->bytes);
            after->freed = wf_add(after->freed, -life->bytes);
        }
    }
    return changes;
}

static int largest_first(const void *left, const void *right)
{
    const wf_live_tensor *a = left, *b = right;
    return a->bytes != b->bytes ? wf_compare(b->bytes, a->bytes)
                                : wf_compare(a->value->id, b->value->id);
}

static void add_figures(wf_arena *arena, const wf_tensor_graph *graph, wf_tensor_usage *usage)
{
    lifetime_vec lifetimes = l1_lifetimes(graph);
    const change *changes = changes_of(graph, lifetimes);
    int64_t bytes = 0, unknown = 0;
    size_t peak_time = 0;
    for (size_t time = 0; time < graph->nodes.count; time++) {
        const wf_node *node = &graph->nodes.items[time];
        bytes = wf_add(wf_add(bytes, changes[time].freed), changes[time].taken);
        unknown += changes[time].unknown;
        if (node->kind == WF_NODE_DEALLOCATE)
            continue;
        int64_t now = unknown ? WF_UNKNOWN : bytes;
        WF_PUSH(arena, usage->at, (wf_op_usage){node->op, now});
        if (usage->peak != WF_UNKNOWN && (now == WF_UNKNOWN || now > usage->peak)) {
            usage->peak = now;
            usage->peak_op = now == WF_UNKNOWN ? NULL : node->op;
            peak_time = time;
        }
    }
    WF_EACH (const lifetime, life, lifetimes)
        if (usage->peak_op && life->begin <= peak_time && peak_time <= life->last)
            WF_PUSH(arena, usage->live, (wf_live_tensor){life->tensor->value, life->bytes});
    wf_sort(usage->live.items, usage->live.count, sizeof(wf_live_tensor), largest_first);
}

wf_tensor_usage wf_tensor_usage_of(wf_arena *arena, weft_op *func, const wf_device *device)
{
    wf_op_table table = {.arena = wf_scratch_open(wf_arena_heap(arena))};
    const wf_tensor_graph *graph = wf_tensor_graph_of(table.arena, func, &table, device);
    wf_tensor_usage usage = {.tensor_count = graph->tensors.count};
    WF_EACH (wf_tensor *, tensor, graph->tensors) {
        usage.placed_count += (*tensor)->has_layout;
        usage.l1_count += (*tensor)->space == WF_SPACE_L1;
    }
    if (usage.tensor_count)
        add_figures(arena, graph, &usage);
    wf_arena_close(table.arena);
    return usage;
}
