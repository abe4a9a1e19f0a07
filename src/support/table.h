/* The table that interns terms and names while a file is read, where uthash's chains and 56 bytes
 * an entry cost too much. All else uses wf_map. Its items hold their own keys, and all zeros is the
 * empty one. It has no iteration, so that no output can come to depend on a hash. */
#ifndef WEFT_SUPPORT_TABLE_H
#define WEFT_SUPPORT_TABLE_H

#include "support/hash.h"

/* Open addressing. The hashes follow the items in an array of their own, so that a search touches
 * one cache line before it has found its item, and growing touches no item at all. */
typedef struct wf_table {
    void **items;
    size_t count, capacity;
} wf_table;

static inline uint32_t *wf_table_hashes(const wf_table *table)
{
    return (uint32_t *)(table->items + table->capacity);
}

/* NULL when no item matches. */
static inline void *wf_table_find(const wf_table *table, uint32_t hash,
                                  bool (*matches)(const void *item, const void *key),
                                  const void *key)
{
    if (!table->count)
        return NULL;
    const uint32_t *hashes = wf_table_hashes(table);
    size_t mask = table->capacity - 1;
    for (size_t i = hash & mask; hashes[i]; i = (i + 1) & mask)
        if (hashes[i] == hash && matches(table->items[i], key))
            return table->items[i];
    return NULL;
}

/* Starts to fetch the slot of a key that will soon be looked for. gcc drops the call of a function
 * that only prefetches, so this must be inlined into one that does more. */
__attribute__((always_inline)) static inline void wf_table_prefetch(const wf_table *table,
                                                                    uint32_t hash)
{
    if (!table->count)
        return;
    size_t i = hash & (table->capacity - 1);
    __builtin_prefetch(&wf_table_hashes(table)[i]);
    __builtin_prefetch((const void *)&table->items[i]);
}

/* Matches a wf_str key with an item whose first member is a wf_str. */
static inline bool wf_starts_with_key(const void *item, const void *key)
{
    return wf_str_equal(*(const wf_str *)item, *(const wf_str *)key);
}

/* Adds an item whose key is absent. */
void wf_table_add(wf_arena *arena, wf_table *table, uint32_t hash, void *item);

#endif
