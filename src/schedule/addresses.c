#include "schedule/addresses.h"

#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

#include <inttypes.h>

int64_t wf_expected_address(const wf_addresses *addresses, const weft_op *call, size_t operand)
{
    const weft_op *callee = addresses->calls->callees[call->id];
    if (!callee || operand >= wf_body(callee)->arguments.count)
        return WF_UNKNOWN;
    const wf_root *root = wf_root_of(addresses->buffers, wf_body(callee)->arguments.items[operand]);
    return root ? addresses->of_root[root->index] : WF_UNKNOWN;
}

int64_t wf_scratch_end(const wf_addresses *addresses, const weft_op *op)
{
    const wf_op_l1 *l1 = wf_l1_at(addresses->usage, op);
    const weft_op *callee = addresses->calls->callees[op->id];
    if (!callee || (wf_is_cached_call(op) && l1->need == 0))
        return l1->scratch;
    return wf_max(l1->scratch, addresses->extents[callee->id]);
}

static wf_claim buffer_claim(const wf_addresses *addresses, const wf_lifetime *lifetime)
{
    const weft_value *value = lifetime->root->value;
    return (wf_claim){.root = lifetime->root,
                      .op = wf_defining_op(value),
                      .address = addresses->of_root[lifetime->root->index],
                      .bytes = lifetime->bytes,
                      .start = lifetime->start,
                      .end = lifetime->end};
}

wf_claims wf_claims_of(const wf_addresses *addresses, const weft_op *func, wf_arena *arena)
{
    wf_lifetimes lifetimes = wf_l1_lifetimes(addresses->usage, func);
    wf_claims claims = {0};
    size_t next = 0;
    for (weft_op *op = wf_next_in_function(func, func); op; op = wf_next_in_function(op, func)) {
        int64_t bytes = wf_scratch_end(addresses, op);
        if (bytes == 0)
            continue;
        for (; next < lifetimes.count && lifetimes.items[next].start <= op->position; next++)
            WF_PUSH(arena, claims, buffer_claim(addresses, &lifetimes.items[next]));
        WF_PUSH(arena, claims, (wf_claim){NULL, op, 0, bytes, op->position, op->position + 1});
    }
    for (; next < lifetimes.count; next++)
        WF_PUSH(arena, claims, buffer_claim(addresses, &lifetimes.items[next]));
    return claims;
}

void wf_measure_extent(wf_addresses *addresses, const weft_op *func)
{
    int64_t extent = 0;
    if (!addresses->calls->is_called[func->id])
        return;
    for (weft_op *op = wf_next_in_function(func, func); op; op = wf_next_in_function(op, func))
        extent = wf_max(extent, wf_scratch_end(addresses, op));
    wf_lifetimes lifetimes = wf_l1_lifetimes(addresses->usage, func);
    WF_EACH (const wf_lifetime, lifetime, lifetimes) {
        int64_t address = addresses->of_root[lifetime->root->index];
        if (lifetime->root->kind == WF_ROOT_ALLOC && address != WF_UNKNOWN && lifetime->bytes > 0)
            extent = wf_max(extent, wf_add_saturating(address, lifetime->bytes));
    }
    addresses->extents[func->id] = extent;
}

static void read_addresses(wf_addresses *addresses)
{
    const wf_buffers *buffers = addresses->buffers;
    for (size_t i = 0; i < buffers->roots.count; i++) {
        const wf_root *root = buffers->roots.items[i];
        bool counts = root->space == WF_SPACE_L1 && wf_is_distinct(root) &&
                      (addresses->source == WF_ALL_ADDRESSES || wf_is_pinned(root->value));
        addresses->of_root[i] = counts ? wf_given_address(root->value, WF_UNKNOWN) : WF_UNKNOWN;
    }
}

wf_addresses *wf_addresses_of(const wf_l1_usage *usage, wf_address_source source)
{
    const wf_buffers *buffers = wf_l1_buffers(usage);
    wf_arena *arena = buffers->arena;
    wf_addresses *addresses = WF_NEW(arena, wf_addresses);
    *addresses = (wf_addresses){.buffers = buffers,
                                .usage = usage,
                                .source = source,
                                .calls = wf_l1_calls(usage),
                                .of_root = WF_NEW_ARRAY(arena, int64_t, buffers->roots.count),
                                .extents = WF_NEW_ARRAY(arena, int64_t, buffers->module->op_count)};
    read_addresses(addresses);
    WF_EACH (weft_op *, func, addresses->calls->callees_first)
        wf_measure_extent(addresses, *func);
    return addresses;
}

int64_t wf_claim_alignment(const wf_claim *claim, const wf_device *device)
{
    int64_t own = claim->root
                      ? wf_max(wf_root_alignment(claim->root),
                               wf_natural_alignment(wf_element_type(claim->root->value->type)))
                      : 1;
    int64_t multiple = wf_mul(own / wf_gcd(own, device->l1_align), device->l1_align);
    return multiple == WF_UNKNOWN ? INT64_MAX : multiple;
}

const char *wf_spell_claim(wf_arena *arena, const wf_claim *claim)
{
    if (claim->root)
        return wf_spell_value(arena, claim->root->value);
    if (wf_is_call(claim->op))
        return wf_format(arena, "the call of @%.*s", WF_STR_ARG(wf_callee_name(claim->op)));
    return wf_format(arena, "the scratch of %s", wf_spell(arena, wf_compute_kernel(claim->op)));
}

const char *wf_spell_claim_range(wf_arena *arena, const wf_claim *claim)
{
    int64_t end = wf_add_saturating(claim->address, wf_max(claim->bytes, 0));
    return wf_format(arena, "[%" PRId64 ", %" PRId64 ")", claim->address, end);
}

uint32_t wf_claim_offset(const wf_claim *claim)
{
    return claim->root ? wf_root_offset(claim->root) : claim->op->offset;
}
