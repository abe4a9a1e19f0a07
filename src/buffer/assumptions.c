/* Two things that the passes on buffers assume, and that only they need to check: that an unknown
 * memory space behaves like DRAM, and that a function's arguments are distinct. */
#include "buffer/check.h"

#include "buffer/effects.h"
#include "buffer/identity.h"
#include "buffer/views.h"
#include "ir/attr.h"
#include "ir/control.h"
#include "ir/func.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

#include <inttypes.h>

enum {
    MOST_NEIGHBOURS = 256, /* that one operand of a call is compared with */
    STEPS_PER_OP = 256     /* for tracing where a function's buffers come from */
};

static bool *mark_ops(wf_arena *arena, const weft_module *module, wf_op_vec ops)
{
    bool *marked = WF_NEW_ARRAY(arena, bool, module->op_count);
    WF_EACH (weft_op *, op, ops)
        marked[(*op)->id] = true;
    return marked;
}

static void warn_of_space(wf_arena *arena, const weft_op *op, const weft_value *buffer)
{
    const wf_term *space = wf_memref_space(buffer->type);
    const char *attr = wf_spell(arena, space), *name = wf_spell_value(arena, buffer);
    const char *names = "\"host\", \"dram\", \"l1\" or \"local\"";
    if (wf_space_may_be_layout(buffer->type))
        wf_op_warning(op,
                      "%s may be a layout or a memory space, so %s is taken for DRAM and its "
                      "copies stay as they are; if it is a memory space, write it as %s",
                      attr, name, names);
    else if (wf_int_or(space, 0) > 0)
        wf_op_warning(op,
                      "the memory space %s of %s is unknown, and taken for DRAM; if it is L1, give "
                      "the device l1_space=%" PRId64,
                      attr, name, wf_int_or(space, 0));
    else
        wf_op_warning(op,
                      "the memory space %s of %s is unknown, and taken for DRAM; to say what it "
                      "is, write it as %s",
                      attr, name, names);
}

void wf_warn_of_unknown_spaces(const wf_buffers *buffers, wf_op_vec functions)
{
    weft_module *module = buffers->module;
    const bool *wanted = mark_ops(buffers->arena, module, functions);
    for (size_t i = 0; i < buffers->roots.count; i++) {
        const wf_root *root = buffers->roots.items[i];
        if (root->space != WF_SPACE_OTHER)
            continue;
        const weft_op *op = wf_defining_op(root->value);
        const weft_op *func = wf_enclosing(op, WF_OP_FUNC);
        if (!func || !wanted[func->id])
            continue;
        const wf_term *space = wf_memref_space(root->value->type);
        size_t meaning = wf_canonical(space)->id;
        void **warned = wf_map_slot(&module->warned_spaces, WF_KEY(meaning));
        if (!*warned)
            warn_of_space(buffers->arena, op, root->value);
        *warned = module;
    }
}

enum {
    IS_GLOBAL = 1 << 0,
    IS_GIVEN_AWAY = 1 << 1, /* to an op that weft does not know */
    IS_FOREIGN = 1 << 2     /* it came from such an op, and may be any buffer of those two kinds */
};

typedef struct call_check {
    const wf_buffers *buffers;
    wf_arena *arena;
    const wf_callees *callees;
    bool *written; /* by root index */
    bool *group_is_written;
    bool *relies; /* by the id of a function: it has copies, or leads to one that has */
    wf_identities *identities;
    unsigned char *reach;  /* by family: how else than by its own names it may be reached */
    bool *returns_its_own; /* by the id of a function: only its arguments and new buffers */
    int64_t steps;
} call_check;

static void find_writes(call_check *c)
{
    c->written = WF_NEW_ARRAY(c->arena, bool, c->buffers->roots.count);
    c->group_is_written = WF_NEW_ARRAY(c->arena, bool, c->buffers->group_count);
    wf_access_vec accesses = {0};
    WF_WALK (op, c->buffers->module->root) {
        accesses.count = 0;
        if (wf_code(op) != WF_OP_RETURN)
            wf_append_own_accesses(c->buffers, op, c->arena, &accesses);
        WF_EACH (const wf_access, access, accesses) {
            const wf_root *root = access->view.root;
            c->written[root->index] |= access->kind != WF_READ;
            c->group_is_written[root->group] |=
                access->kind != WF_READ && !wf_has_own_storage(root);
        }
    }
}

/* What is written under a name that others flow into may be any root of its group. */
static bool may_be_written(const call_check *c, const wf_root *root)
{
    return c->written[root->index] || c->group_is_written[root->group];
}

static void mark_relying(call_check *c, weft_op *func, wf_op_vec *relying)
{
    if (func && !c->relies[func->id]) {
        c->relies[func->id] = true;
        WF_PUSH(c->arena, *relying, func);
    }
}

static void find_relying(call_check *c, wf_op_vec functions)
{
    const weft_module *module = c->buffers->module;
    const bool *changed = mark_ops(c->arena, module, functions);
    wf_op_vec *callers = WF_NEW_ARRAY(c->arena, wf_op_vec, module->op_count), relying = {0};
    c->relies = WF_NEW_ARRAY(c->arena, bool, module->op_count);
    WF_WALK (op, module->root) {
        weft_op *func = wf_enclosing(op, WF_OP_FUNC);
        wf_callee_list callees = wf_possible_callees(c->callees, op);
        WF_EACH (weft_op *const, callee, callees)
            WF_PUSH(c->arena, callers[(*callee)->id], func);
        if (func && changed[func->id] && wf_is_copy(op))
            mark_relying(c, func, &relying);
    }
    /* The list grows: a caller may pass its own arguments on. */
    for (size_t i = 0; i < relying.count; i++)
        WF_EACH (weft_op *, caller, callers[relying.items[i]->id])
            mark_relying(c, *caller, &relying);
}

typedef struct passed {
    const wf_view *view;
    uint32_t family;  /* operands of different families are apart */
    uint32_t storage; /* the ranges of operands with the same one can be compared */
    wf_range range;
    size_t index;
    bool written;
} passed;

static int compare_passed(const void *left, const void *right)
{
    const passed *a = left, *b = right;
    int order = wf_compare(a->family, b->family);
    order = order ? order : wf_compare(a->storage, b->storage);
    order = order ? order : wf_compare(a->range.first, b->range.first);
    return order ? order : wf_compare((int64_t)a->index, (int64_t)b->index);
}

/* Two operands of a call that the callee must not take for distinct. */
typedef struct clash {
    const passed *a, *b;
    wf_answer answer;
    bool only_in_tile; /* they share no element */
} clash;

static clash clash_of(call_check *c, const passed *a, const passed *b)
{
    clash found = {a, b, WF_NO, false};
    if (!a->written && !b->written)
        return found;
    if (a->storage != b->storage) {
        if (wf_may_be_same(c->identities, a->view->root, b->view->root, &c->steps))
            found.answer = WF_MAYBE;
        return found;
    }
    found.answer = a->view == b->view && wf_index_count(&a->view->elements) != 0
                       ? WF_YES
                       : wf_overlap_in_storage(a->view, b->view);
    if (found.answer == WF_NO && wf_may_share_tile(a->view, b->view)) {
        found.answer = WF_YES;
        found.only_in_tile = true;
    }
    return found;
}

static bool report(const call_check *c, const weft_op *call, const weft_op *callee, clash found)
{
    size_t first = wf_is_indirect_call(call);
    size_t one = found.a->index - first, other = found.b->index - first;
    const char *message = wf_format(
        c->arena,
        "operands %zu and %zu of this call %s %s, but the copies of @%.*s are planned for "
        "distinct arguments",
        one < other ? one : other, one < other ? other : one,
        found.only_in_tile       ? "may share a tile of"
        : found.answer == WF_YES ? "overlap in"
                                 : "may overlap in",
        wf_spell_value(c->arena, found.a->view->root->value), WF_STR_ARG(wf_symbol_of(callee)));
    if (found.answer == WF_YES)
        return wf_op_error(call, "%s", message);
    wf_op_warning(call, "%s", message);
    return true;
}

/* The operands that the callee uses, sorted so that those which may overlap are neighbours. */
static passed *list_operands(const call_check *c, const weft_op *call, const weft_op *callee,
                             size_t *count)
{
    passed *all = WF_NEW_ARRAY(c->arena, passed, call->operand_count);
    for (size_t i = 0; i < call->operand_count; i++) {
        const wf_view *view = wf_view_of(c->buffers, wf_operand(call, i));
        const weft_value *argument = wf_parameter_for(call, i, callee);
        const wf_root *inside = argument ? wf_root_of(c->buffers, argument) : NULL;
        if (!view || !inside || !argument->uses)
            continue;
        const wf_root *storage = view->root->global ? view->root->global : view->root;
        all[(*count)++] = (passed){.view = view,
                                   .family = wf_family_of(c->identities, storage),
                                   .storage = storage->index,
                                   .range = wf_view_range(view),
                                   .index = i,
                                   .written = may_be_written(c, inside)};
    }
    wf_sort(all, *count, sizeof *all, compare_passed);
    return all;
}

/* Two operands of different families may be one buffer by way of a global or an unknown op. */
static clash clash_by_reach(const call_check *c, const passed *all, size_t count)
{
    for (size_t i = 0, looked = 0; i < count && looked < MOST_NEIGHBOURS; i++) {
        const passed *a = &all[i];
        unsigned own = c->reach[wf_family_of(c->identities, a->view->root)];
        if (wf_has_own_storage(a->view->root) || !(own & (IS_GLOBAL | IS_FOREIGN)))
            continue;
        looked++;
        for (const passed *b = all; b < all + count; b++) {
            unsigned other = c->reach[wf_family_of(c->identities, b->view->root)];
            if (a->view->root != b->view->root && (a->written || b->written) &&
                (own & IS_FOREIGN ? other : other & IS_GLOBAL))
                return (clash){a, b, WF_MAYBE, false};
        }
    }
    return (clash){.answer = WF_NO};
}

static bool check_call(call_check *c, const weft_op *call, const weft_op *callee)
{
    size_t count = 0;
    const passed *all = list_operands(c, call, callee, &count);
    clash worst = {.answer = WF_NO};
    for (size_t i = 0; i < count && worst.answer != WF_YES; i++)
        for (size_t j = i + 1;
             j < count && j - i <= MOST_NEIGHBOURS && all[j].family == all[i].family; j++) {
            clash found = clash_of(c, &all[i], &all[j]);
            worst = found.answer > worst.answer ? found : worst;
        }
    if (worst.answer == WF_NO)
        worst = clash_by_reach(c, all, count);
    return worst.answer == WF_NO || report(c, call, callee, worst);
}

/* Whether an op may give a buffer that is neither new nor one of its operands. Any other unknown op
 * that has a buffer to work on is taken to give a view of it. */
static bool gives_foreign_buffers(const call_check *c, const weft_op *op)
{
    if (wf_is_any_call(op)) {
        wf_callee_list callees = wf_possible_callees(c->callees, op);
        WF_EACH (weft_op *const, callee, callees)
            if (!c->returns_its_own[(*callee)->id])
                return true;
        return !callees.is_complete;
    }
    for (size_t i = 0; i < op->operand_count; i++)
        if (wf_is_memref(wf_operand_type(op, i)))
            return false;
    return !wf_region_count(op);
}

static void find_reach(call_check *c, const weft_op *func, wf_roots roots)
{
    const weft_op *source = NULL; /* of the last result, as many in a row may share one */
    bool is_foreign = false;
    WF_EACH (const wf_root *const, each, roots) {
        const wf_root *root = *each;
        unsigned reach = (root->global ? IS_GLOBAL : 0) | (root->is_given_away ? IS_GIVEN_AWAY : 0);
        if (!wf_has_own_storage(root) && wf_value_op(root->value)) {
            is_foreign = wf_value_op(root->value) == source
                             ? is_foreign
                             : gives_foreign_buffers(c, wf_value_op(root->value));
            source = wf_value_op(root->value);
            reach |= is_foreign ? IS_FOREIGN : 0;
        }
        if (!root->is_constant)
            c->reach[wf_family_of(c->identities, root)] |= (unsigned char)reach;
    }
    bool is_own = true;
    WF_EACH_CHILD_BLOCK (block, func) {
        const weft_op *last = block->last;
        for (size_t i = 0; last && wf_code(last) == WF_OP_RETURN && i < last->operand_count; i++) {
            const wf_root *root = wf_root_of(c->buffers, wf_operand(last, i));
            is_own &=
                !root || !(c->reach[wf_family_of(c->identities, root)] & (IS_GLOBAL | IS_FOREIGN));
        }
    }
    c->returns_its_own[func->id] = is_own;
}

static bool check_function(call_check *c, const weft_op *func)
{
    find_reach(c, func,
               wf_add_identities(c->identities, func, wf_has_backward_branch(c->arena, func)));
    bool distinct = true;
    c->steps = STEPS_PER_OP * (int64_t)(wf_end_position(func) - func->position);
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func)) {
        wf_callee_list callees = wf_possible_callees(c->callees, op);
        WF_EACH (weft_op *const, callee, callees)
            if (c->relies[(*callee)->id] && wf_code(op) != WF_OP_LOAD_CACHED)
                distinct &= check_call(c, op, *callee);
    }
    wf_trace_results(c->identities, func, &c->steps);
    return distinct;
}

bool wf_check_distinct_arguments(const wf_buffers *buffers, wf_op_vec functions)
{
    weft_module *module = buffers->module;
    if (!buffers->calls_with_buffers)
        return true;
    call_check c = {.buffers = buffers, .arena = wf_scratch_open(wf_module_heap(module))};
    c.callees = buffers->callees;
    c.reach = WF_NEW_ARRAY(c.arena, unsigned char, buffers->roots.count);
    c.returns_its_own = WF_NEW_ARRAY(c.arena, bool, module->op_count);
    c.identities = wf_identities_create(c.arena, buffers);
    wf_number_ops(module->root);
    find_writes(&c);
    find_relying(&c, functions);
    bool distinct = true;
    WF_EACH (weft_op *, func, c.callees->direct.callees_first)
        distinct &= check_function(&c, *func);
    wf_arena_close(c.arena);
    return distinct;
}
