/* The places in which a search may put a tensor: DRAM, interleaved L1, and a few dozen shardings.
 * All tensors of one shape and format share one list of them. */
#ifndef WEFT_SHARD_PLACES_H
#define WEFT_SHARD_PLACES_H

#include "shard/chip.h"
#include "target/placed_tensor.h"

typedef struct wf_place {
    wf_tensor_spec spec;
    wf_placed_tensor priced; /* the same, for the cost model */
    int64_t l1_bytes;
    /* A type of the file's that weft would not have written so, say on other cores; else NULL. Such
     * a place is only for the tensors that have it already. */
    const wf_term *own_type;
} wf_place;

/* The first two places of every list. */
enum {
    WF_IN_DRAM,
    WF_IN_L1
};
#define WF_NO_PLACE UINT32_MAX

typedef struct wf_places {
    wf_arena *arena;
    const wf_chip *chip;
    const wf_term *type; /* of the tensor in DRAM */
    WF_VEC(const wf_place *) all;
    wf_map by_type;
} wf_places;

/* For a type that may move (see movable.h). `lists` holds those made so far for this chip. */
wf_places *wf_places_for(wf_map *lists, const wf_term *type, const wf_chip *chip);
/* The place of such a type, which is added if it is new. */
uint32_t wf_place_of(wf_places *places, const wf_term *type);
/* The place on the grid of another tensor's shards, which is added if it is new. WF_NO_PLACE if
 * this tensor cannot lie so. */
uint32_t wf_place_like(wf_places *places, const wf_tensor_spec *other);

/* `buffer_type`, which may be an alias, names the place's space. */
const wf_term *wf_type_in_place(const wf_places *places, uint32_t place,
                                const wf_term *buffer_type);

/* No choice or copy costs more, so that sums of them cannot overflow. */
#define WF_MOST_CYCLES (INT64_C(1) << 40)
/* Of a ttnn.to_memory_config, with the gap before it. */
int64_t wf_reshard_cycles(const wf_places *places, uint32_t from, uint32_t to);

#endif
