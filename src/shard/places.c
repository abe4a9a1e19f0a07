#include "shard/places.h"

#include "ir/type.h"
#include "shard/verdict.h"

static const struct {
    int64_t row_alignment; /* in bytes: the NoC moves a shard's rows in pieces of this size */
    int64_t line_steps;    /* counts of cores for height and width shards, evenly spaced */
    int64_t line_divisors; /* and so many more that give even shards */
    int64_t side_steps, side_divisors; /* the same for each side of a grid of blocks */
} limits = {16, 8, 8, 2, 3};

const wf_term *wf_type_in_place(const wf_places *places, uint32_t place, const wf_term *buffer_type)
{
    const wf_place *p = places->all.items[place];
    if (p->own_type)
        return p->own_type;
    return wf_type_with_spec(places->arena, places->type, &p->spec, buffer_type,
                             places->chip->spelling, places->chip->device);
}

static uint32_t add_place(wf_places *places, wf_tensor_spec spec, const wf_term *own_type)
{
    const wf_device *device = places->chip->device;
    wf_place *place = WF_NEW(places->arena, wf_place);
    *place = (wf_place){spec, .l1_bytes = wf_spec_l1_bytes(&spec, device), own_type};
    if (own_type || !places->all.count) {
        place->priced = wf_placed_tensor_of(own_type ? own_type : places->type, device);
    } else {
        place->priced = places->all.items[WF_IN_DRAM]->priced;
        place->priced.placement = (wf_placement){spec.space, spec.shard_rows, spec.shard_columns,
                                                 spec.layout ? wf_range_width(spec.cores.box) : 0};
    }
    if (own_type && spec.space == WF_SPACE_L1)
        place->l1_bytes = wf_l1_bytes(own_type, NULL, device);
    WF_PUSH(places->arena, places->all, place);
    return (uint32_t)places->all.count - 1;
}

static uint32_t place_on_grid(wf_places *places, wf_memory_layout layout, int64_t rows,
                              int64_t columns)
{
    for (uint32_t i = 0; i < places->all.count; i++) {
        const wf_place *place = places->all.items[i];
        if (!place->own_type && place->spec.layout == layout && place->spec.grid_rows == rows &&
            place->spec.grid_columns == columns)
            return i;
    }
    const wf_chip *chip = places->chip;
    const wf_tensor_spec *whole = &places->all.items[WF_IN_DRAM]->spec;
    bool is_on_chip = layout == WF_BLOCK_SHARDED ? rows <= chip->rows && columns <= chip->columns
                      : layout == WF_HEIGHT_SHARDED
                          ? columns == 1 && rows <= chip->rows * chip->columns
                          : rows == 1 && columns <= chip->rows * chip->columns;
    if (!is_on_chip || rows < 1 || columns < 1 || wf_fullest_count(whole->rows, rows) != rows ||
        wf_fullest_count(whole->columns, columns) != columns)
        return WF_NO_PLACE;
    wf_tensor_spec spec =
        wf_sharded_spec(places->arena, whole, layout, rows, columns, chip->device);
    int64_t bytes = wf_spec_l1_bytes(&spec, chip->device);
    if (!spec.cores.count || bytes == WF_UNKNOWN || bytes > chip->device->l1_bytes ||
        spec.shard_columns * spec.cell.bytes % limits.row_alignment != 0)
        return WF_NO_PLACE;
    return add_place(places, spec, NULL);
}

uint32_t wf_place_like(wf_places *places, const wf_tensor_spec *other)
{
    return place_on_grid(places, other->layout, other->grid_rows, other->grid_columns);
}

typedef WF_VEC(int64_t) count_vec;

/* Counts of cores to cut an extent over: the most that leave none empty, out of all `most` and of
 * shares of those, and the largest that divide it. A count may come twice. */
static count_vec counts_for(wf_arena *arena, int64_t extent, int64_t most, int64_t steps,
                            int64_t divisors)
{
    count_vec counts = {0};
    for (int64_t step = steps; step > 0; step--)
        WF_PUSH(arena, counts, wf_fullest_count(extent, wf_ceil_div(most * step, steps)));
    for (int64_t i = 0, divisor = most + 1; i < divisors && divisor > 2; i++) {
        divisor = wf_divisor_up_to(extent, divisor - 1);
        WF_PUSH(arena, counts, divisor);
    }
    return counts;
}

static void add_shardings(wf_places *places, const wf_tensor_spec *whole)
{
    const wf_chip *chip = places->chip;
    wf_arena *arena = places->arena;
    int64_t cores = chip->rows * chip->columns;
    count_vec down = counts_for(arena, whole->rows, cores, limits.line_steps, limits.line_divisors);
    WF_EACH (const int64_t, rows, down)
        place_on_grid(places, WF_HEIGHT_SHARDED, *rows, 1);
    count_vec across =
        counts_for(arena, whole->columns, cores, limits.line_steps, limits.line_divisors);
    /* One row of cores is a rectangle, which a norm needs. */
    WF_PUSH(arena, across, wf_divisor_up_to(whole->columns, chip->columns));
    WF_EACH (const int64_t, columns, across)
        place_on_grid(places, WF_WIDTH_SHARDED, 1, *columns);
    down = counts_for(arena, whole->rows, chip->rows, limits.side_steps, limits.side_divisors);
    across =
        counts_for(arena, whole->columns, chip->columns, limits.side_steps, limits.side_divisors);
    /* Blocks on one column are height shards. Those on one row are width shards too, but only as
     * blocks can they pass through a reshape. */
    WF_EACH (const int64_t, rows, down)
        WF_EACH (const int64_t, columns, across)
            if (*columns > 1 && (*rows > 1 || whole->rows == 1))
                place_on_grid(places, WF_BLOCK_SHARDED, *rows, *columns);
}

wf_places *wf_places_for(wf_map *lists, const wf_term *type, const wf_chip *chip)
{
    void **known = wf_map_slot(lists, WF_KEY(wf_canonical(type)->id));
    if (*known)
        return *known;
    wf_arena *arena = lists->arena;
    const wf_term *in_dram = wf_type_with_spec(
        arena, type, &(wf_tensor_spec){.space = WF_SPACE_DRAM},
        wf_layout_buffer_type(type->module, WF_SPACE_DRAM), chip->spelling, chip->device);
    void **shared = wf_map_slot(lists, WF_KEY(wf_canonical(in_dram)->id));
    if (!*shared) {
        wf_places *places = WF_NEW(arena, wf_places);
        *places = (wf_places){arena, chip, in_dram, .by_type = {.arena = arena}};
        wf_tensor_spec whole = wf_tensor_spec_of(arena, in_dram, chip->device);
        add_place(places, whole, NULL);
        add_place(places, wf_interleaved_spec(&whole, WF_SPACE_L1), NULL);
        /* Rows are sharded only like the tiles that a pool makes them from. */
        if (wf_is_tile(whole.cell) && whole.rows > 0 && whole.columns > 0)
            add_shardings(places, &whole);
        *shared = places;
    }
    *known = *shared;
    return *known;
}

uint32_t wf_place_of(wf_places *places, const wf_term *type)
{
    void **slot = wf_map_slot(&places->by_type, WF_KEY(wf_canonical(type)->id));
    if (*slot)
        return *(uint32_t *)*slot;
    wf_tensor_spec spec = wf_tensor_spec_of(places->arena, type, places->chip->device);
    uint32_t place = spec.layout                 ? wf_place_like(places, &spec)
                     : spec.space == WF_SPACE_L1 ? WF_IN_L1
                                                 : WF_IN_DRAM;
    const wf_term *buffer_type =
        place == WF_NO_PLACE
            ? NULL
            : wf_layout_buffer_type(type->module, places->all.items[place]->spec.space);
    if (!buffer_type || !wf_same(type, wf_type_in_place(places, place, buffer_type)))
        place = add_place(places, spec, type);
    *slot = wf_duplicate(places->arena, &place, sizeof place);
    return place;
}

int64_t wf_reshard_cycles(const wf_places *places, uint32_t from, uint32_t to)
{
    const wf_device *device = places->chip->device;
    int64_t cycles = wf_reshard_cost(places->all.items[from]->priced,
                                     places->all.items[to]->priced.placement, device)
                         .cycles;
    return cycles == WF_UNKNOWN || cycles > WF_MOST_CYCLES ? WF_MOST_CYCLES
                                                           : cycles + device->gap_cycles;
}
