#include "support/map.h"

typedef struct entry {
    wf_str key;
    void *value;
} entry;

static entry *add(wf_map *map, wf_str key, uint32_t hash, const void *value)
{
    entry *added = wf_alloc(map->arena, sizeof *added);
    *added = (entry){key, (void *)value};
    wf_table_add(map->arena, &map->table, hash, added);
    map->count++;
    return added;
}

void *wf_map_get(const wf_map *map, wf_str key)
{
    entry *found = wf_table_find(&map->table, wf_hash(key), wf_starts_with_key, &key);
    return found ? found->value : NULL;
}

void wf_map_add(wf_map *map, wf_str key, const void *value)
{
    add(map, key, wf_hash(key), value);
}

void **wf_map_slot(wf_map *map, wf_str key)
{
    uint32_t hash = wf_hash(key);
    entry *found = wf_table_find(&map->table, hash, wf_starts_with_key, &key);
    if (!found) {
        key.data = wf_duplicate(map->arena, key.data, key.length);
        found = add(map, key, hash, NULL);
    }
    return &found->value;
}
