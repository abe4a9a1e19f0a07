/* Which tensors share a home, decided in source order. At any time at most one member of a home
 * still has updates ahead of it, and all the other members die before the next of those. */
#include "graph/tensor_graph.h"

#include "buffer/views.h"
#include "ir/type.h"
#include "target/layout.h"

enum {
    MOST_INPUTS_TO_REUSE = 16 /* each input's home searches them all when it is placed */
};

static bool is_settled(const wf_tensor *tensor)
{
    return tensor->has_layout || tensor->pin || tensor->is_untiled;
}

static void join(wf_home *home, wf_tensor *tensor)
{
    tensor->home = home;
    home->last = tensor->last > home->last ? tensor->last : home->last;
    home->is_pinned |= tensor->pin != NULL;
    if (tensor->updates.count)
        home->updated = tensor;
    if (!home->ruler && is_settled(tensor)) {
        home->ruler = tensor;
        home->space = tensor->space;
    }
}

static void found_home(wf_tensor_graph *graph, wf_tensor *tensor)
{
    wf_home *home = WF_NEW(graph->arena, wf_home);
    *home = (wf_home){.first = tensor,
                      .index = graph->homes.count,
                      .begin = tensor->begin,
                      .l1_bytes = wf_reserved_bytes(tensor->storage, graph->device)};
    WF_PUSH(graph->arena, graph->homes, home);
    join(home, tensor);
}

/* Block-float formats can differ and yet have tiles of one size. */
static bool has_other_format(const wf_term *before, const wf_term *after)
{
    wf_layout a, b;
    return wf_layout_read(wf_tensor_encoding(before), &a) &&
           wf_layout_read(wf_tensor_encoding(after), &b) && !wf_same(a.element, b.element);
}

/* Whether each element lies where it did. */
static bool keeps_storage(const wf_tensor *from, const wf_tensor *to)
{
    const wf_term *before = from->type, *after = to->type;
    wf_storage a = from->storage, b = to->storage;
    if (from->obstacle || to->obstacle || a.kind != b.kind ||
        memcmp(&a.cell, &b.cell, sizeof a.cell) != 0 ||
        !wf_same(wf_element_type(before), wf_element_type(after)) ||
        has_other_format(before, after) || wf_element_count(before) != wf_element_count(after))
        return false;
    if (a.kind == WF_STORED_FLAT)
        return true;
    if (a.kind == WF_STORED_SHARDED)
        return wf_same(before, after);
    wf_ints x = wf_shape(before), y = wf_shape(after);
    return (x.count ? WF_LAST(x) : 1) == (y.count ? WF_LAST(y) : 1) &&
           (!wf_is_tile(a.cell) || wf_reshape_keeps_padding(x, y, a.cell.height, a.cell.width));
}

/* Returns NULL, or why the tensor cannot lie where its source does. */
static const char *why_apart(const wf_tensor *source, const wf_tensor *tensor)
{
    if (!keeps_storage(source, tensor))
        return wf_is_tile(source->storage.cell) ? "it changes the tiles" : "it changes the rows";
    wf_space space = source->home->space;
    bool both_settled = source->home->ruler && is_settled(tensor);
    if (space != tensor->space &&
        (both_settled || space == WF_SPACE_HOST || tensor->space == WF_SPACE_HOST))
        return "its result is in another memory";
    return NULL;
}

static size_t next_update(const wf_home *home, size_t now)
{
    wf_tensor *tensor = home->updated;
    for (; tensor && tensor->updates_behind < tensor->updates.count; tensor->updates_behind++)
        if (tensor->updates.items[tensor->updates_behind] > now)
            return tensor->updates.items[tensor->updates_behind];
    return SIZE_MAX;
}

static const char *why_no_view(const wf_tensor *source, const wf_tensor *view)
{
    const char *why = why_apart(source, view);
    if (why)
        return why;
    if (next_update(source->home, view->begin) <= view->last)
        return "its operand is updated in place while its result is still needed";
    if (view->updates.count && view->updates.items[0] <= source->home->last)
        return "its result is updated in place while its operand is still needed";
    return NULL;
}

static void try_view(wf_node *node)
{
    const wf_tensor *source = node->inputs.count == 1 ? node->inputs.items[0].tensor : NULL;
    if (node->row->kind != WF_KIND_RESHAPE || !source || !source->home ||
        node->op->result_count != 1)
        return;
    node->why = why_no_view(source, node->results[0]);
    if (node->why)
        return;
    node->kind = WF_NODE_VIEW;
    node->cost = (wf_op_cost){0};
    join(source->home, node->results[0]);
}

/* `readers` counts, by home, the inputs of this node that lie there. */
static void try_takeovers(const wf_node *node, size_t *readers)
{
    WF_EACH (const wf_input, input, node->inputs)
        if (input->tensor && input->tensor->home)
            readers[input->tensor->home->index]++;
    WF_EACH (const wf_input, input, node->inputs) {
        wf_home *home = input->successor ? input->tensor->home : NULL;
        if (home && home->last == input->successor->begin && readers[home->index] == 1 &&
            !why_apart(input->tensor, input->successor))
            join(home, input->successor);
    }
    WF_EACH (const wf_input, input, node->inputs)
        if (input->tensor && input->tensor->home)
            readers[input->tensor->home->index] = 0;
}

static void add_traffic(const wf_tensor *tensor, int64_t bytes)
{
    tensor->home->traffic = wf_add_saturating(tensor->home->traffic, wf_max(bytes, 0));
}

static void count_traffic(const wf_node *node, size_t time)
{
    WF_EACH (const wf_input, input, node->inputs) {
        if (!input->tensor)
            continue;
        input->tensor->home->last_read = time;
        add_traffic(wf_input_tensor(input), input->traffic);
        if (input->successor && input->successor->home != input->tensor->home)
            add_traffic(input->tensor, wf_stored_bytes(input->tensor->storage));
    }
    for (size_t i = 0; i < node->op->result_count; i++)
        if (node->results[i]->home->first == node->results[i])
            add_traffic(node->results[i], wf_stored_bytes(node->results[i]->storage));
}

static void house_results(wf_tensor_graph *graph, wf_node *node, size_t *readers)
{
    if (node->kind == WF_NODE_COMPUTE) {
        try_view(node);
        try_takeovers(node, readers);
    }
    for (size_t i = 0; i < node->op->result_count; i++) {
        wf_tensor *result = node->results[i];
        if (!result || result->home)
            continue;
        if (node->kind != WF_NODE_EMPTY || result->is_used || !result->result)
            found_home(graph, result);
    }
}

void wf_find_homes(wf_tensor_graph *graph)
{
    size_t *readers = WF_NEW_ARRAY(graph->arena, size_t, graph->tensors.count);
    WF_EACH (wf_tensor *, tensor, graph->tensors)
        if ((*tensor)->value->block)
            found_home(graph, *tensor);
    WF_EACH (wf_node, node, graph->nodes)
        house_results(graph, node, readers);
    WF_EACH (const wf_node, node, graph->nodes)
        if (node->kind == WF_NODE_COMPUTE)
            count_traffic(node, (size_t)(node - graph->nodes.items));
}

/* `barred_at` holds, by home, the newest node that reads it in a way that forbids overwriting. */
static void find_reusable(wf_node *node, const wf_node **barred_at)
{
    const wf_tensor *result = node->results[0];
    for (size_t i = 0; i < node->inputs.count; i++) {
        const wf_input *input = &node->inputs.items[i];
        const wf_tensor *tensor = input->tensor;
        if (tensor && (!wf_has_operand(node->row->reusable, i) || input->partial ||
                       !wf_ints_equal(wf_shape(tensor->type), wf_shape(result->type)) ||
                       !keeps_storage(tensor, result)))
            barred_at[tensor->home->index] = node;
    }
    WF_EACH (wf_input, input, node->inputs)
        input->is_reusable = input->tensor && barred_at[input->tensor->home->index] != node;
}

void wf_allow_reuse(wf_tensor_graph *graph)
{
    const wf_node **barred_at = WF_NEW_ARRAY(graph->arena, const wf_node *, graph->homes.count);
    WF_EACH (wf_node, node, graph->nodes) {
        node->may_reuse = node->kind == WF_NODE_COMPUTE && node->row->reusable &&
                          !node->row->in_place && node->op->result_count == 1 &&
                          !node->results[0]->obstacle && node->inputs.count <= MOST_INPUTS_TO_REUSE;
        if (node->may_reuse)
            find_reusable(node, barred_at);
    }
}

const wf_input *wf_donor_at(const wf_tensor_graph *graph, size_t time)
{
    const wf_node *node = &graph->nodes.items[time];
    if (!node->may_reuse)
        return NULL;
    WF_EACH (const wf_input, input, node->inputs)
        if (input->is_reusable && input->tensor->home->space == WF_SPACE_L1 &&
            input->tensor->home->last == time)
            return input;
    return NULL;
}

size_t wf_own_begin(const wf_tensor_graph *graph, const wf_home *home)
{
    return home->begin + (home->first->value->op && wf_donor_at(graph, home->begin));
}
