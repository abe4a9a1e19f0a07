#include "support/map.h"

/* Eight bytes at a time: most keys are spellings of types, some tens of bytes long. */
static unsigned hash_bytes(const char *data, size_t length)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = length, word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (unsigned char)data[i];
    } else {
        for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
            memcpy(&word, data + i, sizeof word);
            hash = (hash ^ word) * odd;
            hash ^= hash >> 29;
        }
        memcpy(&word, data + length - sizeof word, sizeof word);
    }
    hash = (hash ^ word) * odd;
    return (unsigned)((hash ^ hash >> 32) * odd >> 32);
}

/* An arena never returns NULL. If it jumps out of an add, the table is whole either way: uthash
 * links an entry before it grows the buckets, and add() hides a table until it is built. */
#define HASH_FUNCTION(key, length, hash) ((hash) = hash_bytes((const char *)(key), length))
#define uthash_malloc(size) wf_alloc(map->arena, size)
#define uthash_free(memory, size) ((void)0)
#define uthash_fatal(message) wf_out_of_memory(wf_arena_heap(map->arena))
#include <uthash.h>

typedef struct wf_map_entry {
    void *value;
    UT_hash_handle hh;
} entry;

static entry *find(const wf_map *map, wf_str key)
{
    entry *found;
    HASH_FIND(hh, map->entries, key.data, (unsigned)key.length, found);
    return found;
}

static entry *add(wf_map *map, wf_str key, const void *value)
{
    entry *added = WF_NEW(map->arena, entry), *head = map->entries;
    added->value = (void *)value;
    HASH_ADD_KEYPTR(hh, head, key.data, (unsigned)key.length, added);
    map->entries = head;
    return added;
}

void *wf_map_get(const wf_map *map, wf_str key)
{
    entry *found = find(map, key);
    return found ? found->value : NULL;
}

void wf_map_add(wf_map *map, wf_str key, const void *value)
{
    add(map, key, value);
}

void **wf_map_slot(wf_map *map, wf_str key)
{
    entry *found = find(map, key);
    if (!found)
        found =
            add(map, (wf_str){wf_duplicate(map->arena, key.data, key.length), key.length}, NULL);
    return &found->value;
}
