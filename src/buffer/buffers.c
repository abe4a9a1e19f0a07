/* One walk resolves each value to a view and notes which roots flow into which; a union-find
 * over the roots turns that into alias groups. */
#include "buffer/buffers.h"

#include "buffer/across_calls.h"
#include "buffer/op_effect.h"
#include "buffer/views.h"
#include "dialect/memref/memref.h"
#include "dialect/weft/weft.h"
#include "ir/analyses.h"
#include "ir/func.h"
#include "ir/module.h"
#include "ir/type.h"
#include "target/device_lookup.h"
#include "target/footprint.h"

static const char kept_name[] = "buffers";

struct wf_buffer_scope {
    const wf_root *external; /* the first value to come out of an unknown op */
    const wf_root *local;
};

typedef struct capture {
    const wf_root *root;
    const struct wf_buffer_scope *scope;
} capture;

typedef struct builder {
    wf_buffers *buffers;
    wf_arena *arena;
    WF_VEC(uint32_t) leaders; /* the union-find, by root index */
    WF_VEC(capture) captures; /* roots given to unknown ops, which may hand them out again */
    wf_root_vec given_away;   /* those that more than a known callee may keep */
    wf_map globals;           /* a `global`, by name */
    wf_value_vec chain;
    bool *on_chain; /* by value id */
} builder;

static uint32_t leader_of(builder *b, uint32_t index)
{
    uint32_t *leaders = b->leaders.items;
    while (leaders[index] != index)
        index = leaders[index] = leaders[leaders[index]];
    return index;
}

static void join(builder *b, const wf_root *one, const wf_root *other)
{
    uint32_t x = leader_of(b, one->index), y = leader_of(b, other->index);
    b->leaders.items[x > y ? x : y] = x > y ? y : x;
}

static uint32_t scope_id(const weft_op *op)
{
    const weft_op *func = wf_enclosing(op, WF_OP_FUNC);
    return (func ? func : wf_module_of(op)->root)->id;
}

static struct wf_buffer_scope *scope_of(builder *b, const weft_op *op)
{
    struct wf_buffer_scope **scope = &b->buffers->scopes[scope_id(op)];
    if (!*scope)
        *scope = WF_NEW(b->arena, struct wf_buffer_scope);
    return *scope;
}

static wf_root *add_root(builder *b, wf_root fields)
{
    wf_root *root = wf_duplicate(b->arena, &fields, sizeof fields);
    root->index = (uint32_t)b->buffers->roots.count;
    WF_PUSH(b->arena, b->buffers->roots, root);
    WF_PUSH(b->arena, b->leaders, root->index);
    return root;
}

static void join_local_memory(builder *b, const wf_root *root, struct wf_buffer_scope *scope)
{
    if (!scope->local)
        scope->local = add_root(b, (wf_root){.kind = WF_ROOT_ALL_LOCAL,
                                             .elements = wf_unknown_elements(),
                                             .space = WF_SPACE_LOCAL});
    join(b, root, scope->local);
}

static const wf_view *set_view(builder *b, wf_view view)
{
    return b->buffers->views[view.value->id] = wf_duplicate(b->arena, &view, sizeof view);
}

/* Modules may each have a global of one name, which count as one. */
typedef struct global {
    const wf_root *first;
    bool is_constant; /* all of that name are, and there is one */
    bool is_defined;
} global;

static global *global_named(builder *b, wf_str name)
{
    void **slot = wf_map_slot(&b->globals, name);
    return *slot = *slot ? *slot : WF_NEW(b->arena, global);
}

static void list_globals(builder *b)
{
    weft_op *file = b->buffers->module->root;
    for (const weft_op *op = file; op;
         op = wf_code(op) == WF_OP_FUNC ? wf_walk_past(op, file) : wf_walk_next(op, file)) {
        if (wf_descriptor_of(op)->tag != WF_MEMREF_GLOBAL || !wf_symbol_of(op).data)
            continue;
        global *named = global_named(b, wf_symbol_of(op));
        named->is_constant =
            wf_is_constant_global(op) && (named->is_constant || !named->is_defined);
        named->is_defined = true;
    }
}

static void note_storage(builder *b, wf_root *root, const weft_op *op)
{
    root->on_stack = wf_has_trait(op, WF_IS_ON_STACK);
    root->is_constant = wf_code(op) == WF_OP_CALL && wf_is_cached_call(op);
    if (!wf_has_trait(op, WF_NAMES_GLOBAL) || !wf_referenced_symbol(op).data)
        return;
    global *named = global_named(b, wf_referenced_symbol(op));
    root->global = named->first = named->first ? named->first : root;
    root->is_constant = named->is_constant;
}

/* A constant can stay out of the external group, as it conflicts with nothing. */
static void join_external(builder *b, wf_root *root, const weft_op *op)
{
    note_storage(b, root, op);
    if (root->is_constant) {
        join(b, root, root->global ? root->global : root);
        return;
    }
    struct wf_buffer_scope *scope = scope_of(b, op);
    if (!scope->external)
        scope->external = root;
    join(b, root, scope->external);
}

static const wf_view *make_root(builder *b, weft_value *value)
{
    const weft_op *op = wf_defining_op(value);
    wf_root_kind kind = wf_is_func_argument(value)   ? WF_ROOT_ARGUMENT
                        : wf_code(op) == WF_OP_ALLOC ? WF_ROOT_ALLOC
                                                     : WF_ROOT_OTHER;
    wf_space space = value->type ? wf_space_of(value->type) : WF_SPACE_DRAM;
    wf_root *root =
        add_root(b, (wf_root){.kind = kind,
                              .value = value,
                              .elements = wf_declared_elements(b->arena, value, NULL),
                              .layout = kind == WF_ROOT_OTHER ? NULL : wf_given_layout(value),
                              .space = space});
    if (kind == WF_ROOT_OTHER && wf_code(op) != WF_OP_FOR)
        join_external(b, root, op);
    if (space == WF_SPACE_LOCAL)
        join_local_memory(b, root, scope_of(b, op));
    return set_view(b, (wf_view){.root = root, .value = value, .elements = root->elements});
}

static const wf_view_base *base_of(builder *b, const weft_op *view, const wf_view *source)
{
    const wf_elements *bytes = &source->elements;
    int64_t shift = wf_add(wf_constant_value(wf_operand(view, 1)), bytes->offset);
    if (bytes->rank != 1 || bytes->strides[0] != 1 ||
        wf_scalar_bytes(wf_element_type(wf_operand_type(view, 0))) != 1)
        shift = WF_UNKNOWN;
    wf_view_base base = {wf_add(shift, source->base ? source->base->shift : 0),
                         wf_element_type(wf_result(view, 0)->type)};
    return wf_duplicate(b->arena, &base, sizeof base);
}

static const wf_view *make_view(builder *b, weft_value *value, const wf_view *source)
{
    wf_view view = {.root = source->root, .value = value, .base = source->base};
    if (wf_is_memref_view(wf_value_op(value))) {
        view.base = base_of(b, wf_value_op(value), source);
        view.elements = wf_declared_elements(b->arena, value, NULL);
        return set_view(b, view);
    }
    const char *fault =
        wf_view_elements(b->arena, wf_value_op(value), source->elements, NULL, &view.elements);
    if (fault)
        WF_PUSH(b->arena, b->buffers->faults, (wf_view_fault){wf_value_op(value), fault});
    return set_view(b, view);
}

static bool may_be_buffer(const weft_value *value)
{
    if (value->type)
        return wf_is_memref(value->type);
    return !wf_value_op(value) || wf_effect_of(wf_value_op(value)) != WF_EFFECT_PURE;
}

/* A use may come before its definition, in a later block or a graph region, so this follows the
 * chain of views up to what is known. In a graph region the chain may even be a cycle. */
static const wf_view *resolve(builder *b, weft_value *value)
{
    const wf_view **views = b->buffers->views;
    if (views[value->id] || !may_be_buffer(value))
        return views[value->id];
    while (!views[value->id] && !b->on_chain[value->id] && wf_value_op(value) &&
           wf_is_view(wf_value_op(value))) {
        b->on_chain[value->id] = true;
        WF_PUSH(b->arena, b->chain, value);
        value = wf_operand(wf_value_op(value), 0);
    }
    const wf_view *view = views[value->id] ? views[value->id] : make_root(b, value);
    while (b->chain.count) {
        value = b->chain.items[--b->chain.count];
        view = views[value->id] ? views[value->id] : make_view(b, value, view);
    }
    return view;
}

/* Lets the operands from `first` on become the loop's carried values and its results. */
static void carry(builder *b, const weft_op *op, size_t first, const weft_op *loop)
{
    for (size_t i = 0; i < loop->result_count; i++) {
        const wf_view *given = resolve(b, wf_operand(op, first + i));
        const wf_view *inside = resolve(b, wf_body(loop)->arguments.items[i + 1]);
        const wf_view *after = resolve(b, wf_result(loop, i));
        if (given && inside && after) {
            join(b, given->root, inside->root);
            join(b, given->root, after->root);
        }
    }
}

/* The builder owns the roots, which all others see as constant. */
static wf_root *own(const wf_root *root)
{
    return (wf_root *)root;
}

static void capture_root(builder *b, const wf_root *root)
{
    if (root->is_constant)
        return;
    own(root)->escapes = true;
    WF_PUSH(b->arena, b->captures, (capture){root, scope_of(b, wf_defining_op(root->value))});
}

/* Calls are looked at once their callees are known. What a function allocates and returns has been
 * passed to all its callees by then. */
static bool gives_away(const weft_op *op, const wf_root *root)
{
    return wf_code(op) == WF_OP_RETURN ? root->kind == WF_ROOT_ARGUMENT : !wf_is_any_call(op);
}

static void note_escapes(builder *b, const weft_op *op)
{
    bool carried = true;
    if (wf_code(op) == WF_OP_FOR)
        carry(b, op, WF_FOR_CONTROL_OPERANDS, op);
    else if (wf_code(op) == WF_OP_YIELD && wf_code(wf_parent(op)) == WF_OP_FOR)
        carry(b, op, 0, wf_parent(op));
    else
        carried = false;
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_root *root = wf_root_of(b->buffers, wf_operand(op, i));
        if (!root)
            continue;
        if (carried || wf_code(op) == WF_OP_RETURN)
            own(root)->escapes = true;
        else
            capture_root(b, root);
        if (gives_away(op, root))
            WF_PUSH(b->arena, b->given_away, root);
    }
}

static bool may_be_used_later(const weft_op *user, const wf_root *root)
{
    const weft_region *scope = wf_value_block(root->value)->region;
    for (; user->block && user->block->region != scope; user = wf_parent(user))
        if (wf_may_defer_regions(wf_parent(user)))
            return true;
    return false;
}

static void visit(builder *b, weft_op *op)
{
    size_t uses = 0;
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_view *view = resolve(b, wf_operand(op, i));
        uses += view != NULL;
        if (view && may_be_used_later(op, view->root)) {
            capture_root(b, view->root);
            WF_PUSH(b->arena, b->given_away, view->root);
        }
    }
    for (size_t i = 0; i < op->result_count; i++)
        resolve(b, wf_result(op, i));
    WF_EACH_CHILD_BLOCK (block, op)
        WF_EACH (weft_value *, argument, block->arguments)
            resolve(b, *argument);
    b->buffers->use_count += uses;
    b->buffers->calls_with_buffers |= uses > 1 && wf_is_any_call(op);
    if (uses && wf_effect_of(op) == WF_EFFECT_UNKNOWN)
        note_escapes(b, op);
}

/* A group's leader is its first root, so groups too are numbered in order of appearance. */
static void form_groups(builder *b)
{
    wf_buffers *buffers = b->buffers;
    wf_root **roots = buffers->roots.items;
    size_t count = b->leaders.count;
    buffers->groups = WF_NEW_ARRAY(b->arena, wf_roots, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t leader = leader_of(b, i);
        roots[i]->group = leader == i ? (uint32_t)buffers->group_count++ : roots[leader]->group;
        buffers->groups[roots[i]->group].count++;
    }
    const wf_root **members = WF_NEW_ARRAY(b->arena, const wf_root *, count);
    size_t *next = WF_NEW_ARRAY(b->arena, size_t, buffers->group_count);
    for (size_t group = 0, start = 0; group < buffers->group_count; group++) {
        buffers->groups[group].items = members + start;
        next[group] = start;
        start += buffers->groups[group].count;
    }
    for (size_t i = 0; i < count; i++)
        members[next[roots[i]->group]++] = roots[i];
}

static builder *walk_module(wf_arena *arena, weft_module *module)
{
    wf_buffers *buffers = WF_NEW(arena, wf_buffers);
    *buffers =
        (wf_buffers){.module = module,
                     .arena = arena,

                     .views = WF_NEW_ARRAY(arena, const wf_view *, module->value_count),
                     .view_count = module->value_count,
                     .scopes = WF_NEW_ARRAY(arena, struct wf_buffer_scope *, module->op_count),
                     .misuses = WF_NEW(arena, struct wf_misuses *)};
    builder *b = WF_NEW(arena, builder);
    *b = (builder){.buffers = buffers,
                   .arena = arena,
                   .globals = {.arena = arena},
                   .on_chain = WF_NEW_ARRAY(arena, bool, module->value_count)};
    list_globals(b);
    WF_WALK (op, module->root)
        visit(b, op);
    return b;
}

wf_buffers *wf_views_of(weft_module *module)
{
    builder *b = walk_module(wf_analysis_arena(module), module);
    wf_keep_analysis(module, kept_name, b);
    return b->buffers;
}

void wf_add_view(wf_buffers *buffers, weft_value *value)
{
    if (value->id >= buffers->view_count) {
        size_t count = 2 * (size_t)value->id + 1;
        const wf_view **views = WF_NEW_ARRAY(buffers->arena, const wf_view *, count);
        memcpy(views, buffers->views, buffers->view_count * sizeof(const wf_view *));
        buffers->views = views;
        buffers->view_count = count;
    }
    builder b = {.buffers = buffers, .arena = buffers->arena};
    make_view(&b, value, wf_view_of(buffers, wf_operand(wf_value_op(value), 0)));
}

bool wf_apply_devices(wf_buffers *buffers)
{
    wf_devices devices = {.arena = buffers->arena};
    const weft_block *block = NULL;
    const wf_device *device = NULL; /* of that block */
    WF_EACH (wf_root *, each, buffers->roots) {
        wf_root *root = *each;
        if (root->space != WF_SPACE_L1 && root->space != WF_SPACE_OTHER && !root->layout)
            continue;
        if (wf_value_block(root->value) != block) {
            block = wf_value_block(root->value);
            device = wf_device_of(&devices, wf_block_owner(block));
        }
        if (!device)
            return false;
        root->device = device;
        if (root->space == WF_SPACE_OTHER)
            root->space = wf_space_on(root->value->type, device);
        if (root->space != WF_SPACE_L1 || (!root->layout && !wf_device_has_tiles(device)))
            continue;
        wf_cell tile = wf_l1_tile(root->value->type, root->layout, device);
        root->tile_height = tile.height;
        root->tile_width = tile.width;
    }
    return true;
}

/* The results of a cached call are the buffers that its callee returns, with their layouts. */
static void inherit_layouts(wf_buffers *buffers, const weft_op *call)
{
    const weft_op *callee = buffers->callees->direct.callees[call->id];
    const weft_block *body = callee ? wf_body(callee) : NULL;
    const weft_op *last = body && !body->next ? body->last : NULL;
    for (size_t i = 0; i < call->result_count; i++) {
        const wf_root *result = wf_root_of(buffers, wf_result(call, i));
        if (!result || !result->is_constant)
            continue;
        const wf_root *returned =
            last && wf_code(last) == WF_OP_RETURN ? wf_root_of(buffers, wf_operand(last, i)) : NULL;
        own(result)->layout = returned ? returned->layout : NULL;
        own(result)->hides_layout = !returned || returned->kind != WF_ROOT_ALLOC;
    }
}

static void give_to_unknown_callees(builder *b)
{
    const wf_callees *callees = b->buffers->callees;
    WF_EACH (weft_op *, call, callees->calls) {
        bool is_known = wf_possible_callees(callees, *call).is_complete;
        for (size_t i = 0; !is_known && i < (*call)->operand_count; i++) {
            const wf_root *root = wf_root_of(b->buffers, wf_operand(*call, i));
            if (root)
                WF_PUSH(b->arena, b->given_away, root);
        }
    }
}

/* All that follows the walk. */
static wf_buffers *complete(builder *b)
{
    wf_buffers *buffers = b->buffers;
    buffers->callees = wf_callees_of(b->arena, buffers->module);
    give_to_unknown_callees(b);
    wf_bindings bindings = wf_bindings_of(buffers);
    wf_roots shared = wf_shared_arguments(buffers, bindings, b->given_away);
    WF_EACH (const wf_root *const, argument, shared)
        capture_root(b, *argument);
    WF_EACH (const capture, captured, b->captures)
        if (captured->scope->external)
            join(b, captured->root, captured->scope->external);
    form_groups(b);
    WF_EACH (weft_op *, call, buffers->callees->calls)
        inherit_layouts(buffers, *call);
    wf_find_hidden_layouts(buffers, bindings);
    if (!wf_apply_devices(buffers))
        return NULL;
    wf_find_hidden_tiles(buffers, bindings);
    return buffers;
}

wf_buffers *wf_buffers_of(wf_arena *arena, weft_module *module)
{
    return complete(walk_module(arena, module));
}

wf_buffers *wf_kept_buffers(weft_module *module)
{
    builder *b = wf_kept_analysis(module, kept_name);
    if (b && b->buffers->callees)
        return b->buffers;
    /* Tables that are half done, when memory runs out or a device is wrong, must not be kept. */
    wf_keep_analysis(module, kept_name, NULL);
    b = b ? b : walk_module(wf_analysis_arena(module), module);
    if (!complete(b))
        return NULL;
    wf_keep_analysis(module, kept_name, b);
    return b->buffers;
}

int64_t wf_root_alignment(const wf_root *root)
{
    bool is_allocated = root->kind == WF_ROOT_ALLOC || root->on_stack;
    return is_allocated ? wf_max(wf_alloc_alignment(wf_value_op(root->value)), 1) : 1;
}

wf_roots wf_kept_alive(const wf_buffers *buffers, const wf_root *root)
{
    if (wf_is_distinct(root))
        return (wf_roots){(const wf_root *const *)&buffers->roots.items[root->index], 1};
    return wf_group_roots(buffers, root->group);
}

bool wf_may_alias(const wf_root *a, const wf_root *b)
{
    if (a == b || a->group != b->group)
        return a == b;
    if (a->kind == WF_ROOT_ALL_LOCAL || b->kind == WF_ROOT_ALL_LOCAL) {
        const wf_root *named = a->value ? a : b;
        return named->space == WF_SPACE_LOCAL || (named->value && !named->value->type);
    }
    if (!wf_has_own_storage(a) || !wf_has_own_storage(b))
        return true;
    if (a->global && b->global)
        return a->global == b->global;
    return (a->global && b->kind == WF_ROOT_ARGUMENT) || (b->global && a->kind == WF_ROOT_ARGUMENT);
}

const wf_root *wf_local_memory(const wf_buffers *buffers, const weft_op *op)
{
    const struct wf_buffer_scope *scope = buffers->scopes[scope_id(op)];
    return scope ? scope->local : NULL;
}
