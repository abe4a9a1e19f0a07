#include "emit/memory.h"

#include "solve/pack/pack.h"

#define LARGEST_BLOCK (INT64_C(1) << 46)

void wf_note_l1_copy(wf_dram_slot *slot, int64_t first, int64_t count, int64_t l1_address,
                     size_t computes)
{
    slot->is_pinned |=
        slot->copied && (slot->address != l1_address - first || slot->computes != computes);
    slot->address = l1_address - first;
    slot->computes = computes;
    slot->copied += count;
}

bool wf_place_slots(wf_arena *arena, wf_dram_plan *plan, int64_t alignment, bool holds_all,
                    size_t computes)
{
    wf_pack_item *items = WF_NEW_ARRAY(arena, wf_pack_item, plan->slots.count);
    int64_t total = 0, largest = 0;
    for (size_t i = 0; i < plan->slots.count; i++) {
        wf_dram_slot *slot = plan->slots.items[i];
        slot->is_in_l1 = holds_all && !slot->is_pinned && slot->copied == slot->bytes &&
                         slot->is_input != slot->is_output &&
                         slot->computes == (slot->is_input ? 0 : computes);
        items[i] = (wf_pack_item){
            slot->start, slot->end, slot->is_in_l1 ? 0 : wf_round_up(slot->bytes, alignment),
            alignment,   false,     0};
        total = wf_add(total, items[i].size);
        largest = wf_max(largest, items[i].size);
    }
    if (total < 0 || total > LARGEST_BLOCK)
        return false;
    /* Any room will do, so a greedy packing is given a little more each time. */
    size_t stuck;
    while (wf_pack(wf_arena_heap(arena), items, plan->slots.count, largest, 0, &stuck) !=
           WF_PACK_FITS)
        largest += largest / 16 + alignment;
    for (size_t i = 0; i < plan->slots.count; i++) {
        if (!plan->slots.items[i]->is_in_l1)
            plan->slots.items[i]->address = items[i].address;
        plan->bytes = wf_max(plan->bytes, items[i].address + items[i].size);
    }
    return true;
}
