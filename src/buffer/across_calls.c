/* Each fact starts at some roots, and spreads along the bindings of calls. */
#include "buffer/across_calls.h"

#include "ir/control.h"
#include "support/indices.h"

/* A graph whose nodes get marked. */
typedef struct flow {
    wf_arena *arena;
    wf_index_vec *successors;
    bool *is_marked;
    wf_index_vec marked;
} flow;

static flow start_flow(wf_arena *arena, size_t nodes)
{
    return (flow){.arena = arena,
                  .successors = WF_NEW_ARRAY(arena, wf_index_vec, nodes),
                  .is_marked = WF_NEW_ARRAY(arena, bool, nodes)};
}

static void add_edge(flow *f, uint32_t from, uint32_t to)
{
    WF_PUSH(f->arena, f->successors[from], to);
}

static void mark(flow *f, uint32_t node)
{
    if (!f->is_marked[node])
        WF_PUSH(f->arena, f->marked, node);
    f->is_marked[node] = true;
}

static void spread(flow *f)
{
    for (size_t i = 0; i < f->marked.count; i++)
        WF_EACH (const uint32_t, next, f->successors[f->marked.items[i]])
            mark(f, *next);
}

static void bind_call(const wf_buffers *buffers, const weft_op *call, const weft_op *callee,
                      wf_bindings *bindings)
{
    for (size_t i = 0; i < call->operand_count; i++) {
        const weft_value *parameter = wf_parameter_for(call, i, callee);
        wf_binding binding = {wf_view_of(buffers, wf_operand(call, i)),
                              parameter ? wf_root_of(buffers, parameter) : NULL};
        if (binding.passed && binding.parameter)
            WF_PUSH(buffers->arena, *bindings, binding);
    }
}

wf_bindings wf_bindings_of(const wf_buffers *buffers)
{
    wf_bindings bindings = {0};
    WF_EACH (weft_op *, call, buffers->callees->calls) {
        wf_callee_list callees = wf_possible_callees(buffers->callees, *call);
        WF_EACH (weft_op *const, callee, callees)
            bind_call(buffers, *call, *callee, &bindings);
    }
    return bindings;
}

static bool has_unknown_callers(const wf_buffers *buffers, const wf_root *root)
{
    return root->kind == WF_ROOT_ARGUMENT &&
           buffers->callees->is_handed_out[wf_defining_op(root->value)->id];
}

/* A global, or a name that one may have flowed into. */
static bool may_be_shared(const wf_root *root)
{
    return root->kind == WF_ROOT_OTHER && !root->on_stack && !root->is_constant;
}

wf_roots wf_shared_arguments(const wf_buffers *buffers, wf_bindings bindings,
                             wf_root_vec given_away)
{
    if (!bindings.count && !buffers->callees->hands_out_any)
        return (wf_roots){0};
    /* What a callee gives away, its callers have given away. */
    flow up = start_flow(buffers->arena, buffers->roots.count);
    WF_EACH (const wf_binding, binding, bindings)
        add_edge(&up, binding->parameter->index, binding->passed->root->index);
    WF_EACH (const wf_root *, root, given_away)
        mark(&up, (*root)->index);
    spread(&up);

    flow down = start_flow(buffers->arena, buffers->roots.count);
    WF_EACH (const wf_binding, binding, bindings) {
        const wf_root *passed = binding->passed->root;
        add_edge(&down, passed->index, binding->parameter->index);
        if (may_be_shared(passed) || (up.is_marked[passed->index] && !passed->is_constant))
            mark(&down, binding->parameter->index);
    }
    WF_EACH (wf_root *const, root, buffers->roots)
        if (has_unknown_callers(buffers, *root))
            mark(&down, (*root)->index);
    spread(&down);
    WF_EACH (wf_root *const, root, buffers->roots)
        (*root)->is_given_away = up.is_marked[(*root)->index] || down.is_marked[(*root)->index];
    wf_root_vec shared = {0};
    WF_EACH (const uint32_t, index, down.marked)
        WF_PUSH(buffers->arena, shared, buffers->roots.items[*index]);
    return (wf_roots){shared.items, shared.count};
}

/* Whether it may be a buffer of another function. */
static bool comes_from_elsewhere(const wf_buffers *buffers, const wf_root *root)
{
    if (root->kind != WF_ROOT_OTHER || wf_has_own_storage(root))
        return has_unknown_callers(buffers, root);
    const weft_op *op = wf_defining_op(root->value);
    return wf_code(op) != WF_OP_FOR && !wf_is_choice(op);
}

void wf_find_hidden_layouts(wf_buffers *buffers, wf_bindings bindings)
{
    bool any = false, any_escapes = false;
    WF_EACH (wf_root *const, root, buffers->roots) {
        any |= (*root)->layout != NULL;
        any_escapes |= (*root)->layout && (*root)->escapes;
    }
    if (!any) {
        WF_EACH (wf_root *, root, buffers->roots)
            (*root)->hides_layout = false;
        return;
    }
    /* The nodes are the roots, and then the alias groups. */
    uint32_t groups = (uint32_t)buffers->roots.count;
    flow f = start_flow(buffers->arena, groups + buffers->group_count);
    WF_EACH (wf_root *const, each, buffers->roots) {
        const wf_root *root = *each;
        add_edge(&f, root->index, groups + root->group);
        if (root->kind == WF_ROOT_OTHER && !wf_has_own_storage(root))
            add_edge(&f, groups + root->group, root->index);
        if (root->layout)
            mark(&f, groups + root->group);
        if (root->hides_layout || (any_escapes && comes_from_elsewhere(buffers, root)))
            mark(&f, root->index);
    }
    WF_EACH (const wf_binding, binding, bindings) {
        add_edge(&f, binding->passed->root->index, binding->parameter->index);
        if (!wf_same(binding->passed->root->layout, binding->parameter->layout))
            mark(&f, binding->parameter->index);
    }
    spread(&f);
    WF_EACH (wf_root *, root, buffers->roots)
        (*root)->hides_layout = f.is_marked[(*root)->index];
}

/* Whether the tiles that the callee infers from the shape of its argument are those that the
 * buffer has: so it must be whole rows of the buffer, from the first row of a tile on. */
static bool keeps_tiles(const wf_binding *binding)
{
    const wf_root *outside = binding->passed->root, *inside = binding->parameter;
    const wf_elements *part = &binding->passed->elements, *all = &outside->elements;
    if (outside->tile_height != inside->tile_height || outside->tile_width != inside->tile_width ||
        !wf_is_distinct(outside) || binding->passed->base || !wf_is_static(part) ||
        !wf_is_static(all) || wf_is_dense(part) != WF_YES || wf_is_dense(all) != WF_YES)
        return false;
    int64_t width = wf_size_from_end(all, 0), height = wf_size_from_end(all, 1);
    if (wf_index_count(all) == 0 || wf_size_from_end(part, 0) != width)
        return wf_index_count(part) == 0;
    int64_t start = part->offset - all->offset, rows = wf_size_from_end(part, 1);
    if (start % width != 0)
        return false;
    int64_t row = start / width % height;
    bool is_in_one_matrix = wf_index_count(part) == rows * width && row + rows <= height;
    return is_in_one_matrix ? row % outside->tile_height == 0 : row == 0 && rows == height;
}

void wf_find_hidden_tiles(wf_buffers *buffers, wf_bindings bindings)
{
    flow f = start_flow(buffers->arena, bindings.count ? buffers->roots.count : 0);
    WF_EACH (const wf_binding, binding, bindings) {
        const wf_root *passed = binding->passed->root;
        add_edge(&f, passed->index, binding->parameter->index);
        bool may_have_tiles =
            passed->tile_width || (passed->space == WF_SPACE_L1 && passed->hides_layout);
        if (may_have_tiles && !keeps_tiles(binding))
            mark(&f, binding->parameter->index);
    }
    spread(&f);
    WF_EACH (const uint32_t, index, f.marked)
        buffers->roots.items[*index]->hides_tiles = true;
}
