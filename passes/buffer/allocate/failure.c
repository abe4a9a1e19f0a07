/* Why the buffers did not fit: too many bytes at one op, or enough bytes but no hole. */
#include "passes/buffer/allocate/allocate_l1.h"

#include "ir/module.h"

#include <inttypes.h>

enum {
    MOST_NOTES = 8
};

/* The claim that has no room, and what stands in its way. */
typedef struct shortage {
    const wf_allocation *attempt;
    size_t index;
    wf_claims rivals; /* with the addresses of the failed attempt */
    int64_t free_bytes, largest_hole;
} shortage;

static int compare_ends(const void *left, const void *right)
{
    return wf_compare(((const wf_claim *)left)->end, ((const wf_claim *)right)->end);
}

/* The bytes that earlier claims hold when each claim starts, up to the first that is too many. */
static size_t find_overload(const wf_allocation *attempt, int64_t *held)
{
    const wf_claims *claims = &attempt->claims;
    wf_claim *by_end = wf_duplicate(attempt->arena, claims->items, claims->count * sizeof *by_end);
    wf_sort(by_end, claims->count, sizeof *by_end, compare_ends);
    int64_t load = 0;
    for (size_t i = 0, freed = 0; i < claims->count; i++) {
        for (; by_end[freed].end <= claims->items[i].start; freed++)
            load -= by_end[freed].bytes;
        held[i] = load;
        if (claims->items[i].bytes > attempt->device->l1_bytes - load)
            return i;
        load += claims->items[i].bytes;
    }
    return claims->count;
}

static void find_rivals(shortage *s, uint32_t start, uint32_t end)
{
    const wf_allocation *attempt = s->attempt;
    for (size_t i = 0; i < attempt->claims.count; i++) {
        wf_claim rival = attempt->claims.items[i];
        rival.address = attempt->items[i].address;
        if (i != s->index && rival.bytes > 0 && rival.start < end && start < rival.end)
            WF_PUSH(attempt->arena, s->rivals, rival);
    }
}

static int compare_places(const wf_claim *a, const wf_claim *b)
{
    int order = wf_compare(a->address, b->address);
    order = order ? order : wf_compare(a->start, b->start);
    return order ? order
                 : wf_compare(a->root ? a->root->index + 1 : 0, b->root ? b->root->index + 1 : 0);
}

static int compare_addresses(const void *left, const void *right)
{
    return compare_places(left, right);
}

static int compare_sizes(const void *left, const void *right)
{
    const wf_claim *a = left, *b = right;
    return a->bytes != b->bytes ? wf_compare(b->bytes, a->bytes) : compare_places(a, b);
}

static void find_largest_hole(shortage *s)
{
    int64_t alignment = s->attempt->items[s->index].alignment;
    int64_t budget = s->attempt->device->l1_bytes, floor = 0;
    wf_sort(s->rivals.items, s->rivals.count, sizeof(wf_claim), compare_addresses);
    for (size_t i = 0; i <= s->rivals.count && floor < budget; i++) {
        const wf_claim *rival = i < s->rivals.count ? &s->rivals.items[i] : NULL;
        if (rival && rival->address < 0)
            continue;
        int64_t ceiling = rival ? rival->address : budget;
        s->largest_hole = wf_max(s->largest_hole, ceiling - wf_round_up(floor, alignment));
        floor = rival ? wf_max(floor, wf_add_saturating(rival->address, rival->bytes)) : budget;
    }
    s->largest_hole = wf_min(s->largest_hole, s->free_bytes);
}

static void note_rivals(shortage *s)
{
    wf_arena *arena = s->attempt->arena;
    weft_module *module = wf_module_of(s->attempt->claims.items[s->index].op);
    size_t shown = s->rivals.count < MOST_NOTES ? s->rivals.count : MOST_NOTES;
    wf_sort(s->rivals.items, s->rivals.count, sizeof(wf_claim), compare_sizes);
    for (size_t i = 0; i < shown; i++) {
        const wf_claim *rival = &s->rivals.items[i];
        size_t others = i + 1 == shown ? s->rivals.count - shown : 0;
        wf_note_at(
            module, wf_claim_offset(rival), "%s holds %s B%s%s%s", wf_spell_claim(arena, rival),
            wf_grouped(rival->bytes).text, rival->address < 0 ? "" : " at ",
            rival->address < 0 ? "" : wf_spell_claim_range(arena, rival),
            others ? wf_format(arena, ", and %zu more hold no more than that each", others) : "");
    }
}

/* The least that the others leave free while the claim is live. */
static int64_t free_throughout(const wf_allocation *attempt, const int64_t *held, size_t index)
{
    const wf_claim *claims = attempt->claims.items;
    int64_t most = held[index];
    for (size_t i = index + 1; i < attempt->claims.count && claims[i].start < claims[index].end;
         i++)
        most = wf_max(most, held[i] + claims[i].bytes - claims[index].bytes);
    return attempt->device->l1_bytes - most;
}

static const char *verdict(const wf_allocation *attempt, wf_pack_status status)
{
    if (status == WF_PACK_IMPOSSIBLE)
        return "no packing of L1 exists";
    return wf_format(attempt->arena,
                     "the search for a packing of L1 gave up at effort=%" PRId64
                     ", though one may exist",
                     attempt->effort);
}

bool wf_report_no_room(const wf_allocation *attempt, wf_pack_status status, size_t stuck)
{
    int64_t budget = attempt->device->l1_bytes;
    int64_t *held = WF_NEW_ARRAY(attempt->arena, int64_t, attempt->claims.count);
    size_t overload = find_overload(attempt, held);
    bool overloaded = overload < attempt->claims.count;
    shortage s = {.attempt = attempt, .index = overloaded ? overload : stuck};
    const wf_claim *claim = &attempt->claims.items[s.index];
    s.free_bytes = overloaded ? budget - held[overload] : free_throughout(attempt, held, stuck);
    find_rivals(&s, claim->start, overloaded ? claim->start + 1 : claim->end);
    find_largest_hole(&s);
    wf_error_at(wf_module_of(claim->op), wf_claim_offset(claim),
                "%s: %s needs %s B; %s B of the budget of %s B %s, and the largest hole is %s B",
                verdict(attempt, status), wf_spell_claim(attempt->arena, claim),
                wf_grouped(claim->bytes).text, wf_grouped(s.free_bytes).text,
                wf_grouped(budget).text, overloaded ? "are free" : "stay free while it is live",
                wf_grouped(s.largest_hole).text);
    note_rivals(&s);
    return false;
}
