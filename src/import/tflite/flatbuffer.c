#include "import/tflite/flatbuffer.h"

static bool holds(wf_flatbuffer *f, uint64_t offset, uint64_t size)
{
    bool is_inside = offset <= f->bytes.length && size <= f->bytes.length - offset;
    f->is_damaged |= !is_inside;
    return is_inside;
}

int64_t wf_flat_int(wf_flatbuffer *f, size_t offset, size_t size)
{
    if (!holds(f, offset, size))
        return 0;
    const unsigned char *bytes = (const unsigned char *)f->bytes.data + offset;
    uint64_t bits = bytes[size - 1] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = size; i-- > 0;)
        bits = bits << 8 | bytes[i];
    return (int64_t)bits;
}

float wf_flat_float(wf_flatbuffer *f, size_t offset)
{
    uint32_t bits = (uint32_t)wf_flat_int(f, offset, sizeof bits);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

size_t wf_flat_follow(wf_flatbuffer *f, size_t offset)
{
    uint64_t target = offset + (uint64_t)(uint32_t)wf_flat_int(f, offset, 4);
    return holds(f, target, 4) ? (size_t)target : 0;
}

/* A table starts with the distance to its list of fields, which starts with its own size. */
size_t wf_flat_field(wf_flatbuffer *f, size_t table, size_t field)
{
    uint64_t list = (uint64_t)((int64_t)table - wf_flat_int(f, table, 4)), entry = 4 + 2 * field;
    if (!table || !holds(f, list, 4) || entry + 2 > (uint16_t)wf_flat_int(f, (size_t)list, 2))
        return 0;
    size_t distance = (uint16_t)wf_flat_int(f, (size_t)(list + entry), 2);
    return distance ? table + distance : 0;
}

int64_t wf_flat_int_field(wf_flatbuffer *f, size_t table, size_t field, size_t size,
                          int64_t fallback)
{
    size_t offset = wf_flat_field(f, table, field);
    return offset ? wf_flat_int(f, offset, size) : fallback;
}

size_t wf_flat_table_field(wf_flatbuffer *f, size_t table, size_t field)
{
    size_t offset = wf_flat_field(f, table, field);
    return offset ? wf_flat_follow(f, offset) : 0;
}

wf_flat_vector wf_flat_vector_field(wf_flatbuffer *f, size_t table, size_t field, size_t item_size)
{
    size_t start = wf_flat_table_field(f, table, field);
    uint64_t count = start ? (uint32_t)wf_flat_int(f, start, 4) : 0;
    return start && holds(f, start + 4, count * item_size)
               ? (wf_flat_vector){start + 4, (size_t)count}
               : (wf_flat_vector){0, 0};
}

wf_str wf_flat_bytes_field(wf_flatbuffer *f, size_t table, size_t field)
{
    wf_flat_vector bytes = wf_flat_vector_field(f, table, field, 1);
    return (wf_str){f->bytes.data + bytes.first, bytes.count};
}

size_t wf_flat_table_at(wf_flatbuffer *f, wf_flat_vector tables, size_t index)
{
    f->is_damaged |= index >= tables.count;
    return index < tables.count ? wf_flat_follow(f, tables.first + 4 * index) : 0;
}
