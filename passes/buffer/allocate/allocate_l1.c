/* allocate-l1: give each L1 buffer an address, without moving any op.
 *
 *     %a = memref.alloc() : memref<100xi8, "l1">
 *     %b = memref.alloc() : memref<64xi8, "l1">
 * =>
 *     %a = memref.alloc() {weft.address = 0, weft.bytes = 112} : memref<100xi8, "l1">
 *     %b = memref.alloc() {weft.address = 112, weft.bytes = 64} : memref<64xi8, "l1">
 *
 * Only pinned addresses are read, so a second run gives the same. The waits of a weft.async
 * function stay safe: a buffer's copies are over by its dealloc, and its addresses are not used
 * again before then. */
#include "passes/buffer/allocate/allocate_l1.h"
#include "buffer/check.h"
#include "buffer/freed.h"
#include "buffer/op_effect.h"
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/control.h"
#include "ir/names.h"
#include "passes/buffer/edit.h"
#include "passes/buffer/retarget.h"
#include "passes/buffer/stack.h"
#include "target/device_lookup.h"

#define SPELL(number) #number
#define SPELL_VALUE(macro) SPELL(macro)

enum {
    OPTION_EFFORT
};

static const wf_option options[] = {
    [OPTION_EFFORT] = {"effort", WF_OPTION_COUNT, SPELL_VALUE(WF_PACK_DEFAULT_EFFORT),
                       "steps of exact search for each function; 0 tries only greedy orders", NULL},
};

typedef struct allocator {
    wf_addresses *addresses;
    wf_devices devices;
    int64_t effort;
} allocator;

/* A buffer that is passed for an argument with an address must lie there too. */
static void inherit_addresses(wf_addresses *addresses, const weft_op *func)
{
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func))
        for (size_t i = 0; wf_code(op) == WF_OP_CALL && i < op->operand_count; i++) {
            const wf_root *root = wf_root_of(addresses->buffers, wf_operand(op, i));
            if (root && wf_is_distinct(root) && addresses->of_root[root->index] == WF_UNKNOWN)
                addresses->of_root[root->index] = wf_expected_address(addresses, op, i);
        }
}

static bool is_placed_by_callers(const wf_addresses *addresses, const wf_claim *claim)
{
    return claim->address == WF_UNKNOWN && claim->root->kind == WF_ROOT_ARGUMENT &&
           addresses->calls->is_called[claim->op->id];
}

static wf_allocation pose_problem(allocator *a, const weft_op *func, wf_arena *arena)
{
    wf_allocation problem = {.arena = arena,
                             .device = wf_l1_of_function(a->addresses->usage, func)->device,
                             .effort = a->effort};
    wf_claims claims = wf_claims_of(a->addresses, func, arena);
    problem.claims.items = claims.items;
    problem.items = WF_NEW_ARRAY(arena, wf_pack_item, claims.count);
    WF_EACH (const wf_claim, claim, claims) {
        if (is_placed_by_callers(a->addresses, claim))
            continue;
        problem.items[problem.claims.count] =
            (wf_pack_item){.start = claim->start,
                           .end = claim->end,
                           .size = claim->bytes,
                           .alignment = wf_claim_alignment(claim, problem.device),
                           .pinned = claim->address != WF_UNKNOWN,
                           .address = claim->address};
        problem.claims.items[problem.claims.count++] = *claim;
    }
    return problem;
}

static wf_l1_range range_of(const wf_addresses *addresses, const weft_value *buffer)
{
    const wf_root *root = wf_root_of(addresses->buffers, buffer);
    if (!root || addresses->of_root[root->index] == WF_UNKNOWN)
        return wf_given_range(buffer);
    return (wf_l1_range){addresses->of_root[root->index], wf_root_l1_bytes(addresses->usage, root)};
}

static void write_arguments(const wf_addresses *addresses, weft_op *func, wf_arena *arena)
{
    const weft_block *entry = wf_body(func);
    wf_l1_range *ranges = WF_NEW_ARRAY(arena, wf_l1_range, entry->arguments.count);
    for (size_t i = 0; i < entry->arguments.count; i++)
        ranges[i] = range_of(addresses, entry->arguments.items[i]);
    wf_set_argument_ranges(func, ranges);
}

static void remark(const wf_claim *claim, bool was_given, wf_arena *arena)
{
    weft_module *module = wf_module_of(claim->op);
    const char *reason = "";
    if (was_given)
        reason = wf_is_pinned(claim->root->value) ? ", where it is pinned"
                                                  : ", where a callee expects it";
    wf_report(&module->context->reporter, WEFT_SEVERITY_REMARK, module->source,
              wf_claim_offset(claim), "%s takes the L1 addresses %s%s",
              wf_spell_claim(arena, claim), wf_spell_claim_range(arena, claim), reason);
}

static bool write_addresses(allocator *a, weft_op *func, const wf_allocation *solved)
{
    bool has_buffers = false;
    for (size_t i = 0; i < solved->claims.count; i++) {
        wf_claim *claim = &solved->claims.items[i];
        if (!claim->root)
            continue;
        has_buffers = true;
        claim->address = a->addresses->of_root[claim->root->index] = solved->items[i].address;
        if (claim->root->kind == WF_ROOT_ALLOC)
            wf_set_alloc_range(claim->op, range_of(a->addresses, claim->root->value));
        if (wf_wants_remarks(wf_module_of(func)))
            remark(claim, solved->items[i].pinned, solved->arena);
    }
    write_arguments(a->addresses, func, solved->arena);
    wf_measure_extent(a->addresses, func);
    if (!has_buffers)
        return true;
    wf_warn_of_uncounted_l1(a->addresses->usage, func);
    return wf_device_record(&a->devices, func);
}

/* A region that may run later may hold its buffers for the rest of the function. False if there is
 * no such buffer, or no room for that; a warning then says what has been assumed. */
static bool pack_for_deferred_regions(wf_allocation *problem, const weft_op *func)
{
    size_t count = problem->claims.count, stuck = 0;
    wf_pack_item *items = NULL;
    for (size_t i = 0; i < count; i++) {
        const wf_claim *claim = &problem->claims.items[i];
        if (!claim->root || claim->op == func || !wf_deferring_op(claim->op))
            continue;
        items = items ? items : wf_duplicate(problem->arena, problem->items, count * sizeof *items);
        items[i].end = wf_end_position(func);
    }
    if (!items || wf_pack(wf_arena_heap(problem->arena), items, count, problem->device->l1_bytes, 0,
                          &stuck) != WF_PACK_FITS)
        return false;
    problem->items = items;
    return true;
}

static bool allocate(allocator *a, weft_op *func, wf_arena *arena)
{
    inherit_addresses(a->addresses, func);
    if (!wf_check_no_use_after_free(a->addresses->buffers, func) ||
        !wf_check_l1_known(a->addresses->usage, func) || !wf_check_addresses(a->addresses, func))
        return false;
    wf_allocation problem = pose_problem(a, func, arena);
    size_t stuck = 0;
    wf_pack_status status = WF_PACK_FITS;
    if (!pack_for_deferred_regions(&problem, func))
        status = wf_pack(wf_arena_heap(arena), problem.items, problem.claims.count,
                         problem.device->l1_bytes, a->effort, &stuck);
    if (status != WF_PACK_FITS)
        return wf_report_no_room(&problem, status, stuck);
    /* A callee's arguments were left out, and a loop may leak. */
    return wf_check_l1_budget(a->addresses->usage, func) && write_addresses(a, func, &problem);
}

static bool allocate_l1(wf_pass_run *run)
{
    if (!wf_replace_l1_allocas(run, run->functions))
        return false;
    WF_EACH (weft_op *, func, run->functions)
        wf_drop_addresses(*func);
    const wf_buffers *buffers = wf_retarget(run) ? wf_kept_buffers(run->module) : NULL;
    const wf_l1_usage *usage = buffers ? wf_l1_usage_of(buffers) : NULL;
    if (!usage)
        return false;
    wf_warn_of_unknown_spaces(buffers, run->functions);
    allocator a = {.addresses = wf_addresses_of(usage, WF_PINNED_ADDRESSES),
                   .devices = {.arena = run->arena},
                   .effort = run->options[OPTION_EFFORT].number};
    bool *wanted = WF_NEW_ARRAY(run->arena, bool, run->module->op_count);
    WF_EACH (weft_op *, func, run->functions)
        wanted[(*func)->id] = true;
    bool fits = true;
    WF_EACH (weft_op *, func, a.addresses->calls->callees_first) {
        if (!wanted[(*func)->id])
            continue;
        wf_arena *scratch = wf_scratch_open(wf_module_heap(run->module));
        fits &= allocate(&a, *func, scratch);
        wf_arena_close(scratch);
    }
    return fits;
}

const wf_pass wf_pass_allocate_l1 = {
    .name = "allocate-l1",
    .summary = "Give each L1 buffer an address",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = allocate_l1,
};
