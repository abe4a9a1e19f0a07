/* Makes kernels of the fusions, and then alias sets in source order. At any time at most one member
 * of a set still has updates ahead of it, and all the other members die before the next of those.
 */
#include "graph/kernel.h"

#include "graph/fuse.h"
#include "ir/type.h"

#define NO_SOURCE SIZE_MAX

typedef struct builder {
    wf_kernels *kernels;
    wf_graph *graph;
    wf_arena *arena;
    wf_kernel **by_root;
    bool *is_global;   /* by node */
    size_t *op_places; /* by node: its place in the kernel at hand, if it is there */
    size_t *last_node; /* by tensor: the last that needs it in memory; 0 for none */
} builder;

/* ---- Inputs ---- */

/* Of the op that makes the input, if that is in the kernel; else NO_SOURCE. */
static size_t place_of_source(const builder *b, const wf_kernel *kernel, const wf_node *user,
                              size_t index)
{
    const wf_node *source = user->inputs.items[index].source;
    size_t place = source ? b->op_places[source->index] : NO_SOURCE;
    return place < kernel->ops.count && kernel->ops.items[place].node == source ? place : NO_SOURCE;
}

static const char *why_streams(const wf_node *node, size_t index)
{
    const wf_input *input = &node->inputs.items[index];
    if (input->in_place)
        return "it is updated in place";
    return index < node->operand_count && wf_has_operand(node->row->dram_operands, index)
               ? node->row->why
               : NULL;
}

/* A body takes each value once. A compute without one has its op's operands as they are. */
static size_t add_input(const builder *b, wf_kernel *kernel, wf_map *known, const wf_node *node,
                        size_t index)
{
    const wf_input *input = &node->inputs.items[index];
    size_t *place = kernel->has_body ? wf_map_get(known, WF_KEY(input->value->id)) : NULL;
    if (!place) {
        place = wf_duplicate(b->arena, &kernel->inputs.count, sizeof *place);
        WF_PUSH(b->arena, kernel->inputs,
                (wf_kernel_input){.value = input->value,
                                  .tensor = input->tensor,
                                  .in_place = input->in_place,
                                  .why_streams = why_streams(node, index)});
        if (kernel->has_body)
            wf_map_add(known, WF_KEY(input->value->id), place);
    }
    int64_t *touched = &kernel->inputs.items[*place].touched;
    bool is_partial = node->kind == WF_NODE_COMPUTE && index < node->operand_count &&
                      wf_has_operand(node->row->partial, index);
    *touched = wf_add(*touched, is_partial ? node->work.touched : WF_UNKNOWN);
    return *place;
}

static bool keeps_places(const wf_node *node, size_t index)
{
    const wf_tensor *from = node->inputs.items[index].tensor, *to = node->results[0];
    return node->kind == WF_NODE_COMPUTE && node->op->result_count == 1 && !node->row->in_place &&
           from && !from->obstacle && !to->obstacle && index < node->operand_count &&
           wf_has_operand(node->row->reusable, index) &&
           !wf_has_operand(node->row->partial, index) &&
           wf_ints_equal(wf_shape(from->type), wf_shape(to->type));
}

/* Goes back from the root: a value is safe if all that use it keep each element in its place. */
static void find_overwritable(const builder *b, wf_kernel *kernel)
{
    size_t inputs = kernel->inputs.count;
    bool *is_unsafe = WF_NEW_ARRAY(b->arena, bool, inputs + kernel->ops.count);
    for (size_t place = kernel->ops.count; place-- > 0;) {
        const wf_kernel_op *op = &kernel->ops.items[place];
        for (size_t i = 0; i < op->node->inputs.count; i++)
            is_unsafe[op->sources[i]] |= is_unsafe[inputs + place] || !op->node->op->result_count ||
                                         !keeps_places(op->node, i);
    }
    for (size_t i = 0; i < inputs; i++) {
        const wf_tensor *from = kernel->inputs.items[i].tensor,
                        *to = is_unsafe[i] ? NULL : kernel->root->results[0];
        kernel->inputs.items[i].may_overwrite =
            to && wf_same(wf_element_type(from->type), wf_element_type(to->type)) &&
            from->is_untiled == to->is_untiled &&
            wf_same_storage(from->type, to->type, b->graph->device);
    }
}

static wf_kernel *make_kernel(builder *b, const wf_fusion *fusion)
{
    wf_kernel *kernel = WF_NEW(b->arena, wf_kernel);
    *kernel = (wf_kernel){.root = fusion->root,
                          .main = fusion->main ? fusion->main : fusion->root,
                          .has_body = fusion->has_body,
                          .is_plain = wf_is_plain_node(fusion->root)};
    WF_EACH (wf_node *, node, fusion->nodes) {
        b->op_places[(*node)->index] = kernel->ops.count;
        WF_PUSH(b->arena, kernel->ops,
                (wf_kernel_op){*node, WF_NEW_ARRAY(b->arena, size_t, (*node)->inputs.count)});
    }
    wf_map known = {.arena = b->arena};
    WF_EACH (wf_kernel_op, op, kernel->ops)
        for (size_t i = 0; i < op->node->inputs.count; i++)
            if (place_of_source(b, kernel, op->node, i) == NO_SOURCE)
                op->sources[i] = add_input(b, kernel, &known, op->node, i);
    WF_EACH (wf_kernel_op, op, kernel->ops)
        for (size_t i = 0; i < op->node->inputs.count; i++)
            if (place_of_source(b, kernel, op->node, i) != NO_SOURCE)
                op->sources[i] = kernel->inputs.count + place_of_source(b, kernel, op->node, i);
    WF_EACH (const wf_kernel_input, input, kernel->inputs)
        if (input->tensor)
            b->last_node[input->tensor->index] = fusion->root->index + 1;
    find_overwritable(b, kernel);
    return kernel;
}

/* ---- Alias sets ---- */

static bool is_settled(const wf_tensor *tensor)
{
    return tensor->is_placed || tensor->pin || tensor->is_result || !tensor->producer;
}

static size_t last_node_of(const builder *b, const wf_tensor *tensor)
{
    size_t born = tensor->producer ? tensor->producer->index : b->graph->nodes.count;
    size_t used = b->last_node[tensor->index];
    return used > born + 1 ? used - 1 : born;
}

static void join(const builder *b, wf_alias_set *set, wf_tensor *tensor)
{
    tensor->set = set;
    set->member_count++;
    set->last_node =
        last_node_of(b, tensor) > set->last_node ? last_node_of(b, tensor) : set->last_node;
    set->is_pinned |= tensor->pin != NULL;
    set->is_result |= tensor->is_result;
    set->is_updated |= tensor->updates.count > 0;
    if (tensor->updates.count)
        set->updated = tensor;
    if (!set->settled_by && is_settled(tensor)) {
        set->settled_by = tensor;
        set->space = tensor->space;
    }
}

static wf_alias_set *start_set(const builder *b, wf_tensor *tensor, wf_kernel *writer)
{
    wf_alias_set *set = WF_NEW(b->arena, wf_alias_set);
    *set = (wf_alias_set){.first = tensor, .index = b->kernels->sets.count, .writer = writer};
    WF_PUSH(b->arena, b->kernels->sets, set);
    join(b, set, tensor);
    return set;
}

/* Returns NULL, or why the tensor cannot lie where its source does. */
static const char *why_apart(const builder *b, const wf_tensor *source, const wf_tensor *tensor)
{
    bool has_own_rows =
        (source->layout && !source->is_placed) || (tensor->layout && !tensor->is_placed);
    if (source->obstacle || tensor->obstacle ||
        (has_own_rows && !wf_same(source->layout, tensor->layout)) ||
        !wf_same_storage(source->type, tensor->type, b->graph->device))
        return wf_is_tile(source->storage.cell) ? "it changes the tiles" : "it changes the rows";
    wf_space space = source->set->space;
    bool both_settled = source->set->settled_by && is_settled(tensor);
    if (space != tensor->space &&
        (both_settled || space == WF_SPACE_HOST || tensor->space == WF_SPACE_HOST))
        return "its result is in another memory";
    if (source->is_constant && source->set->is_given &&
        (tensor->updates.count || (tensor->is_result && source->producer)))
        return "its operand is a constant, which may be neither updated nor handed out";
    return NULL;
}

static const char *why_no_view(const builder *b, const wf_tensor *source, const wf_tensor *view)
{
    const char *why = why_apart(b, source, view);
    if (why)
        return why;
    if (source->set->updated)
        WF_EACH (const size_t, update, source->set->updated->updates)
            if (*update > view->producer->index && *update <= last_node_of(b, view))
                return "its operand is updated in place while its result is still needed";
    if (view->updates.count && view->updates.items[0] <= source->set->last_node)
        return "its result is updated in place while its operand is still needed";
    return NULL;
}

static bool try_view(const builder *b, wf_kernel *kernel)
{
    const wf_node *root = kernel->root;
    if (root->row->kind != WF_KIND_RESHAPE || root->op->result_count != 1 || !root->inputs.count)
        return false;
    wf_tensor *source = root->inputs.items[0].tensor;
    if (!source || kernel->inputs.count != 1 || kernel->inputs.items[0].tensor != source)
        return false;
    kernel->why = why_no_view(b, source, root->results[0]);
    if (kernel->why)
        return false;
    root->results[0]->is_constant = source->is_constant;
    join(b, source->set, root->results[0]);
    return true;
}

static void append(const builder *b, wf_kernel *kernel)
{
    kernel->index = b->kernels->all.count;
    WF_PUSH(b->arena, b->kernels->all, kernel);
    for (size_t i = 0; i < kernel->inputs.count; i++)
        if (kernel->inputs.items[i].tensor)
            WF_PUSH(b->arena, kernel->inputs.items[i].tensor->set->readers, (wf_reader){kernel, i});
}

static bool is_read_once(const wf_kernel *kernel, const wf_alias_set *set)
{
    size_t count = 0;
    WF_EACH (const wf_kernel_input, input, kernel->inputs)
        count += input->tensor && input->tensor->set == set;
    return count == 1;
}

/* The kernel updates the successor, which is the input itself if that is dead, and else a copy. */
static void hand_on(const builder *b, wf_kernel *kernel, wf_kernel_input *input,
                    wf_tensor *successor)
{
    wf_alias_set *set = input->tensor->set;
    if (!set->is_given && set->last_node == kernel->root->index && is_read_once(kernel, set) &&
        !why_apart(b, input->tensor, successor)) {
        join(b, set, successor);
    } else {
        wf_kernel *copy = WF_NEW(b->arena, wf_kernel);
        *copy = (wf_kernel){.root = kernel->root, .main = kernel->root, .is_copy = true};
        WF_PUSH(b->arena, copy->inputs,
                (wf_kernel_input){input->value, input->tensor, WF_UNKNOWN,
                                  .why_streams = "it is copied"});
        WF_PUSH(b->arena, copy->outputs, successor);
        start_set(b, successor, copy);
        append(b, copy);
    }
    successor->set->is_updated = true;
    input->tensor = successor;
}

static void add_kernel(const builder *b, wf_kernel *kernel)
{
    const wf_node *root = kernel->root;
    if (try_view(b, kernel))
        return;
    for (size_t i = 0; i < root->inputs.count; i++)
        if (root->inputs.items[i].successor)
            hand_on(b, kernel, &kernel->inputs.items[WF_LAST(kernel->ops).sources[i]],
                    root->inputs.items[i].successor);
    for (size_t i = 0; i < root->op->result_count; i++) {
        if (root->results[i]->set)
            continue;
        root->results[i]->is_constant = false;
        start_set(b, root->results[i], kernel);
        WF_PUSH(b->arena, kernel->outputs, root->results[i]);
    }
    append(b, kernel);
}

static void add_sets(const builder *b, const wf_node *node)
{
    if (b->by_root[node->index]) {
        add_kernel(b, b->by_root[node->index]);
        return;
    }
    bool is_given = node->kind == WF_NODE_SET_UP || b->is_global[node->index];
    for (size_t i = 0; i < node->op->result_count; i++) {
        wf_tensor *tensor = node->results[i];
        if (!tensor || !(is_given || node->kind == WF_NODE_FOREIGN || b->last_node[tensor->index]))
            continue;
        wf_alias_set *set = start_set(b, tensor, NULL);
        set->is_given = is_given;
        set->settled_by = is_given ? tensor : set->settled_by;
    }
}

wf_kernels *wf_kernels_of(wf_graph *graph, bool fuse)
{
    wf_arena *arena = graph->arena;
    size_t count = graph->nodes.count;
    builder b = {WF_NEW(arena, wf_kernels),
                 graph,
                 arena,
                 WF_NEW_ARRAY(arena, wf_kernel *, count),
                 WF_NEW_ARRAY(arena, bool, count),
                 WF_NEW_ARRAY(arena, size_t, count),
                 WF_NEW_ARRAY(arena, size_t, graph->tensors.count)};
    *b.kernels = (wf_kernels){.graph = graph, .is_fused = fuse};
    wf_fusion **fusions = wf_fuse(graph, fuse, b.is_global);
    WF_EACH (const wf_node, node, graph->nodes) {
        if (fusions[node->index])
            b.by_root[node->index] = make_kernel(&b, fusions[node->index]);
        bool is_outside = node->kind == WF_NODE_RETURN || node->kind == WF_NODE_FOREIGN ||
                          node->kind == WF_NODE_SET_UP;
        WF_EACH (const wf_input, input, node->inputs)
            if (is_outside && input->tensor)
                b.last_node[input->tensor->index] = node->index + 1;
    }
    WF_EACH (wf_tensor *, tensor, graph->tensors)
        if (!(*tensor)->producer)
            start_set(&b, *tensor, NULL)->is_given = true;
    WF_EACH (const wf_node, node, graph->nodes)
        add_sets(&b, node);
    return b.kernels;
}
