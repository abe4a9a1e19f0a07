/* Memory. Each buffer holds its own elements. Where buffers have L1 addresses, a write to one
 * poisons the elements of any other at the same bytes, as does a compute's scratch. */
#include "interpreter/machine.h"

#include "ir/attr.h"
#include "ir/type.h"

static int64_t extent_from_end(wf_ints shape, size_t index)
{
    return index < shape.count ? shape.items[shape.count - 1 - index] : 1;
}

int64_t hardware_footprint(const hardware *device, wf_ints shape, int64_t element_bytes)
{
    int64_t elements = wf_product(shape.items, shape.count), side = device->tile;
    if (side && elements) {
        int64_t width = extent_from_end(shape, 0), height = extent_from_end(shape, 1);
        int64_t tiles =
            elements / (width * height) * wf_ceil_div(width, side) * wf_ceil_div(height, side);
        elements = wf_ceil_div(tiles, device->cores) * side * side;
    }
    return wf_round_up(elements * element_bytes, device->l1_align);
}

static void note_l1_use(machine *m, int64_t scratch)
{
    m->result.l1_peak = wf_max(m->result.l1_peak, m->l1_live + scratch);
}

static void reserve_l1(machine *m, storage *root)
{
    root->bytes = hardware_footprint(m->device, wf_shape(root->value->type),
                                     wf_scalar_bytes(root->element_type));
    m->l1_live += root->bytes;
    note_l1_use(m, 0);
    if (m->mode != LAND_IN_ORDER)
        root->address = wf_int_or(wf_value_attr(root->value, "weft.address"), WF_UNKNOWN);
    if (root->address != WF_UNKNOWN &&
        (root->address % m->device->l1_align || root->address + root->bytes > m->device->l1_bytes))
        machine_fault(m, "the address of %%%.*s is misaligned or out of L1",
                      WF_STR_ARG(wf_name_of(root->value)));
}

descriptor storage_create(machine *m, const weft_value *value)
{
    const wf_term *type = value->type;
    storage *root = WF_NEW(m->arena, storage);
    descriptor whole = {.root = root, .rank = wf_shape(type).count};
    int64_t strides[WF_MAX_RANK];
    if (!wf_has_static_shape(type) || whole.rank > MACHINE_MAX_RANK ||
        !wf_memref_strides(type, strides, &whole.offset))
        machine_fault(m, "cannot allocate %s", wf_spell(m->arena, type));
    int64_t last = whole.offset;
    for (size_t i = 0; i < whole.rank; i++) {
        whole.sizes[i] = wf_shape(type).items[i];
        whole.strides[i] = strides[i];
        last = wf_add(last, wf_max(0, wf_mul(whole.sizes[i] - 1, strides[i])));
    }
    if (last < 0 || last >= MACHINE_MAX_ELEMENTS)
        machine_fault(m, "cannot allocate %s", wf_spell(m->arena, type));

    *root = (storage){.value = value,
                      .element_type = wf_element_type(type),
                      .space = wf_space_of(type),
                      .elements = WF_NEW_ARRAY(m->arena, element, (size_t)last + 1),
                      .count = last + 1,
                      .address = WF_UNKNOWN,
                      .rounds = wf_value_attr(value, "weft.layout") != NULL};
    for (int64_t i = 0; i < root->count; i++)
        root->elements[i] = POISON;
    if (root->space == WF_SPACE_L1)
        reserve_l1(m, root);
    WF_PUSH(m->arena, m->storages, root);
    return whole;
}

void storage_free(machine *m, storage *root)
{
    if (root->is_freed || wf_argument_block(root->value))
        machine_fault(m, "%%%.*s is an argument, or is freed twice",
                      WF_STR_ARG(wf_name_of(root->value)));
    root->is_freed = true;
    m->l1_live -= root->bytes;
}

/* Where in a tiled buffer an element lies is not modelled, so any overlap poisons all of it. */
static void clobber(machine *m, const storage *writer, int64_t begin, int64_t end)
{
    WF_EACH (storage *, each, m->storages) {
        storage *root = *each;
        if (root == writer || root->address == WF_UNKNOWN ||
            wf_max(begin, root->address) >= wf_min(end, root->address + root->bytes))
            continue;
        int64_t size = wf_scalar_bytes(root->element_type);
        for (int64_t i = 0, at = root->address; i < root->count; i++, at += size)
            if (m->device->tile || (at < end && begin < at + size))
                root->elements[i] = POISON;
    }
}

void span_clobber(machine *m, span to)
{
    const storage *root = to.root;
    if (root->address == WF_UNKNOWN || !to.count)
        return;
    if (m->device->tile) {
        clobber(m, root, root->address, root->address + root->bytes);
        return;
    }
    int64_t size = wf_scalar_bytes(root->element_type);
    for (size_t first = 0, next = 1; first < to.count; first = next++) {
        while (next < to.count && to.items[next] == to.items[next - 1] + 1)
            next++;
        clobber(m, root, root->address + to.items[first] * size,
                root->address + (to.items[next - 1] + 1) * size);
    }
}

void machine_use_scratch(machine *m, int64_t bytes)
{
    note_l1_use(m, bytes);
    clobber(m, NULL, 0, bytes);
}

static void check_reachable(machine *m, span where)
{
    if (where.count && where.root->is_freed && where.root->address == WF_UNKNOWN)
        machine_fault(m, "a copy in flight uses %%%.*s after it is freed",
                      WF_STR_ARG(wf_name_of(where.root->value)));
}

element *span_read(machine *m, span from)
{
    check_reachable(m, from);
    element *values = WF_NEW_ARRAY(m->arena, element, from.count);
    for (size_t i = 0; i < from.count; i++)
        values[i] = from.root->elements[from.items[i]];
    return values;
}

void span_write(machine *m, span to, const element *values)
{
    check_reachable(m, to);
    span_clobber(m, to);
    for (size_t i = 0; i < to.count; i++)
        to.root->elements[to.items[i]] = to.root->rounds ? floor(values[i]) : values[i];
    to.root->is_written = true;
}

bool spans_meet(span a, span b)
{
    for (size_t i = 0; a.root == b.root && i < a.count; i++)
        for (size_t j = 0; j < b.count; j++)
            if (a.items[i] == b.items[j])
                return true;
    return false;
}

/* The first element of the tile that holds this one. */
static int64_t tile_corner(const storage *root, int64_t side, int64_t index)
{
    wf_ints shape = wf_shape(root->value->type);
    int64_t width = extent_from_end(shape, 0), height = extent_from_end(shape, 1);
    return index - index % width % side - index / width % height % side * width;
}

span span_whole_tiles(machine *m, span part)
{
    storage *root = part.root;
    int64_t side = m->device->tile;
    if (!side || !part.count || root->space != WF_SPACE_L1)
        return part;
    bool *is_reached = WF_NEW_ARRAY(m->arena, bool, (size_t)root->count);
    WF_EACH (const int64_t, index, part)
        is_reached[tile_corner(root, side, *index)] = true;
    WF_VEC(int64_t) whole = {0};
    for (int64_t i = 0; i < root->count; i++)
        if (is_reached[tile_corner(root, side, i)])
            WF_PUSH(m->arena, whole, i);
    return (span){root, whole.items, whole.count};
}
