/* Two things that the passes on buffers assume, and that only they need to check: that an unknown
 * memory space behaves like DRAM, and that a function's arguments are distinct. */
#include "analysis/buffers_check.h"

#include "analysis/effects.h"
#include "ir/func.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

enum {
    MOST_NEIGHBOURS = 256 /* that one operand of a call is compared with */
};

static bool *mark_ops(wf_arena *arena, const weft_module *module, wf_op_vec ops)
{
    bool *marked = WF_NEW_ARRAY(arena, bool, module->op_count);
    WF_EACH (weft_op *, op, ops)
        marked[(*op)->id] = true;
    return marked;
}

void wf_warn_of_unknown_spaces(const wf_buffers *buffers, wf_op_vec functions)
{
    weft_module *module = buffers->module;
    const bool *wanted = mark_ops(buffers->arena, module, functions);
    for (size_t i = 0; i < buffers->roots.count; i++) {
        const wf_root *root = buffers->roots.items[i];
        if (root->space != WF_SPACE_OTHER)
            continue;
        const weft_op *op = root->value->op ? root->value->op : wf_block_owner(root->value->block);
        const weft_op *func = wf_enclosing(op, WF_OP_FUNC);
        if (!func || !wanted[func->id])
            continue;
        const wf_term *space = wf_memref_space(root->value->type);
        size_t meaning = wf_canonical(space)->id;
        void **warned = wf_map_slot(&module->warned_spaces, WF_KEY(meaning));
        if (!*warned)
            wf_op_warning(op,
                          "the memory space %s of %s is unknown, and taken for DRAM; weft knows "
                          "\"host\", \"dram\", \"l1\" and \"local\"",
                          wf_spell(buffers->arena, space),
                          wf_spell_value(buffers->arena, root->value));
        *warned = module;
    }
}

typedef struct call_check {
    const wf_buffers *buffers;
    wf_arena *arena;
    wf_symbols symbols;
    wf_op_vec *calls_to; /* by the id of the callee */
    bool *written;       /* by root index */
    bool *relies;        /* by the id of a function */
    wf_op_vec relying;
} call_check;

static void mark_relying(call_check *c, weft_op *func)
{
    if (func && !c->relies[func->id]) {
        c->relies[func->id] = true;
        WF_PUSH(c->arena, c->relying, func);
    }
}

/* False if no call passes two buffers, which is all that most modules need to be asked. */
static bool find_calls(call_check *c)
{
    weft_module *module = c->buffers->module;
    WF_WALK (op, module->root) {
        if (wf_code(op) != WF_OP_CALL || op->operand_count < 2)
            continue;
        if (!c->calls_to) {
            c->calls_to = WF_NEW_ARRAY(c->arena, wf_op_vec, module->op_count);
            wf_symbols_init(&c->symbols, c->arena, module);
        }
        const weft_op *callee = wf_callee(&c->symbols, op);
        if (callee && wf_code(callee) == WF_OP_FUNC && wf_body(callee))
            WF_PUSH(c->arena, c->calls_to[callee->id], op);
    }
    return c->calls_to != NULL;
}

static void find_writes(call_check *c, wf_op_vec functions)
{
    const weft_module *module = c->buffers->module;
    const bool *changed = mark_ops(c->arena, module, functions);
    c->written = WF_NEW_ARRAY(c->arena, bool, c->buffers->roots.count);
    c->relies = WF_NEW_ARRAY(c->arena, bool, module->op_count);
    wf_access_vec accesses = {0};
    WF_WALK (op, module->root) {
        accesses.count = 0;
        if (wf_code(op) != WF_OP_RETURN)
            wf_append_own_accesses(c->buffers, op, c->arena, &accesses);
        WF_EACH (const wf_access, access, accesses)
            c->written[access->view.root->index] |= access->kind != WF_READ;
        weft_op *func = wf_has_trait(op, WF_IS_COPY) ? wf_enclosing(op, WF_OP_FUNC) : NULL;
        if (func && changed[func->id])
            mark_relying(c, func);
    }
}

typedef struct passed {
    const wf_view *view;
    wf_range range;
    size_t index;
    bool written;
} passed;

static int compare_passed(const void *left, const void *right)
{
    const passed *a = left, *b = right;
    if (a->view->root != b->view->root)
        return wf_compare(a->view->root->index, b->view->root->index);
    int order = wf_compare(a->range.first, b->range.first);
    return order ? order : wf_compare((int64_t)a->index, (int64_t)b->index);
}

static wf_answer clash(const passed *a, const passed *b)
{
    if (!a->written && !b->written)
        return WF_NO;
    wf_answer answer = wf_overlap(&a->view->elements, &b->view->elements);
    return answer == WF_MAYBE && a->view == b->view ? WF_YES : answer;
}

static bool report(const call_check *c, const weft_op *call, const weft_op *callee, const passed *a,
                   const passed *b)
{
    bool sure = clash(a, b) == WF_YES;
    const char *message = wf_format(
        c->arena,
        "operands %zu and %zu of this call %s in %s, but the copies of @%.*s are planned for "
        "distinct arguments",
        a->index < b->index ? a->index : b->index, a->index < b->index ? b->index : a->index,
        sure ? "overlap" : "may overlap", wf_spell_value(c->arena, a->view->root->value),
        WF_STR_ARG(wf_symbol_of(callee)));
    if (sure)
        return wf_op_error(call, "%s", message);
    wf_op_warning(call, "%s", message);
    return true;
}

static bool check_call(const call_check *c, const weft_op *call, const weft_op *callee)
{
    passed *all = WF_NEW_ARRAY(c->arena, passed, call->operand_count);
    size_t count = 0;
    for (size_t i = 0; i < call->operand_count; i++) {
        const wf_view *view = wf_view_of(c->buffers, wf_operand(call, i));
        const weft_value *argument = wf_body(callee)->arguments.items[i];
        const wf_root *inside = wf_root_of(c->buffers, argument);
        if (view && inside && argument->uses)
            all[count++] =
                (passed){view, wf_range_of(&view->elements), i, c->written[inside->index]};
    }
    wf_sort(all, count, sizeof *all, compare_passed);
    const passed *doubtful[2] = {NULL, NULL};
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count && j - i <= MOST_NEIGHBOURS; j++) {
            if (all[j].view->root != all[i].view->root || all[j].range.first > all[i].range.last)
                break;
            wf_answer answer = clash(&all[i], &all[j]);
            if (answer == WF_YES)
                return report(c, call, callee, &all[i], &all[j]);
            if (answer == WF_MAYBE && !doubtful[0]) {
                doubtful[0] = &all[i];
                doubtful[1] = &all[j];
            }
        }
    }
    return !doubtful[0] || report(c, call, callee, doubtful[0], doubtful[1]);
}

bool wf_check_distinct_arguments(const wf_buffers *buffers, wf_op_vec functions)
{
    call_check c = {.buffers = buffers, .arena = wf_scratch_open(wf_module_heap(buffers->module))};
    if (find_calls(&c))
        find_writes(&c, functions);
    bool distinct = true;
    /* The list grows: a caller may pass its own arguments on. */
    for (size_t i = 0; i < c.relying.count; i++) {
        const weft_op *callee = c.relying.items[i];
        WF_EACH (weft_op *, call, c.calls_to[callee->id]) {
            distinct &= check_call(&c, *call, callee);
            mark_relying(&c, wf_enclosing(*call, WF_OP_FUNC));
        }
    }
    wf_arena_close(c.arena);
    return distinct;
}
