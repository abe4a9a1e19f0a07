/* Errors for L1 that is unknown or over budget. */
#include "schedule/l1_tables.h"

#include "buffer/op_effect.h"
#include "buffer/views.h"
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/names.h"
#include "ir/type.h"
#include "target/footprint.h"

enum {
    MOST_NOTES = 8
};

static const char *name_of(const wf_l1_usage *usage, const wf_root *root)
{
    return wf_spell_value(usage->buffers->arena, root->value);
}

static const char *callee_name(const wf_l1_usage *usage, const weft_op *call)
{
    return wf_is_indirect_call(call)
               ? "a function"
               : wf_format(usage->buffers->arena, "@%.*s", WF_STR_ARG(wf_callee_name(call)));
}

static int compare_sizes(const void *left, const void *right)
{
    const wf_lifetime *a = left, *b = right;
    return a->bytes != b->bytes ? wf_compare(b->bytes, a->bytes)
                                : wf_compare(a->root->index, b->root->index);
}

/* Adds notes to the last diagnostic, for the largest L1 buffers that are live at the op. */
static void note_live_buffers(const wf_l1_usage *usage, const weft_op *op)
{
    wf_lifetimes all = wf_l1_lifetimes(usage, wf_enclosing(op, WF_OP_FUNC));
    WF_VEC(wf_lifetime) live = {0};
    WF_EACH (const wf_lifetime, each, all)
        if (each->start <= op->position && op->position < each->end && each->bytes > 0 &&
            wf_value_op(each->root->value) != op)
            WF_PUSH(usage->buffers->arena, live, *each);
    wf_sort(live.items, live.count, sizeof *live.items, compare_sizes);
    int64_t rest = 0;
    for (size_t i = 0; i < live.count; i++) {
        const wf_lifetime *each = &live.items[i];
        if (i < MOST_NOTES)
            wf_note_at(wf_module_of(op), wf_root_offset(each->root), "%s is live, and takes %s B",
                       name_of(usage, each->root), wf_grouped(each->bytes).text);
        else
            rest = wf_add(rest, each->bytes);
    }
    if (live.count > MOST_NOTES)
        wf_op_note(op, "the other %zu of the live buffers take %s B", live.count - MOST_NOTES,
                   wf_grouped(rest).text);
}

static bool report_size(const wf_l1_usage *usage, const wf_root *root)
{
    const wf_term *type = root->value->type;
    return wf_error_at(usage->buffers->module, wf_root_offset(root),
                       "cannot tell how much L1 %s takes, as %s", name_of(usage, root),
                       !wf_has_static_shape(type)             ? "its size is dynamic"
                       : wf_element_count(type) == WF_UNKNOWN ? "it is too large"
                       : wf_may_have_unknown_layout(type)
                           ? "weft cannot size its layout; give it a weft.layout or a strided one"
                           : "the size of its data is unknown");
}

static bool report_callee(const wf_l1_usage *usage, const weft_op *call)
{
    const weft_op *func = wf_earlier_callee(&usage->calls, call);
    const wf_l1_function *callee = func ? usage->functions[func->id] : NULL;
    if (callee && callee->gap != WF_L1_KNOWN) {
        wf_op_error(call, "cannot tell how much L1 %s needs", callee_name(usage, call));
        wf_op_note(callee->gap_op, "that depends on this op");
        return false;
    }
    const weft_op *unknown = callee ? callee->unknown_call : call;
    const char *why = usage->calls.recurs[unknown->id] ? "is recursive"
                      : wf_is_indirect_call(unknown)   ? "is called through a value"
                                                       : "has no body here";
    wf_op_error(call, "cannot tell how much L1 %s needs, as %s %s, and %s B are live at the call",
                callee_name(usage, call), unknown == call ? "it" : callee_name(usage, unknown), why,
                wf_grouped(wf_l1_at(usage, call)->before).text);
    if (unknown != call)
        wf_op_note(unknown, "%s is called here", callee_name(usage, unknown));
    note_live_buffers(usage, call);
    return false;
}

static bool report_cached(const wf_l1_usage *usage, const weft_op *call, const wf_root *result)
{
    if (result)
        return wf_op_error(call, "the results of a cached call cannot be in L1, but %s is",
                           name_of(usage, result));
    wf_op_error(call, "a cached call must come before any L1 is in use, but %s B are live",
                wf_grouped(wf_l1_at(usage, call)->before).text);
    note_live_buffers(usage, call);
    return false;
}

static bool report_leak(const wf_l1_usage *usage, const weft_op *owner, const wf_root *root)
{
    const char *what = root ? name_of(usage, root) : "what a callee allocates";
    const weft_op *place = root ? wf_value_op(root->value) : owner;
    if (wf_code(owner) != WF_OP_FOR)
        return wf_op_error(place,
                           "cannot tell how much L1 is in use, as %s is not freed in its block, "
                           "which may run any number of times",
                           what);
    wf_op_error(place,
                "cannot tell how much L1 is in use, as %s is not freed in its trip of a loop "
                "whose trip count is unknown",
                what);
    if (root)
        wf_op_note(owner, "the loop is here");
    return false;
}

bool wf_check_l1_known(const wf_l1_usage *usage, const weft_op *func)
{
    const wf_l1_function *function = usage->functions[func->id];
    switch (function->gap) {
    case WF_L1_SIZE:
        return report_size(usage, function->gap_root);
    case WF_L1_CALLEE:
        return report_callee(usage, function->gap_op);
    case WF_L1_CACHED:
        return report_cached(usage, function->gap_op, function->gap_root);
    case WF_L1_LEAK:
        return report_leak(usage, function->gap_op, function->gap_root);
    case WF_L1_RANGE:
        return wf_op_error(function->gap_op, "L1 is over budget: the need here passes 2^63 B");
    default:
        return true;
    }
}

static const weft_op *first_over(const wf_l1_usage *usage, const weft_op *func, int64_t budget)
{
    const weft_op *found = NULL;
    for (const weft_op *op = func; (op = wf_next_in_function(op, found ? found : func));) {
        const wf_op_l1 *l1 = wf_l1_at(usage, op);
        /* In a loop that leaks, the last trip starts over the budget, but an alloc is to blame. */
        if (l1->need > budget && l1->need > l1->before)
            found = op;
    }
    return found ? found : func;
}

static const char *describe_need(const wf_l1_usage *usage, const weft_op *op)
{
    wf_arena *arena = usage->buffers->arena;
    const wf_op_l1 *l1 = wf_l1_at(usage, op);
    const char *who = wf_code(op) == WF_OP_ALLOC || wf_has_trait(op, WF_IS_ON_STACK)
                          ? wf_spell_value(arena, wf_result(op, 0))
                      : wf_is_call(op)               ? callee_name(usage, op)
                      : wf_code(op) == WF_OP_COMPUTE ? wf_spell(arena, wf_compute_kernel(op))
                                                     : op->name->full;
    return wf_format(
        arena, "%s takes %s B%s while %s B are live", who, wf_grouped(l1->need - l1->before).text,
        wf_code(op) == WF_OP_COMPUTE ? " of scratch" : "", wf_grouped(l1->before).text);
}

static void note_leaking_loop(const wf_l1_usage *usage, const weft_op *op)
{
    for (const weft_op *loop = wf_enclosing(op, WF_OP_FOR); loop;
         loop = wf_enclosing(wf_parent(loop), WF_OP_FOR)) {
        const wf_op_l1 *l1 = wf_l1_at(usage, loop);
        int64_t trips = wf_trip_count(loop);
        if (trips > 1 && l1->after > l1->before)
            wf_op_note(loop, "each of this loop's %s trips leaves %s B allocated",
                       wf_grouped(trips).text, wf_grouped((l1->after - l1->before) / trips).text);
    }
}

bool wf_check_l1_budget(const wf_l1_usage *usage, const weft_op *func)
{
    const wf_function_l1 *figures = wf_l1_of_function(usage, func);
    int64_t budget = figures->device->l1_bytes;
    if (!wf_check_l1_known(usage, func))
        return false;
    if (figures->peak <= budget)
        return true;
    const weft_op *op = figures->arguments > budget ? func : first_over(usage, func, budget);
    wf_op_error(op, "L1 is over budget: %s B are needed and the budget is %s B; %s",
                wf_grouped(op == func ? figures->arguments : wf_l1_at(usage, op)->need).text,
                wf_grouped(budget).text,
                op == func ? "the arguments alone take that" : describe_need(usage, op));
    note_live_buffers(usage, op);
    note_leaking_loop(usage, op);
    return false;
}

/* The result of an opaque op has a type only where it is used. */
static bool is_in_l1(const weft_value *value, const wf_device *device)
{
    if (value->type)
        return wf_is_memref(value->type) && wf_space_on(value->type, device) == WF_SPACE_L1;
    WF_EACH_USE (use, value) {
        const wf_term *type = wf_use_type(use);
        if (wf_is_memref(type))
            return wf_space_on(type, device) == WF_SPACE_L1;
    }
    return false;
}

/* Whether the op can hand out L1 that no alloc or argument accounts for. */
static bool may_make_l1(const wf_l1_usage *usage, const weft_op *op, const wf_device *device)
{
    if (wf_has_trait(op, WF_MAKES_BUFFER))
        return true;
    for (size_t i = 0; i < op->operand_count; i++)
        if (is_in_l1(wf_operand(op, i), device))
            return false;
    return !wf_region_count(op) && !usage->calls.callees[op->id] &&
           (wf_code(op) != WF_OP_CALL || !wf_is_cached_call(op));
}

static void warn_of_foreign_buffer(const wf_l1_usage *usage, const weft_op *op,
                                   const wf_device *device)
{
    for (size_t i = 0; i < op->result_count; i++) {
        const wf_root *root = wf_root_of(usage->buffers, wf_result(op, i));
        if (!root || root->kind != WF_ROOT_OTHER || root->on_stack ||
            root->value != wf_result(op, i) || !is_in_l1(root->value, device))
            continue;
        if (may_make_l1(usage, op, device))
            wf_op_warning(op,
                          "%s is in L1 but comes from no memref.alloc or argument, so its bytes "
                          "are not counted, and addresses may clash with it",
                          name_of(usage, root));
        return;
    }
}

void wf_warn_of_uncounted_l1(const wf_l1_usage *usage, const weft_op *func)
{
    const wf_device *device = wf_l1_of_function(usage, func)->device;
    for (const weft_op *op = func; (op = wf_next_in_function(op, func));) {
        const wf_op_l1 *l1 = wf_l1_at(usage, op);
        warn_of_foreign_buffer(usage, op, device);
        if (wf_may_defer_regions(op) && l1->need > l1->before && !wf_deferring_op(op))
            wf_op_warning(op,
                          "'%s' may run its regions later, but the %s B of L1 that they take are "
                          "counted only here; allocate them before it",
                          op->name->full, wf_grouped(l1->need - l1->before).text);
    }
}
