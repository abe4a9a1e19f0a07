#include "schedule/addresses.h"

#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/names.h"
#include "support/range_max.h"

#include <inttypes.h>

typedef struct checker {
    const wf_addresses *addresses;
    const wf_buffers *buffers;
    weft_module *module;
    wf_arena *arena;
    const weft_op *func;
    const wf_device *device;
    wf_claims placed;       /* those that take some addresses, by their starts */
    WF_VEC(int64_t) bounds; /* where any of them begins or ends, sorted */
    wf_range_max holders;   /* how many hold each range between two bounds */
} checker;

/* A buffer whose weft.bytes is too small runs on into its neighbour. */
static bool check_declared_bytes(const checker *c, const wf_claim *claim)
{
    int64_t declared = wf_given_bytes(claim->root->value, INT64_MAX);
    return declared >= claim->bytes ||
           wf_error_at(c->module, wf_claim_offset(claim),
                       "%s needs %s B on each core, but its weft.bytes is %s",
                       wf_spell_claim(c->arena, claim), wf_grouped(claim->bytes).text,
                       wf_grouped(declared).text);
}

static bool check_range(const checker *c, const wf_claim *claim)
{
    int64_t alignment = wf_claim_alignment(claim, c->device);
    if (claim->address % alignment)
        return wf_error_at(c->module, wf_claim_offset(claim),
                           "the address %" PRId64 " of %s is misaligned: it must be a multiple of "
                           "%" PRId64,
                           claim->address, wf_spell_claim(c->arena, claim), alignment);
    if (claim->address > c->device->l1_bytes - wf_max(claim->bytes, 0))
        return wf_error_at(c->module, wf_claim_offset(claim),
                           "%s takes the L1 addresses %s, which is over the budget of %s B",
                           wf_spell_claim(c->arena, claim), wf_spell_claim_range(c->arena, claim),
                           wf_grouped(c->device->l1_bytes).text);
    return true;
}

/* ---- Arguments that a callee expects at an address ---- */

static bool check_operand(const checker *c, const weft_op *call, size_t index)
{
    int64_t expected = wf_expected_address(c->addresses, call, index);
    if (expected == WF_UNKNOWN)
        return true;
    const weft_op *callee = c->addresses->calls->callees[call->id];
    const weft_value *argument = wf_body(callee)->arguments.items[index];
    const wf_view *view = wf_view_of(c->buffers, wf_operand(call, index));
    const wf_l1_usage *usage = c->addresses->usage;
    const char *fault = NULL;
    if (!view || !wf_is_distinct(view->root))
        fault = "may be any of several buffers";
    else if ((view->base && view->base->shift != 0) ||
             view->elements.offset != view->root->elements.offset ||
             wf_root_l1_bytes(usage, view->root) >
                 wf_root_l1_bytes(usage, wf_root_of(c->buffers, argument)))
        fault = "is only a part of a buffer";
    int64_t address = fault ? WF_UNKNOWN : c->addresses->of_root[view->root->index];
    if (address != WF_UNKNOWN && address != expected)
        fault = wf_format(c->arena, "is at %" PRId64, address);
    return !fault ||
           wf_op_error(call, "@%.*s expects %s at the L1 address %" PRId64 ", but %s %s",
                       WF_STR_ARG(wf_symbol_of(callee)), wf_spell_value(c->arena, argument),
                       expected, wf_spell_value(c->arena, wf_operand(call, index)), fault);
}

static bool check_calls(const checker *c)
{
    for (const weft_op *op = c->func; op; op = wf_next_in_function(op, c->func))
        for (size_t i = 0; wf_code(op) == WF_OP_CALL && i < op->operand_count; i++)
            if (!check_operand(c, op, i))
                return false;
    return true;
}

/* ---- Clashes ---- */

static int compare_bounds(const void *left, const void *right)
{
    return wf_compare(*(const int64_t *)left, *(const int64_t *)right);
}

static int compare_ends(const void *left, const void *right)
{
    const wf_claim *a = left, *b = right;
    return a->end != b->end ? wf_compare(a->end, b->end) : wf_compare(a->address, b->address);
}

static size_t bound_index(const checker *c, int64_t address)
{
    size_t low = 0, high = c->bounds.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (c->bounds.items[middle] < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void hold(checker *c, int64_t address, int64_t bytes, int64_t change)
{
    wf_range_max_add(&c->holders, bound_index(c, address), bound_index(c, address + bytes), change);
}

/* The root of an operand that the callee itself keeps clear of, or NULL. */
static const wf_root *expected_root(const checker *c, const weft_op *op, size_t operand)
{
    if (wf_expected_address(c->addresses, op, operand) == WF_UNKNOWN)
        return NULL;
    return wf_root_of(c->buffers, wf_operand(op, operand));
}

static void hold_expected_operands(checker *c, const weft_op *op, int64_t change)
{
    for (size_t i = 0; wf_code(op) == WF_OP_CALL && i < op->operand_count; i++) {
        const wf_root *root = expected_root(c, op, i);
        int64_t bytes = root ? wf_root_l1_bytes(c->addresses->usage, root) : 0;
        if (bytes > 0 && c->addresses->of_root[root->index] != WF_UNKNOWN)
            hold(c, c->addresses->of_root[root->index], bytes, change);
    }
}

static bool is_in_the_way(const checker *c, const wf_claim *other, const wf_claim *claim)
{
    if (other->end <= claim->start || other->address >= claim->address + claim->bytes ||
        claim->address >= other->address + other->bytes)
        return false;
    for (size_t i = 0; i < claim->op->operand_count; i++)
        if (other->root && expected_root(c, claim->op, i) == other->root)
            return false;
    return true;
}

static bool report_clash(const checker *c, const wf_claim *claim)
{
    const wf_claim *other = c->placed.items;
    while (other < claim && !is_in_the_way(c, other, claim))
        other++;
    const char *name = wf_spell_claim(c->arena, other);
    wf_error_at(c->module, wf_claim_offset(claim),
                "L1 addresses clash: %s takes %s while %s holds %s",
                wf_spell_claim(c->arena, claim), wf_spell_claim_range(c->arena, claim), name,
                wf_spell_claim_range(c->arena, other));
    wf_note_at(c->module, wf_claim_offset(other), "%s is here", name);
    return false;
}

static bool check_clashes(checker *c)
{
    size_t count = c->placed.count, freed = 0;
    WF_EACH (const wf_claim, claim, c->placed) {
        WF_PUSH(c->arena, c->bounds, claim->address);
        WF_PUSH(c->arena, c->bounds, claim->address + claim->bytes);
    }
    wf_sort(c->bounds.items, c->bounds.count, sizeof(int64_t), compare_bounds);
    size_t distinct = 0;
    WF_EACH (const int64_t, bound, c->bounds)
        if (!distinct || *bound != c->bounds.items[distinct - 1])
            c->bounds.items[distinct++] = *bound;
    c->bounds.count = distinct;
    c->holders = wf_range_max_create(c->arena, distinct);

    wf_claim *by_end = wf_duplicate(c->arena, c->placed.items, count * sizeof *by_end);
    wf_sort(by_end, count, sizeof *by_end, compare_ends);
    WF_EACH (const wf_claim, claim, c->placed) {
        for (; freed < count && by_end[freed].end <= claim->start; freed++)
            hold(c, by_end[freed].address, by_end[freed].bytes, -1);
        hold_expected_operands(c, claim->op, -1);
        if (wf_range_max_get(&c->holders, bound_index(c, claim->address),
                             bound_index(c, claim->address + claim->bytes)) > 0)
            return report_clash(c, claim);
        hold_expected_operands(c, claim->op, 1);
        hold(c, claim->address, claim->bytes, 1);
    }
    return true;
}

static bool check_claims(checker *c)
{
    wf_claims claims = wf_claims_of(c->addresses, c->func, c->arena);
    bool has_buffers = false;
    WF_EACH (const wf_claim, claim, claims) {
        if (claim->root && !check_declared_bytes(c, claim))
            return false;
        if (claim->address == WF_UNKNOWN)
            continue;
        if (claim->root && !check_range(c, claim))
            return false;
        if (claim->bytes > 0)
            WF_PUSH(c->arena, c->placed, *claim);
        has_buffers |= claim->root != NULL;
    }
    return check_calls(c) && (!has_buffers || check_clashes(c));
}

bool wf_check_addresses(const wf_addresses *addresses, const weft_op *func)
{
    checker c = {.addresses = addresses,
                 .buffers = addresses->buffers,
                 .module = wf_module_of(func),
                 .arena = wf_scratch_open(wf_module_heap(wf_module_of(func))),
                 .func = func,
                 .device = wf_l1_of_function(addresses->usage, func)->device};
    bool valid = wf_check_one_buffer_each(addresses, func, c.arena) && check_claims(&c);
    wf_arena_close(c.arena);
    return valid;
}
