/* Open addressing. The hashes have an array of their own, so that a search touches one cache line
 * before it has found its entry, and growing touches no entry at all. */
#include "support/map.h"

enum {
    FIRST_CAPACITY = 16
};

typedef struct wf_map_entry {
    wf_str key;
    void *value;
} entry;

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
    for (size_t i = 0; i + 8 < key.length; i += 8) {
        hash = (hash ^ eight_bytes(data + i)) * odd;
        hash ^= hash >> 29;
    }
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

static uint32_t *hashes_of(const wf_map *map)
{
    return (uint32_t *)(map->entries + map->capacity);
}

static entry *find(const wf_map *map, wf_str key, uint32_t hash)
{
    if (!map->count)
        return NULL;
    const uint32_t *hashes = hashes_of(map);
    size_t mask = map->capacity - 1;
    for (size_t i = hash & mask; hashes[i]; i = (i + 1) & mask)
        if (hashes[i] == hash && wf_str_equal(map->entries[i]->key, key))
            return map->entries[i];
    return NULL;
}

static void place(const wf_map *map, entry *added, uint32_t hash)
{
    uint32_t *hashes = hashes_of(map);
    size_t mask = map->capacity - 1, i = hash & mask;
    while (hashes[i])
        i = (i + 1) & mask;
    hashes[i] = hash;
    map->entries[i] = added;
}

static void grow(wf_map *map)
{
    const wf_map old = *map;
    size_t capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    size_t slot_size = sizeof(entry *) + sizeof(uint32_t);
    map->entries = wf_alloc_zeroed(map->arena, capacity, slot_size);
    map->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i])
            place(map, old.entries[i], hashes_of(&old)[i]);
    wf_release(map->arena, old.entries, old.capacity * slot_size);
}

static entry *add(wf_map *map, wf_str key, uint32_t hash, const void *value)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(map);
    entry *added = wf_alloc(map->arena, sizeof *added);
    *added = (entry){key, (void *)value};
    place(map, added, hash);
    map->count++;
    return added;
}

void *wf_map_get(const wf_map *map, wf_str key)
{
    entry *found = find(map, key, wf_hash(key));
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
