#include "support/map.h"

/* An arena never returns NULL. If it jumps out of an add, the table is whole either way: uthash
 * links an entry before it grows the buckets, and add() hides a table until it is built. */
#define uthash_malloc(size) wf_alloc(map->arena, size)
#define uthash_free(memory, size) wf_release(map->arena, memory, size)
#define uthash_fatal(message) wf_out_of_memory(wf_arena_heap(map->arena))
/* An empty key may have no data, which memcmp must not be given. */
#define HASH_KEYCMP(a, b, length) ((length) ? memcmp(a, b, length) : 0)
#include <uthash.h>

typedef struct wf_map_entry {
    void *value;
    UT_hash_handle hh;
} entry;

static entry *find(const wf_map *map, wf_str key, uint32_t hash)
{
    entry *found;
    HASH_FIND_BYHASHVALUE(hh, map->entries, key.data, key.length, hash, found);
    return found;
}

static entry *add(wf_map *map, wf_str key, uint32_t hash, const void *value)
{
    entry *added = wf_alloc(map->arena, sizeof *added), *head = map->entries;
    added->value = (void *)value;
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, head, key.data, key.length, hash, added);
    map->entries = head;
    map->count++;
    return added;
}

void *wf_map_get(const wf_map *map, wf_str key)
{
    entry *found = map->count ? find(map, key, wf_hash(key)) : NULL;
    return found ? found->value : NULL;
}

void wf_map_add(wf_map *map, wf_str key, const void *value)
{
    add(map, key, wf_hash(key), value);
}

void **wf_map_slot(wf_map *map, wf_str key)
{
    uint32_t hash = wf_hash(key);
    entry *found = find(map, key, hash);
    if (!found) {
        key.data = wf_duplicate(map->arena, key.data, key.length);
        found = add(map, key, hash, NULL);
    }
    return &found->value;
}
