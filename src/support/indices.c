#include "support/indices.h"

#include "support/checked.h"

static int compare_indices(const void *a, const void *b)
{
    return wf_compare(*(const uint32_t *)a, *(const uint32_t *)b);
}

void wf_sort_indices(wf_index_vec *list)
{
    wf_sort(list->items, list->count, sizeof *list->items, compare_indices);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!kept || list->items[i] != list->items[kept - 1])
            list->items[kept++] = list->items[i];
    list->count = kept;
}

wf_indices wf_keep_indices(wf_arena *arena, wf_index_vec list)
{
    if (!list.count)
        return (wf_indices){NULL, 0};
    return (wf_indices){wf_duplicate(arena, list.items, list.count * sizeof *list.items),
                        list.count};
}
