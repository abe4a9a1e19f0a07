#include "support/table.h"

enum {
    FIRST_CAPACITY = 16
};

static void place(const wf_table *table, void *item, uint32_t hash)
{
    uint32_t *hashes = wf_table_hashes(table);
    size_t mask = table->capacity - 1, i = hash & mask;
    while (hashes[i])
        i = (i + 1) & mask;
    hashes[i] = hash;
    table->items[i] = item;
}

static void grow(wf_arena *arena, wf_table *table)
{
    const wf_table old = *table;
    size_t capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    size_t slot_size = sizeof(void *) + sizeof(uint32_t);
    table->items = wf_alloc_zeroed(arena, capacity, slot_size);
    table->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.items[i])
            place(table, old.items[i], wf_table_hashes(&old)[i]);
    wf_release(arena, old.items, old.capacity * slot_size);
}

void wf_table_add(wf_arena *arena, wf_table *table, uint32_t hash, void *item)
{
    if (4 * table->count >= 3 * table->capacity)
        grow(arena, table);
    place(table, item, hash);
    table->count++;
}
