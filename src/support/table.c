#include "support/table.h"

enum {
    FIRST_CAPACITY = 16
};

static uint64_t four_bytes(const char *data)
{
    uint32_t word;
    memcpy(&word, data, sizeof word);
    return word;
}

static uint64_t eight_bytes(const char *data)
{
    uint64_t word;
    memcpy(&word, data, sizeof word);
    return word;
}

/* Eight bytes at a time: most keys are spellings of types, some tens of bytes long. */
uint32_t wf_hash(wf_str key)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const char *data = key.data;
    uint64_t hash = key.length * odd, last = 0;
    for (size_t i = 0; i + 8 < key.length; i += 8)
        hash = wf_mix(hash, eight_bytes(data + i));
    if (key.length >= 8)
        last = eight_bytes(data + key.length - 8);
    else if (key.length >= 4)
        last = four_bytes(data) << 32 | four_bytes(data + key.length - 4);
    for (size_t i = 0; key.length < 4 && i < key.length; i++)
        last = last << 8 | (unsigned char)data[i];
    hash = (hash ^ last) * odd;
    hash = (hash ^ hash >> 32) * odd >> 32;
    return hash ? (uint32_t)hash : 1;
}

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
