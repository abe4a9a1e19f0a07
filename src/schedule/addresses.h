/* Which L1 addresses each buffer, compute and call takes, and when.
 *
 * A function's own buffers count up from 0 like scratch, so a call takes all addresses below the
 * highest that its callee uses. An L1 argument with no address lies wherever the caller has it. */
#ifndef WEFT_SCHEDULE_ADDRESSES_H
#define WEFT_SCHEDULE_ADDRESSES_H

#include "ir/func.h"
#include "schedule/l1_usage.h"

typedef enum wf_address_source {
    WF_ALL_ADDRESSES,   /* every weft.address */
    WF_PINNED_ADDRESSES /* for a caller that is about to choose the others */
} wf_address_source;

typedef struct wf_addresses {
    const wf_buffers *buffers;
    const wf_l1_usage *usage;
    wf_address_source source;
    const wf_calls *calls;
    int64_t *of_root; /* by root index; WF_UNKNOWN for none */
    int64_t *extents; /* by the id of a function that is called: the end of all it takes itself */
} wf_addresses;

/* Lasts as long as the buffers' arena. */
wf_addresses *wf_addresses_of(const wf_l1_usage *usage, wf_address_source source);
/* Updates the function's extent, after a change to its addresses or to those of its callees. */
void wf_measure_extent(wf_addresses *addresses, const weft_op *func);

/* The address at which a call's callee expects an operand, or WF_UNKNOWN if any will do. */
int64_t wf_expected_address(const wf_addresses *addresses, const weft_op *call, size_t operand);

/* An op takes the addresses below this for itself: its scratch, or all that its callee uses. */
int64_t wf_scratch_end(const wf_addresses *addresses, const weft_op *op);

/* A buffer, or the scratch of one op, during the positions [start, end). */
typedef struct wf_claim {
    const wf_root *root; /* NULL for scratch */
    weft_op *op;         /* the alloc, the function of an argument, or the op with the scratch */
    int64_t address;     /* or WF_UNKNOWN */
    int64_t bytes;       /* above 0 for scratch; a buffer's may be WF_UNKNOWN */
    uint32_t start, end;
} wf_claim;
typedef WF_VEC(wf_claim) wf_claims;

/* In order of their starts. */
wf_claims wf_claims_of(const wf_addresses *addresses, const weft_op *func, wf_arena *arena);
/* What a buffer's address must be a multiple of: l1_align, its alloc's own `alignment`, and that of
 * its elements. */
int64_t wf_claim_alignment(const wf_claim *claim, const wf_device *device);
/* For messages: "%a" or "the scratch of 'relu'"; "[0, 4096)"; and where it is in the source. */
const char *wf_spell_claim(wf_arena *arena, const wf_claim *claim);
const char *wf_spell_claim_range(wf_arena *arena, const wf_claim *claim);
uint32_t wf_claim_offset(const wf_claim *claim);

/* Reports an alloc that one address cannot serve, since its buffer is returned to a caller, is
 * still live when a loop allocates the next, or is made by trips that run at once. */
bool wf_check_one_buffer_each(const wf_addresses *addresses, const weft_op *func, wf_arena *arena);
/* That, and then the first range that is too short, misaligned, past the budget, not where a callee
 * expects it, or in the way of another or of scratch. */
bool wf_check_addresses(const wf_addresses *addresses, const weft_op *func);

#endif
