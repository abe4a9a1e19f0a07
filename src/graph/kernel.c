/* Makes kernels of the fusions, and then alias sets in source order. At any time at most one member
 * of a set still has updates ahead of it, and all the other members die before the next of those.
 */
#include "graph/kernel.h"

#include "ir/type.h"

typedef struct builder {
    wf_kernels *kernels;
    wf_graph *graph;
    wf_arena *arena;
    wf_kernel **by_root;
    bool *is_global;      /* by node */
    size_t *op_places;    /* by node: its place in the kernel at hand, if it is there */
    wf_map input_places;  /* by the id of a value: likewise among the kernel's inputs */
    size_t *needed_until; /* by tensor: the node after the last that needs it in memory, or 0 */
} builder;

/* ---- Inputs ---- */

/* Of the op that makes the input, if that is in the kernel; else WF_NO_SOURCE. */
static size_t place_of_source(const builder *b, const wf_kernel *kernel, const wf_node *user,
                              size_t index)
{
    const wf_node *source = user->inputs.items[index].source;
    size_t place = source ? b->op_places[source->index] : WF_NO_SOURCE;
    return place < kernel->ops.count && kernel->ops.items[place].node == source ? place
                                                                                : WF_NO_SOURCE;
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

/* A body takes each value once, unless its tiles may need two parts of it, as in x times its own
 * transpose. A compute without a body has its op's operands as they are. */
static size_t add_input(builder *b, wf_kernel *kernel, const wf_node *node, size_t index)
{
    const wf_input *input = &node->inputs.items[index];
    bool is_aligned = !input->tensor || !node->nest || wf_is_read_in_place(node->nest, index);
    bool is_for_tiles = b->kernels->fusing.is_for_tiles;
    bool is_shared = kernel->has_body && !input->in_place && (is_aligned || !is_for_tiles);
    void **slot = wf_map_slot(&b->input_places, WF_KEY(input->value->id));
    size_t *place = *slot = *slot ? *slot : WF_NEW(b->arena, size_t);
    if (!is_shared || *place >= kernel->inputs.count ||
        kernel->inputs.items[*place].value != input->value ||
        kernel->inputs.items[*place].in_place ||
        (is_for_tiles && !kernel->inputs.items[*place].is_aligned)) {
        *place = kernel->inputs.count;
        WF_PUSH(b->arena, kernel->inputs,
                (wf_kernel_input){.value = input->value,
                                  .tensor = input->tensor,
                                  .in_place = input->in_place,
                                  .is_aligned = is_aligned,
                                  .is_immediate = input->tensor && wf_literal_of(input->value),
                                  .why_streams = why_streams(node, index)});
    }
    kernel->inputs.items[*place].is_aligned &= is_aligned;
    kernel->inputs.items[*place].is_immediate &=
        index < node->operand_count && wf_has_operand(node->row->immediate, index);
    return *place;
}

/* Goes back from the root. What a reshape's users leave untouched, the reshape does too. */
static void find_touched(const builder *b, wf_kernel *kernel)
{
    size_t inputs = kernel->inputs.count;
    int64_t *touched = WF_NEW_ARRAY(b->arena, int64_t, wf_value_count(kernel));
    touched[wf_value_count(kernel) - 1] = WF_UNKNOWN;
    for (size_t place = kernel->ops.count; place-- > 0;) {
        const wf_kernel_op *op = &kernel->ops.items[place];
        const wf_node *node = op->node;
        for (size_t i = 0; i < node->inputs.count; i++) {
            size_t source = op->sources[i];
            if (source == WF_NO_SOURCE)
                continue;
            int64_t own = node->role == WF_ROLE_RESHAPE ? touched[inputs + place] : WF_UNKNOWN;
            if (node->kind == WF_NODE_SCALAR || wf_is_read_in_part(node, i))
                own = node->kind == WF_NODE_SCALAR ? 1 : node->work.touched;
            touched[source] = wf_add(touched[source], own);
        }
    }
    for (size_t i = 0; i < inputs; i++)
        kernel->inputs.items[i].touched = touched[i];
}

static void find_factors(const builder *b, wf_kernel *kernel)
{
    const wf_node *main = kernel->main;
    if (!main->nest || !main->work.flops || main->nest->loop_count == main->nest->rank ||
        main->inputs.count < 2)
        return;
    wf_factor *factors = WF_NEW_ARRAY(b->arena, wf_factor, wf_value_count(kernel));
    for (size_t place = kernel->ops.count; place-- > 0;) {
        const wf_kernel_op *op = &kernel->ops.items[place];
        for (size_t i = 0; i < op->node->inputs.count; i++) {
            wf_factor own = op->node != main ? factors[kernel->inputs.count + place]
                            : i < 2          ? (wf_factor)(WF_LEFT_FACTOR + i)
                                             : WF_NO_FACTOR;
            if (op->sources[i] != WF_NO_SOURCE && own)
                factors[op->sources[i]] = own;
        }
    }
    for (size_t i = 0; i < kernel->inputs.count; i++)
        kernel->inputs.items[i].factor = factors[i];
}

/* A row without loops vouches for its operands of the result's shape. */
static bool keeps_places(const wf_node *node, size_t index)
{
    const wf_tensor *from = node->inputs.items[index].tensor, *to = node->results[0];
    return node->kind == WF_NODE_COMPUTE && node->is_explained && node->op->result_count == 1 &&
           !node->row->in_place && from && !from->obstacle && !to->obstacle &&
           index < node->operand_count && wf_has_operand(node->row->reusable, index) &&
           !wf_is_read_in_part(node, index) &&
           (node->nest ? wf_is_read_in_place(node->nest, index)
                       : wf_ints_equal(wf_shape(from->type), wf_shape(to->type)));
}

/* Goes back from the root: a value is safe if all that use it keep each element in its place. */
static void find_overwritable(const builder *b, wf_kernel *kernel)
{
    size_t inputs = kernel->inputs.count;
    bool *is_unsafe = WF_NEW_ARRAY(b->arena, bool, inputs + kernel->ops.count);
    for (size_t place = kernel->ops.count; place-- > 0;) {
        wf_kernel_op *op = &kernel->ops.items[place];
        op->keeps_places = !is_unsafe[inputs + place];
        for (size_t i = 0; i < op->node->inputs.count; i++)
            if (op->sources[i] != WF_NO_SOURCE)
                is_unsafe[op->sources[i]] |= is_unsafe[inputs + place] ||
                                             !op->node->op->result_count ||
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
                (wf_kernel_op){.node = *node,
                               .sources = WF_NEW_ARRAY(b->arena, size_t, (*node)->inputs.count)});
    }
    WF_EACH (wf_kernel_op, op, kernel->ops)
        for (size_t i = 0; i < op->node->inputs.count; i++)
            if (op->node->inputs.items[i].is_destination)
                op->sources[i] = WF_NO_SOURCE;
            else if (place_of_source(b, kernel, op->node, i) == WF_NO_SOURCE)
                op->sources[i] = add_input(b, kernel, op->node, i);
    WF_EACH (wf_kernel_op, op, kernel->ops)
        for (size_t i = 0; i < op->node->inputs.count; i++)
            if (place_of_source(b, kernel, op->node, i) != WF_NO_SOURCE)
                op->sources[i] = kernel->inputs.count + place_of_source(b, kernel, op->node, i);
    WF_EACH (const wf_kernel_input, input, kernel->inputs)
        if (input->tensor)
            b->needed_until[input->tensor->index] = fusion->root->index + 1;
    find_touched(b, kernel);
    find_factors(b, kernel);
    find_overwritable(b, kernel);
    return kernel;
}

/* ---- Alias sets ---- */

/* The node after the last that needs the tensor. An argument is its caller's to the end. */
static size_t end_of(const builder *b, const wf_tensor *tensor)
{
    size_t made = tensor->producer               ? tensor->producer->index
                  : wf_is_donated(tensor->value) ? 0
                                                 : b->graph->nodes.count;
    return b->needed_until[tensor->index] > made ? b->needed_until[tensor->index] : made + 1;
}

static wf_alias_set *start_set(const builder *b, wf_tensor *tensor, wf_kernel *writer)
{
    wf_alias_set *set = wf_start_alias_set(b->graph, &b->kernels->sets, tensor, end_of(b, tensor));
    set->writer = writer;
    return set;
}

static const char *why_apart(const builder *b, const wf_tensor *source, const wf_tensor *tensor)
{
    const char *why = wf_why_apart(b->graph, source, tensor);
    if (!why && source->is_constant && source->set->is_given &&
        (tensor->updates.count || (tensor->is_result && source->producer)))
        return "its operand is a constant, which may be neither updated nor handed out";
    return why;
}

static const char *why_no_view(const builder *b, const wf_tensor *source, const wf_tensor *view)
{
    const char *why = why_apart(b, source, view);
    if (why)
        return why;
    if (source->set->updated)
        WF_EACH (const size_t, update, source->set->updated->updates)
            if (*update > view->producer->index && *update < end_of(b, view))
                return "its operand is updated in place while its result is still needed";
    if (view->updates.count && view->updates.items[0] < source->set->end)
        return "its result is updated in place while its operand is still needed";
    return NULL;
}

static bool try_view(const builder *b, wf_kernel *kernel)
{
    wf_tensor *source = wf_reshaped_tensor(kernel->root);
    if (!source || kernel->inputs.count != 1 || kernel->inputs.items[0].tensor != source)
        return false;
    wf_tensor *view = kernel->root->results[0];
    kernel->why = why_no_view(b, source, view);
    if (kernel->why)
        return false;
    view->is_constant = source->is_constant;
    wf_join_alias_set(source->set, view, end_of(b, view));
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
    bool is_writable = b->graph->device->dram_writable || set->first->space == WF_SPACE_L1;
    bool is_own = !set->is_given || (!set->first->producer && !set->first->is_constant &&
                                     is_writable && wf_is_donated(set->first->value));
    if (is_own && set->end == kernel->root->index + 1 && is_read_once(kernel, set) &&
        !why_apart(b, input->tensor, successor)) {
        wf_join_alias_set(set, successor, end_of(b, successor));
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

bool wf_can_nest(const wf_node *node)
{
    if (node->row->fold != WF_FOLD_CONCAT || !node->nest || !wf_is_plain_node(node) ||
        node->results[0]->storage.kind != WF_STORED_FLAT)
        return false;
    for (size_t dim = 0; dim < node->nest->rank && node->nest->loops[dim].granule; dim++)
        if (node->nest->loops[dim].extent > 1)
            return false;
    return true;
}

static void nest_inputs(wf_kernel *kernel)
{
    if (kernel->ops.count > 1 || kernel->inputs.count != kernel->root->inputs.count)
        return;
    WF_EACH (const wf_kernel_input, input, kernel->inputs) {
        const wf_alias_set *set = input->tensor->set;
        if (!set->writer || set->writer->is_nested || set->readers.count > 1 || set->settled_by ||
            set->is_updated)
            return;
    }
    int64_t offset = 0;
    WF_EACH (const wf_kernel_input, input, kernel->inputs) {
        input->tensor->set->outer = kernel->outputs.items[0]->set;
        input->tensor->set->offset = offset;
        offset += wf_element_count(input->tensor->type);
    }
    kernel->is_nested = true;
    kernel->is_plain = false;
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
    bool is_given = wf_node_is(node, WF_NODE_SET_UP) || b->is_global[node->index];
    for (size_t i = 0; i < node->op->result_count; i++) {
        wf_tensor *tensor = node->results[i];
        if (!tensor || !(is_given || node->why_foreign || b->needed_until[tensor->index]))
            continue;
        wf_alias_set *set = start_set(b, tensor, NULL);
        set->is_given = is_given;
        set->settled_by = is_given ? tensor : set->settled_by;
    }
}

wf_kernels *wf_kernels_of(wf_graph *graph, wf_fusing fusing)
{
    wf_arena *arena = graph->arena;
    size_t count = graph->nodes.count;
    builder b = {WF_NEW(arena, wf_kernels),
                 graph,
                 arena,
                 WF_NEW_ARRAY(arena, wf_kernel *, count),
                 WF_NEW_ARRAY(arena, bool, count),
                 WF_NEW_ARRAY(arena, size_t, count),
                 {.arena = arena},
                 WF_NEW_ARRAY(arena, size_t, graph->tensors.count)};
    *b.kernels = (wf_kernels){.graph = graph, .fusing = fusing};
    WF_EACH (wf_tensor *, tensor, graph->tensors) {
        const wf_node *producer = (*tensor)->producer;
        (*tensor)->set = NULL;
        if (producer && producer->kind == WF_NODE_COMPUTE)
            (*tensor)->is_constant = producer->role == WF_ROLE_LITERAL && !(*tensor)->updates.count;
    }
    wf_fusion **fusions = wf_fuse(graph, fusing, b.is_global);
    WF_EACH (const wf_node, node, graph->nodes) {
        if (fusions[node->index])
            b.by_root[node->index] = make_kernel(&b, fusions[node->index]);
        bool is_outside =
            node->kind == WF_NODE_RETURN || node->why_foreign || node->kind == WF_NODE_SET_UP;
        WF_EACH (const wf_input, input, node->inputs)
            if (is_outside && input->tensor)
                b.needed_until[input->tensor->index] = node->index + 1;
    }
    WF_EACH (wf_tensor *, tensor, graph->tensors)
        if (!(*tensor)->producer)
            start_set(&b, *tensor, NULL)->is_given = true;
    WF_EACH (const wf_node, node, graph->nodes)
        add_sets(&b, node);
    WF_EACH (wf_kernel *, kernel, b.kernels->all)
        if (fusing.nests_concats && !(*kernel)->is_copy &&
            fusing.stays_alone[(*kernel)->root->index] && wf_can_nest((*kernel)->root))
            nest_inputs(*kernel);
    b.kernels->tensors = WF_NEW_ARRAY(arena, wf_tensor, graph->tensors.count);
    WF_EACH (wf_tensor *, tensor, graph->tensors)
        b.kernels->tensors[(*tensor)->index] = **tensor;
    return b.kernels;
}

void wf_return_to_kernels(const wf_kernels *kernels)
{
    WF_EACH (wf_tensor *, tensor, kernels->graph->tensors)
        **tensor = kernels->tensors[(*tensor)->index];
}
