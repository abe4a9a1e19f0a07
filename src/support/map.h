/* A hash table from bytes to pointers, in an arena. It has no iteration, so that no
 * output can come to depend on a hash. */
#ifndef WEFT_SUPPORT_MAP_H
#define WEFT_SUPPORT_MAP_H

#include "support/hash.h"

/* Start one as {.arena = arena}. */
typedef struct wf_map {
    wf_arena *arena;
    struct wf_map_entry *entries;
    size_t count;
} wf_map;

/* The key of any object without padding. */
#define WF_KEY(object) ((wf_str){(const char *)&(object), sizeof(object)})

/* NULL when the key is absent. */
void *wf_map_get(const wf_map *map, wf_str key);
/* Adds a key that is absent. Its bytes must last as long as the map. */
void wf_map_add(wf_map *map, wf_str key, const void *value);
/* Where the key's value is kept, for good; it is NULL for a new key. The key is copied. */
void **wf_map_slot(wf_map *map, wf_str key);

#endif
